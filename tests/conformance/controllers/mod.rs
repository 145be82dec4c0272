//! What the fake's controllers and those of a real cluster with one node must both do.
//!
//! The module that includes this supplies `Cluster`, `on_each_cluster` and `with_admission`.

mod deployments;
mod garbage;
mod jobs;
mod pods;
mod sets;

use std::time::Duration;

use kubernetes::{Value, dynamic::Resources, json, model::Resource, testing::Image};

use super::{Cluster, on_each_cluster, with_admission};
use crate::wire::{Collection, MERGE};

/// The real node has no such image, and is told not to look for it.
const MISSING_IMAGE: &str = "localhost/missing:test";

impl Cluster {
    fn at(&self, plural: &str) -> Collection {
        let api_version = match plural {
            "controllerrevisions" | "daemonsets" | "deployments" | "replicasets" | "statefulsets" => {
                "apps/v1"
            }
            "jobs" => "batch/v1",
            "poddisruptionbudgets" => "policy/v1",
            _ => "v1",
        };
        Collection::namespaced(&self.client(), api_version, self.namespace(), plural)
    }

    fn resources<T: Resource>(&self) -> Resources<T> {
        Resources::new(&self.client()).in_namespace(self.namespace())
    }

    #[track_caller]
    fn create(&self, plural: &str, name: &str, spec: Value) -> Value {
        self.at(plural).create(json!({"metadata": {"name": name}, "spec": spec})).ok()
    }

    #[track_caller]
    fn change(&self, plural: &str, name: &str, spec: Value) {
        self.at(plural).patch(name, MERGE, json!({"spec": spec})).ok();
    }

    fn sleeping(&self) -> Value {
        self.container("sleep 600", Image::running())
    }

    fn exiting(&self, code: i32) -> Value {
        self.container(&format!("echo bye; exit {code}"), Image::exiting(code).log("bye\n"))
    }

    fn unpullable(&self) -> Value {
        let mut container = self.container(MISSING_IMAGE, Image::unpullable());
        container["image"] = MISSING_IMAGE.into();
        container["imagePullPolicy"] = "Never".into();
        container
    }

    /// Waits until the object has the fields of `part`, and returns it. See [`includes`].
    #[track_caller]
    fn expect(&self, plural: &str, name: &str, part: Value) -> Value {
        self.await_match(&part, || {
            Some(self.at(plural).get(name)).filter(|it| it.code == 200).map(|it| it.body).into()
        })
    }

    #[track_caller]
    fn expect_status(&self, plural: &str, name: &str, status: Value) -> Value {
        self.expect(plural, name, json!({"status": status}))
    }

    #[track_caller]
    fn expect_gone(&self, plural: &str, name: &str) {
        self.expect(plural, name, Value::Null);
    }

    /// Waits until there is just one object for each of `parts`, in order of revision and then of name.
    #[track_caller]
    fn expect_all(&self, plural: &str, parts: Value) -> Value {
        self.await_match(&parts, || {
            let mut items = self.at(plural).list().ok()["items"].take();
            items.as_array_mut().unwrap().sort_by_key(|item| {
                let annotation = &item["metadata"]["annotations"]["deployment.kubernetes.io/revision"];
                (item["revision"].as_i64(), annotation.to_string())
            });
            items
        })
    }

    #[track_caller]
    fn await_match(&self, part: &Value, read: impl Fn() -> Value) -> Value {
        let mut last = Value::Null;
        let is_matched = self.comes_true(|| {
            last = read();
            includes(&last, part)
        });
        assert!(is_matched, "expected {part}\nin {last}");
        last
    }
}

/// Whether `whole` has every field of `part`. Null stands for an absent field, and a list must be as long.
/// Conditions are given by type, as in `{"Ready": "False PodCompleted"}`.
fn includes(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Array(conditions), Value::Object(expected)) => expected.iter().all(|(type_, expected)| {
            let found = conditions.iter().find(|it| it["type"] == *type_);
            let text =
                found.map(|it| ["status", "reason"].map(|field| it[field].as_str().unwrap_or("")).join(" "));
            text.as_deref().map(str::trim) == expected.as_str()
        }),
        (Value::Array(items), Value::Array(parts)) => {
            items.len() == parts.len() && items.iter().zip(parts).all(|(item, part)| includes(item, part))
        }
        (_, Value::Object(fields)) => fields.iter().all(|(name, field)| includes(&whole[name], field)),
        _ => whole == part,
    }
}

/// `base`, with the fields of `more`.
fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

fn pod_spec(container: Value) -> Value {
    json!({"containers": [container], "terminationGracePeriodSeconds": 0})
}

fn template(container: Value) -> Value {
    json!({"metadata": {"labels": {"app": "web"}}, "spec": pod_spec(container)})
}

fn workload_spec(container: Value, more: Value) -> Value {
    with(json!({"selector": {"matchLabels": {"app": "web"}}, "template": template(container)}), more)
}

/// A change to a workload's spec that makes a new revision.
fn version(number: &str) -> Value {
    json!({"template": {"metadata": {"labels": {"version": number}}}})
}

fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap()
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}
