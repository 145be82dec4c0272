//! Logs, exec, attach, port-forward and copy on real pods.

mod containers;
mod copy;
mod exec;
mod forward;
#[cfg(target_os = "linux")]
mod leaks;
mod logs;
mod pings;
mod pods;

use cluster_tests::{Namespace, client};
use kubernetes::{
    client::{ApiClient, CoreV1Api},
    request::{Exec, Log, PortForward},
};

const NAME: &str = "pod";
const IDLE: &str = "exec sleep 3600";

/// One pod in a namespace of its own.
struct Pod {
    namespace: Namespace,
    client: ApiClient,
}

impl Pod {
    fn run(script: &str) -> Self {
        Self::start(cluster_tests::busybox_pod(NAME, script))
    }

    fn start(pod: serde_json::Value) -> Self {
        let namespace = Namespace::create();
        namespace.start_pod(pod);
        Self { namespace, client: client() }
    }

    fn v1(&self) -> CoreV1Api {
        CoreV1Api::new(&self.client)
    }

    fn exec(&self, command: &[&str]) -> Exec {
        self.v1().connect_get_namespaced_pod_exec(NAME, self.namespace.name()).command(command)
    }

    /// What a script prints, by way of kubectl.
    fn sh(&self, script: &str) -> String {
        self.namespace.kubectl(&["exec", NAME, "--", "sh", "-ec", script])
    }

    fn log(&self) -> Log {
        self.v1().read_namespaced_pod_log(NAME, self.namespace.name())
    }

    fn forward(&self, port: u16) -> PortForward {
        self.v1().connect_get_namespaced_pod_portforward(NAME, self.namespace.name()).ports(port)
    }

    fn wait_until_finished(&self) {
        let pod = self.v1().read_namespaced_pod(NAME, self.namespace.name());
        cluster_tests::eventually("the pod to finish", || {
            matches!(pod.clone().call().unwrap().status().phase(), "Succeeded" | "Failed")
        });
    }
}

fn random_bytes(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

#[track_caller]
fn assert_says(error: impl std::fmt::Display, words: &str) {
    assert!(error.to_string().contains(words), "{error}");
}
