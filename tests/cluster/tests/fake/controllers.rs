//! The suite that `cargo test` runs on the fake's controllers, on the real ones.

#[path = "../../../conformance/controllers/mod.rs"]
mod suite;

use std::{
    thread,
    time::{Duration, Instant},
};

use cluster_tests::{IMAGE, Namespace, PATIENCE};
use kubernetes::{Value, client::ApiClient, json, testing::Image};

use on_each_cluster as with_admission;

struct Cluster {
    client: ApiClient,
    namespace: Namespace,
}

fn on_each_cluster(test: fn(&Cluster)) {
    test(&Cluster { client: cluster_tests::client(), namespace: Namespace::create() });
}

/// Whether `holds` comes true within [`PATIENCE`].
pub fn comes_true(mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(100));
    }
    true
}

impl Cluster {
    fn client(&self) -> ApiClient {
        self.client.clone()
    }

    fn namespace(&self) -> &str {
        self.namespace.name()
    }

    fn container(&self, script: &str, _: Image) -> Value {
        json!({"name": "main", "image": IMAGE, "command": ["sh", "-c", script]})
    }

    fn comes_true(&self, holds: impl FnMut() -> bool) -> bool {
        comes_true(holds)
    }

    /// The wait that follows lets the time pass.
    fn pass(&self, _: Duration) {}
}
