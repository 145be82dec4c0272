//! A WebSocket that carries Kubernetes' numbered channels: a message's first byte is its channel.

mod framing;
mod sender;

use std::{
    hash::{BuildHasher, RandomState},
    io,
    sync::Arc,
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use tungstenite::{Bytes, Message, WebSocket};

pub(crate) use self::sender::Sender;
use self::{
    framing::{OneWay, framed, into_io},
    sender::Pongs,
};
use super::{Connection, Deadline, HttpRequest, ReadHalf, Socket, Timeouts, Transport, Upgraded};
use crate::{Error, Result, error::rounded, sync::Stopper};

const READ_BUFFER_BYTES: usize = 64 << 10;

/// The two directions, which never wait for each other. Dropping the sender closes the connection.
pub(crate) struct Channels {
    /// The subprotocol that the server chose.
    pub protocol: &'static str,
    pub receiver: Receiver,
    pub sender: Sender,
}

pub(crate) struct Receiver {
    frames: WebSocket<OneWay<ReadHalf, io::Sink>>,
    socket: Arc<Socket>,
    pongs: Pongs,
    ping_timeout: Option<Duration>,
    deadline: Option<Deadline>,
}

/// Bytes that arrived on one channel.
pub(crate) type Data = Bytes;

impl Transport {
    /// Opens a WebSocket with one of `protocols`. Stopping `stopper` closes it.
    pub(crate) fn channels(
        &self,
        mut request: HttpRequest,
        protocols: &[&'static str],
        stopper: &Stopper,
    ) -> Result<Channels> {
        // The handshake is a GET, whichever verb the API description gives.
        request.method = "GET";
        request.headers.splice(..0, handshake_headers(protocols));
        // A separate stopper, so that closing the connection does not mark the caller's as stopped.
        let line = Stopper::new();
        line.follow(stopper);
        let Upgraded { headers, connection: Connection { reader, writer, socket } } =
            self.upgrade(&request, &line)?;
        let chosen = headers.get("sec-websocket-protocol").unwrap_or_default();
        let Some(protocol) = protocols.iter().find(|protocol| **protocol == chosen) else {
            return Err(Error::decode(format_args!(
                "{request}: the server chose the WebSocket protocol {chosen:?}, not {}",
                protocols.join(" or ")
            )));
        };
        let ping_timeout = self.configuration.ping_timeout;
        let (sender, pongs) = Sender::start(framed(io::empty(), writer, 0), line, ping_timeout)?;
        let frames = framed(reader, io::sink(), READ_BUFFER_BYTES);
        let mut receiver = Receiver { frames, socket, pongs, ping_timeout, deadline: None };
        receiver.limit(None);
        Ok(Channels { protocol, receiver, sender })
    }
}

fn handshake_headers(protocols: &[&str]) -> [(String, String); 6] {
    // The key is no secret: it only has to differ from one handshake to the next.
    let key = [0_u8, 1].map(|half| RandomState::new().hash_one(half).to_le_bytes()).concat();
    [
        // The kubelet answers 406 to anything narrower.
        ("Accept", "*/*".to_owned()),
        ("Connection", "Upgrade".to_owned()),
        ("Upgrade", "websocket".to_owned()),
        ("Sec-WebSocket-Version", "13".to_owned()),
        ("Sec-WebSocket-Key", STANDARD.encode(key)),
        ("Sec-WebSocket-Protocol", protocols.join(", ")),
    ]
    .map(|(name, value)| (name.to_owned(), value))
}

impl Receiver {
    /// The next channel and its bytes, or `None` once the server has sent its close frame.
    ///
    /// Silence is counted only while this waits, so a caller that is slow to come back causes none.
    pub(crate) fn receive(&mut self) -> io::Result<Option<(u8, Data)>> {
        while self.frames.can_read() {
            let message = match self.frames.read().map_err(into_io) {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    self.check_read_timeout(error)?;
                    continue;
                }
                outcome => outcome?,
            };
            match message {
                Message::Binary(message) => {
                    if let Some(&channel) = message.first() {
                        return Ok(Some((channel, message.slice(1..))));
                    }
                }
                Message::Ping(payload) => self.pongs.answer(payload),
                _ => {}
            }
        }
        Ok(None)
    }

    pub(crate) fn limit(&mut self, deadline: Option<Deadline>) {
        self.deadline = deadline;
        self.socket.limit_reads(Timeouts { deadline, silence: self.ping_timeout });
    }

    /// Ends the connection now, and wakes whatever is blocked on it.
    pub(crate) fn hang_up(&self) {
        self.pongs.hang_up();
    }

    /// Ignores a read timeout while the server is still taking our input, since pings queue behind that input.
    fn check_read_timeout(&self, error: io::Error) -> io::Result<()> {
        self.deadline.map(|deadline| deadline.remaining()).transpose()?;
        // A timeout with an OS error code means that the connection is dead.
        let Some(limit) = self.ping_timeout.filter(|_| error.raw_os_error().is_none()) else {
            return Err(error);
        };
        if self.pongs.made_room_within(limit) {
            return Ok(());
        }
        let limit = rounded(limit);
        Err(Error::connection(format_args!("the server answered no ping for {limit} (ping_timeout)")).into())
    }
}
