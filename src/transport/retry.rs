//! Which failures are tried again, and after how long.

use std::time::Duration;

use super::Headers;
use crate::{
    Error,
    sync::{Backoff, jittered},
};

/// With the backoff below, these take 1.5 s at most.
const FAULT_RETRIES: u32 = 4;
const THROTTLED_RETRIES: u32 = 10;
const FIRST_DELAY: Duration = Duration::from_millis(100);
const LONGEST_DELAY: Duration = Duration::from_secs(5);
/// The most that one call waits on `Retry-After` headers, in all.
const MAX_THROTTLED: Duration = Duration::from_secs(60);
/// By default a connection that is this slow to fail is not tried again.
const SLOW_DIAL: Duration = Duration::from_millis(500);

pub(super) struct Failed {
    pub error: Error,
    /// How long it took to fail, if none of the request was sent.
    pub unsent_after: Option<Duration>,
}

impl From<Error> for Failed {
    fn from(error: Error) -> Self {
        Self { error, unsent_after: None }
    }
}

pub(super) struct Retries {
    /// Whether the request does no harm if it arrives twice.
    repeatable: bool,
    configured: Option<u32>,
    done: u32,
    throttled: Duration,
    backoff: Backoff,
}

impl Retries {
    pub(super) fn new(repeatable: bool, configured: Option<u32>) -> Self {
        let backoff = Backoff::exponential(FIRST_DELAY, LONGEST_DELAY);
        Self { repeatable, configured, done: 0, throttled: Duration::ZERO, backoff }
    }

    /// How long to wait before the next try, if there is to be one.
    ///
    /// Only some transient failures are retried. A write that may have arrived is never repeated. A caller
    /// is waiting, so neither is what a short pause rarely cures: a timeout, a 500, a 429 with no `Retry-After`.
    pub(super) fn delay_after(&mut self, failed: &Failed) -> Option<Duration> {
        if !failed.error.is_transient() {
            return None;
        }
        let (allowed, asked) = match (&failed.error, failed.unsent_after) {
            (Error::Connection(_), Some(took)) if took < SLOW_DIAL || self.configured.is_some() => {
                (FAULT_RETRIES, None)
            }
            (Error::Connection(_), None) if self.repeatable => (FAULT_RETRIES, None),
            (Error::Api(refusal), _) => match (refusal.status(), refusal.retry_after()) {
                (429 | 503, asked @ Some(_)) => (THROTTLED_RETRIES, asked),
                (502..=504, asked) if self.repeatable => (FAULT_RETRIES, asked),
                _ => return None,
            },
            _ => return None,
        };
        self.throttled = self.throttled.saturating_add(asked.unwrap_or_default());
        if self.done >= self.configured.unwrap_or(allowed) || self.throttled > MAX_THROTTLED {
            return None;
        }
        self.done += 1;
        Some(match asked {
            Some(asked) => jittered(asked.max(FIRST_DELAY / 2), 0.2),
            None => self.backoff.next_delay(),
        })
    }
}

/// API servers send seconds; a gateway may send a date.
pub(super) fn retry_after(headers: &Headers) -> Option<Duration> {
    let value = headers.get("retry-after")?.trim();
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = chrono::DateTime::parse_from_rfc2822(value).ok()?;
        Some((date.to_utc() - chrono::Utc::now()).to_std().unwrap_or_default())
    })
}
