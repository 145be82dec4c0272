use super::{wire::*, *};

fn summary(event: &Value) -> String {
    format!("{} {}", event["type"].as_str().unwrap(), event["object"]["metadata"]["name"].as_str().unwrap())
}

#[test]
fn a_watch_replays_from_a_version_and_then_follows() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let start = maps.create(named("before")).ok();
    let created = maps.create(named("a")).ok();
    let mut watch = maps.with("resourceVersion", version(&start)).watch();
    assert_eq!(watch.next(), Some(json!({"type": "ADDED", "object": created})));

    maps.patch("a", MERGE, json!({})).ok();
    let patched = maps.patch("a", MERGE, json!({"data": {"k": "v"}})).ok();
    maps.delete("a").ok();
    assert_eq!(watch.next(), Some(json!({"type": "MODIFIED", "object": patched})));
    let deleted = watch.next().unwrap();
    assert_eq!((summary(&deleted), &deleted["object"]["data"]), ("DELETED a".into(), &patched["data"]));
    assert_ne!(version(&deleted["object"]), version(&patched));
}

#[test]
fn objects_enter_and_leave_a_selector() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    let from_now = maps.with("resourceVersion", version(&maps.list().ok()));
    let watch = from_now.with("labelSelector", "app=web").with("fieldSelector", "metadata.name!=b").watch();
    maps.create(labelled("b", json!({"app": "web"}))).ok();
    maps.create(named("a")).ok();
    for app in ["web", "db", "cache", "web"] {
        maps.patch("a", MERGE, labelled("a", json!({"app": app}))).ok();
    }
    let events: Vec<_> = watch.take(3).collect();
    assert_eq!(events.iter().map(summary).collect::<Vec<_>>(), ["ADDED a", "DELETED a", "ADDED a"]);
    assert_eq!(events[1]["object"]["metadata"]["labels"]["app"], "web");
}

#[test]
fn without_a_version_a_watch_starts_with_what_exists() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    maps.create(named("a")).ok();
    let mut watch = maps.watch();
    assert_eq!(summary(&watch.next().unwrap()), "ADDED a");
    maps.create(named("b")).ok();
    assert_eq!(summary(&watch.next().unwrap()), "ADDED b");
}

#[test]
fn a_watch_ends_at_its_timeout_and_refuses_bad_options() {
    let subject = Subject::new();
    let maps = subject.config_maps();
    assert_eq!(maps.with("timeoutSeconds", "1").watch().count(), 0);
    let watching = maps.with("watch", "true");
    watching.with("fieldSelector", "data.k=v").list().refused(400, "BadRequest");
    watching.with("sendInitialEvents", "true").list().refused(422, "Invalid");
    assert_eq!(watching.with("resourceVersion", "latest").list().code, 500);
}
