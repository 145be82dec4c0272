//! An object's state in one line, for the error of a wait. It shows nothing of `spec` or `data`.

use serde_json::Value;

use crate::model::pointer::{Json, container_statuses};

const LONGEST_PART: usize = 200;
const MOST_PARTS: usize = 24;

pub(crate) fn summary(json: &str) -> String {
    let object: Value = serde_json::from_str(json).unwrap_or_default();
    let (metadata, status) = (&object["metadata"], &object["status"]);
    let mut parts = Vec::new();
    if let Some(since) = metadata["deletionTimestamp"].as_str() {
        parts.push(format!("deletionTimestamp={since}"));
    }
    if metadata["finalizers"].is_array() {
        parts.push(format!("finalizers={}", metadata["finalizers"]));
    }
    parts.extend(status.as_object().into_iter().flatten().filter_map(|(key, value)| match value {
        Value::Number(_) | Value::Bool(_) => Some(format!("{key}={value}")),
        // Other text in a custom status may be a credential.
        Value::String(text) if ["phase", "state", "status", "reason", "message"].contains(&key.as_str()) => {
            Some(format!("{key}={text}"))
        }
        _ => None,
    }));
    parts.extend(status.items("/conditions").iter().map(|condition| {
        format!("{}={}{}", condition.text("/type"), condition.text("/status"), explanation(condition))
    }));
    for container in container_statuses(&object) {
        for (state, details) in container["state"].as_object().into_iter().flatten() {
            parts.push(format!("container {} {state}{}", container.text("/name"), explanation(details)));
        }
    }
    if parts.is_empty() {
        return format!("version {}, with no status to show", metadata.text("/resourceVersion"));
    }
    parts.iter().take(MOST_PARTS).map(|part| format!("{part:.LONGEST_PART$}")).collect::<Vec<_>>().join(", ")
}

fn explanation(state: &Value) -> String {
    match (state.text("/reason"), state.text("/message")) {
        ("", "") => String::new(),
        (only, "") | ("", only) => format!(" ({only})"),
        (reason, message) => format!(" ({reason}: {message})"),
    }
}
