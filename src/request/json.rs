//! Decodes a JSON reply that is held whole.

use std::io::Read;

use serde::de::DeserializeOwned;

use super::Call;
use crate::{
    Result,
    codec::{MAX_OBJECT_BYTES, json::parse, object_too_large},
    transport::Body,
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
    if bytes.len() as u64 > limit { Err(object_too_large(call, limit)) } else { Ok(bytes) }
}
