//! Chooses between protobuf and JSON for a list or a watch, and gives each reply the decoder for its format.

use super::Call;
use crate::{
    Error,
    codec::{
        Events, Page,
        json::{JsonEvents, JsonPage},
        protobuf::{self, ProtobufEvents, ProtobufPage},
    },
    model::reflect::Schema,
    sync::lock,
    transport::{Body, Headers, Reply},
};

const JSON: &str = "application/json";

/// Servers too old for the first type send whole objects, which decode as well.
pub(super) const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

/// A server that has no Table for the kind sends the objects, and rows are made from those.
const TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1,application/json";

impl Call {
    pub(crate) fn ask_for_table(mut self) -> Self {
        self.set_header("Accept".into(), TABLE.into());
        self.is_table = true;
        self
    }

    /// Asks for protobuf if the items are a `model` that can be read from it, and nothing speaks against that.
    pub(crate) fn prefer_protobuf(&mut self, model: Option<&'static Schema>) {
        self.protobuf = model.filter(|model| {
            model.has_protobuf()
                && self.accept() == (model.name == "PartialObjectMetadata").then_some(METADATA_LIST)
                && !self.client.configuration().disable_protobuf
                && !lock(self.client.json_only()).contains(&model.name)
        });
    }

    /// Whether to send the call again, now in JSON. If so, the client's later calls for the kind begin with that.
    pub(crate) fn fall_back_to_json(&mut self, error: &Error) -> bool {
        let Some(model) = self.protobuf.take_if(|_| error.needs_json() || error.status() == Some(406)) else {
            return false;
        };
        log::debug!(target: "kubernetes", "{error}; asking for {} in JSON from now on", model.name);
        let mut json_only = lock(self.client.json_only());
        if !json_only.contains(&model.name) {
            json_only.push(model.name);
        }
        true
    }

    /// The same form in protobuf, ahead of all that the call would accept in JSON.
    pub(super) fn protobuf_accept(&self) -> Option<String> {
        self.protobuf?;
        let json = self.accept().unwrap_or(JSON);
        let parameters = json.split(',').next()?.strip_prefix(JSON)?;
        Some(format!("{}{parameters},{json}", protobuf::MEDIA_TYPE))
    }

    /// For a list that is held whole.
    pub(super) fn whole_list(&self, headers: &Headers, body: Body) -> Box<dyn Page> {
        self.list(headers, body, self.client.transport().max_reply_bytes(), true)
    }

    /// For a list whose items are handed on one by one.
    pub(crate) fn page(&self, reply: Reply) -> Box<dyn Page> {
        self.list(&reply.headers, reply.body, u64::MAX, false)
    }

    pub(crate) fn events(&self, reply: Reply) -> Box<dyn Events> {
        let (request, body) = (self.to_string(), Box::new(reply.body));
        match self.protobuf_model(&reply.headers) {
            Some(model) => Box::new(ProtobufEvents::new(request, model, body)),
            None => Box::new(JsonEvents::new(request, self.reply_check(), body)),
        }
    }

    fn list(&self, headers: &Headers, body: Body, limit: u64, is_whole: bool) -> Box<dyn Page> {
        let (request, body) = (self.to_string(), Box::new(body));
        if let Some(model) = self.protobuf_model(headers) {
            return Box::new(ProtobufPage::new(request, model, body, limit));
        }
        let mut check = self.reply_check();
        // Only a `Value` has a list of unknown kind, and it has room for a Table's rows too.
        check.takes_other_forms = self.is_table || is_whole && !check.knows_kind();
        Box::new(JsonPage::new(request, check, body, limit))
    }

    /// A server may answer in JSON whatever was asked for first.
    fn protobuf_model(&self, headers: &Headers) -> Option<&'static Schema> {
        self.protobuf.filter(|_| protobuf::is_media_type(headers.get("content-type")))
    }
}
