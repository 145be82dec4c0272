//! What a definition's schema must be like: structural, within the supported keywords, and with valid defaults.

use serde_json::{Value, json};

use super::{
    embedded, keywords,
    node::{Node, is_marked, list_keys, list_type},
    pattern, rules,
};
use crate::testing::{
    decode,
    failure::Outcome,
    faults::Faults,
    json::{Json, entries},
};

const TYPES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];
const UNSUPPORTED: [&str; 6] =
    ["$ref", "additionalItems", "definitions", "dependencies", "id", "patternProperties"];
/// What says what a value is, and so may not be within `allOf`, `anyOf`, `oneOf` or `not`.
const STRUCTURE: [&str; 13] = [
    "additionalProperties",
    "default",
    "description",
    "nullable",
    "title",
    "type",
    "x-kubernetes-embedded-resource",
    "x-kubernetes-int-or-string",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    "x-kubernetes-preserve-unknown-fields",
    "x-kubernetes-validations",
];
/// An extension, its values, and the type that it is for.
const TOPOLOGIES: [(&str, &[&str], &str); 2] = [
    ("x-kubernetes-list-type", &["atomic", "set", "map"], "array"),
    ("x-kubernetes-map-type", &["atomic", "granular"], "object"),
];

/// A schema that is part of the structure.
struct Place<'a> {
    schema: &'a Value,
    path: String,
    is_root: bool,
    /// False within a list whose items have no keys.
    can_be_matched: bool,
}

pub fn validate(schema: &Value, path: &str, faults: &mut Faults) -> Outcome<()> {
    let mut places = Vec::new();
    collect(Place { schema, path: path.into(), is_root: true, can_be_matched: true }, &mut places);
    let before = faults.0.len();
    places.iter().for_each(|place| place.check_support(faults));
    if faults.0.len() > before {
        return Ok(());
    }
    for place in &places {
        place.check_type(faults);
        place.check_resource(faults);
        place.check_topology(faults);
        place.check_list_items(faults);
        // Only at the root does the server insist that alternatives name no undeclared field.
        let structure = if place.is_root { place.schema } else { &Value::Null };
        check_constraints(place.schema, &place.path, structure, &place.path, faults)?;
    }
    if faults.0.len() > before {
        return Ok(());
    }
    for place in &places {
        rules::validate_declared(place.schema, &place.path, place.is_root, place.can_be_matched, faults);
        place.check_default(faults)?;
    }
    Ok(())
}

fn collect<'a>(place: Place<'a>, all: &mut Vec<Place<'a>>) {
    for (step, schema) in children(place.schema) {
        let can_be_matched = place.can_be_matched && (step != "items" || list_type(place.schema) == "map");
        collect(Place { schema, path: place.field(&step), is_root: false, can_be_matched }, all);
    }
    all.push(place);
}

/// The schemas of fields, map values and items, each with its step in a fault's path.
fn children(schema: &Value) -> impl Iterator<Item = (String, &Value)> {
    let fields = entries(&schema["properties"]).map(|(name, field)| (format!("properties[{name}]"), field));
    let others = ["additionalProperties", "items"].map(|keyword| (keyword.to_owned(), &schema[keyword]));
    fields.chain(others).filter(|(_, schema)| schema.is_object())
}

pub fn is_set(value: &Value) -> bool {
    !value.is_null() && *value != false && *value != ""
}

impl Place<'_> {
    fn field(&self, name: &str) -> String {
        format!("{}.{name}", self.path)
    }

    /// The keyword must have this value.
    fn expect(&self, keyword: &str, expected: &str, why: &str, faults: &mut Faults) {
        match &self.schema[keyword] {
            value if !is_set(value) => {
                faults.add(&self.field(keyword), format_args!("Required value: must be {expected} {why}"))
            }
            value if value != expected => {
                faults.invalid(&self.field(keyword), value, format_args!("must be {expected} {why}"))
            }
            _ => {}
        }
    }

    fn check_support(&self, faults: &mut Faults) {
        for keyword in UNSUPPORTED.into_iter().filter(|keyword| is_set(&self.schema[keyword])) {
            faults.forbidden(&self.field(keyword), "not supported");
        }
        if self.schema["items"].is_array() {
            faults.forbidden(&self.field("items"), "must be one schema, not a list");
        }
        let keyword = "x-kubernetes-preserve-unknown-fields";
        if self.schema[keyword] == false {
            faults.invalid(&self.field(keyword), &false.into(), "must be true or left out");
        }
    }

    fn check_type(&self, faults: &mut Faults) {
        let schema = self.schema;
        let (type_, is_open) = (schema.text("/type"), is_marked(schema, "preserve-unknown-fields"));
        if is_marked(schema, "embedded-resource") {
            self.expect("type", "object", "for an embedded resource", faults);
        } else if type_.is_empty() && !is_open && !is_marked(schema, "int-or-string") {
            faults.add(&self.field("type"), "Required value: must not be empty in a structural schema");
        } else if self.is_root && !type_.is_empty() {
            self.expect("type", "object", "at the root", faults);
        }
        if !type_.is_empty() && !TYPES.contains(&type_) {
            faults.unsupported(&self.field("type"), &schema["type"], TYPES);
        }
        if type_ == "array" && !schema.has("/items") {
            faults.required(&self.field("items"));
        }
        if is_marked(schema, "int-or-string") && is_open {
            let field = self.field("x-kubernetes-preserve-unknown-fields");
            faults.invalid(&field, &true.into(), "cannot go with x-kubernetes-int-or-string");
        }
        if schema.has("/properties")
            && schema.get("additionalProperties").is_some_and(|others| *others != true)
        {
            faults.forbidden(&self.field("additionalProperties"), "cannot go with properties");
        }
    }

    /// The root and an embedded resource have the fields of any object.
    fn check_resource(&self, faults: &mut Faults) {
        let (schema, is_embedded) = (self.schema, is_marked(self.schema, "embedded-resource"));
        if !self.is_root && !is_embedded {
            return;
        }
        if schema.has("/additionalProperties") {
            faults.forbidden(&self.field("additionalProperties"), "a resource is not a map");
        }
        if is_embedded && !schema.has("/properties") && !is_marked(schema, "preserve-unknown-fields") {
            faults.required(&self.field("properties"));
        }
        for (name, expected) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
            if let Some(field) = schema["properties"].get(name).filter(|field| field["type"] != expected) {
                let path = self.field(&format!("properties[{name}].type"));
                faults.invalid(&path, &field["type"], format_args!("must be {expected}"));
            }
        }
        if !self.is_root {
            return;
        }
        if schema["nullable"] == true {
            faults.forbidden(&self.field("nullable"), "the root cannot be null");
        }
        let metadata = schema.at("/properties/metadata");
        for (name, _) in entries(&metadata["properties"]).filter(|(_, field)| field.has("/default")) {
            let field = self.field(&format!("properties[metadata].properties[{name}].default"));
            faults.forbidden(&field, "an object's own metadata has no defaults");
        }
        if entries(metadata)
            .any(|(keyword, _)| !matches!(keyword.as_str(), "type" | "properties" | "default"))
            || entries(&metadata["properties"]).any(|(name, _)| name != "name" && name != "generateName")
        {
            faults.forbidden(
                &self.field("properties[metadata]"),
                "only name and generateName may be specified",
            );
        }
    }

    fn check_topology(&self, faults: &mut Faults) {
        for (keyword, choices, type_) in TOPOLOGIES {
            let Some(choice) = self.schema[keyword].as_str() else { continue };
            self.expect("type", type_, &format!("with {keyword}"), faults);
            if !choices.contains(&choice) {
                faults.unsupported(&self.field(keyword), &choice.into(), choices.iter().copied());
            }
        }
        if list_keys(self.schema).next().is_some() {
            self.expect("x-kubernetes-list-type", "map", "with x-kubernetes-list-map-keys", faults);
        } else if list_type(self.schema) == "map" {
            faults.required(&self.field("x-kubernetes-list-map-keys"));
        }
    }

    fn check_list_items(&self, faults: &mut Faults) {
        let (list_type, items) = (list_type(self.schema), &self.schema["items"]);
        let field = |name: &str| self.field(&format!("items.{name}"));
        match (list_type, items.text("/type")) {
            _ if !items.is_object() => {}
            ("set", "object") if items["x-kubernetes-map-type"] != "atomic" => {
                faults.add(&field("x-kubernetes-map-type"), "Invalid value: must be atomic in a set");
            }
            ("set", "array") if !matches!(self::list_type(items), "" | "atomic") => {
                faults.add(&field("x-kubernetes-list-type"), "Invalid value: must be atomic in a set");
            }
            ("map", "object") => list_keys(self.schema).for_each(|name| self.check_list_key(name, faults)),
            ("map", _) => {
                faults.invalid(&field("type"), &items["type"], "must be object in a list of type map")
            }
            _ => {}
        }
        if matches!(list_type, "set" | "map") && items["nullable"] == true {
            faults.forbidden(&field("nullable"), "an item of a set or a map cannot be null");
        }
    }

    fn check_list_key(&self, name: &str, faults: &mut Faults) {
        let items = &self.schema["items"];
        let Some(key) = items["properties"].get(name) else {
            return faults.invalid(
                &self.field("x-kubernetes-list-map-keys"),
                &name.into(),
                "not a field of the items",
            );
        };
        let field = |keyword| self.field(&format!("items.properties[{name}].{keyword}"));
        if matches!(key.text("/type"), "array" | "object") {
            faults.invalid(&field("type"), &key["type"], "a key must be a scalar");
        }
        if !key.has("/default") && !items.items("/required").iter().any(|required| required == name) {
            faults.add(&field("default"), "Required value: a key must be required or have a default");
        }
        if key["nullable"] == true {
            faults.forbidden(&field("nullable"), "a key cannot be null");
        }
    }

    fn check_default(&self, faults: &mut Faults) -> Outcome<()> {
        let Some(default) = self.schema.get("default") else { return Ok(()) };
        let path = self.field("default");
        if decode::has_unknown_fields(self.schema, default) {
            faults.invalid(&path, default, "must not have unknown fields");
        }
        let node = Node { path: path.clone(), dotted_path: path, ..Node::root(self.schema, default, None) };
        embedded::validate(&node, faults);
        keywords::validate(&node, faults)?;
        rules::validate_default(&node, faults);
        Ok(())
    }
}

/// Checks `schema`, and the alternatives within it. Their fields must be in `structure`, unless it is null.
fn check_constraints(
    schema: &Value,
    path: &str,
    structure: &Value,
    structure_path: &str,
    faults: &mut Faults,
) -> Outcome<()> {
    if let Err(why) = pattern::compile(schema.text("/pattern"))? {
        let rule = format!("must be a valid regular expression: {why}");
        faults.invalid(&format!("{path}.pattern"), &schema["pattern"], rule);
    }
    if schema["uniqueItems"] == true {
        faults.forbidden(&format!("{path}.uniqueItems"), "use x-kubernetes-list-type: set");
    }
    // The one place where a type may be given among alternatives.
    let is_int_or_string = schema["anyOf"] == json!([{"type": "integer"}, {"type": "string"}]);
    let keywords =
        ["allOf", "anyOf", "oneOf"].into_iter().filter(|keyword| *keyword != "anyOf" || !is_int_or_string);
    let listed = keywords.flat_map(|keyword| {
        let alternatives = schema[keyword].items("").iter().enumerate();
        alternatives.map(move |(index, alternative)| (format!("{path}.{keyword}[{index}]"), alternative))
    });
    listed.chain(schema.get("not").map(|not| (format!("{path}.not"), not))).try_for_each(
        |(path, alternative)| check_alternative(alternative, &path, structure, structure_path, faults),
    )
}

fn check_alternative(
    schema: &Value,
    path: &str,
    structure: &Value,
    structure_path: &str,
    faults: &mut Faults,
) -> Outcome<()> {
    let is_given =
        |keyword: &&str| is_set(&schema[keyword]) || (*keyword == "default" && schema.has("/default"));
    for keyword in STRUCTURE.into_iter().filter(is_given) {
        faults
            .forbidden(&format!("{path}.{keyword}"), "must be left out here for the schema to be structural");
    }
    check_constraints(schema, path, structure, structure_path, faults)?;
    let fields = entries(&schema["properties"])
        .map(|(name, field)| (format!("properties[{name}]"), field, &structure["properties"][name]));
    let items = schema.get("items").map(|items| ("items".into(), items, &structure["items"]));
    for (step, child, declared) in fields.chain(items) {
        let (path, declared_path) = (format!("{path}.{step}"), format!("{structure_path}.{step}"));
        if declared.is_null() && !structure.is_null() {
            faults.add(&declared_path, format_args!("Required value: because it is defined in {path}"));
        }
        check_alternative(child, &path, declared, &declared_path, faults)?;
    }
    Ok(())
}
