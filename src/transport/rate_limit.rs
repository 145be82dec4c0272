//! The client's own limit on requests: a token bucket.

use std::{
    io,
    sync::Mutex,
    time::{Duration, Instant},
};

use super::context::{RequestContext, stopped};
use crate::{Error, Result, error::rounded, sync::lock};

pub(super) struct RateLimiter(Mutex<Bucket>);

struct Bucket {
    qps: f64,
    burst: f64,
    /// At `updated`. Below zero, that many are promised to requests that are waiting.
    tokens: f64,
    updated: Instant,
}

impl RateLimiter {
    pub(super) fn new(qps: f64, burst: u32) -> Result<Self> {
        if !qps.is_finite() || qps <= 0.0 || burst == 0 {
            return Err(Error::config(format_args!(
                "a rate limit needs a qps and a burst above zero, not {qps} and {burst}"
            )));
        }
        let burst = f64::from(burst);
        Ok(Self(Mutex::new(Bucket { qps, burst, tokens: burst, updated: Instant::now() })))
    }

    /// Returns when a request may go. Fails at once if that is after its deadline.
    pub(super) fn wait(&self, context: &RequestContext) -> io::Result<()> {
        let left = context.remaining()?;
        let pause = lock(&self.0).reserve(Instant::now(), left).map_err(|pause| {
            let cause =
                format!("the client's rate limit would hold it for {}, past its timeout", rounded(pause));
            io::Error::new(io::ErrorKind::TimedOut, cause)
        })?;
        if pause.is_zero() || context.sleep(pause) {
            return Ok(());
        }
        Err(context.deadline.filter(|_| context.remaining().is_ok()).map_or_else(stopped, |it| it.passed()))
    }
}

impl Bucket {
    /// The pause until the next token. That is taken, unless the pause reaches `limit`.
    fn reserve(&mut self, now: Instant, limit: Duration) -> Result<Duration, Duration> {
        let refill = now.saturating_duration_since(self.updated).as_secs_f64() * self.qps;
        (self.tokens, self.updated) = ((self.tokens + refill).min(self.burst), now.max(self.updated));
        let seconds = (1.0 - self.tokens).max(0.0) / self.qps;
        let pause = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        if pause >= limit {
            return Err(pause);
        }
        self.tokens -= 1.0;
        Ok(pause)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_goes_at_once_and_the_rest_at_the_rate() {
        let (start, ms) = (Instant::now(), Duration::from_millis);
        let mut bucket = Bucket { qps: 4.0, burst: 2.0, tokens: 2.0, updated: start };
        let mut pause_at = |at, limit| bucket.reserve(start + ms(at), ms(limit));
        assert_eq!([(); 4].map(|()| pause_at(0, 9000)), [0, 0, 250, 500].map(|pause| Ok(ms(pause))));
        assert_eq!(pause_at(0, 100), Err(ms(750)));
        assert_eq!(pause_at(250, 9000), Ok(ms(500)), "a refused request takes no token");
        assert_eq!([(); 3].map(|()| pause_at(60_000, 9000)), [0, 0, 250].map(|pause| Ok(ms(pause))));
    }
}
