//! A stored object in the version and the form that a client asked for.

use serde_json::{Value, json};

use super::{
    failure::{Failure, Outcome},
    http::Request,
    json::Json,
    kinds::Kind,
};

/// Fields of a core Event, and their names in `events.k8s.io`.
const EVENT_FIELDS: [(&str, &str); 7] = [
    ("/count", "/deprecatedCount"),
    ("/firstTimestamp", "/deprecatedFirstTimestamp"),
    ("/involvedObject", "/regarding"),
    ("/lastTimestamp", "/deprecatedLastTimestamp"),
    ("/message", "/note"),
    ("/reportingComponent", "/reportingController"),
    ("/source", "/deprecatedSource"),
];

/// Objects are stored as they were written. Another version is served if it has all the fields in use.
pub fn to_version(kind: &Kind, stored: &Value) -> Outcome<Value> {
    let mut object = stored.clone();
    let from = stored.text("/apiVersion");
    if from == kind.api_version {
        return Ok(object);
    }
    object.set("/apiVersion", kind.api_version.as_str());
    if kind.built_in_name() == "Event" {
        for (core, newer) in EVENT_FIELDS {
            let (old, new) = if kind.group.is_empty() { (newer, core) } else { (core, newer) };
            object.remove(old);
            object.set(new, stored.at(old).clone());
        }
    }
    match kind.fields.decode(&mut object) {
        Ok(dropped) if !kind.converts_by_webhook && (dropped.is_empty() || kind.is_custom()) => Ok(object),
        _ => {
            Err(Failure::gap(format_args!("converting a {} from {from} to {}", kind.kind, kind.api_version)))
        }
    }
}

#[derive(Clone, Copy)]
pub enum Form {
    Whole,
    Metadata,
}

impl Form {
    /// The first form in the `Accept` header that the fake has.
    pub fn accepted(request: &Request) -> Outcome<Self> {
        let accept = request.header("Accept");
        let form = |range: &str| {
            let mut parts = range.split(';').map(str::trim);
            parts
                .next()
                .filter(|media| matches!(*media, "" | "*/*" | "application/*" | "application/json"))?;
            match parts.find_map(|parameter| parameter.strip_prefix("as=")) {
                None => Some(Self::Whole),
                Some(name) => name.starts_with("PartialObjectMetadata").then_some(Self::Metadata),
            }
        };
        accept.split(',').find_map(form).ok_or_else(|| {
            let message =
                format!("the fake cluster does not implement replies of type {accept}; accept JSON");
            Failure::new(406, "NotAcceptable", message)
        })
    }

    /// Takes an object, a list or a Status.
    pub fn of(self, reply: Value) -> Value {
        if matches!(self, Self::Whole) || reply["kind"] == "Status" {
            return reply;
        }
        let partial = |kind: &str, object: &Value| json!({"apiVersion": "meta.k8s.io/v1", "kind": kind, "metadata": object["metadata"]});
        if reply.has("/metadata/name") || !reply.has("/items") {
            return partial("PartialObjectMetadata", &reply);
        }
        let mut list = partial("PartialObjectMetadataList", &reply);
        let items = reply.items("/items").iter().map(|item| partial("PartialObjectMetadata", item));
        list.set("/items", items.collect::<Value>());
        list
    }
}
