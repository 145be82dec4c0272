//! Reads objects from files as `kubectl -f` does, and writes them as YAML.

use std::{
    fmt, fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Serialize;
use serde_json::Value;

use crate::{Error, Result, yaml};

/// Reads the objects in a YAML or JSON file as `kubectl -f` does.
///
/// Empty documents are skipped, and a list gives its items. For a folder, reads its `.yaml`, `.yml` and `.json`
/// files in order of name, but not its subfolders. An error names the file, the document and the line.
///
/// ```
/// for object in kubernetes::utils::read_manifests("examples/yaml")? {
///     println!("{} {}", object["kind"], object["metadata"]["name"]);
/// }
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn read_manifests(path: impl AsRef<Path>) -> Result<Vec<Value>> {
    Manifest::from_path(path.as_ref()).map(objects)
}

/// [`read_manifests`] for text that is already in memory.
///
/// ```
/// let objects = kubernetes::utils::read_manifests_from_str("{apiVersion: v1, kind: Namespace}")?;
/// assert_eq!(objects[0]["kind"], "Namespace");
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn read_manifests_from_str(text: &str) -> Result<Vec<Value>> {
    Manifest::from_text(text).map(objects)
}

/// Writes a model, or anything else that is `Serialize`, as one YAML document that kubectl reads back unchanged.
///
/// ```
/// let yaml = kubernetes::utils::to_yaml(&kubernetes::json!({"enabled": "on"}))?;
/// assert_eq!(yaml, "enabled: \"on\"\n");
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn to_yaml<T: Serialize + ?Sized>(object: &T) -> Result<String> {
    yaml::to_string(&serde_json::to_value(object)?)
}

fn objects(manifests: Vec<Manifest>) -> Vec<Value> {
    manifests.into_iter().map(|manifest| manifest.object).collect()
}

/// An object and where it was read.
#[derive(Clone)]
pub(crate) struct Manifest {
    /// Has an `apiVersion` and a `kind`. Its name and namespace, if present, are strings.
    pub(crate) object: Value,
    pub(crate) origin: Origin,
}

/// Prints as `app.yaml: document 2, line 14`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Origin {
    file: Option<Arc<Path>>,
    document: usize,
    /// From 1; 0 for data that was never text.
    line: usize,
    /// Its place, from 1, if the document is a list.
    item: Option<usize>,
}

impl Manifest {
    /// From a file or a folder.
    pub(crate) fn from_path(path: &Path) -> Result<Vec<Self>> {
        let files = if path.is_dir() { files_in(path)? } else { vec![path.to_owned()] };
        let mut manifests = Vec::new();
        for file in files {
            let bytes = yaml::read_file(&file).map_err(|error| unreadable(&file, &error))?;
            let documents = yaml::documents(&bytes).map_err(|error| match error {
                Error::Limit(detail) => Error::limit(format_args!("{}: {detail}", file.display())),
                error => Error::input(format_args!("{}: {error}", file.display())),
            })?;
            manifests.extend(Self::from_documents(documents, Some(file.into()))?);
        }
        Ok(manifests)
    }

    pub(crate) fn from_text(text: &str) -> Result<Vec<Self>> {
        Self::from_documents(yaml::documents(text.as_bytes())?, None)
    }

    /// From an object, a list or an array of either. They have no line.
    pub(crate) fn from_data(data: Value) -> Result<Vec<Self>> {
        let values = if let Value::Array(values) = data { values } else { vec![data] };
        let documents =
            values.into_iter().zip(1..).map(|(value, number)| yaml::Document { value, number, line: 0 });
        Self::from_documents(documents.collect(), None)
    }

    fn from_documents(documents: Vec<yaml::Document>, file: Option<Arc<Path>>) -> Result<Vec<Self>> {
        let mut manifests = Vec::new();
        for yaml::Document { value, number, line } in documents {
            manifests.extend(Self::from_value(
                value,
                &Origin { file: file.clone(), document: number, line, item: None },
            )?);
        }
        Ok(manifests)
    }

    /// The object, or the items of the list.
    fn from_value(value: Value, origin: &Origin) -> Result<Vec<Self>> {
        let is_list = value.get("items").is_some();
        let mut objects = Vec::new();
        unpack(value, &mut objects).map_err(|problem| origin.refuse(problem))?;
        let manifests = objects.into_iter().zip(1..).map(|(object, item)| {
            let origin = Origin { item: is_list.then_some(item), ..origin.clone() };
            check(&object).map_err(|problem| origin.refuse(&problem))?;
            Ok(Self { object, origin })
        });
        manifests.collect()
    }
}

impl Origin {
    fn refuse(&self, problem: &str) -> Error {
        Error::input(format_args!("{self}: {problem}"))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        match self.line {
            0 => write!(f, "object {}", self.document)?,
            line => write!(f, "document {}, line {line}", self.document)?,
        }
        self.item.map_or(Ok(()), |item| write!(f, ", item {item}"))
    }
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| unreadable(folder, &error))?;
    files.retain(|file| {
        file.extension().is_some_and(|ending| ending == "yaml" || ending == "yml" || ending == "json")
            && !file.is_dir()
    });
    if files.is_empty() {
        return Err(Error::input(format_args!("{} has no .yaml, .yml or .json file", folder.display())));
    }
    files.sort();
    Ok(files)
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::Io(io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display())))
}

/// To kubectl, whatever has `items` is a list, whether or not its kind ends in `List`.
fn unpack(mut value: Value, objects: &mut Vec<Value>) -> Result<(), &'static str> {
    let items = match value.get_mut("items").map(Value::take) {
        None => {
            objects.push(value);
            return Ok(());
        }
        Some(Value::Array(items)) => items,
        Some(Value::Null) => Vec::new(),
        Some(_) => return Err("`items` must be a list of objects"),
    };
    let kind = value["kind"].as_str().ok_or("the list has no `kind`")?;
    for mut item in items {
        // The server leaves both out of the items of a typed list.
        if item.is_object() && is_unset(&item["kind"]) && is_unset(&item["apiVersion"]) {
            item["kind"] = kind.strip_suffix("List").unwrap_or(kind).into();
            item["apiVersion"] = value["apiVersion"].clone();
        }
        unpack(item, objects)?;
    }
    Ok(())
}

fn is_unset(value: &Value) -> bool {
    value.is_null() || value == ""
}

/// Refuses what cannot be addressed, and the bare numbers and booleans that kubectl refuses in metadata.
fn check(object: &Value) -> Result<(), String> {
    match object {
        Value::Object(_) => {}
        Value::Array(_) => return Err("expected an object, not a list; separate objects with `---`".into()),
        _ => return Err("expected an object with `apiVersion` and `kind`".into()),
    }
    for field in ["kind", "apiVersion"] {
        if is_unset(&object[field]) {
            return Err(format!("the object has no `{field}`"));
        }
        check_text(&object[field], format_args!("`{field}`"))?;
    }
    let metadata = &object["metadata"];
    check_mapping(metadata, "metadata")?;
    for field in ["name", "generateName", "namespace", "resourceVersion", "uid"] {
        check_text(&metadata[field], format_args!("`metadata.{field}`"))?;
    }
    for field in ["labels", "annotations"] {
        check_mapping(&metadata[field], &format!("metadata.{field}"))?;
        for (key, value) in metadata[field].as_object().into_iter().flatten() {
            check_text(value, format_args!("`{key}` in `metadata.{field}`"))?;
        }
    }
    Ok(())
}

fn check_text(value: &Value, field: fmt::Arguments<'_>) -> Result<(), String> {
    if value.is_string() || value.is_null() {
        Ok(())
    } else {
        Err(format!("{field} must be a string; put it in quotes"))
    }
}

fn check_mapping(value: &Value, field: &str) -> Result<(), String> {
    if value.is_object() || value.is_null() { Ok(()) } else { Err(format!("`{field}` must be a mapping")) }
}
