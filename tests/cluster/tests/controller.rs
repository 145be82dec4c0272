//! The controller's suite, which `cargo test` runs on the fake, on a real API server without controllers.

#[path = "../../controller/suite/mod.rs"]
mod suite;

use std::sync::Arc;

use cluster_tests::ControlPlane;
use kubernetes::client::ApiClient;

fn server() -> (Arc<ControlPlane>, ApiClient) {
    let plane = ControlPlane::shared();
    let client = plane.client();
    (plane, client)
}
