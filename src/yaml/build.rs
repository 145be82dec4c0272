//! Builds the JSON value of one YAML document.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::{HashMap, HashSet},
    fmt,
};

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::{Map, Value};

use super::{
    fault::{self, Fault, NO_BREAK_SPACE},
    scalar::{self, Scalar},
};

/// `text` starts with the prelude.
pub(super) fn value(text: &str) -> Result<Value, Fault> {
    let source = Source { text, ..Source::default() };
    let build =
        || Builder { source: &source, is_key: false }.deserialize(serde_yaml::Deserializer::from_str(text));
    let mut node = build();
    if node.is_ok() && !source.tagged_scalars.borrow().is_empty() {
        source.unknown_tags.set(0);
        node = build();
    }
    node.map(Node::into_value).map_err(|error| match source.problem.get() {
        Some(problem) => Fault::new(problem, fault::line_of(&error)),
        None => Fault::from_yaml(&error, text),
    })
}

#[derive(Default)]
struct Source<'a> {
    text: &'a str,
    /// Kept apart from serde_yaml's error, which would add the keys that lead to it.
    problem: Cell<Option<&'static str>>,
    long_integers: OnceCell<HashMap<u128, &'a str>>,
    /// How many tags that kubectl does not know have been met.
    unknown_tags: Cell<usize>,
    /// Which of those were on a scalar, which is then text. serde_yaml gives the text only if asked beforehand,
    /// so it takes a second pass.
    tagged_scalars: RefCell<HashSet<usize>>,
}

impl Source<'_> {
    /// serde_yaml does not tell a scalar's style, but lends the unescaped ones straight from the text.
    fn is_quoted(&self, scalar: &str) -> bool {
        let end = scalar.as_bytes().as_ptr_range().end.addr().wrapping_sub(self.text.as_ptr().addr());
        matches!(self.text.as_bytes().get(end), Some(b'"' | b'\''))
    }

    /// An integer past 64 bits: a float to kubectl if it is decimal, and text if it is, say, a hexadecimal id.
    fn long_integer(&self, magnitude: u128, float: f64) -> Scalar {
        let spellings = self.long_integers.get_or_init(|| {
            let words = self.text.split(|c: char| !c.is_ascii_alphanumeric() && c != '+' && c != '-');
            words.filter_map(|word| Some((scalar::magnitude(word)?, word))).collect()
        });
        spellings.get(&magnitude).map_or(Scalar::Float(float), |word| Scalar::plain(word))
    }
}

enum Node {
    Value(Value),
    Key(String),
    MergeKey,
}

impl Node {
    fn into_value(self) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Key(key) => key.into(),
            Self::MergeKey => "<<".into(),
        }
    }
}

#[derive(Clone, Copy)]
struct Builder<'a> {
    source: &'a Source<'a>,
    is_key: bool,
}

impl Builder<'_> {
    fn refuse<E: de::Error>(self, problem: &'static str) -> E {
        self.source.problem.set(Some(problem));
        E::custom(problem)
    }

    fn scalar<E: de::Error>(self, scalar: Scalar) -> Result<Node, E> {
        if self.is_key {
            scalar.into_key().map(Node::Key).ok_or_else(|| self.refuse("a key is null; put it in quotes"))
        } else {
            let problem = "JSON has no infinity or NaN; put the value in quotes";
            scalar.into_value().map(Node::Value).ok_or_else(|| self.refuse(problem))
        }
    }

    /// The builder for the values inside a list or mapping.
    fn inside<E: de::Error>(self) -> Result<Self, E> {
        if self.is_key {
            return Err(
                self.refuse("a key is a list or a mapping; is this a template that was not rendered?")
            );
        }
        Ok(self)
    }

    /// Unlike in the YAML standard, merged keys replace those written before the `<<`.
    fn merge<E: de::Error>(self, fields: &mut Map<String, Value>, merged: Value) -> Result<(), E> {
        let mappings = if let Value::Array(mappings) = merged { mappings } else { vec![merged] };
        for mapping in mappings.into_iter().rev() {
            let Value::Object(mapping) = mapping else {
                return Err(self.refuse("`<<` takes a mapping or a list of mappings"));
            };
            fields.extend(mapping);
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Node;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        self.scalar(Scalar::Null)
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<Node, E> {
        self.scalar(Scalar::Bool(flag))
    }

    fn visit_i64<E: de::Error>(self, integer: i64) -> Result<Node, E> {
        self.scalar(Scalar::Integer(integer.into()))
    }

    fn visit_u64<E: de::Error>(self, integer: u64) -> Result<Node, E> {
        self.scalar(Scalar::Integer(integer.into()))
    }

    fn visit_i128<E: de::Error>(self, integer: i128) -> Result<Node, E> {
        self.scalar(self.source.long_integer(integer.unsigned_abs(), integer as f64))
    }

    fn visit_u128<E: de::Error>(self, integer: u128) -> Result<Node, E> {
        self.scalar(self.source.long_integer(integer, integer as f64))
    }

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<Node, E> {
        self.scalar(Scalar::Float(float))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.scalar(Scalar::Text(text.to_owned()))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Node, E> {
        if self.source.is_quoted(text) {
            self.visit_str(text)
        } else if self.is_key && text == "<<" {
            Ok(Node::MergeKey)
        } else if self.is_key && text.starts_with(NO_BREAK_SPACE) {
            Err(self.refuse("a key is indented with no-break spaces (U+00A0); use plain ones"))
        } else {
            self.scalar(Scalar::plain(text))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let inside = self.inside()?;
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(inside)? {
            items.push(item.into_value());
        }
        Ok(Node::Value(items.into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let inside = self.inside()?;
        let mut fields = Map::new();
        while let Some(key) = access.next_key_seed(Self { is_key: true, ..inside })? {
            let value = access.next_value_seed(inside)?.into_value();
            match key {
                Node::Key(key) => drop(fields.insert(key, value)),
                _ => self.merge(&mut fields, value)?,
            }
        }
        Ok(Node::Value(fields.into()))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Node, A::Error> {
        let (tag, content) = access.variant::<String>()?;
        match tag.strip_prefix("core:") {
            Some("merge") => content.newtype_variant_seed(self),
            Some(tag @ ("str" | "int" | "float" | "bool" | "null" | "binary" | "timestamp")) => {
                let scalar = Scalar::tagged(tag, content.newtype_variant()?);
                self.scalar(scalar.ok_or_else(|| self.refuse("a value does not fit its tag"))?)
            }
            _ => {
                let index = self.source.unknown_tags.replace(self.source.unknown_tags.get() + 1);
                if self.source.tagged_scalars.borrow().contains(&index) {
                    return self.scalar(Scalar::Text(content.newtype_variant()?));
                }
                let node = content.newtype_variant_seed(self)?;
                if !matches!(node, Node::Value(Value::Array(_) | Value::Object(_))) {
                    self.source.tagged_scalars.borrow_mut().insert(index);
                }
                Ok(node)
            }
        }
    }
}
