//! JSON replies.

mod events;
mod page;
mod path;
mod window;

use std::{borrow::Cow, collections::BTreeMap, fmt};

pub(crate) use events::JsonEvents;
pub(crate) use page::JsonPage;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::Sink;
use crate::{Error, Result, error::Detail, model::V1ObjectMeta};

/// An object's members, undecoded. Finding them has no limit on nesting.
pub(super) type Members<'a> = BTreeMap<Cow<'a, str>, &'a RawValue>;

/// Decodes the value that a text begins with.
type Decode<'a> = &'a mut dyn FnMut(&str) -> serde_json::Result<()>;

/// Decodes a reply that is held whole. `request` begins the error's message.
pub(crate) fn parse<T: DeserializeOwned>(request: &dyn fmt::Display, bytes: &[u8]) -> Result<T> {
    // From `str`, like a list's items, so that a program holds one instance of each decoder.
    let text = str::from_utf8(bytes).map_err(|_| not_utf8(request))?;
    serde_json::from_str(text).map_err(|error| {
        explain(request, text, &error, &mut |text| serde_json::from_str::<T>(text).map(drop))
    })
}

/// Decodes one object into `sink`.
pub(crate) fn push(request: &dyn fmt::Display, text: &str, sink: &mut dyn Sink) -> Result<()> {
    match sink.push_json(text) {
        Ok(_) => Ok(()),
        Err(error) => Err(explain(request, text, &error, &mut |text| {
            sink.push_json(text)?;
            sink.discard();
            Ok(())
        })),
    }
}

fn not_utf8(request: &dyn fmt::Display) -> Error {
    Error::decode(format_args!("{request}: the reply is not JSON: it is not UTF-8 text"))
}

/// For a reply that is something else altogether, such as a gateway's login page.
fn not_json(request: &dyn fmt::Display, text: &str) -> Error {
    let start: String = text.trim_start().chars().take(200).collect();
    Error::decode(format_args!("{request}: the reply is not JSON: {start:?}"))
}

/// For text that is not valid JSON, or not the frame that a list or an event has.
fn malformed(request: &dyn fmt::Display, text: &str, error: &serde_json::Error) -> Error {
    if is_too_deep(error) {
        return Error::limit(format_args!("{request}: the reply is {TOO_DEEP}"));
    }
    if !error.is_data() && !text.trim_start().starts_with(['{', '[', '"']) {
        return not_json(request, text);
    }
    Error::decode(format_args!("{request}: the reply cannot be decoded: {}", unquoted(error)))
}

const TOO_DEEP: &str = "nested deeper than the limit of 128 levels";

fn is_too_deep(error: &serde_json::Error) -> bool {
    error.to_string().contains("recursion limit exceeded")
}

/// Names the object and the field at which `decode` gave `error`.
fn explain(request: &dyn fmt::Display, text: &str, error: &serde_json::Error, decode: Decode<'_>) -> Error {
    if serde_json::from_str::<&RawValue>(text).is_err() {
        return malformed(request, text, error);
    }
    let mut steps = path::to_error(text, error, decode);
    let mut object = identity(text);
    // In a list that is decoded whole, the item matters more than its position.
    if object.is_none()
        && let Some((start, inside)) = path::within_item(&steps)
        && let Some(item) = text.get(start..).and_then(identity)
    {
        (object, steps) = (Some(item), inside.to_vec());
    }
    let subject = object.as_ref().map_or_else(|| "the reply".into(), label);
    if is_too_deep(error) {
        let place = path::spell(&steps[..steps.len().min(3)]);
        return Error::Limit(
            Detail::new(format!("{request}: {subject} is {TOO_DEEP}, in {place}")).about(object),
        );
    }
    let (place, cause) = (path::spell(&steps), unquoted(error));
    let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
    // A model has named the path from itself on, which may be only the end of the whole one.
    let cause = match cause.split_once(": expected ") {
        Some((own, _)) if place.ends_with(own) => &cause[own.len() + 2..],
        _ => cause,
    };
    let place = if place.is_empty() { place } else { format!("{place:.300}: ") };
    Error::Decode(
        Detail::new(format!("{request}: {subject} cannot be decoded: {place}{cause}")).about(object),
    )
}

/// Derived types quote the string that they refuse, and it may be a secret.
fn unquoted(error: &serde_json::Error) -> String {
    let cause = error.to_string();
    match (cause.find("string \""), cause.rfind("\", expected")) {
        (Some(start), Some(end)) => {
            [cause.get(..start), Some("string"), cause.get(end + 1..)].into_iter().flatten().collect()
        }
        _ => cause,
    }
}

/// The name, namespace, uid and version of the object that `text` begins with, if it has a name.
fn identity(text: &str) -> Option<V1ObjectMeta> {
    let members = |text| Members::deserialize(&mut serde_json::Deserializer::from_str(text)).ok();
    let fields = members(members(text)?.get("metadata")?.get())?;
    let field = |key: &str| serde_json::from_str::<String>(fields.get(key)?.get()).ok();
    let mut metadata = V1ObjectMeta::new().with_name(field("name")?);
    (metadata.namespace, metadata.uid) = (field("namespace"), field("uid"));
    metadata.resource_version = field("resourceVersion");
    Some(metadata)
}

fn label(object: &V1ObjectMeta) -> String {
    match object.namespace() {
        "" => format!("the object {:.253}", object.name()),
        namespace => format!("the object {namespace:.63}/{:.253}", object.name()),
    }
}
