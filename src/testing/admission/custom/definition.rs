//! Definitions: their defaults, and what is checked around their schemas.

use std::collections::HashSet;

use serde_json::Value;

use super::{formats::is_identifier, rules, structural};
use crate::{
    labels::is_subdomain,
    testing::{
        custom::{SCHEMA, complete_names},
        failure::Outcome,
        faults::Faults,
        json::{Json, pointer},
    },
};

const APPROVAL: &str = "api-approved.kubernetes.io";
const COLUMN_TYPES: [&str; 5] = ["boolean", "date", "integer", "number", "string"];
const COLUMN_FORMATS: [&str; 8] =
    ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];
const IMMUTABLE: [&str; 4] = ["spec.group", "spec.names.kind", "spec.names.plural", "spec.scope"];
/// A status is validated by its own schema alone, so the root may not say more about it.
const NOT_WITH_STATUS: [&str; 12] = [
    "additionalProperties",
    "allOf",
    "anyOf",
    "default",
    "enum",
    "maxProperties",
    "minProperties",
    "not",
    "nullable",
    "oneOf",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-map-type",
];
/// The fields of `subresources.scale`: how each may start, and whether it is required.
const SCALE_PATHS: [(&str, &[&str], bool); 3] = [
    ("specReplicasPath", &[".spec."], true),
    ("statusReplicasPath", &[".status."], true),
    ("labelSelectorPath", &[".spec.", ".status."], false),
];

pub fn fill_definition_defaults(definition: &mut Value) {
    complete_names(definition);
    if !definition.has("/spec/conversion") {
        definition.set("/spec/conversion/strategy", "None");
    }
    let service = "/spec/conversion/webhook/clientConfig/service";
    if definition.has(service) && !definition.at(service).has("/port") {
        definition.set(&format!("{service}/port"), 443);
    }
    if definition["spec"]["preserveUnknownFields"] == false {
        definition.remove("/spec/preserveUnknownFields");
    }
}

/// Fails only on what the fake cannot judge.
pub fn validate_definition(old: Option<&Value>, new: &Value, faults: &mut Faults) -> Outcome<()> {
    if old.is_some_and(|old| old["spec"] == new["spec"] && old["status"] == new["status"]) {
        return Ok(());
    }
    check_group(new, faults);
    check_names(new.at("/spec/names"), faults);
    check_choice("spec.scope", new.at("/spec/scope"), &["Cluster", "Namespaced"], faults);
    check_conversion(new.at("/spec/conversion"), faults);
    check_versions(new, faults);
    if new["spec"]["preserveUnknownFields"] == true {
        let rule = "use x-kubernetes-preserve-unknown-fields in the schema";
        faults.invalid("spec.preserveUnknownFields", &true.into(), rule);
    }
    for field in IMMUTABLE {
        let value = new.at(&pointer(field));
        if old.is_some_and(|old| old.at(&pointer(field)) != value) {
            faults.invalid(field, value, "field is immutable");
        }
    }
    for (path, version) in parts(new, "subresources") {
        check_scale(version.at("/subresources/scale"), &path, faults);
    }
    for (path, version) in parts(new, "additionalPrinterColumns") {
        for (index, column) in version.items("/additionalPrinterColumns").iter().enumerate() {
            check_column(column, &format!("{path}[{index}]"), faults);
        }
    }
    for (path, version) in parts(new, "selectableFields") {
        for (index, field) in version.items("/selectableFields").iter().enumerate() {
            check_selectable(
                &field["jsonPath"],
                version.at(SCHEMA),
                &format!("{path}[{index}].jsonPath"),
                faults,
            );
        }
    }
    parts(new, "schema").iter().filter(|(_, version)| version.has(SCHEMA)).try_for_each(|(path, version)| {
        let (schema, path) = (version.at(SCHEMA), format!("{path}.openAPIV3Schema"));
        let keyword = NOT_WITH_STATUS.iter().find(|keyword| structural::is_set(&schema[keyword]));
        if let Some(keyword) = keyword.filter(|_| version.has("/subresources/status")) {
            faults.invalid(
                &path,
                schema,
                format_args!("{keyword} cannot be at the root with a status subresource"),
            );
        }
        structural::validate(schema, &path, faults)
    })
}

/// The versions, each with the path of its field `name`. The server reports a field that is the same in all
/// of them once, under the name that it had in `v1beta1`.
fn parts<'a>(definition: &'a Value, name: &str) -> Vec<(String, &'a Value)> {
    match definition.items("/spec/versions") {
        [first, others @ ..] if others.iter().all(|other| other[name] == first[name]) => {
            vec![(format!("spec.{}", if name == "schema" { "validation" } else { name }), first)]
        }
        versions => (0..).map(|index| format!("spec.versions[{index}].{name}")).zip(versions).collect(),
    }
}

fn check_choice(field: &str, value: &Value, choices: &[&str], faults: &mut Faults) {
    match value.text("") {
        "" => faults.required(field),
        text if choices.contains(&text) => {}
        _ => faults.unsupported(field, value, choices.iter().copied()),
    }
}

fn check_group(definition: &Value, faults: &mut Faults) {
    let (name, group) = (definition.at("/metadata/name"), definition.text("/spec/group"));
    if *name != format!("{}.{group}", definition.text("/spec/names/plural")) {
        faults.invalid("metadata.name", name, r#"must be spec.names.plural+"."+spec.group"#);
    }
    if group.is_empty() {
        faults.required("spec.group");
    } else if !is_subdomain(group) || !group.contains('.') {
        faults.invalid("spec.group", &group.into(), "should be a domain with at least one dot");
    }
    if [".k8s.io", ".kubernetes.io"].iter().any(|domain| format!(".{group}").ends_with(domain)) {
        let field = format!("metadata.annotations[{APPROVAL}]");
        match definition["metadata"]["annotations"][APPROVAL].text("") {
            "" => faults.add(&field, "Required value: a group of the Kubernetes project needs it"),
            text if text.starts_with("unapproved") || text.contains("://") => {}
            text => faults.invalid(&field, &text.into(), r#"must be a URL, or start with "unapproved""#),
        }
    }
}

fn check_identifier(field: &str, name: &str, faults: &mut Faults) {
    if !is_identifier(name) {
        faults.invalid(field, &name.into(), "must be a lowercase RFC 1035 label");
    }
}

fn check_names(names: &Value, faults: &mut Faults) {
    for name in ["plural", "singular", "kind", "listKind"] {
        let field = format!("spec.names.{name}");
        match names[name].text("") {
            "" => faults.required(&field),
            text if matches!(name, "kind" | "listKind") => {
                check_identifier(&field, &text.to_lowercase(), faults)
            }
            text => check_identifier(&field, text, faults),
        }
    }
    for list in ["shortNames", "categories"] {
        for (index, name) in names[list].texts("").iter().enumerate() {
            check_identifier(&format!("spec.names.{list}[{index}]"), name, faults);
        }
    }
    if names.has("/kind") && names["kind"] == names["listKind"] {
        faults.invalid("spec.names.listKind", &names["listKind"], "must differ from kind");
    }
}

fn check_versions(definition: &Value, faults: &mut Faults) {
    let versions = definition.items("/spec/versions");
    let names: HashSet<_> = versions.iter().map(|version| version.text("/name")).collect();
    for (index, version) in versions.iter().enumerate() {
        check_identifier(&format!("spec.versions[{index}].name"), version.text("/name"), faults);
        if !version.has(SCHEMA) {
            faults.required(&format!("spec.versions[{index}].schema.openAPIV3Schema"));
        }
    }
    if let Some(first) = versions.first() {
        check_identifier("spec.version", first.text("/name"), faults);
    }
    if names.len() < versions.len() {
        faults.add("spec.versions", "Invalid value: must contain unique version names");
    }
    if versions.iter().filter(|version| version["storage"] == true).count() != 1 {
        faults.add("spec.versions", "Invalid value: must have exactly one version marked as storage version");
    }
    for (index, stored) in definition.items("/status/storedVersions").iter().enumerate() {
        if !names.contains(stored.text("")) {
            faults.invalid(
                &format!("status.storedVersions[{index}]"),
                stored,
                "must appear in spec.versions",
            );
        }
    }
}

fn check_conversion(conversion: &Value, faults: &mut Faults) {
    check_choice("spec.conversion.strategy", &conversion["strategy"], &["None", "Webhook"], faults);
    for (name, reported) in
        [("clientConfig", "webhookClientConfig"), ("conversionReviewVersions", "conversionReviewVersions")]
    {
        let field = format!("spec.conversion.{reported}");
        match (conversion["strategy"] == "Webhook", conversion["webhook"][name].is_null()) {
            (true, true) => faults.required(&field),
            (false, false) => faults.forbidden(&field, "it is for the strategy Webhook"),
            _ => {}
        }
    }
}

fn check_scale(scale: &Value, path: &str, faults: &mut Faults) {
    for (name, starts, is_required) in SCALE_PATHS {
        let field = format!("{path}.scale.{name}");
        match scale[name].text("") {
            "" if is_required && scale.is_object() => faults.required(&field),
            text if text.is_empty() || starts.iter().any(|start| text.starts_with(start)) => {}
            _ => {
                faults.invalid(&field, &scale[name], format_args!("must start with {}", starts.join(" or ")))
            }
        }
    }
}

fn check_column(column: &Value, path: &str, faults: &mut Faults) {
    for (name, reported) in
        [("name", "name"), ("type", "type"), ("format", "format"), ("jsonPath", "JSONPath")]
    {
        let (field, text) = (format!("{path}.{reported}"), column[name].text(""));
        let rule = match name {
            "format" if text.is_empty() => continue,
            _ if text.is_empty() => {
                faults.required(&field);
                continue;
            }
            "type" if !COLUMN_TYPES.contains(&text) => format!("must be one of {}", COLUMN_TYPES.join(",")),
            "format" if !COLUMN_FORMATS.contains(&text) => {
                format!("must be one of {}", COLUMN_FORMATS.join(","))
            }
            "jsonPath" if !text.starts_with('.') => "must start with a dot".into(),
            _ => continue,
        };
        faults.invalid(&field, &column[name], rule);
    }
}

fn check_selectable(json_path: &Value, schema: &Value, field: &str, faults: &mut Faults) {
    let text = json_path.text("");
    let target =
        rules::follow(schema, "", text).filter(|_| !text.contains('[') && !text.starts_with(".metadata"));
    if text.is_empty() {
        faults.required(field);
    } else if !target
        .is_some_and(|(_, target)| matches!(target.text("/type"), "string" | "boolean" | "integer"))
    {
        faults.invalid(
            field,
            json_path,
            "must lead to a string, a boolean or an integer outside the metadata",
        );
    }
}
