//! The fake cluster beside a real API server, and under the official clients.

mod admission;
mod controllers;
mod garbage;
mod kinds;
mod ownership;
mod programs;
mod projects;
mod random;
mod schemas;
#[path = "../../../conformance/suite/wire.rs"]
#[allow(dead_code, reason = "the conformance suite uses the rest")]
mod wire;

use kubernetes::{Value, json};

use wire::Answer;

/// What must be the same on both servers: no uid, version, time or prose.
fn essence(answer: Answer) -> Value {
    if answer.code >= 300 {
        return json!({"code": answer.code, "reason": answer.body["reason"]});
    }
    json!({"code": answer.code, "body": without_incidentals(answer.body)})
}

fn without_incidentals(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_incidentals).collect(),
        Value::Object(fields) => (fields.into_iter())
            .filter(|(name, _)| name != "managedFields")
            .map(|(name, value)| match name.as_str() {
                "uid" | "resourceVersion" | "creationTimestamp" | "deletionTimestamp" | "continue" => {
                    (name, json!(value != ""))
                }
                _ => (name, without_incidentals(value)),
            })
            .collect(),
        other => other,
    }
}
