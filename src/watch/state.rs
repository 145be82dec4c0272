//! Where a watch stands: what it is doing, and where its next request would begin.

use std::time::Duration;

use super::listing::Listing;
use crate::codec::Events;

/// What a reflector is doing.
///
/// In any state, a failure that is retried and a switch to JSON lead to `Connecting`. Any other failure, a stop
/// and the time limit lead to `Ended`.
pub(super) enum State {
    /// Pauses this long, then sends a request: on to `Listing` if the [`Position`] is unknown, or else `Watching`.
    Connecting(Duration),
    /// Reads a list, page by page. Its end gives a position, and leads to `Connecting`.
    Listing(Listing),
    /// Reads events, each of which moves the position. The end of the reply leads to `Connecting`.
    Watching(Box<dyn Events>),
    /// Nothing leads out of this.
    Ended,
}

/// Where the next request begins.
pub(super) enum Position {
    /// At the caller's own options, which the server has not yet accepted.
    AsGiven,
    /// After this resource version.
    After(String),
    /// At a new list: no version stands for what has been handed over, or the server no longer has it.
    Unknown,
}
