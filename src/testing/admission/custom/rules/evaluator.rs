//! Runs a rule.

use super::{Expression, Node, Outcome, Value};

pub fn evaluate(expression: &Expression, node: &Node) -> Outcome<Result<Value, String>> {
    Err(expression.gap(node, "no rule is run yet"))
}

pub fn check(_: &Expression, _schema: &Value, _is_root: bool) -> Result<(), String> {
    Ok(())
}
