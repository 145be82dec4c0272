//! The garbage collector.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Context, is_deleting, uid};
use crate::{
    model::split_api_version,
    testing::{
        custom::DEFINITIONS,
        failure::Outcome,
        json::Json,
        operation::{FINALIZERS, FOREGROUND, ORPHAN, OWNERS},
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Present,
    /// It is being deleted in the foreground.
    Waiting,
    Gone,
}

pub fn collect(cx: &mut Context, object: &Value) -> Outcome<()> {
    if !is_deleting(object) {
        collect_if_unowned(cx, object)
    } else if has_finalizer(object, ORPHAN) {
        let dependents: Vec<_> = dependents(cx, object).collect();
        dependents.iter().try_for_each(|dependent| disown(cx, dependent, uid(object)))?;
        // It may have been its own dependent.
        cx.current().map_or(Ok(()), |object| remove_finalizer(cx, &object, ORPHAN))
    } else if is_waiting(object) && !dependents(cx, object).any(|dependent| blocks(&dependent, object)) {
        remove_finalizer(cx, object, FOREGROUND)
    } else {
        Ok(())
    }
}

fn collect_if_unowned(cx: &mut Context, object: &Value) -> Outcome<()> {
    let references = object.items(OWNERS);
    let owners: Option<Vec<_>> = references.iter().map(|it| look_up(cx, object, it)).collect();
    let Some(owners) = owners.filter(|all| all.iter().any(|owner| *owner != Owner::Present)) else {
        return Ok(());
    };
    if owners.contains(&Owner::Present) {
        let kept = references.iter().zip(owners).filter(|(_, owner)| *owner == Owner::Present);
        let mut new = object.clone();
        new.set_items(OWNERS, kept.map(|(reference, _)| reference.clone()).collect());
        return cx.update(object, new).map(drop);
    }
    let passes_on = owners.contains(&Owner::Waiting) && dependents(cx, object).next().is_some();
    // It may be part of a cycle, in which each would wait for the next.
    if passes_on && dependents(cx, object).any(|dependent| is_waiting(&dependent)) {
        let mut new = object.clone();
        new.set_items(OWNERS, references.iter().map(unblocked).collect());
        cx.update(object, new)?;
    }
    let policy = match (passes_on, has_finalizer(object, ORPHAN), has_finalizer(object, FOREGROUND)) {
        (false, true, _) => "Orphan",
        (true, ..) | (.., true) => "Foreground",
        _ => "Background",
    };
    cx.delete_with(object, &json!({"propagationPolicy": policy}))
}

/// `None` if the reference cannot be followed, which keeps the dependent as it is.
fn look_up(cx: &mut Context, dependent: &Value, reference: &Value) -> Option<Owner> {
    let (api_version, owner_uid) = (reference.text("/apiVersion"), reference.text("/uid"));
    let (group, version) = split_api_version(api_version);
    let name = reference.text("/kind");
    let Some(kind) = cx.store.kind(|it| it.kind == name && it.group == group && it.version == version) else {
        cx.watch(DEFINITIONS);
        return cx.controllers.index.was_removed(owner_uid).then_some(Owner::Gone);
    };
    if kind.namespaced && cx.key.namespace.is_empty() {
        let message = format!("a cluster-scoped object cannot be owned by a {name}, which has a namespace");
        cx.warn(dependent, "OwnerRefInvalidNamespace", &message);
        return None;
    }
    let namespace = if kind.namespaced { cx.key.namespace.as_str() } else { "" };
    let owner = cx.store.get(&kind.collection, namespace, reference.text("/name"));
    Some(match owner.filter(|owner| uid(owner) == owner_uid) {
        None => Owner::Gone,
        Some(owner) if is_waiting(&owner) => Owner::Waiting,
        Some(_) => Owner::Present,
    })
}

fn dependents<'a>(cx: &'a Context, owner: &Value) -> impl Iterator<Item = Arc<Value>> + use<'a> {
    let store = &*cx.store;
    let keys = cx.controllers.index.dependents(uid(owner));
    keys.filter_map(move |key| store.get(&key.collection, &key.namespace, &key.name))
}

fn is_waiting(object: &Value) -> bool {
    is_deleting(object) && has_finalizer(object, FOREGROUND)
}

fn blocks(dependent: &Value, owner: &Value) -> bool {
    dependent.items(OWNERS).iter().any(|it| it["uid"] == uid(owner) && it["blockOwnerDeletion"] == true)
}

fn unblocked(reference: &Value) -> Value {
    let mut reference = reference.clone();
    if reference["blockOwnerDeletion"] == true {
        reference.set("/blockOwnerDeletion", false);
    }
    reference
}

pub fn disown(cx: &mut Context, dependent: &Value, owner_uid: &str) -> Outcome<()> {
    let mut new = dependent.clone();
    new.retain(OWNERS, |it| it["uid"] != owner_uid);
    cx.update(dependent, new).map(drop)
}

pub fn has_finalizer(object: &Value, finalizer: &str) -> bool {
    object.items(FINALIZERS).iter().any(|it| it == finalizer)
}

pub fn remove_finalizer(cx: &mut Context, object: &Value, finalizer: &str) -> Outcome<()> {
    let mut new = object.clone();
    new.retain(FINALIZERS, |it| it != finalizer);
    cx.update(object, new).map(drop)
}
