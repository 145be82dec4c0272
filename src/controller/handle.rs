//! What other threads see of a controller.

use std::{
    fmt,
    sync::{Arc, Mutex},
};

use super::{ObjectKey, work_queue::WorkQueue};
use crate::sync::lock;

/// Asks a [`Controller`](super::Controller) for runs and reads its counts, from any thread.
#[derive(Clone)]
pub struct Handle(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub queue: WorkQueue<ObjectKey>,
    /// Without the figures that the queue keeps.
    pub stats: Mutex<Stats>,
}

/// A controller's counts, for a health check or for metrics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Whether every cache has synced. That does not wait for the Lease.
    pub has_synced: bool,
    /// The runs that have ended, the failed ones included.
    pub runs: u64,
    /// The runs that ended in an error or a panic.
    pub failures: u64,
    /// The objects that are due for a run which has not begun.
    pub queue_depth: usize,
    /// The objects that are being reconciled.
    pub running: usize,
    /// The objects that wait for a time: a backoff, a requeue or a resync.
    pub delayed: usize,
}

impl Handle {
    pub(super) fn new() -> Self {
        Self(Arc::new(Shared { queue: WorkQueue::new(), stats: Mutex::default() }))
    }

    /// Has an object reconciled, as a change to it would. One that is not in the cache by then is passed over.
    #[doc(alias("trigger", "reconcile_on"))]
    pub fn enqueue(&self, object: impl Into<ObjectKey>) {
        self.0.queue.add(object.into());
    }

    /// The counts as they are now.
    pub fn stats(&self) -> Stats {
        // A run is counted before it leaves the queue, so in this order it is never missing from both.
        let [queue_depth, running, delayed] = self.0.queue.sizes();
        Stats { queue_depth, running, delayed, ..*lock(&self.0.stats) }
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.stats()).finish()
    }
}
