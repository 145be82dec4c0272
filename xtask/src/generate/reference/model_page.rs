//! `models/`: a page for each group and version.

use std::collections::BTreeMap;

use super::{
    FOLDER, deprecation,
    links::{Links, page_of},
    table,
};
use crate::{
    catalogue::Catalogue,
    generate::{Descriptions, Output, classes, lifecycle, models, package_and_name},
    naming,
};

const VALUES: &str = "# Fields and their types

[Reference](README.md)

Every field of a model is public and an `Option` of the type in its table, with a `Box` around another model.
Each has a getter of its own name and a `with_` setter. A field that holds a model, a list or a map also has a
`_mut` method, which creates it if absent. A field that the model does not declare is kept in
`unknown_fields()`, and written back.

| Type | The getter returns | If absent |
|---|---|---|
| String | `&str` | `\"\"` |
| i32, i64, f64, bool, [DateTime](#datetime) | `Option<T>` | `None` |
| a model | `&T` | an empty one |
| Vec, BTreeMap | `&[T]`, `&BTreeMap<String, T>` | an empty one |
| the others below | `Option<&T>` | `None` |

## DateTime

`chrono::DateTime<Utc>`, from `kubernetes::chrono`. It is written in whole seconds, or with six decimals where
the API keeps microseconds.

## Quantity

An amount such as `500m` or `2Gi`. It keeps its text; `value()` gives the number, and two compare by value.

## IntOrString

A number or a text: a port by number or by name, a count or a percentage. Setters take either.

## ByteString

Bytes. They travel as base64, which the model encodes and decodes. `to_str()` gives them as text, and
`ByteString::from_base64` takes text that is encoded already.

## Value

Any JSON, as a `serde_json::Value`. `kubernetes::json!` makes one.

## RawJson

JSON that is kept as text, because few programs read it. `to_value()` parses it.
";

/// The definitions of each group and version.
pub fn packages(catalogue: &Catalogue) -> BTreeMap<&str, Vec<&str>> {
    let mut packages: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for definition in catalogue.models.keys() {
        packages.entry(package_and_name(definition).0).or_default().push(definition);
    }
    packages
}

pub fn generate(catalogue: &Catalogue, descriptions: &Descriptions, output: &mut Output) {
    output.add(format!("{FOLDER}/values.md"), VALUES);
    let links = Links { catalogue, folder: "" };
    for (package, definitions) in packages(catalogue) {
        let mut text = format!("# Models of {}\n\n", package.replace('.', "/"));
        text += "[Reference](../README.md) · [Fields and their types](../values.md)\n\n";
        let (kinds, others): (Vec<&str>, Vec<&str>) =
            definitions.iter().partition(|definition| catalogue.models[**definition].kind.is_some());
        for (title, definitions) in [("Kinds", kinds), ("Types", others)] {
            let contents: Vec<String> =
                definitions.iter().map(|definition| links.model(definition)).collect();
            if !contents.is_empty() {
                text += &format!("**{title}:**\n{}\n\n", contents.join(",\n"));
            }
        }
        for definition in &definitions {
            text += &section(&links, descriptions, definition);
        }
        output.add(format!("{FOLDER}/models/{}", page_of(definitions[0])), &text);
    }
}

fn section(links: &Links, descriptions: &Descriptions, definition: &str) -> String {
    let catalogue = links.catalogue;
    let model = &catalogue.models[definition];
    let mut about = models::documentation(catalogue, descriptions, definition).join(" ");
    if let Some(item) = catalogue.item_of(definition) {
        about = about.replace(&format!("[`{}`]", catalogue.models[item].name()), &links.model(item));
    }
    if let Some(class) = classes::class_of(catalogue, definition) {
        about += &format!(" Its calls are on [{class}](../classes/{class}.md).");
    }
    for (alias, span) in model.names.iter().filter(|(alias, _)| *alias != model.name()) {
        let feature = if span.is_legacy() { ", with the feature `legacy`" } else { "" };
        about += &format!(" Also named `{alias}`{feature}.");
    }
    let rows = model.published_fields().map(|(wire, field)| {
        let description = models::field_description(descriptions, definition, wire, field);
        let removed =
            models::field_note(catalogue, model, field).map(|note| format!("**Deprecated:** {note}."));
        let notes = Vec::from_iter(description.into_iter().chain(removed)).join(" ");
        format!("`{}` | `{wire}` | {} | {notes}", naming::field(wire), links.ty(&field.ty))
    });
    format!(
        "## {}\n\n{about}\n\n{}{}\n",
        model.name(),
        deprecation(lifecycle::model_note(catalogue, definition), model.span),
        table("Field | Wire name | Type | Notes", rows)
    )
}
