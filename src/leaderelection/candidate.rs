//! One candidate's reads and writes of the lock.

use std::{
    fmt,
    time::{Duration, Instant},
};

use chrono::{DateTime, SubsecRound, Utc};

use super::{
    config::Timing,
    lock::Lock,
    record::{LockObject, Record, Term},
};
use crate::Result;

pub(super) enum Claim {
    /// The lock is ours, by a write that left no earlier than `sent`.
    Held {
        sent: Instant,
    },
    Taken {
        holder: String,
    },
}

pub(super) struct Candidate {
    lock: Lock,
    timing: Timing,
    /// The `acquireTime` of our last claim. It distinguishes this process from another with the same identity.
    acquired: Option<DateTime<Utc>>,
    rival: Option<ObservedRecord>,
}

/// Another candidate's hold on the lock, and since when it has been unchanged.
struct ObservedRecord {
    record: Record,
    is_deleted: bool,
    since: Instant,
}

impl Candidate {
    pub(super) fn new(lock: Lock, timing: Timing) -> Self {
        Self { lock, timing, acquired: None, rival: None }
    }

    /// Takes or renews the lock, within `limit`. The version that was read makes the write fail in a race.
    pub(super) fn claim(&mut self, limit: Duration) -> Result<Claim> {
        let start = Instant::now();
        let object = self.lock.read(self.request_timeout(start, limit))?;
        let record = object.as_ref().map(LockObject::record);
        let held_since = record.as_ref().filter(|record| self.is_ours(record)).and(self.acquired);
        self.observe(record);
        if let Some(rival) = self.rival.as_ref().filter(|rival| !rival.has_expired(self.timing)) {
            return Ok(Claim::Taken { holder: rival.record.holder.clone() });
        }
        let exists = object.is_some();
        let mut object = object.unwrap_or_else(|| self.lock.blank());
        self.sign(&mut object, exists, held_since);
        let sent = Instant::now();
        self.lock.write(&object, self.request_timeout(start, limit))?;
        self.rival = None;
        Ok(Claim::Held { sent })
    }

    /// Frees the lock if it is ours. If that fails, it still expires.
    pub(super) fn release(&self) {
        let mut outcome = self.try_release();
        // A renewal that timed out may arrive between the read and the write.
        if outcome.as_ref().is_err_and(crate::Error::is_conflict) {
            outcome = self.try_release();
        }
        if let Err(error) = outcome {
            log::warn!(target: "kubernetes", "{self}: {error}; it is left to expire");
        }
    }

    fn try_release(&self) -> Result<()> {
        let (start, limit) = (Instant::now(), self.timing.renew_deadline);
        if self.acquired.is_some()
            && let Some(mut object) = self.lock.read(self.request_timeout(start, limit))?
            && self.is_ours(&object.record())
        {
            object.release();
            self.lock.write(&object, self.request_timeout(start, limit))?;
        }
        Ok(())
    }

    /// One dead connection must not use up the whole deadline.
    fn request_timeout(&self, start: Instant, limit: Duration) -> Duration {
        limit.saturating_sub(start.elapsed()).min(self.timing.renew_deadline / 2)
    }

    pub(super) fn noun(&self) -> &'static str {
        self.lock.noun()
    }

    fn is_ours(&self, record: &Record) -> bool {
        record.holder == self.lock.identity && self.acquired.is_some() && record.acquired == self.acquired
    }

    fn observe(&mut self, record: Option<Record>) {
        let since = Instant::now();
        self.rival = match (record, self.rival.take()) {
            // Deleting the lock does not stop its holder, who may have renewed it just before.
            (None, Some(rival)) if !rival.is_deleted => {
                Some(ObservedRecord { is_deleted: true, since, ..rival })
            }
            (None, rival) => rival,
            (Some(record), _) if record.holder.is_empty() || self.is_ours(&record) => None,
            (Some(record), Some(rival)) if rival.record == record => Some(rival),
            (Some(record), rival) => {
                if rival.is_none_or(|rival| rival.record.holder != record.holder) {
                    log::info!(target: "kubernetes", "{self}: the leader is {:?}", record.holder);
                }
                Some(ObservedRecord { record, is_deleted: false, since })
            }
        };
    }

    fn sign(&mut self, object: &mut LockObject, exists: bool, held_since: Option<DateTime<Utc>>) {
        // The server keeps microseconds.
        let now = Utc::now().trunc_subsecs(6);
        object.hold(&Term {
            holder: &self.lock.identity,
            acquired: *self.acquired.insert(held_since.unwrap_or(now)),
            renewed: now,
            lease_seconds: self.timing.lease_duration.as_secs_f64().ceil() as i32,
            is_transition: exists && held_since.is_none(),
        });
    }
}

impl ObservedRecord {
    /// Uses the duration that the holder wrote, since the holder's renew deadline is based on it.
    fn has_expired(&self, timing: Timing) -> bool {
        self.since.elapsed() >= self.record.lease_duration.unwrap_or(timing.lease_duration)
    }
}

impl fmt::Display for Candidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Lock { name, namespace, identity, .. } = &self.lock;
        write!(f, "candidate {identity:?} for the {} {namespace}/{name}", self.noun())
    }
}
