//! How far a log has been read.
//!
//! A server resumes only from a whole second, so a new connection repeats lines. Time alone cannot tell
//! which: lines share timestamps, and those of stdout and stderr are not quite in order. So the repeats
//! are skipped up to the last line that was read, which is known by its time, its text and its number
//! among its equals.

use std::{
    collections::VecDeque,
    hash::{DefaultHasher, Hasher},
};

use chrono::{DateTime, TimeDelta, Utc};

use super::pieces::Piece;

/// How much older than the line before it a line can be.
const DISORDER: TimeDelta = TimeDelta::milliseconds(250);
const MAX_RECENT: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
struct Mark {
    time: DateTime<Utc>,
    hash: u64,
}

#[derive(Default)]
pub(super) struct Position {
    /// The latest lines, each with how often it came in a row.
    recent: VecDeque<(Mark, u64)>,
    newest: Option<DateTime<Utc>>,
    /// How many more times the last line must come by before the lines are new.
    repeats_due: u64,
    has_read_untimed: bool,
}

impl Position {
    /// False for a server that sends no timestamps.
    pub(super) fn can_resume(&self) -> bool {
        !self.recent.is_empty() || !self.has_read_untimed
    }

    /// Prepares for a new connection, and returns the time that it must start from.
    pub(super) fn rewind(&mut self) -> Option<DateTime<Utc>> {
        let (last, _) = *self.recent.back()?;
        self.repeats_due = self.recent.iter().filter(|(mark, _)| *mark == last).map(|(_, count)| count).sum();
        last.time.checked_sub_signed(DISORDER)
    }

    /// Whether this connection has yet to repeat the last line that was read.
    pub(super) fn is_catching_up(&self) -> bool {
        self.repeats_due > 0
    }

    /// A line newer than all that were read is new even if the last one was not repeated, as after a rotation.
    pub(super) fn is_new(&self, piece: &Piece) -> bool {
        self.repeats_due == 0 || piece.time > self.newest
    }

    /// Moves past `piece`, and returns whether it is new.
    pub(super) fn advance(&mut self, piece: &Piece) -> bool {
        let mark = piece.time.map(|time| {
            let mut hasher = DefaultHasher::new();
            hasher.write(piece.text());
            Mark { time, hash: hasher.finish() }
        });
        if !self.is_new(piece) {
            self.repeats_due -= u64::from(mark == self.recent.back().map(|(last, _)| *last));
            return false;
        }
        self.repeats_due = 0;
        match mark {
            Some(mark) => self.remember(mark),
            None => self.has_read_untimed = true,
        }
        true
    }

    fn remember(&mut self, mark: Mark) {
        self.newest = self.newest.max(Some(mark.time));
        match self.recent.back_mut() {
            Some((last, count)) if *last == mark => *count += 1,
            _ => self.recent.push_back((mark, 1)),
        }
        while self.recent.len() > MAX_RECENT
            || self.recent.front().is_some_and(|(oldest, _)| mark.time - oldest.time > DISORDER)
        {
            self.recent.pop_front();
        }
    }
}
