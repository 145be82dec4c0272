//! A workload's revisions, which are its ReplicaSets or its ControllerRevisions.

use std::time::Duration;

use serde_json::Value;

use super::{has_rollouts, no_rollouts};
use crate::{
    Error, Result,
    dynamic::{ApiResource, Resources},
    model::{
        Object, V1ControllerRevision, V1PodTemplateSpec, V1ReplicaSet,
        pointer::{Json, controller_of},
        sealed::Identified,
    },
    utils::pods::selector_of,
};

pub(super) const REVISION: &str = "deployment.kubernetes.io/revision";

/// One pod template that a workload has had.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Revision {
    /// It rises with each rollout. A revision that is returned to gets a new number.
    pub number: i64,
    /// The annotation `kubernetes.io/change-cause` that the workload had then, or empty.
    pub change_cause: String,
    /// Whether the workload has this template now.
    pub is_current: bool,
    /// What its pods are made from.
    pub template: V1PodTemplateSpec,
}

/// The revisions of a Deployment, a StatefulSet or a DaemonSet, oldest first, as `kubectl rollout history`
/// lists them. It sends at once.
pub fn rollout_history<T: Object>(workloads: &Resources<T>, name: &str) -> Result<Vec<Revision>> {
    let workloads = workloads.untyped();
    let revisions = revisions(&workloads, &workloads.read(name).call()?, None)?;
    let typed = revisions.into_iter().map(|StoredRevision { number, is_current, template, object }| {
        let change_cause = object.text("/metadata/annotations/kubernetes.io~1change-cause").into();
        Ok(Revision { number, change_cause, is_current, template: serde_json::from_value(template)? })
    });
    typed.collect()
}

pub(super) struct StoredRevision {
    pub(super) number: i64,
    pub(super) is_current: bool,
    /// As the workload had it.
    pub(super) template: Value,
    /// The ReplicaSet or the ControllerRevision.
    pub(super) object: Value,
}

/// Oldest first. None is current while the controller has not yet made one for the latest change.
pub(super) fn revisions(
    beside: &Resources<Value>,
    workload: &Value,
    timeout: Option<Duration>,
) -> Result<Vec<StoredRevision>> {
    if !has_rollouts(workload) {
        return Err(Error::input(no_rollouts(workload)));
    }
    let (kind, at) = match workload["kind"] == "Deployment" {
        true => (ApiResource::of::<V1ReplicaSet>(), "/spec/template"),
        false => (ApiResource::of::<V1ControllerRevision>(), "/data/spec/template"),
    };
    let stored = beside.sibling::<Value>(kind).in_namespace(workload.identity().namespace);
    let mut list = stored.list().label_selector(&selector_of(workload)?);
    list.call.timeout = timeout;
    let (mut revisions, wanted) = (Vec::new(), bare(workload.at("/spec/template")));
    for object in list.iter() {
        let object = object?;
        let number = object["revision"]
            .as_i64()
            .or_else(|| object["metadata"]["annotations"][REVISION].as_str()?.parse().ok());
        if let Some(number) = number.filter(|_| controller_of(&object)["uid"] == workload.identity().uid) {
            let template = bare(object.at(at));
            revisions.push(StoredRevision { number, is_current: template == wanted, template, object });
        }
    }
    revisions.sort_by_key(|revision| revision.number);
    // A stored template lacks the defaults that a later server has added to the workload's.
    let is_settled =
        is_observed(workload) && workload["spec"]["paused"] != true && workload["kind"] != "Deployment";
    let current = revisions
        .iter()
        .rposition(|it| it.is_current)
        .or(revisions.len().checked_sub(1).filter(|_| is_settled));
    revisions.iter_mut().enumerate().for_each(|(index, it)| it.is_current = Some(index) == current);
    Ok(revisions)
}

/// Without what a controller adds to its copy of a template.
fn bare(template: &Value) -> Value {
    let mut template = template.clone();
    for added in ["/$patch", "/metadata/creationTimestamp", "/metadata/labels/pod-template-hash"] {
        template.remove(added);
    }
    template
}

pub(super) fn is_observed(workload: &Value) -> bool {
    workload.number("/status/observedGeneration") >= workload.number("/metadata/generation")
}
