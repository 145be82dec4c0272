//! The fields of built-in kinds, and decoding by them as the server's Go types would.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Map, Value};

use crate::model::{ByteString, quantity, reflect::Zero};

/// A model's name, its fields sorted by name, and what else its description says.
pub struct Schema(pub &'static str, pub &'static [Field], pub &'static [Marker]);

/// All but the first name a field. Unless marked, an apply replaces a list and merges an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    AtomicModel,
    Required(&'static str),
    Atomic(&'static str),
    /// Merged, though its model is atomic.
    Granular(&'static str),
    ListSet(&'static str),
    /// With the keys of its items.
    ListMap(&'static str, &'static [&'static str]),
}

/// A field's name, type and strategy, and its protobuf key (0 for none) and zero, as in a model's `FieldSchema`.
pub struct Field(pub &'static str, pub Type, pub Strategy, pub i32, pub Zero);

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    Int32,
    Int64,
    Double,
    Bool,
    Time,
    MicroTime,
    Quantity,
    IntOrString,
    Bytes,
    Json,
    Model(&'static Schema),
    List(&'static Type),
    Map(&'static Type),
}

/// What a strategic merge does with a field.
#[derive(Clone, Copy, PartialEq)]
pub enum Strategy {
    /// An object is merged, and anything else replaced.
    Plain,
    Replace,
    /// A list of objects, matched by this key.
    MergeBy(&'static str),
    /// A list of scalars, treated as a set.
    MergeValues,
}

impl Schema {
    pub fn field(&self, name: &str) -> Option<&'static Field> {
        self.1.binary_search_by_key(&name, |field| field.0).ok().and_then(|index| self.1.get(index))
    }

    pub fn requires(&self, name: &str) -> bool {
        self.2.iter().any(|marker| matches!(marker, Marker::Required(field) if *field == name))
    }

    /// The list or map type of a field, if it has one.
    pub fn topology(&self, name: &str) -> Option<Marker> {
        use Marker::*;
        self.2.iter().copied().find(|marker| {
            matches!(marker, Atomic(field) | Granular(field) | ListSet(field) | ListMap(field, _) if *field == name)
        })
    }
}

impl Type {
    /// The type and strategy of a field of this model, or of an entry of this map.
    pub fn child(self, name: &str) -> (Self, Strategy) {
        match self {
            Self::Model(schema) => schema.field(name).map(|field| (field.1, field.2)),
            Self::Map(value) => Some((*value, Strategy::Plain)),
            _ => None,
        }
        .unwrap_or((Self::Json, Strategy::Plain))
    }

    pub fn item(self) -> Self {
        if let Self::List(item) = self { *item } else { Self::Json }
    }

    /// Drops nulls, empty collections and unknown fields, and adds the paths of the last to `unknown`.
    /// Fails on a value of the wrong type, without quoting it.
    pub fn decode(self, value: &mut Value, path: &str, unknown: &mut Vec<String>) -> Result<(), String> {
        match (self, &mut *value) {
            (Self::Model(schema), Value::Object(fields)) => decode_model(schema, fields, path, unknown),
            (Self::Map(ty), Value::Object(entries)) => {
                entries.iter_mut().try_for_each(|(key, entry)| ty.decode(entry, &join(path, key), unknown))
            }
            (Self::List(ty), Value::Array(items)) => (items.iter_mut().enumerate())
                .try_for_each(|(index, item)| ty.decode(item, &format!("{path}[{index}]"), unknown)),
            (Self::Json, _) => Ok(()),
            _ => {
                let place = if path.is_empty() { "the body" } else { path };
                *value =
                    self.scalar(value).ok_or_else(|| format!("{place} must be {}", self.description()))?;
                Ok(())
            }
        }
    }

    /// The value as the server would write it back, if it is of this type.
    fn scalar(self, value: &Value) -> Option<Value> {
        let is_int32 = value.as_i64().is_some_and(|number| i32::try_from(number).is_ok());
        let time = |format| {
            let time = DateTime::parse_from_rfc3339(value.as_str()?).ok()?;
            Some(time.to_utc().to_rfc3339_opts(format, true).into())
        };
        let is_valid = match (self, value) {
            (Self::Text | Self::Bytes, Value::Null) => return Some("".into()),
            (Self::Model(_), Value::Null) => return Some(Map::new().into()),
            (Self::Time, _) => return time(SecondsFormat::Secs),
            (Self::MicroTime, _) => return time(SecondsFormat::Micros),
            (Self::Quantity, Value::Number(number)) => return Some(number.to_string().into()),
            (Self::Quantity, Value::String(text)) => {
                quantity::parse(text) != Err(quantity::Invalid::Malformed)
            }
            (Self::Bytes, Value::String(text)) => ByteString::from_base64(text).is_ok(),
            (Self::Text | Self::IntOrString, Value::String(_)) | (Self::Bool, Value::Bool(_)) => true,
            (Self::Int32 | Self::IntOrString, _) => is_int32,
            (Self::Int64, _) => value.is_i64(),
            (Self::Double, _) => value.is_number(),
            _ => false,
        };
        is_valid.then(|| value.clone())
    }

    fn description(self) -> &'static str {
        match self {
            Self::Text => "a string",
            Self::Int32 => "a 32-bit integer",
            Self::Int64 => "an integer",
            Self::Double => "a number",
            Self::Bool => "a boolean",
            Self::Time | Self::MicroTime => "an RFC 3339 time",
            Self::Quantity => "a quantity",
            Self::IntOrString => "an integer or a string",
            Self::Bytes => "base64",
            Self::List(_) => "a list",
            Self::Json | Self::Model(_) | Self::Map(_) => "an object",
        }
    }
}

fn decode_model(
    schema: &Schema,
    fields: &mut Map<String, Value>,
    path: &str,
    unknown: &mut Vec<String>,
) -> Result<(), String> {
    for (name, mut value) in std::mem::take(fields) {
        let Some(Field(_, ty, ..)) = schema.field(&name) else {
            unknown.push(join(path, &name));
            continue;
        };
        let is_empty = match (ty, &value) {
            (Type::List(_), Value::Array(items)) => items.is_empty(),
            (Type::Map(_), Value::Object(entries)) => entries.is_empty(),
            (Type::Text, Value::String(text)) => text.is_empty() && schema.0 == "V1ObjectMeta",
            _ => value.is_null(),
        };
        if !is_empty {
            ty.decode(&mut value, &join(path, &name), unknown)?;
            fields.insert(name, value);
        }
    }
    Ok(())
}

pub fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.into() } else { format!("{path}.{name}") }
}
