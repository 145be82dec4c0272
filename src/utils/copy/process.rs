//! A `tar` that runs in a container, and how it ends.

use std::{
    io::{BufRead, BufReader, Read},
    thread::{self, JoinHandle},
    time::Duration,
};

use crate::{
    Result,
    stream::{Child, ChildOutput},
    sync::Stopper,
};

/// How much of what `tar` says goes into an error.
const QUOTED_BYTES: u64 = 1000;
/// Room for a remark on each of 100,000 files.
const KEPT_BYTES: usize = 16 << 20;
/// How long an unpacking `tar` gets to finish its error message.
const STDERR_GRACE: Duration = Duration::from_secs(1);

/// Dropping it closes the connection.
pub(super) struct Tar {
    pub child: Child,
    listener: Option<JoinHandle<Stderr>>,
}

#[derive(PartialEq)]
pub(super) enum Ending {
    /// With its exit code and its stderr.
    Exited(i32, String),
    Missing,
    Failure(String),
}

#[derive(Default)]
struct Stderr {
    text: String,
    /// An unpacking `tar` printed an error, so its connection was closed.
    is_fatal: bool,
}

impl Tar {
    pub(super) fn watch(mut child: Child) -> Result<Self> {
        let give_up = child.stdin.is_some().then(|| child.stopper());
        let stderr = child.stderr.take();
        let listener = thread::Builder::new()
            .spawn(move || stderr.map(|stderr| listen(stderr, give_up)).unwrap_or_default())?;
        Ok(Self { child, listener: Some(listener) })
    }

    pub(super) fn finish(mut self) -> Result<Ending> {
        let outcome = self.child.wait();
        let Stderr { text, is_fatal } =
            self.listener.take().and_then(|it| it.join().ok()).unwrap_or_default();
        Ok(match outcome {
            _ if is_fatal => Ending::Failure(text),
            Ok(0) => Ending::Exited(0, text),
            // 127 is from a shell that stands in for the program.
            Ok(code) if is_missing_program(&text) || code == 127 && text.contains("not found") => {
                Ending::Missing
            }
            Ok(code) if text.len() >= KEPT_BYTES => Ending::Failure(exit_message(code, &text)),
            Ok(code) => Ending::Exited(code, text),
            Err(error) if is_missing_program(&error.to_string()) => Ending::Missing,
            Err(error) => return Err(error),
        })
    }
}

impl Drop for Tar {
    fn drop(&mut self) {
        self.child.stopper().stop();
        self.listener.take().map(JoinHandle::join);
    }
}

/// The exit of a `tar` that dies with its input unread may never be reported, or be reported as a success.
/// So for one that has input, its first error message counts as a failure.
fn listen(stderr: ChildOutput, give_up: Option<Stopper>) -> Stderr {
    let (mut stderr, mut text, mut line) = (BufReader::new(stderr), Vec::new(), Vec::new());
    while stderr.by_ref().take(QUOTED_BYTES).read_until(b'\n', &mut line).is_ok_and(|count| count > 0) {
        if let Some(stopper) = give_up.as_ref().filter(|_| line.starts_with(b"tar: ")) {
            stderr.get_mut().set_read_timeout(Some(STDERR_GRACE));
            stderr.take(QUOTED_BYTES).read_to_end(&mut line).ok();
            stopper.stop();
            return Stderr { text: String::from_utf8_lossy(&line).into_owned(), is_fatal: true };
        }
        if text.len() < KEPT_BYTES {
            text.append(&mut line);
        }
        line.clear();
    }
    Stderr { text: String::from_utf8_lossy(&text).into_owned(), is_fatal: false }
}

pub(super) fn exit_message(code: i32, stderr: &str) -> String {
    format!("tar exited with {code}: {stderr:.0$}", QUOTED_BYTES as usize)
}

/// Matches the wording of runc and crun.
fn is_missing_program(message: &str) -> bool {
    message.contains("executable file") && message.contains("not found")
}
