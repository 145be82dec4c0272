//! How server-side apply sees a value: as one whole, or as fields or items that merge one by one.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::{
    custom,
    generated::V1ObjectMeta,
    json::Json,
    kinds::Fields,
    schema::{Marker, Strategy, Type},
};

#[derive(Clone, Copy)]
pub enum Shape<'a> {
    /// A built-in field by its list or map type.
    BuiltIn(Type, Option<Marker>),
    /// A built-in field by its patch strategy, which is what a fake without admission goes by.
    Strategic(Type, Strategy),
    CustomRoot(&'a Value),
    Custom(&'a Value),
}

impl<'a> Shape<'a> {
    pub fn of(fields: &'a Fields) -> Self {
        match fields {
            Fields::BuiltIn(schema) => Self::BuiltIn(Type::Model(schema), None),
            Fields::Custom(version) => Self::CustomRoot(version.at(custom::SCHEMA)),
        }
    }

    pub fn strategic(fields: &'a Fields) -> Self {
        match Self::of(fields) {
            Self::BuiltIn(ty, _) => Self::Strategic(ty, Strategy::Plain),
            custom => custom,
        }
    }

    pub fn child(self, name: &str) -> Self {
        match self {
            Self::BuiltIn(ty @ Type::Model(schema), _) => {
                Self::BuiltIn(ty.child(name).0, schema.topology(name))
            }
            Self::BuiltIn(ty, _) => Self::BuiltIn(ty.child(name).0, None),
            Self::Strategic(ty, _) => {
                let (ty, strategy) = ty.child(name);
                Self::Strategic(ty, strategy)
            }
            Self::CustomRoot(_) if name == "metadata" => Self::BuiltIn(Type::Model(&V1ObjectMeta), None),
            Self::CustomRoot(schema) | Self::Custom(schema) => Self::Custom(custom::child(schema, name)),
        }
    }

    pub fn item(self) -> Self {
        match self {
            Self::BuiltIn(ty, _) => Self::BuiltIn(ty.item(), None),
            Self::Strategic(ty, _) => Self::Strategic(ty.item(), Strategy::Plain),
            Self::CustomRoot(schema) | Self::Custom(schema) => Self::Custom(&schema["items"]),
        }
    }

    /// Whether `name` is a field that the schema declares, and not a key of a map.
    pub fn declares(self, name: &str) -> bool {
        match self {
            Self::BuiltIn(ty, _) | Self::Strategic(ty, _) => matches!(ty, Type::Model(_)),
            Self::CustomRoot(_) if name == "metadata" => true,
            Self::CustomRoot(schema) | Self::Custom(schema) => schema["properties"].get(name).is_some(),
        }
    }

    /// Whether an object is replaced as a whole.
    pub fn is_atomic(self) -> bool {
        match self {
            Self::BuiltIn(_, Some(marker)) => matches!(marker, Marker::Atomic(_)),
            Self::BuiltIn(Type::Model(schema), None) => schema.2.contains(&Marker::AtomicModel),
            Self::BuiltIn(Type::Json, None) => true,
            Self::Strategic(Type::Model(schema), _) => schema.0 == "V1LabelSelector",
            Self::Custom(schema) => schema["x-kubernetes-map-type"] == "atomic",
            _ => false,
        }
    }

    /// Whether the items of a list merge one by one.
    pub fn is_keyed(self) -> bool {
        match self {
            Self::BuiltIn(_, marker) => matches!(marker, Some(Marker::ListMap(..) | Marker::ListSet(_))),
            Self::Strategic(_, strategy) => matches!(strategy, Strategy::MergeBy(_) | Strategy::MergeValues),
            Self::CustomRoot(schema) | Self::Custom(schema) => {
                matches!(schema.text("/x-kubernetes-list-type"), "map" | "set")
            }
        }
    }

    /// What identifies an item of a keyed list, as `managedFields` spells it.
    pub fn id(self, item: &Value) -> String {
        let keys = match self {
            Self::BuiltIn(_, Some(Marker::ListMap(_, keys))) => keys.to_vec(),
            // Unlike a strategic merge, an apply tells ports apart by their protocol too.
            Self::Strategic(_, Strategy::MergeBy(key @ ("port" | "containerPort"))) => vec![key, "protocol"],
            Self::Strategic(_, Strategy::MergeBy(key)) => vec![key],
            Self::Custom(schema) if schema["x-kubernetes-list-type"] == "map" => {
                schema.items("/x-kubernetes-list-map-keys").iter().map(|key| key.text("")).collect()
            }
            _ => return format!("v:{item}"),
        };
        let default = |key| match self.item().child(key) {
            Self::Custom(schema) => schema.get("default").cloned(),
            _ => (key == "protocol").then(|| "TCP".into()),
        };
        let values: BTreeMap<_, _> = keys
            .into_iter()
            .filter_map(|key| Some((key, item.get(key).cloned().or_else(|| default(key))?)))
            .collect();
        format!("k:{}", Value::from_iter(values))
    }

    pub fn by_id(self, list: &Value) -> HashMap<String, &Value> {
        list.items("").iter().map(|item| (self.id(item), item)).collect()
    }

    /// The fields or items that have owners of their own, each with its step in a path. None for a leaf.
    pub fn parts(self, value: &Value) -> Vec<(String, &Value)> {
        match value {
            Value::Object(fields) if !self.is_atomic() => {
                fields.iter().map(|(name, field)| (format!("f:{name}"), field)).collect()
            }
            Value::Array(items) if self.is_keyed() => {
                items.iter().map(|item| (self.id(item), item)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The shape of one of the [`parts`](Self::parts).
    pub fn part(self, step: &str) -> Self {
        step.strip_prefix("f:").map_or_else(|| self.item(), |name| self.child(name))
    }
}
