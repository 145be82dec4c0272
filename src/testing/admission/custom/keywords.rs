//! OpenAPI's own keywords: types, bounds, patterns, `required`, `oneOf` and the rest.

use std::{cmp::Ordering, fmt::Display};

use serde_json::{Number, Value};

use super::{
    formats,
    node::{Node, is_marked, or_nowhere},
    pattern,
};
use crate::testing::{
    failure::Outcome,
    faults::{Fault, Faults},
    json::Json,
    schema::join,
};

pub const TYPE_INVALID: &str = "FieldValueTypeInvalid";

/// A float up to this size can stand for an integer.
const MAX_EXACT_INTEGER: f64 = ((1u64 << 53) - 1) as f64;
/// How far a quotient may be from a whole number, relative to its size, for `multipleOf`.
const TOLERANCE: f64 = 1e-9;

pub fn validate(node: &Node, faults: &mut Faults) -> Outcome<()> {
    let mut check = Check::new(or_nowhere(&node.path));
    check.node(node)?;
    check.faults.0.into_iter().for_each(|fault| faults.push(fault));
    Ok(())
}

struct Check<'a> {
    /// Where the validation began. The server puts there every fault that has no field of its own.
    top: &'a str,
    faults: Faults,
    /// How many values and formats were checked. Of failed alternatives, the one that got furthest is reported.
    progress: usize,
}

impl<'a> Check<'a> {
    fn new(top: &'a str) -> Self {
        Self { top, faults: Faults::default(), progress: 0 }
    }

    fn node(&mut self, node: &Node) -> Outcome<()> {
        if node.is_unchanged() {
            return Ok(());
        }
        self.progress += 1;
        self.type_(node);
        if !node.value.is_null() {
            self.alternatives(node)?;
        }
        let choices = node.schema.items("/enum");
        if !choices.is_empty() && !choices.iter().any(|choice| is_choice(choice, node.value)) {
            self.faults.unsupported(field(node), node.value, choices.iter().cloned());
        }
        match node.value {
            Value::String(text) => self.string(node, text)?,
            Value::Number(number) => self.number(node, number),
            Value::Array(items) => self.count(node, items.len(), ["minItems", "maxItems"], "items"),
            Value::Object(fields) => {
                self.count(node, fields.len(), ["minProperties", "maxProperties"], "properties");
                let is_closed = node.schema["additionalProperties"] == false;
                for name in fields.keys().filter(|_| is_closed) {
                    self.invalid(node, format_args!("may not have the property {name:?}"));
                }
                let required = node.schema.items("/required").iter().filter_map(Value::as_str);
                for name in required.filter(|name| !fields.contains_key(*name)) {
                    self.faults.required(&join(&node.dotted_path, name));
                }
            }
            _ => {}
        }
        node.children().iter().try_for_each(|child| self.node(child))
    }

    fn invalid(&mut self, node: &Node, rule: impl Display) {
        self.faults.invalid(field(node), node.value, format_args!("{} in body {rule}", node.dotted_path));
    }

    fn unplaced(&mut self, node: &Node, rule: impl Display) {
        self.faults.add(self.top, format_args!("Invalid value: {:?} {rule}", node.dotted_path));
    }

    fn mistyped(&mut self, node: &Node, expected: &str, actual: &str) {
        let path = &node.dotted_path;
        let message =
            format!("Invalid value: {actual:?}: {path} in body must be of type {expected}: {actual:?}");
        self.faults.push(Fault { reason: TYPE_INVALID, ..Fault::new(field(node), message) });
    }

    fn type_(&mut self, node: &Node) {
        let expected = if is_marked(node.schema, "int-or-string") {
            "integer,string"
        } else {
            node.schema.text("/type")
        };
        let actual = match node.value {
            Value::Null if node.schema["nullable"] == true => return,
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(number) if expected == "number" || !is_integer(number) => "number",
            Value::Number(_) => "integer",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
        };
        if !expected.is_empty() && !expected.split(',').any(|name| name == actual) {
            self.mistyped(node, expected, actual);
        }
        // Where no type is given, as in an alternative, a format implies one.
        let format = node.schema.text("/format");
        if expected.is_empty()
            && !matches!(actual, "string" | "array" | "null")
            && formats::allows(format, "").is_some()
        {
            self.mistyped(node, format, actual);
        }
    }

    /// Of the length and the pattern, only the first that fails is reported.
    fn string(&mut self, node: &Node, text: &str) -> Outcome<()> {
        let length = text.chars().count() as u64;
        let (source, format) = (node.schema.text("/pattern"), node.schema.text("/format"));
        if let Some(max) = node.schema["maxLength"].as_u64().filter(|max| length > *max) {
            self.faults.add(field(node), format_args!("Too long: may not be more than {max} bytes"));
        } else if let Some(min) = node.schema["minLength"].as_u64().filter(|min| length < *min) {
            self.invalid(node, format_args!("should be at least {min} chars long"));
        } else if !source.is_empty() && !pattern::compile(source)?.is_ok_and(|regex| regex.is_match(text)) {
            self.invalid(node, format_args!("should match '{source}'"));
        }
        if let Some(is_allowed) = formats::allows(format, text) {
            self.progress += 1;
            if !is_allowed {
                self.mistyped(node, format, text);
            }
        }
        Ok(())
    }

    fn number(&mut self, node: &Node, number: &Number) {
        let (schema, float) = (node.schema, number.as_f64().unwrap_or_default());
        for (keyword, exclusive, beyond, relation) in [
            ("minimum", "exclusiveMinimum", Ordering::Less, "greater than"),
            ("maximum", "exclusiveMaximum", Ordering::Greater, "less than"),
        ] {
            let Some(bound) = schema[keyword].as_f64() else { continue };
            // The server drops a bound's fraction when the value is written without one.
            let order = match number.as_i64() {
                Some(integer) => integer.cmp(&(bound as i64)),
                None => float.partial_cmp(&bound).unwrap_or(Ordering::Equal),
            };
            let is_exclusive = schema[exclusive] == true;
            if order == beyond || (is_exclusive && order.is_eq()) {
                let or_equal = if is_exclusive { "" } else { " or equal to" };
                self.invalid(node, format_args!("should be {relation}{or_equal} {bound}"));
            }
        }
        if let Some(factor) = schema["multipleOf"].as_f64().filter(|factor| !is_multiple(number, *factor)) {
            self.invalid(node, format_args!("should be a multiple of {factor}"));
        }
    }

    fn count(&mut self, node: &Node, count: usize, [min, max]: [&str; 2], noun: &str) {
        if let Some(min) = node.schema[min].as_u64().filter(|min| (count as u64) < *min) {
            self.invalid(node, format_args!("should have at least {min} {noun}"));
        }
        if let Some(max) = node.schema[max].as_u64().filter(|max| count as u64 > *max) {
            self.faults.add(field(node), format_args!("Too many: {count}: must have at most {max} {noun}"));
        }
    }

    fn alternatives(&mut self, node: &Node) -> Outcome<()> {
        let top = self.top;
        let attempt = |schema| {
            let mut check = Self::new(top);
            check.node(&Node { schema, old: None, ..node.clone() }).map(|()| check)
        };
        for (keyword, rule) in [
            ("anyOf", "must validate at least one schema"),
            ("oneOf", "must validate one and only one schema"),
            ("allOf", "must validate all the schemas"),
        ] {
            let attempts: Vec<_> =
                node.schema[keyword].items("").iter().map(attempt).collect::<Outcome<_>>()?;
            let (passed, mut failed): (Vec<_>, Vec<_>) =
                attempts.into_iter().partition(|check| check.faults.0.is_empty());
            match (keyword, passed.len(), failed.len()) {
                (_, 0, 0) | ("anyOf", 1.., _) | ("oneOf", 1, _) | ("allOf", _, 0) => continue,
                ("allOf", ..) => {}
                (_, 0, _) => {
                    failed = failed.into_iter().rev().max_by_key(|check| check.progress).into_iter().collect()
                }
                _ => failed.clear(),
            }
            self.unplaced(node, format_args!("{rule} ({keyword})"));
            for check in failed {
                self.progress += check.progress;
                check.faults.0.into_iter().for_each(|fault| self.faults.push(fault));
            }
        }
        if node.schema.has("/not") && attempt(&node.schema["not"])?.faults.0.is_empty() {
            self.unplaced(node, "must not validate the schema (not)");
        }
        Ok(())
    }
}

fn field<'a>(node: &'a Node) -> &'a str {
    or_nowhere(&node.dotted_path)
}

fn is_integer(number: &Number) -> bool {
    number.is_i64()
        || number.as_f64().is_some_and(|float| float.fract() == 0.0 && float.abs() <= MAX_EXACT_INTEGER)
}

/// Null is never among the choices, even if it is listed.
fn is_choice(choice: &Value, value: &Value) -> bool {
    let is_float = choice.is_f64() || value.is_f64();
    !value.is_null() && (choice == value || (is_float && choice.as_f64() == value.as_f64()))
}

/// As with a bound, an integer is held to the factor without its fraction.
fn is_multiple(number: &Number, factor: f64) -> bool {
    if let Some(integer) = number.as_i64() {
        return factor >= 1.0 && integer % factor as i64 == 0;
    }
    let quotient = number.as_f64().unwrap_or_default() / factor;
    factor > 0.0 && (quotient - quotient.round()).abs() <= TOLERANCE * quotient.abs()
}
