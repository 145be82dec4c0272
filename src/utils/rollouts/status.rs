//! Whether a rollout is complete, by the rules and in the words of `kubectl rollout status`.

use serde_json::Value;

use super::{has_rollouts, history::is_observed, no_rollouts};
use crate::{
    Error, Result,
    dynamic::Resources,
    model::{
        Object, V1DaemonSet, V1Deployment, V1StatefulSet,
        pointer::{Json, condition_of},
    },
    utils::{
        Readiness::{self, Current, Failed, InProgress},
        WaitReady, wait_ready,
    },
};

/// Waits until a rollout is complete, as `kubectl rollout status` does. Its progress is kubectl's lines.
///
/// Unlike kubectl, it gives up early on what will not mend by itself, and says why.
///
/// ```no_run
/// # use kubernetes::{client::*, dynamic::Resources, utils::rollout_status};
/// # fn example(client: ApiClient) -> kubernetes::Result<()> {
/// rollout_status(&Resources::<V1Deployment>::new(&client), "web").call_with_progress(|line| println!("{line}"))?;
/// # Ok(()) }
/// ```
pub fn rollout_status<T: Object>(workloads: &Resources<T>, name: &str) -> WaitReady<T> {
    wait_ready(workloads, name).readiness(status)
}

/// Whether the rollout is complete, as `kubectl rollout status` judges it. It is a test for
/// [`wait_until`](crate::request::Read::wait_until); [`rollout_status`] also looks at the pods.
///
/// As there, a Deployment past its progress deadline is an error, and so is the update strategy `OnDelete`.
pub fn rollout_complete<T: Rollout>(workload: &T) -> Result<bool> {
    match status(&workload.to_value()?) {
        Failed(message) => Err(Error::failed(message)),
        readiness => Ok(readiness.is_current()),
    }
}

/// What [`rollout_complete`] can judge: a Deployment, a StatefulSet or a DaemonSet. Sealed.
pub trait Rollout: sealed::Judged {}

impl Rollout for V1Deployment {}

impl Rollout for V1StatefulSet {}

impl Rollout for V1DaemonSet {}

mod sealed {
    pub trait Judged {
        fn to_value(&self) -> crate::Result<serde_json::Value>;
    }

    impl<T: crate::model::Resource> Judged for T {
        fn to_value(&self) -> crate::Result<serde_json::Value> {
            crate::utils::to_manifest(self)
        }
    }
}

fn status(workload: &Value) -> Readiness {
    let (name, strategy) = (workload.text("/metadata/name"), workload.text("/spec/updateStrategy/type"));
    match workload.text("/kind") {
        _ if !has_rollouts(workload) => Failed(no_rollouts(workload)),
        "Deployment" => deployment(workload, name),
        _ if !matches!(strategy, "RollingUpdate" | "") => Failed(format!(
            "{name} has the update strategy {strategy}; only a RollingUpdate has a rollout to wait for"
        )),
        "DaemonSet" => daemon_set(workload, name),
        _ => stateful_set(workload),
    }
}

fn deployment(deployment: &Value, name: &str) -> Readiness {
    let [wanted, all, updated, available] =
        ["/spec/replicas", "/status/replicas", "/status/updatedReplicas", "/status/availableReplicas"]
            .map(|count| deployment.number(count));
    let waiting = |what| InProgress(format!("Waiting for deployment {name:?} rollout to finish: {what}..."));
    let progress = condition_of(deployment, "Progressing");
    if !is_observed(deployment) {
        InProgress("Waiting for deployment spec update to be observed...".into())
    } else if progress["reason"] == "ProgressDeadlineExceeded" {
        Failed(format!("the deployment {name} is past its progress deadline: {}", progress.text("/message")))
    } else if updated < wanted {
        waiting(format!("{updated} out of {wanted} new replicas have been updated"))
    } else if all > updated {
        waiting(format!("{} old replicas are pending termination", all.saturating_sub(updated)))
    } else if available < updated {
        waiting(format!("{available} of {updated} updated replicas are available"))
    } else {
        Current(format!("deployment {name:?} successfully rolled out"))
    }
}

fn daemon_set(set: &Value, name: &str) -> Readiness {
    let [wanted, updated, available] =
        ["/desiredNumberScheduled", "/updatedNumberScheduled", "/numberAvailable"]
            .map(|count| set["status"].number(count));
    let waiting = |what| InProgress(format!("Waiting for daemon set {name:?} rollout to finish: {what}..."));
    if !is_observed(set) {
        InProgress("Waiting for daemon set spec update to be observed...".into())
    } else if updated < wanted {
        waiting(format!("{updated} out of {wanted} new pods have been updated"))
    } else if available < wanted {
        waiting(format!("{available} of {wanted} updated pods are available"))
    } else {
        Current(format!("daemon set {name:?} successfully rolled out"))
    }
}

fn stateful_set(set: &Value) -> Readiness {
    let [wanted, ready, updated, current] =
        ["/spec/replicas", "/status/readyReplicas", "/status/updatedReplicas", "/status/currentReplicas"]
            .map(|count| set.number(count));
    let (update, revision) =
        (set.at("/spec/updateStrategy/rollingUpdate"), set.text("/status/updateRevision"));
    let to_update = update["partition"].as_i64().map_or(0, |partition| wanted.saturating_sub(partition));
    if set.number("/status/observedGeneration") == 0 || !is_observed(set) {
        InProgress("Waiting for statefulset spec update to be observed...".into())
    } else if ready < wanted {
        InProgress(format!("Waiting for {} pods to be ready...", wanted.saturating_sub(ready)))
    } else if updated < to_update {
        InProgress(format!(
            "Waiting for partitioned roll out to finish: {updated} out of {to_update} new pods have been updated..."
        ))
    } else if update.is_object() {
        Current(format!("partitioned roll out complete: {updated} new pods have been updated..."))
    } else if revision != set.text("/status/currentRevision") {
        InProgress(format!(
            "waiting for statefulset rolling update to complete {updated} pods at revision {revision}..."
        ))
    } else {
        Current(format!("statefulset rolling update complete {current} pods at revision {revision}..."))
    }
}
