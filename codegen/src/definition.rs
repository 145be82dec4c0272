//! What the generator needs of a CustomResourceDefinition, of `v1` or of `v1beta1`.

use std::collections::{BTreeMap, BTreeSet, btree_map::Entry};

use kubernetes::{Error, Result, Value};

#[derive(PartialEq)]
pub struct Definition<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    pub plural: &'a str,
    pub is_namespaced: bool,
    /// Whether the server drops the fields that the schema lacks.
    pub is_pruned: bool,
    pub storage: Version<'a>,
    /// The other served versions.
    pub others: Vec<Version<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Version<'a> {
    pub name: &'a str,
    /// Null if there is none.
    pub schema: &'a Value,
}

pub fn is_definition(object: &Value) -> bool {
    let api_version = object["apiVersion"].as_str().unwrap_or_default();
    object["kind"] == "CustomResourceDefinition" && api_version.starts_with("apiextensions.k8s.io/")
}

/// In order of kind and group, each once.
pub fn parse_all(objects: &[Value]) -> Result<Vec<Definition<'_>>> {
    let mut definitions = BTreeMap::new();
    for object in objects.iter().filter(|object| is_definition(object)) {
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let refuse = |problem: &str| Error::other(format!("the definition {name:?} {problem}"));
        let definition = parse(object).map_err(|problem| refuse(&problem))?;
        match definitions.entry((definition.kind, definition.group, definition.plural)) {
            Entry::Vacant(entry) => drop(entry.insert(definition)),
            Entry::Occupied(entry) if *entry.get() == definition => {}
            Entry::Occupied(_) => return Err(refuse("is given twice, and the two differ")),
        }
    }
    if definitions.is_empty() {
        return Err(Error::other("the input holds no CustomResourceDefinition"));
    }
    Ok(definitions.into_values().collect())
}

fn parse(object: &Value) -> Result<Definition<'_>, String> {
    let spec = &object["spec"];
    let is_beta = object["apiVersion"] == "apiextensions.k8s.io/v1beta1";
    let (group, kind) =
        (text(&spec["group"], "spec.group")?, text(&spec["names"]["kind"], "spec.names.kind")?);
    let plural = text(&spec["names"]["plural"], "spec.names.plural")?;
    let is_namespaced = match spec["scope"].as_str() {
        Some("Namespaced") => true,
        Some("Cluster") => false,
        None if is_beta => true,
        _ => return Err("needs a `spec.scope` of `Namespaced` or `Cluster`".into()),
    };
    let is_pruned = !spec["preserveUnknownFields"].as_bool().unwrap_or(is_beta);
    let (storage, others) = versions(spec)?;
    Ok(Definition { group, kind, plural, is_namespaced, is_pruned, storage, others })
}

fn versions(spec: &Value) -> Result<(Version<'_>, Vec<Version<'_>>), String> {
    // In `v1beta1`, one schema can serve all versions, and a lone version needs no list.
    let shared = &spec["validation"]["openAPIV3Schema"];
    let Some(listed) = spec["versions"].as_array().filter(|listed| !listed.is_empty()) else {
        return Ok((Version { name: text(&spec["version"], "spec.versions")?, schema: shared }, Vec::new()));
    };
    let (mut stored, mut others, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    for entry in listed {
        let name = text(&entry["name"], "spec.versions[].name")?;
        if !seen.insert(name) {
            return Err(format!("has the version {name:?} twice"));
        }
        let version = Version { name, schema: entry["schema"].get("openAPIV3Schema").unwrap_or(shared) };
        if entry["storage"] == true {
            stored.push(version);
        } else if entry["served"] != false {
            others.push(version);
        }
    }
    match stored[..] {
        [storage] => Ok((storage, others)),
        _ => Err("needs exactly one version with `storage: true`".into()),
    }
}

fn text<'a>(value: &'a Value, path: &str) -> Result<&'a str, String> {
    value.as_str().filter(|text| !text.is_empty()).ok_or_else(|| format!("has no `{path}`"))
}
