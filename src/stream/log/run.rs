//! Which run of a container a log belongs to, and what has become of it.

use serde_json::Value;

pub(super) struct Run {
    pod_uid: Value,
    restarts: i64,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Running,
    /// It has ended, and its log is still the container's current one.
    Ended,
    /// The container has started again, so its log is the previous one.
    Previous,
    Gone,
}

impl Run {
    pub(super) fn current(pod: &Value, container: Option<&str>) -> Option<Self> {
        Some(Self {
            pod_uid: pod["metadata"]["uid"].clone(),
            restarts: restarts(container_status(pod, container)?),
        })
    }

    /// Without `run`, the current one is meant.
    pub(super) fn standing(run: Option<&Self>, pod: &Value, container: Option<&str>) -> Standing {
        if run.is_some_and(|run| run.pod_uid != pod["metadata"]["uid"]) {
            return Standing::Gone;
        }
        let Some(status) = container_status(pod, container) else { return Standing::Ended };
        // While a container waits to restart, its last run is both the current and the previous one.
        let is_between_runs =
            status["state"]["waiting"].is_object() && status["lastState"]["terminated"].is_object();
        let has_ended = is_between_runs
            || status["state"]["terminated"].is_object()
            || matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"));
        match run.map_or(0, |run| restarts(status).saturating_sub(run.restarts)) {
            ..=0 if has_ended => Standing::Ended,
            ..=0 => Standing::Running,
            1 if !is_between_runs => Standing::Previous,
            _ => Standing::Gone,
        }
    }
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
