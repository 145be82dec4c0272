//! Pruning through a relay that sees each request before the real server does.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use kubernetes::{client::Configuration, utils::ApplySet};
use test_support::{MockServer, Request, Response};

use crate::*;

/// A request for which `admit` is false never arrives.
fn relayed(admit: impl Fn(&Request) -> bool + Send + Sync + 'static) -> (MockServer, ApiClient) {
    let real = DynamicClient::new(&client());
    let relay = MockServer::start(move |request| {
        if !admit(request) {
            return Response::hang_up();
        }
        let mut passed = real.request(&request.method, &request.target);
        for name in ["Accept", "Content-Type"] {
            passed =
                request.header(name).into_iter().fold(passed, |passed, value| passed.header(name, value));
        }
        match if request.body.is_empty() { passed } else { passed.body(request.json()) }.call() {
            Ok(reply) => Response::json(200, reply),
            Err(error) => Response::json(error.status().unwrap(), json!(error.api_status())),
        }
    });
    let client = ApiClient::new(Configuration::new(relay.url()).with_retries(0)).unwrap();
    (relay, client)
}

#[test]
fn a_run_that_is_killed_after_any_write_loses_no_member() {
    let [home, left, joined] = [(); 3].map(|()| Namespace::create());
    let set = ApplySet::new("app").namespace(home.name());
    let of_kind = |kind: &str, namespace: &Namespace| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "member", "namespace": namespace.name()}});
    let first = bundle(&[of_kind("ConfigMap", &home), of_kind("ServiceAccount", &left)]);
    let second = bundle(&[of_kind("Secret", &joined), of_kind("LimitRange", &home)]);
    let last = bundle(&[placed(config_map("last", "1"), home.name())]);
    let id = last.apply(&client()).prune(set.clone()).call().unwrap()[0]["metadata"]["labels"].clone();
    let selector = id
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, id)| format!("{key}={}", id.as_str().unwrap()))
        .next()
        .unwrap();

    let survived = (0..).find(|&writes| {
        first.apply(&client()).prune(set.clone()).call().unwrap();
        let written = Arc::new(AtomicUsize::new(0));
        let (_relay, doomed) =
            relayed(move |request| written.fetch_add(usize::from(request.method != "GET"), SeqCst) < writes);
        let outcome = second.apply(&doomed).prune(set.clone()).call();
        // The next bundle has nothing in common with either.
        last.apply(&client()).prune(set.clone()).call().unwrap();
        let members =
            cluster().kubectl(&["get", "cm,sa,secret,limitrange", "-A", "-l", &selector, "-o", "name"]);
        assert_eq!(members, "configmap/last\n", "after {writes} writes");
        outcome.is_ok()
    });
    // The record twice, two members twice each, and two deletions.
    assert_eq!(survived, Some(8));
}

#[test]
fn an_object_that_takes_a_member_s_name_at_the_last_moment_stays() {
    let namespace = Namespace::create();
    apply(&namespace, &[config_map("old", "1")]).prune("app").call().unwrap();
    let maps = handle(&namespace, "cm");
    let (_relay, client) = relayed(move |request| {
        if request.method == "DELETE" {
            maps.delete("old").call().unwrap();
            maps.create(config_map("old", "another's")).call().unwrap();
        }
        true
    });
    bundle(&[config_map("new", "1")]).apply(&client).namespace(namespace.name()).prune("app").call().unwrap();
    assert_eq!(namespace.kubectl(&["get", "cm/old", "-o", "jsonpath={.data.key}"]), "another's");
}

#[test]
fn a_kind_that_another_run_records_meanwhile_stays_recorded() {
    let namespace = Namespace::create();
    let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "old"}});
    apply(&namespace, &[account]).prune("app").call().unwrap();
    let secrets = handle(&namespace, "secrets");
    let kinds = "applyset.kubernetes.io/contains-group-kinds";
    let (_relay, client) = relayed(move |request| {
        if request.method == "DELETE" {
            secrets.patch("app", json!({"metadata": {"annotations": {kinds: "LimitRange"}}})).call().unwrap();
        }
        true
    });
    bundle(&[config_map("new", "1")]).apply(&client).namespace(namespace.name()).prune("app").call().unwrap();
    let record = handle(&namespace, "secrets").read("app").call().unwrap();
    assert_eq!(record["metadata"]["annotations"][kinds], "ConfigMap,LimitRange");
}
