//! What only the fake cluster does. `tests/conformance` has what it shares with a real server.

mod admission;
mod conformance;
mod controllers;
mod deletions;
mod examples;
mod gaps;
mod hostile;
mod reactors;
mod schemas;
mod seeding;
mod streams;
mod utils;
mod watches;
#[path = "../conformance/suite/wire.rs"]
#[allow(dead_code, reason = "the conformance suite uses the rest")]
mod wire;

use std::time::Duration;

use kubernetes::{Value, client::CoreV1Api, json, testing::FakeCluster};

const PATIENCE: Duration = Duration::from_secs(120);

fn start() -> (FakeCluster, CoreV1Api) {
    let fake = FakeCluster::start().unwrap();
    let v1 = CoreV1Api::new(&fake.client());
    (fake, v1)
}

fn object(kind: &str, name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})
}

fn actions(fake: &FakeCluster) -> Vec<String> {
    fake.actions().iter().map(ToString::to_string).collect()
}

/// Waits until the fake has seen `count` requests with this verb.
fn await_actions(fake: &FakeCluster, verb: &str, count: usize) {
    let start = std::time::Instant::now();
    while fake.actions().iter().filter(|action| action.verb == verb).count() < count {
        assert!(start.elapsed() < PATIENCE, "{:?}", fake.actions());
        std::thread::sleep(Duration::from_millis(10));
    }
}
