//! The named entries of a kubeconfig, and the file that each came from.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

use super::fields::Fields;
use crate::{Error, Result, error::Detail, yaml};

pub(super) struct Source {
    /// As in `kubeconfig /home/me/.kube/config`.
    pub label: String,
    /// Absolute, so that it outlives a change of the working directory.
    pub file: Option<PathBuf>,
}

/// A cluster or a user. Its fields are checked only if it is picked.
#[derive(Clone)]
pub(super) struct Entry {
    pub name: String,
    pub source: Arc<Source>,
    kind: &'static str,
    value: Value,
}

impl Source {
    pub(super) fn fields<'a>(&'a self, value: &'a Value, place: String) -> Result<Fields<'a>> {
        Fields::new(value, place, self.file.as_deref().and_then(Path::parent))
    }

    pub(super) fn parse(&self, bytes: &[u8]) -> Result<Value> {
        yaml::first_document(bytes).map_err(|error| {
            Error::Config(Detail::new(format_args!("{}: {error}", self.label)).caused_by(error))
        })
    }
}

impl Entry {
    pub(super) fn fields(&self) -> Result<Fields<'_>> {
        self.source.fields(&self.value, format!("{}: {} {:?}", self.source.label, self.kind, self.name))
    }
}

pub(super) fn entries(root: &Fields<'_>, kind: &'static str, source: &Arc<Source>) -> Result<Vec<Entry>> {
    let mut names = HashSet::new();
    let entry = |item: &Fields<'_>| {
        let name = item.text("name")?.unwrap_or_default();
        if !names.insert(name.clone()) {
            return Err(root.error(format_args!("the {kind} {name:?} is defined twice")));
        }
        Ok(Entry {
            name,
            source: Arc::clone(source),
            kind,
            value: item.get(kind).cloned().unwrap_or_default(),
        })
    };
    root.mappings(&format!("{kind}s"))?.iter().map(entry).collect()
}
