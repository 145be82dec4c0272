//! Which failures a watch retries, and how long it pauses after them.

use std::time::{Duration, Instant};

use crate::{Error, error::ApiError, sync::Backoff};

const BACKOFF: Backoff = Backoff::exponential(Duration::from_millis(100), Duration::from_secs(10));
pub(crate) const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(60);

/// A stream that lasted this long resets the backoff, even if it had no events.
const HEALTHY_STREAM: Duration = Duration::from_secs(10);

/// A server that has just started refuses requests until it has loaded its roles and custom resources.
const START_UP: Duration = Duration::from_secs(10);

pub(crate) struct Recovery {
    backoff: Backoff,
    has_connected: bool,
    /// When the request that is being read was accepted.
    connected_at: Option<Instant>,
    was_unreachable: bool,
    refused_since: Option<Instant>,
}

impl Recovery {
    pub(crate) fn new() -> Self {
        Self {
            backoff: BACKOFF,
            has_connected: false,
            connected_at: None,
            was_unreachable: false,
            refused_since: None,
        }
    }

    /// For polls of a server that has already answered.
    pub(crate) fn after_contact() -> Self {
        Self { has_connected: true, ..Self::new() }
    }

    pub(crate) fn connected(&mut self) {
        (self.has_connected, self.connected_at) = (true, Some(Instant::now()));
        (self.was_unreachable, self.refused_since) = (false, None);
    }

    pub(crate) fn disconnected(&mut self) {
        self.connected_at = None;
    }

    pub(crate) fn progressed(&mut self) {
        self.backoff = BACKOFF;
    }

    /// Whether to try again after `error`: if it is transient, with the exceptions below.
    pub(crate) fn should_retry(&mut self, error: &Error, has_given_version: bool) -> bool {
        self.was_unreachable |= error.is_network_failure() && self.connected_at.is_none();
        match error.status() {
            // Before the first reply, a wrong address or a broken plugin is more likely than an outage.
            None if !self.has_connected => false,
            // This is how the server refuses a version that is not a number.
            Some(500) if has_given_version && !self.has_connected => false,
            // The server may have restarted, and still be starting up.
            Some(401 | 403 | 404) if self.was_unreachable => {
                self.refused_since.get_or_insert_with(Instant::now).elapsed() < START_UP
            }
            _ => error.is_transient(),
        }
    }

    /// The pause after a request has ended, with `error` or cleanly.
    pub(crate) fn delay(&mut self, error: Option<&Error>) -> Duration {
        if self.connected_at.take().is_some_and(|at| at.elapsed() >= HEALTHY_STREAM) {
            self.backoff = BACKOFF;
        }
        let asked = error.and_then(Error::api).and_then(retry_after).unwrap_or_default();
        self.backoff.next_delay().max(asked.min(LONGEST_RETRY_AFTER))
    }
}

/// An `ERROR` event has no `Retry-After` header, so the delay is read from its Status.
fn retry_after(refusal: &ApiError) -> Option<Duration> {
    refusal.retry_after().or_else(|| {
        Some(Duration::from_secs(refusal.api_status()?.details().retry_after_seconds()?.try_into().ok()?))
    })
}

/// Whether the server cannot go on from the version asked for: it is too old or, after a restore, too new.
pub(super) fn is_version_lost(error: &Error) -> bool {
    error.status() == Some(410) || error.causes("ResourceVersionTooLarge").next().is_some()
}
