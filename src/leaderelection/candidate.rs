//! One candidate's reads and writes of the Lease.

use std::{
    fmt,
    time::{Duration, Instant},
};

use chrono::{DateTime, SubsecRound, Utc};

use super::{LeaseLock, config::Timing};
use crate::{
    Result,
    model::{V1Lease, V1LeaseSpec, V1ObjectMeta},
};

pub(super) enum Claim {
    /// The Lease is ours, by a write that left no earlier than `sent`.
    Held {
        sent: Instant,
    },
    Taken {
        holder: String,
    },
}

pub(super) struct Candidate {
    lock: LeaseLock,
    timing: Timing,
    /// The `acquireTime` of our last claim. It distinguishes this process from another with the same identity.
    acquired: Option<DateTime<Utc>>,
    rival: Option<ObservedLease>,
}

/// Another candidate's hold on the Lease, and since when it has been unchanged.
struct ObservedLease {
    spec: V1LeaseSpec,
    is_deleted: bool,
    since: Instant,
}

impl Candidate {
    pub(super) fn new(lock: LeaseLock, timing: Timing) -> Self {
        Self { lock, timing, acquired: None, rival: None }
    }

    /// Takes or renews the Lease, within `limit`. The version that was read makes the write fail in a race.
    pub(super) fn claim(&mut self, limit: Duration) -> Result<Claim> {
        let start = Instant::now();
        let lease = self.read(self.request_timeout(start, limit))?;
        self.observe(lease.as_ref().map(V1Lease::spec));
        if let Some(rival) = self.rival.as_ref().filter(|rival| !rival.has_expired(self.timing)) {
            return Ok(Claim::Taken { holder: rival.spec.holder_identity().into() });
        }
        let exists = lease.is_some();
        let mut lease = lease
            .unwrap_or_else(|| V1Lease::new().with_metadata(V1ObjectMeta::new().with_name(&self.lock.name)));
        self.sign(lease.spec_mut(), exists);
        let (sent, timeout) = (Instant::now(), self.request_timeout(start, limit));
        if exists {
            self.replace(&lease, timeout)?;
        } else {
            self.lock
                .api
                .create_namespaced_lease(&self.lock.namespace, &lease)
                .request_timeout(timeout)
                .call()?;
        }
        self.rival = None;
        Ok(Claim::Held { sent })
    }

    /// Frees the Lease if it is ours. If that fails, it still expires.
    pub(super) fn release(&self) {
        let mut outcome = self.try_release();
        // A renewal that timed out may arrive between the read and the write.
        if outcome.as_ref().is_err_and(crate::Error::is_conflict) {
            outcome = self.try_release();
        }
        if let Err(error) = outcome {
            log::warn!(target: "kubernetes", "{self}: {error}; the Lease is left to expire");
        }
    }

    fn try_release(&self) -> Result<()> {
        let (start, limit) = (Instant::now(), self.timing.renew_deadline);
        if self.acquired.is_some()
            && let Some(mut lease) = self.read(self.request_timeout(start, limit))?
            && self.is_ours(lease.spec())
        {
            lease.spec_mut().holder_identity = None;
            self.replace(&lease, self.request_timeout(start, limit))?;
        }
        Ok(())
    }

    /// One dead connection must not use up the whole deadline.
    fn request_timeout(&self, start: Instant, limit: Duration) -> Duration {
        limit.saturating_sub(start.elapsed()).min(self.timing.renew_deadline / 2)
    }

    fn read(&self, timeout: Duration) -> Result<Option<V1Lease>> {
        let LeaseLock { api, name, namespace, .. } = &self.lock;
        api.read_namespaced_lease(name, namespace).request_timeout(timeout).call_optional()
    }

    fn replace(&self, lease: &V1Lease, timeout: Duration) -> Result<()> {
        let LeaseLock { api, name, namespace, .. } = &self.lock;
        api.replace_namespaced_lease(name, namespace, lease).request_timeout(timeout).call().map(drop)
    }

    fn is_ours(&self, spec: &V1LeaseSpec) -> bool {
        spec.holder_identity() == self.lock.identity
            && self.acquired.is_some()
            && spec.acquire_time() == self.acquired
    }

    fn observe(&mut self, spec: Option<&V1LeaseSpec>) {
        let since = Instant::now();
        self.rival = match (spec, self.rival.take()) {
            // Deleting the Lease does not stop its holder, who may have renewed it just before.
            (None, Some(rival)) if !rival.is_deleted => {
                Some(ObservedLease { is_deleted: true, since, ..rival })
            }
            (None, rival) => rival,
            (Some(spec), _) if spec.holder_identity().is_empty() || self.is_ours(spec) => None,
            (Some(spec), Some(rival)) if rival.spec == *spec => Some(rival),
            (Some(spec), rival) => {
                if rival.is_none_or(|rival| rival.spec.holder_identity() != spec.holder_identity()) {
                    log::info!(target: "kubernetes", "{self}: the leader is {:?}", spec.holder_identity());
                }
                Some(ObservedLease { spec: spec.clone(), is_deleted: false, since })
            }
        };
    }

    fn sign(&mut self, spec: &mut V1LeaseSpec, exists: bool) {
        // The server keeps microseconds.
        let now = Utc::now().trunc_subsecs(6);
        if !self.is_ours(spec) {
            self.acquired = Some(now);
            spec.holder_identity = Some(self.lock.identity.clone());
            spec.acquire_time = self.acquired;
            spec.lease_transitions =
                Some(spec.lease_transitions().unwrap_or(0).saturating_add(exists.into()));
        }
        spec.renew_time = Some(now);
        spec.lease_duration_seconds = Some(self.timing.lease_duration.as_secs_f64().ceil() as i32);
    }
}

impl ObservedLease {
    /// Uses the duration that the holder wrote, since the holder's renew deadline is based on it.
    fn has_expired(&self, timing: Timing) -> bool {
        let stated = self.spec.lease_duration_seconds().and_then(|seconds| u64::try_from(seconds).ok());
        self.since.elapsed()
            >= stated.filter(|seconds| *seconds > 0).map_or(timing.lease_duration, Duration::from_secs)
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let LeaseLock { name, namespace, identity, .. } = &self.lock;
        write!(f, "candidate {identity:?} for the Lease {namespace}/{name}")
    }
}
