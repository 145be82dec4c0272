//! Which run of a container a log belongs to, and what has become of it.

use serde_json::Value;

#[derive(Clone, PartialEq)]
pub(crate) struct Run {
    pod_uid: Value,
    /// How many runs came before it. `None` if the pod had no status for the container yet.
    restarts: Option<i64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RunState {
    Running,
    /// It has ended, and its log is still the container's current one.
    Ended,
    /// The container has started again, so its log is the previous one.
    Previous,
    Gone,
}

impl Run {
    /// The container's latest run. `None` if it has never started.
    pub(crate) fn latest(pod: &Value, container: &str) -> Option<Self> {
        let status = container_status(pod, Some(container))?;
        let has_started = ["running", "terminated"].iter().any(|state| status["state"][state].is_object());
        // A pod that is deleted before it starts gets this status without ever having had a container.
        let is_lost = status["state"]["terminated"]["reason"] == "ContainerStatusUnknown";
        let has_log = has_started && !is_lost || is_between_runs(status);
        has_log.then(|| Self::of(pod, Some(container), false))
    }

    /// The runs after `last`, or from the container's first, up to this one. Only two have a log.
    pub(crate) fn since(&self, last: Option<&Self>) -> impl Iterator<Item = Self> + use<> {
        let (pod_uid, newest) = (self.pod_uid.clone(), self.restarts.unwrap_or(0));
        let first = last.and_then(|last| last.restarts).map_or(0, |restarts| restarts.saturating_add(1));
        // One more than those two, so that a loss is reported.
        (first.max(newest.saturating_sub(2))..=newest)
            .map(move |restarts| Self { pod_uid: pod_uid.clone(), restarts: Some(restarts) })
    }

    pub(crate) fn is_running(&self, pod: &Value, container: &str) -> bool {
        Self::state(Some(self), pod, Some(container)) == RunState::Running
    }

    /// The container's current run or, with `is_previous`, the one before.
    pub(super) fn of(pod: &Value, container: Option<&str>, is_previous: bool) -> Self {
        let restarts = container_status(pod, container)
            .map(|status| restarts(status).saturating_sub((is_previous && !is_between_runs(status)).into()));
        Self { pod_uid: pod["metadata"]["uid"].clone(), restarts }
    }

    /// Without `run`, the current one is meant.
    pub(super) fn state(run: Option<&Self>, pod: &Value, container: Option<&str>) -> RunState {
        if run.is_some_and(|run| run.pod_uid != pod["metadata"]["uid"]) {
            return RunState::Gone;
        }
        let Some(status) = container_status(pod, container) else { return RunState::Ended };
        let is_between_runs = is_between_runs(status);
        let has_ended = is_between_runs
            || status["state"]["terminated"].is_object()
            || matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"));
        match run.and_then(|run| run.restarts).map_or(0, |then| restarts(status).saturating_sub(then)) {
            ..=0 if has_ended => RunState::Ended,
            ..=0 => RunState::Running,
            1 if !is_between_runs => RunState::Previous,
            _ => RunState::Gone,
        }
    }
}

/// While a container waits to restart, its last run is both the current and the previous one.
fn is_between_runs(status: &Value) -> bool {
    status["state"]["waiting"].is_object() && status["lastState"]["terminated"].is_object()
}

fn restarts(status: &Value) -> i64 {
    status["restartCount"].as_i64().unwrap_or(0)
}

/// The server needs no name only where the pod has a single container.
fn container_status<'a>(pod: &'a Value, container: Option<&str>) -> Option<&'a Value> {
    let Some(name) = container.filter(|name| !name.is_empty()) else {
        return pod["status"]["containerStatuses"].get(0);
    };
    let lists = ["containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses"];
    lists
        .iter()
        .filter_map(|list| pod["status"][list].as_array())
        .flatten()
        .find(|status| status["name"] == name)
}
