//! A stored object in the version that a client asked for.

use serde_json::Value;

use super::{
    custom::STORAGE_SCHEMA,
    decode,
    failure::{Failure, Outcome},
    json::Json,
    kinds::{Fields, Kind},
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
    if let Fields::Custom(version) = &kind.fields
        && version.has(STORAGE_SCHEMA)
    {
        // The definition may have gained a default or lost a field since the object was written.
        decode::fill_defaults(version.at(STORAGE_SCHEMA), &mut object);
        let _ = kind.fields.decode(&mut object);
    }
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
