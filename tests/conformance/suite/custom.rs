use super::{wire::*, *};

const DEFINITIONS: &str = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

fn group(subject: &Subject) -> String {
    format!("{}.example.com", subject.namespace)
}

fn definition(subject: &Subject) -> Value {
    let rule = json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "string"}}});
    let version = |name: &str| {
        json!({
            "name": name,
            "served": true,
            "storage": name == "v1",
            "selectableFields": [{"jsonPath": ".spec.colour"}],
            "subresources": {
                "status": {},
                "scale": {"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"},
            },
            "schema": {"openAPIV3Schema": {"type": "object", "properties": {
                "spec": {"type": "object", "properties": {
                    "colour": {"type": "string"},
                    "size": {"type": "integer"},
                    "rules": {"type": "array", "items": rule, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["id"]},
                }},
                "status": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
            }}},
        })
    };
    json!({"metadata": {"name": format!("widgets.{}", group(subject))}, "spec": {
        "group": group(subject),
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets", "shortNames": ["wd"]},
        "versions": [version("v1beta1"), version("v1")],
    }})
}

fn install(subject: &Subject) -> Collection {
    subject.at(DEFINITIONS).create(definition(subject)).ok();
    let widgets = subject.collection(&format!("{}/v1", group(subject)), "widgets");
    eventually(|| (widgets.list().code == 200).then_some(()));
    widgets
}

fn widget(subject: &Subject, spec: Value) -> Value {
    json!({"apiVersion": format!("{}/v1", group(subject)), "kind": "Widget", "metadata": {"name": "a"}, "spec": spec})
}

#[test]
fn a_kind_is_served_while_its_definition_exists() {
    let subject = Subject::new();
    let mut misnamed = definition(&subject);
    misnamed["metadata"]["name"] = "other.example.com".into();
    subject.at(DEFINITIONS).create(misnamed).refused(422, "Invalid");

    let widgets = install(&subject);
    let discovered =
        |path: String| eventually(|| Some(subject.at(&path).list()).filter(|answer| answer.code == 200)).body;
    assert_eq!(
        each(&discovered(format!("/apis/{}", group(&subject)))["versions"], "/version"),
        ["v1", "v1beta1"]
    );
    let resources = discovered(format!("/apis/{}/v1", group(&subject)))["resources"].clone();
    assert_eq!(
        (&resources[0]["singularName"], &resources[0]["shortNames"]),
        (&json!("widget"), &json!(["wd"]))
    );

    widgets.create(widget(&subject, json!({}))).ok();
    let name = format!("widgets.{}", group(&subject));
    assert!(subject.at(DEFINITIONS).delete(&name).ok()["metadata"]["deletionTimestamp"].is_string());
    eventually(|| {
        (subject.at(DEFINITIONS).get(&name).code == 404 && widgets.list().code == 404).then_some(())
    });
    assert_eq!(install(&subject).list().ok()["items"], json!([]));
}

#[test]
fn custom_objects_differ_from_built_in_ones() {
    let subject = Subject::new();
    let widgets = install(&subject);
    widgets.create(named("a")).refused(400, "BadRequest");
    let created = widgets.create(widget(&subject, json!({"colour": "red", "size": null, "typo": 1})));
    assert_eq!(created.warnings, [r#"299 - "unknown field \"spec.typo\"""#]);
    assert_eq!(
        (&created.body["spec"], &created.body["metadata"]["generation"]),
        (&json!({"colour": "red"}), &json!(1))
    );

    let list = widgets.with("fieldSelector", "spec.colour=red").list().ok();
    assert_eq!((&list["items"], &list["metadata"]["continue"]), (&json!([created.body]), &json!("")));
    widgets.with("fieldSelector", "spec.size=1").list().refused(400, "BadRequest");
    widgets.put("a", widget(&subject, json!({}))).refused(422, "Invalid");
    widgets.patch("a", STRATEGIC, json!({})).refused(415, "UnsupportedMediaType");

    let older = format!("{}/v1beta1", group(&subject));
    assert_eq!(subject.collection(&older, "widgets").get("a").ok()["apiVersion"], older);
}

#[test]
fn custom_status_and_scale() {
    let subject = Subject::new();
    let widgets = install(&subject);
    widgets.create(widget(&subject, json!({"size": 1}))).ok();
    let patch = json!({"metadata": {"labels": {"a": "b"}}, "spec": {"size": 5}, "status": {"size": 2}});
    assert!(widgets.patch("a/status", MERGE, patch).ok()["metadata"].get("labels").is_none());
    let scale = widgets.patch("a/scale", MERGE, json!({"spec": {"replicas": 3}})).ok();
    assert_eq!((&scale["spec"], &scale["status"]), (&json!({"replicas": 3}), &json!({"replicas": 2})));
    let scaled = widgets.get("a").ok();
    assert_eq!((&scaled["spec"], &scaled["metadata"]["generation"]), (&json!({"size": 3}), &json!(2)));
}

#[test]
fn an_apply_follows_the_list_types_of_the_schema() {
    let subject = Subject::new();
    let widgets = install(&subject);
    let apply =
        |manager, spec| widgets.with("fieldManager", manager).patch("a", APPLY, widget(&subject, spec)).ok();
    apply("me", json!({"colour": "red", "rules": [{"id": "a"}]}));
    assert_eq!(
        apply("you", json!({"rules": [{"id": "b"}]}))["spec"]["rules"],
        json!([{"id": "a"}, {"id": "b"}])
    );
    assert_eq!(apply("me", json!({"size": 1}))["spec"], json!({"size": 1, "rules": [{"id": "b"}]}));
}
