//! The columns of pods.

use serde_json::{Value, json};

use super::column::{Cell::*, *};
use crate::testing::object::{has_ended, is_deleting, is_true};
use crate::{model::pointer::condition_of, testing::json::Json};

pub const KINDS: Kinds = &[(
    "Pod",
    &[
        NAME,
        column("Ready", Written(ready)),
        column("Status", Written(status)),
        column("Restarts", Written(restarts)),
        AGE,
        column("IP", Written(|pod| or(first_of(pod, &["/status/podIPs/0/ip", "/status/podIP"]), NONE)))
            .wide(),
        column("Node", TextOr("/spec/nodeName", NONE)).wide(),
        column("Nominated Node", TextOr("/status/nominatedNodeName", NONE)).wide(),
        column("Readiness Gates", Written(readiness_gates)).wide(),
    ],
)];

pub fn row_conditions(pod: &Value) -> Option<Value> {
    has_ended(pod).then(|| json!([{"type": "Completed", "status": "True", "reason": pod["status"]["phase"]}]))
}

fn sidecars(pod: &Value) -> impl Iterator<Item = &Value> {
    pod.items("/spec/initContainers").iter().filter(|container| container["restartPolicy"] == "Always")
}

fn is_sidecar(pod: &Value, status: &Value) -> bool {
    sidecars(pod).any(|sidecar| sidecar["name"] == status["name"])
}

/// The statuses of the init containers that are done or are running sidecars, and of the one that holds up the rest.
fn init_progress(pod: &Value) -> (&[Value], Option<&Value>) {
    let statuses = pod.items("/status/initContainerStatuses");
    let is_past = |status: &&Value| {
        (status.has("/state/terminated") && status.number("/state/terminated/exitCode") == 0)
            || (is_sidecar(pod, status) && status["started"] == true)
    };
    let (past, rest) = statuses.split_at(statuses.iter().take_while(is_past).count());
    (past, rest.first())
}

fn is_initializing(pod: &Value) -> bool {
    init_progress(pod).1.is_some() && !is_true(pod, "Initialized")
}

/// Empty while the pod initializes.
fn main_statuses(pod: &Value) -> &[Value] {
    if is_initializing(pod) { &[] } else { pod.items("/status/containerStatuses") }
}

fn is_running(status: &Value) -> bool {
    status["ready"] == true && status.has("/state/running")
}

fn ready(pod: &Value) -> String {
    let ready_sidecars =
        init_progress(pod).0.iter().filter(|status| is_sidecar(pod, status) && status["ready"] == true);
    let ready =
        ready_sidecars.count() + main_statuses(pod).iter().filter(|status| is_running(status)).count();
    format!("{ready}/{}", pod.items("/spec/containers").len() + sidecars(pod).count())
}

/// Why a container is not running, if it says.
fn stop_reason(status: &Value) -> Option<String> {
    let end = status.at("/state/terminated");
    match first_of(status, &["/state/waiting/reason", "/state/terminated/reason"]) {
        "" if end.is_null() => None,
        "" if end.number("/signal") != 0 => Some(format!("Signal:{}", end["signal"])),
        "" => Some(format!("ExitCode:{}", end.number("/exitCode"))),
        reason => Some(reason.into()),
    }
}

fn status(pod: &Value) -> String {
    if is_deleting(pod) && pod["status"]["reason"] == "NodeLost" {
        return "Unknown".into();
    } else if is_deleting(pod) && !has_ended(pod) {
        return "Terminating".into();
    }
    let statuses = main_statuses(pod);
    let (past, blocking) = init_progress(pod);
    let init_reason =
        blocking.map(|status| match stop_reason(status).filter(|reason| reason != "PodInitializing") {
            Some(reason) => format!("Init:{reason}"),
            None => format!("Init:{}/{}", past.len(), pod.items("/spec/initContainers").len()),
        });
    match statuses.iter().find_map(stop_reason).or(init_reason) {
        Some(reason) if reason != "Completed" || !statuses.iter().any(is_running) => reason,
        Some(_) => if is_true(pod, "Ready") { "Running" } else { "NotReady" }.into(),
        None if condition_of(pod, "PodScheduled")["reason"] == "SchedulingGated" => "SchedulingGated".into(),
        None => first_of(pod, &["/status/reason", "/status/phase"]).into(),
    }
}

/// Once the pod is initialized, only sidecars count among the init containers.
fn restarts(pod: &Value) -> String {
    let (past, blocking) = init_progress(pod);
    let init = past.iter().chain(blocking).filter(|status| is_initializing(pod) || is_sidecar(pod, status));
    let counted: Vec<_> = init.chain(main_statuses(pod)).collect();
    let count = counted.iter().map(|status| status.number("/restartCount")).fold(0, i64::saturating_add);
    match counted.iter().map(|status| status.text("/lastState/terminated/finishedAt")).max() {
        Some(last) if count != 0 && !last.is_empty() => format!("{count} ({} ago)", age(last)),
        _ => count.to_string(),
    }
}

fn readiness_gates(pod: &Value) -> String {
    match &each(pod.items("/spec/readinessGates"), "/conditionType")[..] {
        [] => NONE.into(),
        gates => format!("{}/{}", gates.iter().filter(|gate| is_true(pod, gate)).count(), gates.len()),
    }
}
