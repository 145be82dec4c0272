//! The one serde visitor behind every model.
//!
//! An error names the path of the value and never quotes it, since it may be a secret.

use std::{borrow::Cow, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{
        self, DeserializeSeed, MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};
use serde_json::{Number, Value};

use super::{
    ByteString, IntOrString, RawJson, encode,
    reflect::{Dictionary, Field, FieldSchema, Mark, NO_KEY, Node, Record, Schema, Sequence, Slot},
    spelling::{Leaf, Spelling},
    time,
};

pub fn node<'de, T: Node, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let mut node = T::default();
    let slot = node.slot();
    let is_custom = matches!(slot, Slot::Record(_, schema) if schema.is_custom);
    Place { slot, path: &Path::Root { is_custom } }.deserialize(deserializer)?;
    Ok(node)
}

/// The way from the root to a value, kept on the stack and spelled out only for an error.
enum Path<'a> {
    Root { is_custom: bool },
    Key(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    /// The start of an error's message.
    fn prefix(&self) -> String {
        if matches!(self, Self::Root { .. }) { String::new() } else { format!("{self}: ") }
    }

    /// Whether it leads into a custom resource, where built-in models too are stored as they were spelled.
    fn is_custom(&self) -> bool {
        match self {
            Self::Root { is_custom } => *is_custom,
            Self::Key(parent, _) | Self::Index(parent, _) => parent.is_custom(),
        }
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root { .. } => Ok(()),
            Self::Key(Self::Root { .. }, key) => f.write_str(key),
            Self::Key(parent, key) => write!(f, "{parent}.{key}"),
            Self::Index(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

/// Decodes one value into `slot`, and tells whether it was present.
struct Place<'a> {
    slot: Slot<'a>,
    path: &'a Path<'a>,
}

impl Place<'_> {
    fn expected(&self) -> &'static str {
        match self.slot {
            Slot::Text(_) => "a string",
            Slot::Int32(_) => "a 32-bit integer",
            Slot::Int64(_) => "a 64-bit integer",
            Slot::Double(_) => "a number",
            Slot::Bool(_) => "true or false",
            Slot::Time(_) => "an RFC 3339 time",
            Slot::Quantity(_) => "a quantity",
            Slot::IntOrString(_) => "a 32-bit integer or a string",
            Slot::Bytes(_) => "base64 text",
            Slot::Json(_) | Slot::RawJson(_) => "any value",
            Slot::Record(..) | Slot::Dictionary(_) => "an object",
            Slot::Sequence(_) => "an array",
        }
    }

    #[cold]
    fn mismatch(&self, found: &str) -> String {
        format!("{}expected {}, found {found}", self.path.prefix(), self.expected())
    }

    /// Text for anything but a plain string.
    fn parse(mut self, text: &str) -> Result<bool, String> {
        match &mut self.slot {
            Slot::Quantity(slot) => **slot = text.into(),
            Slot::IntOrString(slot) => **slot = text.into(),
            Slot::Time(_) if text.is_empty() => return Ok(false),
            Slot::Time(slot) => match time::parse(text) {
                Some(time) => **slot = time,
                None => return Err(self.mismatch("other text")),
            },
            Slot::Bytes(slot) => match ByteString::from_base64(text) {
                Ok(bytes) => **slot = bytes,
                Err(_) => return Err(self.mismatch("other text")),
            },
            _ => return Err(self.mismatch("a string")),
        }
        Ok(true)
    }

    fn integer(mut self, number: i128) -> Result<bool, String> {
        match (&mut self.slot, i32::try_from(number), i64::try_from(number)) {
            (Slot::Int32(slot), Ok(number), _) => **slot = number,
            (Slot::IntOrString(slot), Ok(number), _) => **slot = IntOrString::Int(number),
            (Slot::Int64(slot), _, Ok(number)) => **slot = number,
            (Slot::Double(slot), ..) => **slot = number as f64,
            (Slot::Quantity(slot), ..) => **slot = number.to_string().into(),
            (Slot::Int32(_) | Slot::Int64(_) | Slot::IntOrString(_), ..) => {
                return Err(self.mismatch("a number out of range"));
            }
            _ => return Err(self.mismatch("a number")),
        }
        Ok(true)
    }

    fn float(mut self, number: f64) -> Result<bool, String> {
        match &mut self.slot {
            Slot::Double(slot) => **slot = number,
            Slot::Quantity(slot) => **slot = number.into(),
            _ if number.fract() == 0.0 => return self.integer(number as i128),
            _ => return Err(self.mismatch("a fraction")),
        }
        Ok(true)
    }
}

impl<'de> DeserializeSeed<'de> for Place<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        match self.slot {
            Slot::Json(slot) => {
                *slot = Value::deserialize(deserializer)?;
                Ok(!slot.is_null())
            }
            Slot::RawJson(slot) => {
                *slot = RawJson::deserialize(deserializer)?;
                Ok(slot.as_str() != "null")
            }
            _ => deserializer.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Place<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.expected())
    }

    fn visit_unit<E: de::Error>(self) -> Result<bool, E> {
        match self.path {
            Path::Root { .. } => Err(E::custom(self.mismatch("null"))),
            _ => Ok(false),
        }
    }

    fn visit_none<E: de::Error>(self) -> Result<bool, E> {
        self.visit_unit()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        self.deserialize(deserializer)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<bool, E> {
        let Slot::Bool(slot) = self.slot else { return Err(E::custom(self.mismatch("a boolean"))) };
        *slot = value;
        Ok(true)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<bool, E> {
        self.integer(value.into()).map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<bool, E> {
        self.integer(value.into()).map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<bool, E> {
        self.float(value).map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<bool, E> {
        let Slot::Text(slot) = self.slot else { return self.parse(value).map_err(E::custom) };
        *slot = value.to_owned();
        Ok(true)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<bool, A::Error> {
        let sequence = match self.slot {
            Slot::Sequence(sequence) => sequence,
            // Go reads bytes from a list of numbers too.
            Slot::Bytes(slot) => {
                let refusal = format!("{}expected base64 text, found an array", self.path.prefix());
                let bytes = Vec::<u8>::deserialize(SeqAccessDeserializer::new(items));
                *slot = bytes.map_err(|_| de::Error::custom(refusal))?.into();
                return Ok(true);
            }
            _ => return Err(de::Error::custom(self.mismatch("an array"))),
        };
        let mut index = 0;
        while items.next_element_seed(NextItem { sequence, path: &Path::Index(self.path, index) })?.is_some()
        {
            index += 1;
        }
        sequence.finish();
        Ok(true)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<bool, A::Error> {
        match self.slot {
            Slot::Record(record, schema) => fill_record(record, schema, entries, self.path),
            Slot::Dictionary(dictionary) => fill_dictionary(dictionary, entries, self.path),
            // Any crate in a build can turn on serde_json's `arbitrary_precision`, which sends numbers as maps.
            _ => match Number::deserialize(MapAccessDeserializer::new(entries)).ok().and_then(|n| n.as_f64())
            {
                Some(number) => self.visit_f64(number),
                None => Err(de::Error::custom(self.mismatch("an object"))),
            },
        }
    }
}

fn fill_record<'de, A: MapAccess<'de>>(
    record: &mut dyn Record,
    schema: &Schema,
    mut entries: A,
    parent: &Path<'_>,
) -> Result<bool, A::Error> {
    let is_custom = parent.is_custom();
    while let Some(key) = entries.next_key_seed(Key)? {
        let declared = schema.keyed().find(|(_, field)| field.wire == key);
        let field = match record.field_mut(declared.map_or(NO_KEY, |(key, _)| key)) {
            Ok(field) => field,
            Err(unknown) => {
                unknown.get_mut().insert(key.into_owned(), entries.next_value()?);
                continue;
            }
        };
        let path = &Path::Key(parent, &key);
        let leaf = if is_custom { Leaf::of(field.slot()) } else { None };
        // Of a key that comes twice, the last one counts.
        field.clear();
        let (is_present, leftover) = match leaf.zip(declared) {
            None => (entries.next_value_seed(Place { slot: field.slot(), path })?, None),
            Some((leaf, (_, declared))) => {
                fill_spelled(field, declared, leaf, entries.next_value()?, path).map_err(de::Error::custom)?
            }
        };
        if !is_present {
            field.clear();
        }
        let is_null = !is_present && declared.is_some_and(|(_, field)| field.has(Mark::Nullable));
        if let Some(leftover) = leftover.or(is_null.then_some(Leftover::Value(Value::Null)))
            && let Err(unknown) = record.field_mut(NO_KEY)
        {
            match leftover {
                Leftover::Spelling(spelling) => unknown.add_spelling(spelling),
                Leftover::Value(value) => drop(unknown.get_mut().insert(key.into_owned(), value)),
            }
        }
    }
    Ok(true)
}

/// What a custom resource's field was sent and does not hold.
enum Leftover {
    Spelling(Spelling),
    Value(Value),
}

/// Also tells whether the field is present.
fn fill_spelled(
    field: &mut dyn Field,
    declared: &FieldSchema,
    leaf: Leaf,
    sent: Value,
    path: &Path<'_>,
) -> serde_json::Result<(bool, Option<Leftover>)> {
    if leaf.overflows(&sent) {
        return Ok((false, Some(Leftover::Value(sent))));
    }
    let is_present = Place { slot: field.slot(), path }.deserialize(leaf.readable(&sent))?;
    let written = field.view().filter(|_| is_present).map(|view| encode::to_value(view, declared.style));
    let spelling = written.and_then(|written| Spelling::new(declared.wire, sent, written));
    Ok((is_present, spelling.map(Leftover::Spelling)))
}

/// A `null` value stays as the type's default, as in the server.
fn fill_dictionary<'de, A: MapAccess<'de>>(
    dictionary: &mut dyn Dictionary,
    mut entries: A,
    parent: &Path<'_>,
) -> Result<bool, A::Error> {
    while let Some(key) = entries.next_key_seed(Key)? {
        entries.next_value_seed(Place { slot: dictionary.put(&key), path: &Path::Key(parent, &key) })?;
    }
    Ok(true)
}

/// Appends only once serde has found that there is another item. A `null` item stays as the type's
/// default, as in the server, so that the others keep their positions.
struct NextItem<'a> {
    sequence: &'a mut dyn Sequence,
    path: &'a Path<'a>,
}

impl<'de> DeserializeSeed<'de> for NextItem<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<bool, D::Error> {
        Place { slot: self.sequence.append(1), path: self.path }.deserialize(deserializer)
    }
}

/// A key, borrowed from the input where the format allows.
pub struct Key;

impl<'de> DeserializeSeed<'de> for Key {
    type Value = Cow<'de, str>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'de> Visitor<'de> for Key {
    type Value = Cow<'de, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string key")
    }

    fn visit_borrowed_str<E: de::Error>(self, key: &'de str) -> Result<Self::Value, E> {
        Ok(Cow::Borrowed(key))
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Self::Value, E> {
        Ok(Cow::Owned(key.to_owned()))
    }
}
