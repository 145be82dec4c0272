//! Label and field selectors.

use serde::Deserialize;
use serde_json::Value;

use super::{
    failure::{Failure, Outcome},
    http::Request,
    json::{Json, pointer},
    kinds::{Fields, Kind},
};
use crate::{labels, model::V1LabelSelector};

/// Which objects of a collection a request is about.
pub struct Selector {
    /// Empty for all.
    namespace: String,
    labels: labels::Selector,
    fields: Vec<FieldTest>,
}

struct FieldTest {
    pointer: String,
    /// What an absent field counts as.
    zero: &'static str,
    value: String,
    wants_equal: bool,
}

impl Selector {
    pub fn new(kind: &Kind, namespace: &str, request: &Request) -> Outcome<Self> {
        let text = request.option("labelSelector");
        let labels = text
            .parse()
            .map_err(|_| Failure::bad_request(format_args!("unable to parse the label selector {text:?}")))?;
        let terms = split_unescaped(request.option("fieldSelector")).filter(|term| !term.is_empty());
        let fields = terms.map(|term| FieldTest::parse(kind, term)).collect::<Outcome<_>>()?;
        Ok(Self { namespace: namespace.into(), labels, fields })
    }

    /// Whether it has no test besides the namespace.
    pub fn is_empty(&self) -> bool {
        self.labels == labels::Selector::everything() && self.fields.is_empty()
    }

    pub fn covers_namespace_of(&self, object: &Value) -> bool {
        self.namespace.is_empty() || object["metadata"]["namespace"] == self.namespace
    }

    pub fn matches(&self, object: &Value) -> bool {
        self.covers_namespace_of(object)
            && self.labels.matches_object(object)
            && self.fields.iter().all(|test| test.passes(object))
    }
}

/// A `LabelSelector` object. One that is absent or not valid selects nothing.
pub fn structured(selector: &Value) -> labels::Selector {
    let field = V1LabelSelector::deserialize(selector).ok().filter(|_| !selector.is_null());
    labels::Selector::from_field(field.as_ref()).unwrap_or_else(|_| labels::Selector::nothing())
}

/// Whether a `LabelSelector` object selects `object`.
pub fn selects(selector: &Value, object: &Value) -> bool {
    structured(selector).matches_object(object)
}

/// A `LabelSelector` object in the syntax of a query. Empty if it is absent.
pub fn to_text(selector: &Value) -> String {
    if selector.is_null() { String::new() } else { structured(selector).into() }
}

fn split_unescaped(text: &str) -> impl Iterator<Item = &str> {
    let mut is_escaped = false;
    text.split(move |c| {
        let ends_term = c == ',' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        ends_term
    })
}

fn unescape(text: &str) -> Option<String> {
    let mut characters = text.chars();
    let mut value = String::new();
    while let Some(character) = characters.next() {
        value.push(match character {
            '\\' => characters.next().filter(|escaped| "\\,=".contains(*escaped))?,
            '=' => return None,
            other => other,
        });
    }
    Some(value)
}

impl FieldTest {
    fn parse(kind: &Kind, term: &str) -> Outcome<Self> {
        let malformed = || Failure::bad_request(format_args!("invalid selector: can't understand '{term}'"));
        let (label, value) = term.split_once('=').ok_or_else(malformed)?;
        let (label, value, wants_equal) = match label.strip_suffix('!') {
            Some(label) => (label, value, false),
            None => (label, value.strip_prefix('=').unwrap_or(value), true),
        };
        let value = unescape(value).ok_or_else(malformed)?;
        let (path, zero) = selectable(kind, label)
            .ok_or_else(|| Failure::bad_request(format_args!("field label not supported: {label}")))?;
        Ok(Self { pointer: pointer(path), zero, value, wants_equal })
    }

    fn passes(&self, object: &Value) -> bool {
        let is_equal = match object.at(&self.pointer) {
            Value::Null => self.value == self.zero,
            Value::String(text) => self.value == *text,
            other => self.value.as_bytes() == other.to_string().as_bytes(),
        };
        is_equal == self.wants_equal
    }
}

/// The field that a label reads, and what it counts as when absent.
fn selectable<'a>(kind: &Kind, label: &'a str) -> Option<(&'a str, &'static str)> {
    // Built-in kinds with no fields of their own take the namespace, whatever their scope.
    let takes_namespace = kind.namespaced || (!kind.is_custom() && kind.selectable_fields().is_empty());
    if label == "metadata.name" || (label == "metadata.namespace" && takes_namespace) {
        return Some((label, ""));
    }
    if let Fields::Custom(version) = &kind.fields {
        let is_label = |field: &Value| field.text("/jsonPath").strip_prefix('.') == Some(label);
        return version.items("/selectableFields").iter().any(is_label).then_some((label, ""));
    }
    kind.selectable_fields().split_whitespace().find_map(|entry| {
        let (entry, zero) = entry.split_once('=').unwrap_or((entry, ""));
        let (name, path) = entry.split_once('>').unwrap_or((entry, entry));
        (name == label).then_some((path, zero))
    })
}
