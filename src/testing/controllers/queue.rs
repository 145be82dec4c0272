//! Which objects to sync: now, at some time, or after some change.

use std::{
    collections::{BTreeSet, HashMap, HashSet, VecDeque},
    time::Duration,
};

use serde_json::Value;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key {
    pub collection: String,
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn new(collection: &str, namespace: &str, name: &str) -> Self {
        Self { collection: collection.into(), namespace: namespace.into(), name: name.into() }
    }

    pub fn of(collection: &str, object: &Value) -> Self {
        Self::new(collection, super::namespace(object), super::name(object))
    }
}

/// A change that an object can wait for.
#[derive(PartialEq, Eq, Hash)]
pub enum Topic {
    /// Any change to this collection.
    Collection(String),
    /// A pod has ended or gone.
    Room,
    /// Something that a workload could adopt has changed.
    Orphan,
}

#[derive(Default)]
pub struct Queue {
    /// The namespaces that may lack their service account or their certificate authority.
    pub unfurnished: BTreeSet<String>,
    /// The uids of the pods whose node has been deleted.
    pub stranded: HashSet<String>,
    /// `order` has each key of `queued` once, so that many changes to its pods cost a workload one sync.
    order: VecDeque<Key>,
    queued: HashSet<Key>,
    /// The same entries in both, at most one for a key.
    timers: BTreeSet<(Duration, Key)>,
    timer_of: HashMap<Key, Duration>,
    waiting: HashMap<Topic, BTreeSet<Key>>,
}

impl Queue {
    pub fn push(&mut self, key: Key) {
        if self.queued.insert(key.clone()) {
            self.order.push_back(key);
        }
    }

    /// Of several times for one key, the earliest holds.
    pub fn push_at(&mut self, key: &Key, time: Duration) {
        let time = self.cancel_timer(key).map_or(time, |other| other.min(time));
        self.timer_of.insert(key.clone(), time);
        self.timers.insert((time, key.clone()));
    }

    pub fn push_on(&mut self, key: &Key, topic: Topic) {
        self.waiting.entry(topic).or_default().insert(key.clone());
    }

    pub fn wake(&mut self, topic: &Topic) {
        self.waiting.remove(topic).into_iter().flatten().for_each(|key| self.push(key));
    }

    /// The key loses its timer, which its sync sets again if it still needs it.
    pub fn pop(&mut self, now: Duration) -> Option<Key> {
        while let Some((_, key)) = self.timers.first().filter(|(time, _)| *time <= now).cloned() {
            self.cancel_timer(&key);
            self.push(key);
        }
        let key = self.order.pop_front()?;
        self.queued.remove(&key);
        self.cancel_timer(&key);
        Some(key)
    }

    pub fn next_timer(&self) -> Option<Duration> {
        self.timers.first().map(|(time, _)| *time)
    }

    pub fn idle_time(&self, now: Duration) -> Duration {
        match self.order.is_empty() {
            true => self.next_timer().map_or(Duration::MAX, |time| time.saturating_sub(now)),
            false => Duration::ZERO,
        }
    }

    fn cancel_timer(&mut self, key: &Key) -> Option<Duration> {
        let time = self.timer_of.remove(key)?;
        self.timers.remove(&(time, key.clone()));
        Some(time)
    }
}
