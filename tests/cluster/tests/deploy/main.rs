//! Diff, prune, waits, diagnoses, rollouts and Jobs, on real pods.

mod bundles;
mod diagnose;
mod diff;
mod jobs;
mod prune;
mod prune_faults;
mod rollouts;
mod wait;

use cluster_tests::{Namespace, busybox_pod, client, cluster, configuration, eventually};
use kubernetes::{
    Value,
    client::ApiClient,
    config::Impersonation,
    dynamic::{DynamicClient, Resources},
    json,
    utils::{Bundle, WriteManifests},
};

fn config_map(name: &str, value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"key": value}})
}

fn namespace_object(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

fn placed(mut object: Value, namespace: &str) -> Value {
    object["metadata"]["namespace"] = namespace.into();
    object
}

/// A Deployment, a StatefulSet, a DaemonSet or a Job whose one container runs `script`.
fn workload(kind: &str, name: &str, script: &str) -> Value {
    let mut pod = busybox_pod(name, script)["spec"].take();
    // The node has no cluster DNS, and would warn of that.
    pod["dnsPolicy"] = "Default".into();
    if kind == "Job" {
        let spec = json!({"backoffLimit": 0, "template": {"spec": pod}});
        return json!({"apiVersion": "batch/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    }
    pod["restartPolicy"] = "Always".into();
    let labels = json!({"app": name});
    let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}});
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn healthy(kind: &str, name: &str) -> Value {
    workload(kind, name, "sleep 3600")
}

fn with_pod(mut workload: Value, field: &str, value: Value) -> Value {
    workload["spec"]["template"]["spec"][field] = value;
    workload
}

fn with_container(mut workload: Value, field: &str, value: Value) -> Value {
    workload["spec"]["template"]["spec"]["containers"][0][field] = value;
    workload
}

fn with_invalid_image(workload: Value) -> Value {
    with_container(workload, "image", json!("Not An Image"))
}

fn bundle(objects: &[Value]) -> Bundle {
    Bundle::from_objects(objects).unwrap()
}

fn apply(namespace: &Namespace, objects: &[Value]) -> WriteManifests {
    bundle(objects).apply(&client()).namespace(namespace.name())
}

fn handle(namespace: &Namespace, kind: &str) -> Resources<Value> {
    DynamicClient::new(&client()).find(kind).unwrap().in_namespace(namespace.name())
}

/// A client that may do anything with these resources in the namespace, and nothing else.
fn client_with_role(namespace: &Namespace, resources: &str) -> ApiClient {
    let user = cluster_tests::unique_name("user");
    namespace.kubectl(&["create", "role", &user, "--verb=*", &format!("--resource={resources}")]);
    namespace.kubectl(&["create", "rolebinding", &user, "--role", &user, "--user", &user]);
    let can = [
        "auth",
        "can-i",
        "list",
        resources.split(',').next().unwrap(),
        "-n",
        namespace.name(),
        "--as",
        &user,
    ];
    eventually("the role to count", || cluster().try_kubectl(&can, b"").is_ok());
    ApiClient::new(configuration().with_impersonate(Impersonation::new(user))).unwrap()
}

#[track_caller]
fn assert_mentions(text: &impl ToString, parts: &[&str]) {
    for part in parts {
        assert!(text.to_string().contains(part), "{part:?} is not in: {}", text.to_string());
    }
}
