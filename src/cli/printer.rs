//! Prints objects and rows in the chosen format.

use std::{collections::BTreeSet, fmt, io::Write};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json, ser::PrettyFormatter};

use super::{
    PrintFlags, TableWriter,
    format::Format,
    sort::{Key, sorted},
    table_writer::escaped,
};
use crate::{
    Result, go_format,
    jsonpath::JsonPath,
    model::{PartialObjectMetadata, group_kind, sealed::Identified},
    table::{Column, Row},
    yaml,
};

/// Prints as `kubectl get` does, in the format that [`PrintFlags`] chose.
///
/// Needs the feature `cli`.
pub struct Printer<'a> {
    pub(super) table: TableWriter<'a>,
    pub(super) format: Format,
    pub(super) sort_by: Option<JsonPath>,
    pub(super) flags: PrintFlags,
    /// What the table that is being written shows: its kind, and its headers.
    section: Option<(String, Vec<String>)>,
    /// Objects and rows.
    pub(super) printed: usize,
}

/// What a row does not say about itself.
#[derive(Default)]
pub(super) struct RowContext {
    /// As in `deployment.apps`.
    pub kind: String,
    pub shows_kind: bool,
    pub shows_namespace: bool,
}

impl<'a> Printer<'a> {
    pub(super) fn new(
        out: Box<dyn Write + 'a>,
        format: Format,
        sort_by: Option<JsonPath>,
        flags: PrintFlags,
    ) -> Self {
        Self { table: TableWriter::new(out), format, sort_by, flags, section: None, printed: 0 }
    }

    /// Prints one object that is at hand: a model, a `Value` or a type of your own that has a `kind`.
    ///
    /// For several, use [`print_all`](Self::print_all).
    /// Only the server has a kind's columns, so as a table it shows the name and the time of creation.
    pub fn print(&mut self, object: &impl Serialize) -> Result<()> {
        self.object(serde_json::to_value(object)?)
    }

    /// Prints objects that are at hand, such as a list's items, as `kubectl get` prints several: in the order of
    /// `--sort-by`, and as one `List` in JSON, YAML and a template.
    pub fn print_all(&mut self, objects: impl IntoIterator<Item = impl Serialize>) -> Result<()> {
        let objects = objects.into_iter().map(serde_json::to_value).collect::<Result<Vec<_>, _>>()?;
        let objects = self.in_order(objects.into_iter())?;
        self.list(objects)?;
        self.flush()
    }

    /// Prints a row from [`.table()`](crate::request::List::table) or, in other formats, what it has of its object.
    pub fn print_row(&mut self, row: &Row) -> Result<()> {
        match self.format {
            Format::Table { .. } => self.row(row, &RowContext::default()),
            _ => self.object(row.object()),
        }
    }

    /// Writes out what has been printed. A drop does too, but cannot tell of an error.
    pub fn flush(&mut self) -> Result<()> {
        self.table.flush()
    }

    pub(super) fn object(&mut self, object: Value) -> Result<()> {
        let text = match &self.format {
            Format::Table { .. } => {
                let context = RowContext {
                    kind: {
                        let (group, kind) = group_kind(&object);
                        qualified_kind(group, kind)
                    },
                    shows_kind: self.flags.show_kind,
                    shows_namespace: false,
                };
                return self.row(&Row::of_object(PartialObjectMetadata::deserialize(object)?), &context);
            }
            Format::CustomColumns(columns) => {
                let headers = columns.iter().map(|(header, _)| header.clone()).collect();
                let cells =
                    columns.iter().map(|(_, path)| custom_cell(path, &object)).collect::<Result<_>>()?;
                return self.line("", headers, cells);
            }
            Format::Name => object_name(&object) + "\n",
            Format::JsonPath(template) => template.render_value(&object)?,
            Format::Json => indented_json(&self.trimmed(object))? + "\n",
            Format::Yaml => {
                let separator = if self.printed > 0 { "---\n" } else { "" };
                [separator, &yaml::to_kubectl_string(&self.trimmed(object))].concat()
            }
        };
        self.printed += 1;
        self.write(&text)
    }

    pub(super) fn in_order<'i>(
        &self,
        objects: impl Iterator<Item = Value> + 'i,
    ) -> Result<Box<dyn Iterator<Item = Value> + 'i>> {
        let Some(path) = &self.sort_by else { return Ok(Box::new(objects)) };
        let keyed = objects.map(|object| Ok((Key::of(path, &object)?, object)));
        Ok(Box::new(sorted(path, keyed.collect::<Result<_>>()?)?))
    }

    /// Prints the objects as one `List`. Only a template needs them all at once.
    pub(super) fn list(&mut self, mut objects: impl Iterator<Item = Value>) -> Result<()> {
        let list = |items: Vec<Value>| json!({"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}});
        let (empty, [open, between, close]) = match self.format {
            Format::JsonPath(_) => return self.object(list(objects.collect())),
            Format::Json => (indented_json(&list(Vec::new()))? + "\n", [" [\n", ",\n", "\n    ]"]),
            Format::Yaml => (yaml::to_kubectl_string(&list(Vec::new())), ["\n", "\n", ""]),
            _ => return objects.try_for_each(|object| self.object(object)),
        };
        let (head, tail) = empty.split_once(" []").unwrap_or_default();
        self.write(head)?;
        let mut count = 0;
        for object in objects {
            let text = match (&self.format, self.trimmed(object)) {
                (Format::Json, object) => {
                    format!("        {}", indented_json(&object)?.replace('\n', "\n        "))
                }
                (_, object) => yaml::to_kubectl_string(&vec![object].into()),
            };
            self.write(if count == 0 { open } else { between })?;
            self.write(text.strip_suffix('\n').unwrap_or(&text))?;
            count += 1;
        }
        self.printed += count;
        self.write(if count == 0 { " []" } else { close })?;
        self.write(tail)
    }

    pub(super) fn row(&mut self, row: &Row, context: &RowContext) -> Result<()> {
        let (headers, cells) = self.columns_of(row, context);
        self.line(&context.kind, headers, cells)
    }

    /// The headers, and the row's cells under them.
    pub(super) fn columns_of(&self, row: &Row, context: &RowContext) -> (Vec<String>, Vec<String>) {
        let (metadata, mut columns) = (row.metadata(), Vec::new());
        if context.shows_namespace {
            columns.push(("NAMESPACE".into(), metadata.namespace().into()));
        }
        let is_shown =
            |column: &Column| column.priority == 0 || matches!(self.format, Format::Table { is_wide: true });
        for (column, cell) in row.columns().iter().zip(row.cells()).filter(|(column, _)| is_shown(column)) {
            let text = match cell {
                Value::Null => String::new(),
                Value::String(name) if context.shows_kind && column.format == "name" => {
                    format!("{}/{name}", context.kind)
                }
                other => go_format::plain(other),
            };
            columns.push((column.name.to_uppercase(), text));
        }
        for key in &self.flags.label_columns {
            let header = key.rsplit('/').next().unwrap_or_default().to_uppercase();
            columns.push((header, metadata.labels().get(key).cloned().unwrap_or_default()));
        }
        if self.flags.show_labels {
            // kubectl sorts the pairs as text, which puts `a.b=` before `a=`.
            let pairs: BTreeSet<_> =
                metadata.labels().iter().map(|(key, value)| format!("{key}={value}")).collect();
            columns.push(("LABELS".into(), listed(pairs.into_iter())));
        }
        columns.into_iter().unzip()
    }

    /// Adds a line to the table, or begins another table if the kind or the headers have changed.
    pub(super) fn line(&mut self, kind: &str, headers: Vec<String>, cells: Vec<String>) -> Result<()> {
        self.begin_section(kind, headers)?;
        self.printed += 1;
        self.table.row(cells)
    }

    pub(super) fn begin_section(&mut self, kind: &str, headers: Vec<String>) -> Result<()> {
        if self.section.as_ref().is_some_and(|section| section.0 == kind && section.1 == headers) {
            return Ok(());
        }
        self.table.end()?;
        if !self.flags.no_headers {
            self.write(if self.section.is_some() { "\n" } else { "" })?;
            self.table.row(&headers)?;
        }
        self.section = Some((kind.into(), headers));
        Ok(())
    }

    fn trimmed(&self, mut object: Value) -> Value {
        if let Some(Value::Object(metadata)) =
            object.get_mut("metadata").filter(|_| !self.flags.show_managed_fields)
        {
            metadata.remove("managedFields");
        }
        object
    }

    fn write(&mut self, text: &str) -> Result<()> {
        Ok(self.table.out.write_all(text.as_bytes())?)
    }
}

pub(super) fn qualified_kind(group: &str, kind: &str) -> String {
    [kind.to_lowercase().as_str(), if group.is_empty() { "" } else { "." }, group].concat()
}

/// An object as kubectl names it in its output, as in `deployment.apps/web`.
///
/// Needs the feature `cli`.
pub fn object_name(object: &Value) -> String {
    let (group, kind) = group_kind(object);
    format!("{}/{}", qualified_kind(group, kind), escaped(object.identity().name))
}

fn custom_cell(path: &JsonPath, object: &Value) -> Result<String> {
    Ok(listed(path.find(object)?.into_iter().map(go_format::plain)))
}

fn listed(values: impl Iterator<Item = String>) -> String {
    values.reduce(|all, value| all + "," + &value).unwrap_or_else(|| "<none>".into())
}

fn indented_json(value: &Value) -> Result<String> {
    let mut bytes = Vec::new();
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut bytes,
        PrettyFormatter::with_indent(b"    "),
    ))?;
    Ok(go_format::escape_json(String::from_utf8_lossy(&bytes).into()))
}

impl fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Printer").field(&self.flags).finish()
    }
}
