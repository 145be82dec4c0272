use super::{wire::*, *};

#[test]
fn the_reply_is_a_status_or_the_object() {
    let subject = Subject::new();
    let uid = subject.config_maps().create(named("a")).ok()["metadata"]["uid"].clone();
    let status = subject.config_maps().delete("a").ok();
    assert_eq!(status["status"], "Success");
    assert_eq!(status["details"], json!({"name": "a", "kind": "configmaps", "uid": uid}));

    let pods = subject.pods();
    pods.create(pod("a")).ok();
    assert!(pods.delete("a").ok()["metadata"]["deletionTimestamp"].is_string());
    pods.get("a").refused(404, "NotFound");
}

#[test]
fn preconditions_guard_a_delete() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let metadata = maps.create(named("a")).ok()["metadata"].clone();
    for field in ["uid", "resourceVersion"] {
        maps.delete_with("a", json!({"preconditions": {field: "1"}})).refused(409, "Conflict");
    }
    maps.delete_with("a", json!({"propagationPolicy": "Soon"})).refused(422, "Invalid");
    // The body puts the query out of play.
    maps.with("dryRun", "All").delete_with("a", json!({"preconditions": {"uid": metadata["uid"]}})).ok();
    maps.get("a").refused(404, "NotFound");
}

#[test]
fn finalizers_hold_an_object() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let finalizers = |names: &[&str]| json!({"metadata": {"name": "a", "finalizers": names}});
    maps.create(finalizers(&["example.com/a", "example.com/b"])).ok();
    let marked = maps.delete("a").ok();
    assert!(marked["metadata"]["deletionTimestamp"].is_string());
    assert_eq!(maps.delete("a").ok(), marked);
    maps.create(named("a")).refused(409, "AlreadyExists");
    maps.patch("a", MERGE, finalizers(&["example.com/c"])).refused(422, "Invalid");

    let held = maps.put("a", finalizers(&["example.com/b"])).ok();
    assert_eq!(held["metadata"]["deletionTimestamp"], marked["metadata"]["deletionTimestamp"]);
    maps.patch("a", MERGE, finalizers(&[])).ok();
    maps.get("a").refused(404, "NotFound");
}

#[test]
fn a_propagation_policy_shows_as_a_finalizer() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    for (name, policy, finalizer) in [("a", "Orphan", "orphan"), ("b", "Foreground", "foregroundDeletion")] {
        maps.create(named(name)).ok();
        let marked = maps.with("propagationPolicy", policy).delete(name).ok();
        assert_eq!(marked["metadata"]["finalizers"], json!([finalizer]));
    }
}

#[test]
fn deleting_a_collection_follows_its_selector() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    for (name, app) in [("a", "web"), ("b", "db"), ("c", "web")] {
        maps.create(labelled(name, json!({"app": app}))).ok();
    }
    assert_eq!(names(&maps.with("labelSelector", "app=web").delete("").ok()), ["a", "c"]);
    assert_eq!(names(&maps.list().ok()), ["b"]);
}

#[test]
fn a_terminating_namespace_takes_nothing_new() {
    let subject = Subject::new();
    let (maps, namespaces) = (subject.config_maps(), subject.at("/api/v1/namespaces"));
    let active = namespaces.get(&subject.namespace).ok();
    assert_eq!(active["status"]["phase"], "Active");
    assert_eq!(active["metadata"]["labels"]["kubernetes.io/metadata.name"], subject.namespace);
    maps.create(json!({"metadata": {"name": "a", "finalizers": ["example.com/a"]}})).ok();
    assert_eq!(namespaces.delete(&subject.namespace).ok()["status"]["phase"], "Terminating");

    // The real server learns of it through a cache.
    let refusal = eventually(|| {
        Some(maps.with("dryRun", "All").create(named("b"))).filter(|answer| answer.code != 201)
    });
    assert_eq!(refusal.refused(403, "Forbidden")["details"]["causes"][0]["reason"], "NamespaceTerminating");
    namespaces.delete("default").refused(403, "Forbidden");
}
