//! JSON Patch, within limits: a few operations could otherwise double an object again and again.

use json_patch::{Patch, PatchOperation};
use serde_json::Value;

use crate::testing::{
    failure::{Failure, Outcome},
    json::Json,
};

/// The real server's limit.
const MAX_COPIED_BYTES: usize = 3 << 20;
/// The deepest nesting that serde_json can parse.
const MAX_DEPTH: usize = 127;

pub fn apply(object: &mut Value, patch: Value) -> Outcome<()> {
    if !patch.as_array().is_some_and(|operations| operations.iter().all(Value::is_object)) {
        return Err(Failure::bad_request("a JSON Patch must be a list of operations"));
    }
    let Patch(operations) = serde_json::from_value(patch).map_err(rejected)?;
    let mut copied = 0;
    for operation in operations {
        // To the real server, a field that is absent from an object equals null.
        if let PatchOperation::Test(test) = &operation
            && test.value.is_null()
            && !object.has(test.path.as_str())
            && test.path.parent().is_some_and(|parent| object.at(parent.as_str()).is_object())
        {
            continue;
        }
        let placed = match &operation {
            PatchOperation::Add(add) => &add.value,
            PatchOperation::Replace(replace) => &replace.value,
            PatchOperation::Move(moved) => object.at(moved.from.as_str()),
            PatchOperation::Copy(copy) => {
                let source = object.at(copy.from.as_str());
                copied += source.to_string().len();
                source
            }
            PatchOperation::Remove(_) | PatchOperation::Test(_) => &Value::Null,
        };
        if copied > MAX_COPIED_BYTES || operation.path().count() + depth(placed) > MAX_DEPTH {
            return Err(rejected("it copies too much or nests too deeply"));
        }
        json_patch::patch(object, &[operation])
            .map_err(|error| rejected(format_args!("{}: {}", error.path, error.kind)))?;
    }
    Ok(())
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn rejected(fault: impl std::fmt::Display) -> Failure {
    Failure::new(422, "Invalid", format_args!("the JSON Patch failed: {fault}"))
}
