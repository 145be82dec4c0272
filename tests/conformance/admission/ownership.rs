//! Field ownership.

use kubernetes::{Value, json};

use crate::suite::{wire::*, *};

fn settings(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data})
}

fn apply(collection: &Collection, manager: &str, body: Value) -> Answer {
    let name = body["metadata"]["name"].as_str().unwrap().to_owned();
    collection.with("fieldManager", manager).patch(&name, APPLY, body)
}

fn fields_of<'a>(object: &'a Value, manager: &str) -> &'a Value {
    let mut entries = object["metadata"]["managedFields"].as_array().unwrap().iter();
    entries.find(|entry| entry["manager"] == manager).map_or(&Value::Null, |entry| &entry["fieldsV1"])
}

#[test]
fn another_managers_field_is_a_conflict_until_it_is_forced() {
    let subject = Subject::new();
    let at = subject.config_maps();
    apply(&at, "one", settings(json!({"a": "1", "b": "1"}))).ok();
    let status = apply(&at, "two", settings(json!({"a": "2"}))).refused(409, "Conflict");
    assert_eq!(status["message"], r#"Apply failed with 1 conflict: conflict with "one": .data.a"#);
    let cause =
        json!({"reason": "FieldManagerConflict", "message": r#"conflict with "one""#, "field": ".data.a"});
    assert_eq!(status["details"]["causes"], json!([cause]));

    let forced = apply(&at.with("force", "true"), "two", settings(json!({"a": "2"}))).ok();
    assert_eq!(fields_of(&forced, "one"), &json!({"f:data": {"f:b": {}}}));
    assert_eq!(fields_of(&forced, "two"), &json!({"f:data": {"f:a": {}}}));
}

#[test]
fn a_shared_field_goes_with_its_last_manager() {
    let subject = Subject::new();
    let at = subject.config_maps();
    ["one", "two"].iter().for_each(|manager| drop(apply(&at, manager, settings(json!({"a": "1"}))).ok()));
    assert_eq!(apply(&at, "one", settings(json!({"b": "1"}))).ok()["data"], json!({"a": "1", "b": "1"}));
    assert_eq!(apply(&at, "two", settings(Value::Null)).ok()["data"], json!({"b": "1"}));
}

#[test]
fn an_update_takes_what_it_changes_in_the_name_of_its_client() {
    let subject = Subject::new();
    let at = subject.config_maps();
    let applied = apply(&at, "one", settings(json!({"a": "1", "b": "1"}))).ok();
    assert_eq!(apply(&at, "one", settings(json!({"a": "1", "b": "1"}))).ok(), applied);
    at.patch("a", MERGE, json!({"data": {"a": "2", "b": "2"}})).ok();
    let status = apply(&at, "one", settings(json!({"a": "1", "b": "1"}))).refused(409, "Conflict");
    let expected = "Apply failed with 2 conflicts: conflicts with \"kubernetes-blocking\" using v1:\n- .data.a\n- .data.b";
    assert_eq!(status["message"], expected);
}

#[test]
fn lists_merge_by_their_keys_and_a_scale_takes_the_replicas() {
    let subject = Subject::new();
    let at = subject.deployments();
    apply(&at, "one", deployment("web")).ok();
    let with = |container| {
        let spec = json!({"template": {"spec": {"containers": [container]}}});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
    };
    let merged = apply(&at, "two", with(json!({"name": "c", "image": "c"}))).ok();
    assert_eq!(each(&merged["spec"]["template"]["spec"]["containers"], "/name"), ["a", "b", "c"]);
    let status = apply(&at, "two", with(json!({"name": "a", "image": "c"}))).refused(409, "Conflict");
    assert_eq!(status["details"]["causes"][0]["field"], r#".spec.template.spec.containers[name="a"].image"#);
    let mut twice = deployment("web");
    twice["spec"]["template"]["spec"]["containers"][1]["name"] = "a".into();
    apply(&at, "one", twice).refused(500, "");

    at.with("fieldManager", "scaler").patch("web/scale", MERGE, json!({"spec": {"replicas": 5}})).ok();
    let status = apply(&at, "one", deployment("web")).refused(409, "Conflict");
    let expected = r#"conflict with "scaler" with subresource "scale" using apps/v1"#;
    assert_eq!(status["details"]["causes"][0]["message"], expected);
}

#[test]
fn a_client_can_rewrite_the_managers_or_clear_them() {
    let subject = Subject::new();
    let at = subject.config_maps();
    apply(&at, "one", settings(json!({"a": "1"}))).ok();
    at.patch(
        "a",
        JSON,
        json!([{"op": "replace", "path": "/metadata/managedFields/0/manager", "value": "two"}]),
    )
    .ok();
    apply(&at, "two", settings(json!({"a": "2"}))).ok();

    let cleared = at.patch("a", MERGE, json!({"metadata": {"managedFields": [{}]}})).ok();
    assert_eq!(cleared["metadata"]["managedFields"], Value::Null);
    let status = apply(&at, "two", settings(json!({"a": "3"}))).refused(409, "Conflict");
    assert_eq!(status["details"]["causes"][0]["message"], r#"conflict with "before-first-apply" using v1"#);
}

#[test]
fn kubectl_takes_over_what_it_last_applied_on_the_client() {
    const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
    let subject = Subject::new();
    let (at, mut body) = (subject.config_maps(), settings(json!({"a": "1", "b": "1"})));
    body["metadata"]["annotations"] = json!({LAST_APPLIED: body.to_string()});
    at.with("fieldManager", "kubectl-client-side-apply").create(body).ok();
    at.patch("a", MERGE, json!({"data": {"b": "edited"}})).ok();

    apply(&at, "other", settings(json!({"a": "2"}))).refused(409, "Conflict");
    let status = apply(&at, "kubectl", settings(json!({"a": "2", "b": "2"}))).refused(409, "Conflict");
    assert_eq!(each(&status["details"]["causes"], "/field"), [".data.b"]);
    let applied = apply(&at, "kubectl", settings(json!({"a": "2"}))).ok();
    let noted = applied["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap();
    assert_eq!(kubernetes::serde_json::from_str::<Value>(noted).unwrap(), settings(json!({"a": "2"})));
}
