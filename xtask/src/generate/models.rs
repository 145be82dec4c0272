//! `src/model/generated/`: a `model!` table for each model, a file for each group and version.

use std::collections::BTreeMap;

use super::{Descriptions, Output, classes, layout, lifecycle, package_and_name, rust_type};
use crate::{
    catalogue::{Catalogue, Collection, Field, Kind, Model, Protobuf, Span, Type},
    naming,
};

/// The fields whose values `Debug` must not show.
const SECRETS: [(&str, &str); 4] = [
    ("Secret", "data"),
    ("Secret", "stringData"),
    ("TokenRequestStatus", "token"),
    ("TokenReviewSpec", "token"),
];

const INHERITED: &str = "It is described as its current version is, whose defaults and rules may differ.";
const BYTES: &str =
    "Give it the raw bytes; for the base64 that a manifest has, use `ByteString::from_base64`.";

/// As in the crate's `reflect.rs`. Other fields without a protobuf number count down from here.
const API_VERSION_KEY: i32 = -1;
const KIND_KEY: i32 = -2;

pub fn generate(catalogue: &Catalogue, descriptions: &Descriptions, output: &mut Output) {
    let tables = Tables { catalogue, descriptions, collections: catalogue.collections() };
    // Legacy models get files of their own, which the default build never opens.
    let mut files: BTreeMap<(bool, String), String> = BTreeMap::new();
    for (definition, model) in &catalogue.models {
        let file = package_and_name(definition).0.replace('.', "_");
        *files.entry((model.span.is_legacy(), file.clone())).or_default() += &tables.model(definition, model);
        for (alias, span) in model.names.iter().filter(|(alias, _)| *alias != model.name()) {
            *files.entry((span.is_legacy(), file.clone())).or_default() +=
                &type_alias(alias, model, span.is_legacy());
        }
    }

    let mut index = String::from("use super::prelude::*;\n\n");
    let mut legacy_index = String::from("use super::*;\n\n");
    for ((is_legacy, file), text) in &files {
        let (index, folder) = if *is_legacy { (&mut legacy_index, "legacy/") } else { (&mut index, "") };
        *index += &format!("mod {file};\npub use self::{file}::*;\n");
        output.add(format!("src/model/generated/{folder}{file}.rs"), &format!("use super::*;\n{text}"));
    }
    index += &format!("\n{0}\nmod legacy;\n{0}\npub use legacy::*;\n", lifecycle::LEGACY);
    output.add("src/model/generated/mod.rs", &index);
    output.add("src/model/generated/legacy/mod.rs", &legacy_index);
}

/// What a model is, in one or two paragraphs. Another model's name stands in brackets, as a link.
pub fn documentation(catalogue: &Catalogue, descriptions: &Descriptions, definition: &str) -> Vec<String> {
    let (package, name) = package_and_name(definition);
    let model = &catalogue.models[definition];
    let fact = match &model.kind {
        Some(kind) => {
            format!(
                "The kind `{name}` of `{}` ({}).",
                kind.api_version,
                upstream_link(definition, kind, model.span)
            )
        }
        None => format!("The type `{name}` of `{}`.", package.replace('.', "/")),
    };
    let summary = descriptions.model(definition);
    let is_inherited = model.span.is_legacy() && summary.is_some() && catalogue.item_of(definition).is_none();
    let fact = if is_inherited { format!("{fact} {INHERITED}") } else { fact };
    summary.map(String::from).into_iter().chain([fact]).collect()
}

/// What a field means. Only a legacy one can lack a line.
pub fn field_description(
    descriptions: &Descriptions,
    definition: &str,
    wire: &str,
    field: &Field,
) -> Option<String> {
    let bytes = (*field.ty.innermost() == Type::Bytes).then_some(BYTES);
    let sentences = Vec::from_iter(descriptions.field(definition, wire).into_iter().chain(bytes));
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

/// A link to the one-page Kubernetes reference of the last release that had the kind.
fn upstream_link(definition: &str, kind: &Kind, span: Span) -> String {
    const SITE: &str = "https://kubernetes.io/docs/reference";
    if span.is_legacy() {
        // The site keeps only the pages of recent releases.
        return format!("[migration guide]({SITE}/using-api/deprecation-guide/)");
    }
    let (group, version) = kind.api_version.split_once('/').unwrap_or(("", &kind.api_version));
    let group = if group.is_empty() { definition.split('.').next().unwrap_or_default() } else { group };
    // Not every list has a heading there, but its item has.
    let heading = kind.kind.trim_end_matches("List").to_lowercase();
    let anchor = format!("{heading}-{version}-{}", group.replace('.', "-"));
    format!("[Kubernetes reference]({SITE}/generated/kubernetes-api/v{}/#{anchor})", span.last)
}

/// The deprecation note of a field that went before its model did.
pub fn field_note(catalogue: &Catalogue, model: &Model, field: &Field) -> Option<String> {
    lifecycle::field_note(catalogue, field.span).filter(|_| field.span.last < model.span.last)
}

fn type_alias(alias: &str, model: &Model, is_legacy: bool) -> String {
    let name = model.name();
    let deprecated = if is_legacy {
        format!("/// {}\n#[deprecated = \"renamed; use `{name}`\"]\n", lifecycle::NEEDS_LEGACY)
    } else {
        String::new()
    };
    format!("\n/// The name of [`{name}`] in older Python clients.\n{deprecated}pub type {alias} = {name};\n")
}

struct Tables<'a> {
    catalogue: &'a Catalogue,
    descriptions: &'a Descriptions,
    collections: BTreeMap<&'a str, Collection>,
}

impl Tables<'_> {
    fn model(&self, definition: &str, model: &Model) -> String {
        let name = model.name();
        let mut text = String::from("\nmodel! {\n");
        let mut about = documentation(self.catalogue, self.descriptions, definition).join("\n\n");
        if let Some(class) = classes::class_of(self.catalogue, definition) {
            about += &format!(" Its calls are on [`{class}`](crate::client::{class}).");
        }
        text += &layout::doc_comment(4, &about);
        text += &lifecycle::feature_doc(model.span.is_legacy());
        if let Some(note) = lifecycle::model_note(self.catalogue, definition) {
            text += &format!("    #[deprecated = {note:?}]\n");
        }
        let kind = model.kind.as_ref().map(|kind| format!("({:?}, {:?}) ", kind.api_version, kind.kind));
        text += &layout::fill(4, &[name.into(), kind.unwrap_or_default() + "{"]);
        let mut lowest_key = KIND_KEY;
        for (wire, field) in model.published_fields() {
            let key = match (&field.protobuf, wire.as_str()) {
                (Some(protobuf), _) => protobuf.key(),
                (None, "apiVersion") => API_VERSION_KEY,
                (None, "kind") => KIND_KEY,
                (None, _) => {
                    lowest_key -= 1;
                    lowest_key
                }
            };
            text += &self.field(definition, model, wire, key, field);
        }
        text += "    }\n}\n";

        if let (Some(kind), Some(Collection { plural, namespaced })) =
            (&model.kind, self.collections.get(definition))
        {
            let collection = format!("{:?}, {plural:?}, {namespaced});", kind.kind);
            text += &layout::fill(0, &[format!("resource!({name}, {:?},", kind.api_version), collection]);
        } else if self
            .catalogue
            .methods()
            .any(|method| method.body.as_ref().and_then(Type::model) == Some(definition))
        {
            text += &format!("impl sealed::Typed for {name} {{}}\n");
        }
        if let Some(item) = self.catalogue.item_of(definition) {
            let is_resource = self.collections.contains_key(item);
            let item = self.catalogue.models[item].name();
            text += &format!("list!({name}, {item}{});\n", if is_resource { ", listed" } else { "" });
        }
        text
    }

    fn field(&self, definition: &str, model: &Model, wire: &str, key: i32, field: &Field) -> String {
        let stem = naming::field_stem(wire);
        let about = match field_description(self.descriptions, definition, wire, field) {
            Some(description) if naming::field(wire) == wire => description,
            Some(description) => format!("{description} Wire name `{wire}`."),
            None => format!("Wire name `{wire}`."),
        };
        let mut text = layout::doc_comment(8, &about);
        let aliases: Vec<String> =
            naming::field_aliases(wire).iter().map(|alias| format!("{alias:?}")).collect();
        if !aliases.is_empty() {
            text += &layout::list(8, "#[doc(alias(", &aliases, "))]");
        }

        let value = rust_type(self.catalogue, &field.ty);
        let held = if field.ty.model().is_some() { format!("Box<{value}>") } else { value.clone() };
        let accessors = match &field.ty {
            Type::String => format!("text(with_{stem})"),
            Type::Model(_) => format!("model(with_{stem}, {stem}_mut, {value})"),
            Type::List(item) => format!("list(with_{stem}, {stem}_mut, {})", self.element(item)),
            Type::Map(item) => format!("map(with_{stem}, {stem}_mut, {})", self.element(item)),
            ty if converts(ty) => format!("value(with_{stem}, {value})"),
            _ => format!("copy(with_{stem}, {value})"),
        };
        let style = match (field.ty.innermost(), (package_and_name(definition).1, wire)) {
            (Type::MicroTime, _) => "Micros",
            (_, place) if SECRETS.contains(&place) => "Secret",
            (_, ("ObjectMeta", "annotations")) => "Annotations",
            _ => "Plain",
        };
        let zero = Protobuf::zero(field.protobuf.as_ref());
        let mut parts =
            vec![format!("{}: {held},", naming::field(wire)), format!("{wire:?}, {key}, {zero}, {style},")];
        let note = field_note(self.catalogue, model, field);
        let accessors = accessors + if note.is_some() { "," } else { ";" };
        if 12 + accessors.len() <= layout::WIDTH {
            parts.push(accessors);
        } else {
            // Too long for a line of its own.
            parts.extend(accessors.split_inclusive(',').map(|part| part.trim_start().into()));
        }
        parts.extend(note.map(|note| format!("{note:?};")));
        text + &layout::fill(8, &parts)
    }

    /// How a setter takes the items of a list or the values of a map.
    fn element(&self, ty: &Type) -> String {
        let rust = rust_type(self.catalogue, ty);
        match ty {
            Type::String => "text".into(),
            Type::List(item) if **item == Type::String => "texts".into(),
            _ if converts(ty) => format!("value {rust}"),
            _ => format!("plain {rust}"),
        }
    }
}

/// Whether a setter takes `impl Into` of the type.
fn converts(ty: &Type) -> bool {
    matches!(ty, Type::Quantity | Type::IntOrString | Type::Bytes | Type::Json | Type::RawJson)
}
