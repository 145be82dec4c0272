//! Reads objects from files as `kubectl -f` does, and writes them as YAML.

use std::{
    fmt, fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Serialize;
use serde_json::Value;

use crate::{
    Error, Result,
    dynamic::fill,
    model::Resource,
    yaml::{self, Budget},
};

pub(crate) const NO_KIND_CURE: &str =
    "for a `Resource` type without that field, pass `utils::to_manifest(&object)?`";

/// Reads the objects in a YAML or JSON file as `kubectl -f` does.
///
/// Empty documents are skipped, and a list gives its items. For a folder, reads its `.yaml`, `.yml` and `.json`
/// files in order of name, but not its subfolders. An error names the file, the document and the line.
/// Each object needs an `apiVersion` and a `kind`; [`read_yaml`] reads any other YAML.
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

/// Reads the documents of any YAML or JSON file, such as a file of settings. Python's `yaml.safe_load_all`.
///
/// They need no `kind`, and a list stays whole. Empty documents are skipped, and scalars mean what they mean to
/// kubectl. For a type of your own, give a document to `serde_json::from_value`.
pub fn read_yaml(path: impl AsRef<Path>) -> Result<Vec<Value>> {
    documents_of(path.as_ref(), &mut { Budget::MANIFESTS }).map(values)
}

/// [`read_yaml`] for text that is already in memory.
///
/// ```
/// let documents = kubernetes::utils::read_yaml_from_str("replicas: 3\n---\n[eu, us]")?;
/// assert_eq!(documents[0]["replicas"], 3);
/// assert_eq!(documents[1][0], "eu");
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn read_yaml_from_str(text: &str) -> Result<Vec<Value>> {
    yaml::documents(text.as_bytes(), &mut { Budget::MANIFESTS }).map(values)
}

/// Writes a model, or anything else that is `Serialize`, as one YAML document that kubectl reads back unchanged.
///
/// It writes the fields that the value has. For a [`Resource`] without a `kind` field, see [`to_manifest`].
///
/// ```
/// let yaml = kubernetes::utils::to_yaml(&kubernetes::json!({"enabled": "on"}))?;
/// assert_eq!(yaml, "enabled: \"on\"\n");
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn to_yaml<T: Serialize + ?Sized>(object: &T) -> Result<String> {
    yaml::to_string(&serde_json::to_value(object)?)
}

/// An object with its `apiVersion` and `kind`, which a [`Resource`] of your own need not have as fields.
///
/// This is the form for whatever takes objects of any kind, such as [`to_yaml`],
/// [`apply_from_dict`](super::apply_from_dict) and the fake cluster's `add`.
///
/// ```
/// # use kubernetes::{client::*, utils};
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Backup {
///     metadata: V1ObjectMeta,
/// }
/// # impl Resource for Backup {
/// #     const API_VERSION: &'static str = "example.com/v1";
/// #     const KIND: &'static str = "Backup";
/// #     const PLURAL: &'static str = "backups";
/// #     const NAMESPACED: bool = true;
/// #     fn metadata(&self) -> &V1ObjectMeta { &self.metadata }
/// # }
///
/// let backup = Backup { metadata: V1ObjectMeta::new().with_name("nightly") };
/// assert!(utils::to_yaml(&utils::to_manifest(&backup)?)?.contains("kind: Backup"));
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn to_manifest<T: Resource>(object: &T) -> Result<Value> {
    let Value::Object(mut fields) = serde_json::to_value(object)? else {
        return Err(Error::input(format_args!("the {} is not written as a JSON object", T::KIND)));
    };
    fill(&mut fields, "apiVersion", T::API_VERSION);
    fill(&mut fields, "kind", T::KIND);
    Ok(fields.into())
}

fn objects(manifests: Vec<Manifest>) -> Vec<Value> {
    manifests.into_iter().map(|manifest| manifest.object).collect()
}

fn values(documents: Vec<yaml::Document>) -> Vec<Value> {
    documents.into_iter().map(|document| document.value).collect()
}

/// An error names the file.
fn documents_of(file: &Path, budget: &mut Budget) -> Result<Vec<yaml::Document>> {
    let bytes = yaml::read_file(file).map_err(|error| unreadable(file, &error))?;
    yaml::documents(&bytes, budget).map_err(|error| match error {
        Error::Limit(detail) => Error::limit(format_args!("{}: {detail}", file.display())),
        error => Error::input(format_args!("{}: {error}", file.display())),
    })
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
        Self::from_tree(path, false)
    }

    /// With `is_recursive`, from a folder's subfolders too.
    pub(crate) fn from_tree(path: &Path, is_recursive: bool) -> Result<Vec<Self>> {
        let files = if path.is_dir() { files_in(path, is_recursive)? } else { vec![path.to_owned()] };
        if files.is_empty() {
            return Err(Error::input(format_args!("{} has no .yaml, .yml or .json file", path.display())));
        }
        let (mut manifests, mut budget) = (Vec::new(), Budget::MANIFESTS);
        for file in files {
            let documents = documents_of(&file, &mut budget)?;
            manifests.extend(Self::from_documents(documents, Some(file.into()), &mut budget)?);
        }
        Ok(manifests)
    }

    pub(crate) fn from_text(text: impl AsRef<[u8]>) -> Result<Vec<Self>> {
        let mut budget = Budget::MANIFESTS;
        Self::from_documents(yaml::documents(text.as_ref(), &mut budget)?, None, &mut budget)
    }

    /// From an object, a list or an array of either. They have no line.
    pub(crate) fn from_data(data: Value) -> Result<Vec<Self>> {
        let values = if let Value::Array(values) = data { values } else { vec![data] };
        let documents =
            values.into_iter().zip(1..).map(|(value, number)| yaml::Document { value, number, line: 0 });
        Self::from_documents(documents.collect(), None, &mut { Budget::UNLIMITED })
    }

    fn from_documents(
        documents: Vec<yaml::Document>,
        file: Option<Arc<Path>>,
        budget: &mut Budget,
    ) -> Result<Vec<Self>> {
        let mut manifests = Vec::new();
        for yaml::Document { value, number, line } in documents {
            manifests.extend(Self::from_value(
                value,
                &Origin { file: file.clone(), document: number, line, item: None },
                budget,
            )?);
        }
        Ok(manifests)
    }

    /// The object, or the items of the list.
    fn from_value(value: Value, origin: &Origin, budget: &mut Budget) -> Result<Vec<Self>> {
        let is_list = value.get("items").is_some();
        let mut objects = Vec::new();
        unpack(value, origin, budget, &mut objects)?;
        let manifests = objects.into_iter().zip(1..).map(|(object, item)| {
            let origin = Origin { item: is_list.then_some(item), ..origin.clone() };
            check(&object, origin.line == 0).map_err(|problem| origin.refuse(&problem))?;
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

fn files_in(folder: &Path, is_recursive: bool) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| unreadable(folder, &error))?;
    paths.sort();
    let mut files = Vec::new();
    for path in paths {
        let is_manifest =
            path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml" || ending == "json");
        match path.is_dir() {
            // A link could lead in a circle.
            true if is_recursive && !path.is_symlink() => files.extend(files_in(&path, true)?),
            false if is_manifest => files.push(path),
            _ => {}
        }
    }
    Ok(files)
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::Io(io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display())))
}

/// To kubectl, whatever has `items` is a list, whether or not its kind ends in `List`.
fn unpack(mut value: Value, origin: &Origin, budget: &mut Budget, objects: &mut Vec<Value>) -> Result<()> {
    let items = match value.get_mut("items").map(Value::take) {
        None => {
            objects.push(value);
            return Ok(());
        }
        Some(Value::Array(items)) => items,
        Some(Value::Null) => Vec::new(),
        Some(_) => return Err(origin.refuse("`items` must be a list of objects")),
    };
    let kind = value["kind"].as_str().ok_or_else(|| origin.refuse("the list has no `kind`"))?;
    let item_type =
        [kind.strip_suffix("List").unwrap_or(kind), value["apiVersion"].as_str().unwrap_or_default()];
    for mut item in items {
        // The server leaves both out of the items of a typed list.
        let is_bare = item.is_object() && is_unset(&item["kind"]) && is_unset(&item["apiVersion"]);
        let added = if is_bare { &item_type[..] } else { &[] };
        budget.spend_on_item(added).map_err(|problem| Error::limit(format_args!("{origin}: {problem}")))?;
        if is_bare {
            [item["kind"], item["apiVersion"]] = item_type.map(Value::from);
        }
        unpack(item, origin, budget, objects)?;
    }
    Ok(())
}

fn is_unset(value: &Value) -> bool {
    value.is_null() || value == ""
}

/// Refuses what cannot be addressed, and the bare numbers and booleans that kubectl refuses in metadata.
fn check(object: &Value, is_data: bool) -> Result<(), String> {
    match object {
        Value::Object(_) => {}
        Value::Array(_) => return Err("expected an object, not a list; separate objects with `---`".into()),
        _ => return Err("expected an object with `apiVersion` and `kind`".into()),
    }
    for field in ["kind", "apiVersion"] {
        if is_unset(&object[field]) {
            let cure = if is_data { format!("; {NO_KIND_CURE}") } else { String::new() };
            return Err(format!("the object has no `{field}`{cure}"));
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
