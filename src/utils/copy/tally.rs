//! Counting what a copy has moved, and reporting its progress.

use std::path::{Path, PathBuf};

/// Also the most that is copied between two reports of progress.
pub(super) const BUFFER_BYTES: usize = 128 << 10;

/// What a copy has moved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Copied {
    /// How many files are complete. Folders and symbolic links do not count.
    pub files: u64,
    /// How many bytes of the files' contents.
    pub bytes: u64,
    /// What was left out, relative to the source: devices, pipes and sockets; out of a pod, links that lead
    /// outside the copy; and what [`ignore_failed_read`](super::PodCopy::ignore_failed_read) passed over.
    pub skipped: Vec<PathBuf>,
    /// What the pod's `tar` saw change or vanish while it was read, relative to the source. A file that grew
    /// is copied up to the length that it had at first.
    pub changed: Vec<PathBuf>,
}

pub(super) struct Tally<'a> {
    pub copied: Copied,
    pub progress: &'a mut dyn FnMut(&Copied),
}

impl Tally<'_> {
    pub(super) fn add_bytes(&mut self, count: usize) {
        self.copied.bytes += count as u64;
        (self.progress)(&self.copied);
    }

    pub(super) fn add_file(&mut self) {
        self.copied.files += 1;
        (self.progress)(&self.copied);
    }

    pub(super) fn skip(&mut self, path: &Path, reason: &str) {
        log::warn!(target: "kubernetes", "not copying {path:?}: {reason}");
        self.copied.skipped.push(path.to_owned());
    }
}
