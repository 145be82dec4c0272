//! Requests and replies as plain values.

use std::{fmt, time::Duration};

use ureq::http::HeaderMap;

use super::{Body, Connection};

#[derive(Clone)]
pub(crate) struct HttpRequest {
    pub method: &'static str,
    /// The percent-encoded path and query, without the server's own path prefix.
    pub target: String,
    /// Each replaces a default or an earlier header of its name. Impersonated groups and extras add up.
    pub headers: Vec<(String, String)>,
    pub body: Option<Vec<u8>>,
    /// The caller's `request_timeout`.
    pub timeout: Option<Duration>,
    /// In place of the configuration's, for a job that repeats the request itself.
    pub retries: Option<u32>,
}

impl HttpRequest {
    pub(crate) fn new(method: &'static str, target: impl Into<String>) -> Self {
        Self { method, target: target.into(), headers: Vec::new(), body: None, timeout: None, retries: None }
    }
}

/// The verb and the path. The query is left out, as a command in it may hold a secret.
impl fmt::Display for HttpRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.target.split_once('?').map_or(self.target.as_str(), |(path, _)| path);
        write!(f, "{} {path}", self.method)
    }
}

pub(crate) struct Reply {
    pub status: u16,
    pub headers: Headers,
    pub body: Body,
}

/// A 101 reply and the connection after it, with no time limits on its socket.
pub(crate) struct Upgraded {
    pub headers: Headers,
    pub connection: Connection,
}

/// The headers of a reply. Names match in any case; a value that is not UTF-8 is left out.
#[derive(Clone)]
pub struct Headers(pub(super) HeaderMap);

impl Headers {
    /// The first value of the header `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_all(name).next()
    }

    /// Every value of the header `name`, in order.
    pub fn get_all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.0.get_all(name).into_iter().filter_map(|value| str::from_utf8(value.as_bytes()).ok())
    }

    /// Every name, in lower case, with each of its values.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .filter_map(|(name, value)| Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?)))
    }
}

impl fmt::Debug for Headers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown =
            self.iter().map(|(name, value)| (name, if name == "set-cookie" { "(hidden)" } else { value }));
        f.debug_map().entries(shown).finish()
    }
}
