//! Turns schemas into types, and finds the equal ones.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use kubernetes::Value;

use crate::{
    built_in,
    shape::{self, Scalar, Shape},
};

/// The compiler gives up on a type that nests too deeply, so what lies below this becomes a `Value`.
const MAX_DEPTH: usize = 20;
/// A longer default is left out of the docs.
const MAX_DEFAULT_LENGTH: usize = 200;
/// A kind has these from the macro, and an embedded resource whether or not its schema lists them.
const RESOURCE_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

pub enum Type<'a> {
    Scalar(Scalar),
    BuiltIn(&'static str),
    Model(Model<'a>),
    List(Box<Self>),
    Map(Box<Self>),
}

pub struct Model<'a> {
    /// The same for models that differ only in their descriptions.
    pub id: usize,
    pub description: &'a str,
    /// Sentences on what the server allows.
    pub notes: Vec<String>,
    /// In order of their wire names.
    pub fields: Vec<Field<'a>>,
}

pub struct Field<'a> {
    pub wire: &'a str,
    pub ty: Type<'a>,
    pub description: &'a str,
    pub notes: Vec<String>,
    pub is_nullable: bool,
    pub is_secret: bool,
}

impl<'a> Type<'a> {
    /// The model that this is or holds.
    pub fn model(&self) -> Option<&Model<'a>> {
        match self {
            Self::Model(model) => Some(model),
            Self::List(inner) | Self::Map(inner) => inner.model(),
            Self::Scalar(_) | Self::BuiltIn(_) => None,
        }
    }

    fn key(&self) -> TypeKey {
        match self {
            Self::Scalar(scalar) => TypeKey::Scalar(*scalar),
            Self::BuiltIn(name) => TypeKey::BuiltIn(name),
            Self::Model(model) => TypeKey::Model(model.id),
            Self::List(item) => TypeKey::List(item.key().into()),
            Self::Map(value) => TypeKey::Map(value.key().into()),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum TypeKey {
    Scalar(Scalar),
    BuiltIn(&'static str),
    Model(usize),
    List(Box<Self>),
    Map(Box<Self>),
}

/// The notes are part of it, so that a shared type's docs list the right values.
#[derive(PartialEq, Eq, Hash)]
struct ModelKey<'a> {
    notes: Vec<String>,
    fields: Vec<(&'a str, TypeKey, Vec<String>, [bool; 2])>,
}

#[derive(Default)]
pub struct Types<'a> {
    ids: HashMap<ModelKey<'a>, usize>,
    /// Where the server keeps undeclared fields, one of them could clash with a built-in model's.
    is_pruned: bool,
}

impl<'a> Types<'a> {
    /// A kind's own fields.
    pub fn root(&mut self, schema: &'a Value, is_pruned: bool) -> Model<'a> {
        self.is_pruned = is_pruned;
        let mut fields = self.fields(schema, 0, &RESOURCE_FIELDS);
        if fields.is_empty() && (!is_pruned || shape::keeps_unknown_fields(schema)) {
            fields.extend(["spec", "status"].map(|wire| Field::new(wire, Type::Scalar(Scalar::Json))));
        }
        self.model(schema, fields)
    }

    fn of(&mut self, wire: &str, schema: &'a Value, depth: usize) -> Type<'a> {
        let mut item = |schema: &'a Value, depth| {
            Box::new(if shape::is_nullable(schema) {
                Type::Scalar(Scalar::Json)
            } else {
                self.of(wire, schema, depth)
            })
        };
        match Shape::of(schema) {
            Shape::Scalar(scalar) => Type::Scalar(scalar),
            _ if depth >= MAX_DEPTH => Type::Scalar(Scalar::Json),
            Shape::List(items) => Type::List(item(items, depth + 1)),
            // A map costs the compiler twice the depth.
            Shape::Map(values) => Type::Map(item(values, depth + 2)),
            Shape::Record(_) => self.record(wire, schema, depth + 1),
        }
    }

    fn record(&mut self, wire: &str, schema: &'a Value, depth: usize) -> Type<'a> {
        // A built-in model brings its own depth.
        if self.is_pruned
            && depth <= MAX_DEPTH / 2
            && let Some(name) = built_in::find(wire, schema)
        {
            return Type::BuiltIn(name);
        }
        let fields = if shape::is_embedded_resource(schema) {
            let types =
                [Type::Scalar(Scalar::Text), Type::Scalar(Scalar::Text), Type::BuiltIn("V1ObjectMeta")];
            let implied = RESOURCE_FIELDS.into_iter().zip(types).map(|(wire, ty)| Field::new(wire, ty));
            implied.chain(self.fields(schema, depth, &RESOURCE_FIELDS)).collect()
        } else {
            self.fields(schema, depth, &[])
        };
        Type::Model(self.model(schema, fields))
    }

    fn fields(&mut self, schema: &'a Value, depth: usize, skipped: &[&str]) -> Vec<Field<'a>> {
        let required: BTreeSet<&str> = required(schema).collect();
        // Another crate in a build can make serde_json keep the order of the file.
        let sorted: BTreeMap<&'a String, &'a Value> =
            shape::properties(schema).into_iter().flatten().collect();
        let wanted = sorted.into_iter().filter(|(wire, _)| !skipped.contains(&wire.as_str()));
        let field = |(wire, schema): (&'a String, &'a Value)| Field {
            wire,
            ty: self.of(wire, schema, depth),
            description: shape::description(schema),
            notes: field_notes(schema, required.contains(wire.as_str())),
            is_nullable: shape::is_nullable(schema),
            is_secret: shape::is_secret(schema),
        };
        wanted.map(field).collect()
    }

    fn model(&mut self, schema: &'a Value, fields: Vec<Field<'a>>) -> Model<'a> {
        let notes = model_notes(schema);
        let key = |it: &Field<'a>| (it.wire, it.ty.key(), it.notes.clone(), [it.is_nullable, it.is_secret]);
        let key = ModelKey { notes: notes.clone(), fields: fields.iter().map(key).collect() };
        let next = self.ids.len();
        Model {
            id: *self.ids.entry(key).or_insert(next),
            description: shape::description(schema),
            notes,
            fields,
        }
    }
}

impl<'a> Field<'a> {
    fn new(wire: &'a str, ty: Type<'a>) -> Self {
        Self { wire, ty, description: "", notes: Vec::new(), is_nullable: false, is_secret: false }
    }
}

fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn field_notes(schema: &Value, is_required: bool) -> Vec<String> {
    let (lead, holder) = match Shape::of(schema) {
        Shape::List(inner) | Shape::Map(inner) => ("Each is one of", inner),
        _ => ("One of", schema),
    };
    // Only inside `allOf` does an `enum` let `null` through.
    let values = holder["enum"].as_array().or(holder["allOf"][0]["enum"].as_array());
    let values: Vec<String> = values.into_iter().flatten().map(quoted).collect();
    let default = schema.get("default").map(quoted).filter(|text| text.len() <= MAX_DEFAULT_LENGTH);
    let notes = [
        (!values.is_empty()).then(|| format!("{lead} {}.", values.join(", "))),
        default.map(|default| format!("The server's default is {default}.")),
        is_required.then(|| "The server requires it.".into()),
        shape::is_nullable(schema).then(|| "It may be `null`.".into()),
    ];
    notes.into_iter().flatten().collect()
}

/// The choices among fields that `oneOf` and `anyOf` set up.
fn model_notes(schema: &Value) -> Vec<String> {
    let note = |(keyword, amount)| {
        let choice =
            |branch| Some(required(branch).collect::<Vec<_>>().join("` with `")).filter(|it| !it.is_empty());
        let choices: Vec<String> =
            schema.get(keyword)?.as_array()?.iter().map(choice).collect::<Option<_>>()?;
        (!choices.is_empty()).then(|| format!("The server requires {amount} of `{}`.", choices.join("`, `")))
    };
    [("oneOf", "exactly one"), ("anyOf", "at least one")].into_iter().filter_map(note).collect()
}

fn quoted(value: &Value) -> String {
    match value.as_str() {
        Some(text) if !text.is_empty() && !text.contains(char::is_whitespace) => format!("`{text}`"),
        _ => {
            let mut sorted = value.clone();
            sorted.sort_all_objects();
            format!("`{sorted}`")
        }
    }
}
