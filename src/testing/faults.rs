//! What is wrong with an object, field by field, in the real server's terms.

use std::fmt::Display;

use serde_json::Value;

use super::failure::{Failure, Outcome};

/// Keeps a refusal's size in proportion, however many faults an object has.
const MAX_FAULTS: usize = 1000;

/// The types of a field's error: how each message starts, and its cause's `reason`.
const REASONS: [(&str, &str); 7] = [
    ("Required value", "FieldValueRequired"),
    ("Forbidden", "FieldValueForbidden"),
    ("Unsupported value", "FieldValueNotSupported"),
    ("Duplicate value", "FieldValueDuplicate"),
    ("Not found", "FieldValueNotFound"),
    ("Too long", "FieldValueTooLong"),
    ("Too many", "FieldValueTooMany"),
];

pub struct Fault {
    /// As in `spec.ports[0].port`.
    pub field: String,
    pub reason: &'static str,
    pub message: String,
}

impl Fault {
    /// `message` starts as the server's do: `Required value`, `Forbidden`, `Invalid value` and so on.
    pub fn new(field: &str, message: impl Display) -> Self {
        let message = message.to_string();
        let known = REASONS.iter().find(|(start, _)| message.starts_with(start));
        Self { field: field.into(), reason: known.map_or("FieldValueInvalid", |(_, reason)| reason), message }
    }
}

#[derive(Default)]
pub struct Faults(pub Vec<Fault>);

impl Faults {
    pub fn push(&mut self, fault: Fault) {
        if self.0.len() < MAX_FAULTS {
            self.0.push(fault);
        }
    }

    pub fn add(&mut self, field: &str, message: impl Display) {
        self.push(Fault::new(field, message));
    }

    pub fn required(&mut self, field: &str) {
        self.add(field, "Required value");
    }

    pub fn invalid(&mut self, field: &str, value: &Value, rule: impl Display) {
        self.add(field, format_args!("Invalid value: {}{rule}", shown(value)));
    }

    pub fn unsupported<T: Into<Value>>(
        &mut self,
        field: &str,
        value: &Value,
        supported: impl IntoIterator<Item = T>,
    ) {
        let supported: Vec<_> = supported.into_iter().map(|choice| choice.into().to_string()).collect();
        let (value, supported) = (shown(value), supported.join(", "));
        self.add(field, format_args!("Unsupported value: {value}supported values: {supported}"));
    }

    pub fn forbidden(&mut self, field: &str, why: impl Display) {
        self.add(field, format_args!("Forbidden: {why}"));
    }

    pub fn duplicate(&mut self, field: &str, value: &Value) {
        self.add(field, format_args!("Duplicate value: {value}"));
    }

    /// Refuses the object if it has any fault.
    pub fn verdict(self, kind: &str, name: &str) -> Outcome<()> {
        if self.0.is_empty() { Ok(()) } else { Err(Failure::faulty(kind, name, &self.0)) }
    }
}

/// Only a scalar is quoted: an object may be large, and may hold a credential.
fn shown(value: &Value) -> String {
    if value.is_object() || value.is_array() { String::new() } else { format!("{value}: ") }
}
