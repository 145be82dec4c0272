use std::{
    io::{BufRead, BufReader},
    sync::mpsc,
    thread,
};

use kubernetes::{
    dynamic::DynamicClient,
    informer::{Event, SharedInformer},
    serde_json,
    utils::condition,
};

use super::*;

fn raw_watch(fake: &FakeCluster, target: &str) -> impl Iterator<Item = std::io::Result<Value>> + use<> {
    let body =
        DynamicClient::new(&fake.client()).request("GET", target).query("watch", "true").call_raw().unwrap();
    BufReader::new(body).lines().map(|line| line.map(|line| serde_json::from_str(&line).unwrap()))
}

#[test]
fn a_cut_breaks_the_stream_before_any_later_event() {
    let (fake, _) = start();
    let mut watch = raw_watch(&fake, "/api/v1/pods");
    fake.expire_versions();
    fake.add(object("Pod", "seen")).unwrap();
    assert_eq!(watch.next().unwrap().unwrap()["object"]["metadata"]["name"], "seen");
    fake.cut_watches();
    fake.add(object("Pod", "unseen")).unwrap();
    watch.next().unwrap().unwrap_err();
}

#[test]
fn expired_versions_and_tokens_answer_410() {
    let (fake, v1) = start();
    for name in ["a", "b"] {
        fake.add(object("Pod", name)).unwrap();
    }
    let pods = v1.list_namespaced_pod("default").limit(1);
    let page = pods.clone().call().unwrap();
    fake.expire_versions();

    let from_page = format!("/api/v1/pods?resourceVersion={}", page.metadata().resource_version());
    let events: Vec<_> = raw_watch(&fake, &from_page).map(Result::unwrap).collect();
    assert_eq!(
        (events.len(), &events[0]["type"], &events[0]["object"]["code"]),
        (1, &json!("ERROR"), &json!(410))
    );
    let error = pods.clone().continue_(page.metadata().continue_()).call().unwrap_err();
    assert_eq!(error.reason(), Some("Expired"));
    let resumed = pods.continue_(error.api_status().unwrap().metadata().continue_()).call().unwrap();
    assert_eq!(resumed.items()[0].metadata().name(), "b");
}

#[test]
fn only_so_many_changes_are_remembered() {
    let (fake, _) = start();
    for _ in 0..10_002 {
        fake.add(object("Node", "a")).unwrap();
    }
    let first = |version| {
        raw_watch(&fake, &format!("/api/v1/nodes?resourceVersion={version}")).next().unwrap().unwrap()
    };
    assert_eq!([&first(2)["type"], &first(3)["type"]], ["ERROR", "MODIFIED"]);
}

#[test]
fn initial_events_end_with_a_bookmark() {
    let (fake, _) = start();
    let query = "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true";
    let events: Vec<_> =
        raw_watch(&fake, &format!("/api/v1/namespaces?{query}")).take(2).map(Result::unwrap).collect();
    assert_eq!([&events[0]["type"], &events[1]["type"]], ["ADDED", "BOOKMARK"]);
    assert_eq!(events[1]["object"]["metadata"]["annotations"]["k8s.io/initial-events-end"], "true");
}

#[test]
fn an_informer_catches_up_on_what_it_missed() {
    let (fake, v1) = start();
    fake.add(object("Pod", "old")).unwrap();
    let (informer, (sender, events)) =
        (SharedInformer::new(v1.list_namespaced_pod("default")), mpsc::channel());
    informer.add_event_handler(move |event| sender.send(event).unwrap_or_default()).unwrap();
    informer.start().unwrap();
    await_actions(&fake, "watch", 1);

    fake.expire_versions();
    fake.cut_watches();
    fake.add(object("Pod", "new")).unwrap();
    let events = std::iter::repeat_with(|| events.recv_timeout(PATIENCE).unwrap());
    events.filter(|event| matches!(event, Event::Added(_))).nth(1);
    assert_eq!(informer.cache().len(), 2);
    assert_eq!(fake.actions().iter().filter(|action| action.verb == "list").count(), 2);
}

#[test]
fn waits_see_what_a_test_does_in_a_controllers_place() {
    let (fake, v1) = start();
    let mut pod = fake.add(object("Pod", "web")).unwrap();
    let read = v1.read_namespaced_pod("web", "default");
    thread::scope(|scope| {
        scope.spawn(|| {
            read.clone().wait_until(PATIENCE, condition("Ready")).unwrap();
            read.clone().wait_deleted(PATIENCE).unwrap();
        });
        await_actions(&fake, "watch", 1);
        pod["status"]["conditions"] = json!([{"type": "Ready", "status": "True"}]);
        fake.add(pod).unwrap();
        await_actions(&fake, "watch", 2);
        v1.delete_namespaced_pod("web", "default").call().unwrap();
    });
}

#[test]
fn a_watch_ends_when_its_kind_goes() {
    let (fake, _) = start();
    fake.add_crd("example.com/v1", "Backup", "backups").unwrap();
    fake.add(json!({"apiVersion": "example.com/v1", "kind": "Backup", "metadata": {"name": "a"}})).unwrap();
    let watch = raw_watch(&fake, "/apis/example.com/v1/backups");
    DynamicClient::new(&fake.client()).find("crd").unwrap().delete("backups.example.com").call().unwrap();
    assert_eq!(watch.map(|event| event.unwrap()["type"].clone()).collect::<Vec<_>>(), ["ADDED", "DELETED"]);
}
