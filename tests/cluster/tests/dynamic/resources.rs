use std::{sync::Barrier, thread, time::Duration};

use cluster_tests::{ControlPlane, Crd, Namespace, PATIENCE, client, cluster};
use kubernetes::{
    Value,
    client::*,
    dynamic::{DynamicClient, Resources},
    json,
    testing::FakeCluster,
    utils::{apply_from_dict, condition, to_manifest},
};
use serde::{Deserialize, Serialize};

use crate::{assert_mentions, config_map, workload};

/// It declares neither `apiVersion` nor `kind`, and its group looks like a built-in one.
#[derive(Clone, Debug, Deserialize, Serialize)]
struct Widget {
    metadata: V1ObjectMeta,
    spec: Value,
    status: Option<Value>,
}

impl Resource for Widget {
    const API_VERSION: &'static str = "gateway.networking.k8s.io/v1";
    const KIND: &'static str = "Widget";
    const PLURAL: &'static str = "widgets";
    const NAMESPACED: bool = true;

    fn metadata(&self) -> &V1ObjectMeta {
        &self.metadata
    }
}

fn widget(name: &str, spec: Value) -> Widget {
    Widget { metadata: V1ObjectMeta::new().with_name(name), spec, status: None }
}

#[test]
fn a_users_type_goes_through_every_verb() {
    let cluster = ControlPlane::shared();
    let mut definition = Crd::definition("gateway.networking.k8s.io", "Namespaced");
    definition["metadata"]["annotations"] = json!({"api-approved.kubernetes.io": "unapproved, a test"});
    kubernetes::utils::create_from_dict(&cluster.client(), definition).call().unwrap();
    let widgets = Resources::<Widget>::new(&cluster.client());
    let stored = || cluster.kubectl_json(&["get", "widgets.gateway.networking.k8s.io", "a"]);

    let mut a = widgets.create(widget("a", json!({"replicas": 1}))).call().unwrap();
    let version = a.metadata.resource_version().to_owned();
    a.spec["colour"] = "red".into();
    widgets.replace("a", &a).call().unwrap();
    assert!(widgets.replace("a", &a).call().unwrap_err().is_conflict());
    widgets.patch("a", json!({"spec": {"size": 2}})).call().unwrap();
    widgets.patch("a", json!([{"op": "remove", "path": "/spec/colour"}])).call().unwrap();
    widgets.patch_scale("a", json!({"spec": {"replicas": 3}})).call().unwrap();
    let mut scale = widgets.read_scale("a").call().unwrap();
    assert_eq!(scale.spec().replicas(), Some(3));
    scale.spec_mut().replicas = Some(4);
    widgets.replace_scale("a", scale).call().unwrap();
    assert_eq!(stored()["spec"], json!({"replicas": 4, "size": 2}));

    let mut a = widgets.patch_status("a", json!({"status": {"replicas": 1}})).call().unwrap();
    a.status = Some(json!({"replicas": 2}));
    widgets.replace_status("a", a).call().unwrap();
    widgets.apply_status(json!({"metadata": {"name": "a"}, "status": {"ready": true}})).call().unwrap();
    assert_eq!(stored()["status"], json!({"replicas": 2, "ready": true}));
    assert_eq!(widgets.read_status("a").call().unwrap().status.unwrap()["ready"], true);

    let b = widgets.apply(widget("b", json!({"size": 1}))).call().unwrap();
    assert_eq!(widgets.apply(&b).call().unwrap().metadata.uid(), b.metadata.uid());
    let names = widgets.list().limit(1).iter().map(|widget| widget.unwrap().metadata.name().to_owned());
    assert_eq!(names.collect::<Vec<_>>(), ["a", "b"]);
    let event = widgets.list().resource_version(version).watch().next().unwrap().unwrap();
    assert_eq!(event.object().spec["colour"], "red");
    widgets.read("a").wait_until(PATIENCE, |widget| widget.spec["size"] == 2).unwrap();

    assert!(matches!(widgets.delete("a").call().unwrap(), Deleted::Status(_)));
    widgets.read("a").wait_deleted(PATIENCE).unwrap();
    assert!(widgets.read("a").call_optional().unwrap().is_none());
    assert!(
        matches!(widgets.delete_collection().call().unwrap(), Deleted::Object(list) if list.items().len() == 1)
    );
}

#[test]
fn a_flattened_map_keeps_the_unknown_fields_of_its_own_struct_only() {
    type Rest = serde_json::Map<String, Value>;
    #[derive(Deserialize, Serialize)]
    struct Open<S> {
        metadata: V1ObjectMeta,
        spec: S,
        #[serde(flatten)]
        rest: Rest,
    }
    #[derive(Deserialize, Serialize)]
    struct ClosedSpec {
        size: u32,
    }
    #[derive(Deserialize, Serialize)]
    struct OpenSpec {
        size: u32,
        #[serde(flatten)]
        rest: Rest,
    }
    fn replaced<T: serde::de::DeserializeOwned + Serialize>(widgets: &Resources<Value>) -> [Value; 2] {
        let typed: T = widgets.read("a").call_as().unwrap();
        let stored = widgets.replace("a", json!(typed)).call().unwrap();
        [stored["note"].clone(), stored["spec"].clone()]
    }

    let (cluster, group) = (ControlPlane::shared(), Crd::unique_group());
    let crd = Crd::install_in(&cluster, &group, "Namespaced");
    let widgets = DynamicClient::new(&cluster.client()).resource(&crd.api_version(), "Widget").unwrap();
    let mut widget = crd.widget("a", json!({"size": 1, "color": "red"}));
    widget["note"] = "kept".into();
    widgets.create(&widget).call().unwrap();
    assert_eq!(replaced::<Open<OpenSpec>>(&widgets), [json!("kept"), widget["spec"].clone()]);
    assert_eq!(replaced::<Open<ClosedSpec>>(&widgets), [json!("kept"), json!({"size": 1})]);
}

#[test]
fn a_built_in_kind_as_json_takes_a_strategic_merge() {
    let namespace = Namespace::create();
    let deployments = DynamicClient::new(&client()).find("deploy").unwrap().in_namespace(namespace.name());
    deployments.create(workload("Deployment", "web", Some(0))).call().unwrap();
    let containers = json!([{"name": "side", "image": "side"}]);
    deployments
        .patch("web", json!({"spec": {"template": {"spec": {"containers": containers}}}}))
        .call()
        .unwrap();
    let names = namespace.kubectl(&["get", "deploy", "web", "-o", "jsonpath={..containers[*].name}"]);
    assert_eq!(names, "side main");
    assert_eq!(deployments.list().call().unwrap().items()[0]["kind"], "Deployment");
    assert_eq!(deployments.read_subresource("web", "scale").call().unwrap()["kind"], "Scale");
}

#[test]
fn other_subresources_are_reachable() {
    let namespace = Namespace::create();
    let accounts = Resources::<V1ServiceAccount>::new(&client()).in_namespace(namespace.name());
    let request = accounts.create_subresource("default", "token", json!({})).call().unwrap();
    assert!(request["status"]["token"].is_string());

    let deployments = Resources::<V1Deployment>::new(&client()).in_namespace(namespace.name());
    let mut paused = workload("Deployment", "web", Some(0));
    paused["spec"]["paused"] = true.into();
    deployments.create(paused).call().unwrap();
    let scale =
        deployments.patch_subresource("web", "scale", json!({"spec": {"replicas": 2}})).call().unwrap();
    assert_eq!(scale["spec"]["replicas"], 2);
    let scale = json!({"metadata": {"name": "web"}, "spec": {"replicas": 5}});
    assert_eq!(deployments.replace_subresource("web", "scale", scale).call().unwrap()["spec"]["replicas"], 5);
}

#[test]
fn the_namespace_follows_kubectls_rules() {
    let (home, away) = (Namespace::create(), Namespace::create());
    let client = ApiClient::new(cluster().configuration().with_namespace(home.name())).unwrap();
    let maps = Resources::<V1ConfigMap>::new(&client);
    let mut traveller = config_map("traveller", "1");
    traveller["metadata"]["namespace"] = away.name().into();

    assert_eq!(maps.create(config_map("local", "1")).call().unwrap().metadata().namespace(), home.name());
    let error = maps.in_namespace(home.name()).create(&traveller).call().unwrap_err();
    assert_mentions(&error, &[away.name(), "nothing was sent"]);
    assert_eq!(maps.create(&traveller).call().unwrap().metadata().namespace(), away.name());
    let selector = format!("metadata.namespace={},metadata.name=traveller", away.name());
    assert_eq!(maps.all_namespaces().list().field_selector(selector).call().unwrap().items().len(), 1);

    let crd = Crd::install_cluster_scoped();
    let widgets = DynamicClient::new(&client).resource(&crd.api_version(), "Widget").unwrap();
    let created = widgets.in_namespace(away.name()).create(crd.widget("a", json!({}))).call().unwrap();
    assert_eq!(created["metadata"]["namespace"], Value::Null);
}

#[test]
fn of_racing_writers_exactly_one_creates() {
    let (namespace, crd) = (Namespace::create(), Crd::install());
    let widgets = DynamicClient::new(&client()).resource(&crd.api_version(), "Widget").unwrap();
    let widgets = widgets.in_namespace(namespace.name());
    let race = |write: &(dyn Fn(usize) -> (Value, bool) + Sync)| {
        let start = &Barrier::new(6);
        let outcomes: Vec<_> = thread::scope(|scope| {
            let run = |writer| scope.spawn(move || (start.wait(), write(writer)).1);
            (0..6).map(run).collect::<Vec<_>>().into_iter().map(|writer| writer.join().unwrap()).collect()
        });
        assert_eq!(outcomes.iter().filter(|(_, created)| *created).count(), 1);
        outcomes
    };
    let body = |name, writer: usize| crd.widget(name, json!({writer.to_string(): true}));

    let outcomes = race(&|writer| widgets.get_or_create(body("first", writer)).unwrap());
    assert!(outcomes.iter().all(|(object, _)| object["spec"] == outcomes[0].0["spec"]));
    race(&|writer| widgets.create_or_update(body("all", writer)).unwrap());
    let mut stale = widgets.read("all").call().unwrap();
    assert_eq!(stale["spec"].as_object().unwrap().len(), 6);

    widgets.delete("all").call().unwrap();
    assert!(widgets.create_or_update(&stale).unwrap().1);
    stale["spec"]["0"] = false.into();
    let (updated, created) = widgets.create_or_update(&stale).unwrap();
    assert_eq!((&updated["spec"]["0"], created), (&json!(false), false));

    let error = widgets.in_namespace("no-such-namespace").get_or_create(body("lost", 0)).unwrap_err();
    assert_mentions(&error, &["namespaces \"no-such-namespace\" not found"]);
}

/// It has no `status` either.
#[derive(Debug, Deserialize, Serialize)]
struct Gadget {
    metadata: V1ObjectMeta,
}

impl Resource for Gadget {
    const API_VERSION: &'static str = "gadgets.example.com/v1";
    const KIND: &'static str = "Widget";
    const PLURAL: &'static str = "widgets";
    const NAMESPACED: bool = true;

    fn metadata(&self) -> &V1ObjectMeta {
        &self.metadata
    }
}

#[test]
fn a_users_type_without_a_kind_or_a_status_is_applied_and_awaited() {
    let cluster = ControlPlane::shared();
    let (_crd, client) = (Crd::install_in(&cluster, "gadgets.example.com", "Namespaced"), cluster.client());
    let gadget = Gadget { metadata: V1ObjectMeta::new().with_name("a") };
    let manifest = to_manifest(&gadget).unwrap();
    assert_mentions(&apply_from_dict(&client, &gadget).call().unwrap_err(), &["`kind`", "to_manifest"]);
    apply_from_dict(&client, &manifest).call().unwrap();

    let gadgets = Resources::<Gadget>::new(&client);
    let status = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
    assert!(gadgets.read("a").wait_until(Duration::ZERO, condition("Ready")).unwrap_err().is_timeout());
    gadgets.patch_status("a", status).call().unwrap();
    gadgets.read("a").wait_until(PATIENCE, condition("Ready")).unwrap();

    let fake = FakeCluster::start().unwrap();
    fake.add_crd(Gadget::API_VERSION, Gadget::KIND, Gadget::PLURAL).unwrap();
    assert_mentions(&fake.add(&gadget).unwrap_err(), &["to_manifest"]);
    fake.add(&manifest).unwrap();
    Resources::<Gadget>::new(&fake.client()).read("a").call().unwrap();
}
