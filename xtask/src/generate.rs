//! Writes every generated file from the catalogue and the hand-written docs.

mod classes;
mod descriptions;
mod fake;
mod groups;
mod guide;
mod kinds;
mod layout;
mod lifecycle;
mod markdown;
mod method_notes;
mod models;
mod output;
mod recipes;
mod reference;
mod setters;

use std::path::Path;

use anyhow::Result;

use crate::catalogue::{Catalogue, Type};
use descriptions::Descriptions;
use method_notes::MethodNotes;
use output::Output;

pub fn all(root: &Path) -> Result<Output> {
    let catalogue = Catalogue::load_with_custom_objects(root)?;
    let descriptions = Descriptions::load(root, &catalogue)?;
    let notes = MethodNotes::load(root, &catalogue)?;
    let pages = guide::pages(root)?;
    let mut output = Output::default();
    models::generate(&catalogue, &descriptions, &mut output);
    classes::generate(&catalogue, &notes, &mut output);
    setters::generate(&mut output);
    fake::generate(&catalogue, &mut output);
    groups::generate(&catalogue, &mut output);
    kinds::generate(&catalogue, &mut output);
    reference::generate(&catalogue, &descriptions, &notes, &mut output);
    guide::generate(root, &pages, &mut output)?;
    recipes::generate(&pages[guide::RECIPES], &notes, &mut output)?;
    Ok(output)
}

/// The Rust type of a value, without the `Box` that a field puts around a model.
fn rust_type(catalogue: &Catalogue, ty: &Type) -> String {
    match ty {
        Type::String => "String".into(),
        Type::Int32 => "i32".into(),
        Type::Int64 => "i64".into(),
        Type::Double => "f64".into(),
        Type::Bool => "bool".into(),
        Type::Time | Type::MicroTime => "DateTime<Utc>".into(),
        Type::Quantity => "Quantity".into(),
        Type::IntOrString => "IntOrString".into(),
        Type::Bytes => "ByteString".into(),
        Type::Json => "Value".into(),
        Type::RawJson => "RawJson".into(),
        Type::Model(definition) => catalogue.models[definition].name().into(),
        Type::List(item) => format!("Vec<{}>", rust_type(catalogue, item)),
        Type::Map(value) => format!("BTreeMap<String, {}>", rust_type(catalogue, value)),
    }
}

/// `core.v1.Pod` is `core.v1` and `Pod`.
fn package_and_name(definition: &str) -> (&str, &str) {
    definition.rsplit_once('.').unwrap_or(("", definition))
}
