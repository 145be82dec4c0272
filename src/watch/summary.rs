//! An object's state in one line, for the error of a wait. It shows nothing of `spec` or `data`.

use serde_json::Value;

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
    parts.extend(items(&status["conditions"]).iter().map(|condition| {
        format!("{}={}{}", text(&condition["type"]), text(&condition["status"]), explanation(condition))
    }));
    for container in items(&status["initContainerStatuses"]).iter().chain(items(&status["containerStatuses"]))
    {
        for (state, details) in container["state"].as_object().into_iter().flatten() {
            parts.push(format!("container {} {state}{}", text(&container["name"]), explanation(details)));
        }
    }
    if parts.is_empty() {
        return format!("version {}, with no status to show", text(&metadata["resourceVersion"]));
    }
    parts.iter().take(MOST_PARTS).map(|part| format!("{part:.LONGEST_PART$}")).collect::<Vec<_>>().join(", ")
}

fn explanation(state: &Value) -> String {
    match (text(&state["reason"]), text(&state["message"])) {
        ("", "") => String::new(),
        (only, "") | ("", only) => format!(" ({only})"),
        (reason, message) => format!(" ({reason}: {message})"),
    }
}

fn items(array: &Value) -> &[Value] {
    array.as_array().map(Vec::as_slice).unwrap_or_default()
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_default()
}
