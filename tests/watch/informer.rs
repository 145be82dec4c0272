//! The informer's cache and handlers.

use std::sync::{
    Arc,
    mpsc::{self, Receiver},
};

use kubernetes::informer::{Event, HandlerId, SharedInformer};

use super::*;

fn listen(informer: &SharedInformer<V1Pod>) -> (HandlerId, Receiver<Event<V1Pod>>) {
    let (sender, events) = mpsc::channel();
    (informer.add_event_handler(move |event| drop(sender.send(event))).unwrap(), events)
}

fn next(events: &Receiver<Event<V1Pod>>) -> String {
    let state = |pod: &V1Pod| format!("{}{}", pod.metadata().name(), pod.metadata().resource_version());
    match events.recv_timeout(PATIENCE).unwrap() {
        Event::Added(pod) => format!("+{}", state(&pod)),
        Event::Modified { old, new } => format!("{}>{}", state(&old), state(&new)),
        Event::Deleted(pod) => format!("-{} on {}", state(&pod), pod.spec().node_name()),
        Event::Error(error) => format!("{:?}", error.status()),
        _ => unreachable!(),
    }
}

fn synced(informer: SharedInformer<V1Pod>) -> SharedInformer<V1Pod> {
    informer.start().unwrap();
    informer.wait_for_sync(PATIENCE).unwrap();
    informer
}

#[test]
fn handlers_get_old_and_new_whatever_the_other_handlers_do() {
    let lines = [event("MODIFIED", pod("a", 6)), event("DELETED", pod("b", 7)), failure(410, "Expired")];
    let server = MockServer::script([
        list(5, &[pod("a", 1), pod("b", 2), pod("c", 3)]),
        stream(&lines, Then::End),
        list(9, &[pod("a", 8)]),
        idle(),
    ]);
    let informer = SharedInformer::new(pods(&server));
    let (_release, blocked) = mpsc::channel::<()>();
    informer.add_event_handler(move |_| blocked.recv().unwrap_or_default()).unwrap();
    let (sender, events) = mpsc::channel();
    let panicking = move |event| {
        sender.send(event).unwrap();
        panic!("on purpose");
    };
    informer.add_event_handler(panicking).unwrap();
    let informer = synced(informer);
    for expected in ["+a1", "+b2", "+c3", "a1>a6", "-b7 on node", "Some(410)", "a6>a8", "-c3 on node"] {
        assert_eq!(next(&events), expected);
    }
    assert_eq!(informer.cache().list_keys(), ["ns/a"]);
}

#[test]
fn readers_and_late_handlers_share_the_cached_object() {
    let mut elsewhere = pod("a", 2);
    elsewhere["metadata"]["namespace"] = "ns-2".into();
    let server = MockServer::script([list(5, &[pod("a", 1), elsewhere]), idle()]);
    let informer = synced(SharedInformer::new(pods(&server).resource_version("3").timeout_seconds(1)));
    let cache = informer.cache().clone();
    let cached = cache.get("a", "ns").unwrap();
    assert!(Arc::ptr_eq(&cached, &cache.get_by_key("ns/a").unwrap()));
    assert_eq!((cache.len(), cache.list_namespaced("ns")), (2, vec![cached.clone()]));
    let (id, events) = listen(&informer);
    assert!(
        events.iter().take(2).any(|event| matches!(event, Event::Added(pod) if Arc::ptr_eq(&pod, &cached)))
    );
    informer.remove_event_handler(id);
    assert_eq!(events.recv_timeout(PATIENCE).unwrap_err(), mpsc::RecvTimeoutError::Disconnected);
}

#[test]
fn a_resync_repeats_the_cache_without_a_request() {
    let server = MockServer::script([list(5, &[pod("a", 1)]), idle()]);
    let informer = SharedInformer::new(pods(&server));
    let (_, events) = listen(&informer);
    let _informer = synced(informer.with_resync_period(Duration::from_millis(50)));
    assert_eq!([(); 3].map(|()| next(&events)), ["+a1", "a1>a1", "a1>a1"]);
    assert!(server.requests().len() <= 2);
}

#[test]
fn a_resync_never_overtakes_a_queued_event() {
    let changes = Response::chunked(|peer| {
        for version in 2..=100 {
            thread::sleep(Duration::from_millis(1));
            peer.chunk(event("MODIFIED", pod("a", version)))?;
        }
        peer.stall()
    });
    let server = MockServer::script([list(1, &[pod("a", 1)]), changes]);
    let informer = SharedInformer::new(pods(&server)).with_resync_period(Duration::from_millis(5));
    let (sender, events) = mpsc::channel();
    let slow = move |event| {
        thread::sleep(Duration::from_millis(3));
        sender.send(event).ok();
    };
    informer.add_event_handler(slow).unwrap();
    let _informer = synced(informer);
    let mut last = next(&events).replace('+', "");
    while last != "a100" {
        let event = next(&events);
        let (old, new) = event.split_once('>').unwrap();
        assert_eq!(old, last);
        last = new.into();
    }
}

#[test]
fn a_refusal_is_told_at_once_and_outlasted() {
    let server = MockServer::script([forbidden()]);
    let informer = SharedInformer::new(pods(&server));
    assert!(informer.wait_for_sync(PATIENCE).unwrap_err().to_string().contains("call `start` first"));
    informer.start().unwrap();
    assert!(informer.wait_for_sync(PATIENCE).unwrap_err().is_forbidden());

    let server = MockServer::script([Response::hang_up(), forbidden(), list(5, &[pod("a", 1)]), idle()]);
    let informer = SharedInformer::new(pods(&server));
    informer.start().unwrap();
    eventually(|| informer.has_synced());
    assert_eq!(informer.cache().len(), 1);
}

#[test]
fn half_a_list_is_not_a_sync_and_stop_ends_the_wait_for_it() {
    let server = MockServer::script([page(5, "next", &[pod("a", 1), pod("b", 2)]), Response::stall()]);
    let informer = SharedInformer::new(pods(&server));
    informer.start().unwrap();
    eventually(|| server.requests().len() == 2);
    assert!(informer.wait_for_sync(Duration::from_millis(50)).unwrap_err().is_timeout());
    thread::scope(|scope| {
        let waiter = scope.spawn(|| informer.wait_for_sync(Duration::MAX));
        informer.stop();
        assert!(waiter.join().unwrap().unwrap_err().to_string().contains("stopped"));
    });
    assert!(informer.start().is_err());
}

#[test]
fn dropping_it_ends_the_connection_and_the_handlers() {
    let server = MockServer::script([list(5, &[]), idle()]);
    let informer = synced(SharedInformer::new(pods(&server)));
    let (_, events) = listen(&informer);
    drop(informer);
    assert_eq!(events.recv_timeout(PATIENCE).unwrap_err(), mpsc::RecvTimeoutError::Disconnected);
    eventually(|| server.open_connections() == 0);
}

#[test]
fn an_idle_collection_is_no_error() {
    let change = stream(&[event("ADDED", pod("a", 6))], Then::Stall);
    let server = MockServer::script([list(5, &[]), idle(), idle(), change]);
    let api = api_with(Configuration::new(server.url()).with_read_timeout(Duration::from_secs(1)));
    let informer = SharedInformer::new(api.list_namespaced_pod("ns"));
    let (_, events) = listen(&informer);
    let _informer = synced(informer);
    assert_eq!(next(&events), "+a6");
    assert_eq!(asked(&server)[..4], ["list", "watch 5", "watch 5", "watch 5"]);
}
