//! Lists of the types `set` and `map`, whose items must differ.

use std::collections::HashMap;

use super::node::{Node, key, list_type};
use crate::testing::{faults::Faults, json::Json};

pub fn validate(root: &Node, faults: &mut Faults) {
    root.walk(&mut |node| check(node, faults));
}

pub fn are_valid(root: &Node) -> bool {
    let mut faults = Faults::default();
    validate(root, &mut faults);
    faults.0.is_empty()
}

fn check(list: &Node, faults: &mut Faults) {
    let items = list.value.items("");
    let field = |index| format!("{}[{index}]", list.path);
    let identities: Vec<_> = match list_type(list.schema) {
        "set" => items.iter().map(ToString::to_string).collect(),
        "map" => match items.iter().enumerate().find(|(_, item)| !item.is_object() && !item.is_null()) {
            Some((index, item)) => return faults.invalid(&field(index), item, "must be an object"),
            None => items.iter().map(|item| key(list.schema, item).unwrap_or_else(|| "{}".into())).collect(),
        },
        _ => return,
    };
    let mut counts = HashMap::new();
    for (index, identity) in identities.iter().enumerate() {
        if *counts.entry(identity).and_modify(|count| *count += 1).or_insert(1) == 2 {
            faults.add(&field(index), format_args!("Duplicate value: {identity}"));
        }
    }
}
