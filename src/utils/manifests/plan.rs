//! The objects of a job: where each goes, in what order, and what came of it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use serde_json::Value;

use super::{
    job::{Job, is_definition, is_namespace, key, name},
    read::Manifest,
    workers::Workers,
};
use crate::{
    Error, Result,
    dynamic::{ApiResource, Discovery, DynamicClient, Resources},
    error::{FailedObject, ManifestError},
    model::{group_kind, pointer::Json, sealed::Identified, type_of},
};

/// What admission, or a pod as it starts, looks up. Sent beside the objects that name them, they could be late.
const REFERRED_TO: [(&str, &str); 10] = [
    ("", "ConfigMap"),
    ("", "LimitRange"),
    ("", "Secret"),
    ("", "ServiceAccount"),
    ("networking.k8s.io", "IngressClass"),
    ("node.k8s.io", "RuntimeClass"),
    ("rbac.authorization.k8s.io", "ClusterRole"),
    ("rbac.authorization.k8s.io", "Role"),
    ("scheduling.k8s.io", "PriorityClass"),
    ("storage.k8s.io", "StorageClass"),
];

/// One object, and where it goes.
pub(super) struct Step {
    /// Its place in the manifest.
    pub(super) index: usize,
    pub(super) manifest: Manifest,
    /// The kind, if a definition in the manifest is all that says it exists.
    pub(super) new_kind: Option<NewKind>,
}

#[derive(Clone)]
pub(super) struct NewKind {
    pub(super) definition: String,
    resource: ApiResource,
}

/// For each step, `None` until it has run.
pub(super) type Outcomes = [Option<Result<Value>>];

/// Sends a step to its kind, which may be unknown.
pub(super) type Action<'a> = &'a (dyn Fn(Result<Resources<Value>>, &Step) -> Result<Value> + Sync);

pub(super) struct Plan<'a> {
    pub(super) job: &'a Job,
    pub(super) discovery: Arc<Discovery>,
    /// In the manifest's order, as are the outcomes.
    pub(super) steps: Vec<Step>,
    pub(super) outcomes: Vec<Option<Result<Value>>>,
    /// The indices of the steps. One stage ends before the next begins.
    stages: Vec<Vec<usize>>,
    pub(super) workers: Workers<'a>,
}

impl Step {
    pub(super) fn object(&self) -> &Value {
        &self.manifest.object
    }
}

impl<'a> Plan<'a> {
    /// Finds whatever is wrong without changing the cluster. `may_generate` allows a `generateName`.
    pub(super) fn new(job: &'a Job, manifests: Vec<Manifest>, may_generate: bool) -> Result<Self> {
        for Manifest { object, origin } in &manifests {
            let is_generated = may_generate && !object.text("/metadata/generateName").is_empty();
            if name(object).is_empty() && !is_generated {
                return Err(Error::input(format_args!("{origin}: the object has no `metadata.name`")));
            }
        }
        let defined: Vec<_> =
            manifests.iter().flat_map(|manifest| kinds_defined_by(&manifest.object)).collect();
        let discovery = discover(job, &manifests, &defined)?;
        let mut steps = Vec::new();
        for (index, mut manifest) in manifests.into_iter().enumerate() {
            let (api_version, kind) = type_of(&manifest.object);
            let served = discovery.get(api_version, kind).ok();
            let new_kind =
                defined.iter().find(|new| served.is_none() && new.resource.is(api_version, kind)).cloned();
            if let Some(kind) = served.or(new_kind.as_ref().map(|new| &new.resource)) {
                settle_namespace(job, kind, &mut manifest)?;
            }
            steps.push(Step { index, manifest, new_kind });
        }
        let (stages, outcomes) = (stages(&steps, job.concurrency > 1), steps.iter().map(|_| None).collect());
        Ok(Self { job, discovery, steps, outcomes, stages, workers: Workers::new(job) })
    }

    pub(super) fn reverse(&mut self) {
        self.stages.reverse();
        self.stages.iter_mut().for_each(|stage| stage.reverse());
    }

    /// The handle on a step's kind, in its namespace.
    pub(super) fn resources(&self, step: &Step) -> Result<Resources<Value>> {
        resources(self.job, &self.discovery, step)
    }

    /// Runs `action` for each step that `is_due` and has not run, and then `done` on this thread.
    pub(super) fn run(
        &mut self,
        is_due: &dyn Fn(&Step) -> bool,
        action: Action,
        done: &mut dyn FnMut(&Outcomes, usize),
    ) {
        let Self { job, discovery, steps, outcomes, stages, workers } = self;
        for stage in stages {
            let stage = stage.iter().map(|index| &steps[*index]);
            let due: Vec<_> = stage.filter(|step| outcomes[step.index].is_none() && is_due(step)).collect();
            let send = |at: usize| action(resources(job, discovery, due[at]), due[at]);
            workers.run(due.len(), &send, &mut |at, outcome| {
                outcomes[due[at].index] = Some(outcome);
                done(outcomes, due[at].index);
            });
        }
    }

    pub(super) fn has_succeeded(&self) -> bool {
        self.results().count() == self.steps.len()
    }

    pub(super) fn results(&self) -> impl Iterator<Item = &Value> {
        self.outcomes.iter().flatten().flatten()
    }

    /// The results in the manifest's order, or which there are and which are missing. A `Null` is left out.
    /// `other_failures` are of objects that the manifest does not have.
    pub(super) fn report(self, other_failures: Vec<FailedObject>) -> Result<Vec<Value>> {
        let why = self.workers.halt().unwrap_or_default();
        let (mut succeeded, mut failed) = (Vec::new(), Vec::new());
        for (Step { manifest: Manifest { object, origin }, .. }, outcome) in
            self.steps.into_iter().zip(self.outcomes)
        {
            match outcome.unwrap_or_else(|| Err(Error::failed(format_args!("not sent, as {why}")))) {
                Ok(Value::Null) => {}
                Ok(result) => succeeded.push(result),
                Err(error) => failed.push(FailedObject { object, origin: origin.to_string(), error }),
            }
        }
        failed.extend(other_failures);
        let is_dry_run = self.job.is_dry_run();
        if failed.is_empty() {
            Ok(succeeded)
        } else {
            Err(ManifestError { succeeded, failed, is_dry_run }.into())
        }
    }
}

fn stages(steps: &[Step], is_concurrent: bool) -> Vec<Vec<usize>> {
    let (mut stages, mut seen) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new());
    for step in steps {
        let object = step.object();
        let rank = [
            is_namespace(object),
            is_definition(object),
            is_concurrent && REFERRED_TO.contains(&group_kind(object)),
        ];
        // Of an object that the manifest has twice, the last must win.
        let repeats = seen.entry(key(object)).or_insert(0);
        stages.entry((rank.map(|is_early| !is_early), *repeats)).or_default().push(step.index);
        *repeats += usize::from(is_concurrent && !name(object).is_empty());
    }
    stages.into_values().collect()
}

fn resources(job: &Job, discovery: &Discovery, step: &Step) -> Result<Resources<Value>> {
    let (api_version, kind) = type_of(step.object());
    let resource = match &step.new_kind {
        Some(new_kind) => &new_kind.resource,
        None => discovery.get(api_version, kind)?,
    };
    Ok(job.resources(resource, step.object().identity().namespace))
}

fn discover(job: &Job, manifests: &[Manifest], defined: &[NewKind]) -> Result<Arc<Discovery>> {
    let dynamic = DynamicClient::new(&job.client);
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

fn settle_namespace(job: &Job, kind: &ApiResource, Manifest { object, origin }: &mut Manifest) -> Result<()> {
    match (object.identity().namespace, job.namespace.as_deref()) {
        _ if !kind.namespaced => {}
        (_, Some("")) => return Err(Error::input("the namespace is empty; nothing was sent")),
        ("", _) => object.set("/metadata/namespace", job.default_namespace()),
        (stated, Some(wanted)) if stated != wanted => {
            return Err(Error::input(format_args!(
                "{origin}: the object is in the namespace {stated:?}, not in {wanted:?}; \
                 give no namespace to let each object name its own; nothing was sent"
            )));
        }
        _ => {}
    }
    match &job.confinement {
        Some(only) if !kind.namespaced || object.identity().namespace != only => {
            Err(Error::input(format_args!(
                "{origin}: the {} lies outside the namespace {only:?}, to which this client is confined; nothing was sent",
                kind.kind
            )))
        }
        _ => Ok(()),
    }
}

fn kinds_defined_by(object: &Value) -> Vec<NewKind> {
    let kinds = if is_definition(object) { ApiResource::defined_by(object) } else { Vec::new() };
    kinds.into_iter().map(|resource| NewKind { definition: name(object).into(), resource }).collect()
}
