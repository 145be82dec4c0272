use kubernetes::{Result, client::*, json, testing::FakeCluster};
use test_support::{MockServer, Response};

#[test]
fn a_server_without_tables_still_gives_rows() {
    // The fake has no columns for this kind.
    let fake = FakeCluster::start().unwrap();
    let v1 = CoreV1Api::new(&fake.client());
    v1.create_namespaced_pod_template("default", json!({"metadata": {"name": "a"}})).call().unwrap();
    let list = v1.list_namespaced_pod_template("default").table();
    let rows = [
        list.clone().call().unwrap().into_iter().next().unwrap(),
        list.clone().iter().next().unwrap().unwrap(),
        list.watch().next().unwrap().unwrap().into_object(),
        v1.read_namespaced_pod_template("a", "default").table().call().unwrap().into_iter().next().unwrap(),
    ];
    for row in rows {
        assert_eq!(row.cell("Name").unwrap(), "a");
        assert!(row.cell("Created At").unwrap().is_string());
    }
}

#[test]
fn odd_tables_are_read_or_refused() {
    let rows = |table| {
        let server = MockServer::script([Response::json(200, table)]);
        let v1 = CoreV1Api::new(&ApiClient::new(Configuration::new(server.url())).unwrap());
        v1.list_node().table().iter().collect::<Result<Vec<_>>>()
    };
    let table =
        |rows| json!({"kind": "Table", "columnDefinitions": [{"name": "A"}, {"name": "B"}], "rows": rows});
    assert_eq!(rows(table(json!(null))).unwrap(), []);
    let short = rows(table(json!([{"cells": [1], "object": null}]))).unwrap().remove(0);
    assert_eq!((short.cell("a"), short.cell("b")), (Some(&json!(1)), None));
    rows(table(json!([{"cells": 1}]))).unwrap_err();
    rows(json!({"kind": "Table", "columnDefinitions": 1, "rows": []})).unwrap_err();
}
