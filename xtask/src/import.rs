//! Merges one release's OpenAPI v2 description, or its protobuf numbers, into the catalogue.
//!
//! An import only adds: whatever the catalogue holds keeps its name and its type.

mod methods;
mod models;
mod protobuf;
#[cfg(test)]
mod tests;

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::{
    catalogue::{Catalogue, Release, Type},
    naming,
};

pub fn file(catalogue: &mut Catalogue, path: &Path) -> Result<()> {
    let file = File::open(path)?;
    let gzipped = path.extension().is_some_and(|extension| extension == "gz");
    let reader: Box<dyn Read> =
        if gzipped { Box::new(flate2::read::GzDecoder::new(file)) } else { Box::new(file) };
    let text = io::read_to_string(reader)?;
    if path.to_string_lossy().trim_end_matches(".gz").ends_with(".tsv") {
        return protobuf::merge(catalogue, &text);
    }
    let document: Value = serde_json::from_str(&text)?;
    // Upstream's own file says `unversioned`.
    let stated = document["info"]["version"].as_str().and_then(|version| version.parse().ok());
    let named = || path.file_name()?.to_str()?.parse().ok();
    let release = stated.or_else(named).context("it states no release; name the file like 1.38.json")?;
    merge(catalogue, &Description { release, document })
}

fn merge(catalogue: &mut Catalogue, description: &Description) -> Result<()> {
    catalogue.releases.push(description.release);
    catalogue.releases.sort();
    catalogue.releases.dedup();
    models::merge(catalogue, description)?;
    methods::merge(catalogue, description)
}

struct Description {
    release: Release,
    document: Value,
}

impl Description {
    fn section(&self, name: &str) -> Result<&serde_json::Map<String, Value>> {
        self.document[name].as_object().with_context(|| format!("no `{name}`: is it OpenAPI v2?"))
    }

    /// What a `$ref` points to, or else `value` itself.
    fn resolve<'a>(&'a self, value: &'a Value) -> &'a Value {
        let target = value["$ref"].as_str().and_then(|pointer| self.document.pointer(pointer.get(1..)?));
        target.unwrap_or(value)
    }

    fn type_of(&self, schema: &Value) -> Result<Type> {
        if let Some(reference) = schema["$ref"].as_str() {
            return Ok(self.referenced_type(reference, self.resolve(schema)));
        }
        Ok(match (schema["type"].as_str(), schema["format"].as_str()) {
            (Some("string"), Some("byte")) => Type::Bytes,
            (Some("string"), _) => Type::String,
            (Some("integer"), Some("int32")) => Type::Int32,
            (Some("integer"), _) => Type::Int64,
            (Some("number"), _) => Type::Double,
            (Some("boolean"), _) => Type::Bool,
            (Some("array"), _) => Type::List(Box::new(self.type_of(&schema["items"])?)),
            (Some("object"), _) if schema["additionalProperties"].is_object() => {
                Type::Map(Box::new(self.type_of(&schema["additionalProperties"])?))
            }
            (Some("object") | None, _) => Type::Json,
            _ => bail!("unsupported schema {schema}"),
        })
    }

    fn referenced_type(&self, reference: &str, target: &Value) -> Type {
        let definition = naming::definition(reference);
        match definition.as_str() {
            "meta.v1.Time" => Type::Time,
            "meta.v1.MicroTime" => Type::MicroTime,
            "meta.v1.FieldsV1" => Type::RawJson,
            "resource.Quantity" => Type::Quantity,
            "intstr.IntOrString" => Type::IntOrString,
            // Old releases describe the Go struct behind it, which never appears on the wire.
            "runtime.RawExtension" => Type::Json,
            _ if has_properties(target) => Type::Model(definition),
            _ => Type::Json,
        }
    }
}

fn has_properties(schema: &Value) -> bool {
    schema["properties"].as_object().is_some_and(|properties| !properties.is_empty())
}
