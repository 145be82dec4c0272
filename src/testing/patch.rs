//! The four kinds of patch.

pub mod apply;
mod operations;
mod strategic;

use serde_json::{Value, json};

use super::{
    failure::{Failure, Outcome},
    generated::V1ObjectMeta,
    http::Request,
    json::Json,
    kinds::Fields,
    operation::{Operation, Validation, Writer, invalid_option},
    schema::Type,
    shape::Shape,
};

const JSON: &str = "application/json-patch+json";
const MERGE: &str = "application/merge-patch+json";
const STRATEGIC: &str = "application/strategic-merge-patch+json";
const APPLY: &str = "application/apply-patch+yaml";

impl Operation<'_> {
    pub fn patch(&mut self, request: &Request, patch: Value) -> Outcome<(u16, Value)> {
        let accepted: &[&str] =
            if self.kind.is_custom() { &[JSON, MERGE, APPLY] } else { &[JSON, MERGE, STRATEGIC, APPLY] };
        let content_type = request.content_type();
        if !accepted.contains(&content_type) {
            let message = format!(
                "the body of the request was in an unknown format - accepted media types include: {}",
                accepted.join(", ")
            );
            return Err(Failure::new(415, "UnsupportedMediaType", message));
        }
        if content_type == APPLY {
            return self.apply(request, patch);
        }
        if request.has("force") {
            return Err(invalid_option("force", "Forbidden: may not be specified for non-apply patch"));
        }
        let (kind, old) = (self.kind.clone(), self.current()?);
        let fields = self.view_fields(&kind.fields);
        let mut new = self.view(old.clone());
        match (content_type, fields) {
            (JSON, _) => operations::apply(&mut new, patch)?,
            _ if !patch.is_object() => return Err(Failure::bad_request("a merge patch must be an object")),
            (STRATEGIC, Fields::BuiltIn(schema)) => strategic::merge(&mut new, &patch, Type::Model(schema))?,
            _ => json_patch::merge(&mut new, &patch),
        }
        self.decode(fields, &mut new).map_err(|fault| {
            Failure::invalid(&kind.kind, &self.name, "patch", format_args!("Invalid value: {fault}"))
        })?;
        self.check_name(&new)?;
        Ok((200, self.update(old, new)?))
    }

    fn apply(&mut self, request: &Request, mut wanted: Value) -> Outcome<(u16, Value)> {
        let manager = request.option("fieldManager");
        if manager.is_empty() {
            return Err(invalid_option("fieldManager", "Required value: is required for apply patch"));
        }
        let kind = self.kind.clone();
        let fields = self.view_fields(&kind.fields);
        let old = if self.subresource.is_empty() { self.find()? } else { Some(self.current()?) };
        let empty = json!({"apiVersion": kind.api_version, "kind": kind.kind});
        let mut new = old.clone().map_or(empty, |old| self.view(old));
        if wanted["apiVersion"] != new["apiVersion"] || wanted["kind"] != new["kind"] {
            let (api_version, kind) = (&new["apiVersion"], &new["kind"]);
            return Err(Failure::bad_request(format_args!(
                "an apply here needs apiVersion {api_version} and kind {kind}"
            )));
        }
        if wanted.has("/metadata/managedFields") {
            return Err(Failure::bad_request("metadata.managedFields must be nil"));
        }
        self.validation = Validation::Strict;
        self.decode(fields, &mut wanted.clone()).map_err(|fault| {
            Failure::internal(format_args!("failed to create typed patch object: {fault}"))
        })?;

        if self.store.admission {
            self.writer = Writer::Applier;
            let mut new = self.merge_applied(old.as_ref(), &self.unscaled(wanted), request.flag("force"))?;
            // The real server leaves an apply's nulls in a custom object, for validation to refuse.
            let (ty, part) = match kind.fields {
                Fields::BuiltIn(schema) => (Type::Model(schema), &mut new),
                Fields::Custom(_) => (Type::Model(&V1ObjectMeta), &mut new["metadata"]),
            };
            ty.decode(part, "", &mut Vec::new()).map_err(Failure::internal)?;
            return self.store_applied(old, new);
        }

        let (owner, shape) = ((manager.to_owned(), self.subresource.clone()), Shape::strategic(fields));
        let applied = self.store.applied.get(new.text("/metadata/uid"));
        if let Some((previous, applied)) = applied.and_then(|applied| Some((applied.get(&owner)?, applied))) {
            let others = applied.iter().filter(|(other, _)| **other != owner).map(|(_, sent)| sent);
            let kept: Vec<_> = others.chain([&wanted]).collect();
            apply::withdraw(&mut new, previous, &kept, shape);
        }
        apply::merge(&mut new, &wanted, shape);
        self.decode(fields, &mut new).map_err(Failure::internal)?;
        let (code, stored) = self.store_applied(old, new)?;
        if !self.dry_run {
            UNOWNED.iter().for_each(|field| wanted.remove(&format!("/metadata/{field}")));
            self.store.applied.entry(stored.text("/metadata/uid").into()).or_default().insert(owner, wanted);
        }
        Ok((code, stored))
    }

    fn store_applied(&mut self, old: Option<Value>, mut new: Value) -> Outcome<(u16, Value)> {
        self.check_name(&new)?;
        match old {
            Some(old) => Ok((200, self.update(old, new)?)),
            None => {
                new.remove("/metadata/resourceVersion");
                Ok((201, self.insert(new)?))
            }
        }
    }
}

/// Metadata that stays when a manager stops sending it.
const UNOWNED: [&str; 6] = ["creationTimestamp", "generation", "name", "namespace", "resourceVersion", "uid"];
