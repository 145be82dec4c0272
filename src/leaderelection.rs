//! One leader among several processes, chosen through a Lease. Python's `kubernetes.leaderelection`.
//!
//! ```
//! # let fake = kubernetes::testing::FakeCluster::start()?;
//! # let client = fake.client();
//! use std::time::Duration;
//!
//! use kubernetes::leaderelection::*;
//!
//! let lock = LeaseLock::new(&client, "backup", "default", "backup-0");
//! let [lease, renew, retry] = [15, 10, 2].map(Duration::from_secs);
//! let work = |leadership: Leadership| {
//! #   leadership.resign();
//!     while leadership.sleep(Duration::from_secs(5)) {
//!         println!("still leading");
//!     }
//!     Ok(())
//! };
//! let config = Config::new(lock, lease, renew, retry, work, || println!("stepped down"));
//! LeaderElection::new(config).run()?;
//! # Ok::<(), kubernetes::Error>(())
//! ```

mod candidate;
mod config;
mod leadership;
mod lock;
mod record;

use std::{
    panic::{self, AssertUnwindSafe},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use candidate::{Candidate, Claim};
pub use config::Config;
use config::{Timing, Work};
pub use leadership::Leadership;
pub use lock::{ConfigMapLock, LeaseLock};

use crate::{Error, Result, sync::jittered, watch::Stopper};

/// One candidate's part in an election.
///
/// Only the local monotonic clock is trusted. A leader stops `renew_deadline` after it sent its last
/// successful renewal, and the others wait `lease_duration` from when they saw that renewal.
#[derive(Debug)]
#[must_use = "nothing happens until `.run()`"]
pub struct LeaderElection {
    config: Config,
    stopper: Stopper,
}

impl LeaderElection {
    /// Sends nothing yet.
    pub fn new(config: Config) -> Self {
        Self { config, stopper: Stopper::new() }
    }

    /// A handle that ends [`run`](Self::run) cleanly, from any thread.
    ///
    /// The [`Leadership`] ends at once. The Lease is released when `onstarted_leading` has returned, so
    /// another candidate need not wait for it to expire.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    crate::sync::stop_with!();

    /// Waits to become the leader, starts `onstarted_leading`, and renews the Lease for as long as it can.
    ///
    /// Returns `Ok` only after a clean stop. Losing the Lease is an [`Error::Failed`]. Bad settings, a
    /// refusal such as 403, and a failure of `onstarted_leading` are errors too.
    pub fn run(self) -> Result<()> {
        self.config.check()?;
        let Config { lock, timing, onstarted_leading, onstopped_leading } = self.config;
        let mut run = Run { candidate: Candidate::new(lock, timing), timing, stopper: self.stopper };
        match run.acquire()? {
            Some(renewed) => run.lead(renewed, onstarted_leading, onstopped_leading),
            // A claim whose reply was lost may have gone through.
            None => {
                run.candidate.release();
                Ok(())
            }
        }
    }
}

struct Run {
    candidate: Candidate,
    timing: Timing,
    stopper: Stopper,
}

impl Run {
    /// When the successful claim was sent, or `None` if stopped first.
    fn acquire(&mut self) -> Result<Option<Instant>> {
        // A server that has just started refuses requests for a moment, so only a lasting refusal counts.
        let mut last_unrefused = None;
        let mut pause = Duration::ZERO;
        while self.stopper.sleep(pause) {
            match self.candidate.claim(self.timing.renew_deadline) {
                Ok(Claim::Held { sent }) => return Ok(Some(sent)),
                Ok(Claim::Taken { .. }) => last_unrefused = Some(Instant::now()),
                Err(error) => {
                    if should_retry(&error) {
                        last_unrefused = Some(Instant::now());
                    } else if last_unrefused.is_none_or(|at| at.elapsed() > self.timing.lease_duration) {
                        return Err(error);
                    }
                    self.log_retry(&error);
                }
            }
            pause = jittered(self.timing.retry_period, 0.2);
        }
        Ok(None)
    }

    fn lead(
        &mut self,
        renewed: Instant,
        work: Work,
        onstopped_leading: Box<dyn FnOnce() + Send>,
    ) -> Result<()> {
        log::info!(target: "kubernetes", "{}: leading", self.candidate);
        let leadership = Leadership::new(renewed, self.timing.renew_deadline, self.stopper.clone());
        let finished = self.start_work(work, leadership.clone())?;
        let renewals = self.keep_renewing(&leadership);
        leadership.end();
        log::info!(target: "kubernetes", "{}: stepping down", self.candidate);
        if let Err(lost) = renewals {
            onstopped_leading();
            finished.recv_timeout(self.timing.lease_duration - self.timing.renew_deadline).ok();
            return Err(lost);
        }
        let outcome = finished.recv_timeout(leadership.time_left());
        onstopped_leading();
        let outcome = outcome.map_err(|_| {
            Error::timeout(format_args!(
                "{}: onstarted_leading is still running, so the {} is left to expire; it must return when its Leadership ends",
                self.candidate, self.candidate.noun()
            ))
        })?;
        self.candidate.release();
        outcome
    }

    /// The thread is not joined: work that ignores its `Leadership` must not keep the process alive.
    fn start_work(&self, work: Work, leadership: Leadership) -> Result<Receiver<Result<()>>> {
        let (sender, finished) = mpsc::channel();
        let (stopper, candidate) = (self.stopper.clone(), self.candidate.to_string());
        thread::Builder::new().name("leader".into()).spawn(move || {
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(leadership))).unwrap_or_else(|_| {
                Err(Error::failed(format_args!("{candidate}: onstarted_leading panicked")))
            });
            if outcome.is_err() {
                stopper.stop();
            }
            sender.send(outcome).ok();
        })?;
        Ok(finished)
    }

    /// `Ok` when stopped; an error when the Lease is lost.
    fn keep_renewing(&mut self, leadership: &Leadership) -> Result<()> {
        let noun = self.candidate.noun();
        let mut cause = String::from("this process was held up");
        while self.stopper.sleep(self.timing.retry_period.min(leadership.time_left())) {
            if leadership.time_left().is_zero() {
                let (candidate, limit) = (&self.candidate, self.timing.renew_deadline);
                return Err(Error::failed(format_args!(
                    "{candidate}: lost the {noun}, which was not renewed within {limit:?}: {cause}"
                )));
            }
            match self.candidate.claim(leadership.time_left()) {
                Ok(Claim::Held { sent }) => leadership.renew(sent),
                Ok(Claim::Taken { holder }) => {
                    return Err(Error::failed(format_args!(
                        "{}: lost the {noun} to {holder:?}",
                        self.candidate
                    )));
                }
                Err(error) => {
                    self.log_retry(&error);
                    cause = error.to_string();
                }
            }
        }
        Ok(())
    }

    fn log_retry(&self, error: &Error) {
        let level = if error.status() == Some(409) { log::Level::Debug } else { log::Level::Warn };
        log::log!(target: "kubernetes", level, "{}: {error}; trying again", self.candidate);
    }
}

/// A 409 means that another candidate wrote first. A failed plugin is not retried here, or a broken one
/// would keep the candidate waiting for ever.
fn should_retry(error: &Error) -> bool {
    (error.is_transient() && !error.is_credential_failure()) || error.status() == Some(409)
}
