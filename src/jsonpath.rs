//! JSONPath templates in kubectl's dialect, which is not that of RFC 9535.
//!
//! ```
//! use kubernetes::{json, jsonpath::JsonPath};
//!
//! let list = json!({"items": [{"name": "a", "size": 1}, {"name": "b", "size": 5}]});
//! let template: JsonPath = r#"{range .items[?(@.size>2)]}{.name}={.size}{"\n"}{end}"#.parse()?;
//! assert_eq!(template.render(&list)?, "b=5\n");
//! assert_eq!(JsonPath::relaxed("items[*].name")?.find(&list)?, ["a", "b"]);
//! # Ok::<(), kubernetes::Error>(())
//! ```
//!
//! | Within `{ }` | Gives |
//! |---|---|
//! | `.spec.replicas`, `['spec']` | a field; a dot in its name is escaped: `.labels.kubernetes\.io/os` |
//! | `.*`, `..name` | every child; that field at any depth |
//! | `[0]`, `[-1]`, `[1:5:2]`, `[*]`, `[0,2]` | items of a list |
//! | `[?(@.type=="Ready")]`, `[?(@.ip)]` | the items that pass `==`, `!=`, `<`, `<=`, `>` or `>=`, or have the field |
//! | `range PATH`, then `end` | what lies between, once for each value; `@` and `$` are that value |
//! | `"\n"`, `'text'`, `3`, `true` | the literal |

mod evaluate;
mod parse;
mod step;

use std::{fmt, str::FromStr};

use serde::Serialize;
use serde_json::Value;
use step::Part;

use crate::{Error, Result, go_format};

/// A parsed template. A field that an object lacks gives nothing, as in `kubectl get`.
#[derive(Clone)]
pub struct JsonPath {
    text: String,
    parts: Vec<Part>,
}

impl JsonPath {
    /// One path, with or without its braces and its first dot, as `--sort-by` and `custom-columns` take it.
    pub fn relaxed(path: &str) -> Result<Self> {
        let inner = path.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or(path);
        if inner.is_empty() || inner.contains(['{', '}']) {
            return Err(Error::input(format_args!("{path:?} is not one path, such as .metadata.name")));
        }
        format!("{{.{}}}", inner.strip_prefix('.').unwrap_or(inner)).parse()
    }

    /// What `kubectl get -o jsonpath` prints for a model, a `Value` or any other serde type.
    pub fn render(&self, object: &impl Serialize) -> Result<String> {
        self.render_value(&serde_json::to_value(object)?)
    }

    /// The values that the template gives, in order. Text outside its braces is among them.
    pub fn find<'a>(&'a self, object: &'a Value) -> Result<Vec<&'a Value>> {
        Ok(self.evaluate(object)?.concat())
    }

    pub(crate) fn render_value(&self, object: &Value) -> Result<String> {
        let groups = self.evaluate(object)?;
        Ok(groups
            .iter()
            .map(|values| values.iter().copied().map(text).collect::<Vec<_>>().join(" "))
            .collect())
    }

    fn evaluate<'a>(&'a self, object: &'a Value) -> Result<Vec<Vec<&'a Value>>> {
        evaluate::template(&self.parts, object)
            .map_err(|cause| Error::failed(format_args!("the JSONPath {:?}: {cause}", self.text)))
    }
}

/// A value as a template prints it.
pub(crate) fn text(value: &Value) -> String {
    match value {
        Value::Null | Value::Array(_) | Value::Object(_) => go_format::escape_json(value.to_string()),
        scalar => go_format::plain(scalar),
    }
}

/// An error tells the position, in characters from 1.
impl FromStr for JsonPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { parts: parse::template(text)?, text: text.into() })
    }
}

impl fmt::Display for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text)
    }
}

impl fmt::Debug for JsonPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("JsonPath").field(&self.text).finish()
    }
}
