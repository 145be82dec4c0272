//! What a pod's status and events say is wrong with it.

use serde_json::Value;

use super::{events::Warning, rules::explanation};
use crate::{
    error::diagnosis::{Problem, ProblemKind},
    model::{
        group_kind,
        pointer::{Json, condition_of, container_statuses},
    },
};

/// A container may well crash once or twice while what it depends on starts.
const CRASH_LOOP_RESTARTS: i64 = 3;

/// Null if the container has no status yet.
pub(super) fn status_of<'a>(pod: &'a Value, container: &str) -> &'a Value {
    container_statuses(pod).find(|status| status["name"] == container).unwrap_or(&Value::Null)
}

/// What the pod will not get over by itself. A crash loop counts if its last crash was not before
/// `crashes_since`, a time as the server writes it, and never without that.
pub(in crate::utils) fn fatal_problem(pod: &Value, crashes_since: Option<&str>) -> Option<String> {
    container_statuses(pod).find_map(|container| {
        let name = container.text("/name");
        let restarts = container.number("/restartCount");
        match container.text("/state/waiting/reason") {
            "InvalidImageName" => Some(format!("the container {name} has an invalid image name")),
            "ErrImageNeverPull" => Some(format!("the image of the container {name} is not on the node")),
            _ if restarts < CRASH_LOOP_RESTARTS || container.has("/state/running") => None,
            _ => crash(pod, container)
                .filter(|crash| crashes_since.is_some_and(|since| crash.text("/finishedAt") >= since))
                .map(|_| format!("the container {name} keeps crashing")),
        }
    })
}

/// Whether a container's command is missing or may not be run. A node tells of that only in words.
pub(in crate::utils) fn has_bad_command(pod: &Value) -> bool {
    container_statuses(pod)
        .filter_map(|container| crash(pod, container))
        .any(|end| end["reason"] == "StartError" && end.text("/message").contains("exec: "))
}

/// Whether the pod waits for the cluster, and not for an init container of its own.
pub(in crate::utils) fn is_starting(pod: &Value) -> bool {
    let is_at_work = |(spec, status): (&Value, &Value)| {
        spec["restartPolicy"] != "Always" && (status.has("/state/running") || crash(pod, status).is_some())
    };
    let mut init = pod.items("/spec/initContainers").iter().zip(pod.items("/status/initContainerStatuses"));
    pod["status"]["phase"] == "Pending" && !init.any(is_at_work)
}

/// Whether a pod or a workload is ready as soon as some container has started, whatever that does next.
pub(super) fn may_seem_ready(object: &Value) -> bool {
    let spec = match group_kind(object) {
        ("", "Pod") if object["status"]["phase"] == "Running" => &object["spec"],
        _ if object.number("/spec/minReadySeconds") > 0 => return false,
        ("apps" | "extensions" | "", _) => object.at("/spec/template/spec"),
        _ => return false,
    };
    !spec.items("/containers").iter().all(is_probed)
}

fn is_probed(container: &Value) -> bool {
    container.has("/readinessProbe") || container.has("/startupProbe")
}

/// The end of the container's last run, unless the container is ready or was meant to end so.
fn crash<'a>(pod: &Value, container: &'a Value) -> Option<&'a Value> {
    let end = ["/state/terminated", "/lastState/terminated"].map(|at| container.at(at));
    let end = end.into_iter().find(|end| end.is_object())?;
    let must_run = pod["spec"]["restartPolicy"] == "Always"
        && pod.items("/spec/containers").iter().any(|it| it["name"] == container["name"]);
    (container["ready"] != true && (end["exitCode"] != 0 || must_run)).then_some(end)
}

/// The pod's problems, with their events but not yet their logs.
pub(super) fn problems(pod: &Value, warnings: &[Warning]) -> Vec<Problem> {
    if condition_of(pod, "Ready")["status"] == "True" || pod["status"]["phase"] == "Succeeded" {
        return Vec::new();
    }
    let mut problems: Vec<_> =
        container_statuses(pod).filter_map(|it| container_problem(pod, it, warnings)).collect();
    // An eviction, say, which is also why its containers were killed.
    if problems.is_empty() || pod.has("/status/reason") {
        problems.insert(0, pod_problem(pod, warnings));
    }
    for problem in &mut problems {
        problem.pods = vec![pod.text("/metadata/name").into()];
        let about_it = warnings.iter().filter(|warning| warning.container == problem.container);
        // The scheduler's earlier attempts add nothing to its last.
        let about_it = about_it.filter(|warning| warning.reason != "FailedScheduling");
        problem.events = Warning::latest(about_it, &problem.message);
    }
    problems
}

fn container_problem(pod: &Value, container: &Value, warnings: &[Warning]) -> Option<Problem> {
    let (name, waiting) = (container.text("/name"), container.at("/state/waiting"));
    let probe = warnings.iter().rfind(|warning| warning.container == name && warning.reason == "Unhealthy");
    let cannot_start = |kind| Problem::new(kind, format!("cannot start: {}", explanation(waiting)));
    let problem = match (waiting.text("/reason"), crash(pod, container)) {
        (reason, _) if reason.contains("Image") || reason == "RegistryUnavailable" => {
            cannot_start(ProblemKind::Image)
        }
        ("CreateContainerConfigError", _) => cannot_start(config_kind(waiting.text("/message"))),
        (_, Some(end)) => crashed(container, end, probe),
        ("ContainerCreating" | "PodInitializing", _) => return None,
        ("", _) if container["ready"] == true || !container.has("/state/running") => return None,
        ("", _) => match probe {
            Some(probe) => Problem::new(ProblemKind::Probe, format!("fails a probe: {}", probe.message)),
            None if has_probe(pod, name) => Problem::new(ProblemKind::Probe, "has not passed its probe"),
            None => Problem::new(ProblemKind::Other, "is still running"),
        },
        _ => cannot_start(ProblemKind::Other),
    };
    Some(Problem { container: name.into(), restarts: container.number("/restartCount"), ..problem })
}

fn has_probe(pod: &Value, name: &str) -> bool {
    let mut specs = pod.items("/spec/initContainers").iter().chain(pod.items("/spec/containers"));
    specs.any(|spec| spec["name"] == name && is_probed(spec))
}

fn crashed(container: &Value, end: &Value, probe: Option<&Warning>) -> Problem {
    let code = end.number("/exitCode");
    // A readiness probe kills nothing, and any probe fails once its container has crashed.
    let killer = probe.filter(|it| !it.message.starts_with("Readiness") && matches!(code, 0 | 137 | 143));
    let (kind, mut message) = match (end.text("/reason"), killer) {
        ("OOMKilled", _) => {
            (ProblemKind::OutOfMemory, format!("ran out of memory (OOMKilled, exit code {code})"))
        }
        (_, Some(probe)) => (ProblemKind::Probe, format!("is killed for failing a probe: {}", probe.message)),
        // With these reasons the message is the container's own, which may be its log.
        ("Error" | "Completed" | "", _) => (ProblemKind::Crash, format!("ended with exit code {code}")),
        _ => (ProblemKind::Crash, format!("ended with exit code {code}: {}", explanation(end))),
    };
    match (container.number("/restartCount"), container.text("/state/waiting/reason")) {
        (0, _) => {}
        (restarts, "") => message += &format!(" (restarts: {restarts})"),
        (restarts, reason) => message += &format!(" ({reason}, restarts: {restarts})"),
    }
    Problem { exit_code: code.try_into().ok(), ..Problem::new(kind, message) }
}

fn pod_problem(pod: &Value, warnings: &[Warning]) -> Problem {
    let scheduled = condition_of(pod, "PodScheduled");
    if scheduled["status"] == "False" {
        let is_claim = scheduled.text("/message").to_lowercase().contains("persistentvolumeclaim");
        let kind = if is_claim { ProblemKind::UnboundClaim } else { ProblemKind::Unschedulable };
        Problem::new(kind, explanation(scheduled))
    } else if pod.has("/status/reason") {
        Problem::new(ProblemKind::Other, explanation(&pod["status"]))
    } else if let Some(mount) = warnings.iter().rfind(|warning| warning.reason == "FailedMount") {
        Problem::new(config_kind(&mount.message), mount.to_string())
    } else if pod["status"]["phase"] == "Running" {
        Problem::new(ProblemKind::Other, explanation(condition_of(pod, "Ready")))
    } else {
        Problem::new(ProblemKind::Other, "its containers have not started")
    }
}

/// A node tells of these only in words.
fn config_kind(message: &str) -> ProblemKind {
    let message = message.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
    match says(&["configmap", "secret"]) && says(&["not found", "couldn't find key", "non-existent"]) {
        true => ProblemKind::MissingConfig,
        false => ProblemKind::Other,
    }
}
