//! A followed log that survives its connection.

mod pieces;
mod position;
mod run;

use std::{
    fmt,
    iter::FusedIterator,
    time::{Duration, Instant},
};

use chrono::SecondsFormat;
use serde_json::Value;

pub(crate) use self::run::Run;
use self::{
    pieces::{Piece, Pieces},
    position::Position,
    run::RunState,
};
use super::pod::{read_pod, with_default_container};
use crate::{Error, Result, request::Call, sync::Stopper, transport::Body, watch::recovery::Recovery};

/// The pauses before the tries to learn which pod a log is from.
const IDENTIFY_PAUSES: [Duration; 3] =
    [Duration::ZERO, Duration::from_millis(100), Duration::from_millis(400)];

/// The lines of a container's log, as it writes them, without their line ends.
///
/// It ends when the container has ended, when it is stopped, or after its first `Err`. A cut connection is
/// opened again with no line lost or repeated, and never on another pod of the same name. Bytes that are not UTF-8 become U+FFFD, and a line of more
/// than 1 MiB comes in pieces of at most that size.
#[must_use = "iterators are lazy: nothing is requested until the first line is asked for"]
pub struct LogLines {
    call: Call,
    stopper: Stopper,
    /// Whether the caller wants timestamps. They are always requested, to know where to resume.
    shows_timestamps: bool,
    /// Counted here, since the server would count the timestamps, and afresh on each connection.
    bytes_left: Option<usize>,
    pieces: Option<Pieces<Body>>,
    position: Position,
    /// A line without its end. It is the last only if the container has ended.
    unfinished: Option<Piece>,
    /// When the first connection was opened.
    began: Option<Instant>,
    /// `None` if the pod could not be read. Only a repeat of the last line then shows that a log is the same.
    run: Option<Run>,
    /// The container had ended when this connection was opened, so a clean close ends the log.
    is_last_pass: bool,
    /// Whether to wait for lines that are yet to be written.
    follows: bool,
    recovery: Recovery,
    is_done: bool,
}

impl LogLines {
    pub(crate) fn new(mut call: Call) -> Self {
        let shows_timestamps = call.get("timestamps") == Some("true");
        let bytes_left = call.get("limitBytes").and_then(|text| text.parse().ok()).filter(|limit| *limit > 0);
        if bytes_left.is_some() {
            call.take("limitBytes");
        }
        call.set("timestamps", "true".into());
        Self {
            is_last_pass: call.get("previous") == Some("true"),
            call,
            stopper: Stopper::new(),
            shows_timestamps,
            bytes_left,
            pieces: None,
            position: Position::default(),
            unfinished: None,
            began: None,
            run: None,
            follows: true,
            recovery: Recovery::new(),
            is_done: false,
        }
    }

    /// The log of one run of the container that `call` names, even if it has restarted since.
    pub(crate) fn of_run(call: Call, run: Run, follows: bool, stopper: Stopper) -> Self {
        Self { run: Some(run), follows, is_last_pass: !follows, stopper, ..Self::new(call) }
    }

    /// Ends the iteration from any thread, even while it waits for a line.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    crate::sync::stop_with!();

    pub(crate) fn next_piece(&mut self) -> Result<Option<Piece>> {
        if self.began.is_none() {
            self.begin()?;
        }
        while let Some(pieces) = &mut self.pieces {
            match pieces.next() {
                Ok(Some(piece)) if self.is_unproven() && self.position.is_new(&piece) => break,
                Ok(Some(piece)) if piece.is_unfinished => {
                    self.unfinished = self.position.is_new(&piece).then_some(piece);
                }
                Ok(Some(piece)) => {
                    if self.position.advance(&piece) {
                        self.unfinished = None;
                        self.recovery.progressed();
                        return Ok(Some(piece));
                    }
                }
                Ok(None) => self.reconnect(None)?,
                Err(error) => self.reconnect(Some(error.into()))?,
            }
        }
        if self.is_unproven() {
            return Err(Error::failed(format_args!(
                "{}: the log no longer has the last line that was read, and as the pod cannot be read, it may \
                 be that of a replacement",
                self.call
            )));
        }
        Ok(self.unfinished.take())
    }

    fn is_unproven(&self) -> bool {
        self.run.is_none() && self.position.is_catching_up()
    }

    fn begin(&mut self) -> Result<()> {
        let began = Instant::now();
        if self.call.get("tailLines") == Some("0") {
            self.skip_to_end()?;
        }
        if self.run.is_some() {
            let outcome = self.resume(false);
            self.began = Some(began);
            return outcome.or_else(|error| self.reconnect(Some(error)));
        }
        self.pieces = Some(self.open()?);
        self.began = Some(began);
        if let Some(pod) = self.identify() {
            let container = self.call.get("container");
            self.run = Some(Run::of(&pod, container, self.wants_previous()));
            self.is_last_pass |= Run::state(None, &pod, container) != RunState::Running;
        }
        Ok(())
    }

    fn identify(&self) -> Option<Value> {
        for _ in IDENTIFY_PAUSES.iter().take_while(|pause| self.stopper.sleep(**pause)) {
            match read_pod(&self.call, &self.stopper) {
                // The first line waits for this, so a read that has used up its time limit is not repeated.
                Err(error) if error.is_transient() && !matches!(error, Error::Timeout(_)) => {}
                outcome => return outcome.ok(),
            }
        }
        None
    }

    fn wants_previous(&self) -> bool {
        self.call.get("previous") == Some("true")
    }

    /// Learns where the log ends now. Otherwise a cut before the first new line would leave no place to
    /// resume from.
    fn skip_to_end(&mut self) -> Result<()> {
        let mut last_line = self.call.clone();
        last_line.set("tailLines", "1".into());
        let mut pieces = self.request(last_line)?;
        while let Some(piece) = pieces.next()? {
            self.position.advance(&piece);
        }
        if self.position.can_resume() {
            self.call.take("tailLines");
        }
        Ok(())
    }

    fn open(&mut self) -> Result<Pieces<Body>> {
        let mut call = self.call.clone();
        call.set("follow", self.follows.to_string());
        if let Some(since) = self.position.rewind() {
            call.take("tailLines");
            call.take("sinceSeconds");
            call.set("sinceTime", since.to_rfc3339_opts(SecondsFormat::Secs, true));
        } else if let Some(began) = self.began
            && let Some(seconds) = call.get("sinceSeconds").and_then(|text| text.parse::<u64>().ok())
        {
            call.set("sinceSeconds", seconds.saturating_add(began.elapsed().as_secs() + 1).to_string());
        }
        self.request(call).inspect(|_| self.recovery.connected())
    }

    fn request(&mut self, mut call: Call) -> Result<Pieces<Body>> {
        let reply = with_default_container(&mut call, &self.stopper, |call| {
            call.client.transport().open_stream(&call.http_request()?, &self.stopper, None)
        })?;
        if let Some(container) = call.take("container") {
            self.call.set("container", container);
        }
        Ok(Pieces::new(reply.body))
    }

    /// Opens the next connection, unless the log is over. `cut` is what broke the last one.
    ///
    /// A clean close need not end the log: the API server also closes cleanly when it loses the node.
    fn reconnect(&mut self, cut: Option<Error>) -> Result<()> {
        self.pieces = None;
        let was_cut = cut.is_some();
        let mut failure = match cut {
            Some(error) if !self.position.can_resume() || !self.should_retry(&error) => return Err(error),
            None if self.is_last_pass || !self.position.can_resume() => return Ok(()),
            cut => cut,
        };
        while self.stopper.sleep(self.recovery.delay(failure.as_ref())) {
            match self.resume(was_cut) {
                Err(error) if self.should_retry(&error) => {
                    log::debug!(target: "kubernetes", "cannot resume a log yet: {error}");
                    failure = Some(error);
                }
                // The log closed cleanly and no longer exists, as when the pod is deleted.
                Err(error) if !was_cut && (self.is_last_pass || error.is_not_found()) => break,
                outcome => return outcome,
            }
        }
        Ok(())
    }

    fn should_retry(&mut self, error: &Error) -> bool {
        self.recovery.should_retry(error, false)
    }

    fn resume(&mut self, was_cut: bool) -> Result<()> {
        match read_pod(&self.call, &self.stopper) {
            Ok(pod) => self.aim_at_run(&pod)?,
            Err(error) if self.run.is_some() => return Err(error),
            Err(error) if !matches!(error.status(), Some(403 | 404)) && self.should_retry(&error) => {
                return Err(error);
            }
            Err(_) if was_cut => {}
            // The pod cannot be read, so the clean close counts as the end of the log.
            Err(_) => return Ok(()),
        }
        loop {
            let (pieces, was_previous, was_last) = (self.open()?, self.wants_previous(), self.is_last_pass);
            // The pod may have changed since it was read. If it is gone, no replacement can have sent this log.
            match self.run.as_ref().map(|_| read_pod(&self.call, &self.stopper)) {
                Some(Ok(pod)) => self.aim_at_run(&pod)?,
                Some(Err(error)) if !error.is_not_found() => return Err(error),
                _ => {}
            }
            if self.wants_previous() == was_previous {
                (self.pieces, self.is_last_pass) = (Some(pieces), was_last);
                return Ok(());
            }
        }
    }

    /// Has the next request ask for the run that was being followed.
    fn aim_at_run(&mut self, pod: &Value) -> Result<()> {
        let state = Run::state(self.run.as_ref(), pod, self.call.get("container"));
        self.is_last_pass |= state != RunState::Running;
        match state {
            RunState::Running | RunState::Ended => {}
            RunState::Previous => self.call.set("previous", "true".into()),
            RunState::Gone => {
                return Err(Error::failed(format_args!(
                    "{}: the container was replaced while the connection was down, and the rest of its log is gone",
                    self.call
                )));
            }
        }
        Ok(())
    }

    fn text(&mut self, piece: &Piece) -> String {
        let mut bytes = if self.shows_timestamps { piece.with_timestamp() } else { piece.text() };
        if let Some(left) = &mut self.bytes_left {
            bytes = &bytes[..bytes.len().min(*left)];
            *left = left.saturating_sub(bytes.len() + piece.line_end);
        }
        String::from_utf8_lossy(bytes).into_owned()
    }
}

impl Iterator for LogLines {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        let piece = if self.is_done || self.stopper.is_stopped() { Ok(None) } else { self.next_piece() };
        let item = piece.transpose().filter(|_| !self.stopper.is_stopped());
        let item = item.map(|piece| piece.map(|piece| self.text(&piece)));
        if !matches!(item, Some(Ok(_))) || self.bytes_left == Some(0) {
            self.is_done = true;
            self.pieces = None;
        }
        item
    }
}

impl FusedIterator for LogLines {}

impl fmt::Debug for LogLines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LogLines({})", self.call)
    }
}
