//! Running a Job to its end.

mod follow;
mod spec;

use std::{fmt, time::Duration};

use serde::Serialize;
use serde_json::Value;

use self::spec::Source;
use super::PodLogLine;
use crate::{
    Error, Result,
    dynamic::{ApiResource, Resources},
    model::{Object, V1Job, pointer::Json},
    request::Body,
    sync::Stopper,
};

/// Creates a Job and waits until it has ended. A Job without a name gets one.
///
/// ```no_run
/// # use kubernetes::{client::*, dynamic::Resources, json, utils::run_job};
/// # fn example(client: ApiClient) -> kubernetes::Result<()> {
/// let pod = json!({"restartPolicy": "Never", "containers": [{"name": "migrate", "image": "shop:2"}]});
/// let outcome = run_job(&Resources::<V1Job>::new(&client), json!({"spec": {"template": {"spec": pod}}}))
///     .delete(true)
///     .call_with_progress(|line| println!("{}", line.text()))?;
/// assert!(outcome.succeeded, "{outcome}");
/// # Ok(()) }
/// ```
pub fn run_job<T: Object>(jobs: &Resources<T>, job: impl Body<V1Job>) -> RunJob {
    RunJob::new(jobs.untyped(), Source::Job(to_value(job)))
}

/// [`run_job`] with a CronJob's template, as `kubectl create job --from=cronjob/NAME` takes it.
pub fn run_cron_job<T: Object>(cron_jobs: &Resources<T>, name: &str) -> RunJob {
    RunJob::new(cron_jobs.untyped(), Source::CronJob(name.into()))
}

fn to_value(job: impl Serialize) -> Result<Value> {
    Ok(serde_json::to_value(job)?)
}

/// What [`run_job`] and [`run_cron_job`] return.
///
/// A Job that fails is an outcome. One whose pod cannot start is an error that says why, and has more in
/// [`diagnoses`](Error::diagnoses). After an error the Job is still there, unless it is to be
/// [deleted](Self::delete).
#[derive(Debug)]
#[must_use = "a builder sends nothing until `.call()`"]
pub struct RunJob {
    resources: Resources<Value>,
    source: Source,
    limits: Limits,
    delete: bool,
}

#[derive(Debug)]
struct Limits {
    timeout: Duration,
    start_timeout: Duration,
    stopper: Stopper,
}

/// How a Job ended. It prints as a line for a person.
#[derive(Debug)]
#[non_exhaustive]
pub struct JobOutcome {
    /// The Job as it ended.
    pub job: V1Job,
    /// Whether it is complete, rather than failed.
    pub succeeded: bool,
    /// Why it failed, as in `BackoffLimitExceeded` or `DeadlineExceeded`. Empty if it succeeded.
    pub reason: String,
    /// Zero if it succeeded, and else that of the container that failed last, if one was seen to.
    pub exit_code: Option<i32>,
    /// Why a log, or a part of one, is missing. That does not end the run.
    pub log_errors: Vec<Error>,
}

type Progress<'a> = &'a mut dyn FnMut(&PodLogLine);

impl RunJob {
    fn new(resources: Resources<Value>, source: Source) -> Self {
        let (timeout, start_timeout) = (Duration::MAX, Duration::from_secs(300));
        Self {
            resources,
            source,
            limits: Limits { timeout, start_timeout, stopper: Stopper::new() },
            delete: false,
        }
    }

    /// Gives up after this long, with an error that [`is_timeout`](Error::is_timeout).
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.limits.timeout = timeout;
        self
    }

    /// How long a pod may take to start: 5 minutes by default. One whose image cannot be pulled, or whose
    /// ConfigMap or Secret is missing, gets a tenth of that, and one with an invalid image name no time at all.
    pub fn start_timeout(mut self, timeout: Duration) -> Self {
        self.limits.start_timeout = timeout;
        self
    }

    /// Whether to delete the Job and its pods at the end: after a failure, a timeout or a stop too.
    pub fn delete(self, delete: bool) -> Self {
        Self { delete, ..self }
    }

    /// Ends the run from any thread, with an error.
    pub fn stopper(&self) -> Stopper {
        self.limits.stopper.clone()
    }

    crate::sync::stop_with!();

    /// Runs the Job, and reads no log.
    #[inline] // So that only programs that run a Job compile its decoder.
    pub fn call(self) -> Result<JobOutcome> {
        self.run(None)?.outcome()
    }

    /// Runs the Job, and gives `progress` each line of each container's log, from the first and through retries.
    pub fn call_with_progress(self, mut progress: impl FnMut(&PodLogLine)) -> Result<JobOutcome> {
        self.run(Some(&mut progress))?.outcome()
    }

    fn run(self, progress: Option<Progress>) -> Result<follow::End> {
        let spec = self.source.job(&self.resources)?;
        if self.limits.stopper.is_stopped() {
            return Err(Error::failed("stopped before the Job was created"));
        }
        let jobs = self.resources.sibling::<Value>(ApiResource::of::<V1Job>());
        let job = jobs.create(spec).field_validation("Strict").call()?;
        let jobs = jobs.in_namespace(job.text("/metadata/namespace"));
        let end = follow::follow(&jobs, job.clone(), &self.limits, progress);
        let deletion =
            if self.delete { super::manifests::delete_by_uid(&jobs, &job).call_optional() } else { Ok(None) };
        match (end, deletion) {
            // The Job of that name is another by now.
            (Ok(_), Err(error)) if !error.is_conflict() => Err(error),
            (end, _) => end,
        }
    }
}

impl follow::End {
    #[inline]
    fn outcome(self) -> Result<JobOutcome> {
        let Self { job, failure, exit_code, log_errors } = self;
        let (succeeded, reason) = (failure.is_none(), failure.unwrap_or_default());
        Ok(JobOutcome { job: serde_json::from_value(job)?, succeeded, reason, exit_code, log_errors })
    }
}

impl fmt::Display for JobOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the Job {} ", self.job.metadata().name())?;
        match self.exit_code {
            _ if self.succeeded => f.write_str("has succeeded"),
            Some(code) => write!(f, "has failed with exit code {code}: {}", self.reason),
            None => write!(f, "has failed: {}", self.reason),
        }
    }
}
