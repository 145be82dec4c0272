//! WebSocket framing for one direction of a connection.

use std::io::{self, Read, Write};

use tungstenite::{
    WebSocket,
    error::ProtocolError,
    protocol::{Role, WebSocketConfig},
};

use crate::Error;

/// Servers send at most 32 KiB in one message.
const MAX_MESSAGE_BYTES: usize = 16 << 20;

/// One blocking `WebSocket` cannot read while it writes, so each direction gets its own.
pub(super) struct OneWay<R, W>(R, W);

pub(super) fn framed<R: Read, W: Write>(reader: R, writer: W, read_buffer: usize) -> WebSocket<OneWay<R, W>> {
    let config = WebSocketConfig::default()
        .read_buffer_size(read_buffer)
        .write_buffer_size(0)
        .max_frame_size(Some(MAX_MESSAGE_BYTES))
        .max_message_size(Some(MAX_MESSAGE_BYTES));
    WebSocket::from_raw_socket(OneWay(reader, writer), Role::Client, Some(config))
}

impl<R: Read, W> Read for OneWay<R, W> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R, W: Write> Write for OneWay<R, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

pub(super) fn into_io(error: tungstenite::Error) -> io::Error {
    use tungstenite::Error::{AlreadyClosed, Capacity, ConnectionClosed, Io, Protocol};
    match error {
        Io(error) => error,
        AlreadyClosed | ConnectionClosed | Protocol(ProtocolError::ResetWithoutClosingHandshake) => {
            io::ErrorKind::UnexpectedEof.into()
        }
        Capacity(_) => {
            Error::limit(format_args!("a message is past the limit of {MAX_MESSAGE_BYTES} bytes")).into()
        }
        other => Error::decode(other).into(),
    }
}
