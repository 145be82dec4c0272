//! The suite that `cargo test` runs on the fake cluster, on a real API server without controllers.

#[path = "../../conformance/suite/mod.rs"]
mod suite;

use std::sync::{Arc, Mutex, Weak};

use cluster_tests::ControlPlane;
use kubernetes::client::ApiClient;

type Server = Arc<ControlPlane>;

/// Tests that overlap share a server, and the last of them tears it down.
fn server() -> (Server, ApiClient) {
    static RUNNING: Mutex<Weak<ControlPlane>> = Mutex::new(Weak::new());
    let mut running = RUNNING.lock().unwrap();
    let plane = running.upgrade().unwrap_or_else(|| Arc::new(ControlPlane::start()));
    *running = Arc::downgrade(&plane);
    let client = plane.client();
    (plane, client)
}
