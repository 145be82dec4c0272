//! A TCP socket whose reads and writes obey deadlines and a stopper.

use std::{
    io::{self, Read, Write},
    net::{Shutdown, TcpStream},
    sync::{Arc, Mutex, Weak},
    time::{Duration, Instant},
};

use super::{Deadline, context::stopped};
use crate::{
    error::rounded,
    sync::{OnStop, Stopper, lock},
};

/// On Windows a shutdown does not wake a blocked read, so a stoppable one checks its stopper this often.
pub(crate) const WINDOWS_POLL: Duration = Duration::from_millis(100);

/// When a read or a write gives up, with `ErrorKind::TimedOut`. A read can be tried again after that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timeouts {
    pub deadline: Option<Deadline>,
    /// The longest wait for a single byte.
    pub silence: Option<Duration>,
}

/// Shared by the two halves of a connection, and closed when the last owner goes.
pub(crate) struct Socket {
    tcp: TcpStream,
    reads: Mutex<Direction>,
    writes: Mutex<Direction>,
    stopper: Option<Stopper>,
    on_stop: Mutex<Option<OnStop>>,
}

#[derive(Default)]
struct Direction {
    timeouts: Timeouts,
    /// The timeout last set on the socket, to skip the system call when it is unchanged.
    applied: Option<Duration>,
}

/// Either half of a connection without TLS.
pub(super) struct Half(pub Arc<Socket>);

impl Socket {
    pub(super) fn new(tcp: TcpStream, stopper: Option<Stopper>) -> Arc<Self> {
        let (reads, writes, on_stop) = Default::default();
        let socket = Arc::new(Self { tcp, reads, writes, stopper, on_stop });
        if let Some(stopper) = &socket.stopper {
            let weak = Arc::downgrade(&socket);
            let wake = move || Weak::upgrade(&weak).iter().for_each(|socket| socket.shutdown());
            *lock(&socket.on_stop) = Some(stopper.on_stop(wake));
        }
        socket
    }

    /// Takes effect from the next read.
    pub(crate) fn limit_reads(&self, timeouts: Timeouts) {
        lock(&self.reads).timeouts = timeouts;
    }

    pub(crate) fn limit_writes(&self, timeouts: Timeouts) {
        lock(&self.writes).timeouts = timeouts;
    }

    pub(super) fn limit(&self, timeouts: Timeouts) {
        self.limit_reads(timeouts);
        self.limit_writes(timeouts);
    }

    /// Ends both directions. To wake a blocked read on every system, stop the stopper instead.
    pub(crate) fn shutdown(&self) {
        self.tcp.shutdown(Shutdown::Both).ok();
    }

    /// Whether the peer has neither closed the connection nor sent anything unasked.
    pub(super) fn is_idle(&self) -> bool {
        self.peek_now().is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    #[cfg(unix)]
    fn peek_now(&self) -> io::Result<usize> {
        let mut byte = [std::mem::MaybeUninit::uninit()];
        socket2::SockRef::from(&self.tcp).recv_with_flags(&mut byte, libc::MSG_PEEK | libc::MSG_DONTWAIT)
    }

    #[cfg(not(unix))]
    fn peek_now(&self) -> io::Result<usize> {
        self.tcp.set_nonblocking(true)?;
        let peeked = self.tcp.peek(&mut [0]);
        self.tcp.set_nonblocking(false)?;
        peeked
    }

    fn check_stopper(&self) -> io::Result<()> {
        if self.stopper.as_ref().is_some_and(Stopper::is_stopped) { Err(stopped()) } else { Ok(()) }
    }

    fn transfer(
        &self,
        direction: &Mutex<Direction>,
        set_timeout: fn(&TcpStream, Option<Duration>) -> io::Result<()>,
        operation: &mut dyn FnMut(&TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let started = Instant::now();
        let mut waited = Duration::ZERO;
        loop {
            self.check_stopper()?;
            {
                let mut direction = lock(direction);
                let mut wait = direction.timeouts.next_wait(waited)?;
                if cfg!(windows) && self.stopper.is_some() {
                    wait = Some(wait.map_or(WINDOWS_POLL, |wait| wait.min(WINDOWS_POLL)));
                }
                // macOS refuses this once the peer has closed; the operation then does not block.
                if wait != direction.applied && set_timeout(&self.tcp, wait).is_ok() {
                    direction.applied = wait;
                }
            }
            match operation(&self.tcp) {
                Err(error) if is_wake_up(&error) => waited = started.elapsed(),
                outcome => return self.check_stopper().and(outcome),
            }
        }
    }
}

fn is_wake_up(error: &io::Error) -> bool {
    match error.kind() {
        io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted => true,
        // On other systems `TimedOut` means that TCP keepalive found the peer dead.
        io::ErrorKind::TimedOut => cfg!(windows),
        _ => false,
    }
}

impl Timeouts {
    fn next_wait(&self, waited: Duration) -> io::Result<Option<Duration>> {
        if let Some(silence) = self.silence.filter(|silence| waited >= *silence) {
            let message = format!("timed out: the server was silent for {}", rounded(silence));
            return Err(io::Error::new(io::ErrorKind::TimedOut, message));
        }
        let until_deadline = self.deadline.map(|deadline| deadline.remaining()).transpose()?;
        // Rounded down to seconds, so that the socket's timeout rarely has to be set again.
        let until_deadline = until_deadline.map(|left| match left.as_secs() {
            0 => left,
            seconds => Duration::from_secs(seconds),
        });
        Ok(self.silence.map(|silence| silence - waited).into_iter().chain(until_deadline).min())
    }
}

impl Read for Half {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.transfer(&self.0.reads, TcpStream::set_read_timeout, &mut |mut tcp| tcp.read(buffer))
    }
}

impl Write for Half {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.transfer(&self.0.writes, TcpStream::set_write_timeout, &mut |mut tcp| tcp.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
