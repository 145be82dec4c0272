//! The order of `--sort-by`.

use rust_decimal::Decimal;
use serde_json::Value;

use crate::{Error, Result, jsonpath::JsonPath, utils::parse_quantity};

/// What an object is sorted by. Objects without the field come first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Missing,
    /// A quantity too, such as `500m`.
    Number(Decimal),
    Text(String),
}

impl Key {
    pub(super) fn of(path: &JsonPath, object: &Value) -> Result<Self> {
        Ok(match path.find(object)?.first() {
            None | Some(Value::Null) => Self::Missing,
            Some(Value::String(text)) => Self::of_text(text),
            // One that is too large for a decimal goes to the end that it is nearer to.
            Some(Value::Number(number)) => {
                Self::Number(parse_quantity(&number.to_string()).unwrap_or(if number.as_f64() < Some(0.0) {
                    Decimal::MIN
                } else {
                    Decimal::MAX
                }))
            }
            Some(Value::Bool(flag)) => Self::Number(u8::from(*flag).into()),
            Some(_) => {
                return Err(Error::failed(format_args!("cannot sort by {path}: it is a list or a map")));
            }
        })
    }

    fn of_text(text: &str) -> Self {
        let number = parse_quantity(text).ok().filter(|_| text.contains(|c: char| c.is_ascii_digit()));
        number.map_or_else(|| Self::Text(text.into()), Self::Number)
    }
}

/// Equal items keep their order. It is an error if none has the field, which is then most likely misspelt.
pub(super) fn sorted<T>(
    path: &JsonPath,
    mut items: Vec<(Key, T)>,
) -> Result<impl Iterator<Item = T> + use<T>> {
    if items.len() > 1 && items.iter().all(|(key, _)| *key == Key::Missing) {
        return Err(Error::failed(format_args!("cannot sort by {path}: no object has that field")));
    }
    items.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(items.into_iter().map(|(_, item)| item))
}
