//! The commonest mistakes that the real server's compiler finds in a rule: a field that the schema lacks, an
//! unknown variable, and `==` between different types. Where a type is not plain to see, anything passes.

use std::sync::LazyLock;

use cel::{
    IdedExpr,
    common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, operators},
};
use serde_json::{Value, json};

use super::values::spellings;
use crate::testing::{
    admission::custom::node::is_marked,
    json::{Json, entries},
};

/// Types, and the first parts of the longer names of types and functions.
const GLOBALS: &str = "bool bytes double dyn int list map null_type optional_type string type uint \
    format google ip kubernetes lists net optional sets strings";

/// What a rule can see of any resource, declared or not.
static RESOURCE: LazyLock<Value> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    let metadata = json!({"type": "object", "properties": {"name": text, "generateName": text}});
    json!({"apiVersion": text, "kind": text, "metadata": metadata})
});

/// Stands for a type that is not known.
const UNKNOWN: &Value = &Value::Null;

pub fn check(expression: &IdedExpr, schema: &Value, is_root: bool) -> Result<(), String> {
    let variables = vec![("self", schema), ("oldSelf", schema)];
    Scope { variables, root: if is_root { schema } else { UNKNOWN } }.schema_of(expression).map(drop)
}

struct Scope<'a> {
    /// The innermost last.
    variables: Vec<(&'a str, &'a Value)>,
    root: &'a Value,
}

impl<'a> Scope<'a> {
    /// An optional counts as its value.
    fn schema_of(&mut self, node: &'a IdedExpr) -> Result<&'a Value, String> {
        match &node.expr {
            Expr::Ident(name) => match self.variables.iter().rfind(|(known, _)| known == name) {
                Some((_, schema)) => Ok(schema),
                None if GLOBALS.split(' ').any(|global| global == name) => Ok(UNKNOWN),
                None => Err(format!("undeclared reference to '{name}'")),
            },
            Expr::Select(select) => {
                let parent = self.schema_of(&select.operand)?;
                self.field(parent, &select.field).map(|field| if select.test { UNKNOWN } else { field })
            }
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(each) => self.comprehension(each).map(|()| UNKNOWN),
            Expr::List(list) => {
                list.elements.iter().try_for_each(|item| self.schema_of(item).map(drop)).map(|()| UNKNOWN)
            }
            Expr::Map(map) => {
                for entry in &map.entries {
                    if let EntryExpr::MapEntry(entry) = &entry.expr {
                        self.schema_of(&entry.key)?;
                        self.schema_of(&entry.value)?;
                    }
                }
                Ok(UNKNOWN)
            }
            _ => Ok(UNKNOWN),
        }
    }

    fn field(&self, parent: &'a Value, name: &str) -> Result<&'a Value, String> {
        if parent["type"] != "object" || parent["additionalProperties"].is_object() {
            return Ok(&parent["additionalProperties"]);
        }
        let is_root = std::ptr::eq(parent, self.root);
        let is_resource = is_root || is_marked(parent, "embedded-resource");
        let declared =
            entries(&parent["properties"]).find(|(field, _)| spellings(field).iter().any(|it| it == name));
        match (declared, RESOURCE.get(name).filter(|_| is_resource)) {
            (Some(_), Some(_)) if !is_root => Ok(UNKNOWN),
            (_, Some(field)) | (Some((_, field)), _) => Ok(field),
            (None, None) => Err(format!("undefined field '{name}'")),
        }
    }

    fn call(&mut self, call: &'a CallExpr) -> Result<&'a Value, String> {
        let operands: Vec<_> = call.target.as_deref().into_iter().chain(&call.args).collect();
        let schemas =
            operands.iter().map(|operand| self.schema_of(operand)).collect::<Result<Vec<_>, _>>()?;
        match (call.func_name.as_str(), &schemas[..], &operands[..]) {
            (operators::INDEX | operators::OPT_INDEX, [parent, _], _) => Ok(element(parent)),
            (
                operators::OPT_SELECT,
                [parent, _],
                [_, IdedExpr { expr: Expr::Literal(LiteralValue::String(name)), .. }],
            ) => self.field(parent, name),
            ("value" | "orValue", [optional, ..], _) => Ok(optional),
            (name @ (operators::EQUALS | operators::NOT_EQUALS), [left, right], [first, second]) => {
                match (scalar_type(left, first), scalar_type(right, second)) {
                    (Some(left), Some(right)) if left != right && !is_nullable(left, right) => {
                        Err(format!("found no matching overload for '{name}' applied to '({left}, {right})'"))
                    }
                    _ => Ok(UNKNOWN),
                }
            }
            _ => Ok(UNKNOWN),
        }
    }

    fn comprehension(&mut self, each: &'a ComprehensionExpr) -> Result<(), String> {
        let range = self.schema_of(&each.iter_range)?;
        self.schema_of(&each.accu_init)?;
        let outer = self.variables.len();
        self.variables.push((&each.accu_var, UNKNOWN));
        match &each.iter_var2 {
            Some(value) => {
                self.variables.extend([(each.iter_var.as_str(), UNKNOWN), (value, element(range))])
            }
            None => self.variables.push((&each.iter_var, &range["items"])),
        }
        for part in [&each.loop_cond, &each.loop_step, &each.result] {
            self.schema_of(part)?;
        }
        self.variables.truncate(outer);
        Ok(())
    }
}

/// Times are messages to the language, and a message may be compared with null.
fn is_nullable(left: &str, right: &str) -> bool {
    matches!((left, right), ("null", "duration" | "timestamp") | ("duration" | "timestamp", "null"))
}

fn element(collection: &Value) -> &Value {
    collection.get("items").unwrap_or(&collection["additionalProperties"])
}

fn scalar_type<'a>(schema: &'a Value, node: &IdedExpr) -> Option<&'a str> {
    match (&node.expr, schema.text("/type")) {
        (Expr::Literal(LiteralValue::Boolean(_)), _) | (_, "boolean") => Some("bool"),
        (Expr::Literal(LiteralValue::Int(_)), _) | (_, "integer") => Some("int"),
        (Expr::Literal(LiteralValue::Double(_)), _) | (_, "number") => Some("double"),
        (Expr::Literal(LiteralValue::Null), _) => Some("null"),
        (Expr::Literal(LiteralValue::String(_)), _) => Some("string"),
        (_, "string") => Some(match schema.text("/format") {
            "byte" => "bytes",
            "date" | "date-time" => "timestamp",
            "duration" => "duration",
            _ => "string",
        }),
        _ => None,
    }
}
