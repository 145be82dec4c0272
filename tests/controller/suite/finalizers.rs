//! Owners and finalizers.

use super::*;

const OURS: &str = "example.com/ours";

#[test]
fn an_owner_reference_comes_from_a_listed_model_or_json_and_needs_a_uid_and_a_kind() {
    let place = Place::with(&["a"]);
    let listed = place.maps.list().iter().next().unwrap().unwrap();
    let expected = json!({
        "apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": listed.metadata().uid(),
        "controller": true, "blockOwnerDeletion": true,
    });
    assert_eq!(json!(owner_reference(&listed).unwrap()), expected);
    assert_eq!(json!(owner_reference(&json!(listed)).unwrap()), expected);
    assert!(owner_reference(&V1Pod::new()).unwrap_err().to_string().contains("has no uid"));
    let bare = place.maps.list().metadata_only().iter().next().unwrap().unwrap();
    assert!(owner_reference(&bare).unwrap_err().to_string().contains("apiVersion and kind"));
}

#[test]
fn writers_that_all_start_from_one_state_lose_no_finalizer() {
    let place = Place::with(&[]);
    let (map, anywhere) = (place.set("a", "0"), place.maps.all_namespaces());
    let names = Vec::from_iter((0..8).map(|index| format!("example.com/{index}")));
    let finalizers = || {
        let mut finalizers = place.maps.read("a").call().unwrap().metadata().finalizers().to_vec();
        finalizers.sort();
        finalizers
    };
    thread::scope(|scope| {
        for name in &names {
            scope.spawn(|| assert!(add_finalizer(&anywhere, &map, name).call().unwrap().is_some()));
        }
    });
    assert_eq!(finalizers(), names);
    assert!(add_finalizer(&anywhere, &map, &names[0]).call().unwrap().is_none());
    assert!(add_finalizer(&anywhere, &map, OURS).dry_run("All").call().unwrap().is_some());
    thread::scope(|scope| {
        for name in &names[2..] {
            scope.spawn(|| assert!(remove_finalizer(&anywhere, &json!(map), name).call().unwrap().is_some()));
        }
    });
    assert_eq!(finalizers(), names[..2]);
}

#[test]
fn an_object_that_is_gone_takes_no_finalizer_and_its_successor_is_left_alone() {
    let place = Place::with(&[]);
    let fresh = place.set("a", "0");
    let held = add_finalizer(&place.maps, &fresh, OURS).call().unwrap().unwrap();
    place.maps.delete("a").call().unwrap();
    let add = || add_finalizer(&place.maps, &fresh, "example.com/late").call().unwrap_err().to_string();
    assert_eq!(add(), "cannot update the ConfigMap a: it is gone or being deleted");
    remove_finalizer(&place.maps, &held, OURS).call().unwrap().unwrap();
    assert!(place.maps.read("a").call_optional().unwrap().is_none());
    assert!(remove_finalizer(&place.maps, &held, OURS).call().unwrap().is_none());

    place.maps.create(json!({"metadata": {"name": "a", "finalizers": [OURS]}})).call().unwrap();
    assert!(remove_finalizer(&place.maps, &held, OURS).call().unwrap().is_none());
    assert!(add().contains("gone"));
    assert_eq!(place.maps.read("a").call().unwrap().metadata().finalizers(), [OURS]);
}

#[test]
fn the_wrapper_holds_an_object_from_before_the_first_apply_until_the_clean_up_is_done() {
    let place = Place::with(&["a"]);
    let read = || place.maps.read("a").call().unwrap();
    let run = |map: &V1ConfigMap, cleaned: Result<Action>| {
        let apply = |map: &V1ConfigMap| {
            assert_eq!(map, &read());
            assert_eq!(map.metadata().finalizers(), [OURS]);
            Ok(Action::RequeueAfter(PATIENCE))
        };
        with_finalizer(&place.maps, map, OURS, apply, |_| cleaned).ok()
    };
    let (fresh, later) = (read(), Action::RequeueAfter(MOMENT));
    for _ in 0..2 {
        assert_eq!(run(&read(), Ok(later)), Some(Action::RequeueAfter(PATIENCE)));
    }
    place.maps.delete("a").call().unwrap();
    assert_eq!(run(&fresh, Ok(later)), Some(Action::Done), "an older state is not applied");
    assert_eq!(run(&read(), Err(Error::other("not yet"))), None);
    assert_eq!(run(&read(), Ok(later)), Some(later));
    assert_eq!(run(&read(), Ok(Action::Done)), Some(Action::Done));
    assert!(place.maps.read("a").call_optional().unwrap().is_none());
}
