//! What the fake needs to read and change JSON.

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::Value;

pub use crate::model::pointer::{Json, entries, fields};

/// `.spec.replicas` or `spec.replicas` as `/spec/replicas`.
pub fn pointer(dotted: &str) -> String {
    format!("/{}", dotted.trim_start_matches('.').replace('.', "/"))
}

pub fn now() -> String {
    Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true)
}

pub fn time(text: &str) -> Option<DateTime<Utc>> {
    DateTime::parse_from_rfc3339(text).ok().map(|time| time.to_utc())
}

/// The items of a list, or none.
pub fn items_mut<'a>(object: &'a mut Value, pointer: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    object.pointer_mut(pointer).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Adds to the end of a list, which it creates if need be.
pub fn append(object: &mut Value, pointer: &str, item: Value) {
    object.set(pointer, [object.items(pointer), &[item]].concat());
}
