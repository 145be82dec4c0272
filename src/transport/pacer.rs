//! Decides when to pause before a read, so that small reads merge into larger ones.
//!
//! A server writes a long list, or a flood of events, in small pieces, and waking up for each costs as much as
//! decoding it. So in a long burst, a read that found little is followed by a pause.

use std::time::Duration;

/// The pause, and so the most by which an event or a line is delayed.
pub(super) const READ_PAUSE: Duration = Duration::from_millis(2);

const LONG_BURST: usize = 256 << 10;
const SMALL_READ: usize = 32 << 10;
/// A wait this long ends a burst, so that a quiet stream is read without pauses however old it is.
const LULL: Duration = Duration::from_millis(20);

/// Tracks the recent reads of one reply.
#[derive(Default)]
pub(super) struct ReadPacer {
    burst_bytes: usize,
    last_read: usize,
}

impl ReadPacer {
    pub(super) fn record_read(&mut self, count: usize, waited: Duration) {
        let earlier = if waited < LULL { self.burst_bytes } else { 0 };
        *self = Self { burst_bytes: earlier.saturating_add(count), last_read: count };
    }

    pub(super) fn should_pause(&self) -> bool {
        self.burst_bytes > LONG_BURST && self.last_read < SMALL_READ
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVENT: usize = 8 << 10;

    fn after(reads: usize, count: usize, waited: Duration) -> ReadPacer {
        let mut pacer = ReadPacer::default();
        (0..reads).for_each(|_| pacer.record_read(count, waited));
        pacer
    }

    #[test]
    fn only_a_long_burst_of_small_pieces_is_left_to_gather() {
        assert!(after(1000, EVENT, Duration::ZERO).should_pause());
        assert!(!after(10, EVENT, Duration::ZERO).should_pause());
        assert!(!after(1000, SMALL_READ, Duration::ZERO).should_pause());
        assert!(!after(1000, EVENT, LULL).should_pause());
    }

    #[test]
    fn a_lull_ends_the_pauses() {
        let mut pacer = after(1000, EVENT, Duration::ZERO);
        pacer.record_read(EVENT, LULL);
        pacer.record_read(EVENT, Duration::ZERO);
        assert!(!pacer.should_pause());
    }
}
