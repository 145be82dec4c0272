//! A refusal by the server.

use std::{fmt, time::Duration};

use super::one_line;
use crate::model::V1Status;

/// How much of a body that is not a Status goes into the message.
const QUOTED_CHARS: usize = 300;

/// A reply outside 2xx, or a failure that the server reported inside a stream.
#[derive(Clone)]
pub struct ApiError {
    request: String,
    status: u16,
    api_status: Option<V1Status>,
    body: String,
    retry_after: Option<Duration>,
    /// Whether the body was protobuf that could not be read.
    pub(super) needs_json: bool,
}

impl ApiError {
    /// `request` is the verb and the path, as in `GET /version`.
    pub(crate) fn new(
        request: impl fmt::Display,
        status: u16,
        body: &[u8],
        retry_after: Option<Duration>,
    ) -> Self {
        let api_status = serde_json::from_slice::<serde_json::Value>(body)
            .ok()
            .filter(|reply| reply["kind"] == "Status")
            .and_then(|reply| serde_json::from_value(reply).ok());
        let body = String::from_utf8_lossy(body).into_owned();
        Self { request: request.to_string(), status, api_status, body, retry_after, needs_json: false }
    }

    pub(crate) fn needing_json(self) -> Self {
        Self { needs_json: true, ..self }
    }

    /// For a Status that arrived inside a successful reply, such as a watch's `ERROR` event.
    pub(crate) fn from_status(request: impl fmt::Display, status: V1Status) -> Self {
        Self {
            request: request.to_string(),
            status: status.code.and_then(|code| u16::try_from(code).ok()).unwrap_or(500),
            body: serde_json::to_string(&status).unwrap_or_default(),
            api_status: Some(status),
            retry_after: None,
            needs_json: false,
        }
    }

    /// The HTTP status code.
    pub fn status(&self) -> u16 {
        self.status
    }

    /// The server's Status, unless the body is something else.
    pub fn api_status(&self) -> Option<&V1Status> {
        self.api_status.as_ref()
    }

    /// The reply's body as text, cut at 1 MiB.
    pub fn body(&self) -> &str {
        &self.body
    }

    /// How long the `Retry-After` header asked the client to wait.
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    /// What follows the object's name in a path of the core group, such as `exec`.
    fn subresource(&self) -> &str {
        let path = self.request.split_once(" /api/v1/").map_or("", |(_, path)| path);
        path.split('/').nth(if path.starts_with("namespaces/") { 4 } else { 2 }).unwrap_or_default()
    }

    fn cure(&self) -> Option<&'static str> {
        let subresource = self.subresource();
        match self.status {
            300..=399 => Some("redirects are not followed; set the server address to the API server's own"),
            401 => Some("the credentials are missing, wrong or expired; log in to the cluster again"),
            // Authorization says "cannot get"; admission, which also answers 403, has other words.
            403 if matches!(subresource, "exec" | "attach" | "portforward")
                && self.body.contains(" cannot ") =>
            {
                Some("this is a WebSocket, so the role needs the verb `get` on it as well as `create`")
            }
            404 if subresource == "proxy" && self.request.contains("%3F") => {
                Some("a `?` in a proxy's path is part of the path; give parameters with `.query(..)`")
            }
            404 if subresource == "proxy" => None,
            404 if self.api_status.is_none() && self.request.contains(" /apis/metrics.k8s.io/") => {
                Some("the cluster has no metrics server; install one")
            }
            404 if self.api_status.is_none() => {
                Some("the server has no such API; check the group, version and plural")
            }
            _ => None,
        }
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.request, self.status)?;
        let cause = match &self.api_status {
            Some(status) => {
                if !status.reason().is_empty() {
                    write!(f, " {}", one_line(&status.reason()))?;
                }
                one_line(&status.message())
            }
            None => one_line(&self.body.chars().take(QUOTED_CHARS).collect::<String>()),
        };
        if !cause.is_empty() {
            write!(f, ": {cause}")?;
        }
        self.cure().map_or(Ok(()), |cure| write!(f, " ({cure})"))
    }
}

impl fmt::Debug for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ApiError {}
