//! `x-kubernetes-validations`: which rules run, and what a broken one reports.

#[cfg(feature = "cel")]
mod evaluator;

#[cfg(not(feature = "cel"))]
mod evaluator {
    use super::{Expression, Node, Outcome, Value};

    pub fn evaluate(expression: &Expression, node: &Node) -> Outcome<Result<Value, String>> {
        Err(expression.gap(node, "turn on the feature `cel` of kubernetes-blocking"))
    }

    pub fn check(_: &Expression, _schema: &Value, _is_root: bool) -> Result<(), String> {
        Ok(())
    }
}

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{
    keywords::TYPE_INVALID,
    node::{NO_FIELD, Node, is_marked, or_nowhere},
};
use crate::testing::{
    custom::child,
    failure::{Failure, Outcome},
    faults::{Fault, Faults},
    json::{Json, entries},
    schema::join,
};

const RULES: &str = "/x-kubernetes-validations";
const MAX_MESSAGE_BYTES: usize = 5 << 10;

/// A rule's `reason`, and how its fault starts.
const REASONS: [(&str, &str); 4] = [
    ("FieldValueDuplicate", "Duplicate value"),
    ("FieldValueForbidden", "Forbidden"),
    ("FieldValueInvalid", "Invalid value"),
    ("FieldValueRequired", "Required value"),
];

/// Rules rely on types and sizes, so after a fault with one of these reasons none is run.
const BLOCKING: [&str; 5] =
    ["FieldValueNotSupported", "FieldValueRequired", "FieldValueTooLong", "FieldValueTooMany", TYPE_INVALID];

/// A rule's `rule` or `messageExpression`.
struct Expression<'a> {
    source: &'a str,
    #[cfg_attr(not(feature = "cel"), expect(dead_code, reason = "only the evaluator reads it"))]
    is_old_optional: bool,
}

impl<'a> Expression<'a> {
    fn of(rule: &'a Value, field: &str) -> Self {
        Self { source: rule[field].text("").trim(), is_old_optional: rule["optionalOldSelf"] == true }
    }

    /// By its tokens, so that it can be told without the feature `cel`.
    fn uses_old_self(&self) -> bool {
        /// Comments, raw strings, other strings, and names with the dot before them.
        static TOKEN: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let strings = r#"[rR]'[^']*'|[rR]"[^"]*"|'''.*?'''|""".*?"""|'(\\.|[^'\\])*'|"(\\.|[^"\\])*""#;
            Regex::new(&format!(r"(?s)//[^\n]*|{strings}|(\.[?[:space:]]*)?[[:word:]]+")).ok()
        });
        self.source.contains("oldSelf")
            && TOKEN
                .iter()
                .flat_map(|token| token.find_iter(self.source))
                .any(|token| token.as_str() == "oldSelf")
    }

    fn gap(&self, node: &Node, why: &str) -> Failure {
        let place = if node.path.is_empty() { "the object" } else { &node.path };
        Failure::gap(format_args!("the x-kubernetes-validations rule `{}` on {place}: {why}", self.source))
    }
}

pub fn validate(root: &Node, faults: &mut Faults) -> Outcome<()> {
    if !any_schema(root.schema, |schema| schema.has(RULES)) {
        return Ok(());
    }
    if faults.0.iter().any(|fault| BLOCKING.contains(&fault.reason)) {
        faults
            .add(NO_FIELD, "Invalid value: some validation rules were not checked, as the object is invalid");
        return Ok(());
    }
    // An object with a fault is refused whatever the rules that cannot be run would say.
    run(root, false, faults).or_else(|gap| if faults.0.is_empty() { Err(gap) } else { Ok(()) })
}

/// Runs the rules on a default in a definition. One that cannot be run is met again by each object.
pub fn validate_default(default: &Node, faults: &mut Faults) {
    if faults.0.is_empty() {
        let _ = run(default, false, faults);
    }
}

/// Whether the schema or any below it passes `test`.
fn any_schema(schema: &Value, test: fn(&Value) -> bool) -> bool {
    let fields = entries(&schema["properties"]).map(|(_, field)| field);
    let mut children = fields.chain(schema.get("items")).chain(schema.get("additionalProperties"));
    test(schema) || children.any(|child| child.is_object() && any_schema(child, test))
}

fn run(node: &Node, is_parent_unchanged: bool, faults: &mut Faults) -> Outcome<()> {
    if node.value.is_null() {
        return Ok(());
    }
    let is_unchanged = is_parent_unchanged || node.is_unchanged();
    for rule in node.schema.items(RULES) {
        let expression = Expression::of(rule, "rule");
        let is_transition = expression.uses_old_self();
        let is_excused = is_unchanged && !is_transition;
        let lacks_old =
            is_transition && node.old.is_none_or(Value::is_null) && rule["optionalOldSelf"] != true;
        if lacks_old || (is_excused && !cfg!(feature = "cel")) {
            continue;
        }
        match evaluator::evaluate(&expression, node)? {
            Ok(Value::Null | Value::String(_)) => return Err(expression.gap(node, "it gives no boolean")),
            Ok(holds) if holds == true || is_excused => {}
            Ok(_) => report(rule, node, faults)?,
            Err(error) => {
                let name = rule["message"].as_str().unwrap_or(expression.source);
                faults.invalid(
                    or_nowhere(&node.path),
                    &node.schema["type"],
                    format_args!("{error} evaluating rule: {name}"),
                );
            }
        }
    }
    node.children().iter().try_for_each(|child| run(child, is_unchanged, faults))
}

fn report(rule: &Value, node: &Node, faults: &mut Faults) -> Outcome<()> {
    let expression = Expression::of(rule, "messageExpression");
    let computed = match expression.source {
        "" => Value::Null,
        _ => evaluator::evaluate(&expression, node)?.unwrap_or_default(),
    };
    let is_usable = |text: &&str| (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && !text.contains('\n');
    let message =
        match Some(computed.text("").trim()).filter(is_usable).unwrap_or(rule.text("/message").trim()) {
            "" => format!("failed rule: {}", rule.text("/rule").trim()),
            message => message.into(),
        };
    let path = follow(node.schema, &node.path, rule.text("/fieldPath"))
        .map_or_else(|| node.path.clone(), |(path, _)| path);
    match REASONS.iter().find(|(reason, _)| rule["reason"] == *reason && *reason != "FieldValueInvalid") {
        Some((_, start)) => faults.add(or_nowhere(&path), format_args!("{start}: {message}")),
        None => faults.invalid(or_nowhere(&path), &node.schema["type"], message),
    }
    Ok(())
}

/// Where a `fieldPath` such as `.limits['a.b']` leads from `start`, and the schema there, if it has one.
pub fn follow<'a>(mut schema: &'a Value, start: &str, mut rest: &str) -> Option<(String, &'a Value)> {
    let mut path = start.to_owned();
    while !rest.is_empty() {
        let name;
        (name, rest) = match rest.strip_prefix('.') {
            Some(rest) => rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len())),
            None => rest.strip_prefix("['")?.split_once("']")?,
        };
        path = if schema["properties"].get(name).is_some() {
            join(&path, name)
        } else {
            format!("{path}[{name}]")
        };
        schema = Some(child(schema, name)).filter(|schema| schema.is_object())?;
    }
    Some((path, schema))
}

/// Checks the rules of one schema in a definition. `can_be_matched` is whether its values have an old value.
pub fn validate_declared(
    schema: &Value,
    path: &str,
    is_root: bool,
    can_be_matched: bool,
    faults: &mut Faults,
) {
    if schema.has(RULES) && !schema.has("/type") && !is_marked(schema, "int-or-string") {
        let fault =
            Fault::new(&format!("{path}.x-kubernetes-validations"), "Internal error: a rule needs a type");
        faults.push(Fault { reason: "InternalError", ..fault });
    }
    for (index, rule) in schema.items(RULES).iter().enumerate() {
        let field = |name: &str| format!("{path}.x-kubernetes-validations[{index}].{name}");
        let mut invalid = |name, why: &str| faults.invalid(&field(name), &rule[name], why);
        for name in ["rule", "messageExpression"] {
            let expression = Expression::of(rule, name);
            if !expression.source.is_empty()
                && let Err(error) = evaluator::check(&expression, schema, is_root)
            {
                invalid(name, &format!("compilation failed: {error}"));
            }
        }
        let expression = Expression::of(rule, "rule");
        if expression.uses_old_self() && !can_be_matched {
            invalid("rule", "oldSelf cannot be used within a list whose type is not map");
        } else if !expression.uses_old_self() && rule.has("/optionalOldSelf") {
            invalid("optionalOldSelf", "may be set only if the rule uses oldSelf");
        }
        if rule.text("/message").trim().contains('\n') {
            invalid("message", "must not contain line breaks");
        }
        if follow(schema, "", rule.text("/fieldPath")).is_none() {
            invalid("fieldPath", "must be a path to a field of the schema");
        }
        if expression.source.is_empty() {
            faults.required(&field("rule"));
        } else if expression.source.contains('\n') && !rule.has("/message") {
            faults.required(&field("message"));
        }
        let reasons = REASONS.map(|(reason, _)| reason);
        if rule["reason"].as_str().is_some_and(|reason| !reasons.contains(&reason)) {
            faults.unsupported(&field("reason"), &rule["reason"], reasons);
        }
    }
}
