//! The request line and the headers.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri, header};

use super::HttpRequest;
use crate::{Error, Result, config::Configuration};

const USER_AGENT: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));

/// What is escaped in the key of an `Impersonate-Extra-` header.
const EXTRA_KEY: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The base URL and the default headers of a client.
pub(super) struct Heads {
    base: String,
    defaults: HeaderMap,
}

impl Heads {
    pub(super) fn new(configuration: &Configuration, base: &str) -> Result<Self> {
        let agent = configuration.user_agent.as_deref().unwrap_or(USER_AGENT);
        let mut headers =
            vec![("user-agent".into(), agent.into()), ("accept".into(), "application/json".into())];
        if !configuration.disable_compression {
            headers.push(("accept-encoding".into(), "gzip".into()));
        }
        if let Some(who) = &configuration.impersonate {
            if who.user.is_empty() {
                return Err(Error::config("impersonation needs a user name (`as`)"));
            }
            headers.push(("impersonate-user".into(), who.user.clone()));
            headers.extend(who.uid.iter().map(|uid| ("impersonate-uid".into(), uid.clone())));
            headers.extend(who.groups.iter().map(|group| ("impersonate-group".into(), group.clone())));
            for (key, values) in &who.extra {
                let name = format!("impersonate-extra-{}", utf8_percent_encode(key, EXTRA_KEY));
                headers.extend(values.iter().map(|value| (name.clone(), value.clone())));
            }
        }
        let mut defaults = HeaderMap::new();
        set(&mut defaults, &headers).map_err(Error::config)?;
        set(&mut defaults, &configuration.default_headers).map_err(Error::config)?;
        Ok(Self { base: base.to_owned(), defaults })
    }

    pub(super) fn head(&self, request: &HttpRequest, compressed: bool) -> Result<Request<()>> {
        let refuse = |cause: &dyn std::fmt::Display| Error::input(format!("{request}: {cause}"));
        let mut headers = self.defaults.clone();

        if request.body.is_some() {
            headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        if !compressed {
            // The decoder can hold an event back until the next one arrives.
            headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
        set(&mut headers, &request.headers).map_err(|cause| refuse(&cause))?;

        let mut head = Request::new(());
        *head.method_mut() = Method::from_bytes(request.method.as_bytes()).map_err(|error| refuse(&error))?;
        *head.uri_mut() =
            Uri::try_from([self.base.as_str(), &request.target].concat()).map_err(|error| refuse(&error))?;
        *head.headers_mut() = headers;
        Ok(head)
    }
}

/// An error names the header but not its value.
fn set(map: &mut HeaderMap, headers: &[(String, String)]) -> Result<(), String> {
    for (name, _) in headers {
        map.remove(name.as_str());
    }
    for (name, value) in headers {
        let name = HeaderName::try_from(name).map_err(|_| {
            format!("{:?} is not a valid header name", name.split([':', ' ']).next().unwrap_or_default())
        })?;
        if [header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::EXPECT].contains(&name) {
            return Err(format!("the header {name} cannot be set"));
        }
        let value = HeaderValue::from_bytes(value.as_bytes()).map_err(|_| {
            format!("the value of the header {name} holds a line break or a control character")
        })?;
        let adds_up = name == "impersonate-group" || name.as_str().starts_with("impersonate-extra-");
        let stored = if adds_up {
            map.try_append(name, value).map(drop)
        } else {
            map.try_insert(name, value).map(drop)
        };
        stored.map_err(|_| "there are too many headers")?;
    }
    Ok(())
}
