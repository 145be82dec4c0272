use super::{wire::*, *};

fn three(subject: &Subject) -> Collection {
    let maps = subject.config_maps();
    maps.create(labelled("c", json!({}))).ok();
    maps.create(labelled("a", json!({"app": "web", "n": "1", "example.com/e": ""}))).ok();
    maps.create(labelled("b", json!({"app": "db", "n": "20"}))).ok();
    maps
}

#[test]
fn a_list_is_sorted_and_its_items_are_untyped() {
    let subject = Subject::new();
    let list = three(&subject).list().ok();
    assert_eq!((list["kind"].as_str(), names(&list)), (Some("ConfigMapList"), vec!["a", "b", "c"]));
    assert!(list["items"][0].get("kind").is_none() && list["metadata"].get("continue").is_none());

    let here = format!("metadata.namespace={}", subject.namespace);
    assert_eq!(
        subject.at("/api/v1/configmaps").with("fieldSelector", &here).list().ok()["items"],
        list["items"]
    );
}

#[test]
fn a_list_states_its_kind_in_time_for_the_client_to_give_it_to_the_items() {
    let subject = Subject::new();
    three(&subject);
    let maps = kubernetes::dynamic::DynamicClient::new(&subject.client).find("configmaps").unwrap();
    let first = maps.in_namespace(&subject.namespace).list().iter().next().unwrap().unwrap();
    assert_eq!([&first["apiVersion"], &first["kind"]], ["v1", "ConfigMap"]);
}

#[test]
fn label_selectors() {
    let subject = Subject::new();
    let maps = three(&subject);
    for (selector, expected) in [
        ("app=web", "a"),
        (" app == web ", "a"),
        ("app!=web", "bc"),
        ("app", "ab"),
        ("!app", "c"),
        ("app in (web, db),n notin (1)", "b"),
        ("app in ()", ""),
        ("example.com/e=", "a"),
        ("n>1", "b"),
        ("n<20", "a"),
    ] {
        assert_eq!(names(&maps.with("labelSelector", selector).list().ok()).concat(), expected, "{selector}");
    }
    for malformed in ["app=a b", "app in web", "app in (web", "=web", "app,", "!app=web", "n>x", "é=a"] {
        maps.with("labelSelector", malformed).list().refused(400, "BadRequest");
    }
}

#[test]
fn field_selectors() {
    let subject = Subject::new();
    let pods = subject.pods();
    let mut placed = pod("b");
    placed["spec"]["nodeName"] = "n".into();
    pods.create(pod("a")).ok();
    pods.create(placed).ok();
    for (selector, expected) in [
        ("metadata.name=a", "a"),
        ("metadata.name!=a,", "b"),
        ("spec.nodeName==n", "b"),
        ("spec.nodeName=", "a"),
        ("status.phase=Pending,spec.hostNetwork=false", "ab"),
        (r"metadata.name=a\,b", ""),
    ] {
        assert_eq!(names(&pods.with("fieldSelector", selector).list().ok()).concat(), expected, "{selector}");
    }
    for malformed in ["metadata.name", "metadata.name=a=b", r"metadata.name=\a"] {
        pods.with("fieldSelector", malformed).list().refused(400, "BadRequest");
    }
    let status = pods.with("fieldSelector", "spec.hostname=a").list().refused(400, "BadRequest");
    assert_eq!(status["message"], "field label not supported: spec.hostname");
}

#[test]
fn pages_come_from_one_snapshot() {
    let subject = Subject::new();
    let maps = three(&subject);
    let first = maps.with("limit", "1").list().ok();
    assert_eq!((names(&first), &first["metadata"]["remainingItemCount"]), (vec!["a"], &json!(2)));

    maps.delete("b").ok();
    maps.create(named("bb")).ok();
    let next = maps.with("continue", first["metadata"]["continue"].as_str().unwrap());
    let rest = next.with("limit", "2").list().ok();
    assert_eq!(names(&rest), ["b", "c"]);
    assert_eq!(rest["metadata"], json!({"resourceVersion": version(&first)}));

    next.with("resourceVersion", version(&first)).list().refused(400, "BadRequest");
    maps.with("continue", "nonsense").list().refused(400, "BadRequest");
    let exact = maps.with("resourceVersionMatch", "Exact");
    assert_eq!(names(&exact.with("resourceVersion", version(&first)).list().ok()), ["a", "b", "c"]);
    exact.list().refused(422, "Invalid");

    let selected = maps.with("limit", "1").with("labelSelector", "!app").list().ok();
    assert_eq!((names(&selected), selected["metadata"].get("remainingItemCount")), (vec!["bb"], None));
}

#[test]
fn metadata_alone() {
    let subject = Subject::new();
    subject.config_maps().create(json!({"metadata": {"name": "a"}, "data": {"k": "v"}})).ok();
    let list =
        kubernetes::client::CoreV1Api::new(&subject.client).list_namespaced_config_map(&subject.namespace);
    let list: Value = list.metadata_only().call_as().unwrap();
    assert_eq!((list["kind"].as_str(), names(&list)), (Some("PartialObjectMetadataList"), vec!["a"]));
    assert!(list["items"][0].get("data").is_none());
}
