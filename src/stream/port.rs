//! One connection to a pod's port.

use std::{
    fmt,
    io::{self, Read, Write},
    sync::{Arc, OnceLock},
    thread,
    time::Duration,
};

use super::{child::JoinOnDrop, pipe::Pipe};
use crate::{
    Error, Result,
    request::Call,
    sync::{OnStop, Stopper},
    transport::{Channels, Receiver, Sender, failure},
};

/// Servers refuse v5 here.
const PROTOCOL: &str = "v4.channel.k8s.io";
const DATA: u8 = 0;
const ERROR: u8 = 1;

/// A TCP connection to a port of a pod.
///
/// As with a `TcpStream`, `&PortStream` reads and writes too, so two threads can share one. If nothing
/// listens on the port, the first read fails with `ConnectionRefused`. The protocol has no half-close.
pub struct PortStream {
    // Fields drop in order: closing the connection ends the receiving thread.
    sender: Sender,
    _pump: JoinOnDrop,
    inbox: Arc<Inbox>,
    read_timeout: Option<Duration>,
    stopper: Stopper,
    _on_stop: OnStop,
}

/// What the receiving thread fills. With that thread, a dead connection is noticed while nobody reads.
#[derive(Default)]
struct Inbox {
    request: String,
    data: Pipe,
    /// What the node said on the error channel.
    complaint: OnceLock<String>,
    /// What broke the connection.
    fault: OnceLock<Error>,
}

impl PortStream {
    pub(crate) fn open(call: &Call, stopper: Stopper) -> Result<Self> {
        let Channels { receiver, sender, .. } =
            call.client.transport().channels(call.http_request()?, &[PROTOCOL], &stopper)?;
        let inbox = Arc::new(Inbox { request: call.to_string(), ..Inbox::default() });
        let on_stop = stopper.on_stop({
            let inbox = Arc::clone(&inbox);
            move || inbox.fail(Error::connection(format_args!("{}: stopped by the caller", inbox.request)))
        });
        let pump = thread::Builder::new().name("kubernetes-port".into()).spawn({
            let inbox = Arc::clone(&inbox);
            move || inbox.fill(receiver)
        })?;
        Ok(Self {
            sender,
            _pump: JoinOnDrop(Some(pump)),
            inbox,
            read_timeout: None,
            stopper,
            _on_stop: on_stop,
        })
    }

    /// Makes a read fail with `TimedOut` after so long without data. Reading can go on afterwards.
    pub fn set_read_timeout(&mut self, timeout: Option<Duration>) {
        self.read_timeout = timeout;
    }

    /// Closes the connection from any thread. Blocked reads and writes then fail.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    crate::sync::stop_with!();
}

impl Inbox {
    fn fill(&self, mut receiver: Receiver) {
        // Each channel opens with the port's number in two bytes. This is how many of them are still due.
        let mut greeting = [2; 2];
        while self.complaint.get().is_none() {
            let (channel, data) = match receiver.receive() {
                Ok(Some(message)) => message,
                Ok(None) => break,
                Err(error) => {
                    self.fail(failure(&self.request, error));
                    // Wakes a blocked write.
                    return receiver.hang_up();
                }
            };
            let Some(due) = greeting.get_mut(usize::from(channel)) else { continue };
            let (skipped, data) = data.split_at(data.len().min(*due));
            *due -= skipped.len();
            if channel == DATA {
                self.data.write(data);
            } else if channel == ERROR && !data.is_empty() {
                self.complaint.get_or_init(|| String::from_utf8_lossy(data).into_owned());
            }
        }
        self.data.end(Ok(()));
    }

    /// Only the first error is kept.
    fn fail(&self, error: Error) {
        self.data.end(Err(self.fault.get_or_init(|| error).duplicate()));
    }
}

impl Read for &PortStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inbox.data.read(buffer, self.read_timeout)?;
        let Some(complaint) = self.inbox.complaint.get().filter(|_| count == 0 && !buffer.is_empty()) else {
            return Ok(count);
        };
        let kind = match complaint.to_lowercase().contains("connection refused") {
            true => io::ErrorKind::ConnectionRefused,
            false => io::ErrorKind::ConnectionReset,
        };
        Err(io::Error::new(kind, Error::failed(format_args!("{}: {complaint}", self.inbox.request))))
    }
}

impl Write for &PortStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Inbox { request, fault, .. } = &*self.inbox;
        let explain = |error| fault.get().map_or_else(|| failure(request, error), Error::duplicate);
        Ok(self.sender.write(DATA, bytes).map_err(explain)?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for PortStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self).read(buffer)
    }
}

impl Write for PortStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for PortStream {
    fn drop(&mut self) {
        // The receiving thread may be waiting for room.
        self.inbox.data.end(Ok(()));
    }
}

impl fmt::Debug for PortStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PortStream({})", self.inbox.request)
    }
}
