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

/// Ends a watch, a followed log or another stream, from any thread. Its clones stop the same stream.
#[derive(Clone)]
pub struct Stopper(Arc<Shared>);

#[derive(Default)]
struct Shared {
    stopped: AtomicBool,
    wakes: Mutex<Wakes>,
    sleepers: Condvar,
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
    pub(crate) fn new() -> Self {
        Self(Arc::default())
    }

    /// Stops the stream, even while another thread is blocked on it. Calling it again does nothing.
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

    /// Returns false, at once, if stopped before or during the sleep.
    pub(crate) fn sleep(&self, duration: Duration) -> bool {
        let woken = self.0.sleepers.wait_timeout_while(lock(&self.0.wakes), duration, |_| !self.is_stopped());
        drop(woken.unwrap_or_else(PoisonError::into_inner));
        !self.is_stopped()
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
