//! The rules of the loop.

use super::*;

#[test]
fn changes_during_a_run_cause_exactly_one_more_and_hold_up_no_other() {
    let place = Place::with(&["slow"]);
    let (release, seen) = (Stopper::new(), Arc::new(Mutex::new(Vec::new())));
    let (gate, log) = (release.clone(), seen.clone());
    let running = Running::start(Controller::new(place.maps.list(), move |map| {
        if map.metadata().name() == "slow" {
            log.lock().unwrap().push(value(map).to_owned());
            gate.sleep(PATIENCE);
        }
        Ok(Action::Done)
    }));
    eventually(|| seen.lock().unwrap().len() == 1);
    ["1", "2", "3"].iter().for_each(|value| drop(place.set("slow", value)));
    place.set("quick", "0");
    running.ran(&["quick"]);
    eventually(|| running.handle.stats().running == 1);
    assert_eq!((running.handle.stats().queue_depth, seen.lock().unwrap().len()), (1, 1));

    release.stop();
    running.ran(&["slow", "slow"]);
    eventually(|| running.handle.stats().running == 0);
    let stats = running.handle.stats();
    assert_eq!((stats.runs, stats.failures, stats.queue_depth, stats.delayed), (3, 0, 0, 0));
    assert_eq!(*seen.lock().unwrap(), ["0", "3"]);
}

#[test]
fn failures_and_panics_back_off_for_each_object_until_it_succeeds() {
    let place = Place::with(&["fails", "fine", "panics"]);
    let reconcile = |map: &V1ConfigMap| match (map.metadata().name(), value(map)) {
        ("fails", "0") => Err(Error::other("no luck")),
        ("panics", _) => panic!("on purpose"),
        _ => Ok(Action::Done),
    };
    let controller =
        Controller::new(place.maps.list(), reconcile).workers(1).backoff(Backoff::new(3, MOMENT, 2.0));
    let (handle, stopper, mut lines) = (controller.handle(), controller.stopper(), Vec::new());
    thread::scope(|scope| {
        scope.spawn(|| {
            controller.timeout(PATIENCE).call_with_progress(|run| lines.push(run.to_string())).unwrap()
        });
        for (runs, value) in [(7, "1"), (8, "0")] {
            eventually(|| handle.stats().runs == runs);
            place.set("fails", value);
        }
        eventually(|| handle.stats().runs == 11);
        stopper.stop();
    });
    assert_eq!(handle.stats().failures, 9);
    let of = |name: &str| {
        let prefix = format!("{}/{name}: failed: ", place.namespace);
        Vec::from_iter(lines.iter().filter_map(|line| line.strip_prefix(&prefix)))
    };
    assert_eq!(of("fails"), ["no luck; again in 20ms", "no luck; again in 40ms", "no luck"].repeat(2));
    assert_eq!(of("panics")[..1], ["panicked: on purpose; again in 20ms"]);
}

#[test]
fn an_object_runs_again_after_the_time_it_asks_for_unless_it_is_gone() {
    let place = Place::with(&["a"]);
    let running = Running::start(Controller::new(place.maps.list(), |map| {
        Ok(Action::RequeueAfter(if value(map) == "0" { MOMENT } else { 10 * PATIENCE }))
    }));
    running.ran(&["a"; 3]);
    place.set("a", "1");
    place.set("b", "1");
    eventually(|| running.handle.stats().delayed == 2);
    place.maps.delete_collection().call().unwrap();
    eventually(|| matches!(running.handle.stats(), Stats { delayed: 0, running: 0, queue_depth: 0, .. }));
}

#[test]
fn a_resync_period_of_the_controller_or_its_informer_runs_an_object_again() {
    let place = Place::with(&["a"]);
    Running::start(idle(place.maps.list()).resync_period(MOMENT)).ran(&["a"; 3]);
    Running::start(idle(SharedInformer::new(place.maps.list()).with_resync_period(MOMENT))).ran(&["a"; 3]);
}

#[test]
fn an_object_that_does_not_decode_holds_up_no_other() {
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Strict {
        metadata: V1ObjectMeta,
        data: std::collections::BTreeMap<String, char>,
    }
    impl Resource for Strict {
        const API_VERSION: &str = "v1";
        const KIND: &str = "ConfigMap";
        const PLURAL: &str = "configmaps";
        const NAMESPACED: bool = true;

        fn metadata(&self) -> &V1ObjectMeta {
            &self.metadata
        }
    }
    let place = Place::with(&["good"]);
    place.set("bad", "too long");
    let running = Running::start(idle(place.of::<Strict>().list()));
    running.ran(&["good"]);
    place.set("bad", "1");
    running.ran(&["bad"]);
}
