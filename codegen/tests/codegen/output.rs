use kubernetes::{Value, json, serde_json::Map};
use kubernetes_codegen::{generate, read_definitions};

use crate::path;

fn definition(kind: &str, spec: Value) -> Value {
    let schema = json!({"openAPIV3Schema": object(json!({"spec": spec}))});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "things.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": kind, "plural": "things"},
            "scope": "Namespaced",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    })
}

fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

fn module(spec: Value) -> String {
    generate(&[definition("Thing", spec)]).unwrap()
}

#[test]
fn equal_schemas_share_a_type_that_each_kind_has_a_name_for() {
    let spec = |description: &str| object(json!({"name": {"type": "string", "description": description}}));
    let text = generate(&[definition("Second", spec("two")), definition("First", spec("one"))]).unwrap();
    assert!(
        text.contains("pub struct FirstSpec {") && text.contains("pub type SecondSpec = FirstSpec;"),
        "{text}"
    );
}

#[test]
fn schemas_that_allow_other_values_stay_apart() {
    let choice = |value: &str| object(json!({"mode": {"type": "string", "enum": [value]}}));
    let text = module(object(json!({"a": choice("On"), "b": choice("Off")})));
    assert!(text.contains("pub struct ThingSpecA {") && text.contains("pub struct ThingSpecB {"), "{text}");
    assert!(text.contains("One of `On`.") && text.contains("One of `Off`."), "{text}");
}

#[test]
fn a_built_in_model_is_used_only_where_it_loses_nothing() {
    let text = json!({"type": "string"});
    let condition = object(
        json!({"type": text, "status": text, "lastTransitionTime": {"type": "string", "format": "date-time"}}),
    );
    assert!(module(condition.clone()).contains("V1Condition"));
    for (pointer, key, value) in [
        ("/properties", "lastUpdateTime", text.clone()),
        ("/properties", "lastTransitionTime", text.clone()),
        ("/properties", "observedGeneration", json!({"type": "number"})),
        ("/properties/status", "nullable", json!(true)),
        ("/properties/status", "format", json!("password")),
        ("", "x-kubernetes-preserve-unknown-fields", json!(true)),
    ] {
        let mut changed = condition.clone();
        changed.pointer_mut(pointer).unwrap()[key] = value;
        assert!(!module(changed).contains("V1Condition"), "{key}");
    }
}

#[test]
fn a_v1beta1_definition_is_read() {
    let mut old = definition("Thing", Value::Null);
    old["apiVersion"] = "apiextensions.k8s.io/v1beta1".into();
    let schema =
        json!({"openAPIV3Schema": {"properties": {"spec": object(json!({"size": {"type": "integer"}}))}}});
    old["spec"] =
        json!({"group": "example.com", "names": old["spec"]["names"], "version": "v1", "validation": schema});
    assert_eq!(generate(&[old]).unwrap(), module(object(json!({"size": {"type": "integer"}}))));
}

#[test]
fn a_definition_that_cannot_be_addressed_is_refused_with_the_cause() {
    let whole = definition("Thing", json!({"type": "string"}));
    for (pointer, cause) in [
        ("/spec/group", "has no `spec.group`"),
        ("/spec/names/kind", "has no `spec.names.kind`"),
        ("/spec/scope", "needs a `spec.scope` of `Namespaced` or `Cluster`"),
        ("/spec/versions", "has no `spec.versions`"),
        ("/spec/versions/0/storage", "needs exactly one version with `storage: true`"),
    ] {
        let mut broken = whole.clone();
        broken.pointer_mut(pointer).unwrap().take();
        assert_eq!(
            generate(&[broken]).unwrap_err().to_string(),
            format!("the definition \"things.example.com\" {cause}")
        );
    }
    let other = definition("Thing", json!({"type": "integer"}));
    assert!(generate(&[whole, other]).unwrap_err().to_string().contains("is given twice"));
    assert!(generate(&[]).unwrap_err().to_string().contains("no CustomResourceDefinition"));
}

#[test]
fn any_value_in_a_definition_gives_a_module_or_an_error() {
    let whole = read_definitions(path("definitions/gadgets.yaml")).unwrap().remove(0);
    let values = [
        json!(null),
        json!(true),
        json!(1),
        json!(""),
        json!("object"),
        json!([]),
        json!([[]]),
        Map::new().into(),
    ];
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..300 {
        let mut changed = whole.clone();
        let mut place = &mut changed["spec"];
        for _ in 0..random.usize(1..12) {
            let size = place.as_object().map(Map::len).or(place.as_array().map(Vec::len)).unwrap_or(0);
            if size > 0 {
                place = match place {
                    Value::Object(map) => map.values_mut().nth(random.usize(..size)).unwrap(),
                    list => &mut list[random.usize(..size)],
                };
            }
        }
        *place = values[random.usize(..values.len())].clone();
        match generate(&[changed]) {
            Ok(text) => assert!(text.contains("#[kind(")),
            Err(error) => {
                assert!(error.to_string().starts_with("the definition \"gadgets.codegen.example.com\""))
            }
        }
    }
}
