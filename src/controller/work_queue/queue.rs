//! An ordered set of keys, of which none runs twice at once.

use std::{
    collections::{HashSet, VecDeque},
    hash::Hash,
};

pub(super) struct Queue<K> {
    /// Exactly the keys that are waiting and not running, each once, oldest first.
    ready: VecDeque<K>,
    /// The keys that were added since they were last handed out.
    pub waiting: HashSet<K>,
    /// The keys that were handed out and are not done.
    pub running: HashSet<K>,
}

impl<K: Clone + Hash + Eq> Queue<K> {
    pub(super) fn new() -> Self {
        Self { ready: VecDeque::new(), waiting: HashSet::new(), running: HashSet::new() }
    }

    /// Returns whether this made the key ready.
    pub(super) fn add(&mut self, key: K) -> bool {
        let is_ready = self.waiting.insert(key.clone()) && !self.running.contains(&key);
        self.ready.extend(is_ready.then_some(key));
        is_ready
    }

    pub(super) fn pop(&mut self) -> Option<K> {
        let key = self.ready.pop_front()?;
        self.waiting.remove(&key);
        self.running.insert(key.clone());
        Some(key)
    }

    /// Returns whether the key was added meanwhile, and so is ready again.
    pub(super) fn done(&mut self, key: &K) -> bool {
        let is_ready = self.running.remove(key) && self.waiting.contains(key);
        self.ready.extend(is_ready.then(|| key.clone()));
        is_ready
    }
}
