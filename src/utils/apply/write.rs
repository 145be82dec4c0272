//! Creating and applying.

use std::{
    collections::{HashMap, HashSet},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{
    job::{Job, Source, Step, at_version, is_definition, is_namespace, job_options, name},
    upgrade::Apply,
};
use crate::{
    Error, Result,
    api_client::ApiClient,
    dynamic::{ApiResource, Resources},
    model::{Resource, V1CustomResourceDefinition as Crd},
    utils::condition,
};

/// For all the definitions of a manifest together. Several API servers take 5 s to agree on one.
const ESTABLISH_TIMEOUT: Duration = Duration::from_secs(60);
/// How long after that one of the API servers may still not know the kind.
const LAG: Duration = Duration::from_secs(10);
const LAG_PAUSE: Duration = Duration::from_millis(100);

/// Creates or applies the objects of a manifest.
///
/// Everything is read and checked first. Then the namespaces are sent, then the custom resource definitions,
/// which are awaited, and then the rest in the manifest's order. An object that is refused does not stop the
/// others: see [`ManifestError`](crate::error::ManifestError).
///
/// An apply takes over the fields of client-side `kubectl apply`, as `kubectl apply --server-side` does.
///
/// In a dry run, an object whose namespace or kind the same manifest would create cannot be checked by the
/// server. It counts as passed, and is returned as it was read.
#[derive(Clone, Debug)]
#[must_use = "a builder sends nothing until `.call()`"]
pub struct WriteManifests {
    job: Job,
    apply: bool,
    force: bool,
}

/// What the earlier steps did for the later ones.
#[derive(Default)]
struct Prerequisites {
    namespaces: HashSet<String>,
    /// The definitions that went through, and whether each is established.
    definitions: HashMap<String, Result<()>>,
}

impl WriteManifests {
    pub(super) fn new(client: &ApiClient, source: Source) -> Self {
        Self { job: Job::new(client, source, ("fieldValidation", "Strict")), apply: false, force: false }
    }

    job_options!();

    /// Whether to use server-side apply, which also updates the objects that exist.
    pub fn apply(self, apply: bool) -> Self {
        Self { apply, ..self }
    }

    /// Whether an apply takes over the fields that another manager owns, rather than fail with a conflict.
    #[doc(alias = "force_conflicts")]
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// The name under which the server records who set each field.
    pub fn field_manager(mut self, value: impl Into<String>) -> Self {
        self.job.set("fieldManager", value.into());
        self
    }

    /// What the server does with an unknown field: `"Strict"`, the default as in kubectl, `"Warn"` or `"Ignore"`.
    pub fn field_validation(mut self, value: impl Into<String>) -> Self {
        self.job.set("fieldValidation", value.into());
        self
    }

    /// Sends the objects and returns them as stored, in the manifest's order.
    pub fn call(self) -> Result<Vec<Value>> {
        let mut plan = self.job.plan(!self.apply)?;
        let mut prerequisites = Prerequisites::default();
        let mut pending = Vec::new();
        let is_groundwork = |step: &Step| is_namespace(step.object()) || is_definition(step.object());
        plan.run(&|step, _| is_groundwork(step), &mut |discovery, step| {
            let stored = self.send(&self.job.resources(discovery, step)?, step.object())?;
            if is_namespace(step.object()) {
                prerequisites.namespaces.insert(name(&stored).into());
            } else {
                pending.push(name(&stored).to_owned());
            }
            Ok(stored)
        });

        let start = Instant::now();
        for name in pending {
            let outcome = self.await_definition(&name, ESTABLISH_TIMEOUT.saturating_sub(start.elapsed()));
            prerequisites.definitions.insert(name, outcome);
        }

        let established = Instant::now();
        plan.run(&|step, _| !is_groundwork(step), &mut |discovery, step| {
            self.send_after(&prerequisites, established, &self.job.resources(discovery, step)?, step)
        });
        plan.report()
    }

    fn await_definition(&self, name: &str, timeout: Duration) -> Result<()> {
        if self.job.is_dry_run() {
            return Ok(());
        }
        // Read as a `Value`, so that the decoder of a definition is not compiled into every program.
        let kind = ApiResource::new(Crd::API_VERSION, Crd::KIND, Crd::PLURAL, Crd::NAMESPACED);
        let read = Resources::<Value>::of(&self.job.client, kind).read(name);
        let outcome = read.wait_until(timeout, |definition| {
            let is_established = condition("Established")(definition);
            let mut conditions = definition["status"]["conditions"].as_array().into_iter().flatten();
            match conditions.find(|it| it["type"] == "NamesAccepted" && it["status"] == "False") {
                Some(clash) if !is_established => {
                    Err(Error::failed(clash["message"].as_str().unwrap_or_default()))
                }
                _ => Ok(is_established),
            }
        });
        match outcome {
            // Without the right to watch definitions, the wait is skipped and the kind is just tried.
            Err(error) if error.is_forbidden() => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    fn send_after(
        &self,
        prerequisites: &Prerequisites,
        established: Instant,
        resources: &Resources<Value>,
        step: &Step,
    ) -> Result<Value> {
        let unchecked = || {
            self.job.announce(step.object(), "not checked");
            Ok(step.object().clone())
        };
        if let Some(definition) = step.new_kind.as_ref().map(|kind| &kind.definition) {
            match prerequisites.definitions.get(definition) {
                None => return Err(Error::failed(format_args!("its definition {definition} failed"))),
                Some(Err(fault)) => {
                    return Err(Error::failed(format_args!("its definition is not established: {fault}")));
                }
                Some(Ok(())) if self.job.is_dry_run() => return unchecked(),
                Some(Ok(())) => {}
            }
        }
        loop {
            let outcome = self.send(resources, step.object());
            let Some(error) = outcome.as_ref().err().filter(|error| error.is_not_found()) else {
                return outcome;
            };
            match error.api_status().map(|status| (status.details().kind(), status.details().name())) {
                Some(("namespaces", name))
                    if self.job.is_dry_run() && prerequisites.namespaces.contains(name) =>
                {
                    return unchecked();
                }
                None | Some((_, "")) if step.new_kind.is_some() && established.elapsed() < LAG => {
                    thread::sleep(LAG_PAUSE);
                }
                _ => return outcome,
            }
        }
    }

    fn send(&self, resources: &Resources<Value>, object: &Value) -> Result<Value> {
        let stored = if self.apply {
            Apply { job: &self.job, resources, manifest: object, force: self.force }.run()?
        } else {
            // The server refuses to create an object that has a version, as any that was exported does.
            let mut request = resources.create(at_version(object, &Value::Null));
            self.job.configure(&mut request.call);
            request.call()?
        };
        self.job.announce(&stored, if self.apply { "applied" } else { "created" });
        Ok(stored)
    }
}
