//! Hands keys to workers, each to one at a time. It knows nothing of Kubernetes.

mod backoffs;
mod delays;
mod queue;
#[cfg(test)]
mod tests;

use std::{
    hash::Hash,
    sync::{Condvar, Mutex, PoisonError},
    time::{Duration, Instant},
};

pub(super) use backoffs::Backoffs;
use delays::DelayingQueue;

use crate::sync::lock;

pub(super) struct WorkQueue<K> {
    state: Mutex<State<K>>,
    /// No worker waits on it while a key is ready, or past the earliest timer.
    changed: Condvar,
}

struct State<K> {
    keys: DelayingQueue<K>,
    is_shut_down: bool,
}

impl<K: Clone + Hash + Ord> WorkQueue<K> {
    pub(super) fn new() -> Self {
        let state = State { keys: DelayingQueue::new(), is_shut_down: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    pub(super) fn add(&self, key: K) {
        let mut state = lock(&self.state);
        if !state.is_shut_down && state.keys.add(key) {
            drop(state);
            self.changed.notify_one();
        }
    }

    /// Blocks until a key is ready, which the caller must give back to [`done`](Self::done). `None` once shut down.
    pub(super) fn get(&self) -> Option<K> {
        let mut state = lock(&self.state);
        while !state.is_shut_down {
            let now = Instant::now();
            if let Some(key) = state.keys.pop(now) {
                return Some(key);
            }
            let timeout =
                state.keys.next_due().map_or(Duration::MAX, |due| due.saturating_duration_since(now));
            state = self.changed.wait_timeout(state, timeout).unwrap_or_else(PoisonError::into_inner).0;
        }
        None
    }

    /// The key comes again after `delay`, or at once if it was added meanwhile. The caller is to call `get` next.
    pub(super) fn done(&self, key: K, delay: Option<Duration>) {
        let mut state = lock(&self.state);
        let earliest = state.keys.next_due();
        state.keys.done(key, delay.and_then(|delay| Instant::now().checked_add(delay)));
        if state.keys.next_due() != earliest {
            self.changed.notify_all();
        }
    }

    pub(super) fn shut_down(&self) {
        lock(&self.state).is_shut_down = true;
        self.changed.notify_all();
    }

    /// How many keys are waiting, running and delayed.
    pub(super) fn sizes(&self) -> [usize; 3] {
        lock(&self.state).keys.sizes(Instant::now())
    }
}
