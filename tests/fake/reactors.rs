use kubernetes::{Error, client::*, testing::Reaction, utils::retry_on_conflict};

use super::*;

#[test]
fn actions_record_each_request_but_never_print_its_body() {
    let (fake, v1) = start();
    let secret = json!({"metadata": {"name": "a"}, "stringData": {"k": "hunter2"}});
    v1.create_namespaced_secret("default", &secret).call().unwrap();
    v1.list_secret_for_all_namespaces().label_selector("a in (b)").call().unwrap();
    v1.read_namespace_status("missing").call().unwrap_err();
    v1.delete_collection_namespaced_secret("default").call().unwrap();
    VersionApi::new(&fake.client()).get_code().call().unwrap();
    let expected = [
        "create secrets default/a",
        "list secrets",
        "get namespaces/status missing",
        "deletecollection secrets default",
    ];
    assert_eq!(actions(&fake), expected);

    let recorded = fake.actions();
    assert_eq!((&recorded[0].body, recorded[1].parameter("labelSelector")), (&secret, Some("a in (b)")));
    assert!(!format!("{recorded:?}").contains("hunter2"));
    fake.clear_actions();
    assert_eq!(fake.actions(), []);
}

#[test]
fn the_newest_reactor_that_answers_wins() {
    let (fake, v1) = start();
    let read = |name| v1.read_namespaced_pod(name, "default").call();
    fake.react("*", "*", |_| Reaction::fail(403, "Forbidden", "no"));
    fake.react("get", "pods", |action| match action.name.as_str() {
        "canned" => Reaction::reply(object("Pod", "canned")),
        _ => Reaction::pass(),
    });
    fake.react_once("get", "pods", |_| Reaction::fail(409, "Conflict", "once"));
    assert!(read("canned").unwrap_err().is_conflict());
    assert_eq!(read("canned").unwrap().metadata().name(), "canned");
    assert!(read("other").unwrap_err().is_forbidden());

    let version = || VersionApi::new(&fake.client()).get_code().call();
    version().unwrap();
    fake.react("get", "/version", |_| Reaction::fail(401, "Unauthorized", "who?"));
    assert_eq!(version().unwrap_err().status(), Some(401));
    fake.clear_reactors();
    assert!(read("canned").unwrap_err().is_not_found());
}

#[test]
fn throttling_and_lost_connections() {
    let (fake, v1) = start();
    let create = || v1.create_namespaced_pod("default", object("Pod", "a")).call();
    fake.react_once("create", "pods", |_| Reaction::hang_up());
    assert!(matches!(create(), Err(Error::Connection(_))));
    fake.react_once("create", "pods", |_| {
        Reaction::fail(429, "TooManyRequests", "wait").with_header("Retry-After", "0")
    });
    create().unwrap();
    assert_eq!(fake.actions().len(), 3);
}

#[test]
fn a_reactor_can_race_the_code_under_test() {
    let (fake, v1) = start();
    fake.add(object("ConfigMap", "a")).unwrap();
    let rival = v1.clone();
    fake.react_once("update", "configmaps", move |_| {
        rival
            .replace_namespaced_config_map(
                "a",
                "default",
                json!({"metadata": {"name": "a"}, "data": {"theirs": ""}}),
            )
            .call()
            .unwrap();
        Reaction::pass()
    });
    let written = retry_on_conflict(|| {
        let mut config_map = v1.read_namespaced_config_map("a", "default").call()?;
        config_map.data_mut().insert("ours".into(), String::new());
        v1.replace_namespaced_config_map("a", "default", config_map).call()
    });
    assert_eq!(written.unwrap().data().keys().collect::<Vec<_>>(), ["ours", "theirs"]);
}

#[test]
fn a_panic_in_a_reactor_fails_only_its_request() {
    let (fake, v1) = start();
    fake.react_once("list", "nodes", |_| panic!("a failed assertion"));
    assert!(v1.list_node().call().unwrap_err().to_string().contains("the reactor for `list nodes` panicked"));
    v1.list_node().call().unwrap();
}

#[test]
#[should_panic(expected = "is not one of the verbs")]
fn a_reactor_that_could_never_match_is_refused() {
    start().0.react("read", "pods", |_| Reaction::pass());
}
