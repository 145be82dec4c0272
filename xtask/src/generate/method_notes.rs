//! `xtask/methods.md`: what the methods that need more than their verb are for, each with an example.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, ensure};

use super::markdown::{self, Section};
use crate::catalogue::Catalogue;

pub struct MethodNote {
    /// Markdown, which takes the place of the generated summary.
    pub purpose: String,
    /// Both examples have the class in `api`.
    pub python: String,
    pub rust: String,
}

/// By class and method.
pub struct MethodNotes(pub BTreeMap<(String, String), MethodNote>);

impl MethodNotes {
    pub fn load(root: &Path, catalogue: &Catalogue) -> Result<Self> {
        let page = fs::read_to_string(root.join("xtask/methods.md"))?;
        let mut notes = BTreeMap::new();
        for Section { title, body } in markdown::sections(&page) {
            let (class, name) = title.split_once("::").unwrap_or_default();
            let is_known = catalogue.classes.get(class).is_some_and(|methods| methods.contains_key(name));
            ensure!(is_known, "xtask/methods.md: there is no method {title}");
            let example = |language| {
                let code = markdown::examples(body, language).next().map(String::from);
                code.with_context(|| format!("xtask/methods.md: {title} has no example in {language}"))
            };
            let purpose = markdown::prose(body).split("\n\n").map(|paragraph| paragraph.replace('\n', " "));
            let purpose = Vec::from_iter(purpose).join("\n\n");
            let note = MethodNote { purpose, python: example("python")?, rust: example("rust")? };
            notes.insert((class.into(), name.into()), note);
        }
        Ok(Self(notes))
    }

    pub fn get(&self, class: &str, name: &str) -> Option<&MethodNote> {
        self.0.get(&(class.into(), name.into()))
    }
}
