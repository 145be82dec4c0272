//! The one serializer behind every model.

use chrono::SecondsFormat;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{
    reflect::{Parts, Record, Style, View},
    time,
};

/// Up to here a double holds every whole number.
const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;

pub fn record<S: Serializer>(record: &dyn Record, serializer: S) -> Result<S::Ok, S::Error> {
    Entry::Field(View::Record(record), Style::Plain).serialize(serializer)
}

pub(super) fn to_value(view: View<'_>, style: Style) -> Value {
    // Only a key that is no string could fail.
    serde_json::to_value(Entry::Field(view, style)).unwrap_or_default()
}

enum Entry<'a> {
    Field(View<'a>, Style),
    Constant(&'static str),
    Unknown(&'a Value),
    Respelled(Value),
}

/// What a model writes: its present fields, a kind's type even if that was unset, and its unknown fields.
fn entries(record: &dyn Record) -> Vec<(&str, Entry<'_>)> {
    let Parts { schema, values, unknown, spellings } = record.parts();
    let mut entries = Vec::new();
    for (field, value) in schema.fields.iter().zip(values) {
        let entry = match (value, field.wire, schema.kind) {
            (Some(view), wire, _) => match spellings.iter().find(|spelling| spelling.wire == wire) {
                Some(spelling) => Entry::Respelled(spelling.restore(to_value(view, field.style))),
                None => Entry::Field(view, field.style),
            },
            (None, "apiVersion", Some((api_version, _))) => Entry::Constant(api_version),
            (None, "kind", Some((_, kind))) => Entry::Constant(kind),
            (None, ..) => continue,
        };
        entries.push((field.wire, entry));
    }
    let declared = entries.len();
    for (key, value) in unknown {
        if entries[..declared].iter().all(|(wire, _)| wire != key) {
            entries.push((key, Entry::Unknown(value)));
        }
    }
    entries
}

impl Serialize for Entry<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (view, style) = match *self {
            Self::Field(view, style) => (view, style),
            Self::Constant(text) => return serializer.serialize_str(text),
            Self::Unknown(value) => return value.serialize(serializer),
            Self::Respelled(ref value) => return value.serialize(serializer),
        };
        match view {
            View::Text(value) => value.serialize(serializer),
            View::Int32(value) => value.serialize(serializer),
            View::Int64(value) => value.serialize(serializer),
            // The server writes `1`, and to serde_json `1.0` is another value.
            View::Double(value) if value.fract() == 0.0 && value.abs() <= EXACT_INTEGERS => {
                serializer.serialize_i64(*value as i64)
            }
            View::Double(value) => value.serialize(serializer),
            View::Bool(value) => value.serialize(serializer),
            View::Quantity(value) => value.serialize(serializer),
            View::IntOrString(value) => value.serialize(serializer),
            View::Bytes(value) => value.serialize(serializer),
            View::Json(value) => value.serialize(serializer),
            View::RawJson(value) => value.serialize(serializer),
            View::Time(value) => {
                // The server refuses a MicroTime with any other number of digits.
                let digits = if style == Style::Micros { SecondsFormat::Micros } else { SecondsFormat::Secs };
                serializer.serialize_str(&time::format(value, digits))
            }
            View::Record(record) => serializer.collect_map(entries(record)),
            View::Sequence(items) => {
                serializer.collect_seq(items.views().into_iter().map(|item| Self::Field(item, style)))
            }
            View::Dictionary(map) => serializer
                .collect_map(map.views().into_iter().map(|(key, value)| (key, Self::Field(value, style)))),
        }
    }
}
