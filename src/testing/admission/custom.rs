//! Custom objects, by the entry of their version in the definition's `spec.versions`.

use serde_json::Value;

use crate::testing::{failure::Outcome, faults::Faults};

pub fn fill_defaults(_version: &Value, _object: &mut Value) {}

/// Fails only on what the fake cannot judge.
pub fn validate(
    _version: &Value,
    _subresource: &str,
    _old: Option<&Value>,
    _new: &Value,
    _faults: &mut Faults,
) -> Outcome<()> {
    Ok(())
}

pub fn validate_definition(_old: Option<&Value>, _new: &Value, _faults: &mut Faults) -> Outcome<()> {
    Ok(())
}
