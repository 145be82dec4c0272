//! What one level of a schema says that a value is.

use kubernetes::{Value, serde_json::Map};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Text,
    Bool,
    Int32,
    Int64,
    Double,
    Time,
    Bytes,
    Quantity,
    IntOrString,
    /// Whatever cannot be typed.
    Json,
}

pub enum Shape<'a> {
    Scalar(Scalar),
    List(&'a Value),
    Map(&'a Value),
    /// An object with at least one property.
    Record(&'a Map<String, Value>),
}

impl<'a> Shape<'a> {
    /// `oneOf` and its like play no part: in a structural schema they only narrow what stands outside them.
    pub fn of(schema: &'a Value) -> Self {
        let text = |key| schema[key].as_str().unwrap_or_default();
        if schema["x-kubernetes-int-or-string"] == true {
            let is_quantity = text("pattern").contains("[KMGTPE]i");
            return Self::Scalar(if is_quantity { Scalar::Quantity } else { Scalar::IntOrString });
        }
        Self::Scalar(match (text("type"), text("format")) {
            ("string", "date-time" | "datetime") => Scalar::Time,
            ("string", "byte") => Scalar::Bytes,
            ("string", _) => Scalar::Text,
            ("boolean", _) => Scalar::Bool,
            ("integer", "int32") => Scalar::Int32,
            ("integer", _) => Scalar::Int64,
            ("number", _) => Scalar::Double,
            ("array", _) => return Self::List(&schema["items"]),
            ("object", _) => match (properties(schema), &schema["additionalProperties"]) {
                (Some(properties), _) => return Self::Record(properties),
                (None, values @ (Value::Object(_) | Value::Bool(true))) => return Self::Map(values),
                (None, _) => Scalar::Json,
            },
            _ => Scalar::Json,
        })
    }
}

pub fn properties(schema: &Value) -> Option<&Map<String, Value>> {
    schema["properties"].as_object().filter(|properties| !properties.is_empty())
}

pub fn is_nullable(schema: &Value) -> bool {
    schema["nullable"] == true
}

/// Whether the value, or each one in the list or the map, is a password.
pub fn is_secret(schema: &Value) -> bool {
    match Shape::of(schema) {
        Shape::List(inner) | Shape::Map(inner) => is_secret(inner),
        _ => schema["format"] == "password",
    }
}

pub fn keeps_unknown_fields(schema: &Value) -> bool {
    schema["x-kubernetes-preserve-unknown-fields"] == true
}

pub fn is_embedded_resource(schema: &Value) -> bool {
    schema["x-kubernetes-embedded-resource"] == true
}

pub fn description(schema: &Value) -> &str {
    schema["description"].as_str().unwrap_or_default()
}
