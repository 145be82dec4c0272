//! Setting one of an object's conditions.

use std::{fmt, marker::PhantomData};

use chrono::{SubsecRound, Utc};
use serde::Deserialize;
use serde_json::{Value, from_slice, json, to_vec};

use super::update::{Outcome, Part, Target, write_options};
use crate::{
    Result,
    dynamic::Resources,
    model::{Object, V1Condition, pointer::Json},
};

/// Puts `condition` into a list, in place of the one of its type, and returns whether that changed anything.
///
/// The transition time moves only with the status: to that of `condition`, or else to now. Use this to write a
/// whole status yourself, and otherwise [`set_condition`].
pub fn set_status_condition(conditions: &mut Vec<V1Condition>, condition: V1Condition) -> bool {
    let old = conditions.iter_mut().find(|old| old.type_() == condition.type_());
    let kept = old.as_ref().filter(|old| old.status() == condition.status());
    let time = kept.and_then(|old| old.last_transition_time()).or(condition.last_transition_time());
    // The server keeps whole seconds, and its definition of a condition requires a message.
    let message = condition.message().to_owned();
    let new = condition
        .with_message(message)
        .with_last_transition_time(time.unwrap_or(Utc::now().trunc_subsecs(0)));
    match old {
        Some(old) if says_the_same(old, &new) && old.last_transition_time().is_some() => return false,
        Some(old) => *old = new,
        None => conditions.push(new),
    }
    true
}

fn says_the_same(a: &V1Condition, b: &V1Condition) -> bool {
    (a.status(), a.reason(), a.message()) == (b.status(), b.reason(), b.message())
        && a.observed_generation() == b.observed_generation()
}

/// Sets one condition in the status of `object`, for the generation that `object` has. `None` is `Unknown`.
///
/// The transition time moves only with the status. Nothing is sent if `object` shows the condition already, so a
/// controller comes to rest. The other conditions and the rest of the status stay, whoever writes at the same time.
/// A kind that does not store `observedGeneration`, such as Deployment, gets a write each time, which changes nothing.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// use kubernetes::{client::*, dynamic::Resources, utils};
///
/// let nodes = Resources::<V1Node>::new(&client);
/// let node = nodes.read("worker-1").call()?;
/// let changed = utils::set_condition(&nodes, &node, "DiskChecked", true, "NoErrors").message("All is well").call()?;
/// assert!(changed.is_some());
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn set_condition<T: Object, U: Object>(
    objects: &Resources<T>,
    object: &U,
    type_: &str,
    status: impl Into<Option<bool>>,
    reason: &str,
) -> SetCondition<T> {
    let metadata = U::metadata_of(object);
    let status = status.into().map_or("Unknown", |holds| if holds { "True" } else { "False" });
    let mut condition = V1Condition::new().with_type(type_).with_status(status).with_reason(reason);
    if let Some(generation) = metadata.generation().filter(|generation| *generation > 0) {
        condition = condition.with_observed_generation(generation);
    }
    // By way of text, which is quicker than a `Value` of the whole object.
    let shown = to_vec(object).and_then(|json| from_slice(&json)).unwrap_or_default();
    let shown = Shown { version: metadata.resource_version().into(), ..shown };
    SetCondition { target: Target::new(objects.untyped(), &metadata), condition, shown, reply: PhantomData }
}

/// What the caller's object shows. It may be an older state, and its type may lack some of the status.
#[derive(Default, Deserialize)]
struct Shown {
    #[serde(default)]
    status: Value,
    #[serde(skip)]
    version: String,
}

const CONDITIONS: &str = "/status/conditions";

/// What [`set_condition`] returns.
#[must_use = "a builder sends nothing until `.call()`"]
pub struct SetCondition<T> {
    target: Target,
    condition: V1Condition,
    shown: Shown,
    reply: PhantomData<fn() -> T>,
}

impl<T: Object> SetCondition<T> {
    /// What a person should know beyond the reason. Empty by default.
    pub fn message(self, value: impl Into<String>) -> Self {
        Self { condition: self.condition.with_message(value), ..self }
    }

    write_options!(target);

    /// Returns the object as this call left it, or `None` if there was nothing to do: the condition is set
    /// already, or is set for a later generation, or the object is gone.
    pub fn call(self) -> Result<Option<T>> {
        send(&self.target, &self.condition, &self.shown)?.changed()
    }
}

fn send(target: &Target, condition: &V1Condition, shown: &Shown) -> Result<Outcome> {
    let Some(conditions) = updated(shown.status.items("/conditions"), condition)? else {
        return Ok(Outcome::Unchanged);
    };
    // The write replaces the whole list, so it first tests that the server's is the one shown.
    let (path, old, new) = match &shown.status {
        Value::Null => ("/status", &Value::Null, json!({"conditions": conditions})),
        status => (CONDITIONS, &status["conditions"], json!(conditions)),
    };
    let patch = json!([
        {"op": "test", "path": "/metadata/uid", "value": target.uid},
        {"op": "test", "path": path, "value": old},
        {"op": "add", "path": path, "value": new},
    ]);
    match target.patch(&Part::Status, &patch, &shown.version) {
        // A failed test does not say that it is one. Any other cause comes up again below.
        Err(error) if matches!(error.status(), Some(404 | 422 | 500)) => {}
        outcome => return outcome,
    }
    target.update(None, &Part::Status, &mut |object| {
        let conditions = updated(object.items(CONDITIONS), condition)?;
        Ok(conditions.map(|conditions| json!({"status": {"conditions": conditions}})))
    })
}

/// The list with `condition` in it, unless that would change nothing or undo a later generation's.
fn updated(conditions: &[Value], condition: &V1Condition) -> Result<Option<Vec<Value>>> {
    let index = conditions.iter().position(|it| it["type"] == condition.type_());
    let mut own =
        Vec::from_iter(index.map(|index| V1Condition::deserialize(&conditions[index])).transpose()?);
    let observed = own.first().and_then(V1Condition::observed_generation);
    let is_outdated = condition.observed_generation().is_some_and(|generation| Some(generation) < observed);
    if is_outdated || !set_status_condition(&mut own, condition.clone()) {
        return Ok(None);
    }
    let mut conditions = conditions.to_vec();
    let place = index.map_or(conditions.len()..conditions.len(), |index| index..index + 1);
    conditions.splice(place, own.iter().map(|new| json!(new)));
    Ok(Some(conditions))
}

impl<T> fmt::Debug for SetCondition<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SetCondition").field(&self.target).field(&self.condition).finish()
    }
}
