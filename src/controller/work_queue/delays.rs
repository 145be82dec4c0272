//! A queue whose keys can also come back at a time. The caller has the clock.

use std::{
    collections::{BTreeSet, HashMap},
    hash::Hash,
    time::Instant,
};

use super::queue::Queue;

pub(super) struct DelayingQueue<K> {
    queue: Queue<K>,
    /// Only keys that are neither waiting nor running have a timer, so the latest run decides on the next.
    timers: HashMap<K, Instant>,
    /// The same timers, earliest first.
    order: BTreeSet<(Instant, K)>,
}

impl<K: Clone + Hash + Ord> DelayingQueue<K> {
    pub(super) fn new() -> Self {
        Self { queue: Queue::new(), timers: HashMap::new(), order: BTreeSet::new() }
    }

    /// Returns whether this made the key ready.
    pub(super) fn add(&mut self, key: K) -> bool {
        if let Some(due) = self.timers.remove(&key) {
            self.order.remove(&(due, key.clone()));
        }
        self.queue.add(key)
    }

    pub(super) fn pop(&mut self, now: Instant) -> Option<K> {
        self.expire(now);
        self.queue.pop()
    }

    pub(super) fn done(&mut self, key: K, due: Option<Instant>) {
        let is_ready = self.queue.done(&key);
        if let Some(due) = due.filter(|_| !is_ready) {
            self.timers.insert(key.clone(), due);
            self.order.insert((due, key));
        }
    }

    pub(super) fn next_due(&self) -> Option<Instant> {
        self.order.first().map(|(due, _)| *due)
    }

    /// How many keys are waiting, running and delayed.
    pub(super) fn sizes(&mut self, now: Instant) -> [usize; 3] {
        self.expire(now);
        [self.queue.waiting.len(), self.queue.running.len(), self.timers.len()]
    }

    fn expire(&mut self, now: Instant) {
        while let Some((_, key)) = self.order.first().filter(|(due, _)| *due <= now) {
            self.add(key.clone());
        }
    }
}
