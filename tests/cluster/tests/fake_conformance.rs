//! The suite that `cargo test` runs on the fake cluster, on a real API server without controllers.

#[path = "../../conformance/admission/mod.rs"]
mod admission;
#[path = "../../conformance/suite/mod.rs"]
mod suite;

use std::sync::Arc;

use cluster_tests::ControlPlane;
use kubernetes::client::ApiClient;

type Server = Arc<ControlPlane>;

/// Tests that overlap share a server, and the last of them tears it down.
fn server() -> (Server, ApiClient) {
    let plane = ControlPlane::shared();
    let client = plane.client();
    (plane, client)
}
