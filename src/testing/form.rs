//! A reply in the form that a client asked for.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    failure::{Failure, Outcome},
    http::Request,
    json::Json,
    kinds::Kind,
    operation::Operation,
    table::Columns,
};

pub enum Form {
    Whole,
    Metadata,
    Table(Table),
}

pub struct Table {
    kind: Arc<Kind>,
    subresource: String,
    api_version: String,
    /// The parameter `includeObject`.
    include: String,
}

impl Form {
    /// The first form in the `Accept` header that the fake has.
    pub fn accepted(request: &Request, operation: &Operation) -> Outcome<Self> {
        let accept = request.header("Accept");
        let form = |range: &str| {
            let mut parts = range.split(';').map(str::trim);
            parts
                .next()
                .filter(|media| matches!(*media, "" | "*/*" | "application/*" | "application/json"))?;
            let parameter = |name| parts.clone().find_map(|parameter| parameter.strip_prefix(name));
            match (parameter("as="), parameter("g="), parameter("v=")) {
                (None, ..) => Some(Self::Whole),
                (Some("Table"), Some(group @ "meta.k8s.io"), Some(version @ ("v1" | "v1beta1"))) => {
                    Columns::of(&operation.kind, &operation.subresource)?;
                    Some(Self::Table(Table {
                        kind: operation.kind.clone(),
                        subresource: operation.subresource.clone(),
                        api_version: format!("{group}/{version}"),
                        include: request.option("includeObject").into(),
                    }))
                }
                (Some(name), ..) => name.starts_with("PartialObjectMetadata").then_some(Self::Metadata),
            }
        };
        match accept.split(',').find_map(form) {
            Some(Self::Table(table)) if !matches!(&*table.include, "" | "Metadata" | "None" | "Object") => {
                Err(Failure::bad_request("includeObject must be Metadata, None or Object"))
            }
            Some(form) => Ok(form),
            None => {
                let resource = operation.kind.resource();
                let message =
                    format!("the fake cluster does not implement {resource} of type {accept}; accept JSON");
                Err(Failure::new(406, "NotAcceptable", message))
            }
        }
    }

    /// Takes an object, a list or a Status.
    pub fn of(&self, reply: Value) -> Value {
        const API_VERSION: &str = "meta.k8s.io/v1";
        match self {
            _ if reply["kind"] == "Status" => reply,
            Self::Whole => reply,
            Self::Table(table) => table.of(reply),
            Self::Metadata if is_list(&reply) => {
                let items: Value =
                    reply.items("/items").iter().map(|item| partial(API_VERSION, item)).collect();
                json!({"apiVersion": API_VERSION, "kind": "PartialObjectMetadataList", "metadata": reply["metadata"], "items": items})
            }
            Self::Metadata => partial(API_VERSION, &reply),
        }
    }
}

impl Table {
    fn of(&self, mut reply: Value) -> Value {
        let Some(columns) = Columns::of(&self.kind, &self.subresource) else { return reply };
        let (mut metadata, mut objects) = (json!({}), Vec::new());
        if is_list(&reply) {
            metadata = reply["metadata"].take();
            if metadata["continue"] == "" {
                metadata.remove("/continue");
            }
            objects = reply["items"].as_array_mut().map(std::mem::take).unwrap_or_default();
            for object in &mut objects {
                object.set("/apiVersion", self.kind.api_version.as_str());
                object.set("/kind", self.kind.kind.as_str());
            }
        } else {
            metadata.copy("/resourceVersion", &reply["metadata"]);
            objects.push(reply);
        }
        let rows = objects.into_iter().map(|object| {
            let mut row = columns.row(&object);
            row["object"] = match self.include.as_str() {
                "None" => Value::Null,
                "Object" => object,
                _ => partial(&self.api_version, &object),
            };
            row
        });
        let mut table = json!({"apiVersion": self.api_version, "kind": "Table", "metadata": metadata});
        table.set("/columnDefinitions", columns.definitions());
        table.set("/rows", rows.collect::<Value>());
        table
    }
}

fn is_list(reply: &Value) -> bool {
    !reply.has("/metadata/name") && reply.has("/items")
}

fn partial(api_version: &str, object: &Value) -> Value {
    json!({"apiVersion": api_version, "kind": "PartialObjectMetadata", "metadata": object["metadata"]})
}
