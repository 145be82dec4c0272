//! The crate's one error type.

mod api;
pub(crate) mod diagnosis;
mod manifests;
mod transient;

use std::{error::Error as StdError, fmt, io, time::Duration};

pub use api::ApiError;
pub use manifests::{FailedObject, ManifestError};
pub(crate) use manifests::{NAMED_OBJECTS, object_label};

use self::diagnosis::Diagnosis;
use crate::model::{V1ObjectMeta, V1Status};

/// A result whose error is [`Error`] unless another is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn StdError + Send + Sync>;

/// Anything that can go wrong. `Display` and `Debug` both print one readable line.
///
/// The `is_*` methods cover what scripts usually branch on:
///
/// ```
/// fn created(outcome: kubernetes::Result<()>) -> kubernetes::Result<bool> {
///     match outcome {
///         Ok(()) => Ok(true),
///         Err(error) if error.is_already_exists() => Ok(false),
///         Err(error) => Err(error),
///     }
/// }
/// ```
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server refused the request. Python's `ApiException`.
    #[error(transparent)]
    Api(Box<ApiError>),
    /// The configuration cannot be used, or its credentials cannot be had. Python's `ConfigException`.
    #[error(transparent)]
    Config(Detail),
    /// An argument or a file was refused, and nothing was sent.
    #[error(transparent)]
    Input(Detail),
    /// The server could not be reached, or the connection broke.
    #[error(transparent)]
    Connection(Detail),
    /// A time limit passed.
    #[error(transparent)]
    Timeout(Detail),
    /// A reply is not what was asked for.
    #[error(transparent)]
    Decode(Detail),
    /// A reply or a file is past a limit of size or nesting.
    #[error(transparent)]
    Limit(Detail),
    /// The requests went through, but the job that they serve failed: a command could not start, say.
    #[error(transparent)]
    Failed(Detail),
    /// Some objects of a manifest failed. The `is_*` methods hold if they do for every one of those.
    #[error(transparent)]
    Manifests(Box<ManifestError>),
    /// Local input or output failed.
    #[error("{}", one_line(.0))]
    Io(#[source] io::Error),
    /// A conversion to or from JSON failed.
    #[error("{}", one_line(.0))]
    Json(#[from] serde_json::Error),
    /// A caller's own error, from [`Error::other`].
    #[error("{}", one_line(.0))]
    Other(#[source] Cause),
}

/// The message of an [`Error`], and the error behind it if there is one.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Detail {
    message: String,
    source: Option<Cause>,
    tag: Option<Tag>,
    /// The object that could not be decoded.
    object: Option<Box<V1ObjectMeta>>,
    diagnosis: Option<Box<Diagnosis>>,
}

/// What some code must know about an error, and its variant does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tag {
    /// There is no configuration to load.
    ConfigMissing,
    /// A plugin or a token provider failed, and may well work the next time.
    CredentialFetch,
    /// A protobuf reply holds more than the models know, so it must be asked for again in JSON.
    NeedsJson,
}

impl Detail {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { message: one_line(&message), source: None, tag: None, object: None, diagnosis: None }
    }

    /// Keeps `source` for callers to inspect. The message must already tell it, as only that is printed.
    pub(crate) fn caused_by(self, source: impl Into<Cause>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    pub(crate) fn tagged(self, tag: impl Into<Option<Tag>>) -> Self {
        Self { tag: tag.into(), ..self }
    }

    pub(crate) fn about(self, object: Option<V1ObjectMeta>) -> Self {
        Self { object: object.map(Box::new), ..self }
    }

    /// Begins the message with what it is about.
    pub(crate) fn within(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.message), ..self }
    }

    /// Keeps the diagnosis, and adds its causes to the message.
    pub(crate) fn explained_by(self, diagnosis: Diagnosis) -> Self {
        let message = diagnosis.causes().fold(self.message, |message, cause| format!("{message}; {cause}"));
        Self { message, diagnosis: Some(diagnosis.into()), ..self }
    }
}

impl Error {
    /// Wraps a message or an error of any other type.
    pub fn other(error: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    /// The HTTP status code of a refusal.
    pub fn status(&self) -> Option<u16> {
        self.api().map(ApiError::status)
    }

    /// The reason in the server's Status, such as `NotFound` or `AlreadyExists`.
    pub fn reason(&self) -> Option<&str> {
        self.api_status().map(V1Status::reason).filter(|reason| !reason.is_empty())
    }

    /// The Status that came with a refusal.
    pub fn api_status(&self) -> Option<&V1Status> {
        self.api()?.api_status()
    }

    /// Whether the server answered 404.
    pub fn is_not_found(&self) -> bool {
        self.status() == Some(404)
    }

    /// Whether a create failed because the name is taken.
    pub fn is_already_exists(&self) -> bool {
        self.status() == Some(409) && self.reason() == Some("AlreadyExists")
    }

    /// Whether a write lost to another: a stale version, a failed precondition or a field's other owner.
    pub fn is_conflict(&self) -> bool {
        self.status() == Some(409) && !self.is_already_exists()
    }

    /// Whether the server answered 403.
    pub fn is_forbidden(&self) -> bool {
        self.status() == Some(403)
    }

    /// Whether the server answered 429: it is overloaded, or a disruption budget forbids an eviction.
    pub fn is_too_many_requests(&self) -> bool {
        self.status() == Some(429)
    }

    /// How long a refusal's `Retry-After` header asked the client to wait.
    #[doc(alias("retry_after_seconds", "is_retry_after_response"))]
    pub fn retry_after(&self) -> Option<Duration> {
        self.api()?.retry_after()
    }

    /// Whether a time limit passed, here or in the server.
    pub fn is_timeout(&self) -> bool {
        match self {
            Self::Timeout(_) => true,
            Self::Manifests(error) => error.failed.iter().all(|failure| failure.error.is_timeout()),
            Self::Io(error) => error.kind() == io::ErrorKind::TimedOut,
            _ => matches!(self.status(), Some(408 | 504)) || self.reason() == Some("ServerTimeout"),
        }
    }

    /// Whether there is no kubeconfig or service account to load, as opposed to one that cannot be used.
    pub fn is_config_missing(&self) -> bool {
        self.tag() == Some(Tag::ConfigMissing)
    }

    /// The object that does not fit the type it was to be decoded as, if that is what went wrong.
    ///
    /// It has only its name, namespace, uid and version. The error's message names the field.
    pub fn undecodable_object(&self) -> Option<&V1ObjectMeta> {
        if let Self::Decode(detail) | Self::Limit(detail) = self { detail.object.as_deref() } else { None }
    }

    /// Why each object that a wait gave up on is not ready, with the events and logs that the message leaves out.
    pub fn diagnoses(&self) -> Vec<&Diagnosis> {
        match self {
            Self::Failed(detail) | Self::Timeout(detail) => detail.diagnosis.as_deref().into_iter().collect(),
            Self::Manifests(error) => error.failed.iter().flat_map(|it| it.error.diagnoses()).collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn needs_json(&self) -> bool {
        self.tag() == Some(Tag::NeedsJson) || self.api().is_some_and(|refusal| refusal.needs_json)
    }

    /// The messages of a refusal's causes that have this reason.
    pub(crate) fn causes(&self, reason: &str) -> impl Iterator<Item = &str> {
        let causes = self.api_status().map(|status| status.details().causes()).unwrap_or_default();
        causes.iter().filter(move |cause| cause.reason() == reason).map(|cause| cause.message())
    }

    pub(crate) fn tag(&self) -> Option<Tag> {
        if let Self::Config(detail) | Self::Decode(detail) = self { detail.tag } else { None }
    }

    /// A copy without the source, for an error that several callers must each be told.
    pub(crate) fn duplicate(&self) -> Self {
        match self {
            Self::Api(refusal) => Self::Api(refusal.clone()),
            Self::Io(error) => Self::Io(io::Error::new(error.kind(), error.to_string())),
            _ => self.rebuilder()(Detail::new(self)),
        }
    }

    /// Makes an error with the variant, tag and object of this one around another `Detail`. A variant that holds
    /// no `Detail` becomes `Failed`.
    pub(crate) fn rebuilder(&self) -> impl FnOnce(Detail) -> Self + use<> {
        let variant = match self {
            Self::Config(_) => Self::Config,
            Self::Input(_) => Self::Input,
            Self::Connection(_) => Self::Connection,
            Self::Timeout(_) => Self::Timeout,
            Self::Decode(_) => Self::Decode,
            Self::Limit(_) => Self::Limit,
            Self::Failed(_)
            | Self::Api(_)
            | Self::Manifests(_)
            | Self::Io(_)
            | Self::Json(_)
            | Self::Other(_) => Self::Failed,
        };
        let (tag, object) = (self.tag(), self.undecodable_object().cloned());
        move |detail| variant(detail.tagged(tag).about(object))
    }

    pub(crate) fn api(&self) -> Option<&ApiError> {
        match self {
            Self::Api(error) => Some(error),
            Self::Manifests(error) => error.common_refusal(),
            _ => None,
        }
    }

    pub(crate) fn config(message: impl fmt::Display) -> Self {
        Self::Config(Detail::new(message))
    }

    pub(crate) fn config_missing(message: impl fmt::Display) -> Self {
        Self::Config(Detail::new(message).tagged(Tag::ConfigMissing))
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::Input(Detail::new(message))
    }

    pub(crate) fn connection(message: impl fmt::Display) -> Self {
        Self::Connection(Detail::new(message))
    }

    pub(crate) fn timeout(message: impl fmt::Display) -> Self {
        Self::Timeout(Detail::new(message))
    }

    pub(crate) fn decode(message: impl fmt::Display) -> Self {
        Self::Decode(Detail::new(message))
    }

    pub(crate) fn limit(message: impl fmt::Display) -> Self {
        Self::Limit(Detail::new(message))
    }

    pub(crate) fn failed(message: impl fmt::Display) -> Self {
        Self::Failed(Detail::new(message))
    }
}

// `fn main() -> Result<()>` prints `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<ApiError> for Error {
    fn from(error: ApiError) -> Self {
        Self::Api(Box::new(error))
    }
}

/// An `Error` that travelled through `io::Read` or `io::Write` comes out as it went in.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Io(error) => error,
            Error::Timeout(_) => Self::new(io::ErrorKind::TimedOut, error),
            Error::Connection(_) => Self::new(io::ErrorKind::ConnectionAborted, error),
            _ => Self::other(error),
        }
    }
}

/// A duration for a message: `10.9s`, where what is left of a time limit would print nine decimals.
pub(crate) fn rounded(duration: Duration) -> String {
    let step = match duration.as_millis() {
        0 => 1,
        1..1000 => 1_000_000,
        _ => 10_000_000,
    };
    let nanos = Duration::from_nanos(((duration.subsec_nanos() + step / 2) / step * step).into());
    format!("{:?}", Duration::from_secs(duration.as_secs()).saturating_add(nanos))
}

/// Servers and plugins write line breaks and terminal escapes; neither belongs in a message.
pub(crate) fn one_line(text: &dyn fmt::Display) -> String {
    let text = text.to_string();
    let pieces = text.split(char::is_control).map(str::trim).filter(|piece| !piece.is_empty());
    pieces.collect::<Vec<_>>().join(" ")
}
