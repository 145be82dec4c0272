//! The Job controller.
//!
//! A finalizer holds each pod until the Job has counted it, so that the counts outlive the pods.

mod indexes;
mod verdict;

use std::{collections::HashSet, sync::Arc};

use serde_json::{Value, json};

use super::{
    Context, JOBS,
    clock::seconds,
    conditions::{Condition, set_counts},
    garbage::{has_finalizer, remove_finalizer},
    index::Pod,
    is_deleting, is_true, name, uid,
    workload::{burst, check_template, claim_pods, count, create_pods, how_many, pod_from},
};
use crate::{
    model::pointer::{condition_of, controller_of},
    testing::{
        failure::Outcome,
        json::{Json, append, fields, items_mut, now},
        operation::FINALIZERS,
    },
};
use indexes::Indexes;
use verdict::{FAILURE_TARGET, SUCCESS_CRITERIA_MET};

pub const INDEX: &str = "batch.kubernetes.io/job-completion-index";

const TRACKING: &str = "batch.kubernetes.io/job-tracking";
const COMPLETED: &str = "/status/completedIndexes";
const STAMP: &str = "/lastProbeTime";
/// The mark of the time from which `activeDeadlineSeconds` counts.
const STARTED: &str = "started";

pub fn sync(cx: &mut Context, job: &Value) -> Outcome<()> {
    if !is_ours(job) {
        return Ok(());
    } else if is_finished(job) {
        return expire(cx, job);
    } else if !job.has("/spec/selector") {
        return cx.update(job, with_selector(job)).map(drop);
    }
    check_template(job)?;
    let (mut new, pods) = (job.clone(), claim_pods(cx, job)?);
    count_ended(cx, &mut new, &pods)?;
    let mut active: Vec<_> = pods.into_iter().filter(|pod| pod.is_active()).collect();
    follow_suspension(cx, &mut new);
    verdict::judge(cx, &mut new, &active);
    if is_true(&new, FAILURE_TARGET) {
        active.iter().try_for_each(|pod| cx.delete(&pod.object))?;
    } else if !is_deleting(job) {
        resize(cx, &new, &mut active)?;
    }

    let pods = cx.controllers.index.pods_of(job);
    set_counts(&mut new, &[("active", how_many(pods.iter().filter(|pod| pod.is_active())))]);
    new.set("/status/ready", how_many(pods.iter().filter(|pod| pod.is_ready())));
    new.set("/status/terminating", how_many(pods.iter().filter(|pod| pod.is_terminating && !pod.has_ended)));
    new.set("/status/uncountedTerminatedPods", json!({}));
    if pods.iter().all(|pod| (pod.has_ended || pod.node.is_empty() && pod.is_terminating) && !pod.is_tracked)
    {
        finish(cx, &mut new);
    }
    cx.update_status(job, new)
}

pub fn is_tracked(pod: &Value) -> bool {
    has_finalizer(pod, TRACKING)
}

/// Whether the pod waits to be counted by a Job that never will.
pub fn is_abandoned(cx: &Context, pod: &Value) -> bool {
    let job = || {
        let key = cx.controllers.index.key(controller_of(pod).text("/uid"))?;
        cx.get(key).filter(|_| key.collection == JOBS)
    };
    is_tracked(pod) && job().is_none_or(|job| is_finished(&job))
}

pub fn untrack(cx: &mut Context, pod: &Value) -> Outcome<()> {
    remove_finalizer(cx, pod, TRACKING)
}

fn is_ours(job: &Value) -> bool {
    matches!(job.text("/spec/managedBy"), "" | "kubernetes.io/job-controller")
}

fn is_finished(job: &Value) -> bool {
    is_true(job, "Complete") || is_true(job, "Failed")
}

fn is_indexed(job: &Value) -> bool {
    job["spec"]["completionMode"] == "Indexed"
}

/// `None` for a Job whose pods work off a queue, which is done once any of them has succeeded.
fn completions(job: &Value) -> Option<i64> {
    (job.has("/spec/completions") || !job.has("/spec/parallelism"))
        .then(|| count(job, "/spec/completions", 1))
}

/// What admission gives a Job. Without it, nothing could find the Job's pods.
fn with_selector(job: &Value) -> Value {
    let mut new = job.clone();
    for prefix in ["", "batch.kubernetes.io~1"] {
        new.set(&format!("/spec/template/metadata/labels/{prefix}controller-uid"), uid(job));
        new.set(&format!("/spec/template/metadata/labels/{prefix}job-name"), name(job));
    }
    new.set("/spec/selector/matchLabels/batch.kubernetes.io~1controller-uid", uid(job));
    new
}

fn expire(cx: &mut Context, job: &Value) -> Outcome<()> {
    cx.controllers.clock.mark(uid(job), "finished");
    match job["spec"]["ttlSecondsAfterFinished"].as_i64() {
        Some(ttl) if !is_deleting(job) && cx.has_passed(job, "finished", seconds(ttl)) => {
            cx.delete_with(job, &json!({"propagationPolicy": "Foreground"}))
        }
        _ => Ok(()),
    }
}

/// Adds the pods that have ended to the status. One that is deleted before its end has failed.
fn count_ended(cx: &mut Context, job: &mut Value, pods: &[Arc<Pod>]) -> Outcome<()> {
    let (mut succeeded, mut failed) = (count(job, "/status/succeeded", 0), count(job, "/status/failed", 0));
    let mut completed = Indexes::parse(job.text(COMPLETED));
    for pod in pods.iter().filter(|pod| pod.is_tracked && !pod.is_active()) {
        if pod.object["status"]["phase"] == "Succeeded" {
            let index = pod.ordinal.filter(|_| is_indexed(job));
            succeeded += i64::from(index.is_none_or(|index| completed.insert(index)));
        } else if verdict::counts_as_failure(job, &pod.object) {
            failed += 1;
        }
        untrack(cx, &pod.object)?;
    }
    set_counts(job, &[("succeeded", succeeded), ("failed", failed)]);
    job.set(COMPLETED, Some(completed.to_string()).filter(|text| !text.is_empty()));
    Ok(())
}

fn follow_suspension(cx: &mut Context, job: &mut Value) {
    if job["spec"]["suspend"] == true {
        cx.clear_mark(job, STARTED);
        return Condition::new("Suspended", true, "JobSuspended", "Job suspended").set_stamped(job, STAMP);
    }
    cx.controllers.clock.mark(uid(job), STARTED);
    if is_true(job, "Suspended") {
        Condition::new("Suspended", false, "JobResumed", "Job resumed").set_stamped(job, STAMP);
        job.remove("/status/startTime");
    }
    if !job.has("/status/startTime") {
        job.set("/status/startTime", now());
    }
}

/// Creates or deletes pods until as many are active as should be.
fn resize(cx: &mut Context, job: &Value, active: &mut [Arc<Pod>]) -> Outcome<()> {
    let (parallelism, succeeded) = (count(job, "/spec/parallelism", 1), count(job, "/status/succeeded", 0));
    let wanted = match completions(job) {
        _ if job["spec"]["suspend"] == true => 0,
        Some(completions) => (completions - succeeded).clamp(0, parallelism),
        None if succeeded > 0 => how_many(&*active),
        None => parallelism,
    };
    let lacking = wanted - how_many(&*active);
    if lacking < 0 {
        active.sort_by_key(|pod| pod.is_ready());
    }
    for pod in &active[..burst(-lacking)] {
        // It must not count as a failure.
        untrack(cx, &pod.object)?;
        cx.delete(&pod.object)?;
    }
    let (completed, taken): (_, HashSet<_>) =
        (Indexes::parse(job.text(COMPLETED)), active.iter().filter_map(|pod| pod.ordinal).collect());
    let free = completed.missing().filter(|index| !taken.contains(index));
    create_pods(cx, job, free.take(burst(lacking)).map(|index| pod(job, is_indexed(job).then_some(index))));
    Ok(())
}

fn pod(job: &Value, index: Option<i64>) -> Value {
    let mut pod = pod_from(job, job.at("/spec/template"));
    append(&mut pod, FINALIZERS, TRACKING.into());
    let Some(index) = index else { return pod };
    pod.set("/metadata/generateName", format!("{}-{index}-", name(job)));
    pod.set("/spec/hostname", format!("{}-{index}", name(job)));
    for map in ["labels", "annotations"] {
        fields(&mut pod["metadata"][map]).insert(INDEX.into(), index.to_string().into());
    }
    let source =
        json!({"fieldRef": {"apiVersion": "v1", "fieldPath": format!("metadata.labels['{INDEX}']")}});
    let variable = json!({"name": "JOB_COMPLETION_INDEX", "valueFrom": source});
    for list in ["/spec/initContainers", "/spec/containers"] {
        for container in items_mut(&mut pod, list) {
            append(container, "/env", variable.clone());
        }
    }
    pod
}

/// Makes the verdict final, now that no pod is left running.
fn finish(cx: &mut Context, job: &mut Value) {
    for (interim, last) in [(FAILURE_TARGET, "Failed"), (SUCCESS_CRITERIA_MET, "Complete")] {
        if is_true(job, interim) {
            let verdict = condition_of(job, interim).clone();
            let (reason, message) = (verdict.text("/reason"), verdict.text("/message"));
            Condition::new(last, true, reason, message).set_stamped(job, STAMP);
            return match last {
                "Failed" => cx.warn(job, reason, message),
                _ => job.set("/status/completionTime", now()),
            };
        }
    }
}
