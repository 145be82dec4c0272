//! A running command, shaped like `std::process::Child`.

use std::{
    fmt,
    io::{self, Read, Write},
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use super::{
    pipe::Pipe,
    process::{
        CLOSE, EARLY_INPUT_BYTES, Event, Events, Input, Process, RESIZE, START_UP, STDERR, STDIN, STDOUT,
        cannot_close_stdin,
    },
};
use crate::{
    Error, Result,
    request::Call,
    sync::{OnStop, Stopper},
    transport::{Data, Sender, failure},
};

/// How long a command gets to end by itself where its input cannot be closed.
const V4_GRACE: Duration = Duration::from_secs(5);

/// A command that runs in a container, or a container that is attached to.
///
/// Each output buffers 1 MiB. As with a local process, a full one holds up the command, so read or drop
/// both. The connection closes when the `Child` and all that was taken out of it are dropped. That does
/// not kill the command.
#[derive(Debug)]
#[must_use = "dropping a `Child` closes its connection"]
#[non_exhaustive]
pub struct Child {
    /// Present after `.stdin(true)`. Dropping it closes the command's input.
    pub stdin: Option<ChildStdin>,
    /// Present unless turned off.
    pub stdout: Option<ChildOutput>,
    /// Present unless turned off, or merged into `stdout` by a terminal.
    pub stderr: Option<ChildOutput>,
    session: Arc<Session>,
}

/// A command's standard input. Writes are not buffered, and fail with `BrokenPipe` once it has ended.
#[derive(Debug)]
pub struct ChildStdin {
    session: Arc<Session>,
    is_open: bool,
    /// How much more may be sent while the command starts.
    early_bytes: usize,
    opened: Instant,
}

/// A command's standard output or standard error.
///
/// It reaches its end only if the command did: a lost connection is an error. Once it is dropped, that
/// output is discarded.
#[derive(Debug)]
pub struct ChildOutput {
    session: Arc<Session>,
    channel: u8,
    timeout: Option<Duration>,
}

/// Sets the size of a [`Child`]'s terminal. It does not keep the connection open.
#[derive(Clone, Debug)]
pub struct Resizer(Weak<Sender>);

impl Resizer {
    /// In characters. It does nothing without `.tty(true)`, or once the command has ended.
    pub fn resize(&self, width: u16, height: u16) {
        if let Some(sender) = self.0.upgrade() {
            sender.post(RESIZE, format!(r#"{{"Width":{width},"Height":{height}}}"#).into_bytes());
        }
    }
}

/// What the handles share. The last of them closes the connection and joins the threads.
struct Session {
    // Fields drop in order: closing the connection ends the receiving thread.
    sender: Arc<Sender>,
    _pump: JoinOnDrop,
    inbox: Arc<Inbox>,
    can_close_stdin: bool,
    stopper: Stopper,
    _on_stop: OnStop,
}

/// What the receiving thread fills.
#[derive(Default)]
struct Inbox {
    request: String,
    stdout: Pipe,
    stderr: Pipe,
    outcome: OnceLock<Result<i32>>,
    failed_to_close_stdin: AtomicBool,
}

/// A thread that is joined on drop.
pub(super) struct JoinOnDrop(pub Option<JoinHandle<()>>);

impl Child {
    pub(crate) fn spawn(call: Call, input: Option<Data>) -> Result<Self> {
        let piped = (call.get("stdin") == Some("true")).then_some(Input::Piped);
        Self::start(call, &input.map(Input::Given).or(piped).unwrap_or(Input::None))
    }

    /// For a command that reads its input to the end. It is not started if the server cannot close stdin.
    pub(crate) fn spawn_reading_to_end(call: Call) -> Result<Self> {
        Self::start(call, &Input::Bulk)
    }

    fn start(call: Call, input: &Input) -> Result<Self> {
        let stopper = Stopper::new();
        let Process { events, sender, can_close_stdin, has_stdout, has_stderr } =
            Process::start(call, input, &stopper)?;
        let session = Arc::new(Session::start(events, sender, can_close_stdin, stopper)?);
        // An output that nobody asked for is dropped here, which discards it.
        let output = |channel| Some(ChildOutput { session: Arc::clone(&session), channel, timeout: None });
        Ok(Self {
            stdin: matches!(input, Input::Piped | Input::Bulk).then(|| ChildStdin {
                session: Arc::clone(&session),
                is_open: true,
                early_bytes: if matches!(input, Input::Bulk) { usize::MAX } else { EARLY_INPUT_BYTES },
                opened: Instant::now(),
            }),
            stdout: output(STDOUT).filter(|_| has_stdout),
            stderr: output(STDERR).filter(|_| has_stderr),
            session,
        })
    }

    /// Closes `stdin` if it is still here, and waits for the exit code.
    ///
    /// An output that is still here cannot hold this up. Its first 1 MiB can be read afterwards, followed
    /// by an error if there was more.
    pub fn wait(&mut self) -> Result<i32> {
        self.stdin = None;
        for output in self.stdout.iter().chain(&self.stderr) {
            output.pipe().leave_unattended();
        }
        self.session.inbox.outcome.wait().as_ref().copied().map_err(Error::duplicate)
    }

    /// The exit code if it has come. It comes after all of the output.
    pub fn try_wait(&self) -> Result<Option<i32>> {
        self.session
            .inbox
            .outcome
            .get()
            .map(|outcome| outcome.as_ref().copied().map_err(Error::duplicate))
            .transpose()
    }

    /// Sets the terminal's size, in characters. It does nothing without `.tty(true)`.
    pub fn resize(&self, width: u16, height: u16) -> Result<()> {
        self.try_wait()?;
        self.resizer().resize(width, height);
        Ok(())
    }

    /// A handle that sets the terminal's size from any thread, even while this one is in [`wait`](Self::wait).
    pub fn resizer(&self) -> Resizer {
        Resizer(Arc::downgrade(&self.session.sender))
    }

    /// Closes the connection from any thread. Blocked reads, writes and waits then fail.
    pub fn stopper(&self) -> Stopper {
        self.session.stopper.clone()
    }

    crate::sync::stop_with!();
}

impl Session {
    fn start(events: Events, sender: Sender, can_close_stdin: bool, stopper: Stopper) -> Result<Self> {
        let inbox = Arc::new(Inbox { request: events.request.clone(), ..Inbox::default() });
        let on_stop = stopper.on_stop({
            let inbox = Arc::clone(&inbox);
            move || inbox.finish(Err(Error::connection(format_args!("{}: stopped", inbox.request))))
        });
        let sender = Arc::new(sender);
        let pump = thread::Builder::new().name("kubernetes-exec".into()).spawn({
            let (inbox, sender) = (Arc::clone(&inbox), Arc::downgrade(&sender));
            move || inbox.fill(events, &sender)
        })?;
        Ok(Self { sender, _pump: JoinOnDrop(Some(pump)), inbox, can_close_stdin, stopper, _on_stop: on_stop })
    }
}

impl Inbox {
    fn fill(&self, mut events: Events, sender: &Weak<Sender>) {
        let mut outcome = loop {
            match events.next() {
                Ok(Event::Output(STDOUT, data)) => self.stdout.write(&data),
                Ok(Event::Output(STDERR, data)) => self.stderr.write(&data),
                Ok(Event::Output(..)) => {}
                Ok(Event::Exit(code)) => break Ok(code),
                Err(error) => break Err(error),
            }
        };
        let Some(sender) = sender.upgrade() else { return };
        if matches!(outcome, Err(Error::Connection(_))) && self.failed_to_close_stdin.load(Ordering::SeqCst) {
            outcome = Err(cannot_close_stdin(&self.request));
        }
        self.finish(outcome);
        // Wakes a write of input that the command never read.
        sender.hang_up();
    }

    /// Only the first call sets the outcome.
    fn finish(&self, outcome: Result<i32>) {
        let outcome = self.outcome.get_or_init(|| outcome);
        for pipe in [&self.stdout, &self.stderr] {
            pipe.end(outcome.as_ref().map(drop).map_err(Error::duplicate));
        }
    }
}

impl ChildStdin {
    /// Closes the input, as a drop does, but tells if the server is too old for that (before 1.30).
    ///
    /// On such a server a command that has not ended 5 seconds later fails with the same error.
    pub fn close(mut self) -> Result<()> {
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        let Session { sender, inbox, can_close_stdin, .. } = &*self.session;
        if !std::mem::take(&mut self.is_open) {
            Ok(())
        } else if *can_close_stdin {
            sender.post(CLOSE, vec![STDIN]);
            Ok(())
        } else {
            inbox.failed_to_close_stdin.store(true, Ordering::SeqCst);
            sender.post_pause(V4_GRACE);
            sender.post_close();
            Err(cannot_close_stdin(&inbox.request))
        }
    }
}

impl Write for ChildStdin {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Session { sender, inbox, .. } = &*self.session;
        if self.early_bytes == 0 {
            sender.sleep(START_UP.saturating_sub(self.opened.elapsed()));
            self.early_bytes = usize::MAX;
        }
        let written = sender.write(STDIN, &bytes[..bytes.len().min(self.early_bytes)]);
        written.inspect(|count| self.early_bytes -= count).map_err(|error| {
            let error = match inbox.outcome.get() {
                Some(Ok(code)) => {
                    Error::failed(format_args!("{}: the command has exited with {code}", inbox.request))
                }
                Some(Err(error)) => error.duplicate(),
                None => failure(&inbox.request, error),
            };
            io::Error::new(io::ErrorKind::BrokenPipe, error)
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for ChildStdin {
    fn drop(&mut self) {
        self.end().ok();
    }
}

impl ChildOutput {
    /// Makes a read fail with `TimedOut` after so long without output. Reading can go on afterwards.
    pub fn set_read_timeout(&mut self, timeout: Option<Duration>) {
        self.timeout = timeout;
    }

    fn pipe(&self) -> &Pipe {
        let inbox = &self.session.inbox;
        if self.channel == STDOUT { &inbox.stdout } else { &inbox.stderr }
    }
}

impl Read for ChildOutput {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.pipe().read(buffer, self.timeout)
    }
}

impl Drop for ChildOutput {
    fn drop(&mut self) {
        self.pipe().end(Ok(()));
    }
}

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.inbox.request)
    }
}
