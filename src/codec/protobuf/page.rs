//! A list in protobuf. Its message has the list's metadata in field 1, and each item in a field 2.

use super::{
    MAGIC, model,
    reader::Reader,
    wire::{self, Fault, LONGEST_VARINT},
};
use crate::{
    Result,
    codec::{MAX_OBJECT_BYTES, Page, Sink, Source, list_cut_short, list_too_large, object_too_large},
    model::{
        V1ListMeta,
        reflect::{Record, Schema},
    },
};

pub(crate) struct ProtobufPage {
    reader: Reader,
    /// Begins each error's message.
    request: String,
    /// Of the items.
    schema: &'static Schema,
    limit: u64,
    metadata: V1ListMeta,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Start,
    /// Between two fields of the list's message, which ends at this position.
    InList {
        end: u64,
    },
    /// The next item has this length.
    BeforeItem {
        length: u64,
        end: u64,
    },
    End,
}

impl ProtobufPage {
    /// `limit` bounds the size of the whole reply.
    pub(crate) fn new(request: String, schema: &'static Schema, body: Source, limit: u64) -> Self {
        let (reader, metadata) = (Reader::new(body), V1ListMeta::new());
        Self { reader, request, schema, limit, metadata, state: State::Start }
    }

    fn list_type(&self) -> (&'static str, String) {
        let (api_version, kind) = self.schema.kind.unwrap_or_default();
        (api_version, format!("{kind}List"))
    }

    /// Reads up to the list's message, and returns where that ends.
    fn read_start(&mut self) -> Result<u64> {
        if self.take(MAGIC.len() as u64)? != MAGIC {
            return Err(Fault::Malformed.explain(&self.request));
        }
        let (api_version, kind) = self.list_type();
        let length = self.expect_field(1)?;
        match wire::pair(self.take(length)?).map(|found| found == (api_version.as_bytes(), kind.as_bytes())) {
            Ok(true) => {}
            Ok(false) => return Err(Fault::Unknown.explain(&self.request)),
            Err(fault) => return Err(fault.explain(&self.request)),
        }
        let end = self.expect_field(2)?.saturating_add(self.reader.position());
        if end > self.limit { Err(list_too_large(&self.request, self.limit)) } else { Ok(end) }
    }

    /// Reading to the end also returns the connection to the pool.
    fn read_end(&mut self) -> Result<()> {
        // The content's own encoding and media type, both empty.
        for number in [3, 4] {
            if self.reader.fill_to(1)? && self.expect_field(number)? > 0 {
                return Err(Fault::Unknown.explain(&self.request));
            }
        }
        if self.reader.fill_to(1)? { Err(Fault::Unknown.explain(&self.request)) } else { Ok(()) }
    }

    fn read_list_field(&mut self, end: u64) -> Result<State> {
        let (number, length) = self.field_head()?;
        let outcome = match number {
            _ if self.reader.position().saturating_add(length) > end => Err(Fault::Malformed),
            1 => {
                let message = self.take(length)?.to_vec();
                model::read(&mut self.metadata, V1ListMeta::schema(), &message)
                    .map(|()| State::InList { end })
            }
            2 => Ok(State::BeforeItem { length, end }),
            _ => Err(Fault::Unknown),
        };
        outcome.map_err(|fault| fault.explain(&self.request))
    }

    /// The length of the next field, which must have this number.
    fn expect_field(&mut self, number: i32) -> Result<u64> {
        let (found, length) = self.field_head()?;
        if found == number { Ok(length) } else { Err(Fault::Unknown.explain(&self.request)) }
    }

    /// The number and the length of the next field.
    fn field_head(&mut self) -> Result<(i32, u64)> {
        match wire::split_tag(self.varint()?) {
            Ok((number, true)) => Ok((number, self.varint()?)),
            other => Err(other.err().unwrap_or(Fault::Unknown).explain(&self.request)),
        }
    }

    fn varint(&mut self) -> Result<u64> {
        let mut bytes = [0; LONGEST_VARINT];
        for byte in &mut bytes {
            *byte = self.take(1)?[0];
            if *byte < 0x80 {
                break;
            }
        }
        wire::varint(&mut &bytes[..]).map_err(|fault| fault.explain(&self.request))
    }

    fn take(&mut self, length: u64) -> Result<&[u8]> {
        if length > MAX_OBJECT_BYTES as u64 {
            return Err(object_too_large(&self.request, MAX_OBJECT_BYTES as u64));
        }
        self.reader.take(length as usize)?.ok_or_else(|| list_cut_short(&self.request))
    }
}

impl Page for ProtobufPage {
    fn has_more(&mut self) -> Result<bool> {
        loop {
            self.state = match self.state {
                State::Start => State::InList { end: self.read_start()? },
                State::InList { end } if self.reader.position() < end => self.read_list_field(end)?,
                State::InList { .. } => self.read_end().map(|()| State::End)?,
                State::BeforeItem { .. } => return Ok(true),
                State::End => return Ok(false),
            };
        }
    }

    fn next_item(&mut self, sink: &mut dyn Sink) -> Result<bool> {
        self.has_more()?;
        let State::BeforeItem { length, end } = self.state else { return Ok(false) };
        self.state = State::InList { end };
        let (schema, message) = (self.schema, self.take(length)?);
        let outcome =
            sink.push_model().ok_or(Fault::Unknown).and_then(|item| model::read(item, schema, message));
        outcome.map(|()| true).map_err(|fault| {
            sink.discard();
            fault.explain(&self.request)
        })
    }

    fn item_json(&self) -> Option<&str> {
        None
    }

    fn item_kind(&self) -> Option<&(String, String)> {
        None
    }

    fn metadata(&self) -> Result<V1ListMeta> {
        Ok(self.metadata.clone())
    }

    fn envelope(&self) -> Result<Vec<u8>> {
        let (api_version, kind) = self.list_type();
        let metadata = serde_json::to_string(&self.metadata)?;
        Ok(format!(r#"{{"apiVersion":"{api_version}","kind":"{kind}","metadata":{metadata}}}"#).into_bytes())
    }
}
