//! The conformance suite, on a fake with admission.

#[path = "conformance/admission/mod.rs"]
mod admission;
#[path = "conformance/suite/mod.rs"]
mod suite;

use kubernetes::{client::ApiClient, testing::FakeCluster};

type Server = FakeCluster;

fn server() -> (Server, ApiClient) {
    let fake = FakeCluster::builder().admission(true).start().unwrap();
    let client = fake.client();
    (fake, client)
}
