//! What a watch has told its caller, so that a new list can be turned into the difference.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use crate::{
    codec::Sink,
    model::{encode, sealed::Identity},
};

/// How an object differs from what was known under its name.
pub(super) enum Difference {
    None,
    New,
    Changed,
    /// Another object had the name. This JSON stands for it.
    Replaces(String),
}

#[derive(Default)]
pub(super) struct Known {
    /// By `namespace/name`.
    objects: BTreeMap<Box<str>, Entry>,
    /// Counts the lists begun.
    round: u64,
    /// `apiVersion` and `kind`, learnt from the first object.
    kind: Option<Map<String, Value>>,
    keeps_bodies: bool,
    /// Whether the first object's fields may go into every stand-in, where a type needs more than an identity.
    borrows_bodies: bool,
}

struct Entry {
    uid: Box<str>,
    version: Box<str>,
    body: Option<Box<str>>,
    seen_in_round: u64,
}

impl Known {
    pub(super) fn keep_bodies(&mut self) {
        self.keeps_bodies = true;
    }

    /// The JSON of the object called `name`, if bodies are kept.
    /// For a caller that has the objects, and reads only the identity of a stand-in.
    pub(super) fn borrow_bodies(&mut self) {
        self.borrows_bodies = true;
    }

    pub(super) fn body(&self, name: &str) -> Option<&str> {
        self.objects.iter().find(|(key, _)| split(key).1 == name)?.1.body.as_deref()
    }

    pub(super) fn begin_list(&mut self) {
        self.round += 1;
    }

    pub(super) fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// Notes the last object in `sink`. `json` is its text, unless it came as protobuf.
    pub(super) fn record(
        &mut self,
        sink: &mut dyn Sink,
        json: Option<&str>,
        list_kind: Option<&(String, String)>,
    ) -> Difference {
        let identity = sink.last_identity();
        let key = key(&identity);
        let (uid, version) = (identity.uid.into(), identity.resource_version.into());
        let mut entry = Entry { uid, version, body: None, seen_in_round: self.round };
        if self.kind.is_none() {
            self.kind = Some(kind_of(json.unwrap_or_default(), list_kind));
            // A user's type with required fields cannot be made from an identity alone.
            let mut fits =
                |known: &Self| sink.push_json(&known.stand_in(&key, &entry)).is_ok() && sink.discard();
            if self.borrows_bodies && !fits(self) {
                self.kind = serde_json::from_str(json.unwrap_or_default()).ok().or(self.kind.take());
            }
            self.keeps_bodies |= !fits(self);
        }
        if self.keeps_bodies {
            entry.body = json.map(Into::into).or_else(|| encode_last(sink));
        }
        let difference = match self.objects.get(&key) {
            None => Difference::New,
            Some(old) if old.uid != entry.uid => Difference::Replaces(self.stand_in(&key, old)),
            Some(old) if old.version != entry.version || old.version.is_empty() => Difference::Changed,
            Some(_) => Difference::None,
        };
        self.objects.insert(key, entry);
        difference
    }

    /// Notes an object that cannot be decoded: its last good state stands for it, if it has one.
    ///
    /// If that state is of an object that is now gone, it is forgotten, and the JSON returned stands for it.
    pub(super) fn record_undecodable(&mut self, identity: &Identity<'_>, is_deleted: bool) -> Option<String> {
        let key = key(identity);
        let entry = self.objects.get_mut(&key)?;
        if !is_deleted && *entry.uid == *identity.uid {
            entry.seen_in_round = self.round;
            return None;
        }
        self.objects.remove(&key).map(|entry| self.stand_in(&key, &entry))
    }

    /// Returns whether the object was known.
    pub(super) fn forget(&mut self, identity: &Identity<'_>) -> bool {
        self.objects.remove(&key(identity)).is_some()
    }

    /// Forgets the objects that the finished list did not have, and returns JSON that stands for each.
    pub(super) fn sweep(&mut self) -> Vec<String> {
        let round = self.round;
        let gone = self.objects.iter().filter(|(_, entry)| entry.seen_in_round != round);
        let gone = gone.map(|(key, entry)| self.stand_in(key, entry)).collect();
        self.objects.retain(|_, entry| entry.seen_in_round == round);
        gone
    }

    fn stand_in(&self, key: &str, entry: &Entry) -> String {
        if let Some(body) = &entry.body {
            return body.to_string();
        }
        let (namespace, name) = split(key);
        let mut metadata = json!({"name": name, "uid": entry.uid, "resourceVersion": entry.version});
        if !namespace.is_empty() {
            metadata["namespace"] = namespace.into();
        }
        let mut object = self.kind.clone().unwrap_or_default();
        object.insert("metadata".into(), metadata);
        Value::Object(object).to_string()
    }
}

fn key(identity: &Identity<'_>) -> Box<str> {
    [identity.namespace, "/", identity.name].concat().into()
}

fn split(key: &str) -> (&str, &str) {
    key.split_once('/').unwrap_or_default()
}

/// Protobuf is only ever read into a model, which holds all that the server sent.
fn encode_last(sink: &mut dyn Sink) -> Option<Box<str>> {
    let mut json = Vec::new();
    encode::record(sink.last_model()?, &mut serde_json::Serializer::new(&mut json)).ok()?;
    String::from_utf8(json).ok().map(Into::into)
}

/// The items of a built-in list do not state their own kind.
fn kind_of(text: &str, list_kind: Option<&(String, String)>) -> Map<String, Value> {
    let mut fields: Map<String, Value> = serde_json::from_str(text).unwrap_or_default();
    fields.retain(|key, _| key == "apiVersion" || key == "kind");
    if let Some((api_version, kind)) = list_kind {
        fields.entry("apiVersion").or_insert_with(|| api_version.as_str().into());
        fields.entry("kind").or_insert_with(|| kind.as_str().into());
    }
    fields
}
