//! What `admission(true)` adds to a write: defaults, and then validation.

mod custom;

use serde_json::Value;

use super::{
    failure::Outcome,
    faults::Faults,
    json::Json,
    kinds::{Fields, Kind},
};

/// Fills in the defaults of a decoded object.
pub fn fill_defaults(kind: &Kind, object: &mut Value) {
    if let Fields::Custom(version) = &kind.fields {
        custom::fill_defaults(version, object);
    }
}

/// Judges `new`, which is about to replace `old` through `subresource`.
pub fn validate(kind: &Kind, subresource: &str, old: Option<&Value>, new: &Value) -> Outcome<()> {
    let mut faults = Faults::default();
    match &kind.fields {
        Fields::Custom(version) => custom::validate(version, subresource, old, new, &mut faults)?,
        _ if kind.kind == "CustomResourceDefinition" => custom::validate_definition(old, new, &mut faults)?,
        Fields::BuiltIn(_) => {}
    }
    faults.verdict(&kind.kind, new.text("/metadata/name"))
}
