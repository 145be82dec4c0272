//! The part of `Resources<T>` that does not depend on `T`: which path a request goes to, and with what body.

use std::{fmt, sync::Arc};

use serde_json::{Map, Value};

use super::{ApiResource, api_resource::version_path};
use crate::{
    api_client::ApiClient,
    request::{Call, Expected, PatchType},
};

/// A body as JSON text, or why it has none.
pub(super) type Encoded = serde_json::Result<Vec<u8>>;

#[derive(Clone, Debug)]
pub(super) enum Scope {
    /// The client's default namespace, unless a body names another.
    Default,
    Namespace(String),
    All,
}

#[derive(Clone)]
pub(super) struct Collection {
    pub(super) client: ApiClient,
    pub(super) resource: Arc<ApiResource>,
    pub(super) scope: Scope,
    /// The only namespace that requests may address. Every handle made from this one keeps it.
    pub(super) confinement: Option<String>,
}

/// What of the collection a request addresses.
#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    All,
    Object(&'a str),
    Subresource(&'a str, &'a str),
}

impl Collection {
    pub(super) fn new(client: &ApiClient, resource: ApiResource) -> Self {
        Self { client: client.clone(), resource: resource.into(), scope: Scope::Default, confinement: None }
    }

    pub(super) fn namespace(&self) -> Option<&str> {
        match &self.scope {
            _ if !self.resource.namespaced => None,
            Scope::Default => Some(self.client.default_namespace()),
            Scope::Namespace(namespace) => Some(namespace),
            Scope::All => None,
        }
    }

    pub(super) fn patch_type(&self) -> PatchType {
        if self.resource.is_built_in() { PatchType::Strategic } else { PatchType::Merge }
    }

    pub(super) fn call(&self, method: &'static str, target: Target) -> Call {
        self.call_in(self.namespace(), method, target)
    }

    /// Every request is made here, so that none gets around the confinement.
    fn call_in(&self, namespace: Option<&str>, method: &'static str, target: Target) -> Call {
        let (root, mut arguments) = version_path(&self.resource.group, &self.resource.version);
        let middle = if namespace.is_some() { "/namespaces/{namespace}/{plural}" } else { "/{plural}" };
        let (end, names) = match target {
            Target::All => ("", [None, None]),
            Target::Object(name) => ("/{name}", [Some(name), None]),
            // Such as KubeVirt's `vnc/screenshot`. Any other slash is refused.
            Target::Subresource(name, part)
                if self.resource.subresources.iter().any(|listed| listed == part) =>
            {
                ("/{name}/{path}", [Some(name), Some(part)])
            }
            Target::Subresource(name, part) => ("/{name}/{subresource}", [Some(name), Some(part)]),
        };
        arguments.extend(namespace);
        arguments.push(&self.resource.plural);
        arguments.extend(names.into_iter().flatten());
        let mut call = Call::new(&self.client, method, &[root, middle, end].concat(), &arguments);
        if matches!(target, Target::All | Target::Object(_) | Target::Subresource(_, "status")) {
            let extension = (!self.resource.is_built_in()).then_some(self.resource.group.as_str());
            call =
                call.expecting(Expected::kind(self.resource.api_version(), &self.resource.kind, extension));
        }

        if let Some(only) = self.confinement.as_deref().filter(|only| namespace != Some(only)) {
            let kind = if self.resource.namespaced { "" } else { ", and this kind is cluster-scoped" };
            call.refuse(format_args!("this client is confined to the namespace {only:?}{kind}"));
        }
        let needs_namespace = self.resource.namespaced && !matches!(target, Target::All);
        if matches!(self.scope, Scope::All) && (method != "GET" || needs_namespace) {
            call.refuse("`all_namespaces()` only lists and watches; use `in_namespace(..)`");
        }
        call
    }

    pub(super) fn create(&self, body: Encoded) -> Call {
        self.send_object("POST", Target::All, self.complete(body))
    }

    pub(super) fn replace(&self, name: &str, subresource: Option<&str>, body: Encoded) -> Call {
        let mut object = self.complete(body);
        if let Some(metadata) = metadata_mut(&mut object) {
            fill(metadata, "name", name);
        }
        self.send_object("PUT", Target::new(name, subresource), object)
    }

    pub(super) fn apply(&self, subresource: Option<&str>, body: Encoded) -> Call {
        // An apply must not have `managedFields`, which every object that was read has.
        let object = without(self.complete(body), &["managedFields"]);
        self.send_named("PATCH", subresource, object)
    }

    /// A request with `method` for the object that `body` names, and the request that creates that object.
    pub(super) fn or_create(&self, method: &'static str, body: Encoded) -> (Call, Call) {
        // These describe one stored version, so the request would fail after another writer's change.
        let stored_state = ["resourceVersion", "uid", "creationTimestamp", "managedFields"];
        let object = without(self.complete(body), &stored_state);
        let mut first = self.send_named(method, None, object.clone());
        first.body.take_if(|_| method == "GET");
        (first, self.send_object("POST", Target::All, object))
    }

    /// The body with its `apiVersion` and `kind`, which a custom resource cannot do without.
    fn complete(&self, body: Encoded) -> Draft {
        match body.and_then(|bytes| serde_json::from_slice(&bytes)) {
            Ok(Value::Object(mut object)) => {
                fill(&mut object, "apiVersion", &self.resource.api_version());
                fill(&mut object, "kind", &self.resource.kind);
                Ok(object.into())
            }
            Ok(_) => Err("the body is not an object; if it is text, parse it into a `Value` first".into()),
            Err(error) => Err(format!("the body cannot be written as JSON: {error}")),
        }
    }

    fn send_named(&self, method: &'static str, subresource: Option<&str>, object: Draft) -> Call {
        match object.as_ref().map(|object| metadata_text(object, "name").map(str::to_owned)) {
            Ok(Some(name)) => self.send_object(method, Target::new(&name, subresource), object),
            Ok(None) => self.send_object(method, Target::All, Err("the body has no `metadata.name`".into())),
            Err(_) => self.send_object(method, Target::All, object),
        }
    }

    fn send_object(&self, method: &'static str, target: Target, object: Draft) -> Call {
        let stated = object.as_ref().ok().and_then(|object| metadata_text(object, "namespace"));
        let stated = stated.filter(|_| self.resource.namespaced);
        let namespace = match self.scope {
            Scope::Default => stated.or(self.namespace()),
            _ => self.namespace(),
        };
        let mut call = self.call_in(namespace, method, target);
        if let Some(stated) = stated.filter(|stated| namespace != Some(stated)) {
            call.refuse(format_args!("the body belongs to another namespace, {stated:?}"));
        }
        match &object {
            Ok(object) => call = call.json(object),
            Err(fault) => call.refuse(fault),
        }
        call
    }
}

impl<'a> Target<'a> {
    fn new(name: &'a str, subresource: Option<&'a str>) -> Self {
        subresource.map_or(Self::Object(name), |subresource| Self::Subresource(name, subresource))
    }
}

impl fmt::Debug for Collection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resources")
            .field("api_version", &self.resource.api_version())
            .field("kind", &self.resource.kind)
            .field("namespace", &self.namespace())
            .finish_non_exhaustive()
    }
}

/// A JSON object, or why the request must be refused.
type Draft = Result<Value, String>;

fn metadata_text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object["metadata"][key].as_str().filter(|text| !text.is_empty())
}

fn metadata_mut(object: &mut Draft) -> Option<&mut Map<String, Value>> {
    let fields = object.as_mut().ok()?.as_object_mut()?;
    fields.entry("metadata").or_insert_with(|| Map::new().into()).as_object_mut()
}

fn without(mut object: Draft, metadata_keys: &[&str]) -> Draft {
    if let Some(metadata) = metadata_mut(&mut object) {
        metadata.retain(|key, _| !metadata_keys.contains(&key.as_str()));
    }
    object
}

/// Sets the field if it is absent, null or empty.
pub(crate) fn fill(fields: &mut Map<String, Value>, key: &str, text: &str) {
    if fields.get(key).is_none_or(|value| value.is_null() || value == "") {
        fields.insert(key.into(), text.into());
    }
}
