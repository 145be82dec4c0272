//! Server-side apply over an object that client-side `kubectl apply` made, or that an undo has changed.
//!
//! The old manager would keep the fields that the manifest has dropped, and contest those that it changed.
//! So its fields pass to ours, as with `kubectl apply --server-side`.

use serde_json::{Value, json};

use super::{
    job::{Job, at_version, name},
    managed_fields::{Handover, LAST_APPLIED, superseded_managers},
};
use crate::{
    Error, Result,
    dynamic::Resources,
    model::pointer::entries,
    utils::{DEFAULT_BACKOFF, on_error},
};

pub(super) struct Apply<'a> {
    pub(super) job: &'a Job,
    pub(super) resources: &'a Resources<Value>,
    pub(super) manifest: &'a Value,
    pub(super) force: bool,
}

impl Apply<'_> {
    pub(super) fn run(&self) -> Result<Value> {
        let applied = match self.send(self.manifest, self.force) {
            Err(conflict) if contesters(&conflict).next().is_some() => {
                on_error(DEFAULT_BACKOFF, is_stale, || self.overrule(&conflict))?
            }
            outcome => outcome?,
        };
        if superseded_managers(&applied).is_empty() {
            return Ok(applied);
        }
        // The first apply has made any `resourceVersion` in the manifest stale.
        let manifest = at_version(self.manifest, &Value::Null);
        // A dry run has not really taken the contested fields.
        let force = self.force || self.job.is_dry_run();
        let mut first = Some(applied);
        on_error(DEFAULT_BACKOFF, is_stale, || {
            let applied = first.take().map_or_else(|| self.send(&manifest, force), Ok)?;
            self.take_over(applied, &manifest)
        })
    }

    fn send(&self, manifest: &Value, force: bool) -> Result<Value> {
        let mut request = self.resources.apply(manifest);
        self.job.configure(&mut request.call);
        if force { request.force(true) } else { request }.call()
    }

    /// Forces the apply if it conflicts only with superseded managers. It names one `resourceVersion`, so it
    /// cannot take fields from a manager that writes in between.
    fn overrule(&self, conflict: &Error) -> Result<Value> {
        let mut read = self.resources.read(name(self.manifest));
        read.call.timeout = self.job.timeout;
        let live = match read.call() {
            Ok(live) if live["metadata"]["annotations"].get(LAST_APPLIED).is_some() => live,
            Ok(live) if !superseded_managers(&live).is_empty() => live,
            Err(error) if error.status().is_none() => return Err(error),
            _ => return Err(conflict.duplicate()),
        };
        let stated = self.manifest.pointer("/metadata/resourceVersion").filter(|it| it.is_string());
        let manifest = at_version(self.manifest, stated.unwrap_or(&live["metadata"]["resourceVersion"]));
        let mut managers = superseded_managers(&live);
        if live["metadata"]["managedFields"].is_null() {
            // The server's name for whoever wrote an object that has no managers.
            managers.push("before-first-apply");
        }
        let is_superseded = |cause: &str| {
            managers.iter().any(|manager| cause.starts_with(&format!("conflict with {manager:?} using ")))
        };
        match self.send(&manifest, false) {
            Err(error) if contesters(&error).next().is_some() && contesters(&error).all(is_superseded) => {
                self.send(&manifest, true)
            }
            outcome => outcome,
        }
    }

    /// Makes the superseded managers' fields ours, so that a second apply removes those that we do not set.
    fn take_over(&self, applied: Value, manifest: &Value) -> Result<Value> {
        let handover = Handover::new(&applied, self.job.field_manager());
        if self.job.is_dry_run() {
            return self.preview(&applied, handover);
        }
        // Replacing the version, unlike testing it, fails with a conflict.
        self.patch(vec![
            json!({"op": "replace", "path": "/metadata/managedFields", "value": handover.merged()}),
            json!({"op": "replace", "path": "/metadata/resourceVersion", "value": applied["metadata"]["resourceVersion"]}),
        ])?;
        self.send(manifest, self.force)
    }

    /// A dry run does not see the result of an earlier one. So the fields are removed here, and the
    /// server fills in the defaults.
    fn preview(&self, applied: &Value, handover: Handover) -> Result<Value> {
        let mut wanted = applied.clone();
        handover.prune(&mut wanted);
        let mut operations = Vec::new();
        let set = |key: &str, value: &Value| json!({"op": "add", "path": pointer(key), "value": value});
        for key in entries(applied).map(|(key, _)| key) {
            operations.push(match wanted.get(key) {
                Some(value) => set(key, value),
                None => json!({"op": "remove", "path": pointer(key)}),
            });
        }
        // Keeps write-only fields, such as a Secret's `stringData`, which no reply has.
        let write_only = entries(self.manifest).filter(|(key, _)| applied.get(key).is_none());
        operations.extend(write_only.map(|(key, value)| set(key, value)));
        let mut preview = self.patch(operations)?;
        if let Some(entries) = preview.pointer_mut("/metadata/managedFields") {
            *entries = handover.kept.into();
        }
        Ok(preview)
    }

    fn patch(&self, operations: Vec<Value>) -> Result<Value> {
        let mut request = self.resources.patch(name(self.manifest), operations);
        self.job.configure(&mut request.call);
        request.call()
    }
}

/// For each contested field, the server's words about who owns it.
fn contesters(error: &Error) -> impl Iterator<Item = &str> {
    error.causes("FieldManagerConflict")
}

fn is_stale(error: &Error) -> bool {
    error.is_conflict() && contesters(error).next().is_none()
}

fn pointer(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}
