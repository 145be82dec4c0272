//! Custom objects, by the entry of their version in the definition's `spec.versions`.

mod cache;
mod definition;
mod embedded;
mod formats;
mod keywords;
mod lists;
mod node;
mod pattern;
mod rules;
mod structural;

use serde_json::Value;

pub use definition::{fill_definition_defaults, validate_definition};

use crate::testing::{
    custom::SCHEMA,
    decode::{self, MAX_DEFAULTED_BYTES},
    failure::{Failure, Outcome},
    faults::Faults,
    json::{Json, pointer},
};
use node::Node;

pub fn fill_defaults(version: &Value, object: &mut Value) {
    decode::fill_defaults(version.at(SCHEMA), object);
}

/// Fails only on what the fake cannot judge or store.
pub fn validate(
    version: &Value,
    subresource: &str,
    old: Option<&Value>,
    new: &Value,
    faults: &mut Faults,
) -> Outcome<()> {
    check_size(new)?;
    let root = Node::root(version.at(SCHEMA), new, old);
    let scale = version.at("/subresources/scale");
    if subresource == "status" {
        if let Some(status) = root.children().iter().find(|child| child.path == "status") {
            keywords::validate(status, faults)?;
        }
    } else {
        keywords::validate(&root, faults)?;
        check_replicas(scale.text("/specReplicasPath"), new, faults);
        embedded::validate(&root, faults);
    }
    check_replicas(scale.text("/statusReplicasPath"), new, faults);
    // One duplicate in the stored object excuses any in the new one.
    if old.is_none_or(|old| lists::are_valid(&Node::root(root.schema, old, None))) {
        lists::validate(&root, faults);
    }
    rules::validate(&root, faults)
}

/// An object this large may lack some of its defaults, and the real server could not store it either.
fn check_size(object: &Value) -> Outcome<()> {
    if object.to_string().len() > MAX_DEFAULTED_BYTES {
        return Err(Failure::new(413, "RequestEntityTooLarge", "the object is too large with its defaults"));
    }
    Ok(())
}

fn check_replicas(path: &str, object: &Value, faults: &mut Faults) {
    let replicas = object.at(&pointer(path));
    let is_count = replicas.as_u64().is_some_and(|count| i32::try_from(count).is_ok());
    if !path.is_empty() && !replicas.is_null() && !is_count {
        faults.invalid(path, replicas, "should be a non-negative 32-bit integer");
    }
}
