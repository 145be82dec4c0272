//! The server's own columns.

use cluster_tests::{ControlPlane, Crd};
use kubernetes::{Result, dynamic::DynamicClient, json, table::Row, watch::WatchEvent};

use super::*;

fn shown(row: &Row) -> String {
    format!("{} {}", row.cell("name").unwrap().as_str().unwrap(), row.cell("Data").unwrap())
}

#[test]
fn a_list_is_a_table_whole_and_in_pages() {
    let (v1, namespace) = setup();
    for name in ["a", "b", "c"] {
        v1.create_namespaced_config_map(namespace.name(), config_map(name)).call().unwrap();
    }
    let list = v1.list_namespaced_config_map(namespace.name()).label_selector("test").table();
    let table = list.clone().call().unwrap();
    let columns: Vec<_> = table.columns().iter().map(|it| [&it.name, &it.type_, &it.format]).collect();
    assert_eq!(columns, [["Name", "string", "name"], ["Data", "string", ""], ["Age", "string", ""]]);
    assert_eq!(table.rows().iter().map(shown).collect::<Vec<_>>(), ["a 1", "b 1", "c 1"]);
    assert_eq!(table.rows()[0].metadata().labels()["test"], "yes");
    assert_eq!(table.rows()[0].object()["data"], json!(null));

    let paged = list.clone().limit(2).include_object("Object").iter().collect::<Result<Vec<_>>>().unwrap();
    assert_eq!(paged.iter().map(shown).collect::<Vec<_>>(), ["a 1", "b 1", "c 1"]);
    assert_eq!(paged[2].object()["data"], json!({"key": "value"}));
    assert!(!format!("{paged:?}").contains("value"));
    assert!(!list.clone().limit(2).call().unwrap().metadata().continue_().is_empty());

    let empty = list.label_selector("absent").call().unwrap();
    assert_eq!((empty.rows().len(), empty.columns().len()), (0, 3));
}

#[test]
fn a_read_is_a_table_of_one_row() {
    let (v1, namespace) = setup();
    v1.create_namespaced_pod(namespace.name(), idle_pod("idle")).call().unwrap();
    let table = v1.read_namespaced_pod("idle", namespace.name()).table().call().unwrap();
    assert_eq!(table.rows()[0].cells()[..3], ["idle", "0/2", "Pending"]);
    assert_eq!(table.columns().iter().find(|column| column.priority > 0).unwrap().name, "IP");
    assert_eq!(v1.read_namespaced_pod("absent", namespace.name()).table().call_optional().unwrap(), None);
}

#[test]
fn every_kind_that_can_be_listed_has_a_table() {
    let (crd, dynamic) = (Crd::install_cluster_scoped(), DynamicClient::new(&client()));
    let widgets = dynamic.resource(&crd.api_version(), "Widget").unwrap();
    widgets.create(crd.widget("a", json!({}))).call().unwrap();
    assert_eq!(widgets.list().table().call().unwrap().rows()[0].cells()[0], "a");

    let discovery = dynamic.discovery().unwrap();
    let is_built_in = |group: &str| !group.ends_with("example.com");
    let kinds =
        discovery.preferred().filter(|it| is_built_in(&it.group) && it.verbs.iter().any(|it| it == "list"));
    let tables = kinds.map(|kind| {
        let list = dynamic.resource(&kind.api_version(), &kind.kind).unwrap().all_namespaces().list();
        let table = list.limit(5).table().call().unwrap();
        for row in &table {
            assert!(row.cells().len() >= row.columns().len() && !row.metadata().name().is_empty(), "{row:?}");
        }
    });
    assert!(tables.count() > 50);
}

#[test]
fn a_watched_table_keeps_its_columns_over_a_reconnect_and_a_relist() {
    let plane = ControlPlane::builder().flag("--watch-cache=false").start();
    let (namespace, v1, (relay, relayed)) =
        (Namespace::create_in(&plane), CoreV1Api::new(&plane.client()), plane.relayed_client());
    let create =
        |name| drop(v1.create_namespaced_config_map(namespace.name(), config_map(name)).call().unwrap());
    create("a");
    let mut watch = CoreV1Api::new(&relayed).list_namespaced_config_map(namespace.name()).table().watch();
    let mut next = || match watch.next().unwrap().unwrap() {
        WatchEvent::Deleted(row) => format!("deleted {}", shown(&row)),
        event => shown(event.object()),
    };
    assert_eq!(next(), "a 1");
    for (name, is_cut) in [("b", false), ("c", false), ("d", true)] {
        is_cut.then(|| relay.cut());
        create(name);
        assert_eq!(next(), format!("{name} 1"));
    }

    relay.refuse();
    relay.cut();
    v1.delete_namespaced_config_map("a", namespace.name()).call().unwrap();
    v1.delete_namespaced_config_map("c", namespace.name()).call().unwrap();
    create("e");
    plane.compact();
    relay.resume();
    let mut events = [next(), next(), next()];
    events.sort();
    assert_eq!(events, ["deleted a 1", "deleted c 1", "e 1"]);
}
