//! Sets of fields, as in `fieldsV1`.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Value, json};

use crate::testing::{
    json::{entries, fields},
    shape::Shape,
};

/// Each step is `f:` and a name, `k:` and an item's keys, or `v:` and an item.
pub type Path = Vec<String>;
pub type FieldSet = BTreeSet<Path>;

/// Runs `visit` with `step` at the end of `path`.
fn within<T>(path: &mut Path, step: &str, visit: impl FnOnce(&mut Path) -> T) -> T {
    path.push(step.into());
    let outcome = visit(path);
    path.pop();
    outcome
}

pub fn from_json(fields_v1: &Value) -> FieldSet {
    fn read(node: &Value, path: &mut Path, set: &mut FieldSet) {
        if !path.is_empty() && (node.get(".").is_some() || entries(node).next().is_none()) {
            set.insert(path.clone());
        }
        for (step, child) in entries(node).filter(|(step, _)| *step != ".") {
            within(path, step, |path| read(child, path, set));
        }
    }
    let mut set = FieldSet::new();
    read(fields_v1, &mut Path::new(), &mut set);
    set
}

pub fn to_json(set: &FieldSet) -> Value {
    let mut root = json!({});
    // Backwards, so that a path comes after those that start with it.
    for path in set.iter().rev() {
        let node =
            fields(path.iter().fold(&mut root, |node, step| fields(node).entry(step).or_insert(json!({}))));
        if !node.is_empty() {
            node.insert(".".into(), json!({}));
        }
    }
    root
}

/// As in `.spec.containers[name="web"].image`.
pub fn describe(path: &[String]) -> String {
    let step = |step: &String| match step.split_once(':').unwrap_or_default() {
        ("k", keys) => {
            let keys: Value = serde_json::from_str(keys).unwrap_or_default();
            let keys: Vec<_> = entries(&keys).map(|(name, value)| format!("{name}={value}")).collect();
            format!("[{}]", keys.join(","))
        }
        ("v", item) => format!("[={item}]"),
        (_, name) => format!(".{name}"),
    };
    path.iter().map(step).collect()
}

/// What a manager owns by applying `value`. A declared field that only holds others is no one's.
pub fn of_value(value: &Value, shape: Shape) -> FieldSet {
    fn collect(value: &Value, shape: Shape, path: &mut Path, set: &mut FieldSet) {
        for (step, part) in shape.parts(value) {
            let inner = shape.part(&step);
            let only_holds = match part {
                Value::Object(fields) => !inner.is_atomic() && !fields.is_empty(),
                Value::Array(_) => inner.is_keyed(),
                _ => false,
            };
            within(path, &step, |path| {
                if !only_holds || !is_declared(shape, &step) {
                    set.insert(path.clone());
                }
                collect(part, inner, path, set);
            });
        }
    }
    let mut set = FieldSet::new();
    collect(value, shape, &mut Path::new(), &mut set);
    set
}

fn is_declared(shape: Shape, step: &str) -> bool {
    step.strip_prefix("f:").is_some_and(|name| shape.declares(name))
}

/// `set`, and the declared fields that hold its members.
pub fn with_holders(set: &FieldSet, shape: Shape) -> FieldSet {
    let mut all = set.clone();
    for path in set {
        let (mut shape, mut holder) = (shape, Path::new());
        for step in path {
            holder.push(step.clone());
            if is_declared(shape, step) && !all.contains(&holder) {
                all.insert(holder.clone());
            }
            shape = shape.part(step);
        }
    }
    all
}

/// `value` less the members of `set`. As on the server, a map or a list that this empties becomes null.
pub fn without(value: &Value, set: &FieldSet, shape: Shape) -> Value {
    fn rest(value: &Value, set: &FieldSet, shape: Shape, path: &mut Path) -> Value {
        let parts = shape.parts(value);
        if parts.is_empty() || !set.range(path.clone()..).next().is_some_and(|next| next.starts_with(path)) {
            return value.clone();
        }
        let mut kept = (parts.into_iter())
            .filter_map(|(step, part)| {
                let shape = shape.part(&step);
                let part =
                    within(path, &step, |path| (!set.contains(path)).then(|| rest(part, set, shape, path)));
                Some((step.strip_prefix("f:").unwrap_or_default().to_owned(), part?))
            })
            .peekable();
        match value {
            _ if kept.peek().is_none() => Value::Null,
            Value::Array(_) => kept.map(|(_, item)| item).collect(),
            _ => kept.collect(),
        }
    }
    rest(value, set, shape, &mut Path::new())
}

/// The first item of a keyed list that has the keys of an earlier one.
pub fn find_duplicate(value: &Value, shape: Shape) -> Option<Path> {
    let mut seen = HashSet::new();
    shape.parts(value).into_iter().find_map(|(step, part)| {
        let rest =
            if seen.insert(step.clone()) { find_duplicate(part, shape.part(&step))? } else { Path::new() };
        Some([vec![step], rest].concat())
    })
}

#[derive(Default)]
pub struct Changes {
    /// Added or changed.
    pub written: FieldSet,
    pub removed: FieldSet,
}

impl Changes {
    pub fn between(old: &Value, new: &Value, shape: Shape) -> Self {
        let mut changes = Self::default();
        changes.compare(Some(old), Some(new), shape, &mut Path::new());
        changes
    }

    fn compare(&mut self, old: Option<&Value>, new: Option<&Value>, shape: Shape, path: &mut Path) {
        if old == new {
            return;
        }
        let parts = |value| shape.parts(value).into_iter().collect::<HashMap<_, _>>();
        let [before, after] = [old, new].map(|value| value.map(parts).unwrap_or_default());
        // Null, or an empty map or list, that gains or loses parts has not itself changed.
        let is_leaf = |value: &Value| match value {
            Value::Object(_) => shape.is_atomic(),
            Value::Array(_) => !shape.is_keyed(),
            other => !other.is_null(),
        };
        match (old, new) {
            (Some(_), None) => drop(self.removed.insert(path.clone())),
            (Some(old), Some(new)) if !is_leaf(old) && !is_leaf(new) && before.len() + after.len() > 0 => {}
            _ => drop(self.written.insert(path.clone())),
        }
        for step in before.keys().chain(after.keys().filter(|step| !before.contains_key(*step))) {
            let [old, new] = [&before, &after].map(|parts| parts.get(step).copied());
            within(path, step, |path| self.compare(old, new, shape.part(step), path));
        }
    }
}
