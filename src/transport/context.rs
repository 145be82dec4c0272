//! The deadline and the cancellation of a request, as in Go's `context`.

use std::{
    io,
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use crate::{
    error::rounded,
    sync::{Stopper, lock},
};

/// A point in time, and the setting that it came from, for the error message.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline {
    at: Instant,
    length: Duration,
    setting: &'static str,
}

impl Deadline {
    /// `None` if `length` is too long to ever pass.
    pub(crate) fn after(length: Duration, setting: &'static str) -> Option<Self> {
        Some(Self { at: Instant::now().checked_add(length)?, length, setting })
    }

    /// The time left, which is never zero.
    pub(crate) fn remaining(&self) -> io::Result<Duration> {
        let left = self.at.saturating_duration_since(Instant::now());
        if left.is_zero() { Err(self.passed()) } else { Ok(left) }
    }

    pub(super) fn passed(&self) -> io::Error {
        let Self { length, setting, .. } = self;
        io::Error::new(io::ErrorKind::TimedOut, format!("timed out after {} ({setting})", rounded(*length)))
    }
}

/// What ends a wait early: a deadline, a stopper, both or neither.
#[derive(Clone, Debug, Default)]
pub(super) struct RequestContext {
    pub deadline: Option<Deadline>,
    pub stopper: Option<Stopper>,
}

/// Hands a result to [`RequestContext::wait_for`], if that is still waiting.
pub(super) struct Promise<T> {
    // Kept out of the channel, since a channel compiles to a lot of code for each type that it carries.
    value: Arc<Mutex<Option<T>>>,
    wake: mpsc::Sender<()>,
}

impl<T> Promise<T> {
    pub(super) fn fulfill(self, value: T) {
        *lock(&self.value) = Some(value);
    }
}

impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        self.wake.send(()).ok();
    }
}

impl RequestContext {
    /// A copy whose deadline is at most `length` from now.
    pub(super) fn with_timeout(&self, length: Duration, setting: &'static str) -> Self {
        let deadlines = self.deadline.into_iter().chain(Deadline::after(length, setting));
        Self { deadline: deadlines.min_by_key(|deadline| deadline.at), stopper: self.stopper.clone() }
    }

    /// The time left, or the reason why there is none.
    pub(super) fn remaining(&self) -> io::Result<Duration> {
        if self.stopper.as_ref().is_some_and(Stopper::is_stopped) {
            return Err(stopped());
        }
        self.deadline.map_or(Ok(Duration::MAX), |deadline| deadline.remaining())
    }

    /// Returns false, at once, if the sleep is stopped or would outlast the deadline.
    pub(super) fn sleep(&self, length: Duration) -> bool {
        if !self.remaining().is_ok_and(|left| length < left) {
            return false;
        }
        match &self.stopper {
            Some(stopper) => stopper.sleep(length),
            None => {
                thread::sleep(length);
                true
            }
        }
    }

    /// Waits for the promise that `start` passes on to another thread.
    pub(super) fn wait_for<T: Send + 'static>(
        &self,
        start: impl FnOnce(Promise<T>) -> io::Result<()>,
    ) -> io::Result<T> {
        let (wake, woken) = mpsc::channel();
        let value = Arc::new(Mutex::new(None));
        let promise = || Promise { value: Arc::clone(&value), wake: wake.clone() };
        let _on_stop = self.stopper.as_ref().map(|stopper| {
            let unfulfilled = promise();
            stopper.on_stop(move || drop(unfulfilled))
        });
        let left = self.remaining()?;
        start(promise())?;
        let timed_out = woken.recv_timeout(left).is_err();
        match (lock(&value).take(), self.deadline) {
            (Some(value), _) => Ok(value),
            (None, Some(deadline)) if timed_out => Err(deadline.passed()),
            _ => Err(stopped()),
        }
    }

    /// Runs a job that cannot be interrupted, such as a DNS look-up, on a thread that can be left behind.
    pub(super) fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let mut worker = None;
        let outcome = self.wait_for(|promise| {
            worker = Some(thread::Builder::new().spawn(move || promise.fulfill(job()))?);
            Ok(())
        })?;
        worker.map(thread::JoinHandle::join);
        outcome
    }
}

pub(super) fn stopped() -> io::Error {
    io::Error::new(io::ErrorKind::ConnectionAborted, "stopped by the caller")
}
