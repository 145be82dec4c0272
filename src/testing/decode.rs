//! From a request's body to the form that is stored.

use serde_json::Value;

use super::{
    custom::child,
    generated::V1ObjectMeta,
    json::Json,
    kinds::Fields,
    schema::{Type, join},
};

impl Fields {
    /// Brings `object` into the form that is stored, and returns the paths of the unknown fields it dropped.
    pub fn decode(&self, object: &mut Value) -> Result<Vec<String>, String> {
        let mut unknown = Vec::new();
        match self {
            Self::BuiltIn(schema) => Type::Model(schema).decode(object, "", &mut unknown)?,
            Self::Custom(version) => decode_custom(version, object, &mut unknown)?,
        }
        Ok(unknown)
    }
}

/// Decodes the metadata as any kind's, and prunes the rest by the version's schema.
fn decode_custom(version: &Value, object: &mut Value, unknown: &mut Vec<String>) -> Result<(), String> {
    let Value::Object(fields) = object else { return Err("the body must be an object".into()) };
    let metadata = fields.entry("metadata").or_insert(Value::Null);
    Type::Model(&V1ObjectMeta).decode(metadata, "metadata", unknown)?;
    prune(version.at("/schema/openAPIV3Schema"), object, "", false, unknown);
    Ok(())
}

fn prune(schema: &Value, value: &mut Value, path: &str, in_open_list: bool, unknown: &mut Vec<String>) {
    let is_open = in_open_list || schema["x-kubernetes-preserve-unknown-fields"] == true;
    let is_resource = path.is_empty() || schema["x-kubernetes-embedded-resource"] == true;
    match value {
        Value::Array(items) => (items.iter_mut().enumerate()).for_each(|(index, item)| {
            prune(&schema["items"], item, &format!("{path}[{index}]"), is_open, unknown)
        }),
        Value::Object(fields) => fields.retain(|name, field| match child(schema, name) {
            _ if is_resource && matches!(name.as_str(), "apiVersion" | "kind" | "metadata") => true,
            Value::Null if !is_open => {
                unknown.push(join(path, name));
                false
            }
            schema @ Value::Object(_) => {
                prune(schema, field, &join(path, name), false, unknown);
                !field.is_null() || schema["nullable"] == true
            }
            _ => true,
        }),
        _ => {}
    }
}
