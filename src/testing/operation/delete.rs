//! Deleting.
//!
//! A real cluster leaves the end of some deletions to a kubelet or a controller. Without controllers nothing
//! else would finish them, so the reply is the real server's, and the rest follows at once. A namespace or a
//! definition always takes its objects with it at once.

use std::sync::Arc;

use chrono::{SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};

use super::{Operation, unsupported_option};
use crate::testing::{
    custom::DEFINITIONS,
    failure::{self, Failure, Outcome},
    generated::V1DeleteOptions,
    http::Request,
    json::{Json, now},
    kinds::Fields,
    object::has_ended,
    store::{NAMESPACES, Store},
};

pub const FINALIZERS: &str = "/metadata/finalizers";
pub const OWNERS: &str = "/metadata/ownerReferences";
pub const ORPHAN: &str = "orphan";
const CLEANUP: &str = "customresourcecleanup.apiextensions.k8s.io";
pub const FOREGROUND: &str = "foregroundDeletion";
const DEADLINE: &str = "/metadata/deletionTimestamp";
const GRACE: &str = "/metadata/deletionGracePeriodSeconds";

impl Operation<'_> {
    pub fn delete(&mut self, request: &Request, body: Value) -> Outcome<Value> {
        self.delete_with(&options(request, body)?)
    }

    pub fn delete_collection(&mut self, request: &Request, body: Value) -> Outcome<Value> {
        let options = options(request, body)?;
        let list = self.list(request)?;
        for item in list.items("/items") {
            self.name = item.text("/metadata/name").into();
            self.delete_with(&options)?;
        }
        Ok(list)
    }

    pub fn delete_with(&mut self, options: &Value) -> Outcome<Value> {
        self.set_dry_run(options["dryRun"][0].as_str())?;
        let finalizer = self.propagation_finalizer(options)?;
        let object = self.current()?;
        for field in ["uid", "resourceVersion"] {
            self.check_precondition(field, options["preconditions"][field].text(""), &object)?;
        }
        let collection = self.kind.collection.clone();
        if collection == NAMESPACES && matches!(self.name.as_str(), "default" | "kube-system" | "kube-public")
        {
            return Err(Failure::forbidden(&self.kind, &self.name, "this namespace may not be deleted"));
        }
        if self.store.controllers {
            return Ok(self.hand_over(object, finalizer, options));
        }
        if finalizer == Some(FOREGROUND) && !dependents(self.store, &object).is_empty() {
            return Err(Failure::gap(
                "the garbage collector without `controllers(true)`; a Foreground delete waits for it",
            ));
        }

        let is_gradual = finalizer.is_some() || is_held(&collection, &object) || collection == DEFINITIONS;
        if !is_gradual && collection != "pods" {
            return Ok(self.remove_now(object));
        }
        if object.has(DEADLINE) && is_held(&collection, &object) {
            return Ok(object);
        }
        let mut marked = mark(&collection, object);
        marked.set_items(
            FINALIZERS,
            marked.items(FINALIZERS).iter().cloned().chain(finalizer.map(Value::from)).collect(),
        );
        let marked = self.commit(marked);
        if !self.dry_run {
            finish(self.store, &collection, marked.clone());
        }
        Ok(marked)
    }

    /// Marks the object, and leaves the rest to the garbage collector and the kubelet.
    fn hand_over(&mut self, object: Value, finalizer: Option<&str>, options: &Value) -> Value {
        let collection = self.kind.collection.clone();
        let grace = if collection == "pods" { grace_period(&object, options) } else { 0 };
        if grace > 0 && grace == object.number(GRACE) {
            return object;
        }
        let mut marked = object.clone();
        // A policy in the request overrides one that the object has as a finalizer.
        let is_policy = |finalizer: &Value| finalizer == ORPHAN || finalizer == FOREGROUND;
        let is_asked = !options.text("/propagationPolicy").is_empty() || options.has("/orphanDependents");
        if is_asked || !object.items(FINALIZERS).iter().any(is_policy) {
            marked.retain(FINALIZERS, |other| !is_policy(other) || other.as_str() == finalizer);
            let added = finalizer.map(Value::from).filter(|it| !marked.items(FINALIZERS).contains(it));
            marked.set_items(FINALIZERS, marked.items(FINALIZERS).iter().cloned().chain(added).collect());
        }
        if !is_held(&collection, &marked) && !matches!(collection.as_str(), "pods" | DEFINITIONS) {
            return self.remove_now(object);
        }
        if !object.has(DEADLINE) {
            marked = mark(&collection, marked);
        }
        if collection == "pods" && grace != marked.number(GRACE) {
            let deadline = Utc::now() + TimeDelta::seconds(grace);
            marked.set(DEADLINE, deadline.to_rfc3339_opts(SecondsFormat::Secs, true));
            marked.set(GRACE, grace);
        }
        let marked = if marked == object { object } else { self.commit(marked) };
        if !self.dry_run {
            release(self.store, &collection, marked.clone());
            empty(self.store, &collection, &self.name);
        }
        marked
    }

    fn remove_now(&mut self, object: Value) -> Value {
        if !self.dry_run {
            remove(self.store, &self.kind.collection, &object);
        }
        if self.kind.is_returned_when_deleted() { object } else { self.success(&object) }
    }

    fn propagation_finalizer(&self, options: &Value) -> Outcome<Option<&'static str>> {
        match (options.text("/propagationPolicy"), options["orphanDependents"].as_bool()) {
            ("Orphan", None) | ("", Some(true)) => Ok(Some(ORPHAN)),
            ("", None) if matches!(self.kind.built_in_name(), "Job" | "ReplicationController") => {
                Ok(Some(ORPHAN))
            }
            ("Foreground", None) => Ok(Some(FOREGROUND)),
            ("Background", None) | ("", _) => Ok(None),
            (other, _) => Err(unsupported_option("propagationPolicy", other)),
        }
    }

    fn success(&self, object: &Value) -> Value {
        let mut status = failure::status("Success");
        status.set("/details", failure::details(&self.kind, &self.name));
        status.set("/details/uid", object.text("/metadata/uid"));
        status
    }
}

/// As on the real server, the query is ignored if there is a body.
fn options(request: &Request, mut body: Value) -> Outcome<Value> {
    if body.is_null() {
        return Ok(json!({
            "dryRun": request.has("dryRun").then(|| [request.option("dryRun")]),
            "gracePeriodSeconds": request.integer("gracePeriodSeconds").ok(),
            "orphanDependents": request.has("orphanDependents").then(|| request.flag("orphanDependents")),
            "propagationPolicy": request.option("propagationPolicy"),
        }));
    }
    Fields::BuiltIn(&V1DeleteOptions).decode(&mut body).map_err(Failure::bad_request)?;
    Ok(body)
}

/// How many seconds the pod's containers get to stop. A second delete can only shorten that.
fn grace_period(pod: &Value, options: &Value) -> i64 {
    let asked = options["gracePeriodSeconds"].as_i64().map(|asked| if asked < 0 { 1 } else { asked });
    let has_containers = !pod.text("/spec/nodeName").is_empty() && !has_ended(pod);
    let seconds = match (pod.has(DEADLINE), has_containers) {
        (true, _) => pod.number(GRACE).min(asked.unwrap_or(i64::MAX)),
        (_, true) => asked.or(pod["spec"]["terminationGracePeriodSeconds"].as_i64()).unwrap_or(30),
        _ => 0,
    };
    seconds.clamp(0, i32::MAX.into())
}

/// Whether an object that is marked for deletion still waits for a finalizer or for its kubelet.
pub fn must_stay(store: &Store, collection: &str, object: &Value) -> bool {
    is_held(collection, object) || (store.controllers && collection == "pods" && object.number(GRACE) > 0)
}

/// Whether finalizers keep an object from going.
fn is_held(collection: &str, object: &Value) -> bool {
    object.has(FINALIZERS) || (collection == NAMESPACES && object.has("/spec/finalizers"))
}

fn mark(collection: &str, mut object: Value) -> Value {
    object.set(DEADLINE, now());
    match collection {
        NAMESPACES => object.set("/status/phase", "Terminating"),
        DEFINITIONS => {
            let finalizers = [object.items(FINALIZERS), &[CLEANUP.into()]].concat();
            object.set(FINALIZERS, finalizers);
        }
        _ => {
            object.set(GRACE, 0);
            let generation = object.at("/metadata/generation").as_i64();
            object.set("/metadata/generation", generation.map(|generation| generation.saturating_add(1)));
        }
    }
    object
}

/// Completes the deletion of an object that was just marked for it.
fn finish(store: &mut Store, collection: &str, mut object: Value) {
    if object.items(FINALIZERS).contains(&ORPHAN.into()) {
        for (collection, dependent) in dependents(store, &object) {
            let mut dependent = Value::clone(&dependent);
            dependent.retain(OWNERS, |owner| owner["uid"] != object["metadata"]["uid"]);
            store.put(&collection, dependent);
        }
    }
    object.retain(FINALIZERS, |finalizer| finalizer != ORPHAN && finalizer != FOREGROUND);
    release(store, collection, object.clone());
    empty(store, collection, object.text("/metadata/name"));
}

/// Deletes the objects of a namespace or a definition, and then releases it if none is left.
fn empty(store: &mut Store, collection: &str, name: &str) {
    let contents: Vec<_> =
        contents(store, collection, name).map(|(at, item)| (at.clone(), item.clone())).collect();
    for (collection, item) in contents {
        if !is_held(&collection, &item) {
            store.remove(&collection, &item);
        } else if !item.has(DEADLINE) {
            store.put(&collection, mark(&collection, Value::clone(&item)));
        }
    }
    release_if_empty(store, collection, name);
}

/// Removes an object, and then a terminating namespace or definition that waited only for it.
pub fn remove(store: &mut Store, collection: &str, object: &Value) {
    store.remove(collection, object);
    release_if_empty(store, NAMESPACES, object.text("/metadata/namespace"));
    release_if_empty(store, DEFINITIONS, collection);
}

/// Stores a marked object that may have lost finalizers, or removes it if it has none left.
fn release(store: &mut Store, collection: &str, object: Value) {
    let stored = store.get(collection, object.text("/metadata/namespace"), object.text("/metadata/name"));
    if !must_stay(store, collection, &object) {
        remove(store, collection, &object);
    } else if stored.as_deref() != Some(&object) {
        store.put(collection, object);
    }
}

fn release_if_empty(store: &mut Store, collection: &str, name: &str) {
    let (field, finalizer) = match collection {
        NAMESPACES => ("/spec/finalizers", "kubernetes"),
        DEFINITIONS => (FINALIZERS, CLEANUP),
        _ => return,
    };
    if let Some(container) = store.get(collection, "", name)
        && container.has(DEADLINE)
        && contents(store, collection, name).next().is_none()
    {
        let mut container = Value::clone(&container);
        container.retain(field, |other| other != finalizer);
        release(store, collection, container);
    }
}

/// The objects in a namespace, or those of a definition. Other kinds hold none.
fn contents<'a>(
    store: &'a Store,
    container: &str,
    name: &str,
) -> impl Iterator<Item = (&'a String, &'a Arc<Value>)> {
    let candidates = matches!(container, NAMESPACES | DEFINITIONS).then(|| store.everything());
    candidates.into_iter().flatten().filter(move |(collection, object)| match container {
        NAMESPACES => object["metadata"]["namespace"] == name,
        _ => *collection == name,
    })
}

fn dependents(store: &Store, owner: &Value) -> Vec<(String, Arc<Value>)> {
    let is_owner = |reference: &Value| reference["uid"] == owner["metadata"]["uid"];
    let owned = store.everything().filter(|(_, object)| object.items(OWNERS).iter().any(is_owner));
    owned.map(|(collection, object)| (collection.clone(), object.clone())).collect()
}
