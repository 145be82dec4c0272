//! Decodes a JSON reply that is held whole.

use std::{fmt, io::Read};

use serde::de::DeserializeOwned;

use super::Call;
use crate::{
    Error, Result,
    transport::{Body, MAX_OBJECT_BYTES},
};

/// A reply that is one object.
pub(crate) fn object<T: DeserializeOwned>(call: &Call, body: Body) -> Result<T> {
    parse(call, &checked(call, object_bytes(call, body)?)?)
}

/// A reply of any size up to the client's limit.
pub(crate) fn whole<T: DeserializeOwned>(call: &Call, body: Body) -> Result<T> {
    parse(call, &checked(call, body.read_whole()?)?)
}

/// Refuses a reply that is not what `call` expects.
pub(super) fn checked(call: &Call, reply: Vec<u8>) -> Result<Vec<u8>> {
    if call.expected.is_some() {
        call.reply_check().check(call, &reply)?;
    }
    Ok(reply)
}

fn object_bytes(call: &Call, body: Body) -> Result<Vec<u8>> {
    let limit = call.client.transport().max_reply_bytes().min(MAX_OBJECT_BYTES as u64);
    // Enough for a typical object in one allocation.
    let mut bytes = Vec::with_capacity(16 << 10);
    body.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large(call, limit)) } else { Ok(bytes) }
}

pub(crate) fn too_large(request: &dyn fmt::Display, limit: u64) -> Error {
    Error::limit(format_args!("{request}: an object is larger than the limit of {limit} bytes"))
}

/// `request` begins the error's message.
pub(crate) fn parse<T: DeserializeOwned>(request: &dyn fmt::Display, bytes: &[u8]) -> Result<T> {
    // From `str`, like a list's items, so that a program holds one instance of each decoder.
    let text = str::from_utf8(bytes).map_err(|_| not_utf8(request))?;
    serde_json::from_str(text).map_err(|error| undecodable(request, text, &error))
}

pub(crate) fn not_utf8(request: &dyn fmt::Display) -> Error {
    Error::decode(format_args!("{request}: the reply is not JSON: it is not UTF-8 text"))
}

/// For a reply that is something else altogether, such as a gateway's login page.
pub(crate) fn not_json(request: &dyn fmt::Display, text: &str) -> Error {
    let start: String = text.trim_start().chars().take(200).collect();
    Error::decode(format_args!("{request}: the reply is not JSON: {start:?}"))
}

pub(crate) fn undecodable(request: &dyn fmt::Display, text: &str, error: &serde_json::Error) -> Error {
    let mut cause = error.to_string();
    if cause.contains("recursion limit exceeded") {
        return Error::limit(format_args!(
            "{request}: the reply is nested deeper than the limit of 128 levels"
        ));
    }
    if !error.is_data() && !text.trim_start().starts_with(['{', '[', '"']) {
        return not_json(request, text);
    }
    // Derived types quote the string that they refuse, and it may be a secret.
    if let (Some(start), Some(end)) = (cause.find("string \""), cause.rfind("\", expected")) {
        cause = [cause.get(..start), Some("string"), cause.get(end + 1..)].into_iter().flatten().collect();
    }
    Error::decode(format_args!("{request}: the reply cannot be decoded: {cause}"))
}
