//! Where the fake treats a definition's schema otherwise than the real server does.

use kubernetes::{Result, Value, dynamic::DynamicClient, json, testing::FakeCluster};

/// A fake that serves `Widget`, whose `spec` has this schema.
fn serving(admission: bool, spec: Value) -> FakeCluster {
    let fake = FakeCluster::builder().admission(admission).start().unwrap();
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}],
        },
    });
    fake.add(definition).unwrap();
    fake
}

fn add(fake: &FakeCluster, spec: Value) -> Result<Value> {
    fake.add(
        json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec}),
    )
}

#[test]
fn without_admission_a_schema_only_prunes() {
    let one = json!({"type": "integer", "default": 1});
    let fake = serving(
        false,
        json!({
            "type": "object",
            "properties": {"size": one, "wrong": one, "map": {"type": "object", "additionalProperties": one}},
            "x-kubernetes-validations": [{"rule": "false"}],
        }),
    );
    add(&fake, json!({"wrong": "a", "map": {"k": null}})).unwrap();
    let read =
        DynamicClient::new(&fake.client()).request("GET", "/apis/example.com/v1/widgets/a").call().unwrap();
    assert_eq!(read["spec"], json!({"wrong": "a", "map": {}}));
}

#[test]
fn defaults_that_multiply_are_refused() {
    let doubled = |next, _| json!({"type": "array", "default": [{}, {}], "items": {"type": "object", "properties": {"next": next}}});
    let fake = serving(true, (0..35).fold(json!({"type": "string", "default": "a".repeat(1000)}), doubled));
    let error = add(&fake, Value::Null).unwrap_err().to_string();
    assert!(error.contains("too large with its defaults"), "{error}");
}

#[cfg(not(feature = "cel"))]
#[test]
fn a_rule_that_has_to_run_names_the_feature() {
    let ruled = |rule| json!({"type": "integer", "x-kubernetes-validations": [{"rule": rule}]});
    let fields = json!({"size": ruled("self > 0 || 'oldSelf' == ''"), "id": ruled("self == oldSelf")});
    let fake = serving(true, json!({"type": "object", "properties": fields}));

    let error = add(&fake, json!({"size": 1})).unwrap_err().to_string();
    assert!(
        ["does not implement", "spec.size", "feature `cel`"].iter().all(|part| error.contains(part)),
        "{error}"
    );
    // Neither rule applies: one field is absent, and the other has no old value.
    add(&fake, json!({"id": 1})).unwrap();
}
