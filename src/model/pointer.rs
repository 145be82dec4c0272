//! Reading and changing JSON by pointer, whatever shape it turns out to have.

use serde_json::{Map, Value};

pub trait Json {
    /// Null if absent.
    fn at(&self, pointer: &str) -> &Value;

    /// Sets a field, creating the objects above it, or removes it if `value` is null.
    fn set(&mut self, pointer: &str, value: impl Into<Value>);

    /// Empty if absent.
    fn text(&self, pointer: &str) -> &str {
        self.at(pointer).as_str().unwrap_or_default()
    }

    /// Zero if absent.
    fn number(&self, pointer: &str) -> i64 {
        self.at(pointer).as_i64().unwrap_or_default()
    }

    /// Empty if absent.
    fn items(&self, pointer: &str) -> &[Value] {
        self.at(pointer).as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, pointer: &str) -> Vec<String> {
        self.items(pointer).iter().filter_map(Value::as_str).map(String::from).collect()
    }

    fn has(&self, pointer: &str) -> bool {
        !self.at(pointer).is_null()
    }

    fn remove(&mut self, pointer: &str) {
        self.set(pointer, Value::Null);
    }

    /// Makes a field what it is in `source`.
    fn copy(&mut self, pointer: &str, source: &Value) {
        self.set(pointer, source.at(pointer).clone());
    }

    /// Sets a list, or removes it if it is empty.
    #[cfg(feature = "testing")]
    fn set_items(&mut self, pointer: &str, items: Vec<Value>) {
        self.set(pointer, (!items.is_empty()).then_some(items));
    }

    /// Keeps some items of a list, and removes the list if that is none.
    #[cfg(feature = "testing")]
    fn retain(&mut self, pointer: &str, keeps: impl Fn(&Value) -> bool) {
        self.set_items(pointer, self.items(pointer).iter().filter(|item| keeps(item)).cloned().collect());
    }
}

impl Json for Value {
    fn at(&self, pointer: &str) -> &Value {
        self.pointer(pointer).unwrap_or(&Value::Null)
    }

    fn set(&mut self, pointer: &str, value: impl Into<Value>) {
        let value = value.into();
        let Some((parent, key)) = pointer.rsplit_once('/') else { return };
        if !value.is_null() {
            let step = |node, key| fields(node).entry(key).or_insert(Value::Null);
            fields(parent.split('/').skip(1).fold(self, step)).insert(key.replace("~1", "/"), value);
        } else if let Some(Value::Object(fields)) = self.pointer_mut(parent) {
            fields.remove(&key.replace("~1", "/"));
        }
    }
}

/// The fields of `value`, which becomes an empty object if it is anything else.
pub fn fields(value: &mut Value) -> &mut Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        _ => {
            *value = Map::new().into();
            fields(value)
        }
    }
}

/// The fields of `value`, or none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// The condition of this type in an object's status. Null if absent.
pub fn condition_of<'a>(object: &'a Value, type_: &str) -> &'a Value {
    object.items("/status/conditions").iter().find(|it| it["type"] == type_).unwrap_or(&Value::Null)
}

/// The reference to the object's controller. Null if it has none.
pub fn controller_of(object: &Value) -> &Value {
    let mut owners = object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    owners.find(|it| it["controller"] == true).unwrap_or(&Value::Null)
}

/// Those of a pod's init containers, and then the others.
pub fn container_statuses(pod: &Value) -> impl Iterator<Item = &Value> {
    pod.items("/status/initContainerStatuses").iter().chain(pod.items("/status/containerStatuses"))
}
