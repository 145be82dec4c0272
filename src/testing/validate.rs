//! The checks that the server makes on every kind's metadata.

use serde_json::Value;

use super::{
    failure::{Failure, Outcome},
    faults::Faults,
    json::{Json, entries},
    kinds::Kind,
};
use crate::labels::{is_label_key, is_label_value, is_subdomain};

const MAX_LABEL_BYTES: usize = 63;
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

const OWNER_FIELDS: [&str; 4] = ["apiVersion", "kind", "name", "uid"];
const FINALIZERS: [&str; 3] = ["foregroundDeletion", "kubernetes", "orphan"];

/// As in RFC 1123.
pub fn is_label(text: &str) -> bool {
    is_subdomain(text) && text.len() <= MAX_LABEL_BYTES && !text.contains('.')
}

fn name_fault(kind: &Kind, name: &str) -> Option<&'static str> {
    match kind.built_in_name() {
        _ if name.contains(['/', '%']) || name == "." || name == ".." => {
            Some("must fit in a segment of a path")
        }
        _ if kind.is_freely_named() => None,
        "Service" if name.starts_with(|c: char| c.is_ascii_digit()) => Some("must start with a letter"),
        "Namespace" | "Service" | "StatefulSet" if !is_label(name) => {
            Some("must be a lowercase RFC 1123 label")
        }
        _ => (!is_subdomain(name)).then_some("must be a lowercase RFC 1123 subdomain"),
    }
}

fn refuse(kind: &Kind, object: &Value, field: &str, fault: &str) -> Outcome<()> {
    Err(Failure::invalid(&kind.kind, object.text("/metadata/name"), field, fault))
}

/// Without admission: only the first fault.
pub fn object(kind: &Kind, object: &Value) -> Outcome<()> {
    let mut faults = metadata(kind, object);
    faults.0.truncate(1);
    faults.verdict(&kind.kind, object.text("/metadata/name"))?;
    let is_complete = |owner: &Value| OWNER_FIELDS.iter().all(|field| !owner[field].text("").is_empty());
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

/// The faults of the name, the labels and the annotations.
fn metadata(kind: &Kind, object: &Value) -> Faults {
    let mut faults = Faults::default();
    let name = object.at("/metadata/name");
    if name.text("").is_empty() {
        faults.add("metadata.name", "Required value: name or generateName is required");
    } else if let Some(fault) = name_fault(kind, name.text("")) {
        faults.invalid("metadata.name", name, fault);
    }
    for (key, value) in entries(object.at("/metadata/labels")) {
        if !is_label_key(key) {
            faults.invalid("metadata.labels", &key.as_str().into(), "not a valid label key");
        }
        if !is_label_value(value.text("")) {
            faults.invalid("metadata.labels", value, "not a valid label value");
        }
    }
    let annotations = || entries(object.at("/metadata/annotations"));
    for (key, _) in annotations().filter(|(key, _)| !is_label_key(&key.to_lowercase())) {
        faults.invalid("metadata.annotations", &key.as_str().into(), "not a valid annotation key");
    }
    if annotations().map(|(key, value)| key.len() + value.text("").len()).sum::<usize>()
        > MAX_ANNOTATION_BYTES
    {
        faults.add("metadata.annotations", "Too long: may not be more than 262144 bytes");
    }
    faults
}

/// With admission: every fault, of the prefix, the owners and the finalizers too.
pub fn all_metadata(kind: &Kind, object: &Value) -> Faults {
    let mut faults = metadata(kind, object);
    let prefix = object.at("/metadata/generateName");
    let completed = prefix
        .as_str()
        .map(|prefix| prefix.strip_suffix('-').map_or(prefix.into(), |rest| format!("{rest}a")));
    if let Some(fault) = completed.and_then(|name| name_fault(kind, &name)) {
        faults.invalid("metadata.generateName", prefix, fault);
    }
    let owners = object.items("/metadata/ownerReferences");
    for (owner, field) in owners.iter().flat_map(|owner| OWNER_FIELDS.map(|field| (owner, field))) {
        if owner[field].text("").is_empty() {
            faults.invalid(&format!("metadata.ownerReferences.{field}"), &"".into(), "must not be empty");
        }
    }
    if owners.iter().filter(|owner| owner["controller"] == true).count() > 1 {
        faults.add(
            "metadata.ownerReferences",
            "Invalid value: Only one reference can have Controller set to true",
        );
    }
    for (index, finalizer) in object.items("/metadata/finalizers").iter().enumerate() {
        let name = finalizer.text("");
        if !is_label_key(name) {
            faults.invalid("metadata.finalizers", finalizer, "not a valid finalizer name");
        } else if kind.needs_qualified_finalizers() && !name.contains('/') && !FINALIZERS.contains(&name) {
            let rule = "name is neither a standard finalizer name nor is it fully qualified";
            faults.invalid(&format!("metadata.finalizers[{index}]"), finalizer, rule);
        }
    }
    faults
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
