//! What containers have written.

use std::collections::HashMap;

use serde_json::Value;

use crate::{
    model::pointer::container_statuses,
    testing::{
        controllers::{name, uid},
        failure::{Failure, Outcome},
        json::Json,
    },
};

#[derive(Default)]
struct Runs {
    latest: String,
    previous: String,
}

/// By the pod's uid, and then by the container's name.
#[derive(Default)]
pub struct Logs(HashMap<String, HashMap<String, Runs>>);

impl Logs {
    /// The log of the container's latest run, or of the one in its `lastState`.
    pub fn read(&self, pod: &Value, container: &str, wants_previous: bool) -> Outcome<&str> {
        let status = container_statuses(pod).find(|it| it["name"] == container).unwrap_or(&Value::Null);
        let (which, has_run) =
            (format!("container {container:?} in pod {:?}", name(pod)), status.has("/lastState/terminated"));
        let waiting = match status.text("/state/waiting/reason") {
            "ImagePullBackOff" => "trying and failing to pull image",
            reason => reason,
        };
        match (has_run, wants_previous) {
            (false, true) => {
                return Err(Failure::bad_request(format_args!("previous terminated {which} not found")));
            }
            (false, _) if !waiting.is_empty() => {
                return Err(Failure::bad_request(format_args!("{which} is waiting to start: {waiting}")));
            }
            _ => {}
        }
        let Some(runs) = self.0.get(uid(pod)).and_then(|pod| pod.get(container)) else { return Ok("") };
        Ok(if wants_previous && waiting.is_empty() { &runs.previous } else { &runs.latest })
    }

    /// A run that goes on gets `text` once, however often its pod is synced.
    pub(super) fn write(&mut self, pod_uid: &str, container: &str, text: &str, is_new_run: bool) {
        let runs = self.0.entry(pod_uid.into()).or_default().entry(container.into()).or_default();
        if is_new_run {
            runs.previous = std::mem::take(&mut runs.latest);
        }
        if !runs.latest.ends_with(text) {
            runs.latest.push_str(text);
        }
    }

    pub(in crate::testing::controllers) fn forget(&mut self, pod_uid: &str) {
        self.0.remove(pod_uid);
    }
}
