//! What `admission(true)` adds to a write: defaults, an owner for each field, and validation.

mod built_in;
mod custom;

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{
    failure::Outcome,
    json::Json,
    kinds::{Fields, Kind, qualified},
    operation::{Operation, Writer},
    schema::Type,
    validate,
};

impl Operation<'_> {
    /// Completes and judges `new`, which has been decoded and is about to replace `old`.
    pub fn admit(&self, old: Option<&Value>, new: &mut Value) -> Outcome<()> {
        let (kind, was_labelled) = (&*self.kind, new.has("/metadata/labels"));
        fill_defaults(kind, new);
        drop_repeated_owners(new);
        if self.writer == Writer::Updater {
            self.record_update(old, new);
        }
        built_in::assign(self, old, new, was_labelled)?;

        let mut faults = validate::all_metadata(kind, new);
        match &kind.fields {
            Fields::Custom(version) => custom::validate(version, &self.subresource, old, new, &mut faults)?,
            _ if kind.kind == "CustomResourceDefinition" => {
                custom::validate_definition(old, new, &mut faults)?
            }
            Fields::BuiltIn(schema) if matches!(self.subresource.as_str(), "" | "scale") => {
                built_in::validate(schema, old, new, &mut faults);
            }
            Fields::BuiltIn(_) => {}
        }
        faults.verdict(&qualified(&kind.kind, &kind.group), &self.name)
    }
}

/// Fills in the defaults of a decoded object.
pub fn fill_defaults(kind: &Kind, object: &mut Value) {
    match &kind.fields {
        Fields::Custom(version) => custom::fill_defaults(version, object),
        _ if kind.kind == "CustomResourceDefinition" => custom::fill_definition_defaults(object),
        Fields::BuiltIn(schema) => built_in::fill_defaults(Type::Model(schema), object),
    }
}

fn drop_repeated_owners(object: &mut Value) {
    let mut seen = HashSet::new();
    let owners = object.items("/metadata/ownerReferences").iter().filter(|owner| seen.insert(*owner));
    object.set_items("/metadata/ownerReferences", owners.cloned().collect());
}

/// What a new object is compared with, to tell which fields its creator set.
pub fn zero_object(kind: &Kind) -> Value {
    match kind.fields {
        Fields::BuiltIn(schema) => built_in::zero_object(schema),
        Fields::Custom(_) => json!({}),
    }
}
