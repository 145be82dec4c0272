//! Enums, as a definition can say them.
//!
//! Inside `oneOf` and `anyOf` a structural schema may only narrow what stands outside. So a union becomes one node
//! that holds every variant, and for each variant the checks that set it apart.

use serde_json::{Map, Value, json};

use super::node::{Node, Type};

/// Why a union cannot be written.
type Refusal = &'static str;

/// `keyword` is `oneOf` or `anyOf`.
pub fn of(keyword: &str, mut variants: Vec<Node>) -> Result<Node, Refusal> {
    let is_nullable = variants.iter().any(|variant| variant.is_nullable);
    if variants.iter().any(|variant| variant.ty != Type::Null) {
        variants.retain(|variant| variant.ty != Type::Null);
    }
    let mut union = merge_all(&variants)?;
    union.is_nullable = is_nullable;
    if variants.len() == 1 {
        return Ok(union);
    }
    union.variants = variants.iter().filter_map(describe).collect();

    let mut branches: Vec<_> = variants.iter().map(|variant| difference(variant, &union)).collect();
    // The outer node says it all of an enum without data, and of a number or a string.
    let is_said =
        |branch: &Map<_, _>| branch.keys().all(|key| key == "enum" && union.checks.contains_key(key));
    if union.ty != Type::Any && branches.iter().all(is_said) {
        return Ok(union);
    }
    for (branch, variant) in branches.iter_mut().zip(&variants) {
        let test = type_test(variant.ty).filter(|_| variant.ty != union.ty && !branch.contains_key("enum"));
        if let Some(test) = test {
            *branch = add(std::mem::take(branch), test);
        }
    }
    if !branches.iter().any(Map::is_empty) {
        union.junctors.push(json!({keyword: branches}));
    }
    Ok(union)
}

/// A node that allows all that any of `nodes` does.
pub fn merge_all(nodes: &[Node]) -> Result<Node, Refusal> {
    let (first, rest) = nodes.split_first().ok_or("has no possible value")?;
    rest.iter().try_fold(first.clone(), |merged, node| merge(&merged, node))
}

fn merge(left: &Node, right: &Node) -> Result<Node, Refusal> {
    if left.rules != right.rules {
        return Err("has a CEL rule that holds for only some of its variants; put the rule on the enum");
    }
    let common = |left: &Map<String, Value>, right: &Map<String, Value>| -> Map<String, Value> {
        left.clone().into_iter().filter(|(keyword, value)| right.get(keyword) == Some(value)).collect()
    };
    let either = |left: &Option<Box<Node>>, right: &Option<Box<Node>>| match (left, right) {
        (Some(left), Some(right)) => merge(left, right).map(|merged| Some(merged.into())),
        _ => Ok(left.clone().or_else(|| right.clone())),
    };
    let mut merged = Node {
        ty: left.ty.or(right.ty),
        is_nullable: left.is_nullable || right.is_nullable,
        items: either(&left.items, &right.items)?,
        values: either(&left.values, &right.values)?,
        is_open: left.is_open || right.is_open,
        annotations: common(&left.annotations, &right.annotations),
        variants: if left.variants == right.variants { left.variants.clone() } else { Vec::new() },
        rules: left.rules.clone(),
        required: &left.required & &right.required,
        checks: common(&left.checks, &right.checks),
        junctors: left.junctors.iter().filter(|it| right.junctors.contains(it)).cloned().collect(),
        ..Node::default()
    };
    if let (Some(Value::Array(ours)), Some(Value::Array(theirs))) =
        (left.checks.get("enum"), right.checks.get("enum"))
    {
        let values = ours.iter().chain(theirs.iter().filter(|value| !ours.contains(value)));
        merged.checks.insert("enum".into(), values.cloned().collect());
    }
    for (ours, theirs) in [(left, right), (right, left)] {
        for (name, property) in &ours.properties {
            let property = match (theirs.properties.get(name), &theirs.values) {
                _ if merged.properties.contains_key(name) => continue,
                (Some(other), _) => merge(property, other)?,
                (None, Some(other)) => merge(property, other)?,
                (None, None) if theirs.is_open => merge(property, &Node::any())?,
                (None, None) => {
                    // The server would add it to the other variants too.
                    let mut property = property.clone();
                    property.annotations.remove("default");
                    property
                }
            };
            merged.properties.insert(name.clone(), property);
        }
    }
    if [left, right].iter().any(|node| node.ty == Type::Any && node.is_open) {
        merged.items = None;
    }
    Ok(merged)
}

/// What `node` checks and `outer` does not.
pub fn difference(node: &Node, outer: &Node) -> Map<String, Value> {
    let mut own =
        Node { is_nullable: node.is_nullable, required: &node.required - &outer.required, ..Node::default() };
    own.checks = node.checks.clone();
    own.checks.retain(|keyword, value| keyword != "format" && outer.checks.get(keyword) != Some(value));
    own.junctors = node.junctors.iter().filter(|it| !outer.junctors.contains(it)).cloned().collect();
    if node.is_closed && outer.keeps_unknown_fields() {
        own.checks.insert("maxProperties".into(), node.properties.len().into());
    }
    let inner = |node: &Node, outer: &Node| {
        let checks = difference(node, outer);
        let test = type_test(node.ty).filter(|_| node.ty != outer.ty && !checks.contains_key("enum"));
        let checks = if let Some(test) = test { add(checks, test) } else { checks };
        (!checks.is_empty()).then_some(Value::Object(checks))
    };
    let properties = node
        .properties
        .iter()
        .filter_map(|(name, property)| Some((name.clone(), inner(property, outer.properties.get(name)?)?)));
    let properties: Map<String, Value> = properties.collect();
    let items = node.items.as_ref().zip(outer.items.as_ref()).and_then(|(node, outer)| inner(node, outer));

    let mut checks = own.validations();
    checks.extend((!properties.is_empty()).then(|| ("properties".into(), properties.into())));
    checks.extend(items.map(|items| ("items".into(), items)));
    checks
}

/// `type` is barred here. But a check on a size passes every value of another type, and these pass none of their own.
fn type_test(ty: Type) -> Option<Value> {
    let never = |least: &str, most: &str| json!({"not": {least: 1, most: 0}});
    match ty {
        Type::Object => Some(never("minProperties", "maxProperties")),
        Type::Array => Some(never("minItems", "maxItems")),
        Type::String => Some(never("minLength", "maxLength")),
        Type::Integer | Type::Number => Some(never("minimum", "maximum")),
        Type::Boolean => Some(json!({"anyOf": [{"enum": [true, false]}]})),
        Type::IntOrString => Some(json!({"anyOf": [type_test(Type::Integer), type_test(Type::String)]})),
        Type::Any | Type::Null => None,
    }
}

fn add(mut checks: Map<String, Value>, test: Value) -> Map<String, Value> {
    match test {
        Value::Object(test) if test.keys().all(|keyword| !checks.contains_key(keyword)) => {
            checks.extend(test)
        }
        test => checks = Map::from_iter([("allOf".into(), json!([checks, test]))]),
    }
    checks
}

/// A variant's doc comment, after its name: its value, its only key or its tag.
fn describe(variant: &Node) -> Option<String> {
    fn constant(node: &Node) -> Option<&str> {
        node.checks.get("enum")?.as_array().filter(|values| values.len() == 1)?[0].as_str()
    }
    let key = variant.required.first().filter(|_| variant.is_closed && variant.properties.len() == 1);
    let name = constant(variant).or_else(|| variant.properties.values().find_map(constant));
    let description = variant.annotations.get("description")?.as_str()?;
    Some(match name.or(key.map(String::as_str)) {
        Some(name) => format!("- `{name}`: {description}"),
        None => format!("- {description}"),
    })
}
