//! Deleting.
//!
//! A real cluster leaves the end of some deletions to a kubelet or a controller. Here nothing else would
//! finish them, so the reply is the real server's, and the rest follows at once.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Operation, unsupported_option};
use crate::testing::{
    custom::DEFINITIONS,
    failure::{self, Failure, Outcome},
    generated::V1DeleteOptions,
    http::Request,
    json::{Json, now},
    kinds::Fields,
    store::{NAMESPACES, Store},
};

const FINALIZERS: &str = "/metadata/finalizers";
const OWNERS: &str = "/metadata/ownerReferences";
const ORPHAN: &str = "orphan";
const CLEANUP: &str = "customresourcecleanup.apiextensions.k8s.io";
const FOREGROUND: &str = "foregroundDeletion";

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

    pub(super) fn delete_with(&mut self, options: &Value) -> Outcome<Value> {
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
        if finalizer == Some(FOREGROUND) && !dependents(self.store, &object).is_empty() {
            return Err(Failure::gap(
                "the garbage collector, which a Foreground delete of an owner waits for",
            ));
        }

        let is_gradual = finalizer.is_some() || is_held(&collection, &object) || collection == DEFINITIONS;
        if !is_gradual && collection != "pods" {
            if !self.dry_run {
                remove(self.store, &collection, &object);
            }
            return Ok(if self.kind.is_returned_when_deleted() { object } else { self.success(&object) });
        }
        if object.has("/metadata/deletionTimestamp") && is_held(&collection, &object) {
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
            "orphanDependents": request.has("orphanDependents").then(|| request.flag("orphanDependents")),
            "propagationPolicy": request.option("propagationPolicy"),
        }));
    }
    Fields::BuiltIn(&V1DeleteOptions).decode(&mut body).map_err(Failure::bad_request)?;
    Ok(body)
}

/// Whether finalizers keep an object from going.
pub fn is_held(collection: &str, object: &Value) -> bool {
    object.has(FINALIZERS) || (collection == NAMESPACES && object.has("/spec/finalizers"))
}

fn mark(collection: &str, mut object: Value) -> Value {
    object.set("/metadata/deletionTimestamp", now());
    match collection {
        NAMESPACES => object.set("/status/phase", "Terminating"),
        DEFINITIONS => {
            let finalizers = [object.items(FINALIZERS), &[CLEANUP.into()]].concat();
            object.set(FINALIZERS, finalizers);
        }
        _ => {
            object.set("/metadata/deletionGracePeriodSeconds", 0);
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
            retain(&mut dependent, OWNERS, |owner| owner["uid"] != object["metadata"]["uid"]);
            store.put(&collection, dependent);
        }
    }
    retain(&mut object, FINALIZERS, |finalizer| finalizer != ORPHAN && finalizer != FOREGROUND);
    release(store, collection, object.clone());

    let name = object.text("/metadata/name");
    let contents: Vec<_> =
        contents(store, collection, name).map(|(at, item)| (at.clone(), item.clone())).collect();
    for (collection, item) in contents {
        if !is_held(&collection, &item) {
            store.remove(&collection, &item);
        } else if !item.has("/metadata/deletionTimestamp") {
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
    if !is_held(collection, &object) {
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
        && container.has("/metadata/deletionTimestamp")
        && contents(store, collection, name).next().is_none()
    {
        let mut container = Value::clone(&container);
        retain(&mut container, field, |other| other != finalizer);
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

fn retain(object: &mut Value, list: &str, keeps: impl Fn(&Value) -> bool) {
    object.set_items(list, object.items(list).iter().filter(|item| keeps(item)).cloned().collect());
}
