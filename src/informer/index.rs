//! An informer's objects, by keys of the user's.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, Mutex},
};

use super::{
    Event,
    handlers::{Observer, survive},
};
use crate::sync::lock;

/// By the user's key, then by the cache's. No inner map is empty.
type Entries<T> = BTreeMap<String, BTreeMap<String, Arc<T>>>;

/// A live view of an informer's objects by a key of your own, from
/// [`add_index`](super::SharedInformer::add_index). Its clones show the same objects.
pub struct Index<T>(Arc<Mutex<Entries<T>>>);

impl<T> Index<T> {
    /// The objects that have `key`, in the cache's order.
    #[doc(alias = "by_index")]
    pub fn get(&self, key: &str) -> Vec<Arc<T>> {
        lock(&self.0).get(key).into_iter().flat_map(BTreeMap::values).cloned().collect()
    }

    /// Every key that some object has, in order.
    pub fn list_keys(&self) -> Vec<String> {
        lock(&self.0).keys().cloned().collect()
    }
}

impl<T: Send + Sync + 'static> Index<T> {
    /// An empty index, and the observer that fills it.
    pub(super) fn new(keys_of: impl Fn(&T) -> Vec<String> + Send + 'static) -> (Self, Observer<T>) {
        let index = Self(Arc::default());
        let (entries, mut keys_by_object) = (Arc::clone(&index.0), BTreeMap::<String, Vec<String>>::new());
        let observer = move |name: &str, event: &Event<T>| {
            let object = match event {
                Event::Added(object) | Event::Modified { new: object, .. } => Some(object),
                _ => None,
            };
            let keys = object.and_then(|it| survive("index", name, || keys_of(it))).unwrap_or_default();
            let mut entries = lock(&entries);
            for key in keys_by_object.remove(name).unwrap_or_default() {
                if entries.get_mut(&key).is_some_and(|it| it.remove(name).is_some() && it.is_empty()) {
                    entries.remove(&key);
                }
            }
            if let Some(object) = object.filter(|_| !keys.is_empty()) {
                for key in &keys {
                    entries.entry(key.clone()).or_default().insert(name.to_owned(), Arc::clone(object));
                }
                keys_by_object.insert(name.to_owned(), keys);
            }
        };
        (index, Box::new(observer))
    }
}

impl<T> Clone for Index<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for Index<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index").field("keys", &lock(&self.0).len()).finish()
    }
}
