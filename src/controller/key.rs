//! The name of an object to reconcile.

use std::{fmt, sync::Arc};

use crate::{
    informer::{key, split_key},
    model::Object,
};

/// Names an object to reconcile. It prints as the cache's key: `namespace/name`, or the name alone.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey(pub(super) Arc<str>);

impl ObjectKey {
    /// For a cluster-scoped kind, `namespace` is `""`.
    pub fn new(name: &str, namespace: &str) -> Self {
        Self(key(namespace, name).into())
    }

    /// The object's name.
    pub fn name(&self) -> &str {
        split_key(&self.0).1
    }

    /// Empty for a cluster-scoped kind.
    pub fn namespace(&self) -> &str {
        split_key(&self.0).0
    }
}

impl<T: Object> From<&T> for ObjectKey {
    fn from(object: &T) -> Self {
        Self::new(object.identity().name, object.identity().namespace)
    }
}

/// For what a cache or an index returns.
impl<T: Object> From<Arc<T>> for ObjectKey {
    fn from(object: Arc<T>) -> Self {
        Self::from(&*object)
    }
}

impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
