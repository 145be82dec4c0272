//! The objects, and their recent history.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap, VecDeque},
    sync::Arc,
};

use serde_json::Value;

use super::{
    built_in::BUILT_IN,
    custom,
    failure::{Failure, Outcome},
    json::Json,
    kinds::Kind,
};

/// Versions more than this many changes old expire.
const REMEMBERED_CHANGES: usize = 10_000;

pub const NAMESPACES: &str = "namespaces";

/// By [`key`], which is the order of a list.
pub type Objects = BTreeMap<String, Arc<Value>>;

/// What each manager last applied to an object, by manager and subresource.
pub type Applied = BTreeMap<(String, String), Value>;

#[derive(Clone)]
pub struct Change {
    pub version: u64,
    pub collection: String,
    pub before: Option<Arc<Value>>,
    pub after: Option<Arc<Value>>,
    key: String,
}

impl Change {
    /// The uid of an object that is gone, or that a test has replaced with another.
    pub fn removed_uid(&self) -> Option<&str> {
        let [before, after] = [&self.before, &self.after].map(|it| it.as_ref()?["metadata"]["uid"].as_str());
        before.filter(|_| before != after)
    }
}

#[derive(Default)]
pub struct Store {
    /// The builder's options.
    pub admission: bool,
    pub controllers: bool,
    /// By uid.
    pub applied: HashMap<String, Applied>,
    collections: BTreeMap<String, Objects>,
    /// By the name of their definition.
    custom_kinds: BTreeMap<String, Vec<Arc<Kind>>>,
    history: VecDeque<Change>,
    /// The changes that the controllers have yet to see. Unlike the history, it loses none.
    unobserved: Vec<Change>,
    version: u64,
    /// The version of the newest change that has left the history.
    forgotten: u64,
    /// No new list or watch may start before this version.
    oldest_valid: u64,
}

pub fn key(namespace: &str, name: &str) -> String {
    format!("{namespace}/{name}")
}

pub fn key_of(object: &Value) -> String {
    key(object.text("/metadata/namespace"), object.text("/metadata/name"))
}

impl Store {
    pub fn kinds(&self) -> impl Iterator<Item = &Arc<Kind>> {
        BUILT_IN.iter().chain(self.custom_kinds.values().flatten())
    }

    pub fn kind(&self, is_wanted: impl Fn(&Kind) -> bool) -> Option<Arc<Kind>> {
        self.kinds().find(|kind| is_wanted(kind)).cloned()
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn get(&self, collection: &str, namespace: &str, name: &str) -> Option<Arc<Value>> {
        self.collections.get(collection)?.get(&key(namespace, name)).cloned()
    }

    pub fn objects(&self, collection: &str) -> impl Iterator<Item = &Arc<Value>> {
        self.collections.get(collection).into_iter().flat_map(Objects::values)
    }

    /// Every object, with the name of its collection.
    pub fn everything(&self) -> impl Iterator<Item = (&String, &Arc<Value>)> {
        self.collections.iter().flat_map(|(name, objects)| objects.values().map(move |object| (name, object)))
    }

    /// Stores an object under a new version.
    pub fn put(&mut self, collection: &str, mut object: Value) -> Value {
        self.version += 1;
        object.set("/metadata/resourceVersion", self.version.to_string());
        if collection == custom::DEFINITIONS {
            self.custom_kinds
                .insert(object.text("/metadata/name").into(), custom::kinds(&object, self.admission));
        }
        let (key, after) = (key_of(&object), Arc::new(object.clone()));
        let before =
            self.collections.entry(collection.into()).or_default().insert(key.clone(), after.clone());
        self.record(Change {
            version: self.version,
            collection: collection.into(),
            before,
            after: Some(after),
            key,
        });
        object
    }

    pub fn remove(&mut self, collection: &str, object: &Value) {
        let key = key_of(object);
        let before = self.collections.get_mut(collection).and_then(|objects| objects.remove(&key));
        if before.is_none() {
            return;
        }
        if collection == custom::DEFINITIONS {
            self.custom_kinds.remove(object.text("/metadata/name"));
        }
        self.applied.remove(object.text("/metadata/uid"));
        self.version += 1;
        self.record(Change {
            version: self.version,
            collection: collection.into(),
            before,
            after: None,
            key,
        });
    }

    pub fn take_unobserved(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.unobserved)
    }

    fn record(&mut self, change: Change) {
        if self.controllers {
            self.unobserved.push(change.clone());
        }
        self.history.push_back(change);
        if self.history.len() > REMEMBERED_CHANGES
            && let Some(oldest) = self.history.pop_front()
        {
            self.forgotten = oldest.version;
        }
    }

    pub fn expire(&mut self) {
        self.version += 1;
        self.oldest_valid = self.version;
    }

    /// Fails if a list or a watch can no longer start from `version`.
    pub fn check_fresh(&self, version: u64) -> Outcome<()> {
        too_old(version, self.oldest_valid.max(self.forgotten))
    }

    /// Oldest first.
    pub fn changes_after(&self, version: u64) -> Outcome<impl DoubleEndedIterator<Item = &Change>> {
        too_old(version, self.forgotten)?;
        Ok(self.history.range(self.history.partition_point(|change| change.version <= version)..))
    }

    /// A collection as it was at `version`.
    pub fn snapshot(&self, collection: &str, version: u64) -> Outcome<Cow<'_, Objects>> {
        self.check_fresh(version)?;
        let mut objects = self.collections.get(collection).map(Cow::Borrowed).unwrap_or_default();
        for change in self.changes_after(version)?.rev().filter(|change| change.collection == collection) {
            match &change.before {
                Some(before) => objects.to_mut().insert(change.key.clone(), before.clone()),
                None => objects.to_mut().remove(&change.key),
            };
        }
        Ok(objects)
    }
}

fn too_old(version: u64, oldest: u64) -> Outcome<()> {
    if version < oldest {
        return Err(Failure::expired(format_args!("too old resource version: {version} ({oldest})")));
    }
    Ok(())
}
