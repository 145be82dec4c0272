//! `docs/reference/`: the Markdown reference, and `tests/reference/`, where its examples compile.

mod builders;
mod class_page;
mod example;
mod index;
mod links;
mod model_page;

use super::{Descriptions, MethodNotes, Output, lifecycle};
use crate::catalogue::{Catalogue, Span};

const FOLDER: &str = "docs/reference";

pub fn generate(
    catalogue: &Catalogue,
    descriptions: &Descriptions,
    notes: &MethodNotes,
    output: &mut Output,
) {
    index::generate(catalogue, output);
    builders::generate(output);
    class_page::generate(catalogue, notes, output);
    model_page::generate(catalogue, descriptions, output);
}

/// A Markdown table. Each row is its cells, joined by ` | `.
fn table(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    let rule = "|---".repeat(header.split('|').count());
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.trim_end())).collect();
    format!("| {header} |\n{rule}|\n{rows}")
}

/// A paragraph on a deprecated item, or nothing.
fn deprecation(note: Option<String>, span: Span) -> String {
    let feature = if span.is_legacy() { format!(" {}", lifecycle::NEEDS_LEGACY) } else { String::new() };
    note.map(|note| format!("**Deprecated:** {note}.{feature}\n\n")).unwrap_or_default()
}
