//! A model's schema, as a definition would have it. It comes from the model's own table, so it costs a build
//! nothing more.

use serde_json::{Map, Value, json};

use super::reflect::{Mark, Node, Record, Schema, Slot};

const QUANTITY: &str = r"^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$";

pub fn openapi_schema<T: Node>() -> Map<String, Value> {
    match schema(T::default().slot(), &mut Vec::new()) {
        Value::Object(schema) => schema,
        _ => Map::new(),
    }
}

/// `outer` names the models that hold the slot.
fn schema(slot: Slot<'_>, outer: &mut Vec<&'static Schema>) -> Value {
    let int_or_string = || json!([{"type": "integer"}, {"type": "string"}]);
    match slot {
        Slot::Text(_) => json!({"type": "string"}),
        Slot::Int32(_) => json!({"type": "integer", "format": "int32"}),
        Slot::Int64(_) => json!({"type": "integer", "format": "int64"}),
        Slot::Double(_) => json!({"type": "number"}),
        Slot::Bool(_) => json!({"type": "boolean"}),
        Slot::Time(_) => json!({"type": "string", "format": "date-time"}),
        Slot::Bytes(_) => json!({"type": "string", "format": "byte"}),
        Slot::IntOrString(_) => json!({"anyOf": int_or_string(), "x-kubernetes-int-or-string": true}),
        Slot::Quantity(_) => {
            json!({"anyOf": int_or_string(), "x-kubernetes-int-or-string": true, "pattern": QUANTITY})
        }
        Slot::Json(_) | Slot::RawJson(_) => {
            json!({"x-kubernetes-preserve-unknown-fields": true, "nullable": false})
        }
        Slot::Sequence(items) => json!({"type": "array", "items": item_schema(items.append(1), outer)}),
        Slot::Dictionary(map) => {
            json!({"type": "object", "additionalProperties": item_schema(map.put(""), outer)})
        }
        Slot::Record(record, model) => record_schema(record, model, outer),
    }
}

/// In a field `null` is absent, but in a list or a map of any values it is one of them.
fn item_schema(slot: Slot<'_>, outer: &mut Vec<&'static Schema>) -> Value {
    let mut schema = schema(slot, outer);
    if let Some(nullable) = schema.get_mut("nullable") {
        *nullable = true.into();
    }
    schema
}

fn record_schema(record: &mut dyn Record, model: &'static Schema, outer: &mut Vec<&'static Schema>) -> Value {
    // A definition cannot refer to itself. `V1JSONSchemaProps` does.
    let is_repeated =
        outer.iter().any(|other| (other.name, other.is_custom) == (model.name, model.is_custom));
    if is_repeated {
        return json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    }
    outer.push(model);
    let mut properties = Map::new();
    for (key, declared) in model.keyed() {
        let Ok(field) = record.field_mut(key) else { continue };
        let mut property = schema(field.slot(), outer);
        if declared.has(Mark::Nullable) {
            property["nullable"] = true.into();
        }
        properties.insert(declared.wire.into(), property);
    }
    outer.pop();
    json!({"type": "object", "properties": properties})
}
