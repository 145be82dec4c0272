//! Kubernetes' additions to a schema, for `#[schemars(transform = ..)]`.

use schemars::Schema;
use serde_json::{Value, json};

use super::node::{LIST_KEYS, LIST_TYPE, RULES};

/// Adds a CEL rule to a type or a field, which is `self` in it. The server refuses what breaks it with `message`.
///
/// Needs the feature `schemars`.
///
/// ```
/// use kubernetes::{crd, schemars::{self, JsonSchema}};
///
/// #[derive(JsonSchema)]
/// #[schemars(transform = crd::rule("self.min <= self.max", "min is above max"))]
/// struct Limits {
///     min: u16,
///     max: u16,
///     #[schemars(transform = crd::rule("self == oldSelf", "cannot change"))]
///     unit: String,
/// }
/// ```
pub fn rule(rule: &str, message: &str) -> impl FnMut(&mut Schema) + use<> {
    let rule = json!({"rule": rule, "message": message});
    move |schema| {
        if let Value::Array(rules) = schema.ensure_object().entry(RULES).or_insert_with(|| json!([])) {
            rules.push(rule.clone());
        }
    }
}

/// Makes a list a map: no two items have the same `keys`, and server-side apply merges them one by one.
///
/// The keys are names in JSON, and become required. Needs the feature `schemars`.
///
/// ```
/// use kubernetes::{client::V1Condition, crd, schemars::{self, JsonSchema}};
///
/// #[derive(JsonSchema)]
/// struct Status {
///     #[schemars(transform = crd::list_map(&["type"]))]
///     conditions: Vec<V1Condition>,
/// }
/// ```
pub fn list_map(keys: &[&str]) -> impl FnMut(&mut Schema) + use<> {
    let keys = json!(keys);
    move |schema| {
        schema.insert(LIST_TYPE.into(), "map".into());
        schema.insert(LIST_KEYS.into(), keys.clone());
    }
}

/// Makes a list of scalars a set, as a `BTreeSet` or a `HashSet` is by itself.
///
/// Needs the feature `schemars`.
pub fn list_set() -> impl FnMut(&mut Schema) {
    |schema| drop(schema.insert(LIST_TYPE.into(), "set".into()))
}
