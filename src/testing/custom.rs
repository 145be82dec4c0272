//! Custom kinds, from their definitions.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    failure::{Failure, Outcome},
    json::{Json, now},
    kinds::{Fields, Kind, Verbs},
};
use crate::model::split_api_version;

pub const DEFINITIONS: &str = "customresourcedefinitions.apiextensions.k8s.io";

/// In an entry of `spec.versions`.
pub const SCHEMA: &str = "/schema/openAPIV3Schema";
/// Added to a kind's entry only with admission: the storage version's schema, whose defaults a read fills in.
pub const STORAGE_SCHEMA: &str = "/storageSchema";

const VERBS: Verbs = &["create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"];
const SUBRESOURCE_VERBS: Verbs = &["get", "patch", "update"];

pub fn open_definition(api_version: &str, kind: &str, plural: &str) -> Value {
    let (group, version) = split_api_version(api_version);
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural},
            "scope": "Namespaced",
            "versions": [{
                "name": version,
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
                "subresources": {"status": {}},
            }],
        },
    })
}

/// Checks a definition, completes its names and marks it established.
pub fn establish(definition: &mut Value) -> Outcome<()> {
    check(definition)?;
    complete_names(definition);
    definition.set("/status/acceptedNames", definition.at("/spec/names").clone());
    if !definition.has("/status/conditions") {
        let condition = |name| json!({"type": name, "status": "True", "lastTransitionTime": now()});
        definition.set("/status/conditions", vec![condition("NamesAccepted"), condition("Established")]);
    }
    let mut stored = definition.texts("/status/storedVersions");
    stored.extend(storage_versions(definition).into_iter().find(|version| !stored.contains(version)));
    definition.set("/status/storedVersions", stored);
    Ok(())
}

pub fn complete_names(definition: &mut Value) {
    let kind = definition.text("/spec/names/kind").to_owned();
    for (field, name) in
        [("/spec/names/singular", kind.to_lowercase()), ("/spec/names/listKind", format!("{kind}List"))]
    {
        if definition.text(field).is_empty() && !kind.is_empty() {
            definition.set(field, name);
        }
    }
}

fn storage_versions(definition: &Value) -> Vec<String> {
    let versions = definition.items("/spec/versions").iter();
    versions
        .filter(|version| version["storage"] == true)
        .map(|version| version.text("/name").into())
        .collect()
}

fn check(definition: &Value) -> Outcome<()> {
    let [name, group, plural] =
        ["/metadata/name", "/spec/group", "/spec/names/plural"].map(|field| definition.text(field));
    let has_schema = |version: &Value| version.has(SCHEMA);
    let (field, fault) = if !group.contains('.') {
        ("spec.group", "Invalid value: should be a domain with at least one dot")
    } else if name != format!("{plural}.{group}") {
        ("metadata.name", "Invalid value: must be spec.names.plural+\".\"+spec.group")
    } else if definition.text("/spec/names/kind").is_empty() {
        ("spec.names.kind", "Required value")
    } else if !matches!(definition.text("/spec/scope"), "Cluster" | "Namespaced") {
        ("spec.scope", "Unsupported value: must be Cluster or Namespaced")
    } else if storage_versions(definition).len() != 1 {
        ("spec.versions", "Invalid value: must have exactly one version marked as storage version")
    } else if !definition.items("/spec/versions").iter().all(has_schema) {
        ("spec.versions", "Required value: each needs schema.openAPIV3Schema")
    } else {
        return Ok(());
    };
    Err(Failure::invalid("CustomResourceDefinition", name, field, fault))
}

/// One for each version served.
pub fn kinds(definition: &Value, admission: bool) -> Vec<Arc<Kind>> {
    let (group, names) = (definition.text("/spec/group"), definition.at("/spec/names"));
    let versions = definition.items("/spec/versions");
    let storage = versions.iter().find(|version| version["storage"] == true).filter(|_| admission);
    let kind = |version: &Value| {
        let mut entry = version.clone();
        entry.set(STORAGE_SCHEMA, storage.map(|storage| storage.at(SCHEMA).clone()));
        let subresources =
            ["scale", "status"].into_iter().filter(|name| !version["subresources"][name].is_null());
        Arc::new(Kind {
            api_version: format!("{group}/{}", version.text("/name")),
            group: group.into(),
            version: version.text("/name").into(),
            kind: names.text("/kind").into(),
            list_kind: names.text("/listKind").into(),
            plural: names.text("/plural").into(),
            singular: names.text("/singular").into(),
            short_names: names.texts("/shortNames"),
            categories: names.texts("/categories"),
            namespaced: definition.text("/spec/scope") == "Namespaced",
            verbs: [("", VERBS)]
                .into_iter()
                .chain(subresources.map(|name| (name, SUBRESOURCE_VERBS)))
                .collect(),
            fields: Fields::Custom(entry),
            collection: definition.text("/metadata/name").into(),
            converts_by_webhook: definition.text("/spec/conversion/strategy") == "Webhook",
        })
    };
    versions.iter().filter(|version| version["served"] == true).map(kind).collect()
}

/// The schema of a field of an object, or null.
pub fn child<'a>(schema: &'a Value, name: &str) -> &'a Value {
    schema["properties"].get(name).unwrap_or(&schema["additionalProperties"])
}
