//! Recording events.

use super::*;

/// Each event's type, reason, note and count, in order.
fn recorded(events: &Resources<EventsV1Event>, uid: &str) -> Vec<String> {
    let about = events.list().iter().map(Result::unwrap).filter(|event| event.regarding().uid() == uid);
    let count = |event: &EventsV1Event| event.series().count().unwrap_or(1);
    let mut lines = Vec::from_iter(
        about.map(|it| format!("{} {} {} {}", it.type_(), it.reason(), it.note(), count(&it))),
    );
    lines.sort();
    lines
}

#[test]
fn repeats_from_any_thread_fold_into_a_series_which_begins_anew_once_it_is_gone() {
    let place = Place::with(&[]);
    let (map, events) = (place.set("a", "0"), place.of::<EventsV1Event>());
    let recorder = EventRecorder::new(&place.client, "example.com/test");
    thread::scope(|scope| {
        for _ in 0..5 {
            scope.spawn(|| recorder.clone().warning(&map, "Failed", "again"));
        }
    });
    recorder.warning(&json!(map), "Failed", "otherwise");
    recorder.normal(&map, "Done", 7);
    let expected = ["Normal Done 7 1", "Warning Failed again 5", "Warning Failed otherwise 1"];
    assert_eq!(recorded(&events, map.metadata().uid()), expected);

    events.delete_collection().call().unwrap();
    recorder.warning(&map, "Failed", "again");
    assert_eq!(recorded(&events, map.metadata().uid()), ["Warning Failed again 1"]);
}

#[test]
fn any_name_any_scope_and_any_note_will_do() {
    let place = Place::with(&[]);
    let recorder = EventRecorder::new(&place.client, "test");
    let name = format!(":Ödd name:{}:{}", place.namespace, "x".repeat(300));
    let role = place.of::<V1ClusterRole>().create(json!({"metadata": {"name": name}})).call().unwrap();
    recorder.normal(&role, "Seen", format!("a{}", "é".repeat(2000)));
    let events = place.of::<EventsV1Event>().in_namespace("default");
    assert_eq!(recorded(&events, role.metadata().uid()), [format!("Normal Seen a{} 1", "é".repeat(511))]);
}
