//! The logs of many pods as one iterator.

use std::{fmt, iter::FusedIterator, sync::mpsc::Receiver};

use chrono::{DateTime, Utc};

use super::Pods;
use crate::{Result, sync::Stopper};

/// Reads the logs of [`Pods`]: of every container, init and ephemeral ones too, unless one is named.
#[derive(Clone, Debug)]
#[must_use = "a builder sends nothing until `.iter()`, `.follow()` or `.watch()`"]
pub struct PodLogs {
    pub(super) pods: Pods,
    pub(super) containers: Containers,
    pub(super) tail_lines: Option<i64>,
    pub(super) since_seconds: Option<i64>,
    pub(super) max_streams: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Containers {
    All,
    Default,
    Named(String),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    SoFar,
    Follow,
    Watch,
}

/// One line of a container's log. It prints as `[pod/NAME/CONTAINER] text`, like `kubectl logs --prefix`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PodLogLine {
    /// The pod's namespace.
    pub namespace: String,
    /// The pod's name.
    pub pod: String,
    /// The container's name.
    pub container: String,
    /// When the container began the line.
    pub time: Option<DateTime<Utc>>,
    /// The line as it was written, with its line end if it has one. One of over 1 MiB comes in pieces.
    pub bytes: Vec<u8>,
}

/// The lines of many logs, those of each container in order. Dropping it closes them all.
///
/// An error is about one container, or about the list of pods, and the other logs go on after it.
#[must_use = "dropping it closes the logs"]
pub struct PodLogLines {
    pub(super) lines: Receiver<Result<PodLogLine>>,
    pub(super) stopper: Stopper,
}

impl PodLogs {
    pub(super) fn new(pods: Pods) -> Self {
        Self { pods, containers: Containers::All, tail_lines: None, since_seconds: None, max_streams: 50 }
    }

    /// Only the container of this name. An empty name means each pod's default one, as in kubectl.
    pub fn container(self, name: impl Into<String>) -> Self {
        let name = name.into();
        Self {
            containers: if name.is_empty() { Containers::Default } else { Containers::Named(name) },
            ..self
        }
    }

    /// Begins this many lines from the end of each log that exists already. A negative number means all.
    pub fn tail_lines(self, lines: i64) -> Self {
        Self { tail_lines: Some(lines).filter(|lines| *lines >= 0), ..self }
    }

    /// Begins this far back in each log that exists already.
    pub fn since_seconds(self, seconds: i64) -> Self {
        Self { since_seconds: Some(seconds), ..self }
    }

    /// How many logs may be open at once, each with a connection and a thread. 50 by default.
    ///
    /// The others wait their turn. If more containers than this are running, an
    /// [`Error::Limit`](crate::Error::Limit) says so, once.
    pub fn max_streams(self, count: usize) -> Self {
        Self { max_streams: count.max(1), ..self }
    }

    /// What the containers have written so far, one log after the other.
    pub fn iter(self) -> PodLogLines {
        self.max_streams(1).start(Mode::SoFar)
    }

    /// Follows the containers that have started until they end, as `kubectl logs --follow` does.
    pub fn follow(self) -> PodLogLines {
        self.start(Mode::Follow)
    }

    /// Follows the containers as they come, restart and go, until it is stopped.
    ///
    /// A node keeps the logs of a container's last two runs. An error tells of one that was gone too soon.
    pub fn watch(self) -> PodLogLines {
        self.start(Mode::Watch)
    }
}

impl PodLogLine {
    /// The line without its line end. Bytes that are not UTF-8 become U+FFFD.
    pub fn text(&self) -> String {
        let bytes = &self.bytes;
        String::from_utf8_lossy(bytes.strip_suffix(b"\r\n").or(bytes.strip_suffix(b"\n")).unwrap_or(bytes))
            .into()
    }
}

impl fmt::Display for PodLogLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[pod/{}/{}] {}", self.pod, self.container, self.text())
    }
}

impl PodLogLines {
    /// Ends the iteration and closes every log, from any thread.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    crate::sync::stop_with!();
}

impl Iterator for PodLogLines {
    type Item = Result<PodLogLine>;

    fn next(&mut self) -> Option<Self::Item> {
        self.lines.recv().ok().filter(|_| !self.stopper.is_stopped())
    }
}

impl FusedIterator for PodLogLines {}

impl Drop for PodLogLines {
    fn drop(&mut self) {
        self.stopper.stop();
    }
}

impl fmt::Debug for PodLogLines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PodLogLines").field("stopper", &self.stopper).finish_non_exhaustive()
    }
}
