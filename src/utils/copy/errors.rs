//! Errors about local files and about archives.

use std::{io, path::Path};

pub(super) const READ_CURE: &str = "to copy the rest, set `ignore_failed_read`";

/// Adds the path to an I/O error, which does not name it.
pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

pub(super) fn invalid(cause: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause.to_string())
}
