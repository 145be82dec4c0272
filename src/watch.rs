//! Watches that reconnect and lose nothing, and the waits built on them. Python's `kubernetes.watch`.
//!
//! ```
//! # let fake = kubernetes::testing::FakeCluster::start()?;
//! # fake.add_manifests("tests/cases/docs.yaml")?;
//! # let client = fake.client();
//! use kubernetes::client::*;
//!
//! let v1 = CoreV1Api::new(&client);
//! for event in v1.list_namespaced_pod("default").timeout_seconds(60).watch() {
//!     let event = event?;
//!     println!("{} {}", event.type_(), event.object().metadata().name());
//! #   break;
//! }
//! # Ok::<(), kubernetes::Error>(())
//! ```

mod as_sent;
mod fan_in;
mod known;
mod listing;
pub(crate) mod recovery;
mod reflector;
mod requests;
mod state;
mod summary;
mod wait;

use std::{fmt, iter::FusedIterator};

pub(crate) use as_sent::as_sent;
pub(crate) use fan_in::{FanIn, Update};
pub(crate) use reflector::{Reflector, Step};
pub(crate) use summary::summary;
pub use wait::Verdict;
pub(crate) use wait::name_selector;

pub use crate::sync::Stopper;
use crate::{
    Error, Result,
    codec::{Change, Sink},
    model::{ItemList, Object},
    request::List,
};

/// One change to a collection.
#[derive(Clone, Debug, PartialEq)]
pub enum WatchEvent<T> {
    /// The object was there at the start, was created, or has come to match the selectors.
    Added(T),
    /// The object has changed. This is its new state.
    Modified(T),
    /// The object was deleted, or no longer matches the selectors. This is its last state.
    ///
    /// If the watch learnt of it by listing again, the object has only its kind, name, namespace, uid and
    /// last known version.
    Deleted(T),
}

impl<T> WatchEvent<T> {
    /// The object, whatever happened to it.
    pub fn object(&self) -> &T {
        let (Self::Added(object) | Self::Modified(object) | Self::Deleted(object)) = self;
        object
    }

    /// The object, whatever happened to it.
    pub fn into_object(self) -> T {
        let (Self::Added(object) | Self::Modified(object) | Self::Deleted(object)) = self;
        object
    }

    /// `"ADDED"`, `"MODIFIED"` or `"DELETED"`, as in Python's `event["type"]`.
    pub fn type_(&self) -> &'static str {
        match self {
            Self::Added(_) => "ADDED",
            Self::Modified(_) => "MODIFIED",
            Self::Deleted(_) => "DELETED",
        }
    }
}

impl<L: ItemList> List<L> {
    /// Yields each object as [`Added`](WatchEvent::Added), then every change. Python's `Watch().stream(..)`.
    ///
    /// With a `resource_version` it yields only the changes after that version. It goes on until
    /// `timeout_seconds` have passed, it is stopped or dropped, or it meets an error that is not transient.
    ///
    /// It takes the place of `.call()`, as Python's `watch=True`. For `watch=False`, use `.call()` alone.
    #[doc(alias = "stream")]
    pub fn watch(self) -> Watch<L::Item> {
        let decoded = Vec::new();
        Watch { reflector: Reflector::new(self.call, decoded.schema()), decoded, on_undecodable: None }
    }
}

/// The changes to a collection, from [`List::watch`]. It ends after its first error, unless that is one to
/// [skip](Self::skip_undecodable).
///
/// It reconnects by itself. When the server no longer has the changes that it missed, it lists again and
/// yields the difference, so replaying its events always rebuilds the server's state. A watch that began at
/// a version of the caller's has no state to compare with, and fails with the server's 410 instead.
#[must_use = "nothing is watched until the iterator is used"]
pub struct Watch<T> {
    reflector: Reflector,
    decoded: Vec<T>,
    on_undecodable: Option<Box<dyn FnMut(Error) + Send>>,
}

impl<T> Watch<T> {
    /// Goes on past each object that does not fit `T`, and gives its error to `report`.
    ///
    /// The events are those of the states that do fit: an object is added with its first such state, and
    /// deleted with its last. A watch that began at a version of the caller's has no earlier state, so there
    /// the error alone tells of a deletion. [`Error::undecodable_object`] tells which object it is.
    pub fn skip_undecodable(mut self, report: impl FnMut(Error) + Send + 'static) -> Self {
        self.reflector.skips_undecodable = true;
        self.on_undecodable = Some(Box::new(report));
        self
    }

    /// The version to give a new watch, for it to go on right after the last event yielded.
    ///
    /// `None` while there is no such version: in the middle of a list, or of the objects that version `"0"`
    /// begins with.
    pub fn resource_version(&self) -> Option<&str> {
        self.reflector.resource_version()
    }

    /// A handle that ends this watch from any thread, at once and without an error.
    pub fn stopper(&self) -> Stopper {
        self.reflector.stopper().clone()
    }

    crate::sync::stop_with!();

    /// Ends the watch: the next item is `None`.
    pub fn stop(&self) {
        self.reflector.stopper().stop();
    }
}

impl<T: Object> Iterator for Watch<T> {
    type Item = Result<WatchEvent<T>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_event(&mut || {})
    }
}

impl<T: Object> Watch<T> {
    /// Calls `on_listed` when the events so far add up to a whole list.
    pub(crate) fn next_event(&mut self, on_listed: &mut dyn FnMut()) -> Option<Result<WatchEvent<T>>> {
        loop {
            let event = match self.reflector.next(&mut self.decoded)? {
                Step::Change(Change::Added) => WatchEvent::Added,
                Step::Change(Change::Modified) => WatchEvent::Modified,
                Step::Change(Change::Deleted) => WatchEvent::Deleted,
                Step::Listed => {
                    on_listed();
                    continue;
                }
                Step::Retrying(_) => continue,
                Step::Undecodable(error) => {
                    if let Some(report) = &mut self.on_undecodable {
                        report(error);
                    }
                    continue;
                }
                Step::Failed(error) => return Some(Err(error)),
            };
            return self.decoded.pop().map(event).map(Ok);
        }
    }
}

impl<T: Object> FusedIterator for Watch<T> {}

impl<T> fmt::Debug for Watch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Watch({})", self.reflector)
    }
}
