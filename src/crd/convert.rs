//! From the JSON Schema that schemars writes to a structural one.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::{
    node::{INT_OR_STRING, KEEPS_UNKNOWN, LIST_KEYS, LIST_TYPE, Node, RULES, Type},
    union,
};
use crate::model::pointer::entries;

const CHECKS: [&str; 11] = [
    "format",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "pattern",
];
/// Schemars writes these, and the server warns of them.
const UNKNOWN_FORMATS: [&str; 3] = ["ip", "partial-date-time", "partial-time"];
/// Leaving these out would let through what the type refuses.
const UNSUPPORTED: [&str; 4] = ["contains", "dependentRequired", "dependentSchemas", "if"];

/// An error is a sentence that names the type at fault.
pub fn structural(root: &Value, name: &str) -> Result<Node, String> {
    Converter { root, types: vec![("#".into(), name.into())] }.node(root)
}

struct Converter<'a> {
    root: &'a Value,
    /// The reference and the name of each type on the way here.
    types: Vec<(String, String)>,
}

impl Converter<'_> {
    fn refuse(&self, problem: &str) -> String {
        format!("the type `{}` {problem}", self.types.last().map_or("", |(_, name)| name))
    }

    fn node(&mut self, schema: &Value) -> Result<Node, String> {
        let keywords = match schema {
            Value::Object(keywords) => keywords,
            Value::Bool(true) => return Ok(Node::any()),
            _ => return Err(self.refuse("has no possible value")),
        };
        if let Some(keyword) = UNSUPPORTED.iter().find(|keyword| keywords.contains_key(**keyword)) {
            return Err(self.refuse(&format!(
                "has `{keyword}` in its schema, which a definition cannot; use a CEL rule"
            )));
        }
        let mut node = own_level(keywords);
        self.add_children(&mut node, schema)?;
        if let Some(reference) = schema["$ref"].as_str() {
            node = node.and(self.follow(reference)?);
        }
        node = self.nodes(&schema["allOf"])?.into_iter().fold(node, Node::and);
        for keyword in ["oneOf", "anyOf"].into_iter().filter(|keyword| keywords.contains_key(*keyword)) {
            let union = union::of(keyword, self.nodes(&schema[keyword])?);
            node = node.and(union.map_err(|problem| self.refuse(problem))?);
        }
        if let Some(refused) = keywords.get("not") {
            let checks = union::difference(&self.node(refused)?, &node);
            node.junctors.extend((!checks.is_empty()).then(|| json!({"not": checks})));
        }
        settle_list_type(&mut node, schema["uniqueItems"] == true)
            .map_err(|problem| self.refuse(&problem))?;
        Ok(node)
    }

    fn nodes(&mut self, schemas: &Value) -> Result<Vec<Node>, String> {
        schemas.as_array().into_iter().flatten().map(|schema| self.node(schema)).collect()
    }

    fn follow(&mut self, reference: &str) -> Result<Node, String> {
        if let Some((_, name)) = self.types.iter().find(|(outer, _)| outer == reference) {
            return Err(format!(
                "the type `{name}` contains itself, which a definition cannot; mark the field that leads back with \
                 `#[schemars(with = \"kubernetes::Value\")]`"
            ));
        }
        let pointer = percent_decode_str(reference.trim_start_matches('#')).decode_utf8_lossy();
        let target = self.root.pointer(&pointer).filter(|_| reference.starts_with('#'));
        let target =
            target.ok_or_else(|| self.refuse(&format!("refers to {reference}, outside its schema")))?;
        self.types.push((reference.into(), pointer.rsplit('/').next().unwrap_or_default().into()));
        let node = self.node(target);
        self.types.pop();
        node
    }

    fn add_children(&mut self, node: &mut Node, schema: &Value) -> Result<(), String> {
        for (name, property) in entries(&schema["properties"]) {
            node.properties.insert(name.clone(), self.node(property)?);
        }
        // A definition has no tuples: every place gets a type that holds them all.
        let mut items = self.nodes(&schema["prefixItems"])?;
        items.extend(
            schema.get("items").filter(|items| **items != false).map(|items| self.node(items)).transpose()?,
        );
        node.items = self.merged(&items)?;

        let others = ["additionalProperties", "unevaluatedProperties"].map(|keyword| &schema[keyword]);
        let values =
            others.into_iter().chain(entries(&schema["patternProperties"]).map(|(_, values)| values));
        let values: Vec<Node> =
            values.filter(|it| it.is_object()).map(|it| self.node(it)).collect::<Result<_, _>>()?;
        node.values = self.merged(&values)?;
        node.is_open |= others.contains(&&Value::Bool(true));
        node.is_closed = node.values.is_none() && others.contains(&&Value::Bool(false));
        Ok(())
    }

    fn merged(&self, nodes: &[Node]) -> Result<Option<Box<Node>>, String> {
        let merged = (!nodes.is_empty()).then(|| union::merge_all(nodes).map(Box::new));
        merged.transpose().map_err(|problem| self.refuse(problem))
    }
}

/// The keywords that hold no other schema.
fn own_level(keywords: &Map<String, Value>) -> Node {
    let mut node = Node { is_nullable: true, ..Node::default() };
    for (keyword, value) in keywords {
        let list = || value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter();
        match keyword.as_str() {
            "type" => {
                node.ty = list().filter_map(Value::as_str).map(Type::named).fold(Type::Null, Type::or);
                node.is_nullable &= list().any(|name| name == "null");
            }
            "enum" | "const" => {
                let values = if keyword == "enum" { list().cloned().collect() } else { vec![value.clone()] };
                node.is_nullable &= values.contains(&Value::Null);
                let values: Vec<Value> = values.into_iter().filter(|value| !value.is_null()).collect();
                node.checks.extend((!values.is_empty()).then(|| ("enum".into(), values.into())));
            }
            "required" => node.required = list().filter_map(Value::as_str).map(Into::into).collect(),
            RULES => node.rules = list().cloned().collect(),
            KEEPS_UNKNOWN => node.is_open = *value == true,
            INT_OR_STRING => {}
            "format" if UNKNOWN_FORMATS.iter().any(|format| value == format) => {}
            name if CHECKS.contains(&name) => drop(node.checks.insert(name.into(), value.clone())),
            name if ["default", "description", "title"].contains(&name)
                || name.starts_with("x-kubernetes-") =>
            {
                node.annotations.extend((!value.is_null()).then(|| (name.into(), value.clone())));
            }
            _ => {}
        }
    }
    if keywords.get(INT_OR_STRING).is_some_and(|flag| *flag == true) {
        node.ty = Type::IntOrString;
        node.is_nullable &= keywords.contains_key("type") || keywords.contains_key("anyOf");
    }
    node.is_nullable = keywords.get("nullable").and_then(Value::as_bool).unwrap_or(node.is_nullable);
    for (keyword, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if let Some(value) = keywords.get(keyword).filter(|value| **value != false) {
            node.checks.extend(value.is_number().then(|| (bound.into(), value.clone())));
            node.checks.insert(keyword.into(), true.into());
        }
    }
    if node.ty == Type::Integer {
        bound_integer(&mut node.checks);
    }
    node
}

/// The server knows two formats and enforces neither, and one value that the type cannot hold would fail a whole list.
fn bound_integer(checks: &mut Map<String, Value>) {
    let (format, range) = match checks.get("format").and_then(Value::as_str) {
        None => return,
        Some("int8" | "int16" | "uint8" | "uint16") => ("int32", None),
        Some("int32") => ("int32", Some((i32::MIN.into(), i32::MAX.into()))),
        Some("uint32") => ("int64", Some((0_i64, i64::from(u32::MAX)))),
        Some(_) => ("int64", None),
    };
    checks.insert("format".into(), format.into());
    if let Some((least, most)) = range {
        checks.entry("minimum").or_insert(least.into());
        checks.entry("maximum").or_insert(most.into());
    }
}

fn settle_list_type(node: &mut Node, is_unique: bool) -> Result<(), String> {
    let Some(items) = &mut node.items else { return Ok(()) };
    if is_unique && items.ty.is_scalar() && !items.is_nullable {
        node.annotations.entry(LIST_TYPE).or_insert("set".into());
    }
    for key in node
        .annotations
        .get(LIST_KEYS)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
    {
        let property = items.properties.get_mut(key).filter(|property| property.ty.is_scalar());
        let property = property
            .ok_or_else(|| format!("has a list whose key `{key}` is no scalar field of its items"))?;
        property.is_nullable = false;
        if !property.annotations.contains_key("default") {
            items.required.insert(key.into());
        }
    }
    Ok(())
}
