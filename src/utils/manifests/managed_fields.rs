//! Who owns which fields of an object.
//!
//! A field set is a tree of `f:NAME` for a field, `k:KEYS` and `v:VALUE` for an item of a list, and `.` for
//! the node itself.

use serde_json::{Value, json};

use crate::utils::rollouts::UNDO_MANAGER;

pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The managers whose fields an apply takes over: those that wrote client-side apply's annotation, and an undo.
pub(super) fn superseded_managers(object: &Value) -> Vec<&str> {
    let annotation = format!("f:{LAST_APPLIED}");
    let is_superseded = |entry: &Value| {
        entry["manager"] == UNDO_MANAGER
            || entry["fieldsV1"]["f:metadata"]["f:annotations"].get(&annotation).is_some()
    };
    let owners = entries(object).filter(|entry| is_by(entry, "Update") && is_superseded(entry));
    owners.filter_map(|entry| entry["manager"].as_str()).collect()
}

/// Whether `manager` has applied this label.
pub(super) fn owns_label(object: &Value, manager: &str, label: &str) -> bool {
    let owns_it =
        |entry: &Value| entry["fieldsV1"]["f:metadata"]["f:labels"].get(format!("f:{label}")).is_some();
    entries(object).any(|entry| is_by(entry, "Apply") && entry["manager"] == manager && owns_it(entry))
}

/// When the object was last written, its status aside, by the server's clock.
pub(super) fn last_change(object: &Value) -> &str {
    let writes = entries(object).filter(|entry| is_by(entry, "Apply") || is_by(entry, "Update"));
    writes.filter_map(|entry| entry["time"].as_str()).max().unwrap_or_default()
}

fn entries(object: &Value) -> impl Iterator<Item = &Value> {
    object["metadata"]["managedFields"].as_array().into_iter().flatten()
}

/// Whether the entry stands for `operation` on the object itself.
fn is_by(entry: &Value, operation: &str) -> bool {
    entry["operation"] == operation && entry["subresource"].as_str().unwrap_or_default().is_empty()
}

/// An object's `managedFields`, split up to transfer the superseded managers' fields to `manager`.
pub(super) struct Handover {
    /// The entries that remain, with one for `manager`.
    pub(super) kept: Vec<Value>,
    /// The index of that entry in `kept`.
    ours: usize,
    inherited: Value,
}

impl Handover {
    pub(super) fn new(object: &Value, manager: &str) -> Self {
        let (leavers, version) = (superseded_managers(object), &object["apiVersion"]);
        let (mut kept, mut inherited) = (Vec::new(), json!({}));
        for entry in entries(object) {
            if !is_by(entry, "Update") || !leavers.iter().any(|name| entry["manager"] == *name) {
                kept.push(entry.clone());
            } else if entry["apiVersion"] == *version {
                // Another version has other fields. As with kubectl, those are left without an owner.
                unite(&mut inherited, &entry["fieldsV1"]);
            }
        }
        let mut entry_of = |manager: &str, fields: Value| {
            let found = kept.iter().position(|entry| is_by(entry, "Apply") && entry["manager"] == manager);
            found.unwrap_or_else(|| {
                kept.push(json!({
                    "manager": manager, "operation": "Apply", "apiVersion": version,
                    "fieldsType": "FieldsV1", "fieldsV1": fields,
                }));
                kept.len() - 1
            })
        };
        // For this manager alone the server keeps the annotation up to date, so it stays.
        if manager == "kubectl" && object["metadata"]["annotations"].get(LAST_APPLIED).is_some() {
            let annotation = json!({"f:metadata": {"f:annotations": {format!("f:{LAST_APPLIED}"): {}}}});
            entry_of("kubectl-last-applied", annotation);
        }
        let ours = entry_of(manager, json!({}));
        Self { kept, ours, inherited }
    }

    /// The entries once the fields have passed.
    pub(super) fn merged(mut self) -> Vec<Value> {
        unite(&mut self.kept[self.ours]["fieldsV1"], &self.inherited);
        self.kept
    }

    /// Removes what the next apply would: the inherited fields that no remaining entry has.
    pub(super) fn prune(&self, object: &mut Value) {
        // Every object has metadata, whoever owns its labels.
        let mut owned = json!({"f:metadata": {}});
        self.kept.iter().for_each(|entry| unite(&mut owned, &entry["fieldsV1"]));
        prune(object, &self.inherited, &owned);
    }
}

fn unite(set: &mut Value, other: &Value) {
    let (Some(set), Some(other)) = (set.as_object_mut(), other.as_object()) else { return };
    for (step, below) in other {
        let Some(ours) = set.get_mut(step) else {
            set.insert(step.clone(), below.clone());
            continue;
        };
        let is_member = is_member(ours) || is_member(below);
        unite(ours, below);
        if let Some(children) = ours.as_object_mut().filter(|children| is_member && !children.is_empty()) {
            children.insert(".".into(), json!({}));
        }
    }
}

/// Whether the node itself is in the set, and not only something below it.
fn is_member(node: &Value) -> bool {
    node.as_object().is_some_and(|children| children.is_empty() || children.contains_key("."))
}

fn prune(value: &mut Value, dropped: &Value, owned: &Value) {
    for (step, below) in dropped.as_object().into_iter().flatten() {
        match (step.split_once(':'), &mut *value, owned.get(step)) {
            (Some(("f", name)), Value::Object(fields), None) => drop(fields.remove(name)),
            (Some(("f", name)), Value::Object(fields), Some(owned)) => {
                fields.get_mut(name).into_iter().for_each(|field| prune(field, below, owned));
            }
            (Some((sort @ ("k" | "v"), text)), Value::Array(items), owned) => {
                let Ok(id) = text.parse::<Value>() else { continue };
                let is_it = |item: &Value| match id.as_object() {
                    Some(keys) if sort == "k" => keys.iter().all(|(key, value)| item[key] == *value),
                    _ => *item == id,
                };
                match owned.filter(|owned| is_member(owned) || !is_member(below)) {
                    Some(owned) => {
                        items.iter_mut().filter(|it| is_it(it)).for_each(|it| prune(it, below, owned))
                    }
                    None => items.retain(|item| !is_it(item)),
                }
            }
            _ => {}
        }
    }
}
