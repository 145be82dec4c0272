//! Tells the answer to a request from any other JSON in a 200, such as a gateway's `{"error": ".."}`.
//!
//! Models require no field, so any object would decode, as an empty one. Mocks leave out `kind`, or send
//! `{}`, so only a reply that says that it is something else is refused.

use std::{borrow::Cow, fmt};

use serde_json::Value;

use super::json::Members;
use crate::{
    Error, Result,
    model::{
        reflect::{FieldSchema, Record, Schema},
        split_api_version,
    },
};

/// What an object of any kind may have.
const COMMON_FIELDS: [&str; 5] = ["metadata", "spec", "status", "data", "items"];
/// The server answers these with a Status, and mocks with what they were sent.
const ACTIONS: [&str; 3] = ["Eviction", "Binding", "DeploymentRollback"];

#[derive(Clone, Default)]
pub(crate) struct Expected {
    /// The kind of the object, or of the list's items. Empty if it is not known.
    kind: Cow<'static, str>,
    /// Empty if it is not known.
    api_version: String,
    /// Empty if the reply has no model.
    fields: &'static [FieldSchema],
    /// The group of an extension, which names its lists as it likes and may answer a create with another kind.
    extension: Option<String>,
    pub is_list: bool,
}

/// A type that an API class returns.
pub(crate) trait Described {
    fn expected() -> Expected;
}

impl<T: Record> Described for T {
    fn expected() -> Expected {
        Expected::model(T::schema())
    }
}

impl Described for Value {
    fn expected() -> Expected {
        Expected::default()
    }
}

/// The check on the replies to one request.
#[derive(Clone)]
pub(crate) struct ReplyCheck<'a> {
    pub expected: Cow<'a, Expected>,
    pub method: &'static str,
    /// The `Accept` header, which can ask for another kind, as in `as=Table`.
    pub accept: Cow<'a, str>,
    /// Whether what that header asked for will do in place of a list.
    pub takes_other_forms: bool,
    /// Whether a Table's rows are read as the items.
    pub reads_rows: bool,
}

impl Expected {
    pub(crate) fn kind(api_version: String, kind: &str, extension: Option<&str>) -> Self {
        Self {
            kind: kind.to_owned().into(),
            api_version,
            extension: extension.map(str::to_owned),
            ..Self::default()
        }
    }

    fn model(schema: &'static Schema) -> Self {
        let kind = schema.kind.map_or("", |(_, kind)| kind);
        let has_items = schema.fields.iter().any(|field| field.wire == "items");
        match kind.strip_suffix("List").filter(|_| has_items) {
            Some(item) => Self { kind: item.into(), is_list: true, ..Self::default() },
            None => Self { kind: kind.into(), fields: schema.fields, ..Self::default() },
        }
    }

    fn has_field(&self, key: &str) -> bool {
        match self.fields {
            _ if self.is_list => matches!(key, "items" | "metadata"),
            [] => COMMON_FIELDS.contains(&key),
            fields => fields.iter().any(|field| field.wire == key),
        }
    }
}

impl ReplyCheck<'_> {
    /// The check for the collection's lists, or for the objects in its events.
    pub(super) fn for_collection(self, is_list: bool) -> ReplyCheck<'static> {
        let Self { method, takes_other_forms, reads_rows, .. } = self;
        let expected = Cow::Owned(Expected { is_list, ..self.expected.into_owned() });
        ReplyCheck {
            expected,
            method,
            accept: self.accept.into_owned().into(),
            takes_other_forms,
            reads_rows,
        }
    }

    /// The `apiVersion` and `kind` of the objects, if the request tells.
    pub(super) fn item_kind(&self) -> Option<(String, String)> {
        let Expected { api_version, kind, .. } = &*self.expected;
        (!api_version.is_empty() && !self.accept.contains("as="))
            .then(|| (api_version.clone(), kind.to_string()))
    }

    /// Checks a reply that is held whole. Whether it is JSON at all is for its decoder to say.
    pub(crate) fn check(&self, request: &dyn fmt::Display, json: &[u8]) -> Result<()> {
        if leading_kind(json).is_some_and(|kind| self.is_own_kind(kind) || self.was_asked_for(kind)) {
            return Ok(());
        }
        let fields = match serde_json::from_slice::<Members<'_>>(json) {
            Ok(fields) => fields,
            Err(error) if error.is_data() => return Err(self.refusal(request, "it is not an object")),
            Err(_) => return Ok(()),
        };
        let text = |key: &str| serde_json::from_str(fields.get(key)?.get()).ok();
        if text("kind").is_some_and(|kind: String| self.was_asked_for(&kind)) {
            return Ok(());
        }
        self.check_fields(request, &fields.keys().map(AsRef::as_ref).collect::<Vec<_>>(), &text)
    }

    /// Checks a reply by its top-level `keys`. `text` gives the value of one, if that is a string.
    pub(super) fn check_fields(
        &self,
        request: &dyn fmt::Display,
        keys: &[&str],
        text: &dyn Fn(&str) -> Option<String>,
    ) -> Result<()> {
        let Expected { kind: own_kind, extension, is_list, .. } = &*self.expected;
        let [kind, api_version, status] =
            ["kind", "apiVersion", "status"].map(|key| text(key).unwrap_or_default());
        let group = split_api_version(&api_version).0;
        let is_open =
            own_kind.is_empty() || extension.as_deref() == Some(group) && (*is_list || self.method == "POST");
        let takes_status = match self.method {
            "GET" => false,
            "DELETE" => true,
            _ => own_kind == "Status" || own_kind.is_empty() || extension.is_some() && self.method == "POST",
        };
        let is_meta = matches!(group, "" | "meta.k8s.io");
        match kind.as_str() {
            "Status" if is_meta && status == "Failure" => {
                let message = text("message").unwrap_or_default();
                return Err(self.refusal(request, &format!("it is a Status that says: {message:.300}")));
            }
            "Status" if is_meta && takes_status => return Ok(()),
            "Status" | "Table" if is_meta => return Err(self.refusal(request, &format!("it is a {kind}"))),
            "" => {}
            "PartialObjectMetadataList" if self.was_asked_for(&kind) => return Ok(()),
            _ if self.is_own_kind(&kind) => return Ok(()),
            _ if is_open && (!is_list || kind.ends_with("List") || keys.contains(&"items")) => {}
            _ => return Err(self.refusal(request, &format!("its kind is {kind:.60}"))),
        }
        let is_expected = |key: &str| match key {
            // A gateway's error may well have one, as text.
            "status" if !status.is_empty() => takes_status && status == "Success",
            "items" if self.accept.contains("List") => true,
            _ => self.expected.has_field(key),
        };
        let others: Vec<_> = keys.iter().filter(|key| !matches!(**key, "kind" | "apiVersion")).collect();
        if others.is_empty() || others.iter().any(|key| is_expected(key)) {
            return Ok(());
        }
        // Their values may be secrets.
        let shown: Vec<_> = others.iter().take(5).map(|key| format!("{key:.40}")).collect();
        Err(self.refusal(request, &format!("it has only the fields {shown:?}; did a gateway answer?")))
    }

    pub(super) fn was_asked_for(&self, kind: &str) -> bool {
        self.accept.split([';', ',']).any(|parameter| parameter.trim().strip_prefix("as=") == Some(kind))
    }

    pub(crate) fn knows_kind(&self) -> bool {
        !self.expected.kind.is_empty()
    }

    fn is_own_kind(&self, kind: &str) -> bool {
        let own = &*self.expected.kind;
        match kind.strip_suffix("List") {
            Some(item) if self.expected.is_list => item.is_empty() || item.eq_ignore_ascii_case(own),
            _ if self.expected.is_list || own.is_empty() => false,
            // A Status can be a failure.
            _ if own == "Status" => ACTIONS.contains(&kind),
            _ => kind.eq_ignore_ascii_case(own),
        }
    }

    fn refusal(&self, request: &dyn fmt::Display, cause: &str) -> Error {
        let wanted = match &*self.expected.kind {
            _ if self.expected.is_list => "a list".into(),
            "" => "what was asked for".into(),
            kind => format!("the {kind} that was asked for"),
        };
        Error::decode(format_args!("{request}: the reply is not {wanted}: {cause}"))
    }
}

/// Finds the kind without a pass over the object, where it is laid out as the API server does.
fn leading_kind(json: &[u8]) -> Option<&str> {
    let mut pieces = json.split(|byte| *byte == b'"');
    let mut value_of = |before: &[u8], key: &[u8]| {
        let [opening, name, colon, value] = [pieces.next()?, pieces.next()?, pieces.next()?, pieces.next()?];
        (opening == before && name == key && colon == b":").then_some(value)
    };
    let kind = match json.starts_with(b"{\"kind\"") {
        true => value_of(b"{", b"kind"),
        false => value_of(b"{", b"apiVersion").and_then(|_| value_of(b",", b"kind")),
    };
    str::from_utf8(kind?).ok()
}
