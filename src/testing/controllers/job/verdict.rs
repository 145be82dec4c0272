//! Whether a Job has succeeded or failed.

use std::{sync::Arc, time::Duration};

use serde_json::Value;

use super::{STAMP, STARTED, completions};
use crate::{
    model::pointer::{condition_of, container_statuses},
    testing::{
        controllers::{
            Context, clock::seconds, conditions::Condition, index::Pod, is_true, name, namespace, uid,
            workload::count,
        },
        failure::Failure,
        json::Json,
    },
};

/// The conditions that give the verdict while pods may still be running.
pub const FAILURE_TARGET: &str = "FailureTarget";
pub const SUCCESS_CRITERIA_MET: &str = "SuccessCriteriaMet";

/// How long a pod that restarts in place takes to use up the Job's retries. It is deleted then, so a client
/// that follows the Job needs this time to read its log and its exit code.
const CRASH_LOOP_TIME: Duration = Duration::from_secs(2);

/// Sets one of the two conditions if it is due.
pub fn judge(cx: &mut Context, job: &mut Value, active: &[Arc<Pod>]) {
    if is_true(job, FAILURE_TARGET) || is_true(job, SUCCESS_CRITERIA_MET) {
        return;
    }
    let succeeded = job.number("/status/succeeded");
    let deadline = job["spec"]["activeDeadlineSeconds"].as_i64().filter(|_| job["spec"]["suspend"] != true);
    if let Some(field) =
        ["backoffLimitPerIndex", "successPolicy"].iter().find(|it| !job["spec"][it].is_null())
    {
        fail(job, "NotImplemented", Failure::gap(format_args!("a Job's {field}")).message());
    } else if job.number("/status/failed") > count(job, "/spec/backoffLimit", 6)
        || has_looped(cx, job, active)
    {
        fail(job, "BackoffLimitExceeded", "Job has reached the specified backoff limit");
    } else if deadline.is_some_and(|deadline| cx.has_passed(job, STARTED, seconds(deadline))) {
        fail(job, "DeadlineExceeded", "Job was active longer than specified deadline");
    } else if active.is_empty() && succeeded >= completions(job).unwrap_or(1) {
        let message = "Reached expected number of succeeded pods";
        Condition::new(SUCCESS_CRITERIA_MET, true, "CompletionsReached", message).set_stamped(job, STAMP);
    }
}

/// Applies the Job's `podFailurePolicy` to a failed pod, which may fail the whole Job.
pub fn counts_as_failure(job: &mut Value, pod: &Value) -> bool {
    let rules = job.items("/spec/podFailurePolicy/rules");
    let Some(index) = rules.iter().position(|rule| matches(rule, pod)) else { return true };
    let action = rules[index].text("/action").to_owned();
    if action == "FailJob" && !is_true(job, FAILURE_TARGET) {
        let message =
            format!("Pod {}/{} matches the FailJob rule at index {index}", namespace(pod), name(pod));
        fail(job, "PodFailurePolicy", &message);
    }
    action != "Ignore"
}

fn matches(rule: &Value, pod: &Value) -> bool {
    let codes = &rule["onExitCodes"];
    let has_code = |status: &Value| {
        let code = status.at("/state/terminated/exitCode");
        code.number("") != 0
            && (codes["containerName"].is_null() || codes["containerName"] == status["name"])
            && codes.items("/values").contains(code) == (codes["operator"] == "In")
    };
    let has_condition = |pattern: &Value| {
        condition_of(pod, pattern.text("/type"))["status"] == pattern["status"].as_str().unwrap_or("True")
    };
    !codes.is_null() && container_statuses(pod).any(has_code)
        || rule.items("/onPodConditions").iter().any(has_condition)
}

fn has_looped(cx: &mut Context, job: &Value, active: &[Arc<Pod>]) -> bool {
    const CRASHED: &str = "crashed";
    if !active.iter().any(|pod| pod.is_crashing) {
        cx.clear_mark(job, CRASHED);
        return false;
    }
    let clock = &mut cx.controllers.clock;
    clock.back_off_end =
        clock.mark(uid(job), CRASHED).saturating_add(CRASH_LOOP_TIME).max(clock.back_off_end);
    cx.has_passed(job, CRASHED, CRASH_LOOP_TIME)
}

fn fail(job: &mut Value, reason: &str, message: &str) {
    Condition::new(FAILURE_TARGET, true, reason, message).set_stamped(job, STAMP);
}
