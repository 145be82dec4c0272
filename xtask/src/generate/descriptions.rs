//! The hand-written lines about common kinds and their main fields.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, ensure};

use crate::catalogue::Catalogue;

/// The fields that mean the same in every kind.
const COMMON: [(&str, &str); 2] = [
    ("apiVersion", "The kind's group and version. It is written even if unset."),
    ("kind", "The kind's name. It is written even if unset."),
];

pub struct Descriptions {
    /// By definition and wire name; the model's own line has an empty wire name.
    lines: BTreeMap<(String, String), String>,
}

impl Descriptions {
    pub fn load(root: &Path, catalogue: &Catalogue) -> Result<Self> {
        let text = fs::read_to_string(root.join("xtask/descriptions.txt"))?;
        let mut lines = BTreeMap::new();
        let mut definition = "";
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (subject, description) =
                line.split_once(": ").with_context(|| format!("no colon in {line:?}"))?;
            let wire = subject.strip_prefix("  ").unwrap_or_default();
            if wire.is_empty() {
                definition = subject;
            }
            let model = catalogue.models.get(definition).with_context(|| format!("no model {definition}"))?;
            ensure!(wire.is_empty() || model.fields.contains_key(wire), "{definition} has no field {wire}");
            let earlier = lines.insert((definition.into(), wire.into()), description.into());
            ensure!(earlier.is_none(), "{definition} {wire} is described twice");
        }
        for (definition, model) in catalogue.models.iter().filter(|(_, model)| model.kind.is_some()) {
            let metadata = match model.fields.get("metadata").and_then(|field| field.ty.model()) {
                Some("meta.v1.ObjectMeta") => Some(("metadata", "The object's name, labels and the like.")),
                _ => None,
            };
            for (wire, line) in COMMON.into_iter().chain(metadata) {
                lines.entry((definition.clone(), wire.into())).or_insert(line.into());
            }
        }
        Ok(Self { lines })
    }

    pub fn model(&self, definition: &str) -> Option<&str> {
        self.field(definition, "")
    }

    pub fn field(&self, definition: &str, wire: &str) -> Option<&str> {
        self.lines.get(&(definition.into(), wire.into())).map(String::as_str)
    }
}
