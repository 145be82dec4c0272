//! A Deployment's counts and conditions.

use std::sync::Arc;

use serde_json::Value;

use super::{REVISION, sizes::Strategy};
use crate::{
    model::pointer::condition_of,
    testing::{
        controllers::{
            Context,
            clock::seconds,
            conditions::{Condition, remove_condition, set_counts, set_observed_generation},
            name,
            replica_set::FAILURE,
            workload::{count, replicas},
        },
        json::{Json, items_mut, now},
    },
};

pub const CREATE_ERROR: &str = "ReplicaSetCreateError";

const PROGRESSING: &str = "Progressing";
const COMPLETE: &str = "NewReplicaSetAvailable";
const PAUSED: &str = "DeploymentPaused";
const TIMED_OUT: &str = "ProgressDeadlineExceeded";
const STAMP: &str = "/lastUpdateTime";

/// Brings the status and the revision of `deployment` up to date.
pub fn set(cx: &mut Context, deployment: &mut Value, current: Option<&Value>, old: &[Arc<Value>]) {
    let sets = || current.into_iter().chain(old.iter().map(Arc::as_ref));
    let sum = |field| sets().map(|set| count(set, field, 0)).sum::<i64>();
    let (before, available) = (progress(deployment), sum("/status/availableReplicas"));
    set_counts(
        deployment,
        &[
            ("replicas", sum("/status/replicas")),
            ("updatedReplicas", current.map_or(0, |set| set.number("/status/replicas"))),
            ("readyReplicas", sum("/status/readyReplicas")),
            ("availableReplicas", available),
            ("unavailableReplicas", sum("/spec/replicas") - available),
        ],
    );
    set_observed_generation(deployment);

    let is_available = available >= replicas(deployment) - Strategy::of(deployment).unavailable;
    let (reason, message) = match is_available {
        true => ("MinimumReplicasAvailable", "Deployment has minimum availability."),
        false => ("MinimumReplicasUnavailable", "Deployment does not have minimum availability."),
    };
    Condition::new("Available", is_available, reason, message).set_stamped(deployment, STAMP);

    let is_new_revision = current.is_some_and(|set| set.at(REVISION) != deployment.at(REVISION));
    current.into_iter().for_each(|set| deployment.copy(REVISION, set));
    let has_progressed = progress(deployment).iter().zip(before).any(|(now, before)| *now > before);
    judge_progress(cx, deployment, current, is_new_revision, has_progressed);

    match sets().map(|set| condition_of(set, FAILURE)).find(|it| it["status"] == "True") {
        Some(it) => {
            Condition::new(FAILURE, true, it.text("/reason"), it.text("/message"))
                .set_stamped(deployment, STAMP);
        }
        None => remove_condition(deployment, FAILURE),
    }
}

pub fn is_complete(deployment: &Value) -> bool {
    ["/status/replicas", "/status/updatedReplicas", "/status/availableReplicas"]
        .iter()
        .all(|field| deployment.number(field) == replicas(deployment))
}

/// The numbers of which any rise is progress.
fn progress(deployment: &Value) -> [i64; 4] {
    let [all, updated, ready, available] =
        ["/replicas", "/updatedReplicas", "/readyReplicas", "/availableReplicas"]
            .map(|field| count(&deployment["status"], field, 0));
    [updated, updated - all, ready, available]
}

fn judge_progress(
    cx: &mut Context,
    deployment: &mut Value,
    current: Option<&Value>,
    is_new_revision: bool,
    has_progressed: bool,
) {
    let deadline = count(deployment, "/spec/progressDeadlineSeconds", 600);
    // The largest value means that there is no deadline.
    if deadline == i64::from(i32::MAX) {
        return remove_condition(deployment, PROGRESSING);
    }
    let reason = condition_of(deployment, PROGRESSING).text("/reason").to_owned();
    let subject = match current {
        Some(set) => format!("ReplicaSet {:?}", name(set)),
        None => format!("Deployment {:?}", name(deployment)),
    };
    let has_only_new_pods =
        deployment.number("/status/replicas") == deployment.number("/status/updatedReplicas");
    let (status, reason, message) = match reason.as_str() {
        TIMED_OUT | PAUSED if deployment["spec"]["paused"] == true => return,
        _ if deployment["spec"]["paused"] == true => ("Unknown", PAUSED, "Deployment is paused".into()),
        CREATE_ERROR if current.is_none() => return,
        _ if current.is_some() && is_complete(deployment) => {
            ("True", COMPLETE, format!("{subject} has successfully progressed."))
        }
        // Scaling or losing a pod does not start another rollout.
        COMPLETE if has_only_new_pods && current.is_some() && !is_new_revision => return,
        _ if is_new_revision && current.is_some_and(|set| !set.has("/status/observedGeneration")) => (
            "True",
            "NewReplicaSetCreated",
            format!("Created new replica set {:?}", current.map_or("", name)),
        ),
        PAUSED => ("Unknown", "DeploymentResumed", "Deployment is resumed".into()),
        _ if is_new_revision || has_progressed || matches!(reason.as_str(), "" | COMPLETE) => {
            ("True", "ReplicaSetUpdated", format!("{subject} is progressing."))
        }
        _ if cx.has_passed(deployment, PROGRESSING, seconds(deadline)) => {
            let message = format!("{subject} has timed out progressing.");
            return set_progress(deployment, "False", TIMED_OUT, &message);
        }
        _ => return,
    };
    set_progress(deployment, status, reason, &message);
    if reason != COMPLETE {
        let mut all = items_mut(deployment, "/status/conditions");
        all.find(|it| it["type"] == PROGRESSING).into_iter().for_each(|it| it.set(STAMP, now()));
    }
    cx.clear_mark(deployment, PROGRESSING);
}

pub fn set_progress(deployment: &mut Value, status: &str, reason: &str, message: &str) {
    Condition { type_: PROGRESSING, status, reason, message }.set_stamped(deployment, STAMP);
}
