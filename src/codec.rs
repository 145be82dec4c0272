//! From a reply's bytes, JSON or protobuf, to objects or to a failure that names the object.
//!
//! Lists and watches read through [`Page`] and [`Events`], and so know nothing of the format. Two kinds of
//! error leave them a way on:
//!
//! | The error has | Meaning | Way on |
//! |---|---|---|
//! | `undecodable_object()` | one object does not fit the type | read the next |
//! | `needs_json()` | protobuf would lose something | ask again in JSON |

mod expected;
pub(crate) mod json;
pub(crate) mod protobuf;
mod sink;

use std::{fmt, io::Read};

pub(crate) use expected::{Described, Expected, ReplyCheck};
pub(crate) use sink::Sink;

use crate::{Error, Result, model::V1ListMeta};

/// The most that one object or one event may take on the wire.
pub(crate) const MAX_OBJECT_BYTES: usize = 64 << 20;

const READ_BYTES: usize = 64 << 10;

type Source = Box<dyn Read + Send>;

/// One reply of a list call, item by item as it arrives.
pub(crate) trait Page: Send {
    /// Whether another item follows. If not, the reply has been read to its proper end.
    fn has_more(&mut self) -> Result<bool>;

    /// Decodes the next item into `sink`. Returns false if [`has_more`](Self::has_more) would.
    fn next_item(&mut self, sink: &mut dyn Sink) -> Result<bool>;

    /// The text of the item that was just decoded, if it came as JSON.
    fn item_json(&self) -> Option<&str>;

    /// The items' `apiVersion` and `kind`, if they need it and the list stated its own before them.
    fn item_kind(&self) -> Option<&(String, String)>;

    /// The list's version and continue token. Sure to be complete only after the last item.
    fn metadata(&self) -> Result<V1ListMeta>;

    /// The list without its items, as JSON.
    fn envelope(&self) -> Result<Vec<u8>>;
}

/// The reply of one watch request.
pub(crate) trait Events: Send {
    /// `None` at the clean end of the stream, or after a long silence. An `ERROR` event is an error.
    fn next(&mut self, sink: &mut dyn Sink) -> Result<Option<Event<'_>>>;
}

pub(crate) enum Event<'a> {
    /// The object is the last in the sink. The text is its JSON, if it came as that.
    Change(Change, Option<&'a str>),
    /// The error names the object.
    Undecodable(Change, Error),
    /// The collection has reached this version.
    Bookmark(String),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Added,
    Modified,
    Deleted,
}

impl Change {
    fn named(type_: &str) -> Option<Self> {
        match type_ {
            "ADDED" => Some(Self::Added),
            "MODIFIED" => Some(Self::Modified),
            "DELETED" => Some(Self::Deleted),
            _ => None,
        }
    }
}

// In all of these, `request` begins the message.

pub(crate) fn object_too_large(request: &dyn fmt::Display, limit: u64) -> Error {
    Error::limit(format_args!("{request}: an object is larger than the limit of {limit} bytes"))
}

fn list_too_large(request: &str, limit: u64) -> Error {
    Error::limit(format_args!(
        "{request}: the reply is larger than the limit of {limit} bytes; use `.iter()`, or raise the limit"
    ))
}

fn list_cut_short(request: &str) -> Error {
    Error::connection(format_args!("{request}: the reply ended in the middle of the list"))
}

fn event_cut_short(request: &str) -> Error {
    Error::connection(format_args!("{request}: the reply ended inside an event"))
}

fn unknown_event(request: &str, type_: &str) -> Error {
    Error::decode(format_args!("{request}: an event has the unknown type \"{type_:.40}\""))
}
