//! The protobuf bodies that `kubectl create configmap` and its like send, with no way to ask for JSON.
//!
//! A field that the catalogue lacks is refused if it carries something, never dropped.

use chrono::{DateTime, SecondsFormat, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    failure::{Failure, Outcome},
    generated::{KINDS, V1Eviction},
    json::fields,
    schema::{Field, Schema, Type},
};
pub(super) use crate::codec::protobuf::MEDIA_TYPE;
use crate::{
    codec::protobuf::{
        Envelope, MAX_DEPTH, is_inlined, read_value,
        wire::{Fault, Fields, Wire, pair},
    },
    model::{
        ByteString, IntOrString, Quantity,
        reflect::{NUMBER_LIMIT, Node, Style, Zero},
    },
};

/// Decodes the body of a create.
pub fn decode(body: &[u8]) -> Outcome<Value> {
    let envelope = Envelope::open(body)?;
    let [api_version, kind] = [envelope.api_version, envelope.kind].map(String::from_utf8_lossy);
    let schema = match KINDS.iter().find(|row| api_version == row.api_version && kind == row.kind) {
        Some(row) => row.schema,
        None if kind == "Eviction" => &V1Eviction,
        None => return Err(unsupported(&kind)),
    };
    let mut object = json!({"apiVersion": api_version, "kind": kind});
    read_model(&mut object, schema, envelope.message, 0, 0)?;
    Ok(object)
}

/// `inlined` is the key of `message` if JSON shows its fields as the object's own, or else 0.
fn read_model(object: &mut Value, schema: &Schema, message: &[u8], inlined: i32, depth: u32) -> Outcome<()> {
    for field in Fields(message) {
        let (number, wire) = field?;
        let key = if number < NUMBER_LIMIT { inlined * NUMBER_LIMIT + number } else { -1 };
        match schema.1.iter().find(|field| field.3 == key) {
            Some(Field(.., Zero::Omitted)) if wire.is_zero() => {}
            Some(Field(name, Type::Json, .., Zero::Kept)) if wire.is_zero() => object[name] = json!({}),
            Some(Field(name, Type::List(item), ..)) => match &mut object[name] {
                Value::Array(items) => items.push(value(**item, wire, depth)?),
                absent => *absent = json!([value(**item, wire, depth)?]),
            },
            Some(Field(name, Type::Map(item), ..)) => {
                let (key, entry) = pair(wire.bytes()?)?;
                let entry = value(**item, Wire::Bytes(entry), depth)?;
                fields(&mut object[name]).insert(String::from_utf8_lossy(key).into(), entry);
            }
            Some(Field(name, ty, ..)) => object[name] = value(*ty, wire, depth)?,
            None if schema.1.iter().any(|field| is_inlined(field.3, key)) => {
                read_model(object, schema, wire.bytes()?, key, depth)?;
            }
            // An older kubectl sends the fields that have since been removed, empty.
            None if wire == Wire::Bytes(&[]) => {}
            None => return Err(unsupported(&format!("field {number} of {}", schema.0))),
        }
    }
    Ok(())
}

fn value(ty: Type, wire: Wire, depth: u32) -> Outcome<Value> {
    match ty {
        Type::Model(_) if depth > MAX_DEPTH => Err(Fault::Unknown.into()),
        Type::Model(schema) => {
            let mut object = json!({});
            read_model(&mut object, schema, wire.bytes()?, 0, depth + 1).map(|()| object)
        }
        Type::Time | Type::MicroTime => {
            let digits = if matches!(ty, Type::Time) { SecondsFormat::Secs } else { SecondsFormat::Micros };
            Ok(read::<DateTime<Utc>>(wire)?.to_rfc3339_opts(digits, true).into())
        }
        Type::Text => scalar::<String>(wire),
        Type::Int32 => scalar::<i32>(wire),
        Type::Int64 => scalar::<i64>(wire),
        Type::Bool => scalar::<bool>(wire),
        Type::Quantity => scalar::<Quantity>(wire),
        Type::IntOrString => scalar::<IntOrString>(wire),
        Type::Bytes => scalar::<ByteString>(wire),
        Type::Json => scalar::<Value>(wire),
        Type::List(_) => scalar::<Vec<String>>(wire),
        Type::Double | Type::Map(_) => Err(Fault::Unknown.into()),
    }
}

fn scalar<T: Node + Serialize>(wire: Wire) -> Outcome<Value> {
    Ok(json!(read::<T>(wire)?))
}

fn read<T: Node>(wire: Wire) -> Result<T, Fault> {
    let mut value = T::default();
    read_value(value.slot(), wire, Style::Micros).map(|()| value)
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Malformed => Self::bad_request("the body is not valid protobuf"),
            Fault::Unknown => unsupported("a value of this form"),
        }
    }
}

fn unsupported(what: &str) -> Failure {
    Failure::unsupported_body(format_args!("protobuf for {what}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CONFIG_MAP: &[u8] =
        b"k8s\0\x0a\x0f\x0a\x02v1\x12\x09ConfigMap\x12\x13\x0a\x07\x0a\x01a\x12\x00\x38\x00\x12\x06\x0a\x01k\x12\x01v\x20\x00";

    #[test]
    fn only_marked_zeros_are_kept() {
        let expected = json!({
            "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": "v"}, "immutable": false,
        });
        assert_eq!(decode(CONFIG_MAP).unwrap(), expected);
    }

    #[test]
    fn damaged_bodies_are_decoded_or_refused() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut body = CONFIG_MAP.to_vec();
            body[rng.usize(..CONFIG_MAP.len())] = rng.u8(..);
            body.truncate(rng.usize(20..80));
            assert!(
                decode(&body)
                    .map_or_else(|failure| matches!(failure.code(), 400 | 415), |object| object.is_object())
            );
        }
    }
}
