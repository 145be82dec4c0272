//! The definitions of a description.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::{Description, has_properties};
use crate::{
    catalogue::{Catalogue, Field, Kind, Model, Release, Span, Type},
    naming,
};

pub fn merge(catalogue: &mut Catalogue, description: &Description) -> Result<()> {
    let mut incoming = BTreeMap::new();
    for (reference, schema) in description.section("definitions")?.iter().filter(|(_, s)| has_properties(s)) {
        let model = read(description, schema).with_context(|| reference.clone())?;
        incoming.insert(naming::definition(reference), model);
    }
    let mut merger =
        Merger { catalogue, incoming: &incoming, release: description.release, done: BTreeSet::new() };
    for definition in incoming.keys() {
        merger.merge_model(definition, definition)?;
        merger.name(definition);
    }
    Ok(())
}

fn read(description: &Description, schema: &Value) -> Result<Model> {
    let span = Span::of(description.release);
    let mut fields = BTreeMap::new();
    for (wire, property) in schema["properties"].as_object().into_iter().flatten() {
        let extension = |name: &str| property[name].as_str().map(String::from);
        let field = Field {
            ty: description.type_of(property)?,
            span,
            protobuf: None,
            patch_strategy: extension("x-kubernetes-patch-strategy"),
            merge_key: extension("x-kubernetes-patch-merge-key"),
            is_required: texts(&schema["required"]).contains(&wire.as_str()),
            topology: match extension("x-kubernetes-list-type").as_deref() {
                Some("map") => {
                    Some(format!("map={}", texts(&property["x-kubernetes-list-map-keys"]).join(",")))
                }
                Some("set") => Some("set".into()),
                _ => extension("x-kubernetes-map-type"),
            },
        };
        fields.insert(wire.clone(), field);
    }
    let kind = kind(schema).filter(|_| fields.contains_key("apiVersion") && fields.contains_key("kind"));
    let is_atomic = schema["x-kubernetes-map-type"] == "atomic";
    Ok(Model { span, names: BTreeMap::new(), kind, is_atomic, fields })
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

/// Status and DeleteOptions are listed under many groups, and every server takes them as core `v1`.
fn kind(schema: &Value) -> Option<Kind> {
    let entries = schema["x-kubernetes-group-version-kind"].as_array()?;
    let entry = entries.iter().find(|entry| entry["group"] == "").or(entries.first())?;
    let (group, version) = (entry["group"].as_str()?, entry["version"].as_str()?);
    let api_version = if group.is_empty() { version.into() } else { format!("{group}/{version}") };
    Some(Kind { api_version, kind: entry["kind"].as_str()?.into() })
}

struct Merger<'a> {
    catalogue: &'a mut Catalogue,
    incoming: &'a BTreeMap<String, Model>,
    release: Release,
    /// The pairs already merged; models can contain themselves.
    done: BTreeSet<(String, String)>,
}

impl Merger<'_> {
    /// Gives the catalogue's model `target` the fields of this release's model `source`.
    fn merge_model(&mut self, target: &str, source: &str) -> Result<()> {
        if !self.done.insert((target.into(), source.into())) {
            return Ok(());
        }
        let incoming = &self.incoming[source];
        let model = self.catalogue.models.entry(target.into()).or_insert_with(|| incoming.clone());
        model.span.include(self.release);
        if self.release == model.span.last {
            model.is_atomic = incoming.is_atomic;
        }
        // `NodeConfigSource` was a kind once. That must not make today's model write `apiVersion` and `kind`.
        let is_outdated = Span::of(self.release).is_legacy() && !model.span.is_legacy();
        if target == source && model.kind.is_none() && !is_outdated {
            model.kind.clone_from(&incoming.kind);
        }
        let mut swapped = Vec::new();
        for (wire, new) in &incoming.fields {
            let field = model.fields.entry(wire.clone()).or_insert_with(|| new.clone());
            if self.release > field.span.last {
                let swap = swapped_model(&field.ty, &new.ty).with_context(|| format!("{target}.{wire}"))?;
                swapped.extend(swap);
                field.patch_strategy.clone_from(&new.patch_strategy);
                field.merge_key.clone_from(&new.merge_key);
            }
            field.span.include(self.release);
            if self.release == field.span.last {
                field.is_required = new.is_required;
                field.topology.clone_from(&new.topology);
            }
        }
        swapped.iter().try_for_each(|(old, new)| self.merge_model(old, new))
    }

    /// Records the model's name in this release. A name stays with the model that had it first.
    fn name(&mut self, definition: &str) {
        let short = naming::short_model(definition);
        let collides =
            self.incoming.keys().any(|other| other != definition && naming::short_model(other) == short);
        if !collides {
            self.reclaim(&short, definition);
        }
        let taken = (self.catalogue.models.iter())
            .any(|(other, model)| other != definition && model.names.contains_key(&short));
        let name = if collides || taken { naming::qualified_model(definition) } else { short };
        let model = self.catalogue.models.get_mut(definition).expect("the model was just merged");
        model.names.entry(name).or_insert(Span::of(self.release)).include(self.release);
    }

    /// Old releases are imported newest first, so the legacy model that holds a name may not be the one
    /// that had it first. That one then goes by its qualified name.
    fn reclaim(&mut self, name: &str, definition: &str) {
        for (other, model) in self.catalogue.models.iter_mut().filter(|(other, _)| *other != definition) {
            let is_later = model.names.get(name).is_some_and(|span| span.first > self.release);
            if let Some(span) =
                (is_later && model.span.is_legacy()).then(|| model.names.remove(name)).flatten()
            {
                let qualified = model.names.entry(naming::qualified_model(other)).or_insert(span);
                *qualified = qualified.union(span);
            }
        }
    }
}

/// The old and the new model, if upstream gave a field another one.
fn swapped_model(published: &Type, new: &Type) -> Result<Option<(String, String)>> {
    match (published, new) {
        _ if published == new => Ok(None),
        (Type::Json, _) => Ok(None),
        (Type::Model(old), Type::Model(new)) => Ok(Some((old.clone(), new.clone()))),
        (Type::List(old), Type::List(new)) | (Type::Map(old), Type::Map(new)) => swapped_model(old, new),
        _ => bail!("a published field cannot change from {published:?} to {new:?}"),
    }
}
