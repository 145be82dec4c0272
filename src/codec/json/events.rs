//! A watch in JSON, whose events come one to a line.

use std::io::{self, BufRead, BufReader, Read};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::{malformed, not_utf8, parse, push};
use crate::{
    Result,
    codec::{
        Change, Event, Events, MAX_OBJECT_BYTES, READ_BYTES, ReplyCheck, Sink, Source, event_cut_short,
        object_too_large, unknown_event,
    },
    error::ApiError,
};

pub(crate) struct JsonEvents {
    /// Begins each error's message.
    request: String,
    body: BufReader<Source>,
    line: Vec<u8>,
    check: ReplyCheck<'static>,
}

impl Events for JsonEvents {
    fn next(&mut self, sink: &mut dyn Sink) -> Result<Option<Event<'_>>> {
        if !self.read_line()? {
            return Ok(None);
        }
        let line = str::from_utf8(&self.line).map_err(|_| not_utf8(&self.request))?.trim_ascii();
        let event = match push_as_usual(line, sink) {
            Some(event) => event,
            None => decode_any(&self.request, line, sink)?,
        };
        if let Event::Change(_, Some(object)) = event {
            self.check.check(&self.request, object.as_bytes()).inspect_err(|_| {
                sink.discard();
            })?;
        }
        Ok(Some(event))
    }
}

impl JsonEvents {
    pub(crate) fn new(request: String, check: ReplyCheck<'_>, body: Source) -> Self {
        let (body, check) = (BufReader::with_capacity(READ_BYTES, body), check.for_collection(false));
        Self { request, body, line: Vec::new(), check }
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
                size if size > MAX_OBJECT_BYTES => return Err(object_too_large(&self.request, limit)),
                _ if self.line.trim_ascii().is_empty() => {}
                _ if self.is_cut_short() => return Err(event_cut_short(&self.request)),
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

/// Decodes the object without a second pass over it, in a line laid out as the API server does.
fn push_as_usual<'a>(line: &'a str, sink: &mut dyn Sink) -> Option<Event<'a>> {
    let (type_, rest) = line.strip_prefix(r#"{"type":""#)?.split_once('"')?;
    let (change, object) = (Change::named(type_)?, rest.strip_prefix(r#","object":"#)?.strip_suffix('}')?);
    if sink.push_json(object).ok()? < object.len() {
        sink.discard();
        return None;
    }
    Some(Event::Change(change, Some(object)))
}

fn decode_any<'a>(request: &str, line: &'a str, sink: &mut dyn Sink) -> Result<Event<'a>> {
    #[derive(Deserialize)]
    struct Envelope<'a> {
        #[serde(rename = "type")]
        type_: String,
        #[serde(borrow)]
        object: &'a RawValue,
    }

    let Envelope { type_, object } =
        serde_json::from_str(line).map_err(|error| malformed(&request, line, &error))?;
    let object = object.get();
    if let Some(change) = Change::named(&type_) {
        return match push(&request, object, sink) {
            Err(error) if error.undecodable_object().is_some() => Ok(Event::Undecodable(change, error)),
            outcome => outcome.map(|()| Event::Change(change, Some(object))),
        };
    }
    match type_.as_str() {
        // Its object is a skeleton, which a type with required fields would refuse.
        "BOOKMARK" => {
            let skeleton: Value = parse(&request, object.as_bytes())?;
            Ok(Event::Bookmark(skeleton["metadata"]["resourceVersion"].as_str().unwrap_or_default().into()))
        }
        "ERROR" => Err(ApiError::from_status(request, parse(&request, object.as_bytes())?).into()),
        _ => Err(unknown_event(request, &type_)),
    }
}
