use std::time::Duration;

use kubernetes::{
    Value,
    chrono::{DateTime, Utc},
    client::*,
    dynamic::Resources,
    informer::SharedInformer,
    json,
    serde_json::{from_str, from_value},
    testing::FakeCluster,
    utils,
};

use crate::{gadgets::*, odd, path, released};

const FULL: &str = include_str!("../gadget.json");
const PATIENCE: Duration = Duration::from_secs(60);

fn full() -> Value {
    from_str(FULL).unwrap()
}

fn time(text: &str) -> DateTime<Utc> {
    text.parse().unwrap()
}

#[test]
fn getters_and_setters_are_those_of_a_built_in_model() {
    let mut gadget = Gadget::new().with_metadata(V1ObjectMeta::new().with_name("web"));
    assert_eq!((gadget.spec().issuer_ref().name(), gadget.spec().replicas()), ("", None));
    gadget.spec_mut().dns_names_mut().push("shop.example".into());
    gadget.spec_mut().issuer_ref_mut().type_ = Some("NewerThanTheDefinition".into());
    *gadget.spec_mut().resources_mut() = V1ResourceRequirements::new().with_limits([("cpu", "1")]);
    gadget.status_mut().conditions_mut().push(V1Condition::new().with_type("Ready"));
    let spec = json!({"dnsNames": ["shop.example"], "issuerRef": {"type": "NewerThanTheDefinition"}, "resources": {"limits": {"cpu": "1"}}});
    let status = json!({"conditions": [{"type": "Ready"}]});
    let expected = json!({"apiVersion": "codegen.example.com/v1", "kind": "Gadget", "metadata": {"name": "web"}, "spec": spec, "status": status});
    assert_eq!(json!(gadget), expected);
    assert_eq!(
        (gadget.kind(), Gadget::PLURAL, Gadget::NAMESPACED, Note::NAMESPACED),
        ("Gadget", "gadgets", true, false)
    );
    assert_eq!(
        [v1::Gadget::API_VERSION, v1beta1::Gadget::API_VERSION],
        ["codegen.example.com/v1", "codegen.example.com/v1beta1"]
    );
}

#[test]
fn an_object_is_written_back_as_it_came_with_its_unknown_fields() {
    let mut object = full();
    for pointer in
        ["", "/spec", "/spec/issuerRef", "/spec/mirrors/0", "/spec/peers/east", "/status/conditions/0"]
    {
        object.pointer_mut(pointer).unwrap()["newer"] = json!({"a": [1, null]});
    }
    assert_eq!(json!(from_str::<Gadget>(&object.to_string()).unwrap()), object);
    assert_eq!(json!(from_value::<Gadget>(object.clone()).unwrap().clone()), object);
}

#[test]
fn the_released_module_still_reads_and_writes() {
    let mut gadget: released::v1::Gadget = from_str(FULL).unwrap();
    assert_eq!(json!(gadget), full());
    assert_eq!((gadget.spec().issuer_ref().name(), gadget.spec().replicas()), ("ca", Some(0)));
    *gadget.spec_mut() =
        released::GadgetSpec::new().with_port(80).with_headers([("a", ["b"])]).with_dns_names(["c"]);
    assert_eq!(json!(gadget)["spec"], json!({"port": 80, "headers": {"a": ["b"]}, "dnsNames": ["c"]}));
}

#[test]
fn a_spelling_stays_until_its_value_changes() {
    let mut gadget: Gadget = from_str(FULL).unwrap();
    assert_eq!(gadget.spec().not_after(), Some(time("2030-01-02T01:04:05.678Z")));
    assert_eq!(gadget.spec().windows()[1], time("2030-01-02T02:04:05Z"));
    let spec = gadget.spec_mut();
    spec.not_after = Some(time("2031-01-01T00:00:00Z"));
    spec.resources_mut().limits_mut().insert("memory".into(), "2Gi".into());
    spec.ports_mut().push(443.into());
    let spec = json!(spec);
    assert_eq!(spec["notAfter"], "2031-01-01T00:00:00Z");
    assert_eq!(spec["resources"], json!({"limits": {"cpu": 1, "memory": "2Gi"}}));
    assert_eq!(spec["ports"], json!([80, "80", 3_000_000_000_u32, 443]));
}

#[test]
fn a_spelling_is_no_part_of_equality_or_of_a_built_in_object() {
    let spec = |time: &str| from_value::<GadgetSpec>(json!({"notAfter": time})).unwrap();
    assert_eq!(spec("2030-01-01T02:00:00+02:00"), spec("2030-01-01T00:00:00Z"));
    let alone: V1ResourceRequirements = from_value(json!({"limits": {"cpu": 1}})).unwrap();
    assert_eq!(json!(alone), json!({"limits": {"cpu": "1"}}));
}

#[test]
fn null_is_absent_unless_the_field_is_nullable() {
    let spec: GadgetSpec =
        from_value(json!({"size": null, "issuerRef": {}, "owner": null, "extras": null})).unwrap();
    assert_eq!((spec.size, spec.owner.as_ref()), (None, None));
    assert_eq!(json!(spec), json!({"issuerRef": {}, "owner": null, "extras": null}));
    assert_eq!(json!(spec.with_owner("me"))["owner"], "me");
}

#[test]
fn a_number_too_large_for_its_format_is_kept_aside() {
    let spec: GadgetSpec = from_value(json!({"replicas": 3_000_000_000_u32})).unwrap();
    assert_eq!((spec.replicas(), json!(spec)), (None, json!({"replicas": 3_000_000_000_u32})));
    assert_eq!(json!(spec.with_replicas(2)), json!({"replicas": 2}));
}

#[test]
fn an_error_names_the_path_and_not_the_value() {
    for (spec, expected) in [
        (json!({"mirrors": [{}, {"name": 7}]}), "spec.mirrors[1].name: expected a string, found a number"),
        (json!({"notAfter": "hunter2"}), "spec.notAfter: expected an RFC 3339 time, found other text"),
        (json!({"quotas": {"a": {"b": true}}}), "spec.quotas.a.b: expected a quantity, found a boolean"),
    ] {
        assert_eq!(from_value::<Gadget>(json!({"spec": spec})).unwrap_err().to_string(), expected);
    }
}

#[test]
fn debug_hides_a_password() {
    let spec = GadgetSpec::new().with_password("hunter2").with_size(1);
    assert_eq!(format!("{spec:?}"), "GadgetSpec { password: <hidden>, size: 1 }");
}

#[test]
fn odd_names_keep_their_wire_names() {
    let spec = json!({"type": "a", "3d": "b", "podIPs": "c", "pod-ips": "d", "new": "e", "$ref": "f", "aB": {"two": "g"}});
    let object: odd::String = from_value(json!({"spec": spec, "Kind": "h"})).unwrap();
    let typed = object.spec();
    let read = [
        typed.type_(),
        typed._3d(),
        typed.pod_ips(),
        typed.pod_ips_2(),
        typed.new_(),
        typed.ref_(),
        typed.a_b().two(),
        object.kind_2(),
    ];
    assert_eq!(read.concat(), "abcdefgh");
    assert_eq!(json!(typed), spec);
    assert_eq!(
        [odd::SelfKind::KIND, odd::KebabCase::KIND, odd::OtherExampleComDNS::KIND],
        ["Self", "kebab-case", "DNS"]
    );
}

#[test]
fn the_deepest_model_can_go_to_another_thread() {
    let nest = |inner: Value, _| json!({"a": inner});
    let fields = json!({"apiVersion": "odd.example.com/v1", "kind": "Deep", "records": (0..24).fold(json!("x"), nest)});
    let deep: odd::Deep = from_value(fields.clone()).unwrap();
    assert_eq!(std::thread::spawn(move || json!(deep.clone())).join().unwrap(), fields);
}

#[test]
fn models_work_with_the_fake_manifests_waits_and_informers() {
    let fake = FakeCluster::start().unwrap();
    fake.add_manifests(path("definitions/gadgets.yaml")).unwrap();
    let gadgets = Resources::<Gadget>::new(&fake.client());
    let informer = SharedInformer::new(gadgets.list());
    let named = |name: &str| Gadget::new().with_metadata(V1ObjectMeta::new().with_name(name));

    fake.add(named("added")).unwrap();
    utils::apply_from_dict(&fake.client(), named("applied")).call().unwrap();
    gadgets.patch("added", json!({"spec": {"size": 2}})).call().unwrap();
    gadgets.read("added").wait_until(PATIENCE, |gadget| gadget.spec().size() == Some(2)).unwrap();
    informer.start().unwrap();
    informer.wait_for_sync(PATIENCE).unwrap();
    assert_eq!(informer.cache().len(), 2);
}
