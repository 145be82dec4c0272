use super::{wire::*, *};

#[test]
fn json_and_merge_patches() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let created = maps.create(json!({"metadata": {"name": "a"}, "data": {"a": "1", "b": "2"}})).ok();
    assert_eq!(version(&maps.patch("a", MERGE, json!({"data": {"a": "1"}})).ok()), version(&created));
    assert_eq!(
        maps.patch("a", MERGE, json!({"data": {"a": null, "c": "3"}})).ok()["data"],
        json!({"b": "2", "c": "3"})
    );
    let rename = json!([{"op": "move", "from": "/data/b", "path": "/data/d"}]);
    assert_eq!(maps.patch("a", JSON, rename).ok()["data"], json!({"c": "3", "d": "2"}));

    maps.patch("a", JSON, json!([{"op": "test", "path": "/data/c", "value": "4"}])).refused(422, "Invalid");
    maps.patch("a", JSON, json!([{"op": "test", "path": "/data/z", "value": null}])).ok();
    for path in ["/data/c", "/absent/z"] {
        maps.patch("a", JSON, json!([{"op": "test", "path": path, "value": null}])).refused(422, "Invalid");
    }
    maps.patch("a", JSON, json!([{"op": "remove", "path": "/data/z"}])).refused(422, "Invalid");
    maps.patch("a", JSON, json!({})).refused(400, "BadRequest");
    maps.patch("a", MERGE, json!([])).refused(400, "BadRequest");
    maps.patch("a", MERGE, json!({"data": {"a": 1}})).refused(422, "Invalid");
    maps.patch("a", MERGE, named("b")).refused(400, "BadRequest");
    maps.patch("a", MERGE, json!({"metadata": {"uid": "other"}})).refused(422, "Invalid");
    maps.patch("a", MERGE, json!({"metadata": {"resourceVersion": version(&created)}}))
        .refused(409, "Conflict");
    maps.patch("a", "application/json", json!({})).refused(415, "UnsupportedMediaType");
    maps.with("force", "false").patch("a", MERGE, json!({})).refused(422, "Invalid");
}

fn containers(deployment: &Value) -> String {
    let containers = &deployment["spec"]["template"]["spec"]["containers"];
    let pairs = each(containers, "/name").into_iter().zip(each(containers, "/image"));
    pairs.map(|(name, image)| format!("{name}={image}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_strategic_merge_matches_list_items_by_key() {
    let subject = Subject::new();
    subject.deployments().create(deployment("a")).ok();
    let dry = subject.deployments().with("dryRun", "All");
    let patch = |spec: Value| dry.patch("a", STRATEGIC, json!({"spec": {"template": {"spec": spec}}}));
    let (a, b, c) = (json!({"name": "a"}), json!({"name": "b"}), json!({"name": "c", "image": "c"}));
    for (spec, expected) in [
        (json!({"containers": [{"name": "b", "image": "new"}]}), "a=a b=new"),
        (json!({"containers": [c]}), "c=c a=a b=b"),
        (json!({"containers": [b, c]}), "a=a b=b c=c"),
        (json!({"containers": [b, a]}), "b=b a=a"),
        (json!({"containers": [{"name": "a", "$patch": "delete"}]}), "b=b"),
        (json!({"containers": [c, {"$patch": "replace"}]}), "c=c"),
        (json!({"containers": [c], "$patch": "replace"}), "c=c"),
        (json!({"$setElementOrder/containers": [b, a]}), "b=b a=a"),
        (json!({"$setElementOrder/containers": [a, {"name": "c"}, b], "containers": [c]}), "a=a c=c b=b"),
    ] {
        assert_eq!(containers(&patch(spec.clone()).ok()), expected, "{spec}");
    }
    patch(json!({"containers": [{"image": "nameless"}]})).refused(500, "");
    patch(json!({"$patch": "shuffle"})).refused(500, "");
}

#[test]
fn strategic_directives_on_objects_and_scalars() {
    let subject = Subject::new();
    let deployments = subject.deployments();
    let mut object = deployment("a");
    object["metadata"] = json!({"name": "a", "labels": {"a": "1"}, "finalizers": ["x.io/a", "x.io/b"]});
    object["spec"]["strategy"] = json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}});
    deployments.create(object).ok();
    let patch = |patch| deployments.patch("a", STRATEGIC, patch).ok();
    let metadata = |change: Value| patch(json!({"metadata": change}))["metadata"].clone();

    assert_eq!(
        metadata(json!({"finalizers": ["x.io/c"]}))["finalizers"],
        json!(["x.io/c", "x.io/a", "x.io/b"])
    );
    let removal = json!({"$deleteFromPrimitiveList/finalizers": ["x.io/a"]});
    assert_eq!(metadata(removal)["finalizers"], json!(["x.io/c", "x.io/b"]));
    assert_eq!(metadata(json!({"labels": {"$patch": "replace", "b": "2"}}))["labels"], json!({"b": "2"}));
    assert_eq!(metadata(json!({"labels": {"$patch": "delete"}}))["labels"], Value::Null);
    let recreate = json!({"spec": {"strategy": {"$retainKeys": ["type"], "type": "Recreate"}}});
    assert_eq!(patch(recreate)["spec"]["strategy"], json!({"type": "Recreate"}));
}

fn config_map(data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": data})
}

#[test]
fn an_apply_removes_what_its_manager_stopped_sending() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let apply = |manager, data| maps.with("fieldManager", manager).patch("a", APPLY, config_map(data));
    let mine = json!({"mine": "1", "shared": "2", "taken": "3", "kept": "4"});
    let created = apply("me", mine.clone());
    assert_eq!(created.code, 201);
    let again = apply("me", mine);
    assert_eq!((again.code, version(&again.body)), (200, version(&created.body)));

    apply("you", json!({"shared": "2", "yours": "5"})).ok();
    maps.patch("a", MERGE, json!({"data": {"taken": "6"}})).ok();
    let left = json!({"kept": "4", "shared": "2", "taken": "6", "yours": "5"});
    assert_eq!(apply("me", json!({"kept": "4"})).ok()["data"], left);
    assert_eq!(apply("you", json!({})).ok()["data"], json!({"kept": "4", "taken": "6"}));
}

#[test]
fn a_field_stays_with_whoever_changed_it_last_even_at_its_old_value() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let apply = |manager, data| {
        maps.with("fieldManager", manager).with("force", "true").patch("a", APPLY, config_map(data)).ok()
    };
    apply("me", json!({"forced": "1", "patched": "1"}));
    for value in ["2", "1"] {
        apply("you", json!({ "forced": value }));
        maps.patch("a", MERGE, json!({"data": {"patched": value}})).ok();
    }
    assert_eq!(apply("you", json!({}))["data"], json!({"patched": "1"}));
    assert_eq!(apply("me", json!({}))["data"], json!({"patched": "1"}));
}

#[test]
fn an_apply_merges_lists_by_key() {
    let subject = Subject::new();
    let apply =
        |manager, object| subject.deployments().with("fieldManager", manager).patch("a", APPLY, object).ok();
    let mut mine = deployment("a");
    apply("me", mine.clone());
    let mut sidecar = deployment("a");
    sidecar["spec"] = json!({"template": {"spec": {"containers": [{"name": "c", "image": "c"}]}}});
    assert_eq!(containers(&apply("you", sidecar)), "a=a b=b c=c");
    mine["spec"]["template"]["spec"]["containers"] = json!([{"name": "b", "image": "new"}]);
    assert_eq!(containers(&apply("me", mine)), "b=new c=c");
}

#[test]
fn bad_applies_are_refused() {
    let subject = Subject::new();
    subject.config_maps().patch("a", APPLY, config_map(json!({}))).refused(422, "Invalid");
    let maps = subject.config_maps().with("fieldManager", "me");
    maps.patch("a", APPLY, named("a")).refused(400, "BadRequest");
    maps.patch("b", APPLY, config_map(json!({}))).refused(400, "BadRequest");
    maps.patch("a", APPLY, json!({"apiVersion": "v1", "kind": "ConfigMap"})).refused(400, "BadRequest");
    let mut object = config_map(json!({}));
    object["typo"] = 1.into();
    maps.patch("a", APPLY, object).refused(500, "");
    let mut object = config_map(json!({}));
    object["metadata"]["managedFields"] = json!([{"manager": "me"}]);
    maps.patch("a", APPLY, object).refused(400, "BadRequest");
}
