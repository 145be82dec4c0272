//! Calls whose reply is text.

use super::{
    Call,
    macros::{builder, calls},
};
use crate::{Result, transport::Body};

/// Reads a document as text: one of the API server's own logs, or its OpenID configuration and keys.
#[must_use = "a builder sends nothing until `.call()`"]
pub struct Text {
    pub(crate) call: Call,
}

builder!(Text);

impl Text {
    pub(crate) fn new(call: Call) -> Self {
        Self { call }
    }

    calls! {
        /// Sends the request and returns the text. Bytes that are not UTF-8 become U+FFFD.
        String, lossy
    }

    fn finish(self) -> Call {
        accept_anything(self.call)
    }
}

/// Has the API server pass an HTTP request on to a pod, a service or a node.
#[must_use = "a builder sends nothing until `.call()`"]
pub struct Proxy {
    pub(crate) call: Call,
}

builder!(Proxy);

impl Proxy {
    pub(crate) fn new(call: Call) -> Self {
        Self { call }
    }

    /// Sets the query parameter `path`, as Python does. The server passes that on as a parameter: to
    /// request a path, use the method whose name ends in `_with_path`.
    pub fn path(mut self, value: impl Into<String>) -> Self {
        self.call.set("path", value.into());
        self
    }

    /// Python's name for [`path`](Self::path) on the methods that also take a path as an argument.
    pub fn path2(self, value: impl Into<String>) -> Self {
        self.path(value)
    }

    /// Adds a query parameter for the target.
    pub fn query(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.call.append(name.into().into(), value.into());
        self
    }

    /// Sends these bytes, as `application/json` unless a `Content-Type` [`header`](Self::header) is set.
    pub fn body(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.call.body = Some(bytes.into());
        self
    }

    calls! {
        /// Sends the request and returns the reply as text. Bytes that are not UTF-8 become U+FFFD.
        String, lossy
    }

    fn finish(mut self) -> Call {
        // The server redirects a read of the bare subresource to here, and redirects are not followed.
        let is_bare = self.call.path.after_name() == "/proxy" && self.call.get("path").is_none();
        if is_bare && matches!(self.call.method, "GET" | "HEAD") {
            self.call.path.encoded.push('/');
        }
        accept_anything(self.call)
    }
}

/// These endpoints answer 406 to a narrower `Accept`, even to the type that they then send.
pub(super) fn accept_anything(mut call: Call) -> Call {
    call.default_header("Accept", "*/*");
    call
}

pub(super) fn lossy(_: &Call, body: Body) -> Result<String> {
    let text = String::from_utf8(body.read_whole()?);
    Ok(text.unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()))
}
