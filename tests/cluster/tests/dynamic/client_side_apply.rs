//! Applying over objects that client-side `kubectl apply` made.

use cluster_tests::{Cluster, ControlPlane, Crd, Namespace};
use kubernetes::{
    Value, json,
    utils::{WriteManifests, apply_from_dict},
};

use crate::{assert_mentions, config_map, workload};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn kubectl_apply(cluster: &Cluster, namespace: &Namespace, object: &Value, flags: &[&str]) {
    let command = [&["apply", "-n", namespace.name(), "-f", "-"], flags].concat();
    cluster.try_kubectl(&command, object.to_string().as_bytes()).unwrap();
}

fn apply(cluster: &Cluster, namespace: &Namespace, object: &Value) -> WriteManifests {
    apply_from_dict(&cluster.client(), object).namespace(namespace.name())
}

fn read(cluster: &Cluster, namespace: &Namespace, object: &Value) -> Value {
    let command = ["get", "-n", namespace.name(), "-f", "-", "-o", "json", "--show-managed-fields"];
    let list: Value = cluster.try_kubectl(&command, object.to_string().as_bytes()).unwrap().parse().unwrap();
    list["items"][0].clone()
}

/// What two copies of an object have in common.
fn content(mut object: Value) -> Value {
    let metadata = object["metadata"].take();
    let mut annotations = metadata["annotations"].as_object().cloned().unwrap_or_default();
    annotations.remove(LAST_APPLIED);
    object["metadata"] = json!([metadata["labels"], metadata["finalizers"], annotations]);
    object
}

fn managers(object: &Value) -> Vec<&str> {
    let entries = object["metadata"]["managedFields"].as_array().unwrap();
    let mut names: Vec<_> = entries.iter().map(|entry| entry["manager"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

/// Each manifest, and a later one that drops some of its fields and changes others.
fn revisions(crd: &Crd) -> Vec<(Value, Value)> {
    let mut map = config_map("map", "old");
    map["data"]["dropped"] = "1".into();
    map["binaryData"] = json!({"dropped-too": "AA=="});
    map["metadata"]["labels"] = json!({"dropped": "1"});
    map["metadata"]["finalizers"] = json!(["example.com/dropped"]);

    let mut deployment = workload("Deployment", "web", Some(0));
    deployment["spec"]["revisionHistoryLimit"] = 3.into();
    let pod = &mut deployment["spec"]["template"]["spec"];
    pod["containers"][0]["env"] =
        json!([{"name": "DROPPED", "value": "1"}, {"name": "KEPT", "value": "old"}]);
    pod["containers"][0]["ports"] = json!([{"containerPort": 80}, {"containerPort": 81}]);
    pod["containers"].as_array_mut().unwrap().push(json!({"name": "dropped", "image": "sidecar"}));
    let mut later = workload("Deployment", "web", Some(0));
    let container = &mut later["spec"]["template"]["spec"]["containers"][0];
    container["env"] = json!([{"name": "KEPT", "value": "new"}]);
    container["ports"] = json!([{"containerPort": 81}]);

    let secret =
        |data| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": data});
    let emptied = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "emptied"}});
    vec![
        (map, config_map("map", "new")),
        (config_map("emptied", "old"), emptied),
        (deployment, later),
        (secret(json!({"kept": "old", "dropped": "1"})), secret(json!({"kept": "new"}))),
        (
            crd.widget("w", json!({"kept": "old", "deep": {"dropped": 1}})),
            crd.widget("w", json!({"kept": "new"})),
        ),
    ]
}

#[test]
fn its_fields_are_taken_over_as_kubectl_does_and_a_dry_run_shows_it() {
    let cluster = ControlPlane::shared();
    let crd = Crd::install_in(&cluster, &Crd::unique_group(), "Namespaced");
    let (ours, theirs) = (Namespace::create_in(&cluster), Namespace::create_in(&cluster));
    for (old, new) in revisions(&crd) {
        kubectl_apply(&cluster, &theirs, &old, &[]);
        kubectl_apply(&cluster, &theirs, &new, &["--server-side", "--force-conflicts"]);
        let expected = content(read(&cluster, &theirs, &new));
        assert!(!expected.to_string().to_lowercase().contains("dropped"), "{expected}");

        kubectl_apply(&cluster, &ours, &old, &[]);
        let before = read(&cluster, &ours, &old);
        let preview = apply(&cluster, &ours, &new).dry_run("All").call().unwrap().remove(0);
        assert_eq!(read(&cluster, &ours, &old), before);
        let stored = apply(&cluster, &ours, &new).call().unwrap().remove(0);
        assert_eq!(read(&cluster, &ours, &new), stored);
        for object in [preview, stored] {
            assert!(!object.to_string().contains("kubectl"), "{object}");
            assert_eq!(content(object), expected);
        }
    }
}

#[test]
fn another_managers_fields_stay_and_are_still_contested() {
    let cluster = ControlPlane::shared();
    let namespace = Namespace::create_in(&cluster);
    kubectl_apply(&cluster, &namespace, &config_map("map", "old"), &[]);
    namespace.kubectl(&["patch", "cm", "map", "-p", r#"{"data": {"theirs": "1"}}"#]);
    let mut greedy = config_map("map", "new");
    greedy["data"]["theirs"] = "2".into();
    let before = read(&cluster, &namespace, &greedy);
    assert_mentions(&apply(&cluster, &namespace, &greedy).call().unwrap_err(), &["409", "kubectl-patch"]);
    assert_eq!(read(&cluster, &namespace, &greedy), before);

    let modest = apply(&cluster, &namespace, &config_map("map", "new"));
    for request in [modest.clone().dry_run("All"), modest] {
        let object = request.call().unwrap().remove(0);
        assert_eq!(object["data"], json!({"key": "new", "theirs": "1"}));
        assert_eq!(managers(&object), ["kubectl-patch", "kubernetes-blocking"]);
    }
}

#[test]
fn an_object_without_managers_and_an_exported_manifest_are_taken_too() {
    let cluster = ControlPlane::shared();
    let namespace = Namespace::create_in(&cluster);
    let (mut old, mut new) = (config_map("map", "old"), config_map("map", "new"));
    old["data"]["dropped"] = "1".into();
    kubectl_apply(&cluster, &namespace, &old, &[]);
    namespace.kubectl(&[
        "patch",
        "cm",
        "map",
        "--type=merge",
        "-p",
        r#"{"metadata": {"managedFields": [{}]}}"#,
    ]);
    new["metadata"]["resourceVersion"] = "1".into();
    assert!(apply(&cluster, &namespace, &new).call().unwrap_err().is_conflict());
    new["metadata"]["resourceVersion"] =
        read(&cluster, &namespace, &old)["metadata"]["resourceVersion"].take();
    assert_eq!(apply(&cluster, &namespace, &new).call().unwrap()[0]["data"], json!({"key": "new"}));
}

#[test]
fn the_manager_kubectl_keeps_the_annotation() {
    let cluster = ControlPlane::shared();
    let namespace = Namespace::create_in(&cluster);
    kubectl_apply(&cluster, &namespace, &config_map("map", "old"), &[]);
    let request = apply(&cluster, &namespace, &config_map("map", "new")).field_manager("kubectl");
    for request in [request.clone().dry_run("All"), request] {
        let object = request.call().unwrap().remove(0);
        assert!(object["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap().contains("new"));
        assert_eq!(managers(&object), ["kubectl", "kubectl-last-applied"]);
    }
}
