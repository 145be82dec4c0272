//! What an unquoted scalar means to kubectl: YAML 1.1, with Go's spellings of numbers.

use serde_json::{Number, Value};

use crate::{go_format, model::ByteString};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Scalar {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
}

impl Scalar {
    pub(super) fn plain(text: String) -> Self {
        Self::typed(&text).unwrap_or(Self::Text(text))
    }

    /// `None` for text.
    pub(super) fn typed(text: &str) -> Option<Self> {
        Some(match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
                Self::Bool(false)
            }
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            _ => number(text)?,
        })
    }

    /// The scalar `!!tag text`, unless the text is not of that type.
    pub(super) fn tagged(tag: &str, text: String) -> Option<Self> {
        match (tag, Self::typed(&text)) {
            ("str" | "timestamp", _) => Some(Self::Text(text)),
            ("binary", _) => {
                let bytes = ByteString::from_base64(&text).ok()?.into_vec();
                String::from_utf8(bytes).ok().map(Self::Text)
            }
            ("float", Some(Self::Integer(integer))) => Some(Self::Float(integer as f64)),
            ("float", scalar @ Some(Self::Float(_)))
            | ("int", scalar @ Some(Self::Integer(_)))
            | ("bool", scalar @ Some(Self::Bool(_)))
            | ("null", scalar @ Some(Self::Null)) => scalar,
            _ => None,
        }
    }

    /// `None` for infinity and NaN, which JSON lacks.
    pub(super) fn into_value(self) -> Option<Value> {
        match self {
            Self::Null => Some(Value::Null),
            Self::Bool(flag) => Some(flag.into()),
            Self::Integer(integer) => {
                Some(i64::try_from(integer).map_or_else(|_| float_value(integer as f64), Value::from))
            }
            Self::Float(float) => float.is_finite().then(|| float_value(float)),
            Self::Text(text) => Some(text.into()),
        }
    }

    /// `None` for null.
    pub(super) fn into_key(self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Integer(integer) => Some(integer.to_string()),
            Self::Float(float) => Some(float_key(float as f32)),
            Self::Text(text) => Some(text),
        }
    }
}

fn number(text: &str) -> Option<Scalar> {
    match text.as_bytes().first()? {
        b'.' => {
            let is_digit = |index: usize| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
            let between_digits =
                text.match_indices('_').all(|(index, _)| is_digit(index - 1) && is_digit(index + 1));
            float(&text.replace('_', "")).filter(|_| between_digits)
        }
        b'0'..=b'9' | b'+' | b'-' => {
            let text = text.replace('_', "");
            let fits = |&integer: &i128| {
                i64::try_from(integer).is_ok() || (u64::try_from(integer).is_ok() && !text.starts_with('+'))
            };
            let signed_binary = || i64::from_str_radix(text.strip_prefix("0b")?, 2).ok().map(i128::from);
            integer(&text).filter(fits).or_else(signed_binary).map(Scalar::Integer).or_else(|| float(&text))
        }
        _ => None,
    }
}

fn integer(text: &str) -> Option<i128> {
    let magnitude = i128::try_from(magnitude(text)?).ok()?;
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// The size of an integer in any base. A leading zero means octal.
fn magnitude(text: &str) -> Option<u128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (if unsigned.starts_with('0') { 8 } else { 10 }, unsigned),
    };
    u128::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

fn float(text: &str) -> Option<Scalar> {
    text.parse().ok().filter(|float: &f64| float.is_finite()).map(Scalar::Float)
}

/// kubectl sends `1.0` as `1`, which an integer field accepts.
fn float_value(float: f64) -> Value {
    let integer = float.to_string().parse().ok().and_then(Number::from_i128);
    integer.map_or(float.into(), Value::Number)
}

/// Gives the numbers of a JSON document the form in which kubectl would send them.
pub(super) fn respell_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if !number.is_i64() => {
            *value = number.as_f64().map_or(Value::Null, float_value)
        }
        Value::Array(items) => items.iter_mut().for_each(respell_numbers),
        Value::Object(fields) => fields.values_mut().for_each(respell_numbers),
        _ => {}
    }
}

/// Go's `%g`, in single precision.
fn float_key(float: f32) -> String {
    go_format::float(&format!("{float:e}")).replace("inf", ".inf").replace("NaN", ".nan")
}
