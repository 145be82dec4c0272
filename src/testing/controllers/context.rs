//! What a controller can do while it syncs one object.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
    time::Duration,
};

use serde_json::{Value, json};

use super::{Controllers, Key, SERVICE_ACCOUNTS, Topic, name, namespace, uid};
use crate::testing::{
    failure::{Failure, Outcome},
    json::{Json, now},
    operation::Operation,
    store::Store,
};

pub const KUBELET: &str = "kubelet";
pub const SCHEDULER: &str = "kube-scheduler";
const CONTROLLER_MANAGER: &str = "kube-controller-manager";

/// Besides room for a pod, what can make admission accept a write that it has refused.
const ADMISSION_INPUTS: [&str; 5] = [
    SERVICE_ACCOUNTS,
    "limitranges",
    "priorityclasses.scheduling.k8s.io",
    "resourcequotas",
    "runtimeclasses.node.k8s.io",
];

/// Leaves room for a hash in the name of an event.
const MAX_EVENT_PREFIX: usize = 200;

pub struct Context<'a> {
    pub store: &'a mut Store,
    pub controllers: &'a mut Controllers,
    /// The object that is being synced.
    pub key: Key,
    /// Who the writes are from.
    pub manager: &'static str,
}

impl<'a> Context<'a> {
    pub fn new(store: &'a mut Store, controllers: &'a mut Controllers, key: Key) -> Self {
        Self { store, controllers, key, manager: CONTROLLER_MANAGER }
    }

    pub fn get(&self, key: &Key) -> Option<Arc<Value>> {
        self.store.get(&key.collection, &key.namespace, &key.name)
    }

    pub fn current(&self) -> Option<Arc<Value>> {
        self.get(&self.key)
    }

    /// An object in the same namespace.
    pub fn neighbor(&self, collection: &str, name: &str) -> Option<Arc<Value>> {
        self.store.get(collection, &self.key.namespace, name)
    }

    /// Runs an operation on `object`, which has its type and its name.
    pub fn write(
        &mut self,
        object: Value,
        subresource: &str,
        verb: impl FnOnce(&mut Operation, Value) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let (api_version, kind) = (object.text("/apiVersion"), object.text("/kind"));
        let kind = self.store.kind(|it| it.kind == kind && it.api_version == api_version);
        let kind = kind.ok_or_else(Failure::no_such_path)?;
        let mut operation = Operation::new(self.store, kind, namespace(&object), name(&object));
        operation.subresource = subresource.into();
        operation.manager = self.manager.into();
        let outcome = verb(&mut operation, object);
        self.controllers.observe(self.store);
        outcome
    }

    pub fn create(&mut self, object: Value) -> Outcome<Value> {
        self.write(object, "", |operation, object| operation.create(object))
    }

    /// Returns the object as it is stored.
    pub fn update(&mut self, old: &Value, new: Value) -> Outcome<Value> {
        self.replace("", old, new)
    }

    pub fn update_status(&mut self, old: &Value, new: Value) -> Outcome<()> {
        self.replace("status", old, new).map(drop)
    }

    fn replace(&mut self, subresource: &str, old: &Value, new: Value) -> Outcome<Value> {
        if new == *old {
            return Ok(new);
        }
        self.write(new, subresource, |operation, new| Ok(operation.replace(new)?.1))
    }

    pub fn delete(&mut self, object: &Value) -> Outcome<()> {
        self.delete_with(object, &json!({}))
    }

    pub fn delete_with(&mut self, object: &Value, options: &Value) -> Outcome<()> {
        self.write(identity(object), "", |operation, _| operation.delete_with(options)).map(drop)
    }

    /// Syncs the object again after the next such change.
    pub fn wait_for(&mut self, topic: Topic) {
        self.controllers.queue.push_on(&self.key, topic);
    }

    pub fn watch(&mut self, collection: &str) {
        self.wait_for(Topic::Collection(collection.into()));
    }

    /// Takes the place of a real controller's endless retries.
    pub fn retry_when_admissible(&mut self) {
        self.wait_for(Topic::Room);
        ADMISSION_INPUTS.iter().for_each(|collection| self.watch(collection));
    }

    /// Whether `duration` has passed since the object's mark for `event`, which is set now if it is not.
    /// If not, the object is synced again when it has.
    pub fn has_passed(&mut self, object: &Value, event: &str, duration: Duration) -> bool {
        let time = self.controllers.clock.mark(uid(object), event).saturating_add(duration);
        let has_passed = time <= self.controllers.clock.now();
        if !has_passed {
            self.controllers.queue.push_at(&self.key, time);
        }
        has_passed
    }

    pub fn clear_mark(&mut self, object: &Value, event: &str) {
        self.controllers.clock.clear(uid(object), event);
    }

    pub fn warn(&mut self, object: &Value, reason: &str, message: &str) {
        self.warn_about(object, None, reason, message);
    }

    /// Keeps one Warning event for each object, field and reason, with the latest message.
    pub fn warn_about(&mut self, object: &Value, field: Option<&str>, reason: &str, message: &str) {
        let prefix: String = name(object).chars().take(MAX_EVENT_PREFIX).collect();
        let event = format!("{prefix}.{:016x}", hash((uid(object), field, reason)));
        let home = object["metadata"]["namespace"].as_str().unwrap_or("default");
        let old = self.store.get("events", home, &event);
        if old.as_ref().is_some_and(|old| old["message"] == message) {
            return;
        }
        let source = match self.manager {
            KUBELET => KUBELET.into(),
            SCHEDULER => "default-scheduler".into(),
            _ => format!("{}-controller", object.text("/kind").to_lowercase()),
        };
        let mut new = json!({
            "apiVersion": "v1", "kind": "Event", "metadata": {"name": event, "namespace": home},
            "type": "Warning", "reason": reason, "message": message, "count": 1,
            "firstTimestamp": now(), "lastTimestamp": now(),
            "source": {"component": source}, "reportingComponent": source,
            "involvedObject": {
                "apiVersion": object["apiVersion"], "kind": object["kind"], "uid": uid(object),
                "namespace": object["metadata"]["namespace"], "name": name(object), "fieldPath": field,
            },
        });
        if let Some(old) = old {
            new.copy("/firstTimestamp", &old);
            new.set("/count", old.number("/count").saturating_add(1));
        }
        // As on a real cluster, an event that is refused is lost. A terminating namespace refuses all.
        let _ = self.replace("", &Value::Null, new);
    }
}

/// An object with only its type and its name.
pub fn identity(object: &Value) -> Value {
    let metadata = json!({"name": name(object), "namespace": namespace(object)});
    json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata})
}

/// The same in every run.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
