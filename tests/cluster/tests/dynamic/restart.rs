use cluster_tests::{ControlPlane, Namespace, client};
use kubernetes::{client::*, dynamic::ScopedClient, json, utils::rollout_restart};

use crate::{assert_mentions, workload};

#[test]
fn a_restart_replaces_the_pods() {
    let namespace = Namespace::create();
    let deployments = ScopedClient::new(&client(), namespace.name()).resources::<V1Deployment>();
    deployments.create(workload("Deployment", "web", Some(1))).call().unwrap();
    let rolled_out_pods = || {
        namespace.kubectl(&["rollout", "status", "deploy/web", "--timeout=180s"]);
        namespace.kubectl(&["get", "pods", "-o", "name"])
    };
    let before = rolled_out_pods();
    let restarted = rollout_restart(&deployments, "web").unwrap();
    assert!(rolled_out_pods().lines().any(|pod| !before.contains(pod)));

    namespace.kubectl(&["rollout", "restart", "deploy/web"]);
    let keys =
        |it: &V1Deployment| it.spec().template().metadata().annotations().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(&restarted), keys(&deployments.read("web").call().unwrap()));

    deployments.patch("web", json!({"spec": {"paused": true}})).call().unwrap();
    assert_mentions(&rollout_restart(&deployments, "web").unwrap_err(), &["paused"]);
}

#[test]
fn every_restart_counts_and_only_workloads_take_one() {
    let cluster = ControlPlane::shared();
    let namespace = Namespace::create_in(&cluster);
    let scoped = ScopedClient::new(&cluster.client(), namespace.name());
    for kind in ["StatefulSet", "DaemonSet"] {
        let workloads = scoped.find(kind).unwrap();
        workloads.create(workload(kind, "web", None)).call().unwrap();
        rollout_restart(&workloads, "web").unwrap();
        assert_eq!(rollout_restart(&workloads, "web").unwrap()["metadata"]["generation"], 3);
    }
    assert_mentions(&rollout_restart(&scoped.find("rs").unwrap(), "web").unwrap_err(), &["ReplicaSet"]);
}
