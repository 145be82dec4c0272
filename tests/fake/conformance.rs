//! The controllers' conformance suite. `tests/cluster/tests/fake/controllers.rs` runs it on a real cluster.

#[path = "../conformance/controllers/mod.rs"]
mod suite;

use std::time::Duration;

use kubernetes::{
    Value,
    client::ApiClient,
    json,
    testing::{FakeCluster, Image},
};

struct Cluster(FakeCluster);

fn on_each_cluster(test: fn(&Cluster)) {
    with_admission(test);
    test(&Cluster(FakeCluster::builder().controllers(true).start().unwrap()));
}

fn with_admission(test: fn(&Cluster)) {
    test(&Cluster(FakeCluster::builder().admission(true).controllers(true).start().unwrap()));
}

impl Cluster {
    fn client(&self) -> ApiClient {
        self.0.client()
    }

    fn namespace(&self) -> &str {
        "default"
    }

    /// A container that does what `script` does. The script serves as the name of its image.
    fn container(&self, script: &str, image: Image) -> Value {
        self.0.set_image(script, image);
        json!({"name": "main", "image": script})
    }

    /// It must hold as soon as the controllers are at rest.
    fn comes_true(&self, mut holds: impl FnMut() -> bool) -> bool {
        self.0.settle();
        holds()
    }

    fn pass(&self, duration: Duration) {
        self.0.advance(duration);
    }
}
