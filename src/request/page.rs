//! One reply of a list call, item by item as it arrives.

use std::io::Read;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Call, json, window::Window};
use crate::{
    Error, Result,
    model::{Object, V1ListMeta},
};

pub(crate) struct Page {
    window: Window,
    /// The list without its items. A custom resource's list has its metadata after them.
    envelope: Map<String, Value>,
    /// The items' `apiVersion` and `kind`, if the list stated its own before them.
    item_kind: Option<(String, String)>,
    place: Place,
}

#[derive(PartialEq)]
enum Place {
    Start,
    BeforeItem,
    AfterItem,
    End,
}

impl Page {
    /// `limit` bounds the size of the whole reply.
    pub(crate) fn new(call: &Call, body: impl Read + Send + 'static, limit: u64) -> Self {
        let window = Window::new(Box::new(body), call.to_string(), limit);
        Self { window, envelope: Map::new(), item_kind: None, place: Place::Start }
    }

    /// `None` only once the reply has been read to its proper end.
    pub(crate) fn next_item<T: Object>(&mut self) -> Result<Option<T>> {
        if !self.seek_item()? {
            return Ok(None);
        }
        let mut item: T = self.window.value()?;
        if let Some((api_version, kind)) = &self.item_kind {
            item.fill_in_kind(api_version, kind);
        }
        Ok(Some(item))
    }

    /// Whether another item follows. If not, the reply has been read to its proper end.
    pub(crate) fn has_more(&mut self) -> Result<bool> {
        let found = self.seek_item()?;
        if found {
            self.place = Place::BeforeItem;
        }
        Ok(found)
    }

    /// The JSON of the item that was just returned.
    pub(crate) fn item_text(&self) -> &str {
        self.window.last_value()
    }

    /// The items' `apiVersion` and `kind`, if the list stated its own before them.
    pub(crate) fn item_kind(&self) -> Option<&(String, String)> {
        self.item_kind.as_ref()
    }

    /// The list's version and continue token. Sure to be complete only after the last item.
    pub(crate) fn metadata(&self) -> Result<V1ListMeta> {
        let metadata = self.envelope.get("metadata").filter(|metadata| !metadata.is_null());
        metadata.map_or(Ok(V1ListMeta::new()), |json| {
            json::parse(&self.window.request(), json.to_string().as_bytes())
        })
    }

    /// The list without its items.
    pub(super) fn envelope<L: DeserializeOwned>(&self) -> Result<L> {
        // By way of text, so that the program needs no second instance of the decoder.
        json::parse(&self.window.request(), &serde_json::to_vec(&self.envelope)?)
    }

    /// Moves to the start of the next item, or else through the end of the reply.
    fn seek_item(&mut self) -> Result<bool> {
        loop {
            match self.place {
                Place::Start if !self.window.accept(b'{')? => {
                    return Err(json::not_json(&self.window.request(), self.window.unread()));
                }
                Place::Start => self.read_envelope()?,
                Place::End => return Ok(false),
                _ if self.window.accept(b']')? => self.read_envelope()?,
                Place::BeforeItem => {
                    self.place = Place::AfterItem;
                    return Ok(true);
                }
                Place::AfterItem => return self.window.expect(b',').map(|()| true),
            }
        }
    }

    /// Reads the list's own fields, up to its items or its end.
    fn read_envelope(&mut self) -> Result<()> {
        let mut is_first = self.place == Place::Start;
        while !self.window.accept(b'}')? {
            if !std::mem::take(&mut is_first) {
                self.window.expect(b',')?;
            }
            let key: String = self.window.value()?;
            self.window.expect(b':')?;
            if key == "items" && self.window.peek()? != Some(b'n') {
                let text = |key: &str| self.envelope.get(key)?.as_str();
                let kind =
                    text("kind").and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
                self.item_kind =
                    text("apiVersion").zip(kind).map(|(version, kind)| (version.into(), kind.into()));
                self.place = Place::BeforeItem;
                return self.window.expect(b'[');
            }
            self.envelope.insert(key, self.window.value()?);
        }
        self.place = Place::End;
        // Reading to the end also returns the connection to the pool.
        let fault = match self.window.peek()? {
            Some(_) => "more follows the list",
            None if self.envelope.get("kind").is_some_and(|kind| kind == "Status") => "it is a Status",
            None => return Ok(()),
        };
        Err(Error::decode(format_args!("{}: the reply is not a list: {fault}", self.window.request())))
    }
}
