//! The body of a reply.

use std::io::{self, Read};

use super::{agent::from_ureq, failure};
use crate::{Error, Result, error::Detail};

/// The most that is set aside on the server's word alone.
const MAX_RESERVED: u64 = 16 << 20;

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
    Open(ureq::BodyReader<'static>),
    /// ureq would report a clean end after an error.
    Broken(fn(Detail) -> Error, String),
}

impl Body {
    pub(super) fn new(request: String, body: ureq::Body, limit: u64) -> Self {
        Self {
            request,
            announced_length: body.content_length(),
            state: State::Open(body.into_reader()),
            limit,
        }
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
        let error = match &mut self.state {
            State::Broken(variant, message) => return Err(variant(Detail::new(message)).into()),
            // ureq would wait for input that it has no room for.
            State::Open(_) if buffer.is_empty() => return Ok(0),
            State::Open(reader) => match reader.read(buffer) {
                Ok(count) => return Ok(count),
                Err(error) => failure(&self.request, from_ureq(error.into())),
            },
        };
        let variant = match error {
            Error::Timeout(_) => Error::Timeout,
            Error::Decode(_) => Error::Decode,
            _ => Error::Connection,
        };
        self.state = State::Broken(variant, error.to_string());
        Err(error.into())
    }
}
