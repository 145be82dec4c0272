//! The flags that choose how objects are printed.

use std::io::Write;

use super::Printer;
use crate::{Error, Result, config::read_text, jsonpath::JsonPath};

/// kubectl's flags for output, to flatten into a command.
///
/// Needs the feature `cli`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct PrintFlags {
    /// One of wide, name, yaml, json, jsonpath=TEMPLATE and custom-columns=HEADER:PATH,...
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<String>,
    /// Leave out a table's first line.
    #[arg(long)]
    pub no_headers: bool,
    /// Add a column with all labels.
    #[arg(long)]
    pub show_labels: bool,
    /// Add a column for each of these labels.
    #[arg(short = 'L', long, value_name = "LABELS", value_delimiter = ',')]
    pub label_columns: Vec<String>,
    /// Sort by this field, as in .metadata.name.
    #[arg(long, value_name = "PATH")]
    pub sort_by: Option<String>,
    /// Put each object's kind before its name in a table.
    #[arg(long)]
    pub show_kind: bool,
    /// Keep managedFields in YAML and JSON.
    #[arg(long)]
    pub show_managed_fields: bool,
}

pub(super) enum Format {
    Table { is_wide: bool },
    Name,
    Json,
    Yaml,
    JsonPath(JsonPath),
    CustomColumns(Vec<(String, JsonPath)>),
}

impl PrintFlags {
    /// A printer that writes to `out`. A format or a template that is not valid is an error here.
    pub fn printer<'a>(&self, out: impl Write + 'a) -> Result<Printer<'a>> {
        let sort_by =
            self.sort_by.as_deref().filter(|path| !path.is_empty()).map(JsonPath::relaxed).transpose()?;
        Ok(Printer::new(Box::new(out), self.format()?, sort_by, self.clone()))
    }

    fn format(&self) -> Result<Format> {
        let output = self.output.as_deref().unwrap_or_default();
        let (name, argument) = output.split_once('=').unwrap_or((output, ""));
        let format = match (name.to_lowercase().as_str(), argument) {
            ("", "") => return Ok(Format::Table { is_wide: false }),
            ("wide", "") => return Ok(Format::Table { is_wide: true }),
            ("name", "") => Format::Name,
            ("json", "") => Format::Json,
            ("yaml", "") => Format::Yaml,
            ("jsonpath" | "jsonpath-file" | "custom-columns", "") => {
                return Err(Error::input(format_args!("-o {name} needs `=` and a template after it")));
            }
            ("jsonpath", template) => Format::JsonPath(template.parse()?),
            ("jsonpath-file", path) => Format::JsonPath(read_text(path.as_ref(), "the template")?.parse()?),
            ("custom-columns", columns) => {
                Format::CustomColumns(columns.split(',').map(column).collect::<Result<_>>()?)
            }
            _ => {
                return Err(Error::input(format_args!(
                    "there is no output format {output:?}; use wide, name, yaml, json, jsonpath, jsonpath-file or custom-columns"
                )));
            }
        };
        if self.show_labels {
            Err(Error::input(format_args!("--show-labels does not go with -o {name}")))
        } else {
            Ok(format)
        }
    }
}

fn column(text: &str) -> Result<(String, JsonPath)> {
    let (header, path) = text
        .split_once(':')
        .ok_or_else(|| Error::input(format_args!("the column {text:?} is not HEADER:PATH")))?;
    Ok((header.into(), JsonPath::relaxed(path)?))
}
