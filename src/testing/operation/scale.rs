//! The `scale` subresource.

use serde_json::{Value, json};

use super::{Operation, SCALE_FIELDS, SCALE_TYPE};
use crate::testing::{
    failure::{Failure, Outcome},
    json::{Json, pointer},
    kinds::Fields,
    selector,
};

impl Operation<'_> {
    /// An object as the request's subresource shows it.
    pub fn view(&self, object: Value) -> Value {
        if self.subresource != "scale" {
            return object;
        }
        let mut scale = json!({"apiVersion": SCALE_TYPE.0, "kind": SCALE_TYPE.1, "spec": {}});
        for field in ["name", "namespace", "uid", "resourceVersion", "creationTimestamp"] {
            scale.copy(&format!("/metadata/{field}"), &object);
        }
        let [wanted, observed, selector] = self.scale_fields().map(|field| object.at(&field));
        let (default, selector) = match self.kind.built_in_name() {
            "" => (0, selector.text("").into()),
            "ReplicationController" => (1, selector::to_text(&json!({"matchLabels": selector}))),
            _ => (1, selector::to_text(selector)),
        };
        scale.set(
            "/spec/replicas",
            Some(wanted.as_i64().unwrap_or(default)).filter(|replicas| *replicas != 0),
        );
        scale.set("/status/replicas", observed.number(""));
        scale.set("/status/selector", Some(selector).filter(|text| !text.is_empty()));
        scale
    }

    /// The fields of what [`view`](Self::view) returns.
    pub fn view_fields<'a>(&self, own: &'a Fields) -> &'a Fields {
        if self.subresource == "scale" { &SCALE_FIELDS } else { own }
    }

    /// What is applied to the request's subresource, in the terms of the object.
    pub fn unscaled(&self, wanted: Value) -> Value {
        if self.subresource != "scale" {
            return wanted;
        }
        let ([replicas, ..], mut object) = (self.scale_fields(), json!({}));
        object.set(&replicas, wanted.at("/spec/replicas").clone());
        ["/metadata/name", "/metadata/resourceVersion"].iter().for_each(|field| object.copy(field, &wanted));
        object
    }

    /// `object`, with the replicas of `scale`.
    pub(super) fn scaled(&self, object: &Value, scale: &Value) -> Outcome<Value> {
        let replicas = scale.number("/spec/replicas");
        if replicas < 0 {
            let fault = format!("Invalid value: {replicas}: must be greater than or equal to 0");
            return Err(Failure::invalid(SCALE_TYPE.1, &self.name, "spec.replicas", fault));
        }
        let mut object = object.clone();
        let [wanted, ..] = self.scale_fields();
        object.set(&wanted, replicas);
        if scale.has("/metadata/resourceVersion") {
            object.copy("/metadata/resourceVersion", scale);
        }
        Ok(object)
    }

    /// Where the kind keeps its wanted replicas, its observed replicas and its selector.
    pub fn scale_fields(&self) -> [String; 3] {
        match &self.kind.fields {
            Fields::BuiltIn(_) => ["spec.replicas", "status.replicas", "spec.selector"],
            Fields::Custom(version) => ["/specReplicasPath", "/statusReplicasPath", "/labelSelectorPath"]
                .map(|path| version.at("/subresources/scale").text(path)),
        }
        .map(pointer)
    }
}
