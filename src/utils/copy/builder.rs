//! The options of a copy, in either direction.

use std::path::{Path, PathBuf};

use super::{
    remote::Container,
    tally::{Copied, Tally},
};
use crate::{Error, Result, sync::Stopper};

/// What [`copy_to_pod`](super::copy_to_pod) and [`copy_from_pod`](super::copy_from_pod) return.
#[derive(Clone, Debug)]
#[must_use = "nothing is copied until `.call()`"]
pub struct PodCopy {
    pub(super) container: Container,
    pub(super) local: PathBuf,
    pub(super) remote: String,
    direction: Direction,
    pub(super) ignore_failed_read: bool,
}

type Direction = fn(&PodCopy, &mut Tally) -> Result<()>;

impl PodCopy {
    pub(super) fn new(container: Container, local: &Path, remote: &str, direction: Direction) -> Self {
        Self {
            container,
            local: local.to_owned(),
            remote: remote.to_owned(),
            direction,
            ignore_failed_read: false,
        }
    }

    /// Which container, in place of the pod's default one.
    pub fn container(mut self, name: impl Into<String>) -> Self {
        self.container.name = Some(name.into());
        self
    }

    /// Whether to leave out what cannot be read inside a folder, such as a volume's `lost+found`, rather than
    /// fail. It is listed in [`Copied::skipped`].
    pub fn ignore_failed_read(self, ignore_failed_read: bool) -> Self {
        Self { ignore_failed_read, ..self }
    }

    /// Breaks the copy off, with an error, when `stopper` is stopped.
    pub fn stop_with(mut self, stopper: &Stopper) -> Self {
        self.container.stopper = self.container.stopper.or(stopper);
        self
    }

    /// Makes the copy.
    pub fn call(self) -> Result<Copied> {
        self.run(&mut |_| {})
    }

    /// Makes the copy, and calls `progress` on this thread after each file and at least every 128 KiB.
    pub fn call_with_progress(self, mut progress: impl FnMut(&Copied)) -> Result<Copied> {
        self.run(&mut progress)
    }

    fn run(&self, progress: &mut dyn FnMut(&Copied)) -> Result<Copied> {
        if self.remote.is_empty() || self.local.as_os_str().is_empty() {
            return Err(Error::input("cannot copy from or to an empty path"));
        }
        let mut tally = Tally { copied: Copied::default(), progress };
        match (self.direction)(self, &mut tally) {
            Err(_) if self.container.stopper.is_stopped() => Err(Error::failed("the copy was stopped")),
            outcome => outcome.map(|()| tally.copied),
        }
    }
}
