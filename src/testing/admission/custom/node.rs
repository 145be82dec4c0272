//! A place in a custom object: its schema, its value, and the value that it had before.

use std::collections::HashMap;

use serde_json::Value;

use crate::testing::{
    custom::child,
    json::{Json, entries},
    schema::join,
};

/// The field of a fault that the server places nowhere.
pub const NO_FIELD: &str = "<nil>";

#[derive(Clone)]
pub struct Node<'a> {
    pub schema: &'a Value,
    pub value: &'a Value,
    /// `None` for a new value, and within any list whose items have no keys to be matched by.
    pub old: Option<&'a Value>,
    /// As in `spec.labels[app]`.
    pub path: String,
    /// As in `spec.labels.app`, which is how the faults of OpenAPI's own keywords are placed.
    pub dotted_path: String,
}

impl<'a> Node<'a> {
    pub fn root(schema: &'a Value, value: &'a Value, old: Option<&'a Value>) -> Self {
        Self { schema, value, old, path: String::new(), dotted_path: String::new() }
    }

    /// The fields or items that have a schema.
    pub fn children(&self) -> Vec<Self> {
        let fields = entries(self.value).map(|(name, value)| Self {
            schema: child(self.schema, name),
            value,
            old: self.old.and_then(|old| old.get(name)),
            path: match self.schema["properties"].get(name) {
                Some(_) => join(&self.path, name),
                None => format!("{}[{name}]", self.path),
            },
            dotted_path: join(&self.dotted_path, name),
        });
        let old_items = self.old.map(|old| by_key(self.schema, old)).unwrap_or_default();
        let items = self.value.items("").iter().enumerate().map(|(index, value)| Self {
            schema: &self.schema["items"],
            value,
            old: key(self.schema, value).and_then(|key| old_items.get(&key).copied()),
            path: format!("{}[{index}]", self.path),
            dotted_path: format!("{}[{index}]", self.dotted_path),
        });
        fields.chain(items).filter(|node| node.schema.is_object()).collect()
    }

    /// Calls `visit` on this node and on all below it.
    pub fn walk(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        self.children().iter().for_each(|child| child.walk(visit));
    }

    /// Ratcheting: an update may leave a value as it is, even if the schema no longer allows it.
    pub fn is_unchanged(&self) -> bool {
        self.old.is_some_and(|old| is_same(self.schema, old, self.value))
    }
}

/// Equality, but for the order of a list of type `map`.
fn is_same(schema: &Value, old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            let is_kept = |(name, new): (&String, _)| {
                old.get(name).is_some_and(|old| is_same(child(schema, name), old, new))
            };
            old.len() == new.len() && new.iter().all(is_kept)
        }
        (Value::Array(old_items), Value::Array(items)) if list_type(schema) == "map" => {
            let old = by_key(schema, old);
            let is_kept = |new| {
                let old = key(schema, new).and_then(|key| old.get(&key));
                old.is_some_and(|old| is_same(&schema["items"], old, new))
            };
            old_items.len() == items.len() && items.iter().all(is_kept)
        }
        _ => old == new,
    }
}

pub fn list_type(schema: &Value) -> &str {
    schema.text("/x-kubernetes-list-type")
}

pub fn list_keys(schema: &Value) -> impl Iterator<Item = &str> {
    schema.items("/x-kubernetes-list-map-keys").iter().filter_map(Value::as_str)
}

/// The key fields of an item in a list of type `map`, as JSON.
pub fn key(list: &Value, item: &Value) -> Option<String> {
    let fields = list_keys(list).filter_map(|name| Some((name, item.get(name)?.clone())));
    (list_type(list) == "map" && item.is_object()).then(|| Value::from_iter(fields).to_string())
}

/// Of two items with one key, the first.
fn by_key<'a>(schema: &Value, list: &'a Value) -> HashMap<String, &'a Value> {
    list.items("").iter().rev().filter_map(|item| Some((key(schema, item)?, item))).collect()
}

/// Whether the schema sets a boolean extension, such as `int-or-string`.
pub fn is_marked(schema: &Value, extension: &str) -> bool {
    schema[format!("x-kubernetes-{extension}")] == true
}

/// The field of a fault at `path`.
pub fn or_nowhere(path: &str) -> &str {
    if path.is_empty() { NO_FIELD } else { path }
}
