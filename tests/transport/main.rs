//! Connections, retries, time limits and size limits, against servers that misbehave on purpose.

mod headers;
mod limits;
mod pool;
mod proxies;
mod rate_limit;
mod retries;
mod timeouts;
mod tls;

use std::time::Duration;

use kubernetes::{
    Error, Result,
    client::{ApiClient, Configuration, CoreV1Api, VersionApi},
    json,
};
use test_support::{Ca, MockServer, Response};

/// Passes for a version and for an object.
fn ok() -> Response {
    Response::json(200, json!({"gitVersion": "v1.34.0", "metadata": {}}))
}

fn settings(server: &MockServer) -> Configuration {
    Configuration::new(server.url())
}

fn client(configuration: Configuration) -> ApiClient {
    ApiClient::new(configuration).unwrap()
}

fn get(client: &ApiClient) -> Result<()> {
    let version = VersionApi::new(client).get_code().call()?;
    assert_eq!(version.git_version(), "v1.34.0");
    Ok(())
}

fn post(client: &ApiClient) -> Result<()> {
    post_bytes(client, 10)
}

fn post_bytes(client: &ApiClient, count: usize) -> Result<()> {
    let body = json!({"data": {"filler": "x".repeat(count)}});
    CoreV1Api::new(client).create_namespaced_config_map("default", body).call().map(drop)
}
