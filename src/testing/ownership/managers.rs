//! An object's `managedFields`.

use serde_json::{Value, json};

use super::field_set::{self, Changes, FieldSet};
use crate::testing::{
    failure::{Failure, Outcome},
    json::{Json, now},
};

pub const MANAGED_FIELDS: &str = "/metadata/managedFields";

#[derive(Clone)]
pub struct Manager {
    pub name: String,
    pub is_apply: bool,
    pub api_version: String,
    pub subresource: String,
    /// Empty until it has changed something.
    pub time: String,
    pub fields: FieldSet,
}

impl Manager {
    /// Updates through another version are another manager's. Applies are not.
    fn identity(&self) -> (&str, bool, &str, &str) {
        (&self.name, self.is_apply, if self.is_apply { "" } else { &self.api_version }, &self.subresource)
    }

    fn read(entry: &Value) -> Option<Self> {
        let is_valid = matches!(entry.text("/operation"), "Apply" | "Update")
            && entry.has("/apiVersion")
            && entry["fieldsType"] == "FieldsV1";
        is_valid.then(|| Self {
            name: entry.text("/manager").into(),
            is_apply: entry["operation"] == "Apply",
            api_version: entry.text("/apiVersion").into(),
            subresource: entry.text("/subresource").into(),
            time: entry.text("/time").into(),
            fields: field_set::from_json(&entry["fieldsV1"]),
        })
    }

    fn to_json(&self) -> Value {
        let mut entry = json!({
            "apiVersion": self.api_version,
            "fieldsType": "FieldsV1",
            "fieldsV1": field_set::to_json(&self.fields),
            "operation": if self.is_apply { "Apply" } else { "Update" },
        });
        for (field, text) in
            [("/manager", &self.name), ("/subresource", &self.subresource), ("/time", &self.time)]
        {
            entry.set(field, (!text.is_empty()).then_some(text.as_str()));
        }
        entry
    }

    /// As a conflict names it.
    fn describe(&self) -> String {
        let mut text = format!("{:?}", self.name);
        if !self.subresource.is_empty() {
            text += &format!(" with subresource {:?}", self.subresource);
        }
        if !self.is_apply {
            text += &format!(" using {}", self.api_version);
        }
        text
    }
}

#[derive(Default)]
pub struct Managers(pub Vec<Manager>);

impl Managers {
    /// `None` if an entry is malformed.
    pub fn of(object: &Value) -> Option<Self> {
        object.items(MANAGED_FIELDS).iter().map(Manager::read).collect::<Option<_>>().map(Self)
    }

    /// Takes out the entry of `manager`, or makes it one.
    pub fn take(&mut self, manager: Manager) -> Manager {
        let Some(index) = self.0.iter().position(|other| other.identity() == manager.identity()) else {
            return manager;
        };
        Manager { api_version: manager.api_version, ..self.0.remove(index) }
    }

    pub fn give_up(&mut self, changes: &Changes) {
        for manager in &mut self.0 {
            manager.fields.retain(|path| !changes.written.contains(path) && !changes.removed.contains(path));
        }
    }

    /// Gives `updater` what it wrote, whoever had it.
    pub fn record_update(&mut self, updater: Manager, changes: Changes) {
        self.give_up(&changes);
        if !changes.written.is_empty() {
            let mut updater = self.take(updater);
            updater.fields.extend(changes.written);
            self.0.push(Manager { time: now(), ..updater });
        }
    }

    /// Fails if any of them owns a field of `written`.
    pub fn check_conflicts(&mut self, written: &FieldSet) -> Outcome<()> {
        self.0.sort_by(|a, b| a.identity().cmp(&b.identity()));
        let (mut causes, mut lines) = (Vec::new(), Vec::new());
        for manager in &self.0 {
            let (who, first) = (manager.describe(), causes.len());
            for field in manager.fields.intersection(written).map(|path| field_set::describe(path)) {
                lines.extend((causes.len() == first).then(|| format!("conflicts with {who}:")));
                lines.push(format!("- {field}"));
                let message = format!("conflict with {who}");
                causes.push(json!({"reason": "FieldManagerConflict", "message": message, "field": field}));
            }
        }
        let message = match causes.as_slice() {
            [] => return Ok(()),
            [only] => format!("1 conflict: {}: {}", only.text("/message"), only.text("/field")),
            all => format!("{} conflicts: {}", all.len(), lines.join("\n")),
        };
        Err(Failure::new(409, "Conflict", format_args!("Apply failed with {message}")).with_causes(causes))
    }

    pub fn store_in(mut self, object: &mut Value) {
        self.0.retain(|manager| !manager.fields.is_empty());
        self.0
            .sort_by(|a, b| (!a.is_apply, &a.time, a.identity()).cmp(&(!b.is_apply, &b.time, b.identity())));
        object.set_items(MANAGED_FIELDS, self.0.iter().map(Manager::to_json).collect());
    }
}

/// Whether two objects differ in more than when their managers last wrote.
pub fn differ(old: &Value, new: &Value) -> bool {
    let timeless = |object: &Value| {
        let (mut object, mut entries) = (object.clone(), object.items(MANAGED_FIELDS).to_vec());
        entries.iter_mut().for_each(|entry| entry.remove("/time"));
        entries.sort_by_key(|it| {
            ["/manager", "/operation", "/apiVersion", "/subresource"].map(|f| it.text(f).to_owned())
        });
        object.set_items(MANAGED_FIELDS, entries);
        object
    };
    old != new && (!new.has(MANAGED_FIELDS) || timeless(old) != timeless(new))
}
