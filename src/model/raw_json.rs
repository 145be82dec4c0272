//! JSON that is kept as text.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, MapAccess, Visitor},
    ser,
};
use serde_json::{Map, Value};

use super::decode::Key;

/// Asked for a newtype of this name, serde_json hands over the value's text as the one entry of a map.
/// Any other format, or a serde_json that no longer knows the name, takes the slower way through `Value`.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

/// serde_json does not parse JSON nested as deep as this.
const NESTING_LIMIT: usize = 128;

/// A JSON value kept as text: `fieldsV1`, which is nearly half of a typical object and rarely read.
#[derive(Clone, Default)]
pub struct RawJson(Box<str>);

impl RawJson {
    /// Parses the text. The rare JSON that `Value` cannot hold, such as `1e999`, comes back as a string.
    pub fn to_value(&self) -> Value {
        self.parse().unwrap_or_else(|_| self.as_str().into())
    }

    pub(super) fn as_str(&self) -> &str {
        if self.0.is_empty() { "null" } else { &self.0 }
    }

    fn parse(&self) -> serde_json::Result<Value> {
        serde_json::from_str(self.as_str())
    }

    /// serde_json skips over raw text without its nesting limit, so that is applied here.
    pub(crate) fn from_text(text: String) -> serde_json::Result<Self> {
        let raw = Self(text.into());
        if depth_bound(raw.0.as_bytes()) >= NESTING_LIMIT {
            raw.parse()?;
        }
        Ok(raw)
    }
}

/// No less than the depth of `json`: every bracket that opens, except those of an empty object.
fn depth_bound(json: &[u8]) -> usize {
    // Blocks whose count fits a byte, and no branches, so that the compiler can vectorise the loop.
    let blocks = json.chunks(128).zip(json.get(1..).unwrap_or_default().chunks(128));
    let opens = |(byte, next): (&u8, &u8)| u8::from(((*byte == b'{') | (*byte == b'[')) & (*next != b'}'));
    1 + blocks.map(|(bytes, next)| usize::from(bytes.iter().zip(next).map(opens).sum::<u8>())).sum::<usize>()
}

impl From<Value> for RawJson {
    fn from(value: Value) -> Self {
        Self::from(&value)
    }
}

impl From<&Value> for RawJson {
    fn from(value: &Value) -> Self {
        Self(value.to_string().into())
    }
}

impl From<&Self> for RawJson {
    fn from(raw: &Self) -> Self {
        raw.clone()
    }
}

/// Spacing and the order of keys do not count.
impl PartialEq for RawJson {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.to_value() == other.to_value()
    }
}

impl fmt::Debug for RawJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl Serialize for RawJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.parse().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for RawJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(RAW_VALUE, RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = RawJson;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON object")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<RawJson, D::Error> {
        Value::deserialize(deserializer).map(RawJson::from)
    }

    fn visit_unit<E: de::Error>(self) -> Result<RawJson, E> {
        Ok(RawJson::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<RawJson, A::Error> {
        let mut object = Map::new();
        while let Some(key) = entries.next_key_seed(Key)? {
            if key == RAW_VALUE {
                return RawJson::from_text(entries.next_value()?).map_err(de::Error::custom);
            }
            object.insert(key.into_owned(), entries.next_value()?);
        }
        Ok(Value::Object(object).into())
    }
}
