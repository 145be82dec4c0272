//! Typed access to a kubeconfig's fields. Unlike serde's, its errors never quote a value.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use serde::Deserialize;
use serde_json::Value;

use crate::{Error, Result, model::ByteString};

/// A mapping, in which null and `""` mean unset.
pub(super) struct Fields<'a> {
    value: &'a Value,
    /// The file and the entry, for errors.
    place: String,
    /// Where relative paths start.
    directory: Option<&'a Path>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(value: &'a Value, place: String, directory: Option<&'a Path>) -> Result<Self> {
        match value {
            Value::Object(_) | Value::Null => Ok(Self { value, place, directory }),
            _ => Err(Error::config(format!("{place} must be a mapping, not {}", kind(value)))),
        }
    }

    pub(super) fn error(&self, cause: impl fmt::Display) -> Error {
        Error::config(format!("{}: {cause}", self.place))
    }

    fn wrong_type(&self, key: &str, wanted: &str, found: &Value) -> Error {
        let is_bare = wanted.contains("text") && (found.is_number() || found.is_boolean());
        let cure = if is_bare { "; put it in quotes" } else { "" };
        self.error(format_args!("{key} must be {wanted}, not {}{cure}", kind(found)))
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a Value> {
        self.value.get(key).filter(|value| !value.is_null() && *value != "")
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'a String> + use<'a> {
        self.value.as_object().into_iter().flat_map(|map| map.keys())
    }

    pub(super) fn text(&self, key: &str) -> Result<Option<String>> {
        match self.get(key) {
            None => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.clone())),
            Some(other) => Err(self.wrong_type(key, "text", other)),
        }
    }

    pub(super) fn required(&self, key: &str) -> Result<String> {
        self.text(key)?.ok_or_else(|| self.error(format_args!("{key} is missing")))
    }

    pub(super) fn flag(&self, key: &str) -> Result<bool> {
        let Some(value) = self.get(key) else { return Ok(false) };
        value.as_bool().ok_or_else(|| self.wrong_type(key, "true or false", value))
    }

    fn list(&self, key: &str) -> Result<&'a [Value]> {
        let Some(value) = self.get(key) else { return Ok(&[]) };
        value.as_array().map(Vec::as_slice).ok_or_else(|| self.wrong_type(key, "a list", value))
    }

    pub(super) fn texts(&self, key: &str) -> Result<Vec<String>> {
        let text = |item: &Value| match item {
            Value::Null => Ok(String::new()),
            Value::String(text) => Ok(text.clone()),
            other => Err(self.wrong_type(&format!("each of {key}"), "text", other)),
        };
        self.list(key)?.iter().map(text).collect()
    }

    pub(super) fn mapping(&self, key: &str) -> Result<Self> {
        Self::new(self.get(key).unwrap_or(&Value::Null), format!("{}: {key}", self.place), self.directory)
    }

    pub(super) fn mappings(&self, key: &str) -> Result<Vec<Self>> {
        let item = |(index, item)| Self::new(item, format!("{}: {key}[{index}]", self.place), self.directory);
        self.list(key)?.iter().enumerate().map(item).collect()
    }

    pub(super) fn path(&self, key: &str) -> Result<Option<PathBuf>> {
        Ok(self.text(key)?.map(|path| self.anchored(&path)))
    }

    pub(super) fn anchored(&self, path: &str) -> PathBuf {
        self.directory.map_or_else(|| path.into(), |directory| directory.join(path))
    }

    /// The pair `KEY` and `KEY-data`, of which at most one may be set.
    pub(super) fn file_or_data(&self, key: &str) -> Result<(Option<PathBuf>, Option<Vec<u8>>)> {
        let data_key = format!("{key}-data");
        let data = match self.get(&data_key) {
            None => return Ok((self.path(key)?, None)),
            Some(data @ (Value::String(_) | Value::Array(_))) => ByteString::deserialize(data)
                .map_err(|_| self.error(format_args!("{data_key} is not valid base64")))?,
            Some(other) => return Err(self.wrong_type(&data_key, "text", other)),
        };
        match (self.path(key)?, data.into_vec()) {
            (file, data) if data.is_empty() => Ok((file, None)),
            (None, data) => Ok((None, Some(data))),
            _ => Err(self.error(format_args!("both {key} and {data_key} are set; keep one of them"))),
        }
    }
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a mapping",
    }
}
