//! What `controllers(true)` adds: a garbage collector, the workload controllers, a scheduler and a kubelet.
//!
//! They share one work queue. Each step syncs one object under the store's lock, so it never reads a stale
//! object and never meets a conflict. A sync that has nothing left to do must write nothing, as every write
//! queues the object again.

mod budget;
mod claims;
mod clock;
mod conditions;
mod context;
mod daemon_set;
mod deployment;
mod garbage;
mod image;
mod index;
mod job;
mod kubelet;
mod namespace;
mod node;
mod placement;
mod queue;
mod replica_set;
mod revisions;
mod scheduler;
mod stateful_set;
mod workload;

use std::{collections::HashMap, thread, time::Duration};

use serde_json::Value;

pub use image::Image;
pub use kubelet::Logs;

use super::{
    failure::{Failure, Outcome},
    json::Json,
    object::{has_ended, is_deleting, is_true},
    operation::OWNERS,
    state::{Shared, State},
    store::{Change, NAMESPACES, Store},
};
use clock::Clock;
use context::Context;
use index::Index;
use queue::{Key, Queue, Topic};

const BUDGETS: &str = "poddisruptionbudgets.policy";
const CLAIMS: &str = "persistentvolumeclaims";
const CONFIG_MAPS: &str = "configmaps";
const DAEMON_SETS: &str = "daemonsets.apps";
const DEPLOYMENTS: &str = "deployments.apps";
const JOBS: &str = "jobs.batch";
const NODES: &str = "nodes";
const PODS: &str = "pods";
const REPLICA_SETS: &str = "replicasets.apps";
const REVISIONS: &str = "controllerrevisions.apps";
const SERVICE_ACCOUNTS: &str = "serviceaccounts";
const STATEFUL_SETS: &str = "statefulsets.apps";

#[derive(Default)]
pub struct Controllers {
    pub logs: Logs,
    clock: Clock,
    images: HashMap<String, Image>,
    index: Index,
    queue: Queue,
    /// How many pods have been given an address.
    addresses: u16,
}

/// What a cluster has from its start, besides the namespace `default`.
pub fn first_objects() -> impl Iterator<Item = Value> {
    namespace::system_namespaces().into_iter().chain([node::first_node(), claims::default_class()])
}

/// The body of the controllers' thread.
pub fn run(shared: &Shared) {
    while shared.wait_for_work() {
        shared.change(step);
        // The lock is not fair, and requests must get their turn.
        thread::yield_now();
    }
}

/// Does on this thread the work that is due, and then that of the next `duration`.
pub fn advance(shared: &Shared, duration: Duration) {
    // Deadlines that the queued work sets must count from before the skip.
    work_through(shared, Duration::ZERO);
    work_through(shared, duration);
}

/// Goes on past `duration` for a Job that is backing off.
fn work_through(shared: &Shared, duration: Duration) {
    let skip = |state: &mut State, end: Duration| {
        let Some(Controllers { clock, queue, .. }) = &mut state.controllers else { return false };
        let end = end.max(clock.back_off_end);
        let timer = queue.next_timer().filter(|timer| *timer <= end);
        clock.skip_to(timer.unwrap_or(end));
        timer.is_some()
    };
    let end = shared.state().controllers.as_ref().map_or(Duration::ZERO, |it| it.clock.after(duration));
    while shared.change(|state| step(state) || skip(state, end)) {}
}

/// Syncs the next object. False if none is queued.
fn step(state: &mut State) -> bool {
    let State { store, controllers: Some(controllers), .. } = state else { return false };
    let Some(key) = controllers.queue.pop(controllers.clock.now()) else { return false };
    let mut cx = Context::new(store, controllers, key);
    if let Err(failure) = sync(&mut cx)
        && let Some(object) = cx.current()
    {
        cx.warn(&object, "FailedSync", failure.message());
        cx.retry_when_admissible();
    }
    true
}

fn sync(cx: &mut Context) -> Outcome<()> {
    for shared_step in [garbage::collect, workload::release_if_unselected] {
        let Some(object) = cx.current() else { return Ok(()) };
        shared_step(cx, &object)?;
    }
    let Some(object) = cx.current() else { return Ok(()) };
    match cx.key.collection.as_str() {
        BUDGETS => budget::sync(cx, &object),
        CLAIMS => claims::provision(cx, &object),
        claims::VOLUMES => claims::reclaim(cx, &object),
        DAEMON_SETS => daemon_set::sync(cx, &object),
        DEPLOYMENTS => deployment::sync(cx, &object),
        JOBS => job::sync(cx, &object),
        NODES => node::sync(cx, &object),
        PODS if job::is_abandoned(cx, &object) => job::untrack(cx, &object),
        PODS if object.text("/spec/nodeName").is_empty() => scheduler::sync(cx, &object),
        PODS => kubelet::sync(cx, &object),
        REPLICA_SETS => replica_set::sync(cx, &object),
        STATEFUL_SETS => stateful_set::sync(cx, &object),
        name @ ("cronjobs.batch" | "horizontalpodautoscalers.autoscaling" | "replicationcontrollers") => {
            let gap = Failure::gap(format_args!("the controller of {name}"));
            cx.warn(&object, "NotImplemented", gap.message());
            Ok(())
        }
        _ => Ok(()),
    }
}

impl Controllers {
    /// Takes note of what a request has changed. A new namespace is furnished here and now, so that the
    /// very next request can create a pod in it.
    pub fn catch_up(&mut self, store: &mut Store) {
        self.observe(store);
        while let Some(name) = self.queue.unfurnished.pop_first() {
            namespace::furnish(&mut Context::new(store, self, Key::new(NAMESPACES, "", &name)));
        }
    }

    /// How long there is nothing to do, unless something changes.
    pub fn idle_time(&self) -> Duration {
        self.queue.idle_time(self.clock.now())
    }

    pub fn set_image(&mut self, name: &str, image: Image) {
        self.images.insert(name.into(), image);
        self.index.all_pods().for_each(|pod| self.queue.push(Key::of(PODS, &pod.object)));
    }

    /// Brings the index up to date, and queues whatever the changes concern.
    fn observe(&mut self, store: &mut Store) {
        for change in store.take_unobserved() {
            self.index.update(&change, self.clock.now());
            self.queue_affected(&change);
            if let Some(uid) = change.removed_uid() {
                self.clock.forget(uid);
                self.logs.forget(uid);
            }
        }
    }

    fn queue_affected(&mut self, change: &Change) {
        let Self { queue, index, .. } = self;
        let (collection, after) = (change.collection.as_str(), change.after.as_deref());
        let Some(object) = after.or(change.before.as_deref()) else { return };
        // Dependents come before their owner, which may be waiting for them.
        let deleted = is_deleting(object).then(|| uid(object));
        if let Some(uid) = change.removed_uid().or(deleted) {
            index.dependents(uid).for_each(|key| queue.push(key.clone()));
        }
        queue.push(Key::of(collection, object));
        let references = change.before.iter().chain(&change.after).flat_map(|it| it.items(OWNERS));
        references.filter_map(|it| index.key(it.text("/uid"))).for_each(|key| queue.push(key.clone()));

        queue.wake(&Topic::Collection(collection.into()));
        if after.is_some_and(|after| index::is_orphan(collection, after)) {
            queue.wake(&Topic::Orphan);
        }
        let name = object.text("/metadata/name");
        match (collection, after) {
            (PODS, _) if after.is_none_or(has_ended) => queue.wake(&Topic::Room),
            (NODES, None) => {
                for pod in index.pods_on(name) {
                    queue.stranded.insert(uid(&pod.object).into());
                    queue.push(Key::of(PODS, &pod.object));
                }
            }
            (CLAIMS, None) => queue.push(Key::new(claims::VOLUMES, "", object.text("/spec/volumeName"))),
            (NAMESPACES, Some(_)) => drop(queue.unfurnished.insert(name.into())),
            (CONFIG_MAPS | SERVICE_ACCOUNTS, None) => {
                queue.unfurnished.insert(namespace(object).into());
            }
            _ => {}
        }
    }
}

fn name(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}

fn namespace(object: &Value) -> &str {
    object["metadata"]["namespace"].as_str().unwrap_or_default()
}

fn uid(object: &Value) -> &str {
    object["metadata"]["uid"].as_str().unwrap_or_default()
}
