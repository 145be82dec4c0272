//! The typed calls, judged by a real API server.

mod classes;
mod delete;
mod lists;
mod models;
mod patch;
mod paths;
mod proxy;
mod selectors;
mod tables;

use cluster_tests::{Namespace, client};
use kubernetes::client::*;

fn setup() -> (CoreV1Api, Namespace) {
    (CoreV1Api::new(&client()), Namespace::create())
}

fn named(name: &str) -> V1ObjectMeta {
    V1ObjectMeta::new().with_name(name)
}

fn config_map(name: &str) -> V1ConfigMap {
    V1ConfigMap::new().with_metadata(named(name).with_labels([("test", "yes")])).with_data([("key", "value")])
}

/// A pod that no scheduler picks up.
fn idle_pod(name: &str) -> V1Pod {
    let containers = ["first", "second"].map(|name| V1Container::new().with_name(name).with_image("old"));
    let spec = V1PodSpec::new().with_scheduler_name("none").with_containers(containers);
    V1Pod::new().with_metadata(named(name).with_labels([("app", "web")])).with_spec(spec)
}
