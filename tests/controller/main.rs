//! Controllers and their helpers, on the fake. `tests/cluster/tests/controller.rs` runs `suite` on a real server.

mod faults;
mod suite;

use kubernetes::{client::ApiClient, testing::FakeCluster};

fn server() -> (FakeCluster, ApiClient) {
    let fake = FakeCluster::start().unwrap();
    let client = fake.client();
    (fake, client)
}
