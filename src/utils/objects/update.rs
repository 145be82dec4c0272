//! Changing a part of an object without undoing what another writer did meanwhile.

use serde_json::{Value, value::RawValue};

use crate::{
    Error, Result,
    dynamic::{CONFLICT_BACKOFF, Resources},
    model::{Object, V1ObjectMeta, pointer::Json},
    request::PatchType,
    utils::on_error,
};

/// One object, and the options of writes to it.
#[derive(Clone, Debug)]
pub(super) struct Target {
    objects: Resources<Value>,
    name: String,
    /// Empty if any object of that name will do.
    pub uid: String,
    pub field_manager: Option<String>,
    pub dry_run: Option<String>,
}

pub(super) enum Part {
    Metadata,
    Status,
}

pub(super) enum Outcome {
    /// `before` is the version that it had, if keeping that means that nothing changed.
    Written {
        reply: Box<RawValue>,
        before: Option<String>,
    },
    Unchanged,
    /// No object has its name, or another does.
    Gone,
}

/// The merge patch that an object needs, if any.
pub(super) type Edit<'a> = &'a mut dyn FnMut(&Value) -> Result<Option<Value>>;

/// Defines the options of a builder, given the path to its `Target`.
macro_rules! write_options {
    ($($field:ident).+) => {
        /// The name under which the write is recorded in `managedFields`.
        pub fn field_manager(mut self, value: impl Into<String>) -> Self {
            self.$($field).+.field_manager = Some(value.into());
            self
        }

        /// With `"All"`, the server checks the write and stores nothing.
        pub fn dry_run(mut self, value: impl Into<String>) -> Self {
            self.$($field).+.dry_run = Some(value.into());
            self
        }
    };
}

pub(super) use write_options;

impl Target {
    /// The object's own namespace beats the handle's.
    pub(super) fn new(objects: Resources<Value>, object: &V1ObjectMeta) -> Self {
        let objects = match object.namespace() {
            "" => objects,
            namespace => objects.in_namespace(namespace),
        };
        let (name, uid) = (object.name().to_owned(), object.uid().to_owned());
        Self { objects, name, uid, field_manager: None, dry_run: None }
    }

    /// Patches on the condition that the object is still as `edit` saw it, and starts over if it is not.
    /// The first try goes by `known`, if that is given, and saves a read.
    pub(super) fn update(&self, mut known: Option<Value>, part: &Part, edit: Edit<'_>) -> Result<Outcome> {
        on_error(CONFLICT_BACKOFF, Error::is_conflict, || {
            let Some(object) = known.take().map_or_else(|| self.read(), |known| Ok(Some(known)))? else {
                return Ok(Outcome::Gone);
            };
            let Some(mut patch) = edit(&object)? else { return Ok(Outcome::Unchanged) };
            patch.copy("/metadata/resourceVersion", &object);
            match self.patch(part, &patch, object.text("/metadata/resourceVersion")) {
                Err(error) if error.is_not_found() => match (self.read()?, part) {
                    (None, _) => Ok(Outcome::Gone),
                    (Some(_), Part::Status) => Err(self.failure("its kind has no status subresource")),
                    (Some(_), Part::Metadata) => Err(error),
                },
                outcome => outcome,
            }
        })
    }

    pub(super) fn failure(&self, cause: &str) -> Error {
        let kind = &self.objects.api_resource().kind;
        Error::failed(format_args!("cannot update the {kind} {}: {cause}", self.name))
    }

    fn read(&self) -> Result<Option<Value>> {
        let found = self.objects.read(&self.name).call_optional()?;
        Ok(found.filter(|found| self.uid.is_empty() || found.text("/metadata/uid") == self.uid))
    }

    /// An array is a JSON Patch. `version` is that of the state that it was made from.
    pub(super) fn patch(&self, part: &Part, body: &Value, version: &str) -> Result<Outcome> {
        let mut patch = match part {
            Part::Metadata => self.objects.patch(&self.name, body),
            Part::Status => self.objects.patch_status(&self.name, body),
        };
        for (option, value) in [("fieldManager", &self.field_manager), ("dryRun", &self.dry_run)] {
            value.iter().for_each(|value| patch.call.set(option, value.clone()));
        }
        // Many a built-in kind's conditions have no `observedGeneration`, which is not worth a warning.
        if self.objects.api_resource().is_built_in() {
            patch.call.set("fieldValidation", "Ignore".into());
        }
        let reply =
            patch.patch_type(if body.is_array() { PatchType::Json } else { PatchType::Merge }).call_as()?;
        // A dry run keeps the version, and so does the removal of a deleted object's last finalizer.
        let may_be_dropped = matches!(part, Part::Status) && self.dry_run.is_none();
        Ok(Outcome::Written { reply, before: may_be_dropped.then(|| version.to_owned()) })
    }
}

impl Outcome {
    /// The object, if a write has changed it. The server drops a field that the kind does not have, so one may not.
    pub(super) fn changed<T: Object>(self) -> Result<Option<T>> {
        let Self::Written { reply, before } = self else { return Ok(None) };
        let object: T = serde_json::from_str(reply.get())?;
        Ok((before.as_deref() != Some(object.identity().resource_version)).then_some(object))
    }
}
