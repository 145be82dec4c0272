//! Describes kinds and fields from the cluster's OpenAPI.

use serde_json::{Map, Value};

use super::{ApiResource, api_resource::version_path};
use crate::{
    Error, Result,
    api_client::ApiClient,
    request::{Call, Get},
};

/// How many references, lists and maps may lie between a field and its type. A schema can refer to itself.
const MAX_INDIRECTIONS: usize = 32;

/// What `kubectl explain` says about a kind or a field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// The field's name on the wire, or the kind.
    pub name: String,
    /// In kubectl's notation: `string`, `[]Container`, `map[string]Quantity`, `Object`.
    pub type_: String,
    /// The field's description and then, as a paragraph of its own, that of its type. Empty without either.
    pub description: String,
    /// Whether the parent must have this field.
    pub required: bool,
    /// The values that it may take, if the schema lists them.
    pub enum_: Vec<Value>,
    /// Its fields, or those of its items, by name. Their own `fields` are left empty.
    pub fields: Vec<Explanation>,
}

pub(super) fn explain(client: &ApiClient, resource: &ApiResource, path: &str) -> Result<Explanation> {
    let schemas = Schemas::fetch(client, resource)?;
    let mut schema = schemas.of(resource).ok_or_else(|| {
        let (kind, api_version) = (&resource.kind, resource.api_version());
        Error::failed(format_args!("the server publishes no schema for {kind} in {api_version}"))
    })?;
    let (mut name, mut parent) = (resource.kind.as_str(), &Value::Null);
    for field in path.split('.').filter(|field| !field.is_empty()) {
        parent = schemas.innermost(schema);
        schema = parent["properties"].get(field).ok_or_else(|| {
            let known: Vec<_> = properties(parent).map(|(name, _)| name.as_str()).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Error::input(format_args!("{name} has no field {field:?}; it has {known}"))
        })?;
        name = field;
    }
    let inner = schemas.innermost(schema);
    let fields = properties(inner).map(|(name, field)| schemas.describe(name, field, inner)).collect();
    Ok(Explanation { fields, ..schemas.describe(name, schema, parent) })
}

/// The named schemas of an OpenAPI document.
struct Schemas(Value);

impl Schemas {
    fn fetch(client: &ApiClient, resource: &ApiResource) -> Result<Self> {
        let get = |template: &str, arguments: &[&str], pointer: &str| {
            let mut document = Get::<Value>::of(Call::new(client, "GET", template, arguments)).call()?;
            Ok::<_, Error>(Self(document.pointer_mut(pointer).map(Value::take).unwrap_or_default()))
        };
        let (root, arguments) = version_path(&resource.group, &resource.version);
        match get(&format!("/openapi/v3{root}"), &arguments, "/components/schemas") {
            // Before 1.24 there is only one document, and ordinary users may not even ask for another.
            Err(error) if error.is_not_found() || error.is_forbidden() => {
                get("/openapi/v2", &[], "/definitions")
            }
            outcome => outcome,
        }
    }

    fn of(&self, resource: &ApiResource) -> Option<&Value> {
        self.0.as_object().into_iter().flat_map(Map::values).find(|schema| {
            schema["x-kubernetes-group-version-kind"].as_array().into_iter().flatten().any(|entry| {
                entry["group"] == resource.group
                    && entry["version"] == resource.version
                    && entry["kind"] == resource.kind
            })
        })
    }

    /// `schema`, and then whatever it refers to or holds, down to a record or a scalar.
    fn chain<'a>(&'a self, schema: &'a Value) -> impl Iterator<Item = &'a Value> {
        let inner = |schema: &&'a Value| match reference(schema) {
            Some(name) => self.0.get(name),
            None => [&schema["items"], &schema["additionalProperties"]].into_iter().find(|it| it.is_object()),
        };
        std::iter::successors(Some(schema), inner).take(MAX_INDIRECTIONS)
    }

    fn innermost<'a>(&'a self, schema: &'a Value) -> &'a Value {
        self.chain(schema).last().unwrap_or(schema)
    }

    fn describe(&self, name: &str, schema: &Value, parent: &Value) -> Explanation {
        let mut paragraphs: Vec<_> = self.chain(schema).filter_map(|it| it["description"].as_str()).collect();
        paragraphs.dedup();
        Explanation {
            name: name.into(),
            type_: self.type_name(schema),
            description: paragraphs.join("\n\n"),
            required: parent["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name)),
            enum_: self.chain(schema).find_map(|it| it["enum"].as_array()).cloned().unwrap_or_default(),
            fields: Vec::new(),
        }
    }

    fn type_name(&self, schema: &Value) -> String {
        let mut name = String::new();
        for schema in self.chain(schema) {
            match (reference(schema), schema["type"].as_str()) {
                (Some(model), _) => return name + model.rsplit('.').next().unwrap_or(model),
                _ if schema["items"].is_object() => name += "[]",
                _ if schema["additionalProperties"].is_object() => name += "map[string]",
                (None, None | Some("object")) => return name + "Object",
                (None, Some(scalar)) => return name + scalar,
            }
        }
        name
    }
}

/// The name of the schema that this one stands for. Version 3 wraps a reference that has a description.
fn reference(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str().or(schema["allOf"][0]["$ref"].as_str())?.rsplit('/').next()
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}
