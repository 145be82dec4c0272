//! Values as Go prints them, for output that must equal kubectl's.

use serde_json::Value;

/// The verb `%v`: text as it is, `[a b]` and `map[key:value]`.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".into(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => float(&format!("{:e}", number.as_f64().unwrap_or(0.0))),
        Value::Array(items) => format!("[{}]", items.iter().map(plain).collect::<Vec<_>>().join(" ")),
        Value::Object(fields) => {
            let entries: Vec<_> =
                fields.iter().map(|(key, value)| format!("{key}:{}", plain(value))).collect();
            format!("map[{}]", entries.join(" "))
        }
        other => other.to_string(),
    }
}

/// The verb `%g`, from Rust's `{:e}`.
pub(crate) fn float(scientific: &str) -> String {
    match scientific.split_once('e').map(|(digits, exponent)| (digits, exponent.parse().unwrap_or(0))) {
        Some((_, -4..6)) => scientific.parse::<f64>().unwrap_or_default().to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => scientific.into(),
    }
}

/// Go's JSON escapes what would mean something in HTML. These characters occur only inside strings.
pub(crate) fn escape_json(json: String) -> String {
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(json, |json, c| match json.contains(c) {
        true => json.replace(c, &format!("\\u{:04x}", u32::from(c))),
        false => json,
    })
}
