//! Requests that would lose data never leave the process.

use std::collections::BTreeMap;

use kubernetes::{Error, Result, client::*, json};
use test_support::{MockServer, Response};

use crate::{client, core_v1};

fn server() -> MockServer {
    MockServer::script([Response::json(200, json!({}))])
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, mention: &str) {
    let error = outcome.unwrap_err();
    assert!(matches!(error, Error::Input(_)) && error.to_string().contains(mention), "{error}");
}

#[test]
fn a_name_or_namespace_that_addresses_something_else() {
    let server = server();
    let (v1, custom) = (core_v1(&server), CustomObjectsApi::new(&client(&server)));
    for bad in ["", ".", "..", "a/b", "/", "a/", "/a", "../secrets"] {
        assert_refused(v1.delete_namespaced_config_map(bad, "ns").call(), "the name");
        assert_refused(v1.delete_namespaced_config_map(bad, "ns").call_optional(), "the name");
        assert_refused(v1.delete_namespaced_config_map(bad, "ns").call_raw(), "the name");
        assert_refused(v1.delete_collection_namespaced_config_map(bad).call(), "the namespace");
        assert_refused(v1.read_namespaced_pod("web", bad).call_as::<kubernetes::Value>(), "the namespace");
        assert_refused(v1.list_namespaced_pod(bad).iter().next().unwrap(), "the namespace");
        assert_refused(v1.patch_node(bad, json!({})).call(), "the name");
        assert_refused(custom.delete_cluster_custom_object("g", "v1", bad, "x").call(), "the plural");
        assert_refused(custom.list_cluster_custom_object(bad, "v1", "things").call(), "the group");
    }
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_subpath_that_climbs() {
    let server = server();
    let proxied = core_v1(&server).connect_delete_namespaced_pod_proxy_with_path("web", "ns", "a/../../..");
    assert_refused(proxied.call(), "the path");
    assert_refused(LogsApi::new(&client(&server)).log_file_handler("../api").call(), "the logpath");
    assert_eq!(server.connections(), 0);
}

#[test]
fn an_empty_selector_on_a_collections_delete() {
    let server = server();
    let delete = core_v1(&server).delete_collection_namespaced_config_map("ns");
    for empty in ["", " ", "\n", ","] {
        assert_refused(delete.clone().label_selector(empty).call(), "labelSelector");
        assert_refused(delete.clone().label_selector("a=b").field_selector(empty).call(), "fieldSelector");
    }
    assert_eq!(server.connections(), 0);
}

#[test]
fn delete_options_that_the_server_would_skip() {
    let server = server();
    let delete = core_v1(&server).delete_namespaced_config_map("a", "ns");
    assert_refused(delete.clone().body(json!({"dry_run": ["All"]})).call(), "dryRun");
    assert_refused(delete.dry_run("All").body(json!(null)).call(), "not an object");
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_body_that_is_no_patch() {
    let server = server();
    let v1 = core_v1(&server);
    assert_refused(v1.patch_node("n", r#"{"spec": {}}"#).call(), "parse it");
    assert_refused(v1.patch_node("n", BTreeMap::from([((1, 2), 3)])).call(), "cannot be written as JSON");
    assert_eq!(server.connections(), 0);
}

#[test]
fn a_list_in_the_empty_namespace_points_to_the_list_in_all() {
    let v1 = core_v1(&server());
    assert_refused(v1.list_namespaced_pod("").call(), "`_for_all_namespaces`");
    assert_refused(v1.list_namespaced_pod("").watch().next().unwrap(), "`_for_all_namespaces`");
}
