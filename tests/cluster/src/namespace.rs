//! A namespace for one test, and pods in it.

use kubernetes::client::CoreV1Api;
use serde_json::{Value, json};

use crate::{Cluster, cluster, eventually, unique_name};

/// The one image that the node has. Its pods have no network but their own loopback.
pub const IMAGE: &str = "localhost/busybox:test";

/// A pod with one container, `main`, that runs `script` in `sh` once and dies at once when deleted.
pub fn busybox_pod(name: &str, script: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name},
        "spec": {
            "restartPolicy": "Never",
            "terminationGracePeriodSeconds": 0,
            "automountServiceAccountToken": false,
            "containers": [{"name": "main", "image": IMAGE, "command": ["sh", "-c", script]}],
        },
    })
}

/// A namespace with its default service account. Deleted on drop.
#[derive(Debug)]
pub struct Namespace {
    cluster: Cluster,
    v1: CoreV1Api,
    name: String,
}

impl Namespace {
    /// In the shared cluster.
    pub fn create() -> Self {
        Self::create_in(cluster())
    }

    pub fn create_in(cluster: &Cluster) -> Self {
        Self::create_named(cluster, &unique_name("test"))
    }

    /// For code that has the name written into it. Only one test may use that name.
    pub fn create_named(cluster: &Cluster, name: &str) -> Self {
        let name = name.to_owned();
        let v1 = CoreV1Api::new(&cluster.client());
        v1.create_namespace(json!({"metadata": {"name": name}})).call().unwrap();
        // A controller may get there first, or there may be none.
        if let Err(error) =
            v1.create_namespaced_service_account(&name, json!({"metadata": {"name": "default"}})).call()
        {
            assert!(error.is_already_exists(), "{error}");
        }
        Self { cluster: cluster.clone(), v1, name }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// What kubectl prints in this namespace. Panics if it fails.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> String {
        self.cluster.kubectl(&[&["-n", &self.name], args].concat())
    }

    /// Starts [`busybox_pod`] and waits until it runs, or has run.
    pub fn run_pod(&self, name: &str, script: &str) {
        self.start_pod(busybox_pod(name, script));
    }

    /// Creates a pod here and waits until it runs, or has run.
    pub fn start_pod(&self, pod: Value) {
        let pod = self.v1.create_namespaced_pod(&self.name, pod).call().unwrap();
        let read = self.v1.read_namespaced_pod(pod.metadata().name(), &self.name);
        eventually("the pod to start", || read.clone().call().unwrap().status().phase() != "Pending");
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        // The test may have deleted it, or stopped the server.
        let _ = self.v1.delete_namespace(&self.name).call();
    }
}
