//! Discovery, any-kind access, tenants, manifests and the node jobs, with kubectl as the oracle.

mod client_side_apply;
mod discovery;
mod drain;
mod manifests;
mod metrics;
mod resources;
mod restart;
mod tenants;

use cluster_tests::{ControlPlane, path_from_env};
use kubernetes::{Value, json};

/// It has neither aggregated discovery, nor OpenAPI v3, nor `policy/v1`.
fn release_1_17() -> ControlPlane {
    ControlPlane::builder().binaries(path_from_env("K8S_BIN_1_17")).start()
}

fn config_map(name: &str, value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"key": value}})
}

fn workload(kind: &str, name: &str, replicas: Option<u32>) -> Value {
    let mut pod = cluster_tests::busybox_pod(name, "sleep 3600");
    pod["spec"]["restartPolicy"] = "Always".into();
    let template = json!({"metadata": {"labels": {"app": name}}, "spec": pod["spec"]});
    let mut spec = json!({"selector": {"matchLabels": {"app": name}}, "template": template});
    if let Some(replicas) = replicas {
        spec["replicas"] = replicas.into();
    }
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

#[track_caller]
fn assert_mentions(error: &kubernetes::Error, parts: &[&str]) {
    for part in parts {
        assert!(error.to_string().contains(part), "{part:?} is not in: {error}");
    }
}
