//! One level of a structural schema, and how it is written.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

pub const RULES: &str = "x-kubernetes-validations";
pub const LIST_TYPE: &str = "x-kubernetes-list-type";
pub const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const KEEPS_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Type {
    #[default]
    Any,
    /// Nothing but `null`.
    Null,
    Boolean,
    Integer,
    Number,
    String,
    IntOrString,
    Array,
    Object,
}

impl Type {
    const NAMES: [(Self, &str); 7] = [
        (Self::Null, "null"),
        (Self::Boolean, "boolean"),
        (Self::Integer, "integer"),
        (Self::Number, "number"),
        (Self::String, "string"),
        (Self::Array, "array"),
        (Self::Object, "object"),
    ];

    pub fn named(name: &str) -> Self {
        Self::NAMES.iter().find(|it| it.1 == name).map_or(Self::Any, |it| it.0)
    }

    /// The narrowest type that holds both. Whether it holds `null` is told apart.
    pub fn or(self, other: Self) -> Self {
        use Type::*;
        match (self, other) {
            (Null, ty) | (ty, Null) => ty,
            _ if self == other => self,
            (Integer | Number, Integer | Number) => Number,
            (Integer | String | IntOrString, Integer | String | IntOrString) => IntOrString,
            _ => Any,
        }
    }

    pub fn is_scalar(self) -> bool {
        !matches!(self, Self::Any | Self::Null | Self::Array | Self::Object)
    }
}

/// The server prunes and defaults by the first part alone, so every field must be declared there.
#[derive(Clone, Default, PartialEq)]
pub struct Node {
    pub ty: Type,
    pub is_nullable: bool,
    pub properties: BTreeMap<String, Node>,
    pub items: Option<Box<Node>>,
    /// Those of a map.
    pub values: Option<Box<Node>>,
    /// Whether undeclared fields are kept.
    pub is_open: bool,
    /// Whether undeclared fields are a mistake.
    pub is_closed: bool,
    /// `default`, `description` and the `x-kubernetes-` keywords that have no field here.
    pub annotations: Map<String, Value>,
    /// The doc comments of an enum's variants.
    pub variants: Vec<String>,
    pub rules: Vec<Value>,

    pub required: BTreeSet<String>,
    /// `enum`, `minimum`, `pattern` and the like.
    pub checks: Map<String, Value>,
    /// Each is an object with one `oneOf`, `anyOf`, `not` or check, which may say nothing of types.
    pub junctors: Vec<Value>,
}

impl Node {
    pub fn any() -> Self {
        Self { is_nullable: true, is_open: true, ..Self::default() }
    }

    /// What both allow. The annotations of `self` come first, as a field's do before its type's.
    pub fn and(mut self, other: Self) -> Self {
        let both = |left: Option<Box<Self>>, right: Option<Box<Self>>| match (left, right) {
            (Some(left), Some(right)) => Some(Box::new(left.and(*right))),
            (left, right) => left.or(right),
        };
        if self.ty == Type::Any || (self.ty.or(other.ty) == self.ty && other.ty != Type::Null) {
            self.ty = other.ty;
        }
        self.is_nullable &= other.is_nullable;
        self.is_open |= other.is_open;
        self.is_closed |= other.is_closed;
        self.items = both(self.items, other.items);
        self.values = both(self.values, other.values);
        for (name, theirs) in other.properties {
            let ours =
                self.properties.remove(&name).unwrap_or_else(|| Self { is_open: false, ..Self::any() });
            self.properties.insert(name, ours.and(theirs));
        }
        for (keyword, value) in other.annotations {
            self.annotations.entry(keyword).or_insert(value);
        }
        for (keyword, value) in other.checks {
            if *self.checks.entry(&keyword).or_insert_with(|| value.clone()) != value {
                self.junctors.push(json!({keyword: value}));
            }
        }
        self.variants.extend(other.variants);
        self.rules.extend(other.rules);
        self.required.extend(other.required);
        self.junctors.extend(other.junctors);
        self
    }

    pub fn keeps_unknown_fields(&self) -> bool {
        // A definition cannot have both properties and a map's values.
        let is_mixed = self.values.is_some() && !self.properties.is_empty();
        let is_untyped = matches!(self.ty, Type::Any | Type::Null);
        is_untyped || self.ty == Type::Object && (self.is_open || is_mixed)
    }

    /// The checks, the required fields and the junctors.
    pub fn validations(&self) -> Map<String, Value> {
        let (mut schema, mut junctors) = (self.checks.clone(), self.junctors.clone());
        // The server holds `null` against an `enum`, even one that lists it, but skips the junctors for it.
        if self.is_nullable
            && let Some(values) = schema.remove("enum")
        {
            junctors.insert(0, json!({"allOf": [{"enum": values}]}));
        }
        if !self.required.is_empty() {
            schema.insert("required".into(), json!(self.required));
        }
        match &junctors[..] {
            [] => {}
            [Value::Object(only)] if only.keys().all(|keyword| !schema.contains_key(keyword)) => {
                schema.extend(only.clone());
            }
            _ => drop(schema.insert("allOf".into(), junctors.into())),
        }
        schema
    }

    pub fn to_schema(&self) -> Value {
        let mut schema =
            Value::Object(self.annotations.clone().into_iter().chain(self.validations()).collect());
        match (self.ty, Type::NAMES.iter().find(|it| it.0 == self.ty)) {
            (Type::IntOrString, _) => schema[INT_OR_STRING] = true.into(),
            (Type::Null, _) | (_, None) => {}
            (_, Some((_, name))) => schema["type"] = (*name).into(),
        }
        if !self.variants.is_empty() {
            let text = format!(
                "{}\n\n{}",
                schema["description"].as_str().unwrap_or_default(),
                self.variants.join("\n")
            );
            schema["description"] = text.trim_start().into();
        }
        if self.is_nullable {
            schema["nullable"] = true.into();
        }
        if !self.rules.is_empty() {
            schema[RULES] = self.rules.clone().into();
        }
        if !self.properties.is_empty() {
            schema["properties"] =
                self.properties.iter().map(|(name, node)| (name, node.to_schema())).collect();
        }
        match &self.values {
            _ if self.keeps_unknown_fields() => schema[KEEPS_UNKNOWN] = true.into(),
            Some(values) => schema["additionalProperties"] = values.to_schema(),
            None => {}
        }
        match &self.items {
            Some(items) => schema["items"] = items.to_schema(),
            None if self.ty == Type::Array => schema["items"] = Self::any().to_schema(),
            None => {}
        }
        schema
    }
}
