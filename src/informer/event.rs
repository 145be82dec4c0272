//! What an informer tells of its objects.

use std::sync::Arc;

use crate::Error;

/// What a handler is told. The objects are those of the cache, not copies.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<T> {
    /// The object has entered the cache.
    Added(Arc<T>),
    /// The object has changed or, if `old` and `new` are the same `Arc`, a resync is due.
    Modified {
        /// The state that the handler was last told.
        old: Arc<T>,
        /// The state that took its place.
        new: Arc<T>,
    },
    /// The object has left the cache. This is its last known state, always whole.
    Deleted(Arc<T>),
    /// A request failed and will be tried again, or one object [does not fit](Error::undecodable_object) `T`.
    Error(Arc<Error>),
}

// Not derived: that would ask the same of `T`.
impl<T> Clone for Event<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Added(object) => Self::Added(Arc::clone(object)),
            Self::Modified { old, new } => Self::Modified { old: Arc::clone(old), new: Arc::clone(new) },
            Self::Deleted(object) => Self::Deleted(Arc::clone(object)),
            Self::Error(error) => Self::Error(Arc::clone(error)),
        }
    }
}
