use cluster_tests::{ControlPlane, Crd, Namespace, client, cluster};
use kubernetes::{Result, client::*, json};
use test_support::Direction;

use crate::{config_map, setup};

fn fill(v1: &CoreV1Api, ns: &Namespace, count: usize) -> Vec<String> {
    let names: Vec<String> = (0..count).map(|index| format!("map-{index:03}")).collect();
    for name in &names {
        v1.create_namespaced_config_map(ns.name(), config_map(name).with_data([("pad", "x".repeat(4000))]))
            .call()
            .unwrap();
    }
    names
}

fn names(maps: impl Iterator<Item = Result<V1ConfigMap>>) -> Vec<String> {
    maps.map(|map| map.unwrap().metadata().name().to_owned()).collect()
}

#[test]
fn pages_by_hand_and_by_iterator() {
    let (v1, ns) = setup();
    let expected = fill(&v1, &ns, 7);
    let list = v1.list_namespaced_config_map(ns.name()).label_selector("test=yes").limit(3);

    let first = list.clone().call().unwrap();
    assert_eq!((first.items().len(), first.items()[0].kind()), (3, "ConfigMap"));
    let second = list.clone().continue_(first.metadata().continue_()).call().unwrap();
    assert_eq!(second.items()[0].metadata().name(), "map-003");

    assert_eq!(names(list.clone().iter()), expected);
    assert_eq!(names(list.clone().resource_version("0").iter()), expected);
    let exact = list.resource_version(first.metadata().resource_version()).resource_version_match("Exact");
    assert_eq!(names(exact.iter()), expected);
}

#[test]
fn metadata_only_leaves_the_rest_on_the_server() {
    let (v1, ns) = setup();
    fill(&v1, &ns, 3);
    let list = v1.list_namespaced_config_map(ns.name()).metadata_only().label_selector("test");
    let whole = list.clone().call().unwrap();
    assert_eq!(whole.items()[2].metadata().name(), "map-002");
    assert!(whole.items().iter().all(|item| item.unknown_fields().is_empty()));
    assert_eq!(list.limit(2).iter().collect::<Result<Vec<_>>>().unwrap(), whole.items());
}

#[test]
fn custom_objects_page_too() {
    let (_, ns) = setup();
    let (crd, custom) = (Crd::install(), CustomObjectsApi::new(&client()));
    for name in ["a", "b", "c"] {
        let widget = crd.widget(name, json!({"cpu": 1}));
        custom
            .create_namespaced_custom_object(crd.group(), "v1", ns.name(), "widgets", widget)
            .call()
            .unwrap();
    }
    let list = custom.list_custom_object_for_all_namespaces(crd.group(), "v1", "widgets");
    let whole = list.clone().call().unwrap();
    assert_eq!((&whole["kind"], &whole["items"][2]["spec"]["cpu"]), (&json!("WidgetList"), &json!(1)));
    assert_eq!(json!(list.limit(2).iter().collect::<Result<Vec<_>>>().unwrap()), whole["items"]);
}

#[test]
fn values_from_a_built_in_list_get_their_kind() {
    let custom = CustomObjectsApi::new(&client());
    let mut roles =
        custom.list_cluster_custom_object("rbac.authorization.k8s.io", "v1", "clusterroles").iter();
    let role = roles.next().unwrap().unwrap();
    assert_eq!(
        (&role["apiVersion"], &role["kind"]),
        (&json!("rbac.authorization.k8s.io/v1"), &json!("ClusterRole"))
    );
}

#[test]
fn a_page_that_is_cut_loses_and_repeats_nothing() {
    let (v1, ns) = setup();
    let expected = fill(&v1, &ns, 20);
    let (relay, client) = cluster().relayed_client();
    relay.cut_after(Direction::ToClient, 50_000);
    let mut maps =
        CoreV1Api::new(&client).list_namespaced_config_map(ns.name()).label_selector("test").iter();
    let first = maps.next();
    cluster_tests::eventually("the cut", || relay.open_connections() == 0);
    relay.resume();
    assert_eq!(names(first.into_iter().chain(maps)), expected);
    assert!(relay.connections() > 1);
}

#[test]
fn an_expired_token_is_replaced_by_the_servers_offer() {
    let plane = ControlPlane::builder().flag("--watch-cache=false").start();
    let (v1, ns) = (CoreV1Api::new(&plane.client()), Namespace::create_in(&plane));
    let expected = fill(&v1, &ns, 5);
    let list = v1.list_namespaced_config_map(ns.name()).limit(2);
    let token = list.clone().call().unwrap().metadata().continue_().to_owned();
    let mut maps = list.clone().iter();
    let first = maps.next();

    v1.patch_namespaced_config_map("map-004", ns.name(), json!({"data": {"pad": ""}})).call().unwrap();
    plane.compact();
    assert_eq!(list.continue_(token).call().unwrap_err().status(), Some(410));
    assert_eq!(names(first.into_iter().chain(maps)), expected);
}
