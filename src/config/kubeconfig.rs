//! Finding, reading and merging kubeconfig files.

use std::{
    collections::{BTreeMap, HashSet, btree_map},
    env, fmt, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Map, Value};

use super::{
    Configuration, Overrides,
    edit::Edit,
    entry::{Entry, Kind, Source, entries},
    files,
    incluster::Pod,
    paths::{self, is_absent, listed_paths, none_found},
};
use crate::{Error, Result, error::Tag};

/// A kubeconfig, or several merged, from which a context can be picked.
///
/// A kubeconfig can run programs and read files, so load only one that you trust.
///
/// ```
/// use kubernetes::config::KubeConfig;
///
/// let kubeconfig = KubeConfig::from_yaml(
///     "clusters: [{name: c, cluster: {server: 'https://cluster.example'}}]\n\
///      contexts: [{name: staging, context: {cluster: c, namespace: web}}]",
/// )?;
/// assert_eq!(kubeconfig.contexts()[0].name, "staging");
/// assert_eq!(kubeconfig.configuration_for("staging")?.host, "https://cluster.example");
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone)]
pub struct KubeConfig {
    pub(super) sources: Vec<Arc<Source>>,
    /// Where new entries and a new current context go.
    pub(super) default_source: Arc<Source>,
    pub(super) current_context: Option<String>,
    /// The context entries again, checked and in the order of the files.
    pub(super) contexts: Vec<Context>,
    /// By [`Kind`], and then by name.
    pub(super) entries: [BTreeMap<String, Entry>; 3],
    /// The other top-level keys, such as `extensions`.
    pub(super) rest: Map<String, Value>,
    /// What has not been saved, each with the file that it is for.
    pub(super) edits: Vec<(Arc<Source>, Edit)>,
    /// The default for a context without a namespace.
    pub(super) pod_namespace: Option<String>,
}

/// A context of a [`KubeConfig`]: a name for a cluster, a user and a namespace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Context {
    /// The context's own name.
    pub name: String,
    /// The name of its cluster entry.
    pub cluster: String,
    /// The name of its user entry, empty if it has none.
    pub user: String,
    /// Its namespace.
    pub namespace: Option<String>,
}

impl KubeConfig {
    /// A kubeconfig without entries or files, to be filled and then [saved](Self::save_as).
    pub fn new() -> Self {
        let (sources, current_context, contexts, entries, rest, edits, pod_namespace) = Default::default();
        let default_source = Source::in_memory("kubeconfig").into();
        Self { sources, default_source, current_context, contexts, entries, rest, edits, pod_namespace }
    }

    /// Like [`from_files`](Self::from_files), but none need exist: [`save`](Self::save) then creates the last.
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let mut kubeconfig = Self::merged(&paths)?;
        if let Some(last) = paths.last().filter(|_| kubeconfig.sources.is_empty()) {
            kubeconfig.default_source = Source::of_file(last)?.into();
        }
        Ok(kubeconfig)
    }

    /// Reads and merges the files at [`default_paths`](Self::default_paths), as kubectl does.
    pub fn load() -> Result<Self> {
        Self::load_if_any()?.ok_or_else(|| Error::config_missing(none_found()))
    }

    /// The files in `KUBECONFIG`, or else `~/.kube/config`. Python's `KUBE_CONFIG_DEFAULT_LOCATION`.
    pub fn default_paths() -> Vec<PathBuf> {
        paths::default_paths()
    }

    /// Reads one file. Relative paths in it start at its directory.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut kubeconfig = Self::new();
        let bytes = files::read(path).map_err(|error| {
            let tag = is_absent(&error).then_some(Tag::ConfigMissing);
            Error::Config(files::unreadable(path, "the kubeconfig", error).tagged(tag))
        })?;
        kubeconfig.merge_file(path, &bytes)?;
        Ok(kubeconfig)
    }

    /// Reads and merges files as if `KUBECONFIG` listed them: a missing one is skipped, and the first to
    /// define a name wins.
    pub fn from_files(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let paths: Vec<_> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        Self::merged(&paths)?.found("none of these kubeconfig files exists", &paths)
    }

    /// Reads YAML or JSON text. Relative paths in it start at the working directory.
    pub fn from_yaml(text: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_text(text.as_ref(), "kubeconfig")
    }

    /// Reads a kubeconfig that is held as a JSON value.
    pub fn from_dict(config_dict: Value) -> Result<Self> {
        let mut kubeconfig = Self::new();
        kubeconfig.merge(Source::in_memory("kubeconfig"), &config_dict)?;
        Ok(kubeconfig)
    }

    /// Reads text from somebody who must not run programs or read files here. `label` starts its errors.
    pub(crate) fn from_untrusted(text: &[u8], label: &str) -> Result<Self> {
        const REFUSED: [&str; 6] = [
            "exec",
            "auth-provider",
            "tokenFile",
            "client-certificate",
            "client-key",
            "certificate-authority",
        ];
        let kubeconfig = Self::from_text(text, label)?;
        for entry in kubeconfig.entries(Kind::Cluster).values().chain(kubeconfig.entries(Kind::User).values())
        {
            let fields = entry.fields()?;
            if let Some(key) = REFUSED.iter().find(|key| fields.get(key).is_some()) {
                return Err(fields.error(format_args!(
                    "{key} is refused: an untrusted kubeconfig may not run a program, log in elsewhere or name a file"
                )));
            }
        }
        Ok(kubeconfig)
    }

    /// Every context, in the order of the files.
    pub fn contexts(&self) -> &[Context] {
        &self.contexts
    }

    /// The names of the cluster entries, in order.
    pub fn cluster_names(&self) -> impl Iterator<Item = &str> {
        self.entries(Kind::Cluster).keys().map(String::as_str)
    }

    /// The names of the user entries, in order.
    pub fn user_names(&self) -> impl Iterator<Item = &str> {
        self.entries(Kind::User).keys().map(String::as_str)
    }

    /// The context that `current-context` names, if there is one.
    pub fn current_context(&self) -> Option<&Context> {
        self.context(self.current_context.as_ref()?)
    }

    /// The settings of the current context.
    pub fn configuration(&self) -> Result<Configuration> {
        self.configuration_with(&Overrides::new())
    }

    /// The settings of the context with this name.
    pub fn configuration_for(&self, context: &str) -> Result<Configuration> {
        self.resolve(Some(context), &Overrides::new())
    }

    /// `None` if `KUBECONFIG` is not set and the file in the home directory is missing or empty.
    pub(super) fn load_if_any() -> Result<Option<Self>> {
        let paths = Self::default_paths();
        // A pod that does not run as root often keeps root's HOME.
        let is_hidden =
            |path: &PathBuf| path.metadata().is_err_and(|e| e.kind() == io::ErrorKind::PermissionDenied);
        if listed_paths().is_none() && Pod::this().server().is_some() && paths.iter().all(is_hidden) {
            return Ok(None);
        }
        let kubeconfig = Self::merged(&paths)?;
        let is_empty = kubeconfig.contexts.is_empty()
            && kubeconfig.entries(Kind::Cluster).is_empty()
            && kubeconfig.current_context.is_none();
        if is_empty && listed_paths().is_none() {
            return Ok(None);
        }
        kubeconfig.inside(&Pod::this()).found("KUBECONFIG names no existing file", &paths).map(Some)
    }

    pub(super) fn inside(self, pod: &Pod) -> Self {
        Self { pod_namespace: pod.namespace_if_inside(), ..self }
    }

    fn from_text(text: &[u8], label: &str) -> Result<Self> {
        let source = Source::in_memory(label);
        let document = source.parse(text)?;
        let mut kubeconfig = Self::new();
        kubeconfig.merge(source, &document)?;
        Ok(kubeconfig)
    }

    fn merged(paths: &[PathBuf]) -> Result<Self> {
        let mut kubeconfig = Self::new();
        let mut seen = HashSet::new();
        for path in paths.iter().filter(|path| seen.insert(*path)) {
            match files::read(path) {
                Ok(bytes) => kubeconfig.merge_file(path, &bytes)?,
                Err(error) if is_absent(&error) => {}
                Err(error) => return Err(Error::Config(files::unreadable(path, "the kubeconfig", error))),
            }
        }
        Ok(kubeconfig)
    }

    fn found(self, complaint: &str, paths: &[PathBuf]) -> Result<Self> {
        if self.sources.is_empty() {
            let list = env::join_paths(paths).unwrap_or_default();
            return Err(Error::config_missing(format!("{complaint}: {}", files::shown(list.as_ref()))));
        }
        Ok(self)
    }

    fn merge_file(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let source = Source::of_file(path)?;
        let document = source.parse(bytes)?;
        self.merge(source, &document)
    }

    fn merge(&mut self, source: Source, document: &Value) -> Result<()> {
        let source = Arc::new(source);
        let root = source.fields(document, source.label.clone())?;
        self.current_context = self.current_context.take().or(root.text("current-context")?);
        for kind in Kind::ALL {
            for entry in entries(&root, kind, &source)? {
                if let btree_map::Entry::Vacant(place) = self.entries[kind as usize].entry(entry.name.clone())
                {
                    self.contexts.extend(Context::read(&entry)?);
                    place.insert(entry);
                }
            }
        }
        let merged = ["clusters", "users", "contexts", "current-context"];
        for (key, value) in
            document.as_object().into_iter().flatten().filter(|(key, _)| !merged.contains(&key.as_str()))
        {
            self.rest.entry(key).or_insert_with(|| value.clone());
        }
        if self.sources.is_empty() {
            self.default_source = Arc::clone(&source);
        }
        self.sources.push(Arc::clone(&source));
        Ok(())
    }

    pub(super) fn entries(&self, kind: Kind) -> &BTreeMap<String, Entry> {
        &self.entries[kind as usize]
    }

    /// The error lists the names that there are.
    pub(super) fn entry(&self, kind: Kind, name: &str) -> Result<&Entry> {
        let missing = || self.error(format_args!("there is no {kind} {name:?} ({})", self.choices(kind)));
        self.entries(kind).get(name).ok_or_else(missing)
    }

    /// An entry without fields, which is not among the others yet.
    pub(super) fn new_entry(&self, kind: Kind, name: &str) -> Entry {
        Entry { name: name.into(), source: Arc::clone(&self.default_source), kind, value: Value::Null }
    }

    pub(super) fn context(&self, name: &str) -> Option<&Context> {
        self.contexts.iter().find(|context| context.name == name)
    }

    pub(super) fn choices(&self, kind: Kind) -> String {
        const SHOWN: usize = 10;
        let names: Vec<_> = self.entries(kind).keys().take(SHOWN).map(String::as_str).collect();
        match self.entries(kind).len() {
            0 => format!("it has no {kind}s"),
            1..=SHOWN => format!("it has {}", names.join(", ")),
            count => format!("it has {} and {} more", names.join(", "), count - SHOWN),
        }
    }

    pub(super) fn error(&self, cause: fmt::Arguments<'_>) -> Error {
        let labels: Vec<_> = self.sources.iter().map(|source| source.label.as_str()).collect();
        let label = if labels.is_empty() { self.default_source.label.clone() } else { labels.join(", ") };
        Error::config(format!("{label}: {cause}"))
    }
}

impl Context {
    /// `None` for an entry of another kind.
    pub(super) fn read(entry: &Entry) -> Result<Option<Self>> {
        if entry.kind != Kind::Context {
            return Ok(None);
        }
        let fields = entry.fields()?;
        Ok(Some(Self {
            name: entry.name.clone(),
            cluster: fields.text("cluster")?.unwrap_or_default(),
            user: fields.text("user")?.unwrap_or_default(),
            namespace: fields.text("namespace")?,
        }))
    }
}

impl Default for KubeConfig {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for KubeConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KubeConfig")
            .field("current_context", &self.current_context)
            .field("contexts", &self.contexts)
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn untrusted_text_may_hold_data_but_no_program_or_path() {
        let load = |kind: &str, fields: &str| {
            let text = format!("{kind}s: [{{name: unused, {kind}: {{{fields}}}}}]");
            KubeConfig::from_untrusted(text.as_bytes(), "secret a/b")
        };
        load("user", "token: t, client-key-data: AA==, exec: null, tokenFile: ''").unwrap();
        for (kind, fields) in [
            ("user", "exec: {}"),
            ("user", "<<: {auth-provider: {name: oidc}}"),
            ("user", "tokenFile: f"),
            ("user", "client-certificate: f"),
            ("user", "client-key: f"),
            ("cluster", "certificate-authority: f"),
        ] {
            let error = load(kind, fields).unwrap_err().to_string();
            assert!(error.starts_with("secret a/b") && error.contains("is refused"), "{error}");
        }
    }
}
