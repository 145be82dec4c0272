use super::{wire::*, *};

#[test]
fn a_create_assigns_identity_and_a_read_returns_it() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let given =
        json!({"name": "a", "uid": "mine", "creationTimestamp": "2001-01-01T00:00:00Z", "labels": {}});
    let created = maps.create(json!({"metadata": given, "data": {"k": "v"}, "binaryData": null}));
    assert_eq!(created.code, 201);
    let (object, metadata) = (&created.body, &created.body["metadata"]);
    assert_eq!((&object["apiVersion"], &object["kind"]), (&json!("v1"), &json!("ConfigMap")));
    assert_eq!(metadata["namespace"], subject.namespace);
    assert_eq!(metadata["uid"].as_str().unwrap().len(), 36);
    assert!(metadata["creationTimestamp"].as_str().unwrap() > "2020");
    assert!(metadata.get("labels").is_none() && metadata.get("generation").is_none());
    assert_eq!(maps.get("a").ok(), created.body);

    let taken = maps.create(named("a")).refused(409, "AlreadyExists");
    assert_eq!(taken["message"], r#"configmaps "a" already exists"#);
}

#[test]
fn generated_names_differ_and_fit() {
    let subject = Subject::new();
    let create = |prefix: &str| {
        let created = subject.config_maps().create(json!({"metadata": {"generateName": prefix}})).ok();
        created["metadata"]["name"].as_str().unwrap().to_owned()
    };
    let (first, second) = (create("job-"), create("job-"));
    assert!(first.starts_with("job-") && first.len() == 9 && first != second);
    assert_eq!(create(&"a".repeat(100)).len(), 63);
}

#[test]
fn what_is_missing_is_named() {
    let subject = Subject::new();
    let deployments = subject.deployments();
    let status = deployments.get("a").refused(404, "NotFound");
    assert_eq!(status["message"], r#"deployments.apps "a" not found"#);
    assert_eq!(status["details"], json!({"name": "a", "group": "apps", "kind": "deployments"}));
    deployments.put("a", deployment("a")).refused(404, "NotFound");
    deployments.patch("a", MERGE, json!({})).refused(404, "NotFound");
    deployments.delete("a").refused(404, "NotFound");

    let nowhere = subject.at("/api/v1/namespaces/nowhere/configmaps");
    let status = nowhere.create(named("a")).refused(404, "NotFound");
    assert_eq!(status["details"], json!({"name": "nowhere", "kind": "namespaces"}));
    assert_eq!(nowhere.list().ok()["items"], json!([]));
    subject.at("/apis/nothing.example.com/v1/things").list().refused(404, "");
    subject.config_maps().get("a/status").refused(404, "NotFound");
    subject.at("/api/v1/configmaps").create(named("a")).refused(405, "MethodNotAllowed");
    subject.config_maps().post("a", named("a")).refused(405, "MethodNotAllowed");
}

#[test]
fn bad_objects_are_refused() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    for invalid in [
        json!({}),
        named("Upper"),
        named("a/b"),
        named(&"a".repeat(254)),
        labelled("a", json!({"a b": "c"})),
        labelled("a", json!({"a": "not valid"})),
        json!({"metadata": {"name": "a", "annotations": {"a/b/c": ""}}}),
        json!({"metadata": {"name": "a", "annotations": {"a": "x".repeat(300_000)}}}),
        json!({"metadata": {"name": "a", "ownerReferences": [{"name": "b"}]}}),
    ] {
        maps.create(invalid).refused(422, "Invalid");
    }
    for undecodable in [
        json!([]),
        json!({"metadata": {"name": "a", "namespace": "other"}}),
        json!({"metadata": {"name": "a"}, "data": {"port": 80}}),
        json!({"metadata": {"name": "a"}, "binaryData": {"k": "not base64"}}),
        json!({"metadata": {"name": "a"}, "apiVersion": "v1", "kind": "Secret"}),
    ] {
        maps.create(undecodable).refused(400, "BadRequest");
    }
    maps.create(json!({"metadata": {"name": "a", "resourceVersion": "1"}})).refused(500, "");
    assert_eq!(maps.list().ok()["items"], json!([]));
}

#[test]
fn unknown_fields_are_dropped_or_refused() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let typo = json!({"metadata": {"name": "a", "lables": {}}});
    maps.with("fieldValidation", "Strict").create(typo.clone()).refused(400, "BadRequest");
    let created = maps.create(typo);
    assert_eq!(created.warnings, [r#"299 - "unknown field \"metadata.lables\"""#]);
    assert!(created.ok()["metadata"].get("lables").is_none());
    maps.with("fieldValidation", "Strict").patch("a", MERGE, json!({"x": 1})).refused(422, "Invalid");
    assert!(maps.with("fieldValidation", "Ignore").patch("a", MERGE, json!({"x": 1})).warnings.is_empty());
}

#[test]
fn a_replace_needs_the_current_version_or_none() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let mut first = maps.create(named("a")).ok();
    assert_eq!(version(&maps.put("a", first.clone()).ok()), version(&first), "nothing changed");

    first["data"] = json!({"k": "1"});
    let second = maps.put("a", first.clone()).ok();
    assert_ne!(version(&second), version(&first));
    maps.put("a", first.clone()).refused(409, "Conflict");

    let third = maps.put("a", named("a")).ok();
    assert_eq!((&third["data"], &third["metadata"]["uid"]), (&Value::Null, &first["metadata"]["uid"]));
    maps.put("a", named("b")).refused(400, "BadRequest");
    maps.put("a", json!({"metadata": {"name": "a", "uid": "other"}})).refused(409, "Conflict");
}

#[test]
fn generation_counts_changes_to_the_spec() {
    let subject = Subject::new();
    let deployments = subject.deployments();
    assert_eq!(deployments.create(deployment("a")).ok()["metadata"]["generation"], 1);
    for (name, patch, generation) in [
        ("a", json!({"metadata": {"labels": {"a": "b"}}}), 1),
        ("a", json!({"metadata": {"generation": 9}}), 1),
        ("a/status", json!({"status": {"replicas": 1}}), 1),
        ("a", json!({"spec": {"replicas": 3}}), 2),
        ("a", json!({"metadata": {"annotations": {"a": "b"}}}), 3),
    ] {
        assert_eq!(deployments.patch(name, MERGE, patch).ok()["metadata"]["generation"], generation);
    }
}

#[test]
fn a_dry_run_answers_but_changes_nothing() {
    let subject = Subject::new();
    let (maps, dry) = (subject.config_maps(), subject.config_maps().with("dryRun", "All"));
    let before = maps.create(named("a")).ok();
    assert!(dry.create(named("b")).ok()["metadata"].get("resourceVersion").is_none());
    dry.create(named("a")).refused(409, "AlreadyExists");
    assert_eq!(dry.put("a", labelled("a", json!({"k": "v"}))).ok()["metadata"]["labels"]["k"], "v");
    assert_eq!(dry.patch("a", MERGE, json!({"data": {"k": "v"}})).ok()["data"]["k"], "v");
    dry.delete("a").ok();
    maps.delete_with("a", json!({"dryRun": ["All"]})).ok();
    assert_eq!(names(&dry.delete("").ok()), ["a"]);
    maps.with("dryRun", "true").create(named("c")).refused(422, "Invalid");
    assert_eq!(names(&maps.list().ok()), ["a"]);
    assert_eq!(maps.get("a").ok(), before);
}

#[test]
fn string_data_is_folded_into_data() {
    let subject = Subject::new();
    let secrets = subject.collection("v1", "secrets");
    let secret =
        json!({"metadata": {"name": "a"}, "data": {"a": "eA==", "b": "eA=="}, "stringData": {"b": "é"}});
    let created = secrets.create(secret).ok();
    assert_eq!(
        (&created["data"], &created["stringData"]),
        (&json!({"a": "eA==", "b": "w6k="}), &Value::Null)
    );
    assert_eq!(
        secrets.patch("a", MERGE, json!({"stringData": {"a": "y"}, "immutable": true})).ok()["data"]["a"],
        "eQ=="
    );
    secrets.patch("a", MERGE, json!({"stringData": {"a": "z"}})).refused(422, "Invalid");
}

#[test]
fn events_are_served_in_both_groups() {
    let subject = Subject::new();
    let about = json!({"kind": "Pod", "name": "p", "namespace": subject.namespace});
    let event = json!({"metadata": {"name": "e"}, "involvedObject": about, "message": "hi", "count": 2});
    subject.collection("v1", "events").create(event).ok();
    let list = subject
        .collection("events.k8s.io/v1", "events")
        .with("fieldSelector", "regarding.name=p")
        .list()
        .ok();
    let event = &list["items"][0];
    assert_eq!(
        [&event["regarding"], &event["note"], &event["deprecatedCount"]],
        [&about, &json!("hi"), &json!(2)]
    );
}
