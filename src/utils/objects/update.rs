//! Changing a part of an object without undoing what another writer did meanwhile.

use serde_json::Value;

use crate::{
    Error, Result,
    dynamic::{CONFLICT_BACKOFF, Resources},
    model::{V1ObjectMeta, pointer::Json},
    request::{Patch, PatchType},
    utils::on_error,
};

/// One object, and the options of writes to it.
#[derive(Clone, Debug)]
pub(super) struct Target {
    objects: Resources<Value>,
    name: String,
    /// Empty if any object of that name will do.
    uid: String,
    pub field_manager: Option<String>,
    pub dry_run: Option<String>,
}

pub(super) enum Part {
    Metadata,
    Status,
}

pub(super) enum Outcome {
    /// As it is after the write.
    Written(Value),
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
            match self.patch(part, &patch).call() {
                // The server has dropped what was new, as it does with a field that the kind does not have.
                Ok(stored) if stored == object => Ok(Outcome::Unchanged),
                Ok(stored) => Ok(Outcome::Written(stored)),
                Err(error) if error.is_not_found() => match (self.read()?, part) {
                    (None, _) => Ok(Outcome::Gone),
                    (Some(_), Part::Status) => Err(self.failure("its kind has no status subresource")),
                    (Some(_), Part::Metadata) => Err(error),
                },
                Err(error) => Err(error),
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

    fn patch(&self, part: &Part, body: &Value) -> Patch<Value> {
        let mut patch = match part {
            Part::Metadata => self.objects.patch(&self.name, body),
            Part::Status => self.objects.patch_status(&self.name, body),
        };
        for (option, value) in [("fieldManager", &self.field_manager), ("dryRun", &self.dry_run)] {
            value.iter().for_each(|value| patch.call.set(option, value.clone()));
        }
        patch.patch_type(PatchType::Merge)
    }
}
