//! Writes YAML.

use std::hash::{BuildHasher, RandomState};

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::fault::NO_BREAK_SPACE;
use crate::{Error, Result};

/// YAML that kubectl, and this crate, read back as `value`.
pub(crate) fn to_string(value: &Value) -> Result<String> {
    let prefix = format!("#{:016x}", RandomState::new().hash_one(0_u8));
    let yaml = serde_saphyr::to_string(&Written { value, prefix: &prefix });
    let yaml = yaml.map_err(|error| Error::input(format_args!("cannot write YAML: {error}")))?;
    Ok(yaml.replace(&prefix, ""))
}

/// A bare key that starts with a no-break space is refused as mistaken indentation. The writer has no way to
/// ask for quotes on a key, but gives them to one that starts with `prefix`.
struct Written<'a> {
    value: &'a Value,
    prefix: &'a str,
}

impl Serialize for Written<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Written { value, ..*self };
        let key = |key: &str| [if key.starts_with(NO_BREAK_SPACE) { self.prefix } else { "" }, key].concat();
        match self.value {
            Value::Array(items) => serializer.collect_seq(items.iter().map(inner)),
            Value::Object(fields) => {
                serializer.collect_map(fields.iter().map(|(name, it)| (key(name), inner(it))))
            }
            scalar => scalar.serialize(serializer),
        }
    }
}
