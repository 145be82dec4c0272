//! The crate's own larger jobs, as the code under test.

use kubernetes::utils;

use super::*;

#[test]
fn manifests_are_applied_and_deleted() {
    let (fake, v1) = start();
    let text = "
apiVersion: v1
kind: Namespace
metadata: {name: team}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: a, namespace: team}
";
    let apply = || utils::apply_from_str(&fake.client(), text).call().unwrap();
    assert_eq!(apply(), apply());
    v1.read_namespaced_config_map("a", "team").call().unwrap();
    utils::delete_from_str(&fake.client(), text).wait(PATIENCE).call().unwrap();
    assert!(v1.read_namespace("team").call().unwrap_err().is_not_found());
}

#[test]
fn a_node_is_drained() {
    let (fake, v1) = start();
    fake.add(object("Node", "a")).unwrap();
    for node in ["a", "b"] {
        let mut pod = object("Pod", &format!("on-{node}"));
        pod["spec"] = json!({"nodeName": node});
        fake.add(pod).unwrap();
    }
    utils::drain(&fake.client(), "a").force(true).timeout(PATIENCE).call().unwrap();
    assert!(actions(&fake).contains(&"create pods/eviction default/on-a".into()));
    assert_eq!(v1.read_node("a").call().unwrap().spec().unschedulable(), Some(true));
    assert!(
        matches!(v1.list_namespaced_pod("default").call().unwrap().items(), [left] if left.spec().node_name() == "b")
    );
}
