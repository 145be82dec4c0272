//! Several nodes, and what befalls them.

use kubernetes::utils::{drain, uncordon};

use super::*;

fn nodes_of_pods(fake: &FakeCluster) -> Vec<String> {
    let mut nodes: Vec<_> = pods(fake).iter().map(|pod| pod.spec().node_name().to_owned()).collect();
    nodes.sort();
    nodes
}

#[test]
fn a_drain_leaves_pods_pending_until_there_is_a_node() {
    let fake = start();
    all::<V1Deployment>(&fake).create(web("web", json!({"replicas": 2}))).call().unwrap();
    all::<V1DaemonSet>(&fake).create(web("agent", json!({}))).call().unwrap();
    fake.settle();
    assert_eq!(drain(&fake.client(), "fake-node").ignore_daemonsets(true).call().unwrap().len(), 2);
    assert_eq!(nodes_of_pods(&fake), ["", "", "fake-node"]);
    let why = "FailedScheduling: 0/1 nodes are available: 1 node(s) were unschedulable.";
    assert_eq!(warnings(&fake), [why, why]);

    uncordon(&fake.client(), "fake-node").call().unwrap();
    assert_eq!(nodes_of_pods(&fake), ["fake-node"; 3]);
}

#[test]
fn pods_spread_over_the_nodes_whose_taints_they_tolerate() {
    let fake = start();
    for (name, key) in [("a", "tolerated"), ("b", "other")] {
        let mut node = object("Node", name);
        node["spec"] = json!({"taints": [{"key": key, "value": "yes", "effect": "NoSchedule"}]});
        fake.add(node).unwrap();
    }
    let template = json!({"spec": {"tolerations": [{"key": "tolerated", "value": "yes"}]}});
    all::<V1Deployment>(&fake)
        .create(web("web", json!({"replicas": 4, "template": template})))
        .call()
        .unwrap();
    assert_eq!(nodes_of_pods(&fake), ["a", "a", "fake-node", "fake-node"]);

    all::<V1Node>(&fake).delete("a").call().unwrap();
    assert_eq!(nodes_of_pods(&fake), ["fake-node"; 4]);
}

#[test]
fn a_pod_stays_terminating_while_its_node_is_down_and_holds_up_a_recreate() {
    let fake = start();
    let set_ready = |status| {
        let mut node = object("Node", "fake-node");
        node["status"] = json!({"conditions": [{"type": "Ready", "status": status}]});
        fake.add(node).unwrap();
    };
    let deployments = all::<V1Deployment>(&fake);
    deployments.create(web("one", json!({"strategy": {"type": "Recreate"}}))).call().unwrap();
    let old = pods(&fake).remove(0);
    set_ready("Unknown");
    deployments.patch("web", new_image("two")).call().unwrap();
    fake.settle();
    all::<V1Pod>(&fake)
        .patch(old.metadata().name(), json!({"metadata": {"labels": {"a": "b"}}}))
        .call()
        .unwrap();
    let states = || {
        let state = |pod: &V1Pod| {
            json!([pod.spec().containers()[0].image(), pod.metadata().deletion_grace_period_seconds()])
        };
        pods(&fake).iter().map(state).collect::<Value>()
    };
    assert_eq!(states(), json!([["one", 30]]));

    set_ready("True");
    assert_eq!(states(), json!([["two", null]]));
}

#[test]
fn a_daemon_set_updates_as_many_nodes_at_once_as_it_may() {
    for (rolling, count) in
        [(json!({"maxUnavailable": 2}), 3), (json!({"maxUnavailable": 0, "maxSurge": 2}), 5)]
    {
        let fake = start();
        ["a", "b"].iter().for_each(|name| drop(fake.add(object("Node", name)).unwrap()));
        let sets = all::<V1DaemonSet>(&fake);
        sets.create(web("one", json!({"updateStrategy": {"rollingUpdate": rolling}}))).call().unwrap();
        assert_eq!(nodes_of_pods(&fake), ["a", "b", "fake-node"]);
        let updated = || {
            let pods = pods(&fake);
            (pods.iter().filter(|pod| pod.spec().containers()[0].image() == "two").count(), pods.len())
        };

        fake.set_image("two", kubernetes::testing::Image::unready());
        sets.patch("web", new_image("two")).call().unwrap();
        assert_eq!(updated(), (2, count));
        fake.set_image("two", kubernetes::testing::Image::running());
        assert_eq!(updated(), (3, 3));
    }
}
