//! Whole objects within a custom object: `x-kubernetes-embedded-resource`.

use serde_json::Value;

use super::{
    formats::is_identifier,
    node::{Node, is_marked},
};
use crate::{
    labels::{is_label_key, is_label_value},
    testing::{
        faults::Faults,
        json::{Json, entries},
        schema::join,
        validate::is_label,
    },
};

pub fn validate(root: &Node, faults: &mut Faults) {
    root.walk(&mut |node| {
        if is_marked(node.schema, "embedded-resource") && node.value.is_object() {
            check_type(node, faults);
            check_metadata(&node.value["metadata"], &join(&node.path, "metadata"), faults);
        }
    });
}

fn check_type(node: &Node, faults: &mut Faults) {
    let is_api_version: fn(&str) -> bool = |text| !text.is_empty() && text.matches('/').count() < 2;
    for (name, is_valid) in
        [("apiVersion", is_api_version), ("kind", |text| is_identifier(&text.to_lowercase()))]
    {
        let field = join(&node.path, name);
        match node.value.get(name) {
            None => faults.required(&field),
            Some(value) if is_valid(value.text("")) => {}
            Some(value) => faults.invalid(&field, value, format_args!("not a valid {name}")),
        }
    }
}

/// The name may be left out, and need only fit in a path.
fn check_metadata(metadata: &Value, path: &str, faults: &mut Faults) {
    let mut check = |field, text: &str, is_valid: bool| {
        if !is_valid {
            faults.invalid(&join(path, field), &text.into(), "not valid in an object's metadata");
        }
    };
    let [name, prefix, namespace] =
        ["/name", "/generateName", "/namespace"].map(|field| metadata.text(field));
    check("name", name, !name.contains(['/', '%']) && !matches!(name, "." | ".."));
    check("generateName", prefix, !prefix.contains(['/', '%']));
    check("namespace", namespace, namespace.is_empty() || is_label(namespace));
    for (key, value) in entries(&metadata["labels"]) {
        check("labels", key, is_label_key(key));
        check("labels", value.text(""), is_label_value(value.text("")));
    }
    for (key, _) in entries(&metadata["annotations"]) {
        check("annotations", key, is_label_key(&key.to_lowercase()));
    }
}
