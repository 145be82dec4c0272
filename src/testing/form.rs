//! A reply in the form that a client asked for.

use serde_json::{Value, json};

use super::{
    failure::{Failure, Outcome},
    http::Request,
    json::Json,
};

#[derive(Clone, Copy)]
pub enum Form {
    Whole,
    Metadata,
}

impl Form {
    /// The first form in the `Accept` header that the fake has.
    pub fn accepted(request: &Request) -> Outcome<Self> {
        let accept = request.header("Accept");
        let form = |range: &str| {
            let mut parts = range.split(';').map(str::trim);
            parts
                .next()
                .filter(|media| matches!(*media, "" | "*/*" | "application/*" | "application/json"))?;
            match parts.find_map(|parameter| parameter.strip_prefix("as=")) {
                None => Some(Self::Whole),
                Some(name) => name.starts_with("PartialObjectMetadata").then_some(Self::Metadata),
            }
        };
        accept.split(',').find_map(form).ok_or_else(|| {
            let message =
                format!("the fake cluster does not implement replies of type {accept}; accept JSON");
            Failure::new(406, "NotAcceptable", message)
        })
    }

    /// Takes an object, a list or a Status.
    pub fn of(self, reply: Value) -> Value {
        if matches!(self, Self::Whole) || reply["kind"] == "Status" {
            return reply;
        }
        let partial = |kind: &str, object: &Value| json!({"apiVersion": "meta.k8s.io/v1", "kind": kind, "metadata": object["metadata"]});
        if reply.has("/metadata/name") || !reply.has("/items") {
            return partial("PartialObjectMetadata", &reply);
        }
        let mut list = partial("PartialObjectMetadataList", &reply);
        let items = reply.items("/items").iter().map(|item| partial("PartialObjectMetadata", item));
        list.set("/items", items.collect::<Value>());
        list
    }
}
