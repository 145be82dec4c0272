//! From an owned object to its owners.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::{
    Handle, ObjectKey,
    sources::{self, Source},
};
use crate::{
    informer::{ObjectCache, SharedInformer, split_key},
    model::{ItemList, Object, split_api_version},
    request::List,
};

/// What [`owns`](super::Controller::owns) takes: a list call, or a [`SharedInformer`] or a reference to one. Sealed.
pub trait Children: sealed::IntoSource {}

impl<C: sealed::IntoSource> Children for C {}

mod sealed {
    use super::*;

    pub trait IntoSource {
        fn into_source<T: Object + Send + Sync + 'static>(
            self,
            owners: ObjectCache<T>,
            handle: Handle,
        ) -> Owned;
    }

    pub struct Owned(pub(in crate::controller) Box<dyn Source>);
}

use sealed::{IntoSource, Owned};

/// Nobody else reads this informer, so it asks for metadata alone and keeps only the owners.
impl<L: ItemList> IntoSource for List<L> {
    fn into_source<T: Object + Send + Sync + 'static>(self, owners: ObjectCache<T>, handle: Handle) -> Owned {
        let informer = SharedInformer::projected(self.metadata_only(), |child| Owner::all_of(&child));
        Owned(sources::mapped(informer, move |key, references| find(key, references, &owners), handle))
    }
}

impl<U: Object + Send + Sync + 'static> IntoSource for SharedInformer<U> {
    fn into_source<T: Object + Send + Sync + 'static>(self, owners: ObjectCache<T>, handle: Handle) -> Owned {
        Owned(sources::mapped(self, move |key, child| find(key, &Owner::all_of(child), &owners), handle))
    }
}

impl<U: Object + Send + Sync + 'static> IntoSource for &SharedInformer<U> {
    fn into_source<T: Object + Send + Sync + 'static>(self, owners: ObjectCache<T>, handle: Handle) -> Owned {
        self.clone().into_source(owners, handle)
    }
}

/// An owner reference in few bytes. Two hashes that collide cost one needless run.
struct Owner {
    name: Box<str>,
    uid: u64,
    group_kind: u64,
}

impl Owner {
    fn all_of<U: Object>(child: &U) -> Box<[Self]> {
        let metadata = U::metadata_of(child);
        let owners = metadata.owner_references().iter().map(|owner| Self {
            name: owner.name().into(),
            uid: hash(owner.uid()),
            group_kind: hash_group_kind((owner.api_version(), owner.kind())),
        });
        owners.collect()
    }
}

/// Those of `cache` that the child with the key `child` refers to. An owner is in its namespace, or in none.
fn find<T: Object>(child: &str, references: &[Owner], cache: &ObjectCache<T>) -> Vec<ObjectKey> {
    let (namespace, _) = split_key(child);
    let find = |reference: &Owner| {
        let owner = cache.get(&reference.name, namespace).or_else(|| cache.get(&reference.name, ""))?;
        // By kind too: an object that was made anew must hear of the children of the one before.
        let is_meant = hash(owner.identity().uid) == reference.uid
            || hash_group_kind(T::type_of(&owner)) == reference.group_kind;
        is_meant.then(|| owner.into())
    };
    references.iter().filter_map(find).collect()
}

fn hash_group_kind((api_version, kind): (&str, &str)) -> u64 {
    hash((split_api_version(api_version).0, kind))
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}
