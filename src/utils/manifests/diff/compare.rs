//! Makes two states of an object fit to be shown, and finds where they differ.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{
    dynamic::ApiResource,
    model::pointer::{Json, entries},
};

const BOOKKEEPING: [&str; 9] = [
    "/metadata/creationTimestamp",
    "/metadata/generation",
    "/metadata/managedFields",
    "/metadata/resourceVersion",
    "/metadata/selfLink",
    "/metadata/uid",
    "/metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration",
    "/metadata/annotations/deployment.kubernetes.io~1revision",
    "/metadata/annotations/deprecated.daemonset.template.generation",
];

/// Any other field of a Secret is hidden, since a misspelt `stringData` holds secrets too.
const SHOWN_OF_A_SECRET: [&str; 5] = ["apiVersion", "kind", "metadata", "type", "immutable"];

/// Leaves out the bookkeeping, and hides a Secret's values. An absent side is null.
pub(super) fn prepare(kind: &ApiResource, before: &mut Value, after: &mut Value) {
    for side in [&mut *before, &mut *after] {
        BOOKKEEPING.iter().for_each(|pointer| side.remove(pointer));
        if entries(side.at("/metadata/annotations")).next().is_none() {
            side.remove("/metadata/annotations");
        }
        // Without the subresource, the status is a field like any other.
        if kind.subresources.iter().any(|name| name == "status") {
            side.remove("/status");
        }
    }
    if kind.group.is_empty() && kind.kind == "Secret" {
        (*before, *after) = (masked_secret(before, after, "before"), masked_secret(after, before, "after"));
    }
}

fn masked_secret(secret: &Value, other: &Value, side: &str) -> Value {
    let mut shown = secret.clone();
    for (key, value) in shown.as_object_mut().into_iter().flatten() {
        if !SHOWN_OF_A_SECRET.contains(&key.as_str()) {
            mask(value, &other[key], side);
        }
    }
    // Many tools keep a copy of the whole Secret in one.
    if let Some(annotations) = shown.pointer_mut("/metadata/annotations") {
        mask(annotations, other.at("/metadata/annotations"), side);
    }
    shown
}

/// Keeps the keys of a mapping, and nothing else.
fn mask(field: &mut Value, other: &Value, side: &str) {
    let stars = |value: &Value, other: &Value| match other.is_null() || value == other {
        true => Value::from("***"),
        false => format!("*** ({side})").into(),
    };
    match field {
        Value::Object(values) => {
            values.iter_mut().for_each(|(key, value)| *value = stars(value, &other[key]))
        }
        _ => *field = stars(field, other),
    }
}

/// Each as a JSONPath. A list whose length changes is one path.
pub(super) fn paths(before: &Value, after: &Value) -> Vec<String> {
    let mut paths = Vec::new();
    collect("", Some(before), Some(after), &mut paths);
    paths
}

fn collect(path: &str, before: Option<&Value>, after: Option<&Value>, paths: &mut Vec<String>) {
    let count = paths.len();
    match (before, after) {
        _ if before == after => return,
        (Some(Value::Array(before)), Some(Value::Array(after))) if before.len() == after.len() => {
            for (index, (before, after)) in before.iter().zip(after).enumerate() {
                collect(&format!("{path}[{index}]"), Some(before), Some(after), paths);
            }
        }
        (Some(Value::Object(_)) | None, Some(Value::Object(_)) | None) => {
            let keys: BTreeSet<_> =
                before.into_iter().chain(after).flat_map(entries).map(|(key, _)| key).collect();
            for key in keys {
                let [before, after] = [before, after].map(|side| side?.get(key));
                collect(&format!("{path}.{}", key.replace('.', r"\.")), before, after, paths);
            }
        }
        _ => {}
    }
    if paths.len() == count {
        paths.push(path.into());
    }
}
