//! The checks that the server makes on every kind's metadata.

use serde_json::Value;

use super::{
    failure::{Failure, Outcome},
    json::{Json, entries},
    kinds::Kind,
};
use crate::labels::{is_label_key, is_label_value, is_subdomain};

const MAX_LABEL_BYTES: usize = 63;
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

fn name_fault(kind: &Kind, name: &str) -> Option<&'static str> {
    let is_label = is_subdomain(name) && name.len() <= MAX_LABEL_BYTES && !name.contains('.');
    match kind.built_in_name() {
        _ if name.contains(['/', '%']) || name == "." || name == ".." => {
            Some("must fit in a segment of a path")
        }
        _ if kind.is_freely_named() => None,
        "Service" if name.starts_with(|c: char| c.is_ascii_digit()) => Some("must start with a letter"),
        "Namespace" | "Service" | "StatefulSet" if !is_label => Some("must be a lowercase RFC 1123 label"),
        _ => (!is_subdomain(name)).then_some("must be a lowercase RFC 1123 subdomain"),
    }
}

fn refuse(kind: &Kind, object: &Value, field: &str, fault: &str) -> Outcome<()> {
    Err(Failure::invalid(&kind.kind, object.text("/metadata/name"), field, fault))
}

pub fn object(kind: &Kind, object: &Value) -> Outcome<()> {
    let invalid = |field, value: &str, rule: &str| {
        refuse(kind, object, field, &format!("Invalid value: {value:?}: {rule}"))
    };
    let name = object.text("/metadata/name");
    if name.is_empty() {
        return refuse(kind, object, "metadata.name", "Required value: name or generateName is required");
    }
    if let Some(fault) = name_fault(kind, name) {
        return invalid("metadata.name", name, fault);
    }
    for (key, value) in entries(object.at("/metadata/labels")) {
        if !is_label_key(key) {
            return invalid("metadata.labels", key, "not a valid label key");
        } else if !is_label_value(value.text("")) {
            return invalid("metadata.labels", value.text(""), "not a valid label value");
        }
    }
    let annotations = || entries(object.at("/metadata/annotations"));
    if let Some((key, _)) = annotations().find(|(key, _)| !is_label_key(&key.to_lowercase())) {
        return invalid("metadata.annotations", key, "not a valid annotation key");
    }
    if annotations().map(|(key, value)| key.len() + value.text("").len()).sum::<usize>()
        > MAX_ANNOTATION_BYTES
    {
        return refuse(kind, object, "metadata.annotations", "Too long: may not be more than 262144 bytes");
    }
    let is_complete = |owner: &Value| {
        ["/apiVersion", "/kind", "/name", "/uid"].iter().all(|key| !owner.text(key).is_empty())
    };
    if !object.items("/metadata/ownerReferences").iter().all(is_complete) {
        return refuse(
            kind,
            object,
            "metadata.ownerReferences",
            "Required value: apiVersion, kind, name and uid",
        );
    }
    Ok(())
}

pub fn update(kind: &Kind, old: &Value, new: &Value) -> Outcome<()> {
    let differs = |field: &str| old.at(field) != new.at(field);
    for field in ["uid", "deletionTimestamp"] {
        if differs(&format!("/metadata/{field}")) {
            return refuse(kind, new, &format!("metadata.{field}"), "Invalid value: field is immutable");
        }
    }
    let is_known = |finalizer| old.items("/metadata/finalizers").contains(finalizer);
    if old.has("/metadata/deletionTimestamp") && !new.items("/metadata/finalizers").iter().all(is_known) {
        let fault = "Forbidden: no new finalizers can be added if the object is being deleted";
        return refuse(kind, new, "metadata.finalizers", fault);
    }
    if matches!(kind.built_in_name(), "ConfigMap" | "Secret")
        && old["immutable"] == true
        && let Some(field) = ["/immutable", "/data", "/binaryData"].into_iter().find(|field| differs(field))
    {
        return refuse(kind, new, &field[1..], "Forbidden: field is immutable when `immutable` is set");
    }
    Ok(())
}
