//! Deleting.

use std::{
    collections::HashMap,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::job::{Job, Source, job_options, name};
use crate::{
    Error, Result,
    api_client::ApiClient,
    dynamic::Resources,
    error::rounded,
    model::sealed::Identified,
    request::Deleted,
    sync::Backoff,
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
    pub(super) fn new(client: &ApiClient, source: Source) -> Self {
        // The server's own default for a Job would leave its pods behind.
        let job = Job::new(client, source, ("propagationPolicy", "Background"));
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
        let mut plan = self.job.plan(false)?;
        plan.steps.reverse();
        let mut uids = HashMap::new();
        plan.run(&|_, _| true, &mut |discovery, step| {
            let outcome = self.job.resources(discovery, step).and_then(|resources| {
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
            uids.insert(step.index, uid);
            self.job.announce(step.object(), "deleted");
            Ok(step.object().clone())
        });

        if let Some(timeout) = self.wait.filter(|_| !self.job.is_dry_run()) {
            let mut wait = Wait { start: Instant::now(), timeout, last_failure: None };
            plan.run(&|_, deleted| deleted.is_some_and(Value::is_object), &mut |discovery, step| {
                let uid = uids.remove(&step.index).unwrap_or_default();
                wait.until_gone(&self.job.resources(discovery, step)?, name(step.object()), &uid)?;
                Ok(step.object().clone())
            });
        }
        plan.report()
    }
}

/// It polls, as a watch would take a connection for each object.
struct Wait {
    start: Instant,
    timeout: Duration,
    /// Why the last poll failed.
    last_failure: Option<Error>,
}

impl Wait {
    /// `deleted` is the object's uid, or empty if the server did not tell it.
    fn until_gone(&mut self, resources: &Resources<Value>, name: &str, deleted: &str) -> Result<()> {
        let (mut backoff, mut recovery, mut seen) = (POLL_BACKOFF, Recovery::after_contact(), None);
        // Some aggregated APIs ignore field selectors.
        let is_it = |it: &Value| {
            it["metadata"]["name"] == name && (deleted.is_empty() || it.identity().uid == deleted)
        };
        // After the deadline each object is still polled once, unless the last poll failed.
        while self.last_failure.is_none() || !self.remaining().is_zero() {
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
            thread::sleep(backoff.next_delay().min(self.remaining()));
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
