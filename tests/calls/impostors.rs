//! JSON in a 200 that is not the answer, and the sparse replies of mocks, which are.

use std::time::Duration;

use kubernetes::{
    Error, Result, Value,
    client::*,
    dynamic::{ApiResource, DynamicClient, Resources},
    json, utils,
};
use test_support::{MockServer, Response};

use crate::{client, core_v1};

const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io";

fn serving(reply: Value) -> MockServer {
    MockServer::script([Response::json(200, reply)])
}

fn table() -> Value {
    json!({"kind": "Table", "apiVersion": "meta.k8s.io/v1", "metadata": {}, "rows": [{"cells": ["a"]}]})
}

fn widgets(server: &MockServer) -> Resources<Value> {
    Resources::of(&client(server), ApiResource::new("a.test/v1", "Widget", "widgets", false))
}

/// Every way to call that knows which kind it wants.
fn typed_calls(server: &MockServer) -> Vec<Result<()>> {
    let (v1, minute) = (core_v1(server), Duration::from_secs(60));
    vec![
        v1.read_node("n").call().map(drop),
        v1.read_node("n").call_optional().map(drop),
        v1.read_node("n").call_as::<Value>().map(drop),
        v1.read_node("n").wait_deleted(minute),
        v1.create_node(json!({})).call().map(drop),
        v1.replace_node("n", json!({})).call().map(drop),
        v1.patch_node("n", json!({})).call().map(drop),
        v1.delete_node("n").call().map(drop),
        v1.delete_collection_node().call().map(drop),
        v1.list_node().call().map(drop),
        v1.list_node().call_as::<Value>().map(drop),
        v1.list_node().metadata_only().call().map(drop),
        v1.list_node().iter().try_for_each(|node| node.map(drop)),
        v1.create_namespaced_pod_eviction("p", "ns", json!({})).call().map(drop),
        utils::drain(&client(server), "n").call().map(drop),
        widgets(server).read("w").call().map(drop),
        widgets(server).list().call().map(drop),
        DynamicClient::new(&client(server)).discovery().map(drop),
        VersionApi::new(&client(server)).get_code().call().map(drop),
    ]
}

fn untyped_calls(server: &MockServer) -> Vec<Result<()>> {
    let custom = CustomObjectsApi::new(&client(server));
    vec![
        custom.get_cluster_custom_object("a.test", "v1", "widgets", "w").call().map(drop),
        custom.list_cluster_custom_object("a.test", "v1", "widgets").call().map(drop),
        custom.delete_cluster_custom_object("a.test", "v1", "widgets", "w").call().map(drop),
    ]
}

#[track_caller]
fn assert_all_refused(outcomes: Vec<Result<()>>, reply: &Value) {
    for (index, outcome) in outcomes.into_iter().enumerate() {
        let is_refused =
            matches!(&outcome, Err(Error::Decode(cause)) if !cause.to_string().contains("hunter2"));
        assert!(is_refused, "call {index} on {reply}: {outcome:?}");
    }
}

#[test]
fn something_else_is_never_the_answer() {
    for reply in [
        json!({"error": "login required", "token": "hunter2"}),
        json!({"status": "error", "redirect": "/login"}),
        json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "message": "no"}),
        json!(["a"]),
        json!(null),
        table(),
    ] {
        let server = serving(reply.clone());
        assert_all_refused(typed_calls(&server), &reply);
        assert_all_refused(untyped_calls(&server), &reply);
    }
    for kind in ["Secret", "SecretList"] {
        let reply = json!({"kind": kind, "apiVersion": "v1", "metadata": {}, "items": []});
        assert_all_refused(typed_calls(&serving(reply.clone())), &reply);
    }
}

#[test]
fn an_event_must_hold_an_object_of_the_collection() {
    for object in [json!({"kind": "Secret", "metadata": {}}), json!({"error": "login required"})] {
        let server = serving(json!({"type": "ADDED", "object": object}));
        let first = core_v1(&server).list_node().resource_version("1").watch().next().unwrap();
        assert!(matches!(first, Err(Error::Decode(_))), "{first:?}");
    }
}

#[test]
fn a_mock_may_leave_out_anything() {
    let server = serving(json!({}));
    typed_calls(&server).into_iter().chain(untyped_calls(&server)).for_each(Result::unwrap);
    let server = serving(json!({"rules": [], "unheardOf": 1}));
    RbacAuthorizationV1Api::new(&client(&server)).read_cluster_role("r").call().unwrap();
    for list in [json!({"items": [{}]}), json!({"kind": "List", "items": [{}]})] {
        assert_eq!(core_v1(&serving(list)).list_node().call().unwrap().items().len(), 1);
    }
    let deleted = core_v1(&serving(json!({"kind": "Status"}))).delete_node("n").call().unwrap();
    assert!(matches!(deleted, Deleted::Status(_)));
}

#[test]
fn a_table_is_the_answer_where_it_was_asked_for_and_fits() {
    let server = serving(table());
    let nodes = core_v1(&server).list_node().header("Accept", TABLE);
    assert_eq!(nodes.clone().call_as::<Value>().unwrap(), table());
    assert_eq!(widgets(&server).read("w").header("Accept", TABLE).call().unwrap(), table());
    let custom =
        CustomObjectsApi::new(&client(&server)).list_cluster_custom_object("a.test", "v1", "widgets");
    assert_eq!(custom.header("Accept", TABLE).call().unwrap()["rows"], table()["rows"]);
    assert!(nodes.clone().call().unwrap_err().to_string().ends_with("not a list: it is a Table"));
    assert!(nodes.iter().next().unwrap().is_err());
}

#[test]
fn an_extension_names_its_own_lists_and_answers() {
    let server = serving(json!({"apiVersion": "a.test/v1", "kind": "Drawer", "metadata": {}, "items": [{}]}));
    assert_eq!(widgets(&server).list().call().unwrap().items().len(), 1);
    widgets(&server).create(json!({})).call().unwrap();
    widgets(&server).read("w").call().unwrap_err();
}
