use cluster_tests::{Crd, client};
use kubernetes::{client::*, json};

use crate::{config_map, idle_pod, named, setup};

#[test]
fn the_reply_decides_between_status_and_object() {
    let (v1, ns) = setup();
    v1.create_namespaced_config_map(ns.name(), config_map("plain")).call().unwrap();
    let deleted = v1.delete_namespaced_config_map("plain", ns.name()).call().unwrap();
    assert!(matches!(&deleted, Deleted::Status(status) if status.status() == "Success"), "{deleted:?}");
    assert_eq!(v1.delete_namespaced_config_map("plain", ns.name()).call_optional().unwrap(), None);

    v1.create_namespaced_config_map(ns.name(), config_map("parent")).call().unwrap();
    let deleted =
        v1.delete_namespaced_config_map("parent", ns.name()).propagation_policy("Foreground").call().unwrap();
    assert!(
        matches!(&deleted, Deleted::Object(map) if map.metadata().deletion_timestamp().is_some()),
        "{deleted:?}"
    );

    v1.create_namespaced_service_account(ns.name(), V1ServiceAccount::new().with_metadata(named("a")))
        .call()
        .unwrap();
    let deleted = v1.delete_namespaced_service_account("a", ns.name()).call().unwrap();
    assert!(matches!(&deleted, Deleted::Object(account) if account.metadata().name() == "a"), "{deleted:?}");
}

#[test]
fn a_dry_run_deletes_nothing_with_or_without_a_body() {
    let (v1, ns) = setup();
    v1.create_namespaced_config_map(ns.name(), config_map("a")).call().unwrap();
    let one = v1.delete_namespaced_config_map("a", ns.name());
    one.clone().dry_run("All").call().unwrap();
    one.clone().dry_run("All").body(json!({})).call().unwrap();
    one.clone().body(V1DeleteOptions::new().with_grace_period_seconds(0)).dry_run("All").call().unwrap();
    one.body(V1DeleteOptions::new().with_dry_run(["All"])).propagation_policy("Background").call().unwrap();
    let all = v1.delete_collection_namespaced_config_map(ns.name()).dry_run("All");
    all.clone().call().unwrap();
    all.body(V1DeleteOptions::new()).call().unwrap();
    let kept = v1.read_namespaced_config_map("a", ns.name()).call().unwrap();
    assert_eq!(kept.metadata().deletion_timestamp(), None);
}

#[test]
fn custom_objects_take_delete_options_too() {
    let (_, ns) = setup();
    let (crd, custom) = (Crd::install(), CustomObjectsApi::new(&client()));
    let (group, ns) = (crd.group(), ns.name());
    custom
        .create_namespaced_custom_object(group, "v1", ns, "widgets", crd.widget("a", json!({})))
        .call()
        .unwrap();
    let delete = custom.delete_namespaced_custom_object(group, "v1", ns, "widgets", "a");
    delete.clone().dry_run("All").body(V1DeleteOptions::new()).call().unwrap();
    let other_uid = V1DeleteOptions::new().with_preconditions(V1Preconditions::new().with_uid("other"));
    assert!(delete.clone().body(other_uid).call().unwrap_err().is_conflict());
    assert!(matches!(delete.call().unwrap(), Deleted::Status(_)));
}

#[test]
fn a_body_does_not_cancel_the_propagation_policy() {
    let (v1, ns) = setup();
    v1.create_namespaced_config_map(ns.name(), config_map("a")).call().unwrap();
    let delete = v1.delete_namespaced_config_map("a", ns.name()).propagation_policy("Orphan").body(json!({}));
    let deleted = delete.call().unwrap();
    assert!(
        matches!(&deleted, Deleted::Object(map) if map.metadata().finalizers() == ["orphan"]),
        "{deleted:?}"
    );
}

#[test]
fn a_collections_delete_returns_its_list() {
    let (v1, ns) = setup();
    v1.create_namespaced_config_map(ns.name(), config_map("doomed")).call().unwrap();
    v1.create_namespaced_config_map(ns.name(), V1ConfigMap::new().with_metadata(named("kept")))
        .call()
        .unwrap();
    let delete = v1.delete_collection_namespaced_config_map(ns.name()).label_selector("test").body(json!({}));
    for expected in [vec!["doomed"], vec![]] {
        let Deleted::Object(list) = delete.clone().call().unwrap() else { panic!("expected a list") };
        assert_eq!(list.items().iter().map(|map| map.metadata().name()).collect::<Vec<_>>(), expected);
    }
    assert!(v1.read_namespaced_config_map("kept", ns.name()).call_optional().unwrap().is_some());
}

#[test]
fn eviction_and_binding_answer_with_a_status() {
    let (v1, ns) = setup();
    for name in ["evicted", "bound"] {
        v1.create_namespaced_pod(ns.name(), idle_pod(name)).call().unwrap();
    }
    let eviction = V1Eviction::new().with_metadata(named("evicted"));
    let reply =
        v1.create_namespaced_pod_eviction("evicted", ns.name(), eviction).call_with_http_info().unwrap();
    assert_eq!((reply.status, reply.data.status()), (201, "Success"));
    assert_eq!(v1.read_namespaced_pod("evicted", ns.name()).call_optional().unwrap(), None);

    let binding = V1Binding::new()
        .with_metadata(named("bound"))
        .with_target(V1ObjectReference::new().with_name("gone"));
    assert_eq!(
        v1.create_namespaced_pod_binding("bound", ns.name(), binding).call().unwrap().status(),
        "Success"
    );
}
