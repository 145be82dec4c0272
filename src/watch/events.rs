//! The events of one watch request, which come one to a line.

use std::io::{self, BufRead, BufReader, Read};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::{Change, stack::Stack};
use crate::{
    Error, Result,
    error::ApiError,
    request::{Call, ReplyCheck, json},
    transport::{Body, MAX_OBJECT_BYTES},
};

const READ_BYTES: usize = 64 << 10;

pub(super) enum Event<'a> {
    /// The object is on the stack, and this is its JSON.
    Change(Change, &'a str),
    Bookmark(String),
}

pub(super) struct Events {
    /// Begins each error's message.
    request: String,
    body: BufReader<Body>,
    line: Vec<u8>,
    check: ReplyCheck<'static>,
}

impl Events {
    pub(super) fn new(call: &Call, body: Body) -> Self {
        let (request, check) = (call.to_string(), call.reply_check().for_collection(false));
        Self { request, body: BufReader::with_capacity(READ_BYTES, body), line: Vec::new(), check }
    }

    /// `None` at the clean end of the stream, or after a long silence. An `ERROR` event is an error.
    pub(super) fn next(&mut self, stack: &mut dyn Stack) -> Result<Option<Event<'_>>> {
        if !self.read_line()? {
            return Ok(None);
        }
        let line = str::from_utf8(&self.line).map_err(|_| json::not_utf8(&self.request))?.trim_ascii();
        let event = match split_as_usual(line) {
            Some((change, object)) if stack.push_json(object).is_ok() => Event::Change(change, object),
            _ => decode_any(&self.request, line, stack)?,
        };
        if let Event::Change(_, object) = event {
            self.check.check(&self.request, object.as_bytes()).inspect_err(|_| stack.discard())?;
        }
        Ok(Some(event))
    }

    /// Reads the next line that is not blank.
    fn read_line(&mut self) -> Result<bool> {
        loop {
            self.line.clear();
            let limit = MAX_OBJECT_BYTES as u64;
            let size = match self.body.by_ref().take(limit + 1).read_until(b'\n', &mut self.line) {
                // Bookmarks come only when the version moves, so silence may mean an idle collection as well
                // as a dead connection. The next request will tell.
                Err(error) if error.kind() == io::ErrorKind::TimedOut && self.line.is_empty() => 0,
                outcome => outcome?,
            };
            match size {
                0 => return Ok(false),
                size if size > MAX_OBJECT_BYTES => return Err(json::too_large(&self.request, limit)),
                _ if self.line.trim_ascii().is_empty() => {}
                _ if self.is_cut_short() => {
                    let request = &self.request;
                    return Err(Error::connection(format_args!(
                        "{request}: the reply ended inside an event"
                    )));
                }
                _ => return Ok(true),
            }
        }
    }

    /// A proxy that loses the server may still end its own reply properly.
    fn is_cut_short(&self) -> bool {
        !self.line.ends_with(b"\n")
            && self.line.starts_with(b"{")
            && serde_json::from_slice::<IgnoredAny>(&self.line).is_err()
    }
}

/// Finds the object without a pass over it, in a line laid out as the API server does.
fn split_as_usual(line: &str) -> Option<(Change, &str)> {
    let (type_, rest) = line.strip_prefix(r#"{"type":""#)?.split_once('"')?;
    Some((change_named(type_)?, rest.strip_prefix(r#","object":"#)?.strip_suffix('}')?))
}

fn change_named(type_: &str) -> Option<Change> {
    match type_ {
        "ADDED" => Some(Change::Added),
        "MODIFIED" => Some(Change::Modified),
        "DELETED" => Some(Change::Deleted),
        _ => None,
    }
}

fn decode_any<'a>(request: &str, line: &'a str, stack: &mut dyn Stack) -> Result<Event<'a>> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        #[serde(rename = "type")]
        type_: String,
        #[serde(borrow)]
        object: &'a RawValue,
    }

    let Envelope { type_, object } =
        serde_json::from_str(line).map_err(|error| json::undecodable(&request, line, &error))?;
    let object = object.get();
    if let Some(change) = change_named(&type_) {
        stack.push_json(object).map_err(|error| json::undecodable(&request, object, &error))?;
        return Ok(Event::Change(change, object));
    }
    match type_.as_str() {
        // Its object is a skeleton, which a type with required fields would refuse.
        "BOOKMARK" => {
            let skeleton: Value = json::parse(&request, object.as_bytes())?;
            Ok(Event::Bookmark(skeleton["metadata"]["resourceVersion"].as_str().unwrap_or_default().into()))
        }
        "ERROR" => Err(ApiError::from_status(request, json::parse(&request, object.as_bytes())?).into()),
        _ => Err(Error::decode(format_args!("{request}: an event has the unknown type \"{type_:.40}\""))),
    }
}
