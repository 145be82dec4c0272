use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use kubernetes::{json, utils::drain};
use test_support::{MockServer, Request, Response};

use crate::client;

/// A node with the pods `a` and `b`. `poll` answers each list after the first.
fn node(
    evict: impl Fn(&Request) -> Response + Send + Sync + 'static,
    poll: impl Fn(usize) -> Response + Send + Sync + 'static,
) -> MockServer {
    let lists = AtomicUsize::new(0);
    MockServer::start(move |request| match request.method.as_str() {
        "POST" => evict(request),
        "GET" => lists.fetch_add(1, SeqCst).checked_sub(1).map_or_else(pods, &poll),
        _ => accepted(),
    })
}

fn pods() -> Response {
    let pod = |name| json!({"metadata": {"name": name, "namespace": "default", "uid": name}});
    Response::json(200, json!({"items": [pod("a"), pod("b")]}))
}

fn no_pods() -> Response {
    Response::json(200, json!({"items": []}))
}

fn accepted() -> Response {
    Response::json(200, json!({}))
}

#[test]
fn an_eviction_that_is_never_answered_holds_up_no_other() {
    let evicted = Arc::new(AtomicUsize::new(0));
    let seen = evicted.clone();
    let server = node(
        move |request| {
            if request.path().contains("/a/") {
                return Response::stall();
            }
            evicted.fetch_add(1, SeqCst);
            accepted()
        },
        move |_| if seen.load(SeqCst) > 0 { no_pods() } else { pods() },
    );
    assert_eq!(drain(&client(&server), "node").force(true).call().unwrap().len(), 2);
}

#[test]
fn a_failed_poll_is_repeated_unless_it_is_a_refusal() {
    let outage = [Response::hang_up(), Response::failure(500, "InternalError", "etcd"), no_pods()];
    let server = node(|_| accepted(), move |count| outage[count].clone());
    drain(&client(&server), "node").force(true).call().unwrap();

    let server = node(|_| accepted(), |_| Response::failure(403, "Forbidden", "no"));
    assert!(drain(&client(&server), "node").force(true).call().unwrap_err().is_forbidden());

    let server = node(|_| accepted(), |_| Response::failure(500, "InternalError", "etcd is down"));
    let error =
        drain(&client(&server), "node").force(true).timeout(Duration::from_secs(3)).call().unwrap_err();
    assert!(error.is_timeout() && error.to_string().ends_with("etcd is down"), "{error}");
}
