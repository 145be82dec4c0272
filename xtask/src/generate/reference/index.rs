//! The reference's first page, and the index of all methods.

use super::{FOLDER, links::page_of, model_page, table};
use crate::{
    catalogue::{Catalogue, Span},
    generate::{Output, classes, lifecycle},
};

const INTRODUCTION: &str = "# API reference

A Python call keeps its class, its method name and the order of its required arguments. Each keyword argument
becomes a method of the same name, and `.call()` sends the request. `kubernetes::client` has every class and model.

- [All methods](methods.md), with their HTTP requests, and [those of the feature `legacy`](legacy-methods.md)
- [Classes](#classes) and [models](#models)
- [Builders](builders.md): the ways to send each verb
- [Options](options.md): what each keyword argument does
- [Fields and their types](values.md)
- [Which releases are covered](../versions.md)
";

pub fn generate(catalogue: &Catalogue, output: &mut Output) {
    let mut text = String::from(INTRODUCTION);
    for (title, legacy) in [("Classes", false), ("Legacy classes", true)] {
        text += &format!("\n## {title}\n\n{}", class_table(catalogue, legacy));
    }
    text += &format!("\n## Models\n\n{}", model_table(catalogue));
    output.add(format!("{FOLDER}/README.md"), &text);

    // Two pages, as git hosts stop rendering at about half a megabyte.
    let pages =
        [("methods", "All methods", false), ("legacy-methods", "Methods of the feature `legacy`", true)];
    for (file, title, legacy) in pages {
        let text = format!("# {title}\n\n[Reference](README.md)\n\n{}", method_table(catalogue, legacy));
        output.add(format!("{FOLDER}/{file}.md"), &text);
    }
}

fn class_table(catalogue: &Catalogue, legacy: bool) -> String {
    let classes = catalogue.classes.iter();
    let rows = classes.filter(|(_, methods)| lifecycle::class_span(methods).is_legacy() == legacy).map(
        |(class, _)| {
            let note =
                lifecycle::class_note(catalogue, class).map(|note| format!(" **Deprecated:** {note}."));
            let summary = classes::class_summary(catalogue, class);
            format!("[{class}](classes/{class}.md) | {summary}{}", note.unwrap_or_default())
        },
    );
    table("Class | Covers", rows)
}

fn model_table(catalogue: &Catalogue) -> String {
    let rows = model_page::packages(catalogue).into_iter().map(|(package, definitions)| {
        let spans: Vec<Span> =
            definitions.iter().map(|definition| catalogue.models[*definition].span).collect();
        let legacy = spans.iter().filter(|span| span.is_legacy()).count();
        let link = format!("[{}](models/{})", package.replace('.', "/"), page_of(definitions[0]));
        format!("{link} | {} | {legacy}", spans.len() - legacy)
    });
    table("Group and version | Models | More with `legacy`", rows)
}

fn method_table(catalogue: &Catalogue, legacy: bool) -> String {
    let rows = catalogue.classes.iter().flat_map(|(class, methods)| {
        methods.iter().filter(|(_, method)| method.span.is_legacy() == legacy).map(move |(name, method)| {
            format!("{class} | [{name}](classes/{class}.md#{name}) | `{} {}`", method.verb, method.path)
        })
    });
    table("Class | Method | HTTP request", rows)
}
