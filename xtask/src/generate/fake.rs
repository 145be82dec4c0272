//! The fake cluster's tables: where each kind lives, and what the catalogue knows of its fields.

use std::collections::{BTreeMap, BTreeSet};

use super::{Output, layout};
use crate::catalogue::{Builder, Catalogue, Field, Method, Model, Protobuf, Type};

/// Bodies of subresources, which no collection leads to.
const ALSO_DECODED: [&str; 3] = ["autoscaling.v1.Scale", "meta.v1.DeleteOptions", "policy.v1.Eviction"];

/// The verbs of a collection under `""`, and those of each subresource under its name.
type Verbs<'a> = BTreeMap<&'a str, BTreeSet<&'static str>>;

pub fn generate(catalogue: &Catalogue, output: &mut Output) {
    let verbs = verbs_by_collection(catalogue);
    let mut roots = ALSO_DECODED.to_vec();
    let mut kinds = String::new();
    for (definition, collection) in catalogue.collections() {
        let model = &catalogue.models[definition];
        let Some(kind) = model.kind.as_ref().filter(|_| !model.span.is_legacy()) else { continue };
        let Some(verbs) = verbs.get(&(kind.api_version.clone(), collection.plural.as_str())) else {
            continue;
        };
        kinds += &format!(
            "    BuiltIn {{\n        api_version: {:?},\n        kind: {:?},\n        plural: {:?},\n        \
             namespaced: {},\n        schema: &{},\n",
            kind.api_version,
            kind.kind,
            collection.plural,
            collection.namespaced,
            model.name(),
        );
        let verbs: Vec<_> =
            verbs.iter().map(|(name, verbs)| format!("({name:?}, &{:?})", Vec::from_iter(verbs))).collect();
        kinds += &(layout::list(8, "verbs: &[", &verbs, "],") + "    },\n");
        roots.push(definition);
    }
    let newest = catalogue.releases.last().expect("a release was imported");
    let text = format!(
        "#![allow(non_upper_case_globals)]\n\n\
         use super::{{kinds::BuiltIn, schema::{{Field, Marker::*, Schema, Strategy::*, Type::*}}}};\n\
         use crate::model::reflect::Zero::*;\n\n\
         pub const NEWEST_RELEASE: &str = \"{newest}\";\n\n\
         pub static KINDS: &[BuiltIn] = &[\n{kinds}];\n\n{}",
        schemas(catalogue, roots)
    );
    output.add("src/testing/generated/mod.rs", &text);
}

/// By API version and plural.
fn verbs_by_collection(catalogue: &Catalogue) -> BTreeMap<(String, &str), Verbs<'_>> {
    let mut collections = BTreeMap::<_, Verbs>::new();
    for method in catalogue.methods().filter(|method| !method.span.is_legacy()) {
        let segments: Vec<&str> = method.path.split('/').skip(1).collect();
        let (api_version, rest) = match segments.as_slice() {
            ["api", version, rest @ ..] => (version.to_string(), rest),
            ["apis", group, version, rest @ ..] => (format!("{group}/{version}"), rest),
            _ => continue,
        };
        let rest = rest.strip_prefix(&["namespaces", "{namespace}"]).unwrap_or(rest);
        let Some(plural) = rest.first() else { continue };
        let subresource = rest.get(2).copied().unwrap_or_default();
        let collection = collections.entry((api_version, *plural)).or_default();
        collection.entry(subresource).or_default().extend(verbs(method));
    }
    collections
}

fn verbs(method: &Method) -> &'static [&'static str] {
    match (method.builder, method.verb.as_str()) {
        // Not stored, but gathered for each request.
        (Builder::List, _) if method.path.ends_with("/componentstatuses") => &["list"],
        (Builder::List, _) => &["list", "watch"],
        (Builder::DeleteCollection, _) => &["deletecollection"],
        (_, "POST") => &["create"],
        (_, "PUT") => &["update"],
        (_, "PATCH") => &["patch"],
        (_, "DELETE") => &["delete"],
        _ => &["get"],
    }
}

/// A static for each of `pending`, and for each model that they lead to.
fn schemas<'a>(catalogue: &'a Catalogue, mut pending: Vec<&'a str>) -> String {
    let mut statics = BTreeMap::new();
    while let Some(definition) = pending.pop() {
        let model = &catalogue.models[definition];
        statics.entry(model.name()).or_insert_with(|| {
            let mut text = layout::fill(
                0,
                &[format!("pub static {}: Schema =", model.name()), format!("Schema({:?}, &[", model.name())],
            );
            for (name, field) in model.published_fields() {
                let (ty, strategy) = (shape(catalogue, &field.ty), strategy(field));
                let protobuf = field.protobuf.as_ref();
                let (key, zero) = (protobuf.map_or(0, Protobuf::key), Protobuf::zero(protobuf));
                text += &layout::fill(
                    4,
                    &[format!("Field({name:?}, {ty},"), format!("{strategy}, {key}, {zero}),")],
                );
                pending.extend(field.ty.innermost().model());
            }
            text + &layout::list(0, "], &[", &markers(model), "]);")
        });
    }
    statics.into_values().collect()
}

fn markers(model: &Model) -> Vec<String> {
    let mut markers = Vec::from_iter(model.is_atomic.then(|| "AtomicModel".to_owned()));
    for (name, field) in model.published_fields() {
        markers.extend(field.is_required.then(|| format!("Required({name:?})")));
        markers.extend(field.topology.as_deref().map(|topology| match topology {
            "atomic" => format!("Atomic({name:?})"),
            "granular" => format!("Granular({name:?})"),
            "set" => format!("ListSet({name:?})"),
            map => format!("ListMap({name:?}, &{:?})", Vec::from_iter(map.split(['=', ',']).skip(1))),
        }));
    }
    markers
}

fn shape(catalogue: &Catalogue, ty: &Type) -> String {
    match ty {
        Type::String => "Text".into(),
        Type::RawJson => "Json".into(),
        Type::Model(definition) => format!("Model(&{})", catalogue.models[definition].name()),
        Type::List(item) => format!("List(&{})", shape(catalogue, item)),
        Type::Map(value) => format!("Map(&{})", shape(catalogue, value)),
        scalar => format!("{scalar:?}"),
    }
}

/// `retainKeys` needs no entry: it only tells clients to send the directive of that name.
fn strategy(field: &Field) -> String {
    match (field.patch_strategy.as_deref(), &field.merge_key) {
        (Some("replace"), _) => "Replace".into(),
        (Some(strategy), Some(key)) if strategy.starts_with("merge") => format!("MergeBy({key:?})"),
        (Some(strategy), None) if strategy.starts_with("merge") => "MergeValues".into(),
        _ => "Plain".into(),
    }
}
