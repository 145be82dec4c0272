//! Deleting.

use std::{
    collections::BTreeMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::{
    event::{ManifestEvent, Progress},
    job::{Job, job_options, name},
    plan::{Plan, Step},
};
use crate::{
    Error, Result,
    dynamic::Resources,
    error::rounded,
    model::sealed::Identified,
    request::{Delete, Deleted},
    sync::{Backoff, Stopper, lock},
    watch::{name_selector, recovery::Recovery, summary},
};

const POLL_BACKOFF: Backoff = Backoff::exponential(Duration::from_millis(20), Duration::from_secs(1));
/// The least time that a poll gets, even at or after the deadline.
const MIN_POLL_TIMEOUT: Duration = Duration::from_secs(5);

/// Deletes the objects of a manifest, in the reverse of the order in which they are created.
///
/// Everything is read and checked first. An object that cannot be deleted does not stop the others: see
/// [`ManifestError`](crate::error::ManifestError).
#[derive(Clone, Debug)]
#[must_use = "a builder sends nothing until `.call()`"]
pub struct DeleteManifests {
    job: Job,
    ignore_not_found: bool,
    wait: Option<Duration>,
}

impl DeleteManifests {
    pub(super) fn new(mut job: Job) -> Self {
        // The server's own default for a Job would leave its pods behind.
        job.set("propagationPolicy", "Background".into());
        Self { job, ignore_not_found: false, wait: None }
    }

    job_options!();

    /// Whether to skip an object that does not exist, or whose kind does not, rather than fail.
    pub fn ignore_not_found(self, ignore_not_found: bool) -> Self {
        Self { ignore_not_found, ..self }
    }

    /// What becomes of dependents: `"Background"`, the default as in kubectl, `"Foreground"` or `"Orphan"`.
    pub fn propagation_policy(mut self, value: impl Into<String>) -> Self {
        self.job.set("propagationPolicy", value.into());
        self
    }

    /// How long a pod gets to stop, in place of its own setting.
    pub fn grace_period_seconds(mut self, value: i64) -> Self {
        self.job.set("gracePeriodSeconds", value.to_string());
        self
    }

    /// After the deletions, waits up to `timeout` in all until the objects are gone. One that is not has failed.
    /// A new object of the same name does not prolong the wait. It needs the right to list.
    pub fn wait(self, timeout: Duration) -> Self {
        Self { wait: Some(timeout), ..self }
    }

    /// Deletes the objects, and returns those that existed as the manifest has them, with their namespaces.
    pub fn call(self) -> Result<Vec<Value>> {
        self.run(&mut |_| {})
    }

    /// Like [`call`](Self::call), and tells `progress` of each deletion, on this thread.
    pub fn call_with_progress(self, mut progress: impl FnMut(ManifestEvent<'_>)) -> Result<Vec<Value>> {
        self.run(&mut progress)
    }

    fn run(&self, progress: Progress) -> Result<Vec<Value>> {
        let mut plan = Plan::new(&self.job, self.job.read(false)?, false)?;
        plan.reverse();
        let uids = Mutex::new(BTreeMap::new());
        let delete = |resources: Result<Resources<Value>>, step: &Step| {
            let outcome = resources.and_then(|resources| {
                let mut request = resources.delete(name(step.object()));
                self.job.configure(&mut request.call);
                request.call()
            });
            let uid = match outcome {
                Err(error) if error.is_not_found() && self.ignore_not_found => return Ok(Value::Null),
                Err(error) => return Err(error),
                Ok(Deleted::Object(object)) => object.identity().uid.to_owned(),
                Ok(Deleted::Status(status)) => status.details().uid().to_owned(),
            };
            lock(&uids).insert(step.index, uid);
            self.job.announce(step.object(), "deleted");
            Ok(step.object().clone())
        };
        plan.run(&|_| true, &delete, &mut |outcomes, index| {
            if let Some(Ok(object @ Value::Object(_))) = &outcomes[index] {
                progress(ManifestEvent::Deleted(object));
            }
        });

        if let Some(timeout) = self.wait.filter(|_| !self.job.is_dry_run()) {
            let mut wait =
                Wait { start: Instant::now(), timeout, stopper: &self.job.stopper, last_failure: None };
            for (&index, uid) in lock(&uids).iter().rev() {
                let step = &plan.steps[index];
                if let Err(error) = wait.until_gone(&plan.resources(step)?, name(step.object()), uid) {
                    plan.outcomes[index] = Some(Err(error));
                }
            }
        }
        plan.report(Vec::new())
    }
}

/// Deletes this very object with its dependents. If another has its name by now, that is a conflict.
pub(in crate::utils) fn delete_by_uid(resources: &Resources<Value>, object: &Value) -> Delete<Value> {
    let own = object.identity();
    resources
        .delete(own.name)
        .body(json!({"preconditions": {"uid": own.uid}, "propagationPolicy": "Background"}))
}

/// It polls, as a watch would take a connection for each object.
struct Wait<'a> {
    start: Instant,
    timeout: Duration,
    stopper: &'a Stopper,
    /// Why the last poll failed.
    last_failure: Option<Error>,
}

impl Wait<'_> {
    /// `deleted` is the object's uid, or empty if the server did not tell it.
    fn until_gone(&mut self, resources: &Resources<Value>, name: &str, deleted: &str) -> Result<()> {
        let (mut backoff, mut recovery, mut seen) = (POLL_BACKOFF, Recovery::after_contact(), None);
        // Some aggregated APIs ignore field selectors.
        let is_it = |it: &Value| {
            it["metadata"]["name"] == name && (deleted.is_empty() || it.identity().uid == deleted)
        };
        // After the deadline each object is still polled once, unless the last poll failed.
        while self.last_failure.is_none() || !self.remaining().is_zero() {
            if self.stopper.is_stopped() {
                return Err(Error::failed("the wait for it to be deleted was stopped"));
            }
            let list = resources.list().field_selector(name_selector(name));
            self.last_failure = None;
            match list.request_timeout(self.remaining().max(MIN_POLL_TIMEOUT)).call() {
                Ok(list) => match list.into_iter().find(is_it) {
                    None => return Ok(()),
                    object => seen = object,
                },
                Err(error) if recovery.should_retry(&error, false) => self.last_failure = Some(error),
                // A 404 for the list means that the kind was deleted, and so was the object.
                Err(error) if error.is_not_found() => return Ok(()),
                Err(error) => return Err(error),
            }
            if self.remaining().is_zero() {
                break;
            }
            self.stopper.sleep(backoff.next_delay().min(self.remaining()));
        }
        let mut message = format!("timed out after {} waiting for it to be deleted", rounded(self.timeout));
        message.extend(seen.map(|object| format!("; last seen: {}", summary(&object.to_string()))));
        message.extend(self.last_failure.as_ref().map(|error| format!("; last failure: {error}")));
        Err(Error::timeout(message))
    }

    fn remaining(&self) -> Duration {
        self.timeout.saturating_sub(self.start.elapsed())
    }
}
