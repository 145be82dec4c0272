//! Stops, and leaders.

use kubernetes::leaderelection::{self, LeaderElection, Leadership, LeaseLock};

use super::*;

/// Its runs last until `gate` is stopped.
fn gated(place: &Place, gate: &Stopper) -> Controller<'static, V1ConfigMap> {
    let gate = gate.clone();
    let reconcile = move |_: &V1ConfigMap| {
        gate.sleep(PATIENCE);
        Ok(Action::Done)
    };
    Controller::new(place.maps.list(), reconcile).workers(1)
}

#[test]
fn a_stop_lets_running_work_finish_and_begins_no_more() {
    let (place, gate) = (Place::with(&["a", "b"]), Stopper::new());
    let running = Running::start(gated(&place, &gate));
    let handle = running.handle.clone();
    eventually(|| handle.stats().running == 1);
    running.stopper.stop();
    thread::sleep(MOMENT);
    assert!(!running.thread.as_ref().unwrap().is_finished());
    gate.stop();
    running.join().unwrap();
    assert_eq!((handle.stats().runs, handle.stats().queue_depth), (1, 1));
}

#[test]
fn one_stopper_ends_every_job_and_no_job_that_ends_stops_it() {
    let (place, all) = (Place::with(&["a"]), Stopper::new());
    drop(place.maps.list().watch().stop_with(&all));
    place.maps.read("a").stop_with(&all).wait_until(PATIENCE, |_| true).unwrap();
    assert!(!all.is_stopped());

    place.deployment("web");
    let informer = SharedInformer::new(place.maps.list()).stop_with(&all);
    let (sender, events) = mpsc::channel();
    informer.add_event_handler(move |event| drop(sender.send(event))).unwrap();
    let [own, sharing] = [idle(place.maps.list()).stop_with(&all), idle(&informer)].map(Running::start);
    [&own, &sharing].iter().for_each(|running| running.ran(&["a"]));
    let hour = 30 * PATIENCE;
    thread::scope(|scope| {
        let watch = scope.spawn(|| place.maps.list().watch().stop_with(&all).all(|event| event.is_ok()));
        let waits = [
            scope.spawn(|| place.maps.read("a").stop_with(&all).wait_deleted(hour)),
            scope.spawn(|| wait_ready(&place.of::<V1Deployment>(), "web").stop_with(&all).call().map(drop)),
        ];
        thread::sleep(MOMENT);
        all.stop();
        assert!(watch.join().unwrap());
        for error in waits.map(|wait| wait.join().unwrap().unwrap_err()) {
            assert!(error.to_string().contains("stopped"), "{error}");
        }
    });
    [own, sharing].into_iter().for_each(|running| running.join().unwrap());
    eventually(|| matches!(events.try_recv(), Err(mpsc::TryRecvError::Disconnected)));
    idle(&informer).call().unwrap();
}

#[test]
fn a_shared_informer_outlives_a_controller() {
    let place = Place::with(&["a"]);
    let informer = SharedInformer::new(place.maps.list());
    let [first, second] = [idle(&informer), idle(&informer)].map(Running::start);
    [&first, &second].iter().for_each(|running| running.ran(&["a"]));
    first.stopper.stop();
    first.join().unwrap();
    drop(informer);
    place.set("a", "1");
    second.ran(&["a"]);
}

#[test]
fn only_the_leader_reconciles_and_it_keeps_the_lease_until_its_work_is_done() {
    let (place, gate) = (Place::with(&["a"]), Stopper::new());
    let lock = |identity| LeaseLock::new(&place.client, "lock", &place.namespace, identity);
    let leases = place.of::<V1Lease>();
    let leader = Running::start(gated(&place, &gate).leader_election(lock("first")));
    eventually(|| leader.handle.stats().running == 1);
    let [standby, quitter] =
        ["second", "third"].map(|it| Running::start(idle(place.maps.list()).leader_election(lock(it))));
    eventually(|| standby.handle.stats().has_synced && quitter.handle.stats().has_synced);
    quitter.stopper.stop();
    quitter.join().unwrap();

    leader.stopper.stop();
    let renewed = leases.read("lock").call().unwrap().spec().renew_time();
    let lease = leases.read("lock").wait_until(PATIENCE, |it| it.spec().renew_time() > renewed).unwrap();
    assert_eq!((lease.spec().holder_identity(), standby.handle.stats().runs), ("first", 0));
    gate.stop();
    leader.join().unwrap();
    standby.ran(&["a"]);

    leases.patch("lock", json!({"spec": {"holderIdentity": "thief"}})).call().unwrap();
    let error = standby.join().unwrap_err().to_string();
    assert!(error.ends_with("lost the Lease to \"thief\""), "{error}");
}

#[test]
fn a_controller_stops_with_the_term_of_an_election_of_ones_own() {
    let place = Place::with(&["a"]);
    let (controller, (sender, ended)) = (idle(place.maps.list()), mpsc::channel());
    let handle = controller.handle();
    let lead = move |leadership: Leadership| {
        controller.stop_with(&leadership.stopper()).call().inspect(|()| sender.send(()).unwrap())
    };
    let lock = LeaseLock::new(&place.client, "lock", &place.namespace, "first");
    let config = leaderelection::Config::new(lock, PATIENCE, PATIENCE / 2, MOMENT, lead, || ());
    let election = thread::spawn(|| LeaderElection::new(config).run());
    eventually(|| handle.stats().runs == 1);
    place.of::<V1Lease>().patch("lock", json!({"spec": {"holderIdentity": "thief"}})).call().unwrap();
    ended.recv_timeout(PATIENCE).unwrap();
    assert!(election.join().unwrap().is_err());
}
