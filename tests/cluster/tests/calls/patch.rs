use cluster_tests::{Crd, client};
use kubernetes::{client::*, json};

use crate::{config_map, idle_pod, named, setup};

#[test]
fn the_body_picks_the_patch_type() {
    let (v1, ns) = setup();
    v1.create_namespaced_pod(ns.name(), idle_pod("web")).call().unwrap();
    let images =
        |pod: V1Pod| pod.spec().containers().iter().map(|c| c.image().to_owned()).collect::<Vec<_>>();

    let one_container = json!({"spec": {"containers": [{"name": "second", "image": "new"}]}});
    let strategic = v1.patch_namespaced_pod("web", ns.name(), &one_container);
    assert_eq!(images(strategic.clone().force(false).call().unwrap()), ["old", "new"]);
    // As a merge patch the list would replace the pod's, which the server forbids.
    assert_eq!(strategic.patch_type(PatchType::Merge).call().unwrap_err().status(), Some(422));

    let operations = json!([{"op": "replace", "path": "/spec/containers/0/image", "value": "newer"}]);
    assert_eq!(
        images(v1.patch_namespaced_pod("web", ns.name(), operations).call().unwrap()),
        ["newer", "new"]
    );

    let model = V1Pod::new().with_metadata(V1ObjectMeta::new().with_labels([("tier", "front")]));
    assert_eq!(v1.patch_namespaced_pod("web", ns.name(), model).call().unwrap().metadata().labels().len(), 2);

    let stale = json!({"metadata": {"resourceVersion": "1"}});
    assert!(v1.patch_namespaced_pod("web", ns.name(), stale).call().unwrap_err().is_conflict());
    let failed_test = json!([{"op": "test", "path": "/metadata/name", "value": "other"}]);
    assert_eq!(
        v1.patch_namespaced_pod("web", ns.name(), failed_test).call().unwrap_err().status(),
        Some(422)
    );
}

#[test]
fn custom_objects_take_merge_and_json_patches() {
    let (_, ns) = setup();
    let (crd, custom) = (Crd::install(), CustomObjectsApi::new(&client()));
    let (group, ns) = (crd.group(), ns.name());
    let widget = crd.widget("a", json!({"replicas": 1, "colour": "red"}));
    custom.create_namespaced_custom_object(group, "v1", ns, "widgets", widget).call().unwrap();
    let patch = |body| custom.patch_namespaced_custom_object(group, "v1", ns, "widgets", "a", body);

    assert_eq!(patch(json!({"spec": {"colour": null}})).call().unwrap()["spec"], json!({"replicas": 1}));
    let operations = json!([{"op": "add", "path": "/spec/size", "value": 3}]);
    assert_eq!(patch(operations).call().unwrap()["spec"]["size"], 3);
    assert_eq!(patch(json!({})).patch_type(PatchType::Strategic).call().unwrap_err().status(), Some(415));

    let scale = custom.patch_namespaced_custom_object_scale(
        group,
        "v1",
        ns,
        "widgets",
        "a",
        json!({"spec": {"replicas": 4}}),
    );
    assert_eq!(scale.call_as::<V1Scale>().unwrap().spec().replicas(), Some(4));
    let status = custom.patch_namespaced_custom_object_status(
        group,
        "v1",
        ns,
        "widgets",
        "a",
        json!({"status": {"up": true}}),
    );
    assert_eq!(status.call().unwrap()["status"]["up"], true);
}

#[test]
fn apply_creates_conflicts_and_forces() {
    let (v1, ns) = setup();
    let apply = |value: &str| {
        let wanted = V1ConfigMap::new().with_metadata(named("a")).with_data([("key", value)]);
        v1.patch_namespaced_config_map("a", ns.name(), wanted).patch_type(PatchType::Apply)
    };
    let created = apply("one").call_with_http_info().unwrap();
    assert_eq!(
        (created.status, created.data.metadata().managed_fields()[0].manager()),
        (201, "kubernetes-blocking")
    );

    let conflict = apply("two").field_manager("other").call().unwrap_err();
    assert!(conflict.is_conflict(), "{conflict}");
    assert_eq!(conflict.api_status().unwrap().details().causes()[0].field(), ".data.key");
    assert_eq!(apply("two").field_manager("other").force(true).call().unwrap().data()["key"], "two");
}

#[test]
fn an_unknown_field_in_an_apply_is_one_500() {
    let (v1, ns) = setup();
    let body = json!({"apiVersion": "v1", "kind": "ConfigMap", "typo": 1});
    let error =
        v1.patch_namespaced_config_map("a", ns.name(), body).patch_type(PatchType::Apply).call().unwrap_err();
    assert!(error.status() == Some(500) && error.to_string().contains("typo"), "{error}");
}

#[test]
fn every_character_survives_an_apply() {
    let (v1, ns) = setup();
    let all: String = ('\0'..='\u{ffff}').chain(['😀', '\u{10000}', '\u{1fffe}', '\u{10ffff}']).collect();
    let data = [("all", all.as_str()), ("breaks", "a \u{85} b \u{2028} c \u{2029} d")];
    let apply = v1.patch_namespaced_config_map("a", ns.name(), config_map("a").with_data(data));
    let stored = apply.patch_type(PatchType::Apply).call().unwrap();
    assert_eq!(stored.data()["breaks"], data[1].1);
    assert!(stored.data()["all"] == all);
}

#[test]
fn scale_to_zero() {
    let (_, ns) = setup();
    let apps = AppsV1Api::new(&client());
    let template = V1PodTemplateSpec::new()
        .with_metadata(V1ObjectMeta::new().with_labels([("app", "web")]))
        .with_spec(idle_pod("").spec().clone());
    let selector = V1LabelSelector::new().with_match_labels([("app", "web")]);
    let spec = V1DeploymentSpec::new().with_replicas(2).with_selector(selector).with_template(template);
    apps.create_namespaced_deployment(
        ns.name(),
        V1Deployment::new().with_metadata(named("web")).with_spec(spec),
    )
    .call()
    .unwrap();

    let zero = V1Scale::new().with_spec(V1ScaleSpec::new().with_replicas(0));
    let scale = apps.patch_namespaced_deployment_scale("web", ns.name(), zero).call().unwrap();
    // The server leaves a zero out of a Scale.
    assert_eq!(scale.spec().replicas().unwrap_or(0), 0);
    assert_eq!(apps.read_namespaced_deployment("web", ns.name()).call().unwrap().spec().replicas(), Some(0));
}
