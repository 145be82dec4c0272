//! Create, replace, and the update that every other write ends in.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use super::{Operation, Writer, delete};
use crate::testing::{
    custom,
    failure::{Failure, Outcome},
    json::{Json, entries, fields, now},
    ownership::{self, MANAGED_FIELDS},
    store::{NAMESPACES, Store},
    validate,
};
use crate::utils::NO_KIND_CURE;

/// The real server's: no vowels, so that no words arise.
const SUFFIX_ALPHABET: &str = "bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH: usize = 5;
const MAX_PREFIX_LENGTH: usize = 58;

const DELETION_FIELDS: [&str; 2] = ["/metadata/deletionTimestamp", "/metadata/deletionGracePeriodSeconds"];

/// Stores an object for a test, keeping its status, uid and timestamps.
pub fn seed(store: &mut Store, mut object: Value) -> Outcome<Value> {
    let (api_version, name) = (object.text("/apiVersion"), object.text("/kind"));
    if api_version.is_empty() || name.is_empty() {
        return Err(Failure::bad_request(format_args!(
            "the object needs an apiVersion and a kind; {NO_KIND_CURE}"
        )));
    }
    let kind =
        store.kind(|kind| kind.kind == name && kind.api_version == api_version && kind.allows("", "get"));
    let kind = kind.ok_or_else(|| {
        Failure::bad_request(format_args!(
            "{api_version} stores no {name}; add a custom kind's definition first"
        ))
    })?;
    let namespace = match object.text("/metadata/namespace") {
        _ if !kind.namespaced => "",
        "" => "default",
        given => given,
    };
    let mut operation = Operation::new(store, kind.clone(), namespace, "");
    operation.writer = Writer::Test;
    operation.decode_object(&mut object)?;
    operation.identify(&mut object)?;
    if let Some(old) = operation.store.get(&kind.collection, &operation.namespace, &operation.name) {
        keep_unless_given(&mut object, &old, &["/metadata/uid", "/metadata/creationTimestamp"]);
        if !object.has("/metadata/generation") {
            operation.count_generation(&old, &mut object);
        }
    }
    operation.initialize(&mut object)?;
    if kind.namespaced && operation.store.get(NAMESPACES, "", &operation.namespace).is_none() {
        let metadata = json!({"name": operation.namespace});
        seed(operation.store, json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}))?;
    }
    Ok(operation.commit(object))
}

impl Operation<'_> {
    pub fn create(&mut self, mut object: Value) -> Outcome<Value> {
        self.decode_object(&mut object)?;
        self.insert(object)
    }

    /// Creates an object that has been decoded.
    pub fn insert(&mut self, mut object: Value) -> Outcome<Value> {
        self.identify(&mut object)?;
        self.check_containers()?;
        let assigned = ["/metadata/uid", "/metadata/creationTimestamp", "/metadata/generation"];
        assigned.into_iter().chain(DELETION_FIELDS).for_each(|field| object.remove(field));
        // A node registers itself with its status.
        if self.kind.has_subresource("status") && self.kind.built_in_name() != "Node" {
            object.remove("/status");
        }
        self.initialize(&mut object)?;
        if !matches!(object.text("/metadata/resourceVersion"), "" | "0") && !self.dry_run {
            return Err(Failure::internal("resourceVersion should not be set on objects to be created"));
        }
        if self.store.get(&self.kind.collection, &self.namespace, &self.name).is_some() {
            return Err(Failure::already_exists(&self.kind, &self.name));
        }
        Ok(self.commit(object))
    }

    pub fn replace(&mut self, mut body: Value) -> Outcome<(u16, Value)> {
        self.decode_object(&mut body)?;
        self.check_name(&body)?;
        if self.kind.is_created_by_replace() && self.subresource.is_empty() && self.find()?.is_none() {
            body.remove("/metadata/resourceVersion");
            return Ok((201, self.insert(body)?));
        }
        let old = self.current()?;
        self.check_precondition("uid", body.text("/metadata/uid"), &old)?;
        Ok((200, self.update(old, body)?))
    }

    /// Stores what `body`, which has been decoded, makes of `old` through the request's subresource.
    pub fn update(&mut self, old: Value, body: Value) -> Outcome<Value> {
        let is_scale = self.subresource == "scale" && self.writer != Writer::Applier;
        let mut body = if is_scale { self.scaled(&old, &body)? } else { body };
        self.place(&mut body)?;
        self.check_version(&old, &body)?;
        let mut new = self.writable_part(&old, body);
        ["/metadata/creationTimestamp", "/metadata/resourceVersion"]
            .iter()
            .for_each(|field| new.copy(field, &old));
        keep_unless_given(&mut new, &old, &["/metadata/uid"]);
        if old.has("/metadata/deletionTimestamp") {
            DELETION_FIELDS.iter().for_each(|field| new.copy(field, &old));
        }
        self.prepare(Some(&old), &mut new)?;
        self.count_generation(&old, &mut new);
        validate::update(&self.kind, &old, &new)?;

        if new.has("/metadata/deletionTimestamp")
            && !delete::must_stay(self.store, &self.kind.collection, &new)
        {
            if !self.dry_run {
                delete::remove(self.store, &self.kind.collection, &new);
            }
        } else {
            new = if ownership::differ(&old, &new) { self.commit(new) } else { old };
        }
        Ok(self.view(new))
    }

    /// `old`, with the fields of `body` that this subresource may change.
    fn writable_part(&self, old: &Value, mut body: Value) -> Value {
        let only = |field| {
            let mut new = old.clone();
            [field, MANAGED_FIELDS].iter().for_each(|field| new.copy(field, &body));
            new
        };
        match self.subresource.as_str() {
            "" | "scale" => {
                if self.kind.has_subresource("status") {
                    body.copy("/status", old);
                }
                if self.kind.collection == NAMESPACES {
                    body.copy("/spec", old);
                }
                body
            }
            "finalize" => only("/spec/finalizers"),
            "approval" => only("/status/conditions"),
            _ if self.kind.is_custom() => only("/status"),
            // Most built-in kinds let metadata through with the status.
            _ => {
                body.copy("/spec", old);
                if self.kind.kind == "Deployment" {
                    body.copy("/metadata/labels", old);
                }
                body
            }
        }
    }

    fn check_version(&self, old: &Value, new: &Value) -> Outcome<()> {
        match new.text("/metadata/resourceVersion") {
            "" | "0" if self.kind.is_replaced_only_with_version() => {
                let fault = "Invalid value: 0: must be specified for an update";
                Err(Failure::invalid(&self.kind.resource(), &self.name, "metadata.resourceVersion", fault))
            }
            version if matches!(version, "" | "0") || version == old.text("/metadata/resourceVersion") => {
                Ok(())
            }
            _ => {
                let why = "the object has been modified; please apply your changes to the latest version and try again";
                Err(Failure::conflict(&self.kind, &self.name, why))
            }
        }
    }

    /// Fails unless `expected` is empty or is that field of the object's metadata.
    pub(super) fn check_precondition(&self, field: &str, expected: &str, object: &Value) -> Outcome<()> {
        let actual = object["metadata"][field].text("");
        if expected.is_empty() || expected == actual {
            return Ok(());
        }
        let why = format!("Precondition failed: the {field} is {actual}, not {expected}");
        Err(Failure::conflict(&self.kind, &self.name, why))
    }

    /// Places a new object, and settles its name.
    fn identify(&mut self, object: &mut Value) -> Outcome<()> {
        self.place(object)?;
        self.name = object.text("/metadata/name").into();
        let prefix: String = object.text("/metadata/generateName").chars().take(MAX_PREFIX_LENGTH).collect();
        if self.name.is_empty() && !prefix.is_empty() {
            while self.name.is_empty()
                || self.store.get(&self.kind.collection, &self.namespace, &self.name).is_some()
            {
                self.name = format!("{prefix}{}", random_suffix());
            }
            object.set("/metadata/name", self.name.as_str());
        }
        Ok(())
    }

    /// Fails unless the namespace and the kind's definition can take new objects.
    fn check_containers(&self) -> Outcome<()> {
        let definition = self.store.get(custom::DEFINITIONS, "", &self.kind.collection);
        if definition.is_some_and(|definition| definition.has("/metadata/deletionTimestamp")) {
            let why = "create not allowed while custom resource definition is terminating";
            return Err(Failure::forbidden(&self.kind, &self.name, why));
        }
        let name = &self.namespace;
        match self.store.get(NAMESPACES, "", name) {
            None if self.kind.namespaced => {
                let namespaces = self.store.kind(|kind| kind.collection == NAMESPACES);
                Err(namespaces.map_or_else(Failure::no_such_path, |kind| Failure::not_found(&kind, name)))
            }
            Some(namespace) if namespace.has("/metadata/deletionTimestamp") => {
                let why = format!(
                    "unable to create new content in namespace {name} because it is being terminated"
                );
                Err(Failure::forbidden(&self.kind, &self.name, &why).caused_by("NamespaceTerminating", why))
            }
            _ => Ok(()),
        }
    }

    /// Fills in what a new object lacks.
    fn initialize(&self, object: &mut Value) -> Outcome<()> {
        let first = json!({
            "metadata": {"uid": uid(), "creationTimestamp": now(), "generation": self.kind.has_generation().then_some(1)},
            "spec": {"finalizers": (self.kind.collection == NAMESPACES).then_some(["kubernetes"])},
            "status": self.kind.has_subresource("status").then(|| self.kind.first_status()),
        });
        let lacking = [
            "/metadata/uid",
            "/metadata/creationTimestamp",
            "/metadata/generation",
            "/spec/finalizers",
            "/status",
        ];
        keep_unless_given(object, &first, &lacking);
        self.prepare(None, object)
    }

    /// What happens to an object on every write.
    fn prepare(&self, old: Option<&Value>, object: &mut Value) -> Outcome<()> {
        if !self.store.admission {
            validate::object(&self.kind, object)?;
        }
        match self.kind.built_in_name() {
            "Namespace" => object.set("/metadata/labels/kubernetes.io~1metadata.name", self.name.as_str()),
            "Secret" => {
                let plain = fields(object).remove("stringData").unwrap_or_default();
                for (key, text) in entries(&plain) {
                    fields(&mut object["data"])
                        .insert(key.clone(), BASE64_STANDARD.encode(text.text("")).into());
                }
            }
            _ => {}
        }
        if self.store.admission {
            self.admit(old, object)?;
        }
        if self.kind.built_in_name() == "CustomResourceDefinition" {
            custom::establish(object)?;
        }
        Ok(())
    }

    fn count_generation(&self, old: &Value, new: &mut Value) {
        let is_counted = |name: &str| match name {
            "metadata" => false,
            "status" => !self.kind.has_subresource("status"),
            _ => true,
        };
        let differs = |field: &str| old.at(field) != new.at(field);
        let is_changed =
            entries(old).chain(entries(new)).any(|(name, _)| is_counted(name) && old[name] != new[name])
                || match self.kind.built_in_name() {
                    "Deployment" => self.subresource.is_empty() && differs("/metadata/annotations"),
                    "EndpointSlice" => differs("/metadata/labels"),
                    _ => false,
                };
        let generation = old.number("/metadata/generation").saturating_add(is_changed.into());
        new.set("/metadata/generation", self.kind.has_generation().then_some(generation));
    }
}

fn keep_unless_given(object: &mut Value, source: &Value, fields: &[&str]) {
    for field in fields {
        if !object.has(field) && source.has(field) {
            object.copy(field, source);
        }
    }
}

pub fn random_suffix() -> String {
    (0..SUFFIX_LENGTH).filter_map(|_| fastrand::choice(SUFFIX_ALPHABET.bytes()).map(char::from)).collect()
}

/// A version 4 UUID.
fn uid() -> String {
    let hex = format!("{:032x}", fastrand::u128(..));
    format!("{}-{}-4{}-a{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}
