//! An election's settings.

use std::{fmt, time::Duration};

use super::{ConfigMapLock, Leadership, LeaseLock, lock::Lock};
use crate::{Error, Result};

/// The most that a Lease can state.
const LONGEST_LEASE: Duration = Duration::from_secs(i32::MAX as u64);

pub(super) type Work = Box<dyn FnOnce(Leadership) -> Result<()> + Send>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Timing {
    pub lease_duration: Duration,
    pub renew_deadline: Duration,
    pub retry_period: Duration,
}

/// The settings and callbacks of a [`LeaderElection`](super::LeaderElection). Python's `electionconfig.Config`.
pub struct Config {
    pub(super) lock: Lock,
    pub(super) timing: Timing,
    pub(super) onstarted_leading: Work,
    pub(super) onstopped_leading: Box<dyn FnOnce() + Send>,
}

impl Config {
    /// Kubernetes' own controllers use 15, 10 and 2 seconds.
    ///
    /// - `lease_duration`: how long the others wait for a leader that has fallen silent.
    /// - `renew_deadline`: how long a leader goes on without a renewal. It must be shorter; the difference is
    ///   the time that its work has to stop in.
    /// - `retry_period`: the pause between tries. `renew_deadline` must be more than 1.2 times as long.
    /// - `onstarted_leading` runs on a thread of its own, and must return when its [`Leadership`] ends. If it
    ///   returns `Ok` earlier, the candidate goes on leading; after an error or a panic it steps down.
    /// - `onstopped_leading` runs when a leader steps down, for whatever reason.
    pub fn new(
        lock: LeaseLock,
        lease_duration: Duration,
        renew_deadline: Duration,
        retry_period: Duration,
        onstarted_leading: impl FnOnce(Leadership) -> Result<()> + Send + 'static,
        onstopped_leading: impl FnOnce() + Send + 'static,
    ) -> Self {
        Self {
            lock: lock.0,
            timing: Timing { lease_duration, renew_deadline, retry_period },
            onstarted_leading: Box::new(onstarted_leading),
            onstopped_leading: Box::new(onstopped_leading),
        }
    }

    /// [`new`](Self::new) for a [`ConfigMapLock`].
    ///
    /// Python waits its own `lease_duration` whatever the leader wrote, so give both programs the same.
    pub fn with_config_map_lock(
        lock: ConfigMapLock,
        lease_duration: Duration,
        renew_deadline: Duration,
        retry_period: Duration,
        onstarted_leading: impl FnOnce(Leadership) -> Result<()> + Send + 'static,
        onstopped_leading: impl FnOnce() + Send + 'static,
    ) -> Self {
        // The inner lock knows its kind, so the wrapper only has to fit the parameter.
        Self::new(
            LeaseLock(lock.0),
            lease_duration,
            renew_deadline,
            retry_period,
            onstarted_leading,
            onstopped_leading,
        )
    }

    pub(super) fn check(&self) -> Result<()> {
        let Timing { lease_duration, renew_deadline, retry_period } = self.timing;
        let fault = if self.lock.identity.is_empty() {
            "the identity is empty, which would mark the lock as free"
        } else if lease_duration > LONGEST_LEASE {
            "lease_duration is longer than a Lease can state"
        } else if lease_duration <= renew_deadline {
            "lease_duration must be longer than renew_deadline"
        } else if retry_period.is_zero() {
            "retry_period must not be zero"
        } else if renew_deadline <= retry_period.saturating_add(retry_period / 5) {
            "renew_deadline must be more than 1.2 times retry_period"
        } else {
            return Ok(());
        };
        Err(Error::input(format_args!("leader election: {fault}")))
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Config")
            .field("lock", &self.lock)
            .field("timing", &self.timing)
            .finish_non_exhaustive()
    }
}
