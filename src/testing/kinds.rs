//! What the fake knows about a kind at one version, built in or custom.

use std::sync::{Arc, LazyLock};

use serde_json::Value;

use super::{
    custom,
    generated::KINDS,
    quirks,
    schema::{Schema, Type},
};
use crate::model::split_api_version;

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

pub static BUILT_IN: LazyLock<Vec<Arc<Kind>>> =
    LazyLock::new(|| KINDS.iter().map(|row| Arc::new(Kind::built_in(row))).collect());

impl Kind {
    fn built_in(row: &BuiltIn) -> Self {
        let (group, version) = split_api_version(row.api_version);
        Self {
            api_version: row.api_version.into(),
            group: group.into(),
            version: version.into(),
            kind: row.kind.into(),
            list_kind: format!("{}List", row.kind),
            plural: row.plural.into(),
            singular: row.kind.to_lowercase(),
            short_names: quirks::short_names(row.kind),
            categories: quirks::categories(group, row.kind),
            namespaced: row.namespaced,
            verbs: row.verbs.to_vec(),
            fields: Fields::BuiltIn(row.schema),
            // Events are served in two groups.
            collection: qualified(row.plural, if row.kind == "Event" { "" } else { group }),
            converts_by_webhook: false,
        }
    }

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

impl Fields {
    /// Brings `object` into the form that is stored, and returns the paths of the unknown fields it dropped.
    pub fn decode(&self, object: &mut Value) -> Result<Vec<String>, String> {
        let mut unknown = Vec::new();
        match self {
            Self::BuiltIn(schema) => Type::Model(schema).decode(object, "", &mut unknown)?,
            Self::Custom(version) => custom::decode(version, object, &mut unknown)?,
        }
        Ok(unknown)
    }
}

fn qualified(plural: &str, group: &str) -> String {
    if group.is_empty() { plural.into() } else { format!("{plural}.{group}") }
}
