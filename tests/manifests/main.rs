//! Manifests, quantities and durations, without a server. The cluster suite compares the same with kubectl.

mod bundles;
mod durations;
mod errors;
mod files;
mod limits;
mod quantities;
mod reading;
mod writing;

use kubernetes::{Result, Value, utils::read_manifests_from_str};

/// Three lines that make whatever follows them an object.
const HEAD: &str = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a}\n";

/// What `yaml` means as the value of a field, on line 4.
fn spec(yaml: &str) -> Result<Value> {
    Ok(read_manifests_from_str(&format!("{HEAD}spec: {yaml}\n"))?[0]["spec"].take())
}

fn names(objects: &[Value]) -> Vec<&str> {
    objects.iter().map(|object| object["metadata"]["name"].as_str().unwrap()).collect()
}
