//! A TLS session as a read half and a write half. The lock that they share is never held while
//! the socket blocks, so one thread can read while another writes.

use std::{
    io::{self, Read, Write},
    ops::Range,
    sync::{Arc, Mutex},
};

use rustls::{AlertDescription, ClientConnection, Error::AlertReceived};

use super::diagnosis::explain;
use crate::{
    sync::lock,
    transport::{Connection, ReadHalf, WriteHalf},
};

/// The most that one system call moves. rustls on its own would read 4 KiB at a time.
const MAX_IO_BYTES: usize = 128 << 10;

type Session = Arc<Mutex<ClientConnection>>;

struct Reader {
    session: Session,
    inner: ReadHalf,
    ciphertext: Vec<u8>,
    unread: Range<usize>,
}

struct Writer {
    session: Session,
    inner: WriteHalf,
    ciphertext: Vec<u8>,
}

/// The handshake's last message goes out with the first write. A refusal is a wrapped `rustls::Error`.
pub(super) fn handshake(mut session: ClientConnection, connection: Connection) -> io::Result<Connection> {
    session.set_buffer_limit(None);
    let session = Arc::new(Mutex::new(session));
    let Connection { reader, writer, socket } = connection;
    let mut reader = Reader {
        session: Arc::clone(&session),
        inner: reader,
        ciphertext: vec![0; MAX_IO_BYTES],
        unread: 0..0,
    };
    let mut writer = Writer { session: Arc::clone(&session), inner: writer, ciphertext: Vec::new() };
    while lock(&session).is_handshaking() {
        if reader.unread.is_empty() {
            writer.send(&[])?;
            if !reader.fill()? {
                return Err(io::Error::other("the connection closed during the TLS handshake"));
            }
        }
        let processed = {
            let mut session = lock(&session);
            feed(&mut session, &reader.ciphertext, &mut reader.unread)?;
            session.process_new_packets()
        };
        if let Err(error) = processed {
            // Sends the pending alert, so that the server can log the cause.
            writer.send(&[]).ok();
            let has_cipher = lock(&session).negotiated_cipher_suite().is_some();
            return Err(io::Error::other(match error {
                // TLS 1.2 reports a missing client certificate as a plain handshake failure.
                AlertReceived(AlertDescription::HandshakeFailure) if has_cipher => {
                    AlertReceived(AlertDescription::CertificateRequired)
                }
                error => error,
            }));
        }
    }
    Ok(Connection { reader: Box::new(reader), writer: Box::new(writer), socket })
}

fn feed(session: &mut ClientConnection, ciphertext: &[u8], unread: &mut Range<usize>) -> io::Result<()> {
    match session.read_tls(&mut &ciphertext[unread.clone()])? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        taken => {
            unread.start += taken;
            Ok(())
        }
    }
}

impl Reader {
    fn fill(&mut self) -> io::Result<bool> {
        self.unread = 0..self.inner.read(&mut self.ciphertext)?;
        Ok(!self.unread.is_empty())
    }

    /// Decrypts what has already arrived. `None` asks for more, and zero is the end.
    fn decrypt(&mut self, plaintext: &mut [u8]) -> io::Result<Option<usize>> {
        let mut session = lock(&self.session);
        let mut filled = 0;
        while filled < plaintext.len() {
            let processed = session.process_new_packets();
            match session.reader().read(&mut plaintext[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(_) => match processed {
                    Ok(_) if self.unread.is_empty() => return Ok((filled > 0).then_some(filled)),
                    Ok(_) => feed(&mut session, &self.ciphertext, &mut self.unread)?,
                    // rustls repeats the error on the next read.
                    Err(_) if filled > 0 => break,
                    Err(error) => return Err(explain(error)),
                },
            }
        }
        Ok(Some(filled))
    }
}

impl Read for Reader {
    // Many servers close without a `close_notify`. The protocols above know where their messages end.
    fn read(&mut self, plaintext: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(count) = self.decrypt(plaintext)? {
                return Ok(count);
            }
            if !self.fill()? {
                return Ok(0);
            }
        }
    }
}

impl Writer {
    fn send(&mut self, plaintext: &[u8]) -> io::Result<()> {
        self.ciphertext.clear();
        {
            let mut session = lock(&self.session);
            session.writer().write_all(plaintext)?;
            while session.wants_write() {
                session.write_tls(&mut self.ciphertext)?;
            }
        }
        self.inner.write_all(&self.ciphertext)
    }
}

impl Write for Writer {
    fn write(&mut self, plaintext: &[u8]) -> io::Result<usize> {
        let count = plaintext.len().min(MAX_IO_BYTES);
        self.send(&plaintext[..count]).map(|()| count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
