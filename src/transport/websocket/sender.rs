//! The sending direction, with a thread for whatever must not block its caller.

use std::{
    io,
    sync::{Arc, Mutex, mpsc},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use tungstenite::{Bytes, Message, WebSocket};

use super::framing::{OneWay, into_io};
use crate::{
    sync::{Stopper, lock},
    transport::WriteHalf,
};

/// The most in one message. Servers lose the rest of a fragmented one, so each is a single frame.
const MAX_SENT_BYTES: usize = 128 << 10;
/// As kubectl's. Relays drop a connection after as little as 15 silent seconds.
const PING_PERIOD: Duration = Duration::from_secs(5);
const SHORTEST_PING_PERIOD: Duration = Duration::from_millis(10);
/// A write that takes this long has waited for the server to read.
const BLOCKED_WRITE: Duration = Duration::from_millis(50);
/// How long a drop waits for what is queued to go out.
const LINGER: Duration = Duration::from_secs(1);

type Frames = WebSocket<OneWay<io::Empty, WriteHalf>>;

pub(crate) struct Sender {
    wire: Arc<Wire>,
    queue: mpsc::Sender<Job>,
    worker: Option<JoinHandle<()>>,
}

/// Lets the receiver answer pings without ever waiting for the sender.
pub(super) struct Pongs {
    wire: Arc<Wire>,
    queue: mpsc::Sender<Job>,
}

struct Wire {
    frames: Mutex<Frames>,
    /// Only the latest ping needs an answer, so a flood of them takes no memory.
    unanswered: Mutex<Option<Bytes>>,
    line: Stopper,
    ping_period: Duration,
    pinged_at: Mutex<Instant>,
    /// When a write that had waited for the server last went through.
    unblocked_at: Mutex<Option<Instant>>,
}

enum Job {
    Send(u8, Bytes),
    Pong,
    Pause(Duration),
    Close,
}

impl Sender {
    pub(super) fn start(
        frames: Frames,
        line: Stopper,
        ping_timeout: Option<Duration>,
    ) -> io::Result<(Self, Pongs)> {
        let wire = Arc::new(Wire {
            frames: Mutex::new(frames),
            unanswered: Mutex::default(),
            line,
            ping_period: ping_timeout
                .map_or(PING_PERIOD, |limit| (limit / 12).clamp(SHORTEST_PING_PERIOD, PING_PERIOD)),
            pinged_at: Mutex::new(Instant::now()),
            unblocked_at: Mutex::default(),
        });
        let (queue, jobs) = mpsc::channel();
        let worker = thread::Builder::new().name("kubernetes-send".into()).spawn({
            let wire = Arc::clone(&wire);
            move || wire.run(&jobs)
        })?;
        let pongs = Pongs { wire: Arc::clone(&wire), queue: queue.clone() };
        Ok((Self { wire, queue, worker: Some(worker) }, pongs))
    }

    /// Blocks until the start of `bytes` is with the kernel, and returns how much that was.
    pub(crate) fn write(&self, channel: u8, bytes: &[u8]) -> io::Result<usize> {
        let Some(piece) = bytes.chunks(MAX_SENT_BYTES).next() else { return Ok(0) };
        self.wire.send_on(channel, piece).map(|()| piece.len())
    }

    /// Queues `bytes`. A failure to send them shows at the receiver.
    pub(crate) fn post(&self, channel: u8, bytes: impl Into<Bytes>) {
        self.queue.send(Job::Send(channel, bytes.into())).ok();
    }

    /// Ends the connection now, and wakes whatever is blocked on it.
    pub(crate) fn hang_up(&self) {
        self.wire.line.stop();
    }

    /// Delays what is queued from now on.
    pub(crate) fn post_pause(&self, length: Duration) {
        self.queue.send(Job::Pause(length)).ok();
    }

    /// Closes the connection once the queue has gone out.
    pub(crate) fn post_close(&self) {
        self.queue.send(Job::Close).ok();
    }

    /// Returns early if the connection ends.
    pub(crate) fn sleep(&self, length: Duration) {
        self.wire.line.sleep(length);
    }
}

impl Drop for Sender {
    fn drop(&mut self) {
        self.post_close();
        // The worker hangs up when it is done, which ends this sleep.
        self.sleep(LINGER);
        self.hang_up();
        self.worker.take().map(JoinHandle::join);
    }
}

impl Pongs {
    pub(super) fn answer(&self, ping: Bytes) {
        if lock(&self.wire.unanswered).replace(ping).is_none() {
            self.queue.send(Job::Pong).ok();
        }
    }

    pub(super) fn made_room_within(&self, period: Duration) -> bool {
        lock(&self.wire.unblocked_at).is_some_and(|at| at.elapsed() < period)
    }

    pub(super) fn hang_up(&self) {
        self.wire.line.stop();
    }
}

impl Wire {
    fn run(&self, jobs: &mpsc::Receiver<Job>) {
        while !self.line.is_stopped() {
            let sent = match jobs.recv_timeout(self.ping_period) {
                Ok(Job::Send(channel, bytes)) => {
                    bytes.chunks(MAX_SENT_BYTES).try_for_each(|piece| self.send_on(channel, piece))
                }
                Ok(Job::Pong) => {
                    let ping = lock(&self.unanswered).take();
                    self.send(Message::Pong(ping.unwrap_or_default()))
                }
                Err(mpsc::RecvTimeoutError::Timeout) => self.ping(),
                Ok(Job::Pause(length)) => self.pause(length),
                Ok(Job::Close) | Err(mpsc::RecvTimeoutError::Disconnected) => {
                    self.send(Message::Close(None)).ok();
                    break;
                }
            };
            // A failed send does not close the connection: a command's output and status may still be unread.
            sent.ok();
        }
        self.line.stop();
    }

    fn send_on(&self, channel: u8, bytes: &[u8]) -> io::Result<()> {
        let started = Instant::now();
        self.send(Message::Binary([&[channel], bytes].concat().into()))?;
        if started.elapsed() > BLOCKED_WRITE {
            *lock(&self.unblocked_at) = Some(Instant::now());
        }
        // A busy writer may hold the lock so often that the worker cannot send its pings.
        if lock(&self.pinged_at).elapsed() > self.ping_period {
            self.ping().ok();
        }
        Ok(())
    }

    fn ping(&self) -> io::Result<()> {
        *lock(&self.pinged_at) = Instant::now();
        self.send(Message::Ping(Bytes::new()))
    }

    fn pause(&self, mut left: Duration) -> io::Result<()> {
        while self.line.sleep(left.min(self.ping_period)) && left > self.ping_period {
            left -= self.ping_period;
            self.ping().ok();
        }
        Ok(())
    }

    fn send(&self, message: Message) -> io::Result<()> {
        let mut frames = lock(&self.frames);
        // A failed message stays in the buffer. This keeps later ones from piling up behind it.
        frames.flush().and_then(|()| frames.send(message)).map_err(into_io)
    }
}
