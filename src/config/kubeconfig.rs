//! Finding, reading and merging kubeconfig files.

use std::{
    collections::{BTreeMap, HashSet},
    env, fmt, io,
    path::{self, Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;

use super::{
    Configuration,
    entry::{Entry, Source, entries},
    files,
    incluster::Pod,
    resolve,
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
    sources: Vec<Arc<Source>>,
    current_context: Option<String>,
    contexts: Vec<Context>,
    clusters: BTreeMap<String, Entry>,
    users: BTreeMap<String, Entry>,
    /// The default for a context without a namespace.
    pod_namespace: Option<String>,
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
    /// Reads and merges the files at [`default_paths`](Self::default_paths), as kubectl does.
    pub fn load() -> Result<Self> {
        Self::load_if_any()?.ok_or_else(|| Error::config_missing(none_found()))
    }

    /// The files in `KUBECONFIG`, or else `~/.kube/config`. Python's `KUBE_CONFIG_DEFAULT_LOCATION`.
    pub fn default_paths() -> Vec<PathBuf> {
        match listed_paths() {
            Some(paths) => paths,
            None => home().map(|home| home.join(".kube").join("config")).into_iter().collect(),
        }
    }

    /// Reads one file. Relative paths in it start at its directory.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut kubeconfig = Self::empty();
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
        let mut kubeconfig = Self::empty();
        kubeconfig.merge(Source { label: "kubeconfig".into(), file: None }, &config_dict)?;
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
        for entry in kubeconfig.clusters.values().chain(kubeconfig.users.values()) {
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

    /// The context that `current-context` names, if there is one.
    pub fn current_context(&self) -> Option<&Context> {
        self.context(self.current_context.as_ref()?)
    }

    /// The settings of the current context.
    pub fn configuration(&self) -> Result<Configuration> {
        let Some(name) = &self.current_context else {
            return Err(self.error(format_args!(
                "current-context is not set; pick one with `kubectl config use-context` ({})",
                self.choices()
            )));
        };
        self.configuration_for(name)
    }

    /// The settings of the context with this name.
    pub fn configuration_for(&self, context: &str) -> Result<Configuration> {
        let Some(Context { name, cluster, user, namespace }) = self.context(context) else {
            return Err(self.error(format_args!("there is no context {context:?} ({})", self.choices())));
        };
        let undefined = |kind, entry| {
            self.error(format_args!("context {name:?} names the {kind} {entry:?}, which is not defined"))
        };
        let cluster = self.clusters.get(cluster).ok_or_else(|| undefined("cluster", cluster))?;
        let mut configuration = resolve::configuration(cluster, self.users.get(user))?;
        if !user.is_empty() && !self.users.contains_key(user) && resolve::is_https(&configuration.host) {
            return Err(undefined("user", user));
        }
        configuration.namespace = namespace.clone().or_else(|| self.pod_namespace.clone());
        Ok(configuration)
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
        let mut kubeconfig = Self::merged(&paths)?;
        let is_empty = kubeconfig.contexts.is_empty()
            && kubeconfig.clusters.is_empty()
            && kubeconfig.current_context.is_none();
        if is_empty && listed_paths().is_none() {
            return Ok(None);
        }
        kubeconfig.pod_namespace = Pod::this().namespace_if_inside();
        kubeconfig.found("KUBECONFIG names no existing file", &paths).map(Some)
    }

    fn empty() -> Self {
        let (sources, current_context, contexts, clusters, users, pod_namespace) = Default::default();
        Self { sources, current_context, contexts, clusters, users, pod_namespace }
    }

    fn from_text(text: &[u8], label: &str) -> Result<Self> {
        let source = Source { label: label.into(), file: None };
        let document = source.parse(text)?;
        let mut kubeconfig = Self::empty();
        kubeconfig.merge(source, &document)?;
        Ok(kubeconfig)
    }

    fn merged(paths: &[PathBuf]) -> Result<Self> {
        let mut kubeconfig = Self::empty();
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
        let source =
            Source { label: format!("kubeconfig {}", path.display()), file: Some(path::absolute(path)?) };
        let document = source.parse(bytes)?;
        self.merge(source, &document)
    }

    fn merge(&mut self, source: Source, document: &Value) -> Result<()> {
        let source = Arc::new(source);
        let root = source.fields(document, source.label.clone())?;
        self.current_context = self.current_context.take().or(root.text("current-context")?);
        for (kind, merged) in [("cluster", &mut self.clusters), ("user", &mut self.users)] {
            for entry in entries(&root, kind, &source)? {
                merged.entry(entry.name.clone()).or_insert(entry);
            }
        }
        let known: HashSet<_> = self.contexts.iter().map(|context| context.name.clone()).collect();
        for entry in entries(&root, "context", &source)?.iter().filter(|entry| !known.contains(&entry.name)) {
            let fields = entry.fields()?;
            self.contexts.push(Context {
                name: entry.name.clone(),
                cluster: fields.text("cluster")?.unwrap_or_default(),
                user: fields.text("user")?.unwrap_or_default(),
                namespace: fields.text("namespace")?,
            });
        }
        self.sources.push(Arc::clone(&source));
        Ok(())
    }

    fn context(&self, name: &str) -> Option<&Context> {
        self.contexts.iter().find(|context| context.name == name)
    }

    fn choices(&self) -> String {
        const SHOWN: usize = 10;
        let names: Vec<_> = self.contexts.iter().take(SHOWN).map(|context| context.name.as_str()).collect();
        match self.contexts.len() {
            0 => "it has no contexts".into(),
            1..=SHOWN => format!("it has {}", names.join(", ")),
            count => format!("it has {} and {} more", names.join(", "), count - SHOWN),
        }
    }

    fn error(&self, cause: fmt::Arguments<'_>) -> Error {
        let labels: Vec<_> = self.sources.iter().map(|source| source.label.as_str()).collect();
        Error::config(format!("{}: {cause}", labels.join(", ")))
    }
}

/// A container's HOME may be /dev/null.
fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn listed_paths() -> Option<Vec<PathBuf>> {
    let list = env::var_os("KUBECONFIG").filter(|list| !list.is_empty())?;
    Some(env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect())
}

/// On Windows kubectl, too, prefers a `HOME` that has a kubeconfig.
fn home() -> Option<PathBuf> {
    let preferred = env::var_os("HOME").map(PathBuf::from);
    preferred.filter(|home| cfg!(windows) && home.join(".kube/config").exists()).or_else(env::home_dir)
}

pub(super) fn none_found() -> String {
    let home_file = KubeConfig::default_paths().pop().unwrap_or_else(|| "~/.kube/config".into());
    format!("no configuration found: KUBECONFIG is not set, {} is missing or empty", home_file.display())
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
