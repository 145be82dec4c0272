//! Reads a message into any model, so that it equals the model that the server's JSON would give.

use std::{borrow::Cow, iter};

use chrono::{DateTime, Utc};
use serde_json::{Map, Value};

use super::wire::{Fault, Fields, Wire, pair};
use crate::model::{
    IntOrString, RawJson,
    reflect::{NUMBER_LIMIT, Record, Schema, Sequence, Slot, Style, Zero},
};

/// Far above any real object. What is deeper is left to the JSON decoder and its limit.
pub(crate) const MAX_DEPTH: u32 = 32;
/// Room is made for at most this many items before they are decoded.
const MAX_RESERVED: usize = 256;

pub(super) fn read(record: &mut dyn Record, schema: &Schema, message: &[u8]) -> Result<(), Fault> {
    read_record(record, schema, message, 0, 0)
}

/// `inlined` is the key of `message` if JSON shows its fields as the record's own, or else 0.
fn read_record(
    record: &mut dyn Record,
    schema: &Schema,
    message: &[u8],
    inlined: i32,
    depth: u32,
) -> Result<(), Fault> {
    if depth > MAX_DEPTH {
        return Err(Fault::Unknown);
    }
    let mut fields = Fields(message);
    while let Some(field) = fields.next() {
        let (number, wire) = field?;
        if number >= NUMBER_LIMIT {
            return Err(unknown(schema, number));
        }
        let key = inlined * NUMBER_LIMIT + number;
        let Ok(field) = record.field_mut(key) else {
            if !schema.fields.iter().any(|field| is_inlined(field.key, key)) {
                return Err(unknown(schema, key));
            }
            read_record(record, schema, wire.bytes()?, key, depth)?;
            continue;
        };
        // A search, so it is made only for the values that need it.
        let facts = || schema.fields.iter().find(|field| field.key == key).ok_or(Fault::Unknown);
        if wire.is_zero() && facts()?.zero == Zero::Omitted {
            continue;
        }
        match field.slot() {
            Slot::Text(slot) => *slot = string(wire.bytes()?),
            slot @ Slot::Time(_) => read_slot(slot, wire, facts()?.style, depth)?,
            Slot::Sequence(items) => read_run(items, (number, wire), &mut fields, depth)?,
            Slot::Dictionary(entries) => {
                let (key, value) = pair(wire.bytes()?)?;
                read_slot(entries.put(&text(key)), Wire::Bytes(value), Style::Plain, depth)?;
            }
            // Of the fields that hold any JSON, those that keep their zero are structs without fields.
            Slot::Json(slot) if facts()?.zero == Zero::Kept => match wire {
                Wire::Bytes([]) => *slot = Map::new().into(),
                _ => return Err(unknown(schema, key)),
            },
            slot => read_slot(slot, wire, Style::Plain, depth)?,
        }
    }
    Ok(())
}

/// Whether the field with `key` is in the inlined message with the key `message`.
pub(crate) fn is_inlined(key: i32, message: i32) -> bool {
    iter::successors(Some(key / NUMBER_LIMIT), |key| Some(key / NUMBER_LIMIT))
        .take_while(|key| *key > 0)
        .any(|key| key == message)
}

#[cold]
fn unknown(schema: &Schema, key: i32) -> Fault {
    log::debug!(target: "kubernetes", "{} has no protobuf field {key}", schema.name);
    Fault::Unknown
}

/// Reads `first` and the items right behind it. They are counted first, so that the list is allocated once.
fn read_run<'a>(
    items: &mut dyn Sequence,
    (number, first): (i32, Wire<'a>),
    rest: &mut Fields<'a>,
    depth: u32,
) -> Result<(), Fault> {
    let more = rest.clone().take_while(|field| field.is_ok_and(|(next, _)| next == number)).count();
    for item in iter::once(Ok((number, first))).chain(rest.take(more)) {
        read_slot(items.append(MAX_RESERVED.min(more + 1)), item?.1, Style::Plain, depth)?;
    }
    Ok(())
}

/// Reads one value into `slot`, which holds its type's default.
#[cfg(feature = "testing")]
pub(crate) fn read_value(slot: Slot<'_>, wire: Wire<'_>, style: Style) -> Result<(), Fault> {
    read_slot(slot, wire, style, 0)
}

fn read_slot(slot: Slot<'_>, wire: Wire<'_>, style: Style, depth: u32) -> Result<(), Fault> {
    match (slot, wire) {
        (Slot::Record(record, schema), Wire::Bytes(message)) => {
            read_record(record, schema, message, 0, depth + 1)?
        }
        (Slot::Text(slot), Wire::Bytes(bytes)) => *slot = string(bytes),
        (Slot::Bytes(slot), Wire::Bytes(bytes)) => *slot = bytes.into(),
        (Slot::Bool(slot), Wire::Varint(value)) => *slot = value != 0,
        (Slot::Int32(slot), Wire::Varint(value)) => *slot = int32(value)?,
        (Slot::Int64(slot), Wire::Varint(value)) => *slot = value.cast_signed(),
        (Slot::Time(slot), Wire::Bytes(message)) => *slot = time(message, style)?,
        (Slot::IntOrString(slot), Wire::Bytes(message)) => *slot = int_or_string(message)?,
        (Slot::Quantity(slot), Wire::Bytes(message)) => *slot = string(wrapped(message)?).into(),
        // What is not JSON here, the server converts or refuses when it is asked for JSON.
        (Slot::RawJson(slot), Wire::Bytes(message)) => {
            *slot = RawJson::from_text(string(wrapped(message)?)).map_err(|_| Fault::Unknown)?;
        }
        (Slot::Json(slot), Wire::Bytes(message)) => {
            let json = serde_json::from_str(&text(wrapped(message)?)).ok();
            *slot = json.filter(|json: &Value| !json.is_null()).ok_or(Fault::Unknown)?;
        }
        // A map's value cannot be a list, so it is a message that has one.
        (Slot::Sequence(items), Wire::Bytes(message)) => {
            for field in Fields(message) {
                let (1, item) = field? else { return Err(Fault::Unknown) };
                read_slot(items.append(1), item, style, depth + 1)?;
            }
        }
        _ => return Err(Fault::Unknown),
    }
    Ok(())
}

#[inline]
fn text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| repaired(bytes).into(), Cow::Borrowed)
}

/// Checking the copy is quicker, as that is aligned.
#[inline]
fn string(bytes: &[u8]) -> String {
    String::from_utf8(bytes.into()).unwrap_or_else(|_| repaired(bytes))
}

/// Go's JSON has a U+FFFD for each invalid byte, where `from_utf8_lossy` has one for each sequence.
#[cold]
fn repaired(bytes: &[u8]) -> String {
    let pieces = bytes.utf8_chunks();
    pieces
        .flat_map(|piece| iter::once(piece.valid()).chain(piece.invalid().iter().map(|_| "\u{fffd}")))
        .collect()
}

/// A negative one is sent with 64 bits.
fn int32(value: u64) -> Result<i32, Fault> {
    value.cast_signed().try_into().map_err(|_| Fault::Unknown)
}

/// Field 1 of a message that has no other.
pub(super) fn wrapped(message: &[u8]) -> Result<&[u8], Fault> {
    if let (bytes, []) = pair(message)? { Ok(bytes) } else { Err(Fault::Unknown) }
}

fn time(message: &[u8], style: Style) -> Result<DateTime<Utc>, Fault> {
    let (mut seconds, mut nanos) = (0, 0);
    for field in Fields(message) {
        match field? {
            (1, Wire::Varint(value)) => seconds = value.cast_signed(),
            (2, Wire::Varint(value @ ..1_000_000_000)) => nanos = value as u32,
            _ => return Err(Fault::Unknown),
        }
    }
    // JSON has no more digits than these.
    let nanos = if style == Style::Micros { nanos / 1000 * 1000 } else { 0 };
    DateTime::from_timestamp(seconds, nanos).ok_or(Fault::Unknown)
}

fn int_or_string(message: &[u8]) -> Result<IntOrString, Fault> {
    let (mut is_text, mut number, mut name) = (false, 0, &[][..]);
    for field in Fields(message) {
        match field? {
            (1, Wire::Varint(type_ @ (0 | 1))) => is_text = type_ == 1,
            (2, Wire::Varint(value)) => number = int32(value)?,
            (3, Wire::Bytes(bytes)) => name = bytes,
            _ => return Err(Fault::Unknown),
        }
    }
    Ok(if is_text { string(name).into() } else { number.into() })
}
