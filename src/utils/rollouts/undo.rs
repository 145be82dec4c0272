//! Going back to an earlier revision.

use std::fmt;

use serde_json::{Map, Value, json};

use super::history::{REVISION, revisions};
use crate::{
    Error, Result,
    dynamic::Resources,
    error::object_label,
    model::{Object, pointer::entries},
    utils::manifests::LAST_APPLIED,
};

/// A manifest apply knows an undo's fields by this name, and takes them back.
pub(in crate::utils) const UNDO_MANAGER: &str = "kubernetes-blocking-undo";

/// A Deployment keeps its own of these, and takes its other annotations from the ReplicaSet.
const OWN_ANNOTATIONS: [&str; 7] = [
    LAST_APPLIED,
    REVISION,
    "deployment.kubernetes.io/revision-history",
    "deployment.kubernetes.io/desired-replicas",
    "deployment.kubernetes.io/max-replicas",
    "deployment.kubernetes.io/replicaset-replicas-before-scale",
    "deprecated.deployment.rollback.to",
];

/// Gives a Deployment, a StatefulSet or a DaemonSet an earlier pod template, as `kubectl rollout undo` does.
///
/// ```no_run
/// # use kubernetes::{client::*, dynamic::Resources, utils::{rollout_status, rollout_undo}};
/// # fn example(client: ApiClient) -> kubernetes::Result<()> {
/// let deployments = Resources::<V1Deployment>::new(&client);
/// rollout_undo(&deployments, "web").to_revision(3).call()?;
/// rollout_status(&deployments, "web").call()?;
/// # Ok(()) }
/// ```
pub fn rollout_undo<T: Object>(workloads: &Resources<T>, name: &str) -> RolloutUndo<T> {
    RolloutUndo { workloads: workloads.clone(), name: name.into(), revision: 0, dry_run: None }
}

/// What [`rollout_undo`] returns. It refuses a Deployment that is paused, and does not wait for the pods.
#[must_use = "a builder sends nothing until `.call()`"]
pub struct RolloutUndo<T> {
    workloads: Resources<T>,
    name: String,
    revision: i64,
    dry_run: Option<String>,
}

impl<T: Object> RolloutUndo<T> {
    /// The revision to go to. Zero, the default, is the one before the current.
    pub fn to_revision(self, revision: i64) -> Self {
        Self { revision, ..self }
    }

    /// With `"All"`, the server checks the change and stores nothing.
    pub fn dry_run(self, value: impl Into<String>) -> Self {
        Self { dry_run: Some(value.into()), ..self }
    }

    /// Returns the workload. The flag is false if it had that template already, and so nothing was changed.
    pub fn call(self) -> Result<(T, bool)> {
        let Some(patch) = undo_patch(&self.workloads.untyped(), &self.name, self.revision)? else {
            return Ok((self.workloads.read(&self.name).call()?, false));
        };
        let request = self.workloads.patch(&self.name, patch).field_manager(UNDO_MANAGER);
        Ok((self.dry_run.into_iter().fold(request, |request, stage| request.dry_run(stage)).call()?, true))
    }
}

/// The undo that will bring back what the workload has now. `None` if that is no revision.
pub(in crate::utils) fn undo_to_current(
    workloads: &Resources<Value>,
    name: &str,
) -> Result<Option<RolloutUndo<Value>>> {
    let revisions = revisions(workloads, &workloads.read(name).call()?, None)?;
    Ok(revisions
        .iter()
        .find(|it| it.is_current)
        .map(|it| rollout_undo(workloads, name).to_revision(it.number)))
}

fn undo_patch(workloads: &Resources<Value>, name: &str, number: i64) -> Result<Option<Value>> {
    let workload = workloads.read(name).call()?;
    let (revisions, label) = (revisions(workloads, &workload, None)?, object_label(&workload));
    // Not simply the last but one: right after a change, the controller has not yet recorded it.
    let target = revisions.iter().rfind(|it| if number == 0 { !it.is_current } else { it.number == number });
    let target = target.ok_or_else(|| match number {
        0 => Error::failed(format_args!("{label} has no earlier revision")),
        _ => Error::failed(format_args!("{label} has no revision {number}")),
    })?;
    if workload["spec"]["paused"] == true {
        return Err(Error::failed(format_args!("{label} is paused; resume it first")));
    }
    let mut patch = vec![json!({"op": "replace", "path": "/spec/template", "value": target.template})];
    if workload["kind"] == "Deployment" {
        let annotations = |object, are_own| {
            let all = entries(object).map(|(key, value)| (key.clone(), value.clone()));
            all.filter(move |(key, _)| OWN_ANNOTATIONS.contains(&key.as_str()) == are_own)
        };
        let own = annotations(&workload["metadata"]["annotations"], true);
        let all: Map<_, _> =
            own.chain(annotations(&target.object["metadata"]["annotations"], false)).collect();
        patch.push(json!({"op": "add", "path": "/metadata/annotations", "value": all}));
    }
    Ok((!target.is_current).then(|| patch.into()))
}

impl<T> fmt::Debug for RolloutUndo<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RolloutUndo")
            .field("workloads", &self.workloads)
            .field("name", &self.name)
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}
