//! Custom resource definitions themselves.

use kubernetes::{Value, json};

use super::custom::{DEFINITIONS, definition, faults, object};
use crate::suite::{wire::*, *};

const ROOT: &str = "spec.validation.openAPIV3Schema";

/// Tries the definition that `make` gives for each case. In the faults expected, `$` stands for `prefix`.
fn check<T: std::fmt::Debug>(prefix: &str, cases: &[(T, &str)], make: impl Fn(&Subject, &T) -> Value) {
    let subject = Subject::new();
    let definitions = subject.at(DEFINITIONS).with("dryRun", "All");
    let wrong = cases.iter().filter_map(|(case, expected)| {
        let actual = faults(definitions.create(make(&subject, case))).replace(prefix, "$");
        (actual != *expected).then(|| format!("{case:?}: {actual:?}, not {expected:?}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn a_definition_gets_its_defaults() {
    let subject = Subject::new();
    let created =
        subject.at(DEFINITIONS).with("dryRun", "All").create(definition(&subject, object(json!({})))).ok();
    assert_eq!(created["spec"]["conversion"], json!({"strategy": "None"}));
    let names =
        json!({"kind": "Widget", "listKind": "WidgetList", "plural": "widgets", "singular": "widget"});
    assert_eq!(created["spec"]["names"], names);
}

#[test]
fn the_root_of_a_schema_is_an_object_with_the_usual_metadata() {
    let cases = [
        (json!({}), "Required $.type"),
        (json!({"type": "string"}), "Invalid $.type"),
        (json!({"type": "object", "nullable": true}), "Forbidden $.nullable, Invalid $"),
        (
            json!({"type": "object", "additionalProperties": {"type": "string"}}),
            "Forbidden $.additionalProperties, Invalid $",
        ),
        (json!({"type": "object", "oneOf": [{"required": ["a"]}]}), "Invalid $"),
        (json!({"type": "object", "not": {"properties": {"a": {}}}}), "Invalid $, Required $.properties[a]"),
        (json!({"type": "object", "minProperties": 1}), "Invalid $"),
        (
            object(json!({"metadata": object(json!({"name": {"type": "string", "default": "a"}}))})),
            "Forbidden $.properties[metadata].properties[name].default",
        ),
        (object(json!({"kind": {"type": "integer"}})), "Invalid $.properties[kind].type"),
        (object(json!({"metadata": object(json!({"name": {"type": "string", "maxLength": 9}}))})), ""),
        (
            object(json!({"metadata": object(json!({"labels": {"type": "object"}}))})),
            "Forbidden $.properties[metadata]",
        ),
        (
            object(json!({"metadata": {"type": "object", "description": "a"}})),
            "Forbidden $.properties[metadata]",
        ),
    ];
    check(ROOT, &cases, |subject, schema| definition(subject, schema.clone()));
}

#[test]
fn a_schema_must_be_structural() {
    let text = json!({"type": "string"});
    let keyed = |items: Value| json!({"type": "array", "items": items, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"]});
    let ruled = |rule: Value| json!({"type": "object", "properties": {"a": text}, "x-kubernetes-validations": [rule]});
    let int_or_string = json!([{"type": "integer"}, {"type": "string"}]);
    let cases = [
        (json!({}), "Required $.type"),
        (json!({"x-kubernetes-preserve-unknown-fields": true}), ""),
        (
            json!({"type": "object", "x-kubernetes-preserve-unknown-fields": false}),
            "Invalid $.x-kubernetes-preserve-unknown-fields",
        ),
        (json!({"type": "int"}), "NotSupported $.type"),
        (json!({"type": "array"}), "Required $.items"),
        (json!({"type": "array", "items": {}}), "Required $.items.type"),
        (json!({"type": "array", "items": [text]}), "Forbidden $.items"),
        (json!({"type": "array", "items": text, "uniqueItems": true}), "Forbidden $.uniqueItems"),
        (json!({"$ref": "#/definitions/a"}), "Forbidden $.$ref"),
        (json!({"type": "object", "patternProperties": {"a": text}}), "Forbidden $.patternProperties"),
        (
            json!({"type": "object", "properties": {"a": text}, "additionalProperties": false}),
            "Forbidden $.additionalProperties",
        ),
        (json!({"type": "object", "properties": {"a": text}, "additionalProperties": true}), ""),
        (json!({"type": "object", "additionalProperties": {}}), "Required $.additionalProperties.type"),
        (json!({"type": "string", "pattern": "(?!a)"}), "Invalid $.pattern"),
        (json!({"type": "string", "pattern": "a++"}), "Invalid $.pattern"),
        (json!({"type": "string", "pattern": "a{1001}"}), "Invalid $.pattern"),
        (json!({"type": "string", "pattern": r"\u0041"}), "Invalid $.pattern"),
        (json!({"x-kubernetes-int-or-string": true, "anyOf": int_or_string}), ""),
        (json!({"x-kubernetes-int-or-string": true, "allOf": [{"anyOf": int_or_string}]}), ""),
        (json!({"type": "boolean", "oneOf": [{"default": false}]}), "Forbidden $.oneOf[0].default"),
        (
            json!({"x-kubernetes-preserve-unknown-fields": true, "x-kubernetes-validations": [{"rule": "true"}]}),
            "InternalError $.x-kubernetes-validations",
        ),
        (json!({"type": "string", "oneOf": [text]}), "Forbidden $.oneOf[0].type"),
        (
            json!({"type": "string", "not": {"description": "a", "nullable": true}}),
            "Forbidden $.not.description, Forbidden $.not.nullable",
        ),
        (json!({"type": "object", "anyOf": [{"properties": {"a": {"minimum": 1}}}]}), ""),
        (json!({"type": "object", "x-kubernetes-embedded-resource": true}), "Required $.properties"),
        (json!({"type": "string", "x-kubernetes-list-type": "set"}), "Invalid $.type"),
        (json!({"type": "object", "x-kubernetes-map-type": "set"}), "NotSupported $.x-kubernetes-map-type"),
        (
            json!({"type": "array", "items": {"type": "object"}, "x-kubernetes-list-type": "set"}),
            "Invalid $.items.x-kubernetes-map-type",
        ),
        (
            json!({"type": "array", "items": {"type": "object"}, "x-kubernetes-list-type": "map"}),
            "Required $.x-kubernetes-list-map-keys",
        ),
        (keyed(text.clone()), "Invalid $.items.type"),
        (keyed(object(json!({"b": text}))), "Invalid $.x-kubernetes-list-map-keys"),
        (keyed(object(json!({"a": text}))), "Required $.items.properties[a].default"),
        (
            keyed(object(json!({"a": {"type": "string", "default": "", "nullable": true}}))),
            "Forbidden $.items.properties[a].nullable",
        ),
        (json!({"type": "string", "default": 1}), "TypeInvalid $.default"),
        (json!({"type": "string", "enum": ["a"], "default": "b"}), "NotSupported $.default"),
        (json!({"type": "object", "default": {"a": 1}}), "Invalid $.default"),
        (
            json!({"type": "object", "default": {}, "required": ["a"], "properties": {"a": text}}),
            "Required $.default.a",
        ),
        (ruled(json!({"rule": " "})), "Required $.x-kubernetes-validations[0].rule"),
        (ruled(json!({"rule": "true", "message": "a\nb"})), "Invalid $.x-kubernetes-validations[0].message"),
        (ruled(json!({"rule": "true &&\ntrue"})), "Required $.x-kubernetes-validations[0].message"),
        (
            ruled(json!({"rule": "true", "reason": "Bad"})),
            "NotSupported $.x-kubernetes-validations[0].reason",
        ),
        (
            ruled(json!({"rule": "true", "fieldPath": ".b"})),
            "Invalid $.x-kubernetes-validations[0].fieldPath",
        ),
        (
            ruled(json!({"rule": "'oldSelf' != ''", "optionalOldSelf": true})),
            "Invalid $.x-kubernetes-validations[0].optionalOldSelf",
        ),
        (
            json!({"type": "array", "maxItems": 1, "items": ruled(json!({"rule": "self == oldSelf"}))}),
            "Invalid $.items.x-kubernetes-validations[0].rule",
        ),
    ];
    let prefix = format!("{ROOT}.properties[spec]");
    check(&prefix, &cases, |subject, spec| definition(subject, object(json!({"spec": spec}))));
}

#[test]
fn what_surrounds_the_schema_is_checked() {
    let other = |schema: Value| json!({"name": "v2", "served": true, "storage": false, "schema": {"openAPIV3Schema": schema}});
    let cases = [
        (("/scope", json!("Global")), "NotSupported $scope"),
        (
            ("/names/kind", json!("My Widget")),
            "Invalid $names.kind, Invalid $names.listKind, Invalid $names.singular",
        ),
        (("/names/plural", json!("gadgets")), "Invalid metadata.name"),
        (("/names/shortNames", json!(["W"])), "Invalid $names.shortNames[0]"),
        (("/preserveUnknownFields", json!(true)), "Invalid $preserveUnknownFields"),
        (
            ("/conversion", json!({"strategy": "Webhook"})),
            "Required $conversion.conversionReviewVersions, Required $conversion.webhookClientConfig",
        ),
        (("/versions/0/name", json!("V1")), "Invalid $version, Invalid $versions[0].name"),
        (("/versions/0/schema", json!(null)), "Required $versions[0].schema.openAPIV3Schema"),
        (("/versions/1", other(json!({}))), "Required $versions[1].schema.openAPIV3Schema.type"),
        (
            ("/versions/0/subresources/scale", json!({"specReplicasPath": "spec.size"})),
            "Invalid $subresources.scale.specReplicasPath, Required $subresources.scale.statusReplicasPath",
        ),
        (
            ("/versions/0/additionalPrinterColumns", json!([{"name": "A", "type": "text", "jsonPath": "a"}])),
            "Invalid $additionalPrinterColumns[0].JSONPath, Invalid $additionalPrinterColumns[0].type",
        ),
        (
            ("/versions/0/selectableFields", json!([{"jsonPath": ".spec"}])),
            "Invalid $selectableFields[0].jsonPath",
        ),
    ];
    check("spec.", &cases, |subject, (pointer, value)| {
        let mut definition = definition(subject, object(json!({"spec": {"type": "object"}})));
        let (parent, name) = pointer.rsplit_once('/').unwrap();
        match definition["spec"].pointer_mut(parent).unwrap() {
            Value::Array(items) => items.push(value.clone()),
            parent => parent[name] = value.clone(),
        }
        definition
    });
}

#[test]
fn a_definition_keeps_its_scope_and_its_stored_versions() {
    let subject = Subject::new();
    let definitions = subject.at(DEFINITIONS);
    let mut created = definitions.create(definition(&subject, object(json!({})))).ok();
    let name = created["metadata"]["name"].as_str().unwrap().to_owned();
    let widgets = subject.collection(&format!("{}.example.com/v1", subject.namespace), "widgets");
    eventually(|| (widgets.list().code == 200).then_some(()));

    let patch = |spec| faults(definitions.patch(&name, MERGE, json!({"spec": spec})));
    assert_eq!(patch(json!({"scope": "Cluster"})), "Invalid spec.scope");
    created["spec"]["versions"][0]["name"] = json!("v2");
    assert_eq!(patch(created["spec"].take()), "Invalid status.storedVersions[0]");
}
