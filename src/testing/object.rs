//! What the controllers, the tables and a delete all ask of an object.

use serde_json::Value;

use crate::model::pointer::condition_of;

pub fn is_deleting(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

pub fn has_ended(pod: &Value) -> bool {
    matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"))
}

pub fn is_true(object: &Value, condition: &str) -> bool {
    condition_of(object, condition)["status"] == "True"
}
