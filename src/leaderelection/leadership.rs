//! The handle that tells a leader's work whether it still leads.

use std::{
    fmt,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use crate::{sync::lock, watch::Stopper};

/// One term as the leader. Once it has ended, it never begins again. Its clones stand for the same term.
#[derive(Clone)]
pub struct Leadership(Arc<Term>);

struct Term {
    /// When the last successful renewal was sent.
    renewed: Mutex<Instant>,
    renew_deadline: Duration,
    ended: Stopper,
    election: Stopper,
}

impl Leadership {
    pub(super) fn new(renewed: Instant, renew_deadline: Duration, election: Stopper) -> Self {
        let ended = Stopper::new();
        ended.follow(&election);
        Self(Arc::new(Term { renewed: Mutex::new(renewed), renew_deadline, ended, election }))
    }

    /// Whether the term goes on. It reads the clock, so it is right even just after the process was paused.
    pub fn is_leader(&self) -> bool {
        !self.0.ended.is_stopped() && !self.time_left().is_zero()
    }

    /// Sleeps for `duration` or until the term ends, and returns [`is_leader`](Self::is_leader).
    pub fn sleep(&self, duration: Duration) -> bool {
        let start = Instant::now();
        while self.is_leader() {
            match duration.saturating_sub(start.elapsed()) {
                Duration::ZERO => return true,
                left => self.0.ended.sleep(left.min(self.time_left())),
            };
        }
        false
    }

    /// Stops the election cleanly, as its [`stopper`](super::LeaderElection::stopper) does.
    pub fn resign(&self) {
        self.0.election.stop();
    }

    /// A stopper that stops when the term ends, for the `stop_with` of the leader's jobs. Stopping it ends only them.
    pub fn stopper(&self) -> Stopper {
        let stopper = Stopper::new();
        stopper.follow(&self.0.ended);
        stopper
    }

    /// How long the last renewal still covers.
    pub(super) fn time_left(&self) -> Duration {
        self.0.renew_deadline.saturating_sub(lock(&self.0.renewed).elapsed())
    }

    /// A renewal that is confirmed too late does not count: the work may have been told to stop.
    pub(super) fn renew(&self, sent: Instant) {
        let mut renewed = lock(&self.0.renewed);
        if renewed.elapsed() < self.0.renew_deadline {
            *renewed = sent;
        }
    }

    pub(super) fn end(&self) {
        self.0.ended.stop();
    }
}

impl fmt::Debug for Leadership {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Leadership").field("is_leader", &self.is_leader()).finish()
    }
}
