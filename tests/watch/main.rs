//! Watches, waits, informers and elections, against servers that misbehave on purpose.

mod conditions;
mod election;
mod ending;
mod informer;
mod parsing;
mod protobuf;
mod readiness;
mod resuming;
mod undecodable;
mod waits;

use std::{
    thread,
    time::{Duration, Instant},
};

use kubernetes::{Result, Value, client::*, json, request::List};
use test_support::{MockServer, PATIENCE, Response, eventually};

fn api(server: &MockServer) -> CoreV1Api {
    api_with(Configuration::new(server.url()))
}

/// Without the transport's own retries, so that each response reaches the watch.
fn api_with(mut configuration: Configuration) -> CoreV1Api {
    configuration.retries = Some(0);
    CoreV1Api::new(&ApiClient::new(configuration).unwrap())
}

fn pods(server: &MockServer) -> List<V1PodList> {
    api(server).list_namespaced_pod("ns")
}

fn pod(name: &str, version: u32) -> Value {
    json!({
        "metadata": {"name": name, "namespace": "ns", "uid": format!("uid-{name}"), "resourceVersion": version.to_string()},
        "spec": {"nodeName": "node"},
    })
}

fn recreated(name: &str, version: u32) -> Value {
    let mut pod = pod(name, version);
    pod["metadata"]["uid"] = "another".into();
    pod
}

/// With its keys in the server's order.
fn page(version: u32, token: &str, items: &[Value]) -> Response {
    let metadata = json!({"resourceVersion": version.to_string(), "continue": token});
    let items = json!(items);
    Response::bytes(
        200,
        format!(r#"{{"kind":"PodList","apiVersion":"v1","metadata":{metadata},"items":{items}}}"#),
    )
}

fn list(version: u32, items: &[Value]) -> Response {
    page(version, "", items)
}

fn event(type_: &str, object: Value) -> String {
    format!("{{\"type\":\"{type_}\",\"object\":{object}}}\n")
}

fn failure(code: u16, reason: &str) -> String {
    event("ERROR", json!({"kind": "Status", "status": "Failure", "code": code, "reason": reason}))
}

fn expired() -> Response {
    stream(&[failure(410, "Expired")], Then::End)
}

#[derive(Clone, Copy)]
enum Then {
    End,
    Cut,
    Stall,
}

fn stream(lines: &[String], then: Then) -> Response {
    let lines = lines.to_vec();
    Response::chunked(move |peer| {
        lines.iter().try_for_each(|line| peer.chunk(line))?;
        match then {
            Then::End => peer.chunk(""),
            Then::Cut => Ok(()),
            Then::Stall => peer.stall(),
        }
    })
}

fn idle() -> Response {
    stream(&[], Then::Stall)
}

fn forbidden() -> Response {
    Response::failure(403, "Forbidden", "no")
}

/// Each event as `TYPE name version`, and an error as its status code.
fn told(watch: impl Iterator<Item = Result<WatchEvent<V1Pod>>>) -> Vec<String> {
    let describe = |event: WatchEvent<V1Pod>| {
        let metadata = event.object().metadata();
        format!("{} {} {}", event.type_(), metadata.name(), metadata.resource_version())
    };
    watch.map(|item| item.map_or_else(|error| error.status().unwrap_or(0).to_string(), describe)).collect()
}

/// Each request as `list`, `list TOKEN` or `watch VERSION`.
fn asked(server: &MockServer) -> Vec<String> {
    let describe = |request: &test_support::Request| match request.query("watch") {
        Some(_) => format!("watch {}", request.query("resourceVersion").unwrap_or_default()),
        None => format!("list {}", request.query("continue").unwrap_or_default()),
    };
    server.requests().iter().map(|request| describe(request).trim().to_owned()).collect()
}
