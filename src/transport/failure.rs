//! From the `io::Error`s of the lower layers to the crate's errors.

use std::{fmt, io};

use crate::{Error, error::Detail};

/// A failure that trying again cannot cure. It ends up as `Error::Config`.
pub(super) fn misconfigured(message: impl fmt::Display) -> io::Error {
    Error::config(message).into()
}

/// Puts `context` in front of the message, and sorts the error into a variant.
pub(crate) fn failure(context: impl fmt::Display, error: io::Error) -> Error {
    let kind = error.kind();
    let ours = error.get_ref().and_then(|inner| inner.downcast_ref());
    let detail = match (kind, ours) {
        (io::ErrorKind::UnexpectedEof, None) => {
            Detail::new(format_args!("{context}: the connection closed before the reply was complete"))
        }
        _ => Detail::new(format_args!("{context}: {error}")),
    };
    match (kind, ours) {
        (_, Some(ours @ (Error::Config(_) | Error::Decode(_) | Error::Limit(_)))) => {
            ours.rebuilder()(detail.caused_by(error))
        }
        (io::ErrorKind::TimedOut, _) => Error::Timeout(detail.caused_by(error)),
        _ => Error::Connection(detail.caused_by(error)),
    }
}
