//! The conformance suite, on the fake. `tests/cluster/tests/fake_conformance.rs` runs it on a real server.

mod suite;

use kubernetes::{client::ApiClient, testing::FakeCluster};

type Server = FakeCluster;

fn server() -> (Server, ApiClient) {
    let fake = FakeCluster::start().unwrap();
    let client = fake.client();
    (fake, client)
}
