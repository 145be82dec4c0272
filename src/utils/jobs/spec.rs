//! The Job to create.

use std::fmt;

use serde_json::{Value, json};

use crate::{
    Error, Result,
    dynamic::Resources,
    model::{pointer::Json, sealed::Identified},
};

const TTL: &str = "/spec/ttlSecondsAfterFinished";
/// The logs go with the Job, and must be read first.
const SHORTEST_TTL: i64 = 60;

pub(super) enum Source {
    Job(Result<Value>),
    CronJob(String),
}

impl Source {
    /// `resources` is the handle on the source's kind.
    pub(super) fn job(self, resources: &Resources<Value>) -> Result<Value> {
        let (wanted, given) =
            (if let Self::Job(_) = self { "Job" } else { "CronJob" }, &resources.api_resource().kind);
        if given != wanted {
            return Err(Error::input(format_args!("expected a {wanted}, not a {given}")));
        }
        let mut job = match self {
            Self::Job(job) => job?,
            Self::CronJob(name) => from_cron_job(&resources.read(&name).call()?),
        };
        if job.is_object() && job.identity().name.is_empty() && !job.has("/metadata/generateName") {
            job.set("/metadata/generateName", "job-");
        }
        if job.at(TTL).as_i64().is_some_and(|ttl| (0..SHORTEST_TTL).contains(&ttl)) {
            job.set(TTL, SHORTEST_TTL);
        }
        Ok(job)
    }
}

fn from_cron_job(cron_job: &Value) -> Value {
    let (template, own) = (cron_job.at("/spec/jobTemplate"), cron_job.identity());
    let mut job = json!({"metadata": {"generateName": format!("{}-manual-", own.name)}});
    ["/metadata/labels", "/metadata/annotations", "/spec"].iter().for_each(|part| job.copy(part, template));
    job.set("/metadata/annotations/cronjob.kubernetes.io~1instantiate", "manual");
    let limits = ["/spec/successfulJobsHistoryLimit", "/spec/failedJobsHistoryLimit"];
    // A CronJob that keeps no history deletes its Jobs the moment that they end.
    if limits.iter().all(|limit| *cron_job.at(limit) != 0) {
        let owner = json!({
            "apiVersion": cron_job["apiVersion"], "kind": "CronJob", "name": own.name, "uid": own.uid, "controller": true,
        });
        job.set("/metadata/ownerReferences", vec![owner]);
    } else if !job.has(TTL) {
        job.set(TTL, SHORTEST_TTL);
    }
    job
}

// A Job's environment may hold credentials.
impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Job(_) => f.write_str("Job"),
            Self::CronJob(name) => write!(f, "CronJob {name}"),
        }
    }
}
