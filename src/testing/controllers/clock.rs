//! The time that deadlines are measured in, which a test can move on.
//!
//! Timestamps in objects stay those of the real clock, since clients compare them with their own.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

/// The most that one call skips. It keeps the clock far from overflowing.
const LONGEST_SKIP: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

pub struct Clock {
    /// When the last of the back-offs that `settle` skips is over.
    pub back_off_end: Duration,
    start: Instant,
    skipped: Duration,
    /// When something happened to an object, by its uid and then by a name for the event.
    marks: HashMap<String, HashMap<String, Duration>>,
}

impl Default for Clock {
    fn default() -> Self {
        let (back_off_end, skipped, marks) = Default::default();
        Self { back_off_end, start: Instant::now(), skipped, marks }
    }
}

impl Clock {
    /// Since the start.
    pub fn now(&self) -> Duration {
        self.start.elapsed().saturating_add(self.skipped)
    }

    pub fn after(&self, duration: Duration) -> Duration {
        self.now().saturating_add(duration.min(LONGEST_SKIP))
    }

    pub fn skip_to(&mut self, time: Duration) {
        self.skipped = self.skipped.saturating_add(time.saturating_sub(self.now()));
    }

    /// The time of the first call since the mark was last cleared.
    pub fn mark(&mut self, uid: &str, event: &str) -> Duration {
        let now = self.now();
        *self.marks.entry(uid.into()).or_default().entry(event.into()).or_insert(now)
    }

    pub fn clear(&mut self, uid: &str, event: &str) {
        if let Some(marks) = self.marks.get_mut(uid) {
            marks.remove(event);
        }
    }

    pub fn forget(&mut self, uid: &str) {
        self.marks.remove(uid);
    }
}

pub fn seconds(count: i64) -> Duration {
    Duration::from_secs(count.max(0).unsigned_abs())
}
