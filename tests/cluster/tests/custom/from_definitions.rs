use std::fs;

use cluster_tests::{ControlPlane, PATIENCE, gadgets::*, odd};
use kubernetes::{
    Value, client::*, crd::Definition, dynamic::Resources, informer::SharedInformer, json, utils,
};
use kubernetes_codegen::generate;

use crate::{repository, untyped};

fn full() -> Value {
    serde_json::from_str(&fs::read_to_string(repository("codegen/tests/gadget.json")).unwrap()).unwrap()
}

fn install(client: &ApiClient, sample: &str) -> Vec<Value> {
    let file = repository(&format!("codegen/tests/definitions/{sample}.yaml"));
    utils::apply_from_yaml(client, file).wait(PATIENCE).call().unwrap()
}

/// Stores the sample with its status, and returns it as the server has it.
fn store(client: &ApiClient) -> Value {
    let raw = untyped::<Gadget>(client);
    raw.create(full()).field_validation("Strict").call().unwrap();
    let stored = raw.patch_status("full", json!({"status": full()["status"]})).call().unwrap();
    assert_eq!([&stored["spec"], &stored["status"]], [&full()["spec"], &full()["status"]]);
    stored
}

#[test]
fn reading_and_replacing_changes_nothing() {
    let plane = ControlPlane::shared();
    let client = plane.client();
    let definitions = install(&client, "gadgets");
    assert_eq!(
        generate(&definitions).unwrap(),
        fs::read_to_string(repository("codegen/tests/generated/gadgets.rs")).unwrap()
    );

    let (stored, gadgets) = (store(&client), Resources::<Gadget>::new(&client));
    let mut gadget = gadgets.read("full").call().unwrap();
    assert_eq!(json!(gadget), stored);
    // The same resource version: the server saw no change.
    assert_eq!(json!(gadgets.replace("full", &gadget).call().unwrap()), stored);
    assert_eq!(json!(gadgets.replace_status("full", &gadget).call().unwrap()), stored);

    let informer = SharedInformer::new(gadgets.list());
    informer.start().unwrap();
    informer.wait_for_sync(PATIENCE).unwrap();
    assert_eq!(informer.cache().len(), 1);
    let mut watch =
        gadgets.list().resource_version(gadget.metadata().resource_version()).timeout_seconds(180).watch();

    gadget.spec_mut().dns_names_mut().push("b.example".into());
    gadgets.replace("full", &gadget).call().unwrap();
    let WatchEvent::Modified(changed) = watch.next().unwrap().unwrap() else { panic!("no change") };
    let mut expected = stored["spec"].clone();
    expected["dnsNames"] = json!(["a.example", "b.example"]);
    assert_eq!(json!(changed.spec()), expected);

    gadgets.patch("full", json!({"spec": {"replicas": 3_000_000_000_u32}})).call().unwrap();
    let ready = gadgets.read("full").wait_until(PATIENCE, utils::condition("Ready")).unwrap();
    assert_eq!(json!(ready)["spec"]["replicas"], 3_000_000_000_u32);
    let older = Resources::<v1beta1::Gadget>::new(&client).read("full").call().unwrap();
    assert_eq!(
        (older.api_version(), older.spec().issuer_ref().name()),
        ("codegen.example.com/v1beta1", "ca")
    );

    let note = Note::new().with_metadata(V1ObjectMeta::new().with_name("first")).with_spec(json!([1, null]));
    utils::apply_from_dict(&client, &note).call().unwrap();
    assert_eq!(Resources::<Note>::new(&client).read("first").call().unwrap().spec(), note.spec());
}

#[test]
fn odd_names_reach_the_server() {
    let plane = ControlPlane::shared();
    install(&plane.client(), "odd");
    let spec = odd::StringSpec2::new().with_type_2("a").with_3d("b").with_pod_ips_2("c").with_ref("d");
    let object = odd::String::new().with_metadata(V1ObjectMeta::new().with_name("odd")).with_spec(spec);
    Resources::<odd::String>::new(&plane.client()).create(object).field_validation("Strict").call().unwrap();
    let stored = plane.kubectl_json(&["get", "strings.v1.odd.example.com", "odd"]);
    let spec = json!({"type": "a", "3d": "b", "pod-ips": "c", "$ref": "d", "\"); compile_error!(\"x": ""});
    assert_eq!(stored["spec"], spec);
}

#[test]
fn a_generated_model_gives_a_definition_that_keeps_the_same_object() {
    let plane = ControlPlane::start();
    let client = plane.client();
    Definition::of::<Gadget>().install(&client).call().unwrap();
    let mut object = full();
    // A model does not know that its definition kept these.
    object["spec"]["extras"].as_object_mut().unwrap().remove("other");
    let gadget: Gadget = serde_json::from_value(object.clone()).unwrap();
    let created = Resources::<Gadget>::new(&client).create(gadget).field_validation("Strict").call().unwrap();
    assert_eq!(json!(created.spec()), object["spec"]);
}
