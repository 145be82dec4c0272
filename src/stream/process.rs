//! The exec and attach protocol.

use std::{fmt, io, time::Duration};

use super::with_default_container;
use crate::{
    Error, Result,
    model::V1Status,
    request::Call,
    sync::Stopper,
    transport::{Channels, Data, Deadline, Receiver, Sender, failure},
};

const V5: &str = "v5.channel.k8s.io";
const V4: &str = "v4.channel.k8s.io";

pub(super) const STDIN: u8 = 0;
pub(super) const STDOUT: u8 = 1;
pub(super) const STDERR: u8 = 2;
const STATUS: u8 = 3;
pub(super) const RESIZE: u8 = 4;
/// Its payload is the channel to close. Only v5 has it.
pub(super) const CLOSE: u8 = 255;

/// If a command exits with more input unread than a pipe holds, containerd never reports its exit, or the
/// API server loses the code and reports 0. Most such commands fail at once, so only this much goes out
/// until `START_UP` has passed.
pub(super) const EARLY_INPUT_BYTES: usize = 48 << 10;
pub(super) const START_UP: Duration = Duration::from_secs(1);

/// What a finished command wrote, and how it ended.
#[derive(Clone, Default, PartialEq, Eq)]
#[must_use = "a command that fails is not an error: check `exit_code`"]
#[non_exhaustive]
pub struct Output {
    /// Standard output. With a terminal it holds standard error too.
    pub stdout: Vec<u8>,
    /// Standard error.
    pub stderr: Vec<u8>,
    /// 128 plus the signal's number if a signal ended the command. Always 0 after an attach, for which the
    /// server reports no code.
    pub exit_code: i32,
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output")
            .field("stdout", &String::from_utf8_lossy(&self.stdout))
            .field("stderr", &String::from_utf8_lossy(&self.stderr))
            .field("exit_code", &self.exit_code)
            .finish()
    }
}

/// Whether standard input is open, and who closes it.
pub(super) enum Input {
    None,
    /// Sent whole, and then closed.
    Given(Data),
    /// Written by the caller.
    Piped,
    /// Written by the caller, to a command that is known to start and to read it to its end.
    Bulk,
}

/// A command that has been started, or attached to.
pub(super) struct Process {
    pub events: Events,
    pub sender: Sender,
    pub can_close_stdin: bool,
    pub has_stdout: bool,
    pub has_stderr: bool,
}

pub(super) struct Events {
    pub request: String,
    receiver: Receiver,
}

pub(super) enum Event {
    Output(u8, Data),
    Exit(i32),
}

impl Process {
    pub(super) fn start(mut call: Call, input: &Input, stopper: &Stopper) -> Result<Self> {
        let has_stdout = call.get("stdout") != Some("false");
        let has_stderr = call.get("stderr") != Some("false") && call.get("tty") != Some("true");
        let has_stdin = !matches!(input, Input::None);
        call.set("stdin", has_stdin.to_string());
        // The server insists on at least one stream.
        call.set("stdout", (has_stdout || !(has_stdin || has_stderr)).to_string());
        call.set("stderr", has_stderr.to_string());

        let request = call.to_string();
        // Offering v5 alone keeps an older server from starting a command whose input could never end.
        let needs_v5 = matches!(input, Input::Given(_) | Input::Bulk);
        let protocols: &[_] = if needs_v5 { &[V5] } else { &[V5, V4] };
        let connect =
            |call: &Call| call.client.transport().channels(call.http_request()?, protocols, stopper);
        let Channels { protocol, receiver, sender } =
            match with_default_container(&mut call, stopper, connect) {
                Err(error) if needs_v5 && is_protocol_refusal(&error) => {
                    return Err(cannot_close_stdin(&request));
                }
                other => other?,
            };
        if let Input::Given(bytes) = input {
            sender.post(STDIN, bytes.slice(..bytes.len().min(EARLY_INPUT_BYTES)));
            if bytes.len() > EARLY_INPUT_BYTES {
                sender.post_pause(START_UP);
                sender.post(STDIN, bytes.slice(EARLY_INPUT_BYTES..));
            }
            sender.post(CLOSE, vec![STDIN]);
        }
        let events = Events { request, receiver };
        Ok(Self { events, sender, can_close_stdin: protocol == V5, has_stdout, has_stderr })
    }
}

/// A server that speaks none of the offered protocols answers with a bare 403, or names its own.
fn is_protocol_refusal(error: &Error) -> bool {
    matches!(error, Error::Decode(_))
        || error.api().is_some_and(|refusal| refusal.status() == 403 && refusal.body().is_empty())
}

pub(super) fn cannot_close_stdin(request: &str) -> Error {
    Error::failed(format_args!(
        "{request}: cannot close standard input: that needs the protocol {V5} (Kubernetes 1.30), and this \
         server has only v4; use `.stdin(true).spawn()` with a command that ends by itself"
    ))
}

impl Output {
    /// Runs the command of `call` to its end.
    pub(crate) fn collect(call: Call, input: Option<Data>) -> Result<Self> {
        let input = input.or_else(|| (call.get("stdin") == Some("true")).then(Data::new));
        let deadline = call.timeout.and_then(|timeout| Deadline::after(timeout, "request_timeout"));
        let limit = call.client.transport().max_reply_bytes();
        let mut process = Process::start(call, &input.map_or(Input::None, Input::Given), &Stopper::new())?;
        process.events.receiver.limit(deadline);
        let output = Self::gather(&mut process, limit);
        // Closes at once, since sending input that the command never read may block.
        process.sender.hang_up();
        output
    }

    fn gather(process: &mut Process, limit: u64) -> Result<Self> {
        let mut output = Self::default();
        loop {
            match process.events.next()? {
                Event::Output(STDOUT, data) if process.has_stdout => output.stdout.extend_from_slice(&data),
                Event::Output(STDERR, data) => output.stderr.extend_from_slice(&data),
                Event::Output(..) => {}
                Event::Exit(exit_code) => return Ok(Self { exit_code, ..output }),
            }
            if (output.stdout.len() + output.stderr.len()) as u64 > limit {
                return Err(Error::limit(format_args!(
                    "{}: the output is past the limit of {limit} bytes (max_reply_bytes); read it with `.spawn()`",
                    process.events.request
                )));
            }
        }
    }
}

impl Events {
    /// Not to be called again after an exit or an error.
    pub(super) fn next(&mut self) -> Result<Event> {
        let mut status = Vec::new();
        loop {
            match self.receiver.receive() {
                Ok(Some((STATUS, data))) => {
                    status.extend_from_slice(&data);
                    match serde_json::from_slice(&status) {
                        Ok(status) => return self.exit_code(&status).map(Event::Exit),
                        // Incomplete JSON: the first message is empty, and a long status comes in pieces.
                        Err(error) if error.is_eof() && status.len() < 1 << 20 => {}
                        Err(_) => return Err(self.could_not_run(&String::from_utf8_lossy(&status))),
                    }
                }
                Ok(Some((_, data))) if data.is_empty() => {}
                Ok(Some((channel, data))) => return Ok(Event::Output(channel, data)),
                Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                    return Err(failure(format_args!("{}: no exit code came", self.request), error));
                }
                Ok(None) | Err(_) => {
                    return Err(Error::connection(format_args!(
                        "{}: the connection closed before the exit code came; the command may still be running",
                        self.request
                    )));
                }
            }
        }
    }

    fn exit_code(&self, status: &V1Status) -> Result<i32> {
        if status.status() == "Success" {
            return Ok(0);
        }
        let cause = status.details().causes().iter().find(|cause| cause.reason() == "ExitCode");
        let code = cause.and_then(|cause| cause.message().parse().ok()).filter(|code| *code != 0);
        code.ok_or_else(|| self.could_not_run(status.message()))
    }

    fn could_not_run(&self, cause: &str) -> Error {
        Error::failed(format_args!("{}: the command could not be run: {cause}", self.request))
    }
}
