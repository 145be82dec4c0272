//! A watch and an informer through cuts, stalls, expiry and restarts, while objects change at random.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, Mutex},
    thread,
};

use kubernetes::informer::{Event, SharedInformer};
use test_support::{Direction, Relay};

use super::*;

const NAMESPACE: &str = "default";

/// The state that a sequence of events adds up to. It notes each event that does not fit.
#[derive(Default)]
struct Replay {
    objects: BTreeMap<String, V1ConfigMap>,
    states_seen: HashSet<(String, String)>,
    /// Deletions that came without a body, so from a list.
    inferred_deletions: usize,
    unfit: Vec<String>,
}

impl Replay {
    fn apply(&mut self, event: WatchEvent<V1ConfigMap>) {
        let (object, metadata) = (event.object(), event.object().metadata());
        let is_deleted = matches!(event, WatchEvent::Deleted(_));
        let old = if is_deleted {
            self.inferred_deletions += usize::from(object.data.is_none());
            self.objects.remove(metadata.name())
        } else {
            self.objects.insert(metadata.name().into(), object.clone())
        };
        let expected_uid = (!matches!(event, WatchEvent::Added(_))).then(|| metadata.uid());
        let is_new = is_deleted
            || self.states_seen.insert((metadata.uid().into(), metadata.resource_version().into()));
        if !is_new || old.as_ref().map(|old| old.metadata().uid()) != expected_uid {
            self.unfit.push(format!("{event:?} after {old:?}"));
        }
    }
}

fn write_at_random(v1: &CoreV1Api, existing: &mut HashSet<String>, rng: &mut fastrand::Rng, count: usize) {
    for _ in 0..count {
        let name = format!("map-{}", rng.u8(..40));
        let body = config_map(&name, rng.u64(..));
        if existing.insert(name.clone()) {
            v1.create_namespaced_config_map(NAMESPACE, body).call().unwrap();
        } else if rng.u8(..3) == 0 {
            v1.delete_namespaced_config_map(&name, NAMESPACE).call().unwrap();
            existing.remove(&name);
        } else {
            v1.replace_namespaced_config_map(&name, NAMESPACE, body).call().unwrap();
        }
    }
}

/// Does 50 writes, with one fault before or among them.
fn disturb(round: usize, plane: &ControlPlane, relay: &Relay, write: &mut dyn FnMut(usize)) {
    match round % 10 {
        0 | 5 => {
            relay.cut_after(Direction::ToClient, 1_000 + 300 * round);
            write(50);
        }
        1 | 6 => {
            write(25);
            relay.cut();
            write(25);
        }
        2 => {
            let connections = relay.connections();
            relay.stall_after(Direction::ToClient, 3_000);
            write(50);
            eventually("a stalled connection to be given up", || relay.connections() > connections);
            relay.resume();
        }
        3 | 7 | 8 => {
            relay.refuse();
            relay.cut();
            write(40);
            plane.compact();
            // The cut may now hit the new list.
            relay.cut_after(Direction::ToClient, 10_000 + 500 * round);
            relay.resume();
            write(10);
        }
        4 => {
            write(25);
            plane.restart_api_server();
            write(25);
        }
        _ => {
            relay.refuse();
            relay.cut();
            write(50);
            plane.restart_api_server();
            relay.resume();
        }
    }
}

fn survives_a_thousand_writes(plane: &ControlPlane) {
    let direct = CoreV1Api::new(&plane.client());
    let relay = Relay::start(plane.address());
    let relayed = CoreV1Api::new(&impatient(plane.configuration().with_host(relay.https_url())));
    let list = relayed.list_namespaced_config_map(NAMESPACE).limit(7);
    let [watched, handled] = [(); 2].map(|()| Arc::new(Mutex::new(Replay::default())));

    let informer = SharedInformer::new(list.clone());
    let replay = Arc::clone(&handled);
    let handler = move |event: Event<V1ConfigMap>| match event {
        Event::Added(new) => replay.lock().unwrap().apply(WatchEvent::Added((*new).clone())),
        Event::Modified { new, .. } => replay.lock().unwrap().apply(WatchEvent::Modified((*new).clone())),
        Event::Deleted(old) => replay.lock().unwrap().apply(WatchEvent::Deleted((*old).clone())),
        _ => {}
    };
    informer.add_event_handler(handler).unwrap();
    informer.start().unwrap();
    let watch = list.watch();
    let (stopper, replay) = (watch.stopper(), Arc::clone(&watched));
    let watcher = thread::spawn(move || watch.for_each(|event| replay.lock().unwrap().apply(event.unwrap())));

    let all_catch_up = || {
        let truth = direct.list_namespaced_config_map(NAMESPACE).call().unwrap().items.unwrap();
        eventually("the replays and the cache to equal the server's list", || {
            assert!(!watcher.is_finished(), "the watch has ended");
            [&watched, &handled].iter().all(|replay| replay.lock().unwrap().objects.values().eq(&truth))
                && informer.cache().list().iter().map(Arc::as_ref).eq(&truth)
        });
    };
    let (mut existing, mut rng) = (HashSet::new(), fastrand::Rng::with_seed(4));
    let mut write = |count| write_at_random(&direct, &mut existing, &mut rng, count);
    write(20);
    all_catch_up();
    for round in 0..20 {
        disturb(round, plane, &relay, &mut write);
        all_catch_up();
    }
    stopper.stop();
    watcher.join().unwrap();

    let (watched, handled) = (watched.lock().unwrap(), handled.lock().unwrap());
    assert_eq!([&watched.unfit[..], &handled.unfit[..]].concat(), [""; 0]);
    assert!(watched.inferred_deletions > 0, "the watch never had to list again");
    assert_eq!(handled.inferred_deletions, 0, "a handler got a deleted object without its body");
}

#[test]
fn replay_and_cache_equal_the_list_with_the_watch_cache() {
    survives_a_thousand_writes(&ControlPlane::start());
}

#[test]
fn replay_and_cache_equal_the_list_straight_from_etcd() {
    let plane = ControlPlane::builder().flag("--watch-cache=false").start();
    survives_a_thousand_writes(&plane);

    let from_the_past =
        CoreV1Api::new(&plane.client()).list_namespaced_config_map(NAMESPACE).resource_version("1");
    assert_eq!(from_the_past.watch().next().unwrap().unwrap_err().status(), Some(410));
}
