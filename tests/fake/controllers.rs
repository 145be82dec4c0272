//! What only the fake's controllers do, and what a real cluster with one node cannot show.

mod hostile;
mod images;
mod nodes;
mod time;

use kubernetes::{
    Value,
    client::*,
    dynamic::Resources,
    json,
    model::Resource,
    testing::{FakeCluster, Reaction},
};

use crate::object;

fn start() -> FakeCluster {
    FakeCluster::builder().admission(true).controllers(true).start().unwrap()
}

fn all<T: Resource>(fake: &FakeCluster) -> Resources<T> {
    Resources::new(&fake.client())
}

/// The object, once the controllers are at rest.
fn settled<T: Resource>(fake: &FakeCluster, name: &str) -> Value {
    fake.settle();
    all::<T>(fake).read(name).call_as().unwrap()
}

/// The pods, once the controllers are at rest.
fn pods(fake: &FakeCluster) -> Vec<V1Pod> {
    fake.settle();
    all::<V1Pod>(fake).list().call().unwrap().into_iter().collect()
}

/// The reason of a condition, or null.
fn reason(object: &Value, type_: &str) -> Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|it| it["type"] == type_).map(|it| it["reason"].clone()).unwrap_or_default()
}

fn warnings(fake: &FakeCluster) -> Vec<String> {
    fake.settle();
    let events = all::<CoreV1Event>(fake).list().call().unwrap();
    events.into_iter().map(|event| format!("{}: {}", event.reason(), event.message())).collect()
}

/// A workload called `web`, with the fields of `more` in its spec.
fn web(image: &str, mut more: Value) -> Value {
    let labels = json!({"app": "web"});
    more["selector"] = json!({"matchLabels": labels});
    more["template"]["metadata"] = json!({"labels": labels});
    more["template"]["spec"]["containers"] = json!([{"name": "main", "image": image}]);
    json!({"metadata": {"name": "web"}, "spec": more})
}

fn job(image: &str, restart_policy: &str, mut more: Value) -> Value {
    let containers = json!([{"name": "main", "image": image}]);
    more["template"] = json!({"spec": {"restartPolicy": restart_policy, "containers": containers}});
    json!({"metadata": {"name": "job"}, "spec": more})
}

fn new_image(image: &str) -> Value {
    json!({"spec": {"template": {"spec": {"containers": [{"name": "main", "image": image}]}}}})
}

#[test]
fn controllers_are_managers_but_neither_actions_nor_seen_by_reactors() {
    let fake = start();
    fake.react("*", "pods", |_| Reaction::fail(500, "InternalError", "not for controllers"));
    all::<V1Deployment>(&fake).create(web("web", json!({}))).call().unwrap();
    fake.settle();
    assert_eq!(crate::actions(&fake), ["create deployments default/web"]);

    fake.clear_reactors();
    let pod = pods(&fake).remove(0);
    let mut managers: Vec<_> = pod.metadata().managed_fields().iter().map(|it| it.manager()).collect();
    managers.sort_unstable();
    assert_eq!(managers, ["kube-controller-manager", "kubelet"]);
}

#[test]
fn a_new_namespace_takes_a_pod_at_once_and_goes_with_its_workloads() {
    let fake = start();
    let v1 = CoreV1Api::new(&fake.client());
    v1.create_namespace(object("Namespace", "team")).call().unwrap();
    let pod = json!({"metadata": {"name": "a"}, "spec": {"containers": [{"name": "a", "image": "a"}]}});
    v1.create_namespaced_pod("team", pod).call().unwrap();
    fake.set_image("task", kubernetes::testing::Image::running());
    all::<V1Job>(&fake).in_namespace("team").create(job("task", "Never", json!({}))).call().unwrap();
    all::<V1StatefulSet>(&fake).in_namespace("team").create(web("web", json!({}))).call().unwrap();
    fake.settle();
    assert_eq!(v1.list_namespaced_pod("team").call().unwrap().into_iter().count(), 3);

    v1.delete_namespace("team").call().unwrap();
    fake.settle();
    assert!(v1.read_namespace("team").call().unwrap_err().is_not_found());
    assert_eq!(v1.list_pod_for_all_namespaces().call().unwrap().into_iter().count(), 0);
}

#[test]
fn what_a_custom_object_owned_goes_with_its_definition() {
    let fake = start();
    fake.add_crd("example.com/v1", "Backup", "backups").unwrap();
    let backup = json!({"apiVersion": "example.com/v1", "kind": "Backup", "metadata": {"name": "daily"}});
    let mut child = object("ConfigMap", "child");
    let owner = kubernetes::utils::owner_reference(&fake.add(backup).unwrap()).unwrap();
    child["metadata"]["ownerReferences"] = json!([owner]);
    fake.add(child).unwrap();
    settled::<V1ConfigMap>(&fake, "child");

    all::<V1CustomResourceDefinition>(&fake).delete("backups.example.com").call().unwrap();
    fake.settle();
    assert!(all::<V1ConfigMap>(&fake).read("child").call().unwrap_err().is_not_found());
}

#[test]
fn a_stateful_set_gets_claims_that_outlive_it_unless_it_says_otherwise() {
    let fake = start();
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let more = json!({
        "replicas": 2,
        "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": spec}],
        "persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete"},
    });
    let sets = all::<V1StatefulSet>(&fake);
    sets.create(web("web", more)).call().unwrap();
    assert_eq!(settled::<V1StatefulSet>(&fake, "web")["status"]["readyReplicas"], 2);

    sets.patch("web", json!({"spec": {"replicas": 1}})).call().unwrap();
    fake.settle();
    sets.delete("web").call().unwrap();
    let claim = settled::<V1PersistentVolumeClaim>(&fake, "data-web-0");
    assert_eq!(claim["status"]["phase"], "Bound");
    let volumes = all::<V1PersistentVolume>(&fake).list().call().unwrap();
    let volumes: Vec<_> = volumes.into_iter().map(|it| it.metadata().name().to_owned()).collect();
    assert_eq!(json!(volumes), json!([claim["spec"]["volumeName"]]));
}

#[test]
fn what_has_no_controller_says_so() {
    let fake = start();
    let template = json!({"spec": job("task", "Never", json!({}))["spec"]});
    let cron_job =
        json!({"metadata": {"name": "nightly"}, "spec": {"schedule": "@daily", "jobTemplate": template}});
    all::<V1CronJob>(&fake).create(cron_job).call().unwrap();
    let gap = "NotImplemented: the fake cluster does not implement the controller of cronjobs.batch";
    assert_eq!(warnings(&fake), [gap]);

    let more = json!({"completionMode": "Indexed", "completions": 1, "backoffLimitPerIndex": 1});
    all::<V1Job>(&fake).create(job("task", "Never", more)).call().unwrap();
    assert_eq!(reason(&settled::<V1Job>(&fake, "job"), "Failed"), "NotImplemented");
}
