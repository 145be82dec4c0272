//! One connection to a pod's port.

use std::{
    fmt,
    io::{self, Read, Write},
    sync::Mutex,
    time::Duration,
};

use crate::{
    Error, Result,
    request::Call,
    transport::{Channels, Data, Deadline, Receiver, Sender, Stopper, Timeouts, failure, lock},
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
    request: String,
    sender: Sender,
    incoming: Mutex<Incoming>,
    read_timeout: Option<Duration>,
    stopper: Stopper,
}

struct Incoming {
    receiver: Receiver,
    unread: Data,
    /// Each channel opens with the port's number in two bytes. This is how many of them are still due.
    greeting: [usize; 2],
    /// What the node said on the error channel.
    complaint: Option<String>,
}

impl PortStream {
    pub(crate) fn open(call: &Call, stopper: Stopper) -> Result<Self> {
        let Channels { receiver, sender, .. } =
            call.client.transport().channels(call.http_request()?, &[PROTOCOL], &stopper)?;
        let incoming = Incoming { receiver, unread: Data::new(), greeting: [2; 2], complaint: None };
        Ok(Self { request: call.to_string(), sender, incoming: incoming.into(), read_timeout: None, stopper })
    }

    /// Makes a read fail with `TimedOut` after so long without data. Reading can go on afterwards.
    pub fn set_read_timeout(&mut self, timeout: Option<Duration>) {
        self.read_timeout = timeout;
    }

    /// Closes the connection from any thread. Blocked reads and writes then fail.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }
}

impl Incoming {
    /// Takes in one message. Returns false at the end.
    fn receive(&mut self) -> io::Result<bool> {
        let Some((channel, data)) = self.receiver.receive()? else { return Ok(false) };
        let Some(due) = self.greeting.get_mut(usize::from(channel)) else { return Ok(true) };
        let skipped = data.len().min(*due);
        *due -= skipped;
        let data = data.slice(skipped..);
        if channel == DATA {
            self.unread = data;
        } else if channel == ERROR && !data.is_empty() {
            self.complaint = Some(String::from_utf8_lossy(&data).into_owned());
        }
        Ok(true)
    }
}

impl Read for &PortStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut incoming = lock(&self.incoming);
        // A deadline, because the answers to our pings would break a silence.
        let deadline = self
            .read_timeout
            .and_then(|timeout| Deadline::after(timeout.max(Duration::from_millis(1)), "set_read_timeout"));
        incoming.receiver.limit(Timeouts { deadline, silence: None });
        while incoming.unread.is_empty() && !buffer.is_empty() {
            if let Some(complaint) = &incoming.complaint {
                let kind = match complaint.to_lowercase().contains("connection refused") {
                    true => io::ErrorKind::ConnectionRefused,
                    false => io::ErrorKind::ConnectionReset,
                };
                return Err(io::Error::new(
                    kind,
                    Error::failed(format_args!("{}: {complaint}", self.request)),
                ));
            }
            if !incoming.receive().map_err(|error| failure(&self.request, error))? {
                break;
            }
        }
        let count = buffer.len().min(incoming.unread.len());
        buffer[..count].copy_from_slice(&incoming.unread.split_to(count));
        Ok(count)
    }
}

impl Write for &PortStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(self.sender.write(DATA, bytes).map_err(|error| failure(&self.request, error))?)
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

impl fmt::Debug for PortStream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PortStream({})", self.request)
    }
}
