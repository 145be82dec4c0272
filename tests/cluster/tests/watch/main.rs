//! Watches, waits, informers and elections on a real API server.

mod config_map_lock;
mod election;
mod faults;
mod rollouts;
mod streams;
mod waits;

use std::time::Duration;

use cluster_tests::*;
use kubernetes::{Value, client::*, json, utils};

fn config_map(name: &str, value: impl ToString) -> Value {
    json!({"metadata": {"name": name}, "data": {"value": value.to_string()}})
}

/// A client that gives up on a silent connection soon.
fn impatient(configuration: Configuration) -> ApiClient {
    ApiClient::new(configuration.with_read_timeout(Duration::from_secs(3))).unwrap()
}
