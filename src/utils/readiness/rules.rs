//! The readiness of one object, from that object alone. The rules follow kstatus.

use serde_json::Value;

use super::{
    Readiness::{self, Current, Failed, InProgress, Terminating},
    conditions::is_stale,
    pod::fatal_problem,
};
use crate::model::{
    group_kind,
    pointer::{Json, condition_of},
};

pub(in crate::utils) fn judge(object: &Value) -> Readiness {
    if let Some(readiness) = terminating(object).or_else(|| by_convention(object)) {
        return readiness;
    }
    match group_kind(object) {
        ("apps" | "extensions", "Deployment") => deployment(object),
        ("apps" | "extensions", "DaemonSet") => daemon_set(object),
        ("apps" | "extensions", "ReplicaSet") | ("", "ReplicationController") => replica_set(object),
        ("apps", "StatefulSet") => stateful_set(object),
        ("batch", "Job") => job(object),
        ("", "Pod") => pod(object),
        ("", "PersistentVolumeClaim") => match object.text("/status/phase") {
            "Bound" => Current("it is bound".into()),
            _ => InProgress("it is not bound".into()),
        },
        ("", "Service")
            if object["spec"]["type"] == "LoadBalancer" && object.text("/spec/clusterIP").is_empty() =>
        {
            InProgress("it has no cluster IP".into())
        }
        ("apiextensions.k8s.io", "CustomResourceDefinition") => definition(object),
        _ => match condition_of(object, "Ready") {
            Value::Null => Current("it has nothing to wait for".into()),
            ready if is_stale(object, ready) => unobserved(),
            ready if ready["status"] == "True" => Current(explanation(ready)),
            ready => InProgress(explanation(ready)),
        },
    }
}

pub(super) fn terminating(object: &Value) -> Option<Readiness> {
    object.has("/metadata/deletionTimestamp").then(|| Terminating("it is being deleted".into()))
}

/// What holds for every kind.
fn by_convention(object: &Value) -> Option<Readiness> {
    // A pod's is that of its last sync with a node, which an ended or unscheduled pod never has again.
    if is_stale(object, &Value::Null) && group_kind(object) != ("", "Pod") {
        return Some(unobserved());
    }
    let mut holding = object.items("/status/conditions").iter().filter(|it| it["status"] == "True");
    holding.find_map(|condition| match condition.text("/type") {
        "Stalled" if is_stale(object, condition) => Some(unobserved()),
        "Stalled" => Some(Failed(explanation(condition))),
        "Reconciling" => Some(InProgress(explanation(condition))),
        _ => None,
    })
}

fn unobserved() -> Readiness {
    InProgress("its controller has not seen the latest change".into())
}

/// The reason and message of a condition, an event or a container's state.
pub(super) fn explanation(state: &Value) -> String {
    match (state.text("/reason"), state.text("/message").trim()) {
        ("", "") => format!("{} is {}", state.text("/type"), state.text("/status")),
        (only, "") | ("", only) => only.into(),
        (reason, message) => format!("{reason}: {message}"),
    }
}

fn replicas(workload: &Value) -> i64 {
    workload["spec"]["replicas"].as_i64().unwrap_or(1)
}

/// Tells of the first count in the status that is short of `wanted`, or else of any pods beyond that.
fn shortfall(workload: &Value, wanted: i64, counts: &[(&str, &str)]) -> Option<Readiness> {
    let status = &workload["status"];
    let short =
        counts.iter().map(|(field, state)| (status.number(field), state)).find(|(count, _)| *count < wanted);
    let message = match (short, status.number("/replicas").saturating_sub(wanted)) {
        _ if !status.has("/observedGeneration") => return Some(unobserved()),
        (Some((count, state)), _) => format!("{count} of {wanted} replicas are {state}"),
        (None, extra @ 1..) => format!("{extra} old replicas are still there"),
        (None, _) => return None,
    };
    let note = if workload["spec"]["paused"] == true { ", and it is paused" } else { "" };
    Some(InProgress(message + note))
}

fn rolled_out(wanted: i64) -> Readiness {
    Current(format!("{wanted} of {wanted} replicas are ready"))
}

fn deployment(deployment: &Value) -> Readiness {
    let (progress, wanted) = (condition_of(deployment, "Progressing"), replicas(deployment));
    if progress["reason"] == "ProgressDeadlineExceeded" {
        return Failed(explanation(progress));
    }
    let counts =
        [("/updatedReplicas", "updated"), ("/availableReplicas", "available"), ("/readyReplicas", "ready")];
    // Without a deadline there is no such condition.
    let has_settled = progress.is_null()
        || progress["reason"] == "NewReplicaSetAvailable"
        || deployment["spec"]["paused"] == true;
    shortfall(deployment, wanted, &counts).unwrap_or_else(|| {
        match has_settled && condition_of(deployment, "Available")["status"] != "False" {
            true => rolled_out(wanted),
            false => InProgress("its controller has not finished the rollout".into()),
        }
    })
}

fn daemon_set(set: &Value) -> Readiness {
    let wanted = set.number("/status/desiredNumberScheduled");
    let counts = [
        ("/currentNumberScheduled", "scheduled"),
        ("/updatedNumberScheduled", "updated"),
        ("/numberAvailable", "available"),
        ("/numberReady", "ready"),
    ];
    on_delete(set).or_else(|| shortfall(set, wanted, &counts)).unwrap_or_else(|| rolled_out(wanted))
}

fn replica_set(set: &Value) -> Readiness {
    let counts = [("/availableReplicas", "available"), ("/readyReplicas", "ready")];
    match condition_of(set, "ReplicaFailure") {
        failure if failure["status"] == "True" => InProgress(explanation(failure)),
        _ => shortfall(set, replicas(set), &counts).unwrap_or_else(|| rolled_out(replicas(set))),
    }
}

fn stateful_set(set: &Value) -> Readiness {
    let (status, wanted) = (&set["status"], replicas(set));
    let to_update = wanted.saturating_sub(set.number("/spec/updateStrategy/rollingUpdate/partition"));
    on_delete(set).or_else(|| shortfall(set, wanted, &[("/readyReplicas", "ready")])).unwrap_or_else(|| {
        match status.number("/updatedReplicas") {
            updated if updated < to_update => {
                InProgress(format!("{updated} of {to_update} replicas are updated"))
            }
            _ => rolled_out(wanted),
        }
    })
}

/// Nothing replaces the pods of such a workload, so there is no rollout to wait for.
fn on_delete(workload: &Value) -> Option<Readiness> {
    (workload.text("/spec/updateStrategy/type") == "OnDelete")
        .then(|| Current("its pods are updated only when they are deleted".into()))
}

fn job(job: &Value) -> Readiness {
    let holds = |type_| Some(condition_of(job, type_)).filter(|it| it["status"] == "True");
    let count = |field| job["status"].number(field);
    if let Some(failure) = holds("Failed") {
        Failed(explanation(failure))
    } else if holds("Complete").is_some() {
        Current("it is complete".into())
    } else if job["spec"]["suspend"] == true {
        Current("it is suspended".into())
    } else {
        let (active, succeeded, failed) = (count("/active"), count("/succeeded"), count("/failed"));
        InProgress(format!("{active} pods are active, {succeeded} have succeeded and {failed} have failed"))
    }
}

fn pod(pod: &Value) -> Readiness {
    match pod.text("/status/phase") {
        "Succeeded" => Current("it has succeeded".into()),
        "Failed" => Failed("it has failed".into()),
        _ if condition_of(pod, "Ready")["status"] == "True" => Current("it is running".into()),
        phase => match fatal_problem(pod, Some("")) {
            Some(problem) => Failed(problem),
            None if phase == "Running" => InProgress("it is running, but not ready".into()),
            None => InProgress("it is pending".into()),
        },
    }
}

fn definition(definition: &Value) -> Readiness {
    let (names, established) =
        (condition_of(definition, "NamesAccepted"), condition_of(definition, "Established"));
    match established.text("/status") {
        _ if names["status"] == "False" => Failed(explanation(names)),
        "True" => Current("it is established".into()),
        "False" if established["reason"] != "Installing" => Failed(explanation(established)),
        _ => InProgress("it is not established".into()),
    }
}
