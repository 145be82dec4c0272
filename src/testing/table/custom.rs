//! A definition's `additionalPrinterColumns`.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::column::{UNKNOWN, age};
use crate::{
    jsonpath::{self, JsonPath},
    testing::json::{Json, time},
};

static NAME: LazyLock<Value> = LazyLock::new(
    || json!({"name": "Name", "type": "string", "format": "name", "jsonPath": ".metadata.name"}),
);
/// Only for a definition that declares no columns.
static AGE: LazyLock<Value> =
    LazyLock::new(|| json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}));

pub struct Column<'a> {
    declared: &'a Value,
    path: JsonPath,
}

/// The server stops at a column whose path it cannot parse.
pub fn columns(version: &Value) -> Vec<Column<'_>> {
    let declared = version.items("/additionalPrinterColumns");
    let all = [&*NAME].into_iter().chain(declared).chain(declared.is_empty().then_some(&*AGE));
    all.map_while(|declared| {
        Some(Column { declared, path: format!("{{{}}}", declared.text("/jsonPath")).parse().ok()? })
    })
    .collect()
}

impl Column<'_> {
    pub fn definition(&self) -> Value {
        let texts =
            ["name", "type", "format", "description"].map(|field| (field, self.declared[field].text("")));
        let mut definition = Value::from_iter(texts);
        definition.set("/priority", self.declared.number("/priority"));
        definition
    }

    /// The first value that the path gives. Null if there is none, or if it is not of the column's type.
    pub fn cell(&self, object: &Value) -> Value {
        let found = self.path.find(object).unwrap_or_default();
        let Some(&first) = found.first() else { return Value::Null };
        match (self.declared.text("/type"), first) {
            ("string", Value::Null) => "<no value>".into(),
            ("string", value) => jsonpath::text(value).into(),
            ("integer", Value::Number(number)) => {
                number.as_i64().or(number.as_f64().map(|float| float as i64)).into()
            }
            ("number", value @ Value::Number(_)) | ("boolean", value @ Value::Bool(_)) => value.clone(),
            ("date", Value::String(text)) if text.is_empty() => UNKNOWN.into(),
            ("date", Value::String(text)) if time(text).is_none() => "<invalid>".into(),
            ("date", Value::String(text)) => age(text).into(),
            _ => Value::Null,
        }
    }
}
