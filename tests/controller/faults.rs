//! What only a server that is told to misbehave, or that lists its requests, can show.

use std::time::Duration;

use kubernetes::{
    Error,
    client::*,
    controller::*,
    dynamic::Resources,
    json,
    testing::{FakeCluster, Reaction},
    utils::*,
    watch::Stopper,
};
use test_support::{Logs, PATIENCE, eventually};

use crate::{server, suite::Running};

fn config_map(name: &str) -> kubernetes::Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "default"}})
}

/// The ConfigMap `a`, and the Secret `s` that it owns.
fn add_owner_and_secret(fake: &FakeCluster) {
    let owners = [owner_reference(&fake.add(config_map("a")).unwrap()).unwrap()];
    let metadata = json!({"name": "s", "namespace": "default", "ownerReferences": owners});
    fake.add(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})).unwrap();
}

fn done(v1: &CoreV1Api) -> Controller<'static, V1ConfigMap> {
    Controller::new(v1.list_namespaced_config_map("default"), |_| Ok(Action::Done))
}

#[test]
fn nothing_runs_before_every_cache_has_synced_and_then_each_object_runs_once() {
    let ((fake, client), gate) = (server(), Stopper::new());
    let (v1, held) = (CoreV1Api::new(&client), gate.clone());
    add_owner_and_secret(&fake);
    fake.react("list", "secrets", move |_| {
        held.sleep(PATIENCE);
        Reaction::pass()
    });
    let controller = || done(&v1).owns(v1.list_secret_for_all_namespaces()).workers(1);
    assert!(controller().timeout(Duration::from_millis(50)).call().unwrap_err().is_timeout());

    fake.clear_actions();
    let running = Running::start(controller());
    eventually(|| fake.actions().iter().any(|it| it.verb == "watch"));
    assert_eq!(running.handle.stats(), Stats::default());
    gate.stop();
    running.ran(&["a"]);
    fake.add(config_map("b")).unwrap();
    running.ran(&["b"]);
}

#[test]
fn a_refused_list_is_the_controllers_error() {
    let (fake, client) = server();
    let v1 = CoreV1Api::new(&client);
    fake.react("list", "secrets", |_| Reaction::fail(403, "Forbidden", "no"));
    assert!(done(&v1).owns(v1.list_secret_for_all_namespaces()).call().unwrap_err().is_forbidden());
}

#[test]
fn a_child_that_vanished_during_an_outage_runs_its_owner() {
    let ((fake, client), gate) = (server(), Stopper::new());
    let (v1, held) = (CoreV1Api::new(&client), gate.clone());
    add_owner_and_secret(&fake);
    fake.react_once("watch", "secrets", move |_| {
        held.sleep(PATIENCE);
        Reaction::fail(410, "Expired", "too old")
    });
    let running = Running::start(done(&v1).owns(v1.list_secret_for_all_namespaces()));
    running.ran(&["a"]);
    v1.delete_namespaced_secret("s", "default").call().unwrap();
    gate.stop();
    running.ran(&["a"]);
}

#[test]
fn a_failed_run_is_logged_with_its_object_and_a_failed_event_is_only_logged() {
    let (fake, client) = server();
    let logs = Logs::record(log::LevelFilter::Warn);
    fake.add(config_map("unlucky")).unwrap();
    fake.react("create", "events", |_| Reaction::fail(500, "InternalError", "no room"));
    let (maps, events) = (Resources::<V1ConfigMap>::new(&client), EventRecorder::new(&client, "test"));
    let running = Running::start(Controller::new(maps.list(), move |map| {
        events.normal(map, "Tried", "once");
        Err(Error::other("no luck"))
    }));
    running.ran(&["unlucky"]);
    for start in
        ["ConfigMap default/unlucky: failed: no luck; again in ", "cannot record the event \"Tried\": POST"]
    {
        assert!(logs.lines().iter().any(|(_, line)| line.starts_with(start)), "{:?}", logs.lines());
    }
}

#[test]
fn a_current_state_costs_one_write_and_no_change_costs_none() {
    let (fake, client) = server();
    let budgets = Resources::<V1PodDisruptionBudget>::new(&client);
    let mut budget = budgets.create(json!({"metadata": {"name": "a"}})).call().unwrap();
    fake.clear_actions();
    for status in [true, true, false, false] {
        budget = add_finalizer(&budgets, &budget, "example.com/a").call().unwrap().unwrap_or(budget);
        budget =
            set_condition(&budgets, &budget, "Ready", status, "Checked").call().unwrap().unwrap_or(budget);
    }
    assert_eq!(Vec::from_iter(fake.actions().into_iter().map(|action| action.verb)), ["patch"; 3]);
}

#[test]
fn a_backoff_follows_retry_after_up_to_a_minute() {
    let (fake, client) = server();
    fake.add(config_map("a")).unwrap();
    fake.react("get", "secrets", |_| {
        Reaction::fail(429, "TooManyRequests", "later").with_header("Retry-After", "9999")
    });
    let v1 = CoreV1Api::new(&ApiClient::new(client.configuration().clone().with_retries(0)).unwrap());
    let read = |_: &V1ConfigMap| v1.read_namespaced_secret("s", "default").call().map(|_| Action::Done);
    let controller = Controller::new(v1.list_namespaced_config_map("default"), read);
    let (stopper, mut next_run) = (controller.stopper(), None);
    let note = |run: &Reconciled| {
        next_run = run.next_run;
        stopper.stop();
    };
    controller.call_with_progress(note).unwrap();
    assert_eq!(next_run, Some(Duration::from_secs(60)));
}
