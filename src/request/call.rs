//! What every builder holds: a request as a plain value, and the client that will send it.

use std::{borrow::Cow, fmt, time::Duration};

use percent_encoding::utf8_percent_encode;
use serde::Serialize;

use super::{
    Expected, RawBody, Response,
    path::{ESCAPED, Path},
};
use crate::{
    Error, Result,
    api_client::ApiClient,
    codec::ReplyCheck,
    model::reflect::Schema,
    sync::Stopper,
    transport::{Body, Headers, HttpRequest, Reply},
};

#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) client: ApiClient,
    pub(crate) method: &'static str,
    pub(crate) path: Path,
    pub(crate) body: Option<Vec<u8>>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) retries: Option<u32>,
    /// Ends a wait that is made from this call.
    pub(crate) stopper: Option<Stopper>,
    /// `None` takes any reply.
    pub(super) expected: Option<Expected>,
    /// The model that protobuf is asked for. `None` asks for JSON.
    pub(super) protobuf: Option<&'static Schema>,
    /// Whether the reply is a Table, whose rows take the place of a list's items.
    pub(crate) is_table: bool,
    query: Vec<(Cow<'static, str>, String)>,
    headers: Vec<(String, String)>,
    /// Why the request must not be sent. Builders cannot fail, so this waits for the call.
    refusal: Option<String>,
}

impl Call {
    /// `arguments` fill the `{placeholders}` of `template` in order.
    pub(crate) fn new(client: &ApiClient, method: &'static str, template: &str, arguments: &[&str]) -> Self {
        let (path, refusal) = match Path::new(template, arguments) {
            Ok(path) => (path, None),
            Err(_) if method == "GET" && lists_empty_namespace(template, arguments) => {
                let cure = "to list them all, use the method whose name ends in `_for_all_namespaces`, or \
                            `Resources::all_namespaces`";
                (Path::default(), Some(format!("{method} {template}: the namespace is empty; {cure}")))
            }
            Err(fault) => (Path::default(), Some(format!("{method} {template}: {fault}"))),
        };
        let (query, headers) = (Vec::new(), Vec::new());
        Self {
            client: client.clone(),
            method,
            path,
            body: None,
            timeout: None,
            retries: None,
            stopper: None,
            expected: None,
            protobuf: None,
            is_table: false,
            query,
            headers,
            refusal,
        }
    }

    pub(crate) fn expecting(self, expected: Expected) -> Self {
        Self { expected: Some(expected), ..self }
    }

    /// For a reply that lists objects of the kind that is expected.
    pub(crate) fn expecting_list(mut self) -> Self {
        self.expected.get_or_insert_default().is_list = true;
        self
    }

    /// The `Accept` header of this call or of the client, if either has one of its own.
    pub(super) fn accept(&self) -> Option<&str> {
        self.header("Accept").or_else(|| find_header(&self.client.configuration().default_headers, "Accept"))
    }

    pub(super) fn reply_check(&self) -> ReplyCheck<'_> {
        let accept = self.accept().unwrap_or_default().into();
        let expected = self.expected.as_ref().map_or_else(Cow::default, Cow::Borrowed);
        ReplyCheck {
            expected,
            method: self.method,
            accept,
            takes_other_forms: false,
            reads_rows: self.is_table,
        }
    }

    pub(crate) fn json(self, body: &impl Serialize) -> Self {
        self.encoded_json(serde_json::to_vec(body))
    }

    fn encoded_json(mut self, body: serde_json::Result<Vec<u8>>) -> Self {
        match body {
            Ok(body) => self.body = Some(body),
            Err(error) => self.refuse(format_args!("the body cannot be written as JSON: {error}")),
        }
        self
    }

    /// Makes the call fail before anything is sent. The first reason stands.
    pub(crate) fn refuse(&mut self, reason: impl fmt::Display) {
        if self.refusal.is_none() {
            self.refusal = Some(format!("{self}: {reason}"));
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.query.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Sets a query parameter, in place of any earlier value.
    pub(crate) fn set(&mut self, key: &'static str, value: String) {
        self.take(key);
        self.append(key.into(), value);
    }

    /// Adds a query parameter that may be repeated.
    pub(crate) fn append(&mut self, key: Cow<'static, str>, value: String) {
        self.query.push((key, value));
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<String> {
        self.query.extract_if(.., |(name, _)| name == key).last().map(|(_, value)| value)
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        find_header(&self.headers, name)
    }

    /// Sets a header, in place of any earlier value.
    pub(crate) fn set_header(&mut self, name: String, value: String) {
        self.headers.retain(|(other, _)| !other.eq_ignore_ascii_case(&name));
        self.headers.push((name, value));
    }

    /// Sets a header unless the caller has.
    pub(crate) fn default_header(&mut self, name: &str, value: &str) {
        if self.header(name).is_none() {
            self.headers.push((name.into(), value.into()));
        }
    }

    pub(crate) fn http_request(&self) -> Result<HttpRequest> {
        if let Some(refusal) = &self.refusal {
            return Err(Error::input(format_args!("{refusal}; nothing was sent")));
        }
        let mut target = self.path.encoded.clone();
        for (index, (key, value)) in self.query.iter().enumerate() {
            target.push(if index == 0 { '?' } else { '&' });
            target.extend(utf8_percent_encode(key, ESCAPED));
            target.push('=');
            target.extend(utf8_percent_encode(value, ESCAPED));
        }
        let mut headers = self.headers.clone();
        if self.body.is_some() && self.header("Content-Type").is_none() {
            headers.push(("Content-Type".into(), "application/json".into()));
        }
        // The transport takes the last header of a name.
        headers.extend(self.protobuf_accept().map(|accept| ("Accept".into(), accept)));
        Ok(HttpRequest {
            method: self.method,
            target,
            headers,
            body: self.body.clone(),
            timeout: self.timeout,
            retries: self.retries,
        })
    }

    /// Sends the request and decodes the reply. `decode` runs again if a GET is cut and retried.
    pub(crate) fn send<T>(&self, decode: fn(&Self, Body) -> Result<T>) -> Result<Response<T>> {
        self.exchange(&mut |_, body| decode(self, body))
    }

    pub(super) fn exchange<T>(
        &self,
        decode: &mut dyn FnMut(&Headers, Body) -> Result<T>,
    ) -> Result<Response<T>> {
        let mut response = None;
        self.client.transport().exchange(&self.http_request()?, &mut |Reply { status, headers, body }| {
            response = Some(Response { data: decode(&headers, body)?, status, headers });
            Ok(())
        })?;
        response.ok_or_else(|| Error::connection(format_args!("{self}: no reply came")))
    }

    /// Sends the request and leaves the reply's body unread.
    pub(crate) fn open(&self) -> Result<RawBody> {
        self.client.transport().open(&self.http_request()?).map(RawBody)
    }
}

fn find_header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().rfind(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

/// In Python and in Go an empty namespace means all of them.
fn lists_empty_namespace(template: &str, arguments: &[&str]) -> bool {
    let placeholders = template.split('/').filter(|segment| segment.starts_with('{'));
    !template.contains("{name}") && placeholders.zip(arguments).any(|pair| pair == ("{namespace}", &""))
}

/// The verb and the path, as errors begin.
impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, self.path.encoded)
    }
}
