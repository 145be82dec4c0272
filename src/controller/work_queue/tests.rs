use std::{
    sync::{
        atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
        mpsc,
    },
    thread,
};

use fastrand::Rng;

use super::*;
use crate::sync::Backoff;

const KEYS: usize = 6;
const PATIENCE: Duration = Duration::from_secs(120);

/// What the rules say of one key.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Expected {
    Idle,
    Delayed(Instant),
    /// With its place in the line.
    Ready(u32),
    Running {
        again: bool,
    },
}

#[test]
fn any_order_of_calls_follows_the_rules() {
    use Expected::*;
    for seed in 0..500 {
        let (mut rng, mut queue, mut keys) = (Rng::with_seed(seed), DelayingQueue::new(), [Idle; KEYS]);
        let (mut now, mut places) = (Instant::now(), 0..);
        let mut ready = || Ready(places.next().unwrap());
        for _ in 0..300 {
            let key = rng.usize(..KEYS);
            match (rng.u8(..4), keys[key]) {
                (0, state) => {
                    assert_eq!(queue.add(key), matches!(state, Idle | Delayed(_)), "seed {seed}");
                    keys[key] = match state {
                        Running { .. } => Running { again: true },
                        Ready(_) => state,
                        _ => ready(),
                    };
                }
                (1, _) => {
                    let place = |key| if let Ready(place) = keys[key] { Some((place, key)) } else { None };
                    let oldest = (0..KEYS).filter_map(place).min().map(|(_, key)| key);
                    assert_eq!(queue.pop(now), oldest, "seed {seed}");
                    oldest.into_iter().for_each(|key| keys[key] = Running { again: false });
                }
                (2, Running { again }) => {
                    let due = rng.bool().then(|| now + Duration::from_secs(rng.u64(..20)));
                    queue.done(key, due);
                    keys[key] = if again { ready() } else { due.map_or(Idle, Delayed) };
                }
                _ => now += Duration::from_secs(rng.u64(..3)),
            }
            let timer =
                |keys: &[Expected], key| if let Delayed(due) = keys[key] { Some((due, key)) } else { None };
            let earliest = |keys: &[Expected]| (0..KEYS).filter_map(|key| timer(keys, key)).min();
            while let Some((_, key)) = earliest(&keys).filter(|(due, _)| *due <= now) {
                keys[key] = ready();
            }
            let count = |test: fn(&&Expected) -> bool| keys.iter().filter(test).count();
            let sizes = [
                count(|it| matches!(it, Ready(_) | Running { again: true })),
                count(|it| matches!(it, Running { .. })),
                count(|it| matches!(it, Delayed(_))),
            ];
            assert_eq!(queue.sizes(now), sizes, "seed {seed}");
            assert_eq!(queue.next_due(), earliest(&keys).map(|(due, _)| due), "seed {seed}");
        }
    }
}

#[test]
fn among_threads_no_key_runs_twice_at_once_and_no_change_is_lost() {
    for seed in 0..20 {
        let queue = WorkQueue::<usize>::new();
        let [changed, seen] = [(); 2].map(|()| [(); KEYS].map(|()| AtomicU32::new(0)));
        let (is_running, overlapped) = ([(); KEYS].map(|()| AtomicBool::new(false)), AtomicBool::new(false));
        let work = |mut rng: Rng| {
            while let Some(key) = queue.get() {
                overlapped.fetch_or(is_running[key].swap(true, SeqCst), SeqCst);
                // A run that fails sees nothing, and comes back by its timer.
                let retry = (rng.u8(..3) == 0).then(|| Duration::from_micros(rng.u64(..500)));
                if retry.is_none() {
                    seen[key].store(changed[key].load(SeqCst), SeqCst);
                }
                thread::yield_now();
                is_running[key].store(false, SeqCst);
                queue.done(key, retry);
            }
        };
        let mut rng = Rng::with_seed(seed);
        thread::scope(|scope| {
            for rng in [(); 4].map(|()| rng.fork()) {
                scope.spawn(|| work(rng));
            }
            for key in (0..500).map(|_| rng.usize(..KEYS)) {
                changed[key].fetch_add(1, SeqCst);
                queue.add(key);
            }
            let start = Instant::now();
            while queue.sizes() != [0; 3] && start.elapsed() < PATIENCE {
                thread::sleep(Duration::from_millis(1));
            }
            queue.shut_down();
        });
        assert!(!overlapped.into_inner(), "seed {seed}");
        assert_eq!(seen.map(AtomicU32::into_inner), changed.map(AtomicU32::into_inner), "seed {seed}");
    }
}

#[test]
fn a_timer_wakes_a_worker_that_was_idle_before_it_was_set() {
    let queue = WorkQueue::new();
    queue.add("a");
    assert_eq!(queue.get(), Some("a"));
    thread::scope(|scope| {
        let (sender, taken) = mpsc::channel();
        let queue = &queue;
        scope.spawn(move || sender.send(queue.get()));
        thread::sleep(Duration::from_millis(20));
        queue.done("a", Some(Duration::from_millis(5)));
        let taken = taken.recv_timeout(PATIENCE);
        queue.shut_down();
        assert_eq!(taken, Ok(Some("a")));
    });
    queue.done("a", Some(Duration::MAX));
    queue.add("b");
    assert_eq!((queue.get(), queue.sizes()), (None, [0; 3]));
}

#[test]
fn each_key_backs_off_alone_and_starts_over_once_forgotten() {
    for seed in 0..100 {
        let backoffs = Backoffs::new(Backoff::new(6, Duration::from_secs(1), 2.0));
        let (mut rng, mut failures) = (Rng::with_seed(seed), [0; KEYS]);
        for _ in 0..200 {
            let key = rng.usize(..KEYS);
            if rng.u8(..8) == 0 {
                backoffs.forget(&key);
                failures[key] = 0;
            } else {
                let expected = (failures[key] < 5).then(|| Duration::from_secs(1 << failures[key]));
                assert_eq!(backoffs.next(&key), expected, "seed {seed}");
                failures[key] += 1;
            }
        }
    }
}
