//! Deleting.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::job::{Job, Source, job_options, name};
use crate::{Result, api_client::ApiClient};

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
    pub fn wait(self, timeout: Duration) -> Self {
        Self { wait: Some(timeout), ..self }
    }

    /// Deletes the objects, and returns those that existed as the manifest has them, with their namespaces.
    pub fn call(self) -> Result<Vec<Value>> {
        let mut plan = self.job.plan(false)?;
        plan.steps.reverse();
        plan.run(&|_, _| true, &mut |discovery, step| {
            let outcome = self.job.resources(discovery, step).and_then(|resources| {
                let mut request = resources.delete(name(step.object()));
                self.job.configure(&mut request.call);
                request.call()
            });
            match outcome {
                Err(error) if error.is_not_found() && self.ignore_not_found => return Ok(Value::Null),
                outcome => outcome?,
            };
            self.job.announce(step.object(), "deleted");
            Ok(step.object().clone())
        });

        if let Some(timeout) = self.wait.filter(|_| !self.job.is_dry_run()) {
            let start = Instant::now();
            plan.run(&|_, deleted| deleted.is_some_and(Value::is_object), &mut |discovery, step| {
                let read = self.job.resources(discovery, step)?.read(name(step.object()));
                match read.wait_deleted(timeout.saturating_sub(start.elapsed())) {
                    // Its kind may have gone with it.
                    Err(error) if !error.is_not_found() => Err(error),
                    _ => Ok(step.object().clone()),
                }
            });
        }
        plan.report()
    }
}
