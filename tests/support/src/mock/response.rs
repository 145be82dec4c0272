use std::{
    io::{self, Write},
    sync::Arc,
};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::Peer;

type Script = Arc<dyn Fn(&mut Peer) -> io::Result<()> + Send + Sync>;

/// What a [`MockServer`](super::MockServer) does about one request.
#[derive(Clone)]
pub struct Response {
    /// Without the blank line; empty for a raw script.
    head: String,
    body: Vec<u8>,
    /// Runs after the rest is sent; the connection then closes.
    then: Option<Script>,
}

impl Response {
    pub fn bytes(status: u16, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        let head = format!("HTTP/1.1 {status} Mock\r\nContent-Length: {}\r\n", body.len());
        Self { head, body, then: None }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::bytes(status, body.to_string()).header("Content-Type", "application/json")
    }

    /// A refusal with a Status as its body.
    pub fn failure(code: u16, reason: &str, message: &str) -> Self {
        let status = json!({
            "kind": "Status", "apiVersion": "v1", "status": "Failure",
            "code": code, "reason": reason, "message": message,
        });
        Self::json(code, status)
    }

    /// A 200 whose body `script` sends with [`Peer::chunk`]. Unless its last chunk is empty, the body is cut.
    pub fn chunked(script: impl Fn(&mut Peer) -> io::Result<()> + Send + Sync + 'static) -> Self {
        let head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n".into();
        Self { head, ..Self::raw(script) }
    }

    /// Leaves the connection to `script`, and closes it afterwards.
    pub fn raw(script: impl Fn(&mut Peer) -> io::Result<()> + Send + Sync + 'static) -> Self {
        Self { head: String::new(), body: Vec::new(), then: Some(Arc::new(script)) }
    }

    /// Closes the connection without a reply.
    pub fn hang_up() -> Self {
        Self::raw(|_| Ok(()))
    }

    /// Never replies.
    pub fn stall() -> Self {
        Self::raw(Peer::stall)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.head += &format!("{name}: {value}\r\n");
        self
    }

    /// Sends only so many bytes of the body, and closes the connection.
    pub fn cut_after(mut self, bytes: usize) -> Self {
        self.body.truncate(bytes);
        Self { then: Self::hang_up().then, ..self }
    }

    /// Sends only so many bytes of the body, and falls silent.
    pub fn stall_after(self, bytes: usize) -> Self {
        Self { then: Self::stall().then, ..self.cut_after(bytes) }
    }

    /// Returns whether the connection stays open.
    pub(super) fn send(&self, peer: &mut Peer) -> io::Result<bool> {
        if !self.head.is_empty() {
            peer.write_all(&[self.head.as_bytes(), b"\r\n", &self.body].concat())?;
        }
        self.then.as_ref().map_or(Ok(true), |script| script(peer).map(|()| false))
    }
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
