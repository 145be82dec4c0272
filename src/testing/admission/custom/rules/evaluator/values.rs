//! A custom object's values as a rule sees them.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use cel::common::{
    types::{
        CelBool, CelBytes, CelDouble, CelDuration, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString,
        CelTimestamp,
    },
    value::Val,
};
use chrono::{DateTime, NaiveTime};
use serde_json::{Value, json};

use super::unordered::Unordered;
use crate::testing::{
    admission::custom::{
        formats,
        node::{list_keys, list_type},
    },
    custom::child,
    json::{Json, entries},
};

/// In this order, since the others add underscores.
const ESCAPES: [(&str, &str); 4] =
    [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];
const RESERVED: &str = "as break const continue else false for function if import in let loop namespace null package \
    return true var void while";

/// The names by which a rule can select a field.
pub fn spellings(field: &str) -> Vec<String> {
    if RESERVED.split(' ').any(|word| word == field) {
        return vec![format!("__{field}__"), field.into()];
    }
    vec![ESCAPES.iter().fold(field.to_owned(), |name, (plain, escaped)| name.replace(plain, escaped))]
}

/// Fails on a text that is not in its format, which ratcheting can let through.
pub fn convert(schema: &Value, value: &Value, is_root: bool) -> Result<Box<dyn Val>, String> {
    Ok(match value {
        Value::Null => Box::new(CelNull),
        Value::Bool(value) => Box::new(CelBool::from(*value)),
        Value::Number(number) => {
            match (number.as_i64(), number.as_f64().unwrap_or_default(), schema.text("/type")) {
                (Some(integer), _, type_) if type_ != "number" => Box::new(CelInt::from(integer)),
                (_, float, "integer") => Box::new(CelInt::from(float as i64)),
                (_, float, _) => Box::new(CelDouble::from(float)),
            }
        }
        Value::String(text) => {
            let format = schema.text("/format");
            formatted(format, text).ok_or_else(|| format!("a value is not a valid {format}"))?
        }
        Value::Array(items) => {
            let items = items.iter().map(|item| convert(&schema["items"], item, false));
            let items = CelList::from(items.collect::<Result<Vec<_>, _>>()?);
            match list_type(schema) {
                "set" | "map" => {
                    Box::new(Unordered { items, keys: list_keys(schema).flat_map(spellings).collect() })
                }
                _ => Box::new(items),
            }
        }
        Value::Object(_) => Box::new(object(schema, value, is_root)?),
    })
}

fn object(schema: &Value, object: &Value, is_root: bool) -> Result<CelMap<'static>, String> {
    let mut fields = HashMap::new();
    for (name, value) in entries(object) {
        let names = match schema["properties"].get(name) {
            Some(_) if value.is_null() => continue,
            Some(_) => spellings(name),
            None => vec![name.clone()],
        };
        // Of the metadata, a rule sees only these.
        let visible = (is_root && name == "metadata").then(|| {
            let mut visible = json!({});
            ["/name", "/generateName"].iter().for_each(|field| visible.copy(field, value));
            visible
        });
        let value = convert(child(schema, name), visible.as_ref().unwrap_or(value), false)?;
        fields.extend(names.iter().skip(1).map(|name| (CelMapKey::from(name.clone()), value.clone())));
        fields.extend(names.into_iter().next().map(|name| (CelMapKey::from(name), value)));
    }
    Ok(fields.into())
}

fn formatted(format: &str, text: &str) -> Option<Box<dyn Val>> {
    let time = match format {
        "byte" => return Some(Box::new(CelBytes::from(BASE64_STANDARD.decode(text).ok()?))),
        "duration" => return Some(Box::new(CelDuration::from(formats::duration(text)?))),
        "date" => formats::date(text)?.and_time(NaiveTime::MIN).and_utc(),
        "date-time" => DateTime::parse_from_rfc3339(text).ok()?.to_utc(),
        _ => return Some(Box::new(CelString::from(text.to_owned()))),
    };
    Some(Box::new(CelTimestamp::from(time.fixed_offset())))
}
