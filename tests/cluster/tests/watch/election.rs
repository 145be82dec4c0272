//! Candidates that compete for a real Lease.

use std::{
    sync::{Arc, Mutex, mpsc},
    thread::{self, JoinHandle},
    time::Instant,
};

use kubernetes::{Error, Result, leaderelection::*, watch::Stopper};

use super::*;

/// `lease_duration`, `renew_deadline` and `retry_period`, in milliseconds.
const QUICK: [u64; 3] = [5_000, 3_000, 250];
/// Too long for a test to see the Lease expire.
const LASTING: [u64; 3] = [3_600_000, 600_000, 250];

/// The beginnings (`+name`) and ends (`-name`) of terms, as the callbacks saw them.
#[derive(Clone, Default)]
struct History(Arc<Mutex<Vec<String>>>);

impl History {
    fn note(&self, sign: char, identity: &str) {
        self.0.lock().unwrap().push(format!("{sign}{identity}"));
    }

    fn entries(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    fn leader(&self) -> Option<String> {
        self.entries().last()?.strip_prefix('+').map(String::from)
    }

    fn election(
        &self,
        client: &ApiClient,
        namespace: &str,
        identity: &'static str,
        timing: [u64; 3],
    ) -> LeaderElection {
        let history = self.clone();
        let work = move |leadership: Leadership| {
            history.note('+', identity);
            leadership.sleep(Duration::MAX);
            history.note('-', identity);
            Ok(())
        };
        election(LeaseLock::new(client, "lock", namespace, identity), timing, work, || ())
    }
}

fn election(
    lock: LeaseLock,
    timing: [u64; 3],
    work: impl FnOnce(Leadership) -> Result<()> + Send + 'static,
    stopped: impl FnOnce() + Send + 'static,
) -> LeaderElection {
    let [lease, renew, retry] = timing.map(Duration::from_millis);
    LeaderElection::new(Config::new(lock, lease, renew, retry, work, stopped))
}

fn spawn(election: LeaderElection) -> (Stopper, JoinHandle<Result<()>>) {
    (election.stopper(), thread::spawn(|| election.run()))
}

fn lease(namespace: &Namespace) -> V1LeaseSpec {
    let read = CoordinationV1Api::new(&client()).read_namespaced_lease("lock", namespace.name());
    read.call().unwrap().spec().clone()
}

#[test]
fn three_candidates_never_lead_at_once_though_the_leader_is_cut_off_again_and_again() {
    let (namespace, history) = (Namespace::create(), History::default());
    let stand =
        |client: &ApiClient, identity| spawn(history.election(client, namespace.name(), identity, QUICK));
    let mut candidates = ["a", "b", "c"].map(|identity| {
        let (relay, client) = cluster().relayed_client();
        (identity, relay, stand(&client, identity), client)
    });
    for round in 0..6 {
        let leader = eventually_some("a leader", || history.leader());
        let (identity, relay, running, client) = candidates.iter_mut().find(|it| it.0 == leader).unwrap();
        if round % 2 == 0 {
            relay.stall();
        } else {
            relay.refuse();
            relay.cut();
        }
        eventually("another leader", || history.leader().is_some_and(|next| next != leader));
        // A renewal that was held back arrives only now.
        relay.resume();
        let (_, ended) = std::mem::replace(running, stand(client, identity));
        let error = ended.join().unwrap().unwrap_err();
        assert!(matches!(error, Error::Failed(_)) && error.to_string().contains("lost the Lease"), "{error}");
    }
    for (_, _relay, (stopper, running), _) in candidates {
        stopper.stop();
        running.join().unwrap().ok();
    }
    let entries = history.entries();
    assert!(entries.len() >= 14 && lease(&namespace).lease_transitions() >= Some(6));
    assert!(entries.chunks(2).all(|term| term[0].replace('+', "-") == term[1]), "{entries:?}");
}

#[test]
fn a_clean_stop_hands_over_at_once_even_to_a_namesake() -> Result<()> {
    let (namespace, history) = (Namespace::create(), History::default());
    let stand = || spawn(history.election(&client(), namespace.name(), "twin", LASTING));
    let (stop_first, first) = stand();
    eventually("a leader", || history.leader().is_some());
    let (stop_second, second) = stand();
    for _ in 0..4 {
        let renewed = lease(&namespace).renew_time();
        eventually("a renewal", || lease(&namespace).renew_time() > renewed);
    }
    assert_eq!(history.entries(), ["+twin"]);
    stop_first.stop();
    first.join().unwrap()?;
    eventually("the handover", || history.entries() == ["+twin", "-twin", "+twin"]);
    stop_second.stop();
    second.join().unwrap()?;
    assert_eq!((lease(&namespace).holder_identity, lease(&namespace).lease_transitions), (None, Some(1)));
    Ok(())
}

#[test]
fn work_that_fails_panics_or_resigns_releases_the_lease() {
    type Work = fn(Leadership) -> Result<()>;
    let resign: Work = |leadership| {
        leadership.resign();
        assert!(!leadership.is_leader());
        Ok(())
    };
    let cases: [(Work, _); 3] = [
        (|_| Err(Error::other("disk full")), "disk full"),
        (|_| panic!("on purpose"), "panicked"),
        (resign, "Ok"),
    ];
    let namespace = Namespace::create();
    for (work, outcome) in cases {
        let (sender, stopped) = mpsc::channel();
        let lock = LeaseLock::new(&client(), "lock", namespace.name(), "a");
        let result = election(lock, LASTING, work, move || sender.send(()).unwrap()).run();
        assert!(format!("{result:?}").contains(outcome), "{result:?}");
        assert_eq!((stopped.try_recv(), lease(&namespace).holder_identity), (Ok(()), None));
    }
}

#[test]
fn work_that_will_not_stop_keeps_the_lease_from_being_released() {
    let namespace = Namespace::create();
    let (_release, blocked) = mpsc::channel::<()>();
    let work = move |leadership: Leadership| {
        leadership.resign();
        blocked.recv().map_err(Error::other)
    };
    let error = election(LeaseLock::new(&client(), "lock", namespace.name(), "a"), QUICK, work, || ()).run();
    assert!(error.unwrap_err().to_string().contains("still running"));
    assert_eq!(lease(&namespace).holder_identity(), "a");
}

#[test]
fn a_rivals_clock_is_not_trusted_and_a_leader_that_is_overruled_steps_down() -> Result<()> {
    let leases = CoordinationV1Api::new(&client());
    for renewed in ["1999-01-01T00:00:00.000000Z", "2999-01-01T00:00:00.000000Z"] {
        let (namespace, history) = (Namespace::create(), History::default());
        let spec = json!({"holderIdentity": "rival", "leaseDurationSeconds": 2, "renewTime": renewed});
        let rivals = json!({"metadata": {"name": "lock"}, "spec": spec});
        leases.create_namespaced_lease(namespace.name(), &rivals).call()?;
        let start = Instant::now();
        let (_, running) = spawn(history.election(&client(), namespace.name(), "a", LASTING));
        eventually("the takeover", || history.leader().is_some());
        assert!(start.elapsed() >= Duration::from_secs(2));

        leases.patch_namespaced_lease("lock", namespace.name(), &rivals).call()?;
        assert!(running.join().unwrap().unwrap_err().to_string().contains("lost the Lease to \"rival\""));
        assert_eq!(history.entries(), ["+a", "-a"]);
    }
    Ok(())
}

#[test]
fn deleting_the_lease_does_not_make_a_second_leader() -> Result<()> {
    let (namespace, history) = (Namespace::create(), History::default());
    let (relay, relayed) = cluster().relayed_client();
    let (_, first) = spawn(history.election(&relayed, namespace.name(), "a", QUICK));
    eventually("a leader", || history.leader().is_some());
    let (rivals_relay, relayed) = cluster().relayed_client();
    let (stopper, second) = spawn(history.election(&relayed, namespace.name(), "b", QUICK));
    eventually("the rival's first looks", || {
        rivals_relay.relayed(test_support::Direction::ToClient) > 10_000
    });
    relay.stall();
    CoordinationV1Api::new(&client()).delete_namespaced_lease("lock", namespace.name()).call()?;
    eventually("the takeover", || history.entries().len() == 3);
    assert_eq!(history.entries(), ["+a", "-a", "+b"]);
    assert!(first.join().unwrap().is_err());
    stopper.stop();
    second.join().unwrap()
}
