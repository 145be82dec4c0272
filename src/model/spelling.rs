//! Writes a custom resource's values back as they came.
//!
//! The server respells a built-in object, but stores a custom one as it was sent. So `1` in place of `"1"`, or a
//! time in another zone, is a change there: it raises the generation, and can break a rule or a signature.

use serde_json::Value;

use super::{reflect::Slot, time};

/// A field that was sent in one way, and that a model writes in another.
#[derive(Clone)]
pub struct Spelling {
    pub(super) wire: &'static str,
    sent: Value,
    written: Value,
}

impl Spelling {
    pub(super) fn new(wire: &'static str, sent: Value, written: Value) -> Option<Self> {
        (sent != written).then_some(Self { wire, sent, written })
    }

    /// The field's present value, with each part that has not changed as it was sent.
    pub(super) fn restore(&self, mut now: Value) -> Value {
        restore(&mut now, &self.written, &self.sent);
        now
    }
}

fn restore(now: &mut Value, written: &Value, sent: &Value) {
    match now {
        Value::Array(items) => {
            items
                .iter_mut()
                .enumerate()
                .for_each(|(index, item)| restore(item, &written[index], &sent[index]));
        }
        Value::Object(entries) => {
            entries.iter_mut().for_each(|(key, value)| restore(value, &written[key], &sent[key]));
        }
        _ if now == written => now.clone_from(sent),
        _ => {}
    }
}

/// A type that has several spellings of one value, or that cannot hold all that the server accepts.
#[derive(Clone, Copy)]
pub(super) enum Leaf {
    Time,
    Int32,
    IntOrString,
    Other,
}

impl Leaf {
    /// The one that `slot` holds, through any lists and maps. It leaves an item in each of those.
    pub(super) fn of(slot: Slot<'_>) -> Option<Self> {
        match slot {
            Slot::Time(_) => Some(Self::Time),
            Slot::Int32(_) => Some(Self::Int32),
            Slot::IntOrString(_) => Some(Self::IntOrString),
            Slot::Quantity(_) | Slot::Double(_) | Slot::Bytes(_) => Some(Self::Other),
            Slot::Sequence(items) => Self::of(items.append(1)),
            Slot::Dictionary(map) => Self::of(map.put("")),
            _ => None,
        }
    }

    /// Whether `sent` has a number that nothing could stand in for. The server does not enforce `format: int32`.
    pub(super) fn overflows(self, sent: &Value) -> bool {
        match sent {
            Value::Array(items) => items.iter().any(|item| self.overflows(item)),
            Value::Object(map) => map.values().any(|value| self.overflows(value)),
            _ => matches!(self, Self::Int32) && is_wide(sent),
        }
    }

    /// `sent`, with a stand-in for each value that a definition allows and the type cannot hold.
    pub(super) fn readable(self, sent: &Value) -> Value {
        match (self, sent) {
            (_, Value::Array(items)) => items.iter().map(|item| self.readable(item)).collect(),
            (_, Value::Object(map)) => map.iter().map(|(key, value)| (key, self.readable(value))).collect(),
            (Self::IntOrString, _) if is_wide(sent) => sent.to_string().into(),
            (Self::Time, Value::String(text)) if time::parse(text).is_none() => {
                nearest_time(text).unwrap_or_else(|| text.clone()).into()
            }
            _ => sent.clone(),
        }
    }
}

fn is_wide(value: &Value) -> bool {
    value.as_i64().is_some_and(|number| i32::try_from(number).is_err())
}

/// The server's check lets through any character before the fraction, any zone of four digits, and any text after
/// a second `T`.
fn nearest_time(text: &str) -> Option<String> {
    let (seconds, rest) = text.split_at_checked("2006-01-02T15:04:05".len())?;
    let rest = rest.split(['t', 'T']).next()?;
    let zone = if rest.ends_with(['z', 'Z']) { "Z" } else { rest.get(rest.rfind(['+', '-'])?..)? };
    [zone, "Z"].map(|zone| format!("{seconds}{zone}")).into_iter().find(|time| time::parse(time).is_some())
}
