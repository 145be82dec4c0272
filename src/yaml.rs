//! YAML to and from JSON values, read as kubectl reads it.
//!
//! kubectl cuts a file at its `---` lines and reads each part as JSON or as YAML 1.1. libyaml-safer supplies the
//! syntax; the meaning of scalars, tags and merge keys is given here. No error quotes the file, which may hold a token.

mod budget;
mod build;
mod fault;
mod kubectl;
mod marker;
mod scalar;
mod split;
mod write;

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read},
    path::Path,
};

use serde_json::Value;

use crate::{Error, Result};
pub(crate) use budget::Budget;
use fault::Fault;
pub(crate) use kubectl::to_kubectl_string;
use split::{Part, line_at};
pub(crate) use write::to_string;

/// The most text that a file may hold, and the most that its aliases may add.
const MAX_BYTES: usize = 64 << 20;
/// What aliases may add besides, for each byte of the file.
const ALIAS_BYTES_PER_BYTE: usize = 64;

/// One document of a file. Empty documents are neither returned nor counted.
#[derive(Debug)]
pub(crate) struct Document {
    pub(crate) value: Value,
    /// From 1.
    pub(crate) number: usize,
    /// The line of its first content, from 1.
    pub(crate) line: usize,
}

/// Reads a file for the functions below, but only so far past the size limit that they will refuse it.
pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_limited(&mut File::open(path)?)
}

pub(crate) fn read_limited(source: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The first document, or null if there is none. Later ones are not parsed.
pub(crate) fn first_document(bytes: &[u8]) -> Result<Value> {
    let documents = read(bytes, 1, &mut { Budget::SETTINGS })?;
    Ok(documents.into_iter().next().map_or(Value::Null, |document| document.value))
}

/// Every document of a YAML file, or every value of a JSON file.
pub(crate) fn documents(bytes: &[u8], budget: &mut Budget) -> Result<Vec<Document>> {
    read(bytes, usize::MAX, budget)
}

fn read(bytes: &[u8], wanted: usize, budget: &mut Budget) -> Result<Vec<Document>> {
    let text = decode(bytes)?;
    let mut reader = Reader { documents: Vec::new(), budget, alias_room: MAX_BYTES };
    for part in split::parts(&text) {
        reader.read(&part)?;
        if reader.documents.len() >= wanted {
            break;
        }
    }
    Ok(reader.documents)
}

/// The text, with `\n` for every line break.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    if bytes.len() > MAX_BYTES {
        return Err(Error::limit("the text is larger than the limit of 64 MiB"));
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
        let encoding = encoding.name();
        return Err(Error::input(format_args!("line {line}: not valid {encoding}; save the file as UTF-8")));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text })
}

struct Reader<'a> {
    documents: Vec<Document>,
    budget: &'a mut Budget,
    alias_room: usize,
}

impl Reader<'_> {
    fn read(&mut self, part: &Part<'_>) -> Result<()> {
        let before = self.documents.len();
        let mut json_error = None;
        if part.text.trim_start().starts_with('{') {
            let cost = budget::cost_of_json(part.text);
            self.budget.spend(cost).map_err(|fault| fault.locate(before + 1, part))?;
            let Err(fault) = self.read_json(part) else { return Ok(()) };
            // It may still be YAML in flow style, whose keys are seldom quoted.
            if part.text.trim_start_matches(['{', ' ', '\t', '\n']).starts_with('"') {
                json_error = Some(fault.locate(self.documents.len() + 1, part));
            }
            self.documents.truncate(before);
            self.budget.refund(cost);
        }
        match self.read_yaml(part) {
            Ok(()) => Ok(()),
            Err(fault) if fault.is_limit() => Err(fault.locate(before + 1, part)),
            Err(fault) => Err(json_error.unwrap_or_else(|| fault.locate(before + 1, part))),
        }
    }

    fn read_json(&mut self, part: &Part<'_>) -> Result<(), Fault> {
        let mut values = serde_json::Deserializer::from_str(part.text).into_iter::<Value>();
        let (mut line, mut counted) = (part.line, 0);
        loop {
            let start = part.text.len() - part.text[values.byte_offset()..].trim_start().len();
            let Some(mut value) = values.next().transpose()? else { return Ok(()) };
            if !value.is_object() {
                self.budget.spend(budget::DOCUMENT)?;
            }
            line += line_at(&part.text[counted..], start - counted) - 1;
            counted = start;
            scalar::respell_numbers(&mut value);
            self.push(value, line);
        }
    }

    fn read_yaml(&mut self, part: &Part<'_>) -> Result<(), Fault> {
        self.alias_room =
            self.alias_room.saturating_add(part.text.len().saturating_mul(ALIAS_BYTES_PER_BYTE));
        self.budget.spend(budget::DOCUMENT)?;
        let value = build::value(part.text, self.budget, &mut self.alias_room)?;
        self.push(value, part.line);
        Ok(())
    }

    fn push(&mut self, value: Value, line: usize) {
        if !value.is_null() {
            self.documents.push(Document { value, number: self.documents.len() + 1, line });
        }
    }
}
