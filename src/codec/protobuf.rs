//! Kubernetes' protobuf encoding.
//!
//! An object is `k8s\0` and an envelope: field 1 is its type (1 `apiVersion`, 2 `kind`), field 2 its message.

mod events;
mod model;
mod page;
mod reader;
#[cfg(test)]
mod tests;
pub(crate) mod wire;

use std::{fmt, time::Duration};

pub(crate) use events::ProtobufEvents;
#[cfg(feature = "testing")]
pub(crate) use model::{MAX_DEPTH, is_inlined, read_value};
pub(crate) use page::ProtobufPage;
use wire::{Fault, Fields, Wire};

use crate::{
    Error,
    error::{ApiError, Detail, Tag},
    model::{
        V1Status,
        reflect::{Record, Schema},
    },
};

pub(crate) const MEDIA_TYPE: &str = "application/vnd.kubernetes.protobuf";
const MAGIC: &[u8] = b"k8s\0";

pub(crate) fn is_media_type(content_type: Option<&str>) -> bool {
    let media_type = content_type.and_then(|value| value.split(';').next());
    media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case(MEDIA_TYPE))
}

/// An object that is held whole, still encoded.
pub(crate) struct Envelope<'a> {
    pub api_version: &'a [u8],
    pub kind: &'a [u8],
    pub message: &'a [u8],
}

impl<'a> Envelope<'a> {
    pub(crate) fn open(bytes: &'a [u8]) -> Result<Self, Fault> {
        let (mut type_, mut message) = (None, None);
        for field in Fields(bytes.strip_prefix(MAGIC).ok_or(Fault::Malformed)?) {
            match field? {
                (1, Wire::Bytes(bytes)) => type_ = Some(wire::pair(bytes)?),
                (2, Wire::Bytes(bytes)) => message = Some(bytes),
                // The content's own encoding and media type.
                (3 | 4, Wire::Bytes([])) => {}
                _ => return Err(Fault::Unknown),
            }
        }
        let ((api_version, kind), message) = type_.zip(message).ok_or(Fault::Malformed)?;
        Ok(Self { api_version, kind, message })
    }

    /// Numbers mean nothing outside their message, so another kind or version is never decoded.
    fn decode(&self, record: &mut dyn Record, schema: &Schema) -> Result<(), Fault> {
        let is_own = |(api_version, kind): (&str, &str)| {
            (api_version.as_bytes(), kind.as_bytes()) == (self.api_version, self.kind)
        };
        if schema.kind.is_some_and(is_own) {
            model::read(record, schema, self.message)
        } else {
            Err(Fault::Unknown)
        }
    }
}

fn status(bytes: &[u8]) -> Result<V1Status, Fault> {
    let mut status = V1Status::new();
    Envelope::open(bytes)?.decode(&mut status, V1Status::schema())?;
    Ok(status)
}

/// The error for a reply outside 2xx. Its body reads as the JSON that the server would have sent.
pub(crate) fn refusal(
    request: impl fmt::Display,
    code: u16,
    body: &[u8],
    retry_after: Option<Duration>,
) -> ApiError {
    match status(body).ok().and_then(|status| serde_json::to_vec(&status).ok()) {
        Some(json) => ApiError::new(request, code, &json, retry_after),
        None => ApiError::new(request, code, b"", retry_after).needing_json(),
    }
}

impl Fault {
    fn explain(self, request: &str) -> Error {
        match self {
            Self::Malformed => Error::decode(format_args!("{request}: the reply is not valid protobuf")),
            Self::Unknown => Error::Decode(
                Detail::new(format_args!("{request}: the reply's protobuf holds more than the model knows"))
                    .tagged(Tag::NeedsJson),
            ),
        }
    }
}
