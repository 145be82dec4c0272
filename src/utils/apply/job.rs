//! What creating, applying and deleting share: reading and checking the objects, their order, and the report.

use std::{
    collections::HashSet,
    fmt,
    io::{self, Write},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use serde_json::Value;

use crate::{
    Error, Result,
    api_client::ApiClient,
    dynamic::{ApiResource, Discovery, DynamicClient, Resources},
    error::{FailedObject, ManifestError, object_label},
    model::type_of,
    request::Call,
    utils::manifests::Manifest,
};

#[derive(Clone)]
pub(super) enum Source {
    Path(PathBuf),
    Text(String),
    Data(Result<Value, String>),
}

impl Source {
    pub(super) fn data(data: serde_json::Result<Value>) -> Self {
        Self::Data(data.map_err(|error| format!("the data cannot be written as JSON: {error}")))
    }

    fn read(&self) -> Result<Vec<Manifest>> {
        let manifests = match self {
            Self::Path(path) => Manifest::from_path(path),
            Self::Text(text) => Manifest::from_text(text),
            Self::Data(data) => Manifest::from_data(data.clone().map_err(Error::input)?),
        }?;
        if manifests.is_empty() {
            return Err(Error::input(format_args!("{self:?} holds no objects")));
        }
        Ok(manifests)
    }
}

// The text may hold a Secret.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => write!(f, "{}", path.display()),
            Self::Text(_) => f.write_str("the text"),
            Self::Data(_) => f.write_str("the data"),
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
    /// The query parameters of each object's request.
    options: Vec<(&'static str, String)>,
}

/// One object, and where it goes.
pub(super) struct Step {
    /// Its place in the manifest.
    pub(super) index: usize,
    pub(super) manifest: Manifest,
    /// The kind, if a definition in the manifest is all that says it exists.
    pub(super) new_kind: Option<NewKind>,
    outcome: Option<Result<Value>>,
}

#[derive(Clone)]
pub(super) struct NewKind {
    pub(super) definition: String,
    resource: ApiResource,
}

/// The objects in the order of creation.
pub(super) struct Plan {
    pub(super) steps: Vec<Step>,
    discovery: Arc<Discovery>,
    has_lost_server: bool,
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
    };
}
pub(super) use job_options;

impl Job {
    pub(super) fn new(client: &ApiClient, source: Source, option: (&'static str, &str)) -> Self {
        let options = vec![(option.0, option.1.into())];
        Self { client: client.clone(), source, namespace: None, timeout: None, verbose: false, options }
    }

    /// A later value replaces an earlier one.
    pub(super) fn set(&mut self, key: &'static str, value: String) {
        self.options.push((key, value));
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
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
        if self.verbose {
            let note = if self.is_dry_run() { " (dry run)" } else { "" };
            // A closed pipe is no reason to stop halfway.
            let _ = writeln!(io::stdout(), "{} {done}{note}", object_label(object));
        }
    }

    /// Finds whatever is wrong without changing the cluster. `may_generate` allows a `generateName`.
    pub(super) fn plan(&self, may_generate: bool) -> Result<Plan> {
        let manifests = self.source.read()?;
        for Manifest { object, origin } in &manifests {
            let is_generated = may_generate && !text(object, "/metadata/generateName").is_empty();
            if name(object).is_empty() && !is_generated {
                return Err(Error::input(format_args!("{origin}: the object has no `metadata.name`")));
            }
        }
        let defined: Vec<_> =
            manifests.iter().flat_map(|manifest| kinds_defined_by(&manifest.object)).collect();
        let discovery = self.discover(&manifests, &defined)?;
        let mut steps = Vec::new();
        for (index, mut manifest) in manifests.into_iter().enumerate() {
            let (api_version, kind) = type_of(&manifest.object);
            let served = discovery.get(api_version, kind).ok();
            let new_kind =
                defined.iter().find(|new| served.is_none() && new.resource.is(api_version, kind)).cloned();
            if served.or(new_kind.as_ref().map(|new| &new.resource)).is_some_and(|kind| kind.namespaced) {
                self.settle_namespace(&mut manifest)?;
            }
            steps.push(Step { index, manifest, new_kind, outcome: None });
        }
        steps.sort_by_key(|step| (!is_namespace(step.object()), !is_definition(step.object())));
        Ok(Plan { steps, discovery, has_lost_server: false })
    }

    fn discover(&self, manifests: &[Manifest], defined: &[NewKind]) -> Result<Arc<Discovery>> {
        let dynamic = DynamicClient::new(&self.client);
        let discovery = dynamic.discovery()?;
        let mut missing: HashSet<_> = manifests.iter().map(|manifest| type_of(&manifest.object)).collect();
        missing.retain(|(api_version, kind)| {
            discovery.get(api_version, kind).is_err()
                && !defined.iter().any(|new| new.resource.is(api_version, kind))
        });
        if missing.is_empty() {
            return Ok(discovery);
        }
        dynamic.catch_up(discovery, &|resource| missing.contains(&(&resource.api_version(), &resource.kind)))
    }

    fn settle_namespace(&self, Manifest { object, origin }: &mut Manifest) -> Result<()> {
        match (text(object, "/metadata/namespace"), self.namespace.as_deref()) {
            (_, Some("")) => return Err(Error::input("the namespace is empty; nothing was sent")),
            ("", wanted) => {
                object["metadata"]["namespace"] = wanted.unwrap_or(self.client.default_namespace()).into();
            }
            (stated, Some(wanted)) if stated != wanted => {
                return Err(Error::input(format_args!(
                    "{origin}: the object is in the namespace {stated:?}, not in {wanted:?}; \
                     leave out `.namespace(..)` to let each object name its own; nothing was sent"
                )));
            }
            _ => {}
        }
        Ok(())
    }

    /// The handle on a step's kind, in its namespace.
    pub(super) fn resources(&self, discovery: &Discovery, step: &Step) -> Result<Resources<Value>> {
        let (api_version, kind) = type_of(step.object());
        let resource = match &step.new_kind {
            Some(new_kind) => &new_kind.resource,
            None => discovery.get(api_version, kind)?,
        };
        let resources = Resources::of(&self.client, resource.clone());
        Ok(resources.in_namespace(text(step.object(), "/metadata/namespace")))
    }
}

impl Step {
    pub(super) fn object(&self) -> &Value {
        &self.manifest.object
    }
}

impl Plan {
    /// Runs `action` for each step that `is_due` and has not failed. It goes on after a refusal, as kubectl
    /// does, but not once the server is out of reach. A step whose result is `Null` is left out of the report.
    pub(super) fn run(
        &mut self,
        is_due: &dyn Fn(&Step, Option<&Value>) -> bool,
        action: &mut dyn FnMut(&Discovery, &Step) -> Result<Value>,
    ) {
        for step in &mut self.steps {
            let Ok(earlier) = step.outcome.as_ref().map(Result::as_ref).transpose() else { continue };
            if !self.has_lost_server && is_due(step, earlier) {
                let outcome = action(&self.discovery, step);
                // A step's second run is a wait, whose timeout does not mean that the server is unreachable.
                self.has_lost_server = earlier.is_none()
                    && outcome
                        .as_ref()
                        .is_err_and(|error| error.is_network_failure() || matches!(error, Error::Config(_)));
                step.outcome = Some(outcome);
            }
        }
    }

    /// The results in the manifest's order, or which there are and which are missing.
    pub(super) fn report(mut self) -> Result<Vec<Value>> {
        self.steps.sort_by_key(|step| step.index);
        let (mut succeeded, mut failed) = (Vec::new(), Vec::new());
        for Step { manifest: Manifest { object, origin }, outcome, .. } in self.steps {
            match outcome.unwrap_or_else(|| Err(Error::failed("not sent, as the server is out of reach"))) {
                Ok(Value::Null) => {}
                Ok(result) => succeeded.push(result),
                Err(error) => failed.push(FailedObject { object, origin: origin.to_string(), error }),
            }
        }
        if failed.is_empty() { Ok(succeeded) } else { Err(ManifestError { succeeded, failed }.into()) }
    }
}

fn text<'a>(object: &'a Value, pointer: &str) -> &'a str {
    object.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

pub(super) fn name(object: &Value) -> &str {
    text(object, "/metadata/name")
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
    let (api_version, kind) = type_of(object);
    kind == "CustomResourceDefinition" && api_version.starts_with("apiextensions.k8s.io/")
}

fn kinds_defined_by(object: &Value) -> Vec<NewKind> {
    let kinds = if is_definition(object) { ApiResource::defined_by(object) } else { Vec::new() };
    kinds.into_iter().map(|resource| NewKind { definition: name(object).into(), resource }).collect()
}
