//! Runs a template on a value. An error is the cause alone.

use std::cmp::Ordering;

use serde_json::Value;

use super::step::{Comparison, Part, Step};

/// Unions and `..` multiply values, so a short template could otherwise fill the memory.
const MAX_VALUES: usize = 1 << 24;

type Outcome<T> = Result<T, String>;

/// The values of each pair of braces, and of each text between them.
pub(super) fn template<'a>(parts: &'a [Part], value: &'a Value) -> Outcome<Vec<Vec<&'a Value>>> {
    let mut groups = Vec::new();
    for part in parts {
        match part {
            Part::Path(steps) => groups.push(path(steps, vec![value])?),
            Part::Range(steps, body) => {
                for item in path(steps, vec![value])? {
                    extend(&mut groups, template(body, item)?)?;
                }
            }
        }
    }
    Ok(groups)
}

fn extend<T>(all: &mut Vec<T>, more: Vec<T>) -> Outcome<()> {
    all.extend(more);
    if all.len() > MAX_VALUES { Err(format!("it gives more than {MAX_VALUES} values")) } else { Ok(()) }
}

fn path<'a>(steps: &'a [Step], mut values: Vec<&'a Value>) -> Outcome<Vec<&'a Value>> {
    for step in steps {
        let mut next = Vec::new();
        match step {
            Step::Literal(text @ Value::String(_)) => next.push(text),
            Step::Union(members) => {
                for member in members {
                    extend(&mut next, path(member, values.clone())?)?;
                }
            }
            _ => {
                for value in values {
                    extend(&mut next, apply(step, value)?)?;
                }
            }
        }
        values = next;
    }
    Ok(values)
}

fn apply<'a>(step: &'a Step, value: &'a Value) -> Outcome<Vec<&'a Value>> {
    Ok(match (step, value) {
        (Step::Literal(literal), _) => vec![literal],
        (Step::Field(name), _) => value.get(name).into_iter().collect(),
        (Step::Children, _) => children(value),
        (Step::Descendants, _) => descendants(value),
        (Step::Index(index), Value::Array(items)) => {
            let item = position(*index, items).and_then(|position| items.get(position));
            vec![item.ok_or_else(|| format!("the index {index} is outside a list of {}", items.len()))?]
        }
        (Step::Slice { start, end, stride }, Value::Array(items)) => {
            let [start, end] = [start.unwrap_or(0), end.unwrap_or(items.len() as i64)];
            let slice = match (position(start, items), position(end, items)) {
                (Some(start), Some(end)) if start == end => Some(&items[..0]),
                (start, end) => start.zip(end).and_then(|(start, end)| items.get(start..end)),
            };
            let slice =
                slice.ok_or_else(|| format!("[{start}:{end}] is outside a list of {}", items.len()))?;
            slice.iter().step_by(*stride).collect()
        }
        (Step::Filter(left, comparison), Value::Array(items)) => {
            let kept = |item| passes(left, comparison.as_ref(), item).map(|passes| passes.then_some(item));
            items.iter().filter_map(|item| kept(item).transpose()).collect::<Outcome<_>>()?
        }
        (Step::Index(_) | Step::Slice { .. }, Value::Null) => Vec::new(),
        _ => return Err("an index or a filter needs a list".into()),
    })
}

/// A negative index counts from the end.
fn position(index: i64, items: &[Value]) -> Option<usize> {
    usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok()
}

fn children(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(fields) => fields.values().collect(),
        _ => Vec::new(),
    }
}

/// The value and all below it that have children, parents first.
fn descendants(value: &Value) -> Vec<&Value> {
    let (mut found, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        let children = children(value);
        found.extend((!children.is_empty()).then_some(value));
        pending.extend(children.into_iter().rev());
    }
    found
}

fn passes(left: &[Step], comparison: Option<&Comparison>, item: &Value) -> Outcome<bool> {
    let left = path(left, vec![item]);
    let Some(comparison) = comparison else { return Ok(left.is_ok_and(|values| !values.is_empty())) };
    match (&left?[..], &path(&comparison.right, vec![item])?[..]) {
        ([], _) | ([_], []) => Ok(false),
        ([left], [right]) => {
            let order = compare(left, right).filter(|_| !(comparison.needs_order && left.is_boolean()));
            Ok(comparison.accepts.contains(&order.ok_or("a filter compares values of different types")?))
        }
        _ => Err("a filter can compare only one value with one".into()),
    }
}

fn compare(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(right)),
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        _ if left.is_i64() && right.is_i64() => Some(left.as_i64().cmp(&right.as_i64())),
        _ => left.as_f64()?.partial_cmp(&right.as_f64()?),
    }
}
