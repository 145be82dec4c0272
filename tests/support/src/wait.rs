//! Waiting for what another thread does.

use std::{
    thread,
    time::{Duration, Instant},
};

/// How long to wait for something that must happen, on however busy a machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Asks `holds` until it is true. Panics after [`PATIENCE`].
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}
