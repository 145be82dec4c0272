//! Label and field selectors.

use serde_json::Value;

use super::{
    failure::{Failure, Outcome},
    http::Request,
    json::{Json, entries, pointer},
    kinds::{Fields, Kind},
    validate::{is_label_key, is_label_value},
};

/// Which objects of a collection a request is about.
pub struct Selector {
    /// Empty for all.
    namespace: String,
    labels: Vec<LabelTest>,
    fields: Vec<FieldTest>,
}

struct LabelTest {
    key: String,
    operator: Operator,
}

enum Operator {
    Exists(bool),
    In(Vec<String>),
    NotIn(Vec<String>),
    Above(i64),
    Below(i64),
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
        let labels = parse_labels(text).ok_or_else(|| {
            Failure::bad_request(format_args!("unable to parse the label selector {text:?}"))
        })?;
        let terms = split_unescaped(request.option("fieldSelector")).filter(|term| !term.is_empty());
        let fields = terms.map(|term| FieldTest::parse(kind, term)).collect::<Outcome<_>>()?;
        Ok(Self { namespace: namespace.into(), labels, fields })
    }

    /// Whether it has no test besides the namespace.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.fields.is_empty()
    }

    pub fn covers_namespace_of(&self, object: &Value) -> bool {
        self.namespace.is_empty() || object["metadata"]["namespace"] == self.namespace
    }

    pub fn matches(&self, object: &Value) -> bool {
        self.covers_namespace_of(object)
            && self.labels.iter().all(|test| test.passes(object))
            && self.fields.iter().all(|test| test.passes(object))
    }
}

impl LabelTest {
    fn passes(&self, object: &Value) -> bool {
        let label = object["metadata"]["labels"][&self.key].as_str();
        let is_among = |values: &[String]| values.iter().any(|value| Some(value.as_str()) == label);
        let number = label.and_then(|label| label.parse::<i64>().ok());
        match &self.operator {
            Operator::Exists(wanted) => label.is_some() == *wanted,
            Operator::In(values) => is_among(values),
            Operator::NotIn(values) => !is_among(values),
            Operator::Above(bound) => number.is_some_and(|number| number > *bound),
            Operator::Below(bound) => number.is_some_and(|number| number < *bound),
        }
    }

    fn parse(term: &str) -> Option<Self> {
        let term = term.trim();
        let (key, operator) = match term.strip_prefix('!') {
            Some(key) => (key.trim(), Operator::Exists(false)),
            None => {
                let end = term.find(|c: char| c.is_whitespace() || "=!<>".contains(c)).unwrap_or(term.len());
                (&term[..end], Operator::parse(term[end..].trim())?)
            }
        };
        is_label_key(key).then(|| Self { key: key.into(), operator })
    }
}

impl Operator {
    fn parse(text: &str) -> Option<Self> {
        let value = |text: &str| is_label_value(text.trim()).then(|| text.trim().to_owned());
        let set = |text: &str| -> Option<Vec<String>> {
            text.trim().strip_prefix('(')?.strip_suffix(')')?.split(',').map(value).collect()
        };
        let mut symbols = ["==", "=", "!=", ">", "<", "in", "notin"].into_iter();
        Some(match symbols.find_map(|symbol| Some((symbol, text.strip_prefix(symbol)?))) {
            None => return text.is_empty().then_some(Self::Exists(true)),
            Some(("in", rest)) => Self::In(set(rest)?),
            Some(("notin", rest)) => Self::NotIn(set(rest)?),
            Some((">", rest)) => Self::Above(value(rest)?.parse().ok()?),
            Some(("<", rest)) => Self::Below(value(rest)?.parse().ok()?),
            Some(("!=", rest)) => Self::NotIn(vec![value(rest)?]),
            Some((_, rest)) => Self::In(vec![value(rest)?]),
        })
    }
}

fn parse_labels(text: &str) -> Option<Vec<LabelTest>> {
    if text.trim().is_empty() {
        return Some(Vec::new());
    }
    let mut in_set = false;
    let ends_term = |c| {
        in_set = c == '(' || (in_set && c != ')');
        c == ',' && !in_set
    };
    text.split(ends_term).map(LabelTest::parse).collect()
}

/// The terms of a `LabelSelector` object.
fn structured(selector: &Value) -> Vec<LabelTest> {
    let labels = entries(&selector["matchLabels"]).map(|(key, value)| LabelTest {
        key: key.clone(),
        operator: Operator::In(vec![value.text("").into()]),
    });
    let expressions = selector.items("/matchExpressions").iter().map(|expression| LabelTest {
        key: expression.text("/key").into(),
        operator: match expression.text("/operator") {
            "In" => Operator::In(expression.texts("/values")),
            "NotIn" => Operator::NotIn(expression.texts("/values")),
            other => Operator::Exists(other == "Exists"),
        },
    });
    labels.chain(expressions).collect()
}

/// Whether a `LabelSelector` object selects `object`. An absent one selects nothing.
pub fn selects(selector: &Value, object: &Value) -> bool {
    !selector.is_null() && structured(selector).iter().all(|test| test.passes(object))
}

/// A `LabelSelector` object in the syntax of a query.
pub fn to_text(selector: &Value) -> String {
    let mut tests = structured(selector);
    let equalities = entries(&selector["matchLabels"]).count();
    let mut terms: Vec<_> = (tests.iter_mut().enumerate())
        .map(|(index, LabelTest { key, operator })| {
            if let Operator::In(values) | Operator::NotIn(values) = operator {
                values.sort();
            }
            let term = match operator {
                Operator::In(values) if index < equalities => format!("{key}={}", values.join(",")),
                Operator::In(values) => format!("{key} in ({})", values.join(",")),
                Operator::NotIn(values) => format!("{key} notin ({})", values.join(",")),
                Operator::Exists(false) => format!("!{key}"),
                _ => key.clone(),
            };
            (key.clone(), term)
        })
        .collect();
    terms.sort();
    terms.into_iter().map(|(_, term)| term).collect::<Vec<_>>().join(",")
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
