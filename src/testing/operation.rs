//! The verbs on stored objects.

mod delete;
mod pods;
mod read;
mod scale;
mod write;

use std::sync::Arc;

use serde_json::Value;

pub use delete::{FINALIZERS, FOREGROUND, ORPHAN, OWNERS};
pub use read::requested_version;
pub use write::{random_suffix, seed};

use super::{
    Action, convert,
    failure::{Failure, Outcome},
    generated::V1Scale,
    http::Request,
    json::Json,
    kinds::{Fields, Kind},
    patch::apply::disown,
    shape::Shape,
    store::Store,
};

/// Keeps a reply's head within what clients accept.
const MAX_WARNINGS: usize = 50;

const SCALE_TYPE: (&str, &str) = ("autoscaling/v1", "Scale");
static SCALE_FIELDS: Fields = Fields::BuiltIn(&V1Scale);

/// What to do about unknown fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Validation {
    Ignore,
    Warn,
    Strict,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Writer {
    /// Comes to own what it changes.
    Updater,
    /// Has settled who owns what before it writes.
    Applier,
    /// Stores an object with `add`, which no manager owns and no plugin changes.
    Test,
}

/// One request's work on the store.
pub struct Operation<'a> {
    pub store: &'a mut Store,
    pub kind: Arc<Kind>,
    pub namespace: String,
    pub name: String,
    pub subresource: String,
    /// Who owns the fields that it writes.
    pub manager: String,
    pub writer: Writer,
    pub dry_run: bool,
    pub validation: Validation,
    pub warnings: Vec<String>,
}

impl<'a> Operation<'a> {
    pub fn new(store: &'a mut Store, kind: Arc<Kind>, namespace: &str, name: &str) -> Self {
        Self {
            store,
            kind,
            namespace: namespace.into(),
            name: name.into(),
            subresource: String::new(),
            manager: String::new(),
            writer: Writer::Updater,
            dry_run: false,
            validation: Validation::Strict,
            warnings: Vec::new(),
        }
    }

    /// Fails unless the kind has the action's path and verb.
    pub fn requested(
        store: &'a mut Store,
        kind: Arc<Kind>,
        request: &Request,
        action: &Action,
    ) -> Outcome<Self> {
        let (verb, subresource) = (action.verb.as_str(), action.subresource());
        let lacks_namespace = kind.namespaced && action.namespace.is_empty();
        let is_for_object = !matches!(verb, "list" | "watch" | "create" | "deletecollection");
        if !kind.has_subresource(subresource)
            || (!kind.namespaced && !action.namespace.is_empty())
            || (lacks_namespace && is_for_object)
        {
            return Err(Failure::no_such_path());
        }
        let posts_to_object = verb == "create"
            && subresource.is_empty()
            && !request.path.trim_end_matches('/').ends_with(&kind.plural);
        if !kind.allows(subresource, verb)
            || (lacks_namespace && !matches!(verb, "list" | "watch"))
            || (is_for_object && action.name.is_empty())
            || posts_to_object
        {
            let message = "the server does not allow this method on the requested resource";
            return Err(Failure::new(405, "MethodNotAllowed", message));
        }
        let mut operation = Self::new(store, kind, &action.namespace, &action.name);
        operation.subresource = subresource.into();
        if matches!(verb, "create" | "update" | "patch") {
            operation.set_dry_run(request.has("dryRun").then(|| request.option("dryRun")))?;
            operation.manager = match request.option("fieldManager") {
                "" => request.header("user-agent").split('/').next().unwrap_or_default(),
                given => given,
            }
            .into();
            operation.validation = match request.option("fieldValidation") {
                "" | "Warn" => Validation::Warn,
                "Ignore" => Validation::Ignore,
                "Strict" => Validation::Strict,
                other => return Err(unsupported_option("fieldValidation", other)),
            };
        }
        Ok(operation)
    }

    fn set_dry_run(&mut self, option: Option<&str>) -> Outcome<()> {
        self.dry_run |= option.is_some();
        option
            .filter(|value| *value != "All")
            .map_or(Ok(()), |other| Err(unsupported_option("dryRun", other)))
    }

    /// The named object, if there is one, in the version asked for.
    pub fn find(&self) -> Outcome<Option<Value>> {
        let stored = self.store.get(&self.kind.collection, &self.namespace, &self.name);
        stored.map(|stored| convert::to_version(&self.kind, &stored)).transpose()
    }

    pub fn current(&self) -> Outcome<Value> {
        self.find()?.ok_or_else(|| Failure::not_found(&self.kind, &self.name))
    }

    /// Decodes a body, and deals with its unknown fields as the request asked.
    pub fn decode(&mut self, fields: &Fields, body: &mut Value) -> Result<(), String> {
        if !body.is_object() {
            return Err("the body must be an object".into());
        }
        let unknown = fields.decode(body)?;
        let complaints: Vec<_> = unknown.iter().map(|path| format!("unknown field {path:?}")).collect();
        match self.validation {
            Validation::Strict if !unknown.is_empty() => {
                return Err(format!("strict decoding error: {}", complaints.join(", ")));
            }
            Validation::Warn => self.warnings.extend(complaints.into_iter().take(MAX_WARNINGS)),
            _ => {}
        }
        Ok(())
    }

    /// Decodes the body of a create or a replace.
    fn decode_object(&mut self, body: &mut Value) -> Outcome<()> {
        let kind = self.kind.clone();
        let is_scale = self.subresource == "scale";
        let (api_version, name) = if is_scale { SCALE_TYPE } else { (&*kind.api_version, &*kind.kind) };
        for (field, expected) in [("/apiVersion", api_version), ("/kind", name)] {
            let given = body.text(field);
            if given != expected && (!given.is_empty() || (kind.is_custom() && !is_scale)) {
                let field = &field[1..];
                return Err(Failure::bad_request(format_args!(
                    "the body's {field} is {given:?}, not {expected:?}"
                )));
            }
        }
        let fields = if is_scale { &SCALE_FIELDS } else { &kind.fields };
        self.decode(fields, body)
            .map_err(|fault| Failure::bad_request(format_args!("cannot decode the {name}: {fault}")))
    }

    /// Gives an object the type and the namespace of the request, unless it names another namespace.
    fn place(&self, object: &mut Value) -> Outcome<()> {
        let given = object.text("/metadata/namespace");
        if self.kind.namespaced && !given.is_empty() && given != self.namespace {
            let message =
                "the namespace of the provided object does not match the namespace sent on the request";
            return Err(Failure::bad_request(message));
        }
        object.set("/metadata/namespace", self.kind.namespaced.then_some(self.namespace.as_str()));
        object.set("/apiVersion", self.kind.api_version.as_str());
        object.set("/kind", self.kind.kind.as_str());
        if !self.store.admission {
            object.remove("/metadata/managedFields");
        }
        Ok(())
    }

    pub fn check_name(&self, object: &Value) -> Outcome<()> {
        let (given, name) = (object.text("/metadata/name"), &self.name);
        if given != name {
            let message =
                format!("the name of the object ({given}) does not match the name on the URL ({name})");
            return Err(Failure::bad_request(message));
        }
        Ok(())
    }

    fn commit(&mut self, object: Value) -> Value {
        if self.dry_run {
            return object;
        }
        let old = self.store.get(&self.kind.collection, &self.namespace, object.text("/metadata/name"));
        if let (Some(old), Some(applied)) = (old, self.store.applied.get_mut(object.text("/metadata/uid"))) {
            for sent in applied.values_mut() {
                disown(sent, &old, &object, Shape::strategic(&self.kind.fields));
            }
        }
        self.store.put(&self.kind.collection, object)
    }
}

pub fn invalid_option(name: &str, fault: &str) -> Failure {
    Failure::invalid("Options", "", name, fault)
}

fn unsupported_option(name: &str, value: &str) -> Failure {
    invalid_option(name, &format!("Unsupported value: {value:?}"))
}
