//! A watch in protobuf. Each event is four bytes of length and a message: 1 its type, 2 its object.

use std::io;

use super::{Envelope, model, reader::Reader, status, wire, wire::Fault};
use crate::{
    Result,
    codec::{
        Change, Event, Events, MAX_OBJECT_BYTES, Sink, Source, event_cut_short, object_too_large,
        unknown_event,
    },
    error::ApiError,
    model::reflect::Schema,
};

pub(crate) struct ProtobufEvents {
    reader: Reader,
    /// Begins each error's message.
    request: String,
    schema: &'static Schema,
}

impl ProtobufEvents {
    pub(crate) fn new(request: String, schema: &'static Schema, body: Source) -> Self {
        Self { reader: Reader::new(body), request, schema }
    }
}

impl Events for ProtobufEvents {
    fn next(&mut self, sink: &mut dyn Sink) -> Result<Option<Event<'_>>> {
        let Self { reader, request, schema } = self;
        match reader.fill_to(1) {
            Ok(true) => {}
            Err(error) if error.kind() != io::ErrorKind::TimedOut => return Err(error.into()),
            // Silence may mean an idle collection as well as a dead connection. The next request will tell.
            Ok(false) | Err(_) => return Ok(None),
        }
        let length = reader.take(4)?.and_then(|bytes| bytes.try_into().ok()).map(u32::from_be_bytes);
        let length = length.ok_or_else(|| event_cut_short(request))? as usize;
        if length > MAX_OBJECT_BYTES {
            return Err(object_too_large(request, MAX_OBJECT_BYTES as u64));
        }
        let frame = reader.take(length)?.ok_or_else(|| event_cut_short(request))?;
        let explain = |fault: Fault| fault.explain(request);
        let (type_, object) = wire::pair(frame).map_err(explain)?;
        let (type_, object) = (String::from_utf8_lossy(type_), model::wrapped(object).map_err(explain)?);
        let event = match (Change::named(&type_), &*type_) {
            (Some(change), _) => {
                push(object, schema, sink).map_err(explain)?;
                Event::Change(change, None)
            }
            (_, "BOOKMARK") => {
                push(object, schema, sink).map_err(explain)?;
                let version = sink.last_identity().resource_version.into();
                sink.discard();
                Event::Bookmark(version)
            }
            (_, "ERROR") => {
                return Err(ApiError::from_status(&request, status(object).map_err(explain)?).into());
            }
            _ => return Err(unknown_event(request, &type_)),
        };
        Ok(Some(event))
    }
}

fn push(object: &[u8], schema: &Schema, sink: &mut dyn Sink) -> Result<(), Fault> {
    let envelope = Envelope::open(object)?;
    envelope.decode(sink.push_model().ok_or(Fault::Unknown)?, schema).inspect_err(|_| {
        sink.discard();
    })
}
