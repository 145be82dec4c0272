//! What the default build does on old servers.

use std::thread;

use cluster_tests::PATIENCE;
use kubernetes::{client::*, dynamic::DynamicClient, json};

use crate::{NAMESPACE, pod_template, server};

#[test]
fn the_default_build_works_on_1_17() {
    let plane = server(17);
    everyday_calls(&plane.client());

    // CronJob reached `batch/v1` in 1.21. A path that the server lacks is no absent object.
    let read = BatchV1Api::new(&plane.client()).read_namespaced_cron_job("nightly", NAMESPACE);
    assert_eq!(read.call_optional().unwrap_err().status(), Some(404));
    let cron_jobs = DynamicClient::new(&plane.client()).find("cronjobs").unwrap();
    assert_eq!(cron_jobs.api_resource().api_version(), "batch/v1beta1");
}

#[test]
fn the_default_build_works_on_1_25() {
    let plane = server(25);
    everyday_calls(&plane.client());

    let cron_jobs = DynamicClient::new(&plane.client()).find("cronjobs").unwrap();
    assert_eq!(cron_jobs.api_resource().api_version(), "batch/v1");
}

fn everyday_calls(client: &ApiClient) {
    a_deployment_from_create_to_delete(client);
    pages_waits_and_collections(client);
    typed_discovery(client);
    dynamic_calls(client);
}

fn a_deployment_from_create_to_delete(client: &ApiClient) {
    let apps = AppsV1Api::new(client);
    let before = apps.list_namespaced_deployment(NAMESPACE).call().unwrap();
    assert!(before.items().is_empty());

    let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "template": pod_template("Always")});
    let body = json!({"metadata": {"name": "web"}, "spec": spec});
    let created = apps.create_namespaced_deployment(NAMESPACE, body).call().unwrap();
    assert_eq!(created.spec().replicas(), Some(1));
    assert_eq!(apps.list_namespaced_deployment(NAMESPACE).call().unwrap().items(), [created]);

    let patch = |body| apps.patch_namespaced_deployment("web", NAMESPACE, body).call().unwrap();
    let containers = json!([{"name": "side", "image": "side:1"}]);
    let merged = patch(json!({"spec": {"template": {"spec": {"containers": containers}}}}));
    assert_eq!(merged.spec().template().spec().containers().len(), 2);
    let scaled = patch(json!([{"op": "replace", "path": "/spec/replicas", "value": 3}]));
    assert_eq!(scaled.spec().replicas(), Some(3));

    apps.delete_namespaced_deployment("web", NAMESPACE).call().unwrap();
    assert_eq!(apps.read_namespaced_deployment("web", NAMESPACE).call_optional().unwrap(), None);

    let since =
        apps.list_namespaced_deployment(NAMESPACE).resource_version(before.metadata().resource_version());
    let events = since.timeout_seconds(PATIENCE.as_secs() as i64).watch().take(4).map(Result::unwrap);
    let seen: Vec<_> =
        events.map(|event| (event.type_(), event.object().spec().replicas().unwrap())).collect();
    assert_eq!(seen, [("ADDED", 1), ("MODIFIED", 1), ("MODIFIED", 3), ("DELETED", 3)]);
}

fn pages_waits_and_collections(client: &ApiClient) {
    let v1 = CoreV1Api::new(client);
    for name in ["a", "b", "c"] {
        let metadata = V1ObjectMeta::new().with_name(name).with_labels([("set", "paged")]);
        v1.create_namespaced_config_map(NAMESPACE, V1ConfigMap::new().with_metadata(metadata))
            .call()
            .unwrap();
    }
    let list = v1.list_namespaced_config_map(NAMESPACE).label_selector("set=paged");
    let names: Vec<_> =
        list.clone().limit(2).iter().map(|map| map.unwrap().metadata().name().to_owned()).collect();
    assert_eq!(names, ["a", "b", "c"]);
    assert_eq!(list.clone().metadata_only().iter().map(Result::unwrap).count(), 3);

    // With no version, a watch opens with what exists.
    let mut watch = list.clone().timeout_seconds(PATIENCE.as_secs() as i64).watch().map(Result::unwrap);
    assert_eq!(watch.by_ref().take(3).map(|event| event.type_()).collect::<Vec<_>>(), ["ADDED"; 3]);
    let read = v1.read_namespaced_config_map("a", NAMESPACE);
    let wait = thread::spawn(|| read.wait_until(PATIENCE, |map| map.data().contains_key("k")));
    v1.patch_namespaced_config_map("a", NAMESPACE, json!({"data": {"k": "v"}})).call().unwrap();
    assert!(matches!(watch.next(), Some(WatchEvent::Modified(map)) if map.data()["k"] == "v"));
    assert_eq!(wait.join().unwrap().unwrap().data()["k"], "v");

    v1.delete_collection_namespaced_config_map(NAMESPACE).label_selector("set=paged").call().unwrap();
    assert!(list.call().unwrap().items().is_empty());
}

fn typed_discovery(client: &ApiClient) {
    assert_eq!(CoreApi::new(client).get_api_versions().call().unwrap().versions(), ["v1"]);
    let groups = ApisApi::new(client).get_api_versions().call().unwrap();
    assert!(groups.groups().iter().any(|group| group.name() == "apps"));
    assert_eq!(AppsApi::new(client).get_api_group().call().unwrap().preferred_version().version(), "v1");
    let resources = AppsV1Api::new(client).get_api_resources().call().unwrap();
    assert!(resources.resources().iter().any(|resource| resource.name() == "deployments/scale"));
}

/// These servers have no aggregated discovery, so each group is asked for itself.
fn dynamic_calls(client: &ApiClient) {
    let dynamic = DynamicClient::new(client);
    assert!(dynamic.discovery().unwrap().failures().is_empty());
    assert_eq!(dynamic.resource("apps/v1", "Deployment").unwrap().api_resource().plural, "deployments");

    let maps = dynamic.find("cm").unwrap().in_namespace(NAMESPACE);
    maps.create(json!({"metadata": {"name": "any"}, "data": {"a": "1"}})).call().unwrap();
    maps.patch("any", json!({"data": {"b": "2"}})).call().unwrap();
    let applied = maps.apply(json!({"metadata": {"name": "any"}, "data": {"c": "3"}})).call().unwrap();
    assert_eq!(applied["data"], json!({"a": "1", "b": "2", "c": "3"}));

    let list = maps.list().field_selector("metadata.name=any");
    assert_eq!(list.clone().iter().map(Result::unwrap).collect::<Vec<_>>(), [applied]);
    let mut watch =
        list.timeout_seconds(PATIENCE.as_secs() as i64).watch().map(|event| event.unwrap().type_());
    assert_eq!(watch.next(), Some("ADDED"));
    maps.delete("any").call().unwrap();
    assert_eq!(watch.next(), Some("DELETED"));
}
