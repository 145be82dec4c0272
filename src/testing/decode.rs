//! From a request's body to the form that is stored.

use serde_json::Value;

use super::{
    custom::{SCHEMA, STORAGE_SCHEMA, child},
    generated::V1ObjectMeta,
    json::{Json, entries},
    kinds::Fields,
    schema::{Type, join},
};

/// Defaults within defaults multiply, so no more are filled in once they come to this size.
pub const MAX_DEFAULTED_BYTES: usize = 3 << 20;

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
    let mut pruner = Pruner { admission: version.has(STORAGE_SCHEMA), unknown, malformed: None };
    pruner.prune(version.at(SCHEMA), object, "", false);
    pruner.malformed.map_or(Ok(()), Err)
}

pub fn has_unknown_fields(schema: &Value, value: &Value) -> bool {
    let mut unknown = Vec::new();
    let mut pruner = Pruner { admission: false, unknown: &mut unknown, malformed: None };
    pruner.prune(schema, &mut value.clone(), "default", false);
    !unknown.is_empty()
}

struct Pruner<'a> {
    admission: bool,
    unknown: &'a mut Vec<String>,
    /// What is wrong with the metadata of an embedded resource.
    malformed: Option<String>,
}

impl Pruner<'_> {
    fn prune(&mut self, schema: &Value, value: &mut Value, path: &str, in_open_list: bool) {
        let is_open = in_open_list || schema["x-kubernetes-preserve-unknown-fields"] == true;
        let is_embedded = schema["x-kubernetes-embedded-resource"] == true;
        let is_resource = path.is_empty() || is_embedded;
        match value {
            Value::Array(items) => (items.iter_mut().enumerate()).for_each(|(index, item)| {
                self.prune(&schema["items"], item, &format!("{path}[{index}]"), is_open)
            }),
            Value::Object(fields) => fields.retain(|name, field| match child(schema, name) {
                _ if is_embedded && self.admission && name == "metadata" => {
                    let decoded = Type::Model(&V1ObjectMeta).decode(field, &join(path, name), self.unknown);
                    self.malformed = self.malformed.take().or(decoded.err());
                    true
                }
                _ if is_resource && matches!(name.as_str(), "apiVersion" | "kind" | "metadata") => true,
                Value::Null if !is_open => {
                    self.unknown.push(join(path, name));
                    false
                }
                inner @ Value::Object(_) => {
                    self.prune(inner, field, &join(path, name), false);
                    // A map's entry gets its default only if its key is still there.
                    let awaits_default = self.admission && schema.has("/additionalProperties/default");
                    !field.is_null() || inner["nullable"] == true || awaits_default
                }
                // `additionalProperties: true` keeps a map's keys, but no field of an object within it.
                Value::Bool(_) if self.admission => {
                    self.prune(&Value::Null, field, &join(path, name), false);
                    true
                }
                _ => true,
            }),
            _ => {}
        }
    }
}

/// Fills in a schema's defaults where a field is absent, or is null and may not be.
pub fn fill_defaults(schema: &Value, value: &mut Value) {
    fill(schema, value, &mut 0);
}

fn fill(schema: &Value, value: &mut Value, added_bytes: &mut usize) {
    if !schema.is_object() || *added_bytes > MAX_DEFAULTED_BYTES {
        return;
    }
    let mut default_of = |schema: &Value, name: &str| {
        let default = schema.get("default").filter(|_| *added_bytes <= MAX_DEFAULTED_BYTES)?;
        *added_bytes += name.len() + default.to_string().len();
        Some(default.clone())
    };
    if value.is_null() && schema["nullable"] != true {
        *value = default_of(schema, "").unwrap_or_default();
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| fill(&schema["items"], item, added_bytes)),
        Value::Object(fields) => {
            for (name, field) in entries(&schema["properties"]) {
                if !fields.contains_key(name) {
                    fields.extend(default_of(field, name).map(|default| (name.clone(), default)));
                }
            }
            fields.iter_mut().for_each(|(name, field)| fill(child(schema, name), field, added_bytes));
        }
        _ => {}
    }
}
