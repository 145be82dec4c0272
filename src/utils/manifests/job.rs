//! What creating, applying and deleting share: where the objects come from, and the options.

use std::{
    fmt,
    io::{self, Write},
    path::PathBuf,
    time::Duration,
};

use serde_json::Value;

use super::{Bundle, read::Manifest};
use crate::{
    Error, Result,
    api_client::ApiClient,
    dynamic::{ApiResource, Resources},
    error::object_label,
    model::{group_kind, sealed::Identified, type_of},
    request::{Call, DEFAULT_FIELD_MANAGER},
    sync::Stopper,
};

#[derive(Clone)]
pub(super) enum Source {
    Path(PathBuf),
    Text(String),
    Data(Result<Value, String>),
    Bundle(Bundle),
}

impl Source {
    pub(super) fn data(data: serde_json::Result<Value>) -> Self {
        Self::Data(data.map_err(|error| format!("the data cannot be written as JSON: {error}")))
    }
}

// The text may hold a Secret.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => write!(f, "{}", path.display()),
            Self::Text(_) => f.write_str("the text"),
            Self::Data(_) => f.write_str("the data"),
            Self::Bundle(_) => f.write_str("the bundle"),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Job {
    pub(super) client: ApiClient,
    source: Source,
    pub(super) namespace: Option<String>,
    pub(super) timeout: Option<Duration>,
    pub(super) verbose: bool,
    pub(super) concurrency: usize,
    pub(super) stopper: Stopper,
    /// A tenant's namespace, which no request may leave.
    pub(super) confinement: Option<String>,
    /// The query parameters of each object's request.
    options: Vec<(&'static str, String)>,
}

/// The options of both builders, for a struct with a field `job`.
macro_rules! job_options {
    () => {
        /// The namespace of the objects that name none, in place of the client's default. As with
        /// `kubectl -n`, an object that names another is an error, and then nothing is sent.
        pub fn namespace(mut self, namespace: impl Into<String>) -> Self {
            self.job.namespace = Some(namespace.into());
            self
        }

        /// With `"All"`, the server checks each request and stores nothing.
        pub fn dry_run(mut self, value: impl Into<String>) -> Self {
            self.job.set("dryRun", value.into());
            self
        }

        /// Bounds the request of each object.
        pub fn request_timeout(mut self, timeout: std::time::Duration) -> Self {
            self.job.timeout = Some(timeout);
            self
        }

        /// Prints a line on standard output for each object that goes through.
        pub fn verbose(mut self, verbose: bool) -> Self {
            self.job.verbose = verbose;
            self
        }

        /// How many requests may be under way at once: 1 by default, and 256 at most.
        ///
        /// With more than one, the manifest's order gives way to stages: namespaces, then definitions, then what
        /// other objects refer to, such as service accounts, roles, ConfigMaps and Secrets, and then the rest.
        pub fn concurrency(mut self, requests: usize) -> Self {
            self.job.concurrency = requests.clamp(1, 256);
            self
        }

        /// Ends the job, and those of this builder's clones, from any thread. The requests under way finish, and
        /// the error tells which objects went through.
        pub fn stopper(&self) -> crate::watch::Stopper {
            self.job.stopper.clone()
        }

        crate::sync::stop_with!();
    };
}
pub(super) use job_options;

impl Job {
    pub(super) fn new(client: &ApiClient, source: Source) -> Self {
        Self {
            client: client.clone(),
            source,
            namespace: None,
            timeout: None,
            verbose: false,
            concurrency: 1,
            stopper: Stopper::new(),
            confinement: None,
            options: Vec::new(),
        }
    }

    pub(super) fn read(&self, may_be_empty: bool) -> Result<Vec<Manifest>> {
        let manifests = match &self.source {
            Source::Path(path) => Manifest::from_path(path),
            Source::Text(text) => Manifest::from_text(text),
            Source::Data(data) => Manifest::from_data(data.clone().map_err(Error::input)?),
            Source::Bundle(bundle) => Ok(bundle.manifests.to_vec()),
        }?;
        if manifests.is_empty() && !may_be_empty {
            return Err(Error::input(format_args!("{:?} holds no objects", self.source)));
        }
        Ok(manifests)
    }

    /// The namespace of the objects that name none.
    pub(super) fn default_namespace(&self) -> &str {
        self.namespace
            .as_ref()
            .or(self.confinement.as_ref())
            .map_or(self.client.default_namespace(), String::as_str)
    }

    /// Every handle of a job comes from here, so that none gets around the confinement.
    pub(super) fn resources(&self, kind: &ApiResource, namespace: &str) -> Resources<Value> {
        let resources = Resources::of(&self.client, kind.clone());
        self.confinement
            .iter()
            .fold(resources, |resources, only| resources.confined_to(only))
            .in_namespace(namespace)
    }

    pub(super) fn field_manager(&self) -> &str {
        self.get("fieldManager").unwrap_or(DEFAULT_FIELD_MANAGER)
    }

    /// A later value replaces an earlier one.
    pub(super) fn set(&mut self, key: &'static str, value: String) {
        self.options.push((key, value));
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.options.iter().rfind(|(name, _)| *name == key).map(|(_, value)| value.as_str())
    }

    pub(super) fn is_dry_run(&self) -> bool {
        self.get("dryRun").is_some()
    }

    pub(super) fn configure(&self, call: &mut Call) {
        call.timeout = self.timeout;
        for (key, value) in &self.options {
            call.set(key, value.clone());
        }
    }

    pub(super) fn announce(&self, object: &Value, done: &str) {
        self.print(format_args!("{} {done}", object_label(object)));
    }

    pub(super) fn print(&self, line: impl fmt::Display) {
        if self.verbose {
            let note = if self.is_dry_run() { " (dry run)" } else { "" };
            // A closed pipe is no reason to stop halfway.
            let _ = writeln!(io::stdout(), "{line}{note}");
        }
    }
}

pub(super) fn name(object: &Value) -> &str {
    object.identity().name
}

/// What stays the same when an object moves to another version: its group, kind, namespace and name.
pub(super) fn key(object: &Value) -> ((&str, &str), &str, &str) {
    (group_kind(object), object.identity().namespace, name(object))
}

pub(super) fn is_namespace(object: &Value) -> bool {
    type_of(object) == ("v1", "Namespace")
}

/// A copy with this `resourceVersion`, or with none if it is null.
pub(super) fn at_version(manifest: &Value, version: &Value) -> Value {
    let mut manifest = manifest.clone();
    if let Some(metadata) = manifest.get_mut("metadata").and_then(Value::as_object_mut) {
        match version {
            Value::Null => metadata.remove("resourceVersion"),
            version => metadata.insert("resourceVersion".into(), version.clone()),
        };
    }
    manifest
}

pub(super) fn is_definition(object: &Value) -> bool {
    group_kind(object) == ("apiextensions.k8s.io", "CustomResourceDefinition")
}
