//! Delays that double, with jitter.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

/// Each delay lies between half of its step and the step; steps double from `first` up to `longest`.
#[derive(Clone, Debug)]
pub(crate) struct Backoff {
    first: Duration,
    longest: Duration,
    step: Duration,
}

impl Backoff {
    pub(crate) const fn new(first: Duration, longest: Duration) -> Self {
        Self { first, longest, step: first }
    }

    pub(crate) fn next_delay(&mut self) -> Duration {
        let half = self.step / 2;
        self.step = self.step.saturating_mul(2).min(self.longest);
        jittered(half, 1.0)
    }

    pub(crate) fn reset(&mut self) {
        self.step = self.first;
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
    fn delays_double_up_to_the_longest_and_start_over() {
        let ms = Duration::from_millis;
        let mut backoff = Backoff::new(ms(100), ms(500));
        for step in [100, 200, 400, 500, 500] {
            assert!((ms(step / 2)..=ms(step)).contains(&backoff.next_delay()));
        }
        backoff.reset();
        assert!(backoff.next_delay() <= ms(100));
    }

    #[test]
    fn jitter_varies_and_never_overflows() {
        let second = Duration::from_secs(1);
        assert!((0..20).any(|_| jittered(second, 1.0) != jittered(second, 1.0)));
        assert_eq!(jittered(Duration::MAX, 2.0), Duration::MAX);
    }
}
