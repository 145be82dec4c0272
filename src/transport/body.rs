//! The body of a reply.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use ureq::http::{HeaderMap, header};

use super::{agent::from_ureq, failure};
use crate::{Error, Result};

/// The most that is allocated up front for a `Content-Length`, which may be false.
const MAX_RESERVED: u64 = 16 << 20;
const GZIP_BUFFER: usize = 32 << 10;

/// Decompressed and without a size limit. Its errors wrap an [`Error`] that names the request.
///
/// A pooled connection is used again only if its body was read to the end.
pub(crate) struct Body {
    request: String,
    state: State,
    announced_length: Option<u64>,
    limit: u64,
}

enum State {
    Plain(Wire),
    /// Marked as gzip, and not yet read. Gateways mark empty bodies too, which are not valid gzip.
    MarkedGzip(BufReader<Wire>),
    Gzip(Box<MultiGzDecoder<BufReader<Wire>>>),
    Empty,
    /// The first error, repeated on later reads, where ureq would report a clean end.
    Broken(Error),
}

/// The body as it was sent.
struct Wire(ureq::BodyReader<'static>);

impl Body {
    /// Removes the headers that do not hold for the decompressed body.
    pub(super) fn new(request: String, headers: &mut HeaderMap, body: ureq::Body, limit: u64) -> Self {
        let encoding = headers.get(header::CONTENT_ENCODING);
        let is_gzip = encoding.is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"gzip"));
        let announced_length = body.content_length().filter(|_| !is_gzip);
        let wire = Wire(body.into_reader());
        let state = if is_gzip {
            headers.remove(header::CONTENT_ENCODING);
            headers.remove(header::CONTENT_LENGTH);
            State::MarkedGzip(BufReader::with_capacity(GZIP_BUFFER, wire))
        } else {
            State::Plain(wire)
        };
        Self { request, state, announced_length, limit }
    }

    /// Reads all of it, up to `max_reply_bytes`.
    pub(crate) fn read_whole(mut self) -> Result<Vec<u8>> {
        let limit = self.limit;
        let announced = self.announced_length.unwrap_or(8 << 10);
        if self.announced_length.is_none_or(|length| length <= limit) {
            let mut bytes = Vec::with_capacity(announced.min(MAX_RESERVED).min(limit) as usize);
            if self.read_up_to_limit(&mut bytes)? {
                return Ok(bytes);
            }
        }
        Err(Error::limit(format!(
            "{}: the reply is past the limit of {limit} bytes (max_reply_bytes); read it in pages or as a stream",
            self.request
        )))
    }

    /// Whether the end came within the limit. Never allocates past it, as `read_to_end` alone would.
    fn read_up_to_limit(&mut self, bytes: &mut Vec<u8>) -> Result<bool> {
        loop {
            let room = (bytes.capacity() as u64).min(self.limit) - bytes.len() as u64;
            self.by_ref().take(room).read_to_end(bytes)?;
            let mut next = [0];
            if self.read(&mut next)? == 0 {
                return Ok(true);
            }
            let growth = (self.limit - bytes.len() as u64).min(bytes.len().max(1) as u64) as usize;
            if growth == 0 {
                return Ok(false);
            }
            bytes
                .try_reserve_exact(growth)
                .map_err(|_| Error::limit(format!("{}: the reply does not fit in memory", self.request)))?;
            bytes.extend(next);
        }
    }
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.state.read(buffer).map_err(|error| {
            if matches!(self.state, State::Broken(_)) {
                return error;
            }
            let error = failure(&self.request, error);
            self.state = State::Broken(error.duplicate());
            error.into()
        })
    }
}

impl State {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Broken(error) => Err(error.duplicate().into()),
            // ureq would wait for input that it has no room for.
            _ if buffer.is_empty() => Ok(0),
            Self::Empty => Ok(0),
            Self::Plain(wire) => wire.read(buffer),
            Self::MarkedGzip(wire) => {
                let is_empty = wire.fill_buf()?.is_empty();
                if let (Self::MarkedGzip(wire), false) = (std::mem::replace(self, Self::Empty), is_empty) {
                    *self = Self::Gzip(Box::new(MultiGzDecoder::new(wire)));
                }
                self.read(buffer)
            }
            Self::Gzip(decoder) => decoder.read(buffer).map_err(|error| match error.kind() {
                io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
                    Error::decode(format!("the reply's gzip is damaged: {error}")).into()
                }
                _ => error,
            }),
        }
    }
}

impl Read for Wire {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| from_ureq(error.into()))
    }
}
