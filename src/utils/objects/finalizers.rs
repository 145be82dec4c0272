//! Finalizers, which keep a deleted object until its clean-up is done.

use std::{fmt, marker::PhantomData};

use serde_json::{Value, json};

use super::update::{Outcome, Part, Target, write_options};
use crate::{
    Result,
    controller::Action,
    dynamic::Resources,
    model::{Object, V1ObjectMeta, pointer::Json},
};

/// Adds a finalizer to `object`, unless it has it. Fails for an object that is gone or is being deleted.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// use kubernetes::{client::*, dynamic::Resources, utils};
///
/// let pods = Resources::<V1Pod>::new(&client);
/// let pod = pods.read("db-0").call()?;
/// let pod = utils::add_finalizer(&pods, &pod, "example.com/backup").call()?.unwrap_or(pod);
/// utils::remove_finalizer(&pods, &pod, "example.com/backup").call()?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn add_finalizer<T: Object>(
    objects: &Resources<T>,
    object: &impl Object,
    finalizer: &str,
) -> UpdateFinalizers<T> {
    UpdateFinalizers::new(objects, object, finalizer, true)
}

/// Removes a finalizer from an object. One that lacks it, or is gone, is no error.
///
/// If `object` does not show the finalizer, it may be an older state, so the server is asked.
pub fn remove_finalizer<T: Object>(
    objects: &Resources<T>,
    object: &impl Object,
    finalizer: &str,
) -> UpdateFinalizers<T> {
    UpdateFinalizers::new(objects, object, finalizer, false)
}

/// Calls `apply` for an object that lives, after adding the finalizer, and `cleanup` for one that is being deleted.
///
/// The finalizer is removed once `cleanup` returns [`Action::Done`], and stays after an error or a
/// [`RequeueAfter`](Action::RequeueAfter). `cleanup` may run again after it has succeeded, and without an `apply`
/// before it. Neither runs for an object that is deleted before it has the finalizer.
pub fn with_finalizer<T: Object>(
    objects: &Resources<T>,
    object: &T,
    finalizer: &str,
    apply: impl FnOnce(&T) -> Result<Action>,
    cleanup: impl FnOnce(&T) -> Result<Action>,
) -> Result<Action> {
    let metadata = T::metadata_of(object);
    match (metadata.deletion_timestamp().is_some(), metadata.finalizers().iter().any(|it| it == finalizer)) {
        (false, true) => apply(object),
        (false, false) => match add_finalizer(objects, object, finalizer).change.send()? {
            Outcome::Gone => Ok(Action::Done),
            outcome => apply(outcome.changed()?.as_ref().unwrap_or(object)),
        },
        (true, true) => {
            let action = cleanup(object)?;
            if action == Action::Done {
                remove_finalizer(objects, object, finalizer).change.send()?;
            }
            Ok(action)
        }
        (true, false) => Ok(Action::Done),
    }
}

/// What [`add_finalizer`] and [`remove_finalizer`] return.
///
/// It keeps every other finalizer, whoever writes at the same time, and never touches a new object of the same name.
#[must_use = "a builder sends nothing until `.call()`"]
pub struct UpdateFinalizers<T> {
    change: Change,
    reply: PhantomData<fn() -> T>,
}

/// The part that does not depend on `T`.
struct Change {
    target: Target,
    /// What matters of the caller's state of the object, unless the server must be asked.
    known: Option<Value>,
    finalizer: String,
    adds: bool,
}

impl<T: Object> UpdateFinalizers<T> {
    fn new<U: Object>(objects: &Resources<T>, object: &U, finalizer: &str, adds: bool) -> Self {
        let change = Change::new(objects.untyped(), &U::metadata_of(object), finalizer, adds);
        Self { change, reply: PhantomData }
    }

    write_options!(change.target);

    /// Returns the object as this call left it, or `None` if there was nothing to do.
    pub fn call(self) -> Result<Option<T>> {
        match self.change.send()? {
            Outcome::Gone if self.change.adds => {
                Err(self.change.target.failure("it is gone or being deleted"))
            }
            outcome => outcome.changed(),
        }
    }
}

impl Change {
    fn new(objects: Resources<Value>, object: &V1ObjectMeta, finalizer: &str, adds: bool) -> Self {
        let has_it = object.finalizers().iter().any(|it| it == finalizer);
        let known = (!object.resource_version().is_empty() && (adds || has_it)).then(|| {
            json!({"metadata": {
                "resourceVersion": object.resource_version(),
                "finalizers": object.finalizers(),
                "deletionTimestamp": object.deletion_timestamp(),
            }})
        });
        Self { target: Target::new(objects, object), known, finalizer: finalizer.into(), adds }
    }

    /// An object that is being deleted takes no new finalizer, and counts as gone.
    fn send(&self) -> Result<Outcome> {
        let mut is_too_late = false;
        let outcome = self.target.update(self.known.clone(), &Part::Metadata, &mut |object| {
            let mut finalizers = object.texts("/metadata/finalizers");
            is_too_late = self.adds && object.has("/metadata/deletionTimestamp");
            if is_too_late || finalizers.contains(&self.finalizer) == self.adds {
                return Ok(None);
            }
            finalizers.retain(|it| *it != self.finalizer);
            finalizers.extend(self.adds.then(|| self.finalizer.clone()));
            Ok(Some(json!({"metadata": {"finalizers": finalizers}})))
        })?;
        Ok(if is_too_late { Outcome::Gone } else { outcome })
    }
}

impl<T> fmt::Debug for UpdateFinalizers<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Change { target, finalizer, .. } = &self.change;
        f.debug_tuple("UpdateFinalizers").field(target).field(finalizer).finish()
    }
}
