//! The deletions that a real cluster leaves to a kubelet or a controller.

use super::*;

#[test]
fn a_namespace_goes_with_its_last_object() {
    let (fake, v1) = start();
    for (name, finalizers) in [("free", json!([])), ("held", json!(["example.com/a"]))] {
        let metadata = json!({"name": name, "namespace": "team", "finalizers": finalizers});
        fake.add(json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"nodeName": "n"}}))
            .unwrap();
    }
    v1.delete_namespace("team").call().unwrap();
    let left = v1.list_namespaced_pod("team").call().unwrap();
    assert!(matches!(left.items(), [held] if held.metadata().deletion_timestamp().is_some()));
    assert_eq!(v1.read_namespace("team").call().unwrap().status().phase(), "Terminating");

    v1.patch_namespaced_pod("held", "team", json!({"metadata": {"finalizers": null}})).call().unwrap();
    assert!(v1.read_namespace("team").call().unwrap_err().is_not_found());
}

#[test]
fn dependents_are_orphaned_but_never_collected() {
    let (fake, v1) = start();
    let uid = fake.add(object("ConfigMap", "owner")).unwrap()["metadata"]["uid"].clone();
    let mut pod = object("Pod", "dependent");
    pod["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "v1", "kind": "ConfigMap", "name": "owner", "uid": uid}]);
    fake.add(pod).unwrap();
    let delete =
        |policy| v1.delete_namespaced_config_map("owner", "default").propagation_policy(policy).call();
    assert_eq!(delete("Foreground").unwrap_err().status(), Some(501));
    delete("Orphan").unwrap();
    assert!(delete("Orphan").unwrap_err().is_not_found());
    assert_eq!(
        v1.read_namespaced_pod("dependent", "default").call().unwrap().metadata().owner_references,
        None
    );
}
