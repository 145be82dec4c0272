//! Ending a blocking call from another thread.

use std::{
    fmt,
    sync::{
        Arc, Condvar, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use super::lock;

type Wake = Box<dyn FnOnce() + Send>;

/// Ends a watch, a controller or another job, from any thread. Its clones stop the same jobs.
///
/// A job's `stopper()` ends that job. To end several at once, make one and give it to the `stop_with` of each:
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # let v1 = kubernetes::client::CoreV1Api::new(&fake.client());
/// let all = kubernetes::watch::Stopper::new();
/// let mut pods = v1.list_pod_for_all_namespaces().watch().stop_with(&all);
/// let mut nodes = v1.list_node().watch().stop_with(&all);
/// all.stop();
/// assert!(pods.next().is_none() && nodes.next().is_none());
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Stopper(Arc<Shared>);

/// Defines `stop_with` for a job that has a `stopper()`.
macro_rules! stop_with {
    () => {
        /// Also ends when `stopper` is stopped, as it does through its own [`stopper`](Self::stopper).
        #[must_use = "it takes the job and returns it"]
        pub fn stop_with(self, stopper: &crate::sync::Stopper) -> Self {
            self.stopper().follow(stopper);
            self
        }
    };
}

pub(crate) use stop_with;

#[derive(Default)]
struct Shared {
    stopped: AtomicBool,
    wakes: Mutex<Wakes>,
    sleepers: Condvar,
    /// The registrations with the stoppers that this one follows.
    parents: Mutex<Vec<OnStop>>,
}

#[derive(Default)]
struct Wakes {
    next_id: u64,
    pending: Vec<(u64, Wake)>,
}

/// Keeps a wake-up registered until it is dropped.
#[must_use]
pub(crate) struct OnStop {
    stopper: Stopper,
    id: u64,
}

impl Stopper {
    /// A stopper of your own. No job stops it by ending.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops the jobs, even while other threads are blocked on them. Calling it again does nothing.
    pub fn stop(&self) {
        let pending = {
            let mut wakes = lock(&self.0.wakes);
            self.0.stopped.store(true, Ordering::SeqCst);
            std::mem::take(&mut wakes.pending)
        };
        self.0.sleepers.notify_all();
        for (_, wake) in pending {
            wake();
        }
    }

    /// Whether [`stop`](Self::stop) has been called.
    pub fn is_stopped(&self) -> bool {
        self.0.stopped.load(Ordering::SeqCst)
    }

    /// Sleeps for `duration`. Returns false, at once, if stopped before or during the sleep.
    pub fn sleep(&self, duration: Duration) -> bool {
        let woken = self.0.sleepers.wait_timeout_while(lock(&self.0.wakes), duration, |_| !self.is_stopped());
        drop(woken.unwrap_or_else(PoisonError::into_inner));
        !self.is_stopped()
    }

    /// Stops when `parent` does, but not the other way round: jobs stop their own stopper as they end.
    pub(crate) fn follow(&self, parent: &Self) {
        let child = Arc::downgrade(&self.0);
        let registration = parent.on_stop(move || child.upgrade().map(Self).iter().for_each(Self::stop));
        lock(&self.0.parents).push(registration);
    }

    /// A new stopper that follows both.
    pub(crate) fn or(&self, other: &Self) -> Self {
        let either = Self::new();
        either.follow(self);
        either.follow(other);
        either
    }

    /// Runs `wake` on the thread that stops, or right here if that has already happened.
    pub(crate) fn on_stop(&self, wake: impl FnOnce() + Send + 'static) -> OnStop {
        let mut wakes = lock(&self.0.wakes);
        let id = wakes.next_id;
        wakes.next_id += 1;
        if self.is_stopped() {
            drop(wakes);
            wake();
        } else {
            wakes.pending.push((id, Box::new(wake)));
        }
        OnStop { stopper: self.clone(), id }
    }
}

impl Drop for OnStop {
    fn drop(&mut self) {
        let mut wakes = lock(&self.stopper.0.wakes);
        let index = wakes.pending.iter().position(|(id, _)| *id == self.id);
        let removed = index.map(|index| wakes.pending.swap_remove(index));
        // Unlocks first: dropping the closure may drop a value that uses this stopper.
        drop(wakes);
        drop(removed);
    }
}

impl fmt::Debug for Stopper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stopper").field("stopped", &self.is_stopped()).finish()
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, thread};

    use super::*;

    #[test]
    fn stop_ends_a_sleep_of_any_length() {
        let stopper = Stopper::new();
        assert!(stopper.sleep(Duration::from_millis(1)));
        thread::scope(|scope| {
            let sleeper = scope.spawn(|| stopper.sleep(Duration::MAX));
            stopper.stop();
            assert!(!sleeper.join().unwrap());
        });
    }

    #[test]
    fn a_stop_goes_from_parent_to_child_only_and_a_dropped_child_leaves_nothing() {
        let [parent, first, second] = [(); 3].map(|()| Stopper::new());
        first.follow(&parent);
        second.follow(&parent);
        drop(parent.or(&first));
        assert_eq!(lock(&parent.0.wakes).pending.len(), 2);
        first.stop();
        assert!(!parent.is_stopped() && !second.is_stopped());
        parent.stop();
        assert!(second.is_stopped() && Stopper::new().or(&parent).is_stopped());
    }

    #[test]
    fn only_registered_wake_ups_run_and_only_once() {
        let stopper = Stopper::new();
        let (sender, woken) = mpsc::channel();
        let register = |name| {
            let sender = sender.clone();
            stopper.on_stop(move || sender.send(name).unwrap())
        };
        drop(register("dropped"));
        let _kept = register("kept");
        stopper.stop();
        stopper.stop();
        let _late = register("late");
        assert_eq!(woken.try_iter().collect::<Vec<_>>(), ["kept", "late"]);
    }
}
