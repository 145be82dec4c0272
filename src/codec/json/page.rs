//! A list in JSON.

use serde_json::{Map, Value};

use super::{not_json, parse, window::Window};
use crate::{
    Error, Result,
    codec::{Page, ReplyCheck, Sink, Source},
    model::{V1ListMeta, sealed::SharedColumns},
};

pub(crate) struct JsonPage {
    window: Window,
    /// The list without its items. A custom resource's list has its metadata after them.
    envelope: Map<String, Value>,
    /// The items' `apiVersion` and `kind`, from the list's own if that came before them, or else from the request.
    item_kind: Option<(String, String)>,
    columns: SharedColumns,
    place: Place,
    check: ReplyCheck<'static>,
    has_items: bool,
}

#[derive(PartialEq)]
enum Place {
    Start,
    BeforeItem,
    AfterItem,
    End,
}

impl Page for JsonPage {
    fn has_more(&mut self) -> Result<bool> {
        let found = self.seek_item()?;
        if found {
            self.place = Place::BeforeItem;
        }
        Ok(found)
    }

    fn next_item(&mut self, sink: &mut dyn Sink) -> Result<bool> {
        if !self.seek_item()? {
            return Ok(false);
        }
        self.window.push(sink)?;
        if let Some((api_version, kind)) = &self.item_kind {
            sink.fill_in_kind(api_version, kind);
        }
        sink.share_columns(&mut self.columns);
        Ok(true)
    }

    fn item_json(&self) -> Option<&str> {
        Some(self.window.last_value())
    }

    fn item_kind(&self) -> Option<&(String, String)> {
        self.item_kind.as_ref()
    }

    fn metadata(&self) -> Result<V1ListMeta> {
        let metadata = self.envelope.get("metadata").filter(|metadata| !metadata.is_null());
        metadata
            .map_or(Ok(V1ListMeta::new()), |json| parse(&self.window.request(), json.to_string().as_bytes()))
    }

    fn envelope(&self) -> Result<Vec<u8>> {
        Ok(serde_json::to_vec(&self.envelope)?)
    }
}

impl JsonPage {
    /// `limit` bounds the size of the whole reply.
    pub(crate) fn new(request: String, check: ReplyCheck<'_>, body: Source, limit: u64) -> Self {
        Self {
            window: Window::new(body, request, limit),
            envelope: Map::new(),
            item_kind: None,
            columns: None,
            place: Place::Start,
            check: check.for_collection(true),
            has_items: false,
        }
    }

    /// Moves to the start of the next item, or else through the end of the reply.
    fn seek_item(&mut self) -> Result<bool> {
        loop {
            match self.place {
                Place::Start if !self.window.accept(b'{')? => {
                    return Err(not_json(&self.window.request(), self.window.unread()));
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
            let is_items = key == "items" || self.check.reads_rows && key == "rows";
            self.has_items |= is_items;
            if is_items && self.window.peek()? != Some(b'n') {
                self.check_envelope()?;
                let text = |key: &str| self.envelope.get(key)?.as_str();
                let kind =
                    text("kind").and_then(|kind| kind.strip_suffix("List")).filter(|kind| !kind.is_empty());
                let stated =
                    text("apiVersion").zip(kind).map(|(version, kind)| (version.into(), kind.into()));
                // A proxy that sorts keys puts `kind` after `items`.
                self.item_kind = stated.or_else(|| self.check.item_kind());
                self.place = Place::BeforeItem;
                return self.window.expect(b'[');
            }
            if self.check.reads_rows && key == "columnDefinitions" {
                self.columns = self.window.value::<Option<Vec<_>>>()?.map(Into::into);
                self.envelope.insert(key, serde_json::to_value(self.columns.as_deref())?);
                continue;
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
        if self.check.takes_other_forms && text("kind").is_some_and(|kind| self.check.was_asked_for(&kind)) {
            return Ok(());
        }
        let keys = self.envelope.keys().map(String::as_str).chain(self.has_items.then_some("items"));
        self.check.check_fields(&self.window.request(), &keys.collect::<Vec<_>>(), &text)
    }
}
