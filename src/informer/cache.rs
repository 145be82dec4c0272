//! An informer's objects, by namespace and name.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, PoisonError, RwLock, RwLockReadGuard},
};

type Objects<T> = BTreeMap<String, Arc<T>>;

/// A live view of an informer's objects. Its clones show the same objects, and no read copies one.
///
/// An object that was handed out never changes: a newer state takes its place.
pub struct ObjectCache<T>(Arc<RwLock<Objects<T>>>);

impl<T> ObjectCache<T> {
    pub(super) fn new() -> Self {
        Self(Arc::default())
    }

    /// The arguments are in the order of `read_namespaced_pod`'s. For a cluster-scoped kind, `namespace` is `""`.
    pub fn get(&self, name: &str, namespace: &str) -> Option<Arc<T>> {
        self.get_by_key(&key(namespace, name))
    }

    /// `key` is `namespace/name`, or the name alone for a cluster-scoped kind.
    pub fn get_by_key(&self, key: &str) -> Option<Arc<T>> {
        self.read().get(key).cloned()
    }

    /// Every object, in the order of their keys.
    pub fn list(&self) -> Vec<Arc<T>> {
        self.read().values().cloned().collect()
    }

    /// The objects in one namespace, in the order of their names.
    pub fn list_namespaced(&self, namespace: &str) -> Vec<Arc<T>> {
        let (objects, prefix) = (self.read(), key(namespace, ""));
        let inside = objects.range(prefix.clone()..).take_while(|(key, _)| key.starts_with(&prefix));
        inside.map(|(_, object)| Arc::clone(object)).collect()
    }

    /// Every key, in order.
    pub fn list_keys(&self) -> Vec<String> {
        self.read().keys().cloned().collect()
    }

    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.read().len()
    }

    /// Whether there is no object.
    pub fn is_empty(&self) -> bool {
        self.read().is_empty()
    }

    pub(super) fn entries(&self) -> Vec<(String, Arc<T>)> {
        self.read().iter().map(|(key, object)| (key.clone(), Arc::clone(object))).collect()
    }

    /// Stores or removes an object.
    pub(super) fn replace(&self, key: &str, object: Option<Arc<T>>) {
        let mut objects = self.0.write().unwrap_or_else(PoisonError::into_inner);
        match object {
            Some(object) => objects.insert(key.to_owned(), object),
            None => objects.remove(key),
        };
    }

    fn read(&self) -> RwLockReadGuard<'_, Objects<T>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn key(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.into() } else { [namespace, "/", name].concat() }
}

/// The namespace and the name in a [`key`].
pub(crate) fn split_key(key: &str) -> (&str, &str) {
    key.split_once('/').unwrap_or(("", key))
}

impl<T> Clone for ObjectCache<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for ObjectCache<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ObjectCache").field("len", &self.len()).finish()
    }
}
