//! Who owns which field: what `admission(true)` adds to an update and to an apply.

mod field_set;
mod managers;

use serde_json::{Value, json};

pub use managers::{MANAGED_FIELDS, differ};

use super::{
    admission,
    failure::{Failure, Outcome},
    json::{Json, now},
    operation::Operation,
    patch::apply::merge_by,
    shape::Shape,
    store::NAMESPACES,
};
use crate::utils::LAST_APPLIED;
use field_set::{Changes, FieldSet, Path, of_value, with_holders, without};
use managers::{Manager, Managers};

/// The metadata that no one owns.
const UNOWNED: &str =
    "creationTimestamp generation managedFields name namespace resourceVersion selfLink uid";

impl Operation<'_> {
    /// Notes in `new` that the request's manager owns what differs from `old`.
    pub fn record_update(&self, old: Option<&Value>, new: &mut Value) {
        // A client may rewrite the list, or clear it with one empty entry.
        let given = Some(&*new).filter(|_| self.subresource.is_empty());
        let is_cleared = given.is_some_and(|new| *new.at(MANAGED_FIELDS) == json!([{}]));
        let given = given.and_then(Managers::of).filter(|given| !given.0.is_empty());
        let mut managers = given.or_else(|| Managers::of(old.filter(|_| !is_cleared)?)).unwrap_or_default();
        // An object without managers gets none until it is applied.
        if old.is_none() || self.sees_any(&managers) {
            managers.record_update(self.as_manager(&self.manager, false), self.changes(old, new));
        }
        managers.store_in(new);
    }

    /// What comes of the request's manager applying `wanted` to `live`, with its new `managedFields`.
    pub fn merge_applied(&self, live: Option<&Value>, wanted: &Value, force: bool) -> Outcome<Value> {
        let shape = Shape::of(&self.kind.fields);
        if let Some(path) = field_set::find_duplicate(wanted, shape) {
            let path = field_set::describe(&path);
            let message = format!("failed to create typed patch object: duplicate entries for key {path}");
            return Err(Failure::internal(message));
        }
        let mut managers = live.and_then(Managers::of).unwrap_or_default();
        if let Some(live) = live.filter(|_| !self.sees_any(&managers)) {
            managers.record_update(self.as_manager("before-first-apply", false), self.changes(None, live));
        }
        let mut applier = managers.take(self.as_manager(&self.manager, true));
        let mut sent = of_value(wanted, shape);
        sent.retain(|path| self.may_write(path));

        let mut new = live.cloned().unwrap_or_default();
        merge(&mut new, wanted, shape);
        let owned = managers.0.iter().flat_map(|manager| &manager.fields).chain(&sent).cloned().collect();
        new = prune(new, &applier.fields, &owned, shape);

        let changes = self.changes(live, &new);
        let last_applied =
            live.filter(|_| self.manager == "kubectl").and_then(|live| Some((last_applied(live)?, live)));
        if let Some((last, live)) = last_applied.as_ref().filter(|_| !force) {
            // What kubectl applied on the client is its own, unless someone has changed it since.
            let since = Changes::between(last, live, shape);
            let own = &(&of_value(last, shape) - &since.written) - &since.removed;
            managers.check_conflicts(&(&changes.written - &own))?;
        } else if !force {
            managers.check_conflicts(&changes.written)?;
        }
        managers.give_up(&changes);
        if live != Some(&new) {
            applier.time = now();
        }
        sent.retain(is_ownable);
        managers.0.push(Manager { fields: sent, ..applier });
        managers.store_in(&mut new);
        let noted = new.pointer_mut("/metadata/annotations").and_then(|all| all.get_mut(LAST_APPLIED));
        if let Some(noted) = noted.filter(|_| last_applied.is_some()) {
            *noted = format!("{wanted}\n").into();
        }
        Ok(new)
    }

    /// Through `scale`, only an owner of the replicas shows.
    fn sees_any(&self, managers: &Managers) -> bool {
        managers.0.iter().any(|manager| {
            manager.fields.iter().any(|path| self.subresource != "scale" || self.may_write(path))
        })
    }

    fn as_manager(&self, name: &str, is_apply: bool) -> Manager {
        Manager {
            name: name.into(),
            is_apply,
            api_version: self.kind.api_version.clone(),
            subresource: self.subresource.clone(),
            time: String::new(),
            fields: FieldSet::new(),
        }
    }

    fn changes(&self, old: Option<&Value>, new: &Value) -> Changes {
        let shape = Shape::of(&self.kind.fields);
        let mut changes = match old {
            Some(old) => Changes::between(old, new, shape),
            None => Changes::between(&admission::zero_object(&self.kind), new, shape),
        };
        for set in [&mut changes.written, &mut changes.removed] {
            set.retain(|path| is_ownable(path) && self.may_write(path));
        }
        changes
    }

    /// What the request's subresource ignores in a body does not become its manager's.
    fn may_write(&self, path: &Path) -> bool {
        let steps: Vec<_> = path.iter().take(2).map(String::as_str).collect();
        match (self.subresource.as_str(), steps.as_slice()) {
            ("", ["f:status", ..]) => !self.kind.has_subresource("status"),
            ("", ["f:spec", "f:finalizers"]) => self.kind.collection != NAMESPACES,
            ("scale", _) => {
                path.iter().map(|step| step.replacen("f:", "/", 1)).collect::<String>()
                    == self.scale_fields()[0]
            }
            ("status" | "approval", ["f:spec", ..]) => false,

            ("status", ["f:metadata", "f:labels"]) => self.kind.built_in_name() != "Deployment",
            _ => true,
        }
    }
}

fn last_applied(object: &Value) -> Option<Value> {
    serde_json::from_str(object["metadata"]["annotations"][LAST_APPLIED].as_str()?).ok()
}

fn is_ownable(path: &Path) -> bool {
    match path.as_slice() {
        [] => false,
        [only] => !matches!(only.as_str(), "f:apiVersion" | "f:kind" | "f:metadata"),
        [first, second, ..] => {
            first != "f:metadata" || !UNOWNED.split(' ').any(|name| second.strip_prefix("f:") == Some(name))
        }
    }
}

fn merge(live: &mut Value, wanted: &Value, shape: Shape) {
    // Null asks for none of the parts, which is not to ask that others' parts go.
    if !wanted.is_null() || shape.parts(live).is_empty() {
        merge_by(live, wanted, shape, merge);
    }
}

/// Removes from `merged` what its applier had before, `previous`, and no manager has now, `owned`.
fn prune(merged: Value, previous: &FieldSet, owned: &FieldSet, shape: Shape) -> Value {
    if previous.is_subset(owned) {
        return merged;
    }
    let members = |value: &Value| with_holders(&of_value(value, shape), shape);
    let (all, mut previous) = (members(&merged), with_holders(previous, shape));
    previous.retain(is_ownable);
    let untouched = members(&without(&merged, &previous, shape));
    let unwanted = &(&all - &untouched) - &with_holders(owned, shape);
    let left = members(&without(&merged, &unwanted, shape));
    // What never was the applier's, such as a default, goes only with what holds it.
    without(&merged, &(&(&all - &left) & &previous), shape)
}
