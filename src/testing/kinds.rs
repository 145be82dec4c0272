//! What the fake knows about a kind at one version, built in or custom.

use serde_json::Value;

use super::schema::Schema;

pub type Verbs = &'static [&'static str];

/// A row of the generated table.
pub struct BuiltIn {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub plural: &'static str,
    pub namespaced: bool,
    pub schema: &'static Schema,
    /// By subresource; the collection's own are under `""`.
    pub verbs: &'static [(&'static str, Verbs)],
}

pub enum Fields {
    BuiltIn(&'static Schema),
    /// The entry in the definition's `spec.versions`.
    Custom(Value),
}

pub struct Kind {
    pub api_version: String,
    pub group: String,
    pub version: String,
    pub kind: String,
    pub list_kind: String,
    pub plural: String,
    pub singular: String,
    pub short_names: Vec<String>,
    pub categories: Vec<String>,
    pub namespaced: bool,
    pub verbs: Vec<(&'static str, Verbs)>,
    pub fields: Fields,
    /// Its name in the store, the same for all versions.
    pub collection: String,
    /// Whether other versions differ by more than their name.
    pub converts_by_webhook: bool,
}

impl Kind {
    /// As in `deployments.apps`.
    pub fn resource(&self) -> String {
        qualified(&self.plural, &self.group)
    }

    pub fn is_custom(&self) -> bool {
        matches!(self.fields, Fields::Custom(_))
    }

    /// The kind's name if it is built in, and otherwise empty: a custom kind may be called `Service` too.
    pub fn built_in_name(&self) -> &str {
        if self.is_custom() { "" } else { &self.kind }
    }

    pub fn has_subresource(&self, subresource: &str) -> bool {
        self.verbs.iter().any(|(name, _)| *name == subresource)
    }

    pub fn allows(&self, subresource: &str, verb: &str) -> bool {
        self.verbs.iter().any(|(name, verbs)| *name == subresource && verbs.contains(&verb))
    }
}

pub fn qualified(plural: &str, group: &str) -> String {
    if group.is_empty() { plural.into() } else { format!("{plural}.{group}") }
}
