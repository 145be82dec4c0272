//! One reply of a list call, item by item as it arrives.

use std::io::Read;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Call, ReplyCheck, json, window::Window};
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
    check: ReplyCheck<'static>,
    has_items: bool,
    /// Whether what the `Accept` header asked for will do in place of a list.
    pub(super) takes_other_forms: bool,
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
        let check = call.reply_check().for_collection(true);
        Self {
            window,
            envelope: Map::new(),
            item_kind: None,
            place: Place::Start,
            check,
            has_items: false,
            takes_other_forms: false,
        }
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
            self.has_items |= key == "items";
            if key == "items" && self.window.peek()? != Some(b'n') {
                self.check_envelope()?;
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
        if self.window.peek()?.is_some() {
            let request = self.window.request();
            return Err(Error::decode(format_args!(
                "{request}: the reply is not a list: more follows the list"
            )));
        }
        self.check_envelope()
    }

    fn check_envelope(&self) -> Result<()> {
        let text = |key: &str| Some(self.envelope.get(key)?.as_str()?.to_owned());
        if self.takes_other_forms && text("kind").is_some_and(|kind| self.check.was_asked_for(&kind)) {
            return Ok(());
        }
        let keys = self.envelope.keys().map(String::as_str).chain(self.has_items.then_some("items"));
        self.check.check_fields(&self.window.request(), &keys.collect::<Vec<_>>(), &text)
    }
}
