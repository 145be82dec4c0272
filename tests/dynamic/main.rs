//! What a real cluster cannot show of `dynamic` and its jobs: which requests are sent, and faults on cue.

mod discovery;
mod drain;
mod fake;
mod manifests;
mod requests;
mod tenants;

use kubernetes::{
    Value,
    client::{ApiClient, Configuration},
    json,
};
use test_support::{MockServer, Request, Response};

fn client(server: &MockServer) -> ApiClient {
    ApiClient::new(Configuration::new(server.url()).with_token("host-token").with_retries(0)).unwrap()
}

fn sent(server: &MockServer) -> Vec<String> {
    server.requests().iter().map(|request| format!("{} {}", request.method, request.path())).collect()
}

/// Aggregated discovery with ConfigMaps and Namespaces.
fn discovery_reply(request: &Request) -> Option<Response> {
    let entry =
        |plural, kind, scope| json!({"resource": plural, "responseKind": {"kind": kind}, "scope": scope});
    let resources =
        [entry("configmaps", "ConfigMap", "Namespaced"), entry("namespaces", "Namespace", "Cluster")];
    let items = match request.path() {
        "/api" => json!([{"metadata": {}, "versions": [{"version": "v1", "resources": resources}]}]),
        "/apis" => Value::Null,
        _ => return None,
    };
    Some(Response::json(200, json!({"kind": "APIGroupDiscoveryList", "items": items})))
}

fn absent(name: &str) -> Response {
    Response::json(404, json!({"kind": "Status", "reason": "NotFound", "details": {"name": name}}))
}
