//! Growing pauses between tries, with jitter.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

/// How often [`on_error`](crate::utils::on_error) tries, and how long it pauses in between.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Backoff {
    /// The most tries, the first included. There is always one.
    pub steps: u32,
    /// The first pause.
    pub duration: Duration,
    /// Each pause is this many times the one before. Zero keeps them equal.
    pub factor: f64,
    /// Each pause is lengthened by a random part of itself, up to this fraction.
    pub jitter: f64,
    /// The longest pause, before jitter. Unlike in Python, reaching it does not end the tries.
    pub cap: Option<Duration>,
}

impl Backoff {
    /// Without jitter or a cap.
    pub const fn new(steps: u32, duration: Duration, factor: f64) -> Self {
        Self { steps, duration, factor, jitter: 0.0, cap: None }
    }

    /// Sets [`jitter`](Self::jitter).
    #[must_use]
    pub const fn with_jitter(self, jitter: f64) -> Self {
        Self { jitter, ..self }
    }

    /// Sets [`cap`](Self::cap).
    #[must_use]
    pub const fn with_cap(self, cap: Duration) -> Self {
        Self { cap: Some(cap), ..self }
    }

    /// Doubles from `first` up to `longest`. Each delay lies between half of that value and all of it.
    pub(crate) const fn exponential(first: Duration, longest: Duration) -> Self {
        Self::new(u32::MAX, half(first), 2.0).with_jitter(1.0).with_cap(half(longest))
    }

    /// Uses up one try, and returns the pause before the next if there is one.
    pub(crate) fn next_pause(&mut self) -> Option<Duration> {
        self.steps = self.steps.checked_sub(1).filter(|left| *left > 0)?;
        Some(self.next_delay())
    }

    /// The next pause whatever `steps` is, for a caller with a limit of its own.
    pub(crate) fn next_delay(&mut self) -> Duration {
        let pause = self.duration.min(self.cap.unwrap_or(Duration::MAX));
        if self.factor > 0.0 {
            let next = Duration::try_from_secs_f64(pause.as_secs_f64() * self.factor);
            self.duration = next.unwrap_or(Duration::MAX);
        }
        jittered(pause, self.jitter)
    }
}

/// `Div` is not `const`.
const fn half(duration: Duration) -> Duration {
    match duration.checked_div(2) {
        Some(half) => half,
        None => duration,
    }
}

/// `delay` plus a random part of `factor` times as much.
pub(crate) fn jittered(delay: Duration, factor: f64) -> Duration {
    // Every `RandomState` has keys of its own, which is random enough to spread retries.
    let fraction = f64::from(RandomState::new().hash_one(0_u8) as u32) / f64::from(u32::MAX);
    let extra = Duration::try_from_secs_f64(delay.as_secs_f64() * factor * fraction).unwrap_or_default();
    delay.saturating_add(extra)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_up_to_the_longest() {
        let ms = Duration::from_millis;
        let mut backoff = Backoff::exponential(ms(100), ms(500));
        for step in [100, 200, 400, 500, 500] {
            assert!((ms(step / 2)..=ms(step)).contains(&backoff.next_delay()));
        }
    }

    #[test]
    fn jitter_varies_and_never_overflows() {
        let second = Duration::from_secs(1);
        assert!((0..20).any(|_| jittered(second, 1.0) != jittered(second, 1.0)));
        assert_eq!(jittered(Duration::MAX, 2.0), Duration::MAX);
    }
}
