//! Kinds as their custom resource definitions describe them. Discovery lags behind those, even once they are
//! established.

use std::collections::HashSet;

use serde_json::Value;

use super::{ApiResource, Discovery, Resources};
use crate::{
    Result,
    api_client::ApiClient,
    model::pointer::{Json, condition_of},
};

/// How many definitions that discovery lacks are read, newest first.
const MAX_READS: usize = 64;

impl ApiResource {
    /// The kind in each version that `definition` serves.
    pub(crate) fn defined_by(definition: &Value) -> Vec<Self> {
        let (spec, names) = (&definition["spec"], &definition["spec"]["names"]);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let served = spec.items("/versions").iter().filter(|version| version["served"] == true);
        // `v1beta1` has `spec.version` for a single one.
        let versions = served.map(|version| &version["name"]).chain(spec.get("version"));
        let kinds = versions.map(|version| Self {
            group: text(&spec["group"]),
            version: text(version),
            kind: text(&names["kind"]),
            plural: text(&names["plural"]),
            namespaced: spec["scope"] != "Cluster",
            singular: text(&names["singular"]),
            short_names: names.items("/shortNames").iter().map(text).collect(),
            ..Self::default()
        });
        kinds.collect()
    }
}

/// The kinds that `discovery` lacks, but is about to have.
pub(super) fn coming_kinds(client: &ApiClient, discovery: &Discovery) -> Result<Vec<ApiResource>> {
    let Ok(kind) = discovery.get("apiextensions.k8s.io/v1", "CustomResourceDefinition") else {
        return Ok(Vec::new());
    };
    let definitions = Resources::<Value>::of(client, kind.clone());
    let known: HashSet<_> = discovery
        .resources()
        .iter()
        .map(|resource| format!("{}.{}", resource.plural, resource.group))
        .collect();
    let mut unknown = definitions.list().metadata_only().call()?.items.unwrap_or_default();
    unknown.retain(|it| !known.contains(it.metadata().name()) && it.metadata().deletion_timestamp.is_none());
    unknown.sort_by_key(|it| it.metadata().creation_timestamp());

    let mut kinds = Vec::new();
    for name in unknown.iter().rev().take(MAX_READS).map(|it| it.metadata().name()) {
        let definition = definitions.read(name).call_optional()?.unwrap_or_default();
        if condition_of(&definition, "NamesAccepted")["status"] != "False" {
            kinds.extend(ApiResource::defined_by(&definition));
        }
    }
    Ok(kinds)
}
