//! A backoff for each key.

use std::{collections::HashMap, hash::Hash, sync::Mutex, time::Duration};

use crate::sync::{Backoff, lock};

pub(in crate::controller) struct Backoffs<K> {
    initial: Backoff,
    /// Only the keys whose last run failed.
    failing: Mutex<HashMap<K, Backoff>>,
}

impl<K: Clone + Hash + Eq> Backoffs<K> {
    pub(in crate::controller) fn new(initial: Backoff) -> Self {
        Self { initial, failing: Mutex::default() }
    }

    /// The pause after one more failure. `None` once the key's tries are used up.
    pub(in crate::controller) fn next(&self, key: &K) -> Option<Duration> {
        lock(&self.failing).entry(key.clone()).or_insert(self.initial).next_pause()
    }

    pub(in crate::controller) fn forget(&self, key: &K) {
        lock(&self.failing).remove(key);
    }
}
