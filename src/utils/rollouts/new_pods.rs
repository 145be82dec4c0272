//! Which pods belong to a workload's new revision.

use std::time::Duration;

use serde_json::Value;

use super::{
    has_rollouts,
    history::{is_observed, revisions},
};
use crate::{
    Result,
    dynamic::Resources,
    model::{
        group_kind,
        pointer::{Json, controller_of},
        sealed::Identified,
    },
};

const HASH: &str = "/metadata/labels/controller-revision-hash";

pub(in crate::utils) fn has_pods(object: &Value) -> bool {
    has_rollouts(object)
        || matches!(
            group_kind(object),
            ("batch", "Job") | ("apps" | "extensions", "ReplicaSet") | ("", "ReplicationController")
        )
}

pub(in crate::utils) struct NewPods {
    /// The name of their ReplicaSet, or their `controller-revision-hash`.
    pub(in crate::utils) revision: String,
    /// The uid of their controller.
    owner: String,
    /// Whether that also has the pods of other revisions.
    is_shared: bool,
}

impl NewPods {
    /// `None` until the controller has taken up the latest change.
    pub(in crate::utils) fn of(
        beside: &Resources<Value>,
        workload: &Value,
        timeout: Duration,
    ) -> Result<Option<Self>> {
        let new = |revision: &str, owner: &Value, is_shared| Self {
            revision: revision.into(),
            owner: owner.identity().uid.into(),
            is_shared,
        };
        let current = || {
            Ok::<_, crate::Error>(
                revisions(beside, workload, Some(timeout))?.into_iter().find(|it| it.is_current),
            )
        };
        Ok(match group_kind(workload).1 {
            "Deployment" => current()?.map(|set| new(set.object.identity().name, &set.object, false)),
            "DaemonSet" => current()?.map(|revision| new(revision.object.text(HASH), workload, true)),
            "StatefulSet" => {
                is_observed(workload).then(|| new(workload.text("/status/updateRevision"), workload, true))
            }
            _ => Some(new("", workload, false)),
        })
    }

    /// Whether the pod may be the workload's, of any revision. It needs no request.
    pub(in crate::utils) fn may_include(workload: &Value, pod: &Value) -> bool {
        let (owner, workload) = (controller_of(pod), workload.identity());
        // A Deployment's ReplicaSet is named after it, in full up to this length.
        let prefix = workload.name.get(..200).unwrap_or(workload.name);
        owner["uid"] == workload.uid
            || owner["kind"] == "ReplicaSet" && owner.text("/name").starts_with(prefix)
    }

    pub(in crate::utils) fn includes(&self, pod: &Value) -> bool {
        controller_of(pod)["uid"] == *self.owner
            && (!self.is_shared || pod.text(HASH) == self.revision)
            && !pod.has("/metadata/deletionTimestamp")
    }
}
