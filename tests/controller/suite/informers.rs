//! Indexes, transforms and the coalescing queue.

use kubernetes::informer::Event;

use super::*;

fn started(informer: SharedInformer<V1ConfigMap>) -> SharedInformer<V1ConfigMap> {
    informer.start().unwrap();
    informer.wait_for_sync(PATIENCE).unwrap();
    informer
}

#[test]
fn an_index_follows_each_change_and_outlives_a_panic() {
    let place = Place::with(&["a", "b"]);
    let informer = started(SharedInformer::new(place.maps.list()));
    let by_letter = informer.add_index(|map| {
        assert_ne!(value(map), "poison", "on purpose");
        Vec::from_iter(value(map).chars().map(String::from))
    });
    let names = |key| Vec::from_iter(by_letter.get(key).iter().map(|map| map.metadata().name().to_owned()));
    assert_eq!(names("0"), ["a", "b"]);
    place.set("a", "poison");
    place.set("b", "xyx");
    place.set("c", "y");
    eventually(|| names("y") == ["b", "c"]);
    assert_eq!(by_letter.list_keys(), ["x", "y"]);
    place.maps.delete("b").call().unwrap();
    eventually(|| by_letter.list_keys() == ["y"]);
    assert!(Arc::ptr_eq(&by_letter.get("y")[0], &informer.cache().get("c", &place.namespace).unwrap()));
}

#[test]
fn no_untransformed_object_reaches_the_cache_or_a_handler() {
    let place = Place::with(&["a"]);
    let informer = SharedInformer::new(place.maps.list())
        .with_transform(|map| assert_ne!(value(map), "poison", "on purpose"))
        .with_transform(|map| map.data_mut().clear());
    let (sender, events) = mpsc::channel();
    informer.add_event_handler(move |event| drop(sender.send(event))).unwrap();
    let informer = started(informer);
    assert_eq!(value(&informer.cache().list()[0]), "");
    place.set("a", "poison");
    place.set("a", "1");
    place.maps.delete("a").call().unwrap();
    let told = [(); 4].map(|()| match events.recv_timeout(PATIENCE).unwrap() {
        Event::Added(map) => format!("added{}", value(&map)),
        Event::Modified { old, new } => format!("modified{}{}", value(&old), value(&new)),
        Event::Deleted(map) => format!("deleted{}", value(&map)),
        Event::Error(error) => error.to_string().replace(&place.namespace, ""),
        _ => unreachable!(),
    });
    assert_eq!(told, ["added", "the informer's transform panicked on /a", "modified", "deleted"]);
}

#[test]
fn a_slow_coalescing_handler_gets_each_objects_latest_change() {
    let place = Place::with(&["a"]);
    let (informer, gate) = (started(SharedInformer::new(place.maps.list())), Stopper::new());
    let (sender, events) = mpsc::channel();
    let release = gate.clone();
    let handler = move |event: Event<V1ConfigMap>| {
        let told = match event {
            Event::Added(map) => format!("+{}{}", map.metadata().name(), value(&map)),
            Event::Modified { old, new } => format!("{}>{}", value(&old), value(&new)),
            other => format!("{other:?}"),
        };
        sender.send(told).ok();
        gate.sleep(PATIENCE);
    };
    informer.add_coalescing_event_handler(handler).unwrap();
    assert_eq!(events.recv_timeout(PATIENCE).unwrap(), "+a0");
    for value in ["1", "2", "3"] {
        ["a", "brief", "b"].iter().for_each(|name| drop(place.set(name, value)));
    }
    place.maps.delete("brief").call().unwrap();
    place.set("last", "");
    eventually(|| informer.cache().get("last", &place.namespace).is_some());
    release.stop();
    assert_eq!([(); 3].map(|()| events.recv_timeout(PATIENCE).unwrap()), ["0>3", "+b3", "+last"]);
}
