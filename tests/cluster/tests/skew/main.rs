//! The client against servers far older than its models.

mod current;
#[cfg(feature = "legacy")]
#[allow(deprecated)]
mod legacy;
mod streams;

use cluster_tests::{ControlPlane, path_from_env};
use kubernetes::{Value, client::VersionApi, json};

/// The namespace that every server starts with.
const NAMESPACE: &str = "kube-system";

/// A private API server of release 1.`minor`.
fn server(minor: u32) -> ControlPlane {
    let plane = ControlPlane::builder().binaries(path_from_env(&format!("K8S_BIN_1_{minor}"))).start();
    let version = VersionApi::new(&plane.client()).get_code().call().unwrap();
    assert!(version.git_version().starts_with(&format!("v1.{minor}.")), "{version:?}");
    plane
}

fn pod_template(restart_policy: &str) -> Value {
    json!({
        "metadata": {"labels": {"app": "web"}},
        "spec": {"restartPolicy": restart_policy, "containers": [{"name": "web", "image": "web:1"}]},
    })
}
