//! A request to any path.

use percent_encoding::percent_decode_str;
use serde::Serialize;
use serde_json::Value;

use super::{
    Call,
    macros::{builder, calls},
    text,
};
use crate::{Result, api_client::ApiClient, codec::json::parse, transport::Body};

const METHODS: [&str; 7] = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];

/// A request to any path of the API server, from [`DynamicClient::request`](crate::dynamic::DynamicClient::request).
#[must_use = "a builder sends nothing until `.call()`"]
pub struct Raw {
    call: Call,
}

builder!(Raw);

impl Raw {
    pub(crate) fn new(client: &ApiClient, method: &str, target: &str) -> Self {
        let known = METHODS.into_iter().find(|known| known.eq_ignore_ascii_case(method));
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = percent_decode_str(path).decode_utf8_lossy();
        let mut call = Call::new(client, known.unwrap_or("?"), "/{path}", &[&path]);
        if known.is_none() {
            call.refuse(format_args!("the method {method:?} is not one of {}", METHODS.join(", ")));
        }
        if !target.starts_with('/') {
            call.refuse("the path must start with a slash, and leave out the server's address");
        }
        for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
            call.append(name.into_owned().into(), value.into_owned());
        }
        Self { call }
    }

    /// Adds a query parameter, under its name on the wire, such as `labelSelector`.
    pub fn query(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.call.append(name.into().into(), value.into());
        self
    }

    /// Sends `body` as JSON. A `PATCH` also needs the `Content-Type` [`header`](Self::header) of its type.
    pub fn body(mut self, body: impl Serialize) -> Self {
        self.call = self.call.json(&body);
        self
    }

    calls! {
        /// Sends the request and returns the reply's JSON, or `Null` if the reply is empty.
        Value, decode
    }

    /// Sends the request and returns the reply as text, as `/readyz` and `/metrics` need.
    pub fn call_text(self) -> Result<String> {
        Ok(text::accept_anything(self.call).send(text::lossy)?.data)
    }

    fn finish(self) -> Call {
        self.call
    }
}

fn decode(call: &Call, body: Body) -> Result<Value> {
    let bytes = body.read_whole()?;
    if bytes.is_empty() { Ok(Value::Null) } else { parse(call, &bytes) }
}
