//! The named entries of a kubeconfig, and the file that each came from.

use std::{
    collections::HashSet,
    fmt,
    path::{self, Path, PathBuf},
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
    /// `file` as it was given.
    pub given: Option<PathBuf>,
}

/// The three lists of a kubeconfig.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Cluster,
    User,
    Context,
}

/// A cluster, a user or a context. The fields of the first two are checked only if it is picked.
#[derive(Clone)]
pub(super) struct Entry {
    pub name: String,
    pub source: Arc<Source>,
    pub kind: Kind,
    pub value: Value,
}

impl Kind {
    pub(super) const ALL: [Self; 3] = [Self::Cluster, Self::User, Self::Context];

    /// The key of an entry's fields. The list's key has an `s` more.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Cluster => "cluster",
            Self::User => "user",
            Self::Context => "context",
        }
    }

    /// The fields that kubectl knows.
    pub(super) fn known_keys(self) -> Vec<&'static str> {
        let keys = match self {
            Self::Cluster => {
                "server tls-server-name insecure-skip-tls-verify certificate-authority \
                 certificate-authority-data proxy-url disable-compression extensions"
            }
            Self::User => {
                "client-certificate client-certificate-data client-key client-key-data token tokenFile as \
                 as-uid as-groups as-user-extra username password auth-provider exec extensions"
            }
            Self::Context => "cluster user namespace extensions",
        };
        keys.split(' ').collect()
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.key())
    }
}

impl Source {
    pub(super) fn in_memory(label: &str) -> Self {
        Self { label: label.into(), file: None, given: None }
    }

    pub(super) fn of_file(path: &Path) -> Result<Self> {
        let label = format!("kubeconfig {}", path.display());
        Ok(Self { label, file: Some(path::absolute(path)?), given: Some(path.into()) })
    }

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

    /// kubectl refuses a whole file for one value of the wrong type, so none may be written.
    pub(super) fn check_types(&self) -> Result<()> {
        let (fields, known) = (self.fields()?, self.kind.known_keys());
        for key in fields.keys().map(String::as_str).filter(|key| known.contains(key)) {
            match (key, key.strip_suffix("-data")) {
                ("insecure-skip-tls-verify" | "disable-compression", _) => drop(fields.flag(key)?),
                ("as-groups", _) => drop(fields.texts(key)?),
                ("extensions", _) => drop(fields.mappings(key)?),
                ("exec" | "auth-provider" | "as-user-extra", _) => drop(fields.mapping(key)?),
                (_, Some(file_key)) => drop(fields.file_or_data(file_key)?),
                _ => drop(fields.text(key)?),
            }
        }
        let exec = fields.mapping("exec")?;
        exec.texts("args")?;
        exec.mappings("env")?.iter().try_for_each(|variable| variable.text("value").map(drop))
    }
}

pub(super) fn entries(root: &Fields<'_>, kind: Kind, source: &Arc<Source>) -> Result<Vec<Entry>> {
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
            value: item.get(kind.key()).cloned().unwrap_or_default(),
        })
    };
    root.mappings(&format!("{kind}s"))?.iter().map(entry).collect()
}
