//! A reply with more than its decoded body.

use std::{fmt, io};

use crate::transport::{Headers, Reply};

/// What `call_with_http_info` returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Response<T> {
    /// What `call` would return.
    pub data: T,
    /// The HTTP status code: 201 tells that an apply created the object, for one.
    pub status: u16,
    /// The reply's headers.
    pub headers: Headers,
}

/// What `call_raw` returns: the reply's body, decompressed, to be read as it arrives.
pub struct RawBody(pub(super) Reply);

impl RawBody {
    /// The HTTP status code.
    pub fn status(&self) -> u16 {
        self.0.status
    }

    /// The reply's headers.
    pub fn headers(&self) -> &Headers {
        &self.0.headers
    }
}

impl io::Read for RawBody {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.body.read(buffer)
    }
}

impl fmt::Debug for RawBody {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RawBody").field("status", &self.0.status).finish_non_exhaustive()
    }
}
