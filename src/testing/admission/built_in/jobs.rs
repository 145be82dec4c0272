//! The rules of Jobs and CronJobs.

use serde_json::{Value, json};

use super::{cron, defaults::fill_from, place::Place, pods::check_mounts, workloads::check_selected};
use crate::testing::{json::Json, selector::selects};

/// Leaves room for the time in the names of its Jobs.
const MAX_CRON_JOB_NAME: usize = 52;

const UID_LABEL: &str = "batch.kubernetes.io/controller-uid";

pub fn check(model: &str, place: &Place) {
    match model {
        "V1Job" => {
            let (spec, uid) = (place.field("spec"), place.value.at("/metadata/uid"));
            let selector = spec.field("selector");
            selector.require();
            check_selected(&spec, selector.value);
            let name = place.value.at("/metadata/name");
            let generated = json!({"metadata": {"labels": generated_labels(name, uid)}});
            if spec.value["manualSelector"] != true && !selects(selector.value, &generated) {
                selector.invalid("`selector` not auto-generated");
            }
        }
        "V1JobSpec" => job_spec(place),
        "V1CronJob" if place.value.text("/metadata/name").len() > MAX_CRON_JOB_NAME => {
            place.field("metadata.name").invalid("must be no more than 52 characters");
        }
        "V1CronJobSpec" => {
            let schedule = place.field("schedule");
            if schedule.is_set() {
                cron::check(schedule.text()).unwrap_or_else(|fault| schedule.invalid(fault));
            }
            let selector = place.field("jobTemplate.spec.selector");
            if selector.is_set() {
                selector.invalid("`selector` will be auto-generated");
            }
        }
        _ => {}
    }
}

fn job_spec(spec: &Place) {
    let policy = spec.field("template.spec.restartPolicy");
    match policy.text() {
        // The default, which no Job can use.
        "Always" => policy.fault(r#"Required value: valid values: "OnFailure", "Never""#),
        "OnFailure" if spec.has("podFailurePolicy") => {
            policy.invalid(r#"only "Never" is supported when podFailurePolicy is specified"#);
        }
        _ => {}
    }
    if spec.value["completionMode"] == "Indexed" {
        spec.field("completions").require();
    } else if spec.has("backoffLimitPerIndex") {
        spec.field("backoffLimitPerIndex").invalid("requires indexed completion mode");
    }
    check_mounts(&spec.field("template.spec"), [].into_iter());
}

fn generated_labels(name: &Value, uid: &Value) -> Value {
    json!({"batch.kubernetes.io/job-name": name, "job-name": name, UID_LABEL: uid, "controller-uid": uid})
}

/// Ties a new Job to its own pods alone. One that was sent without labels shares its template's.
pub fn generate_selector(job: &mut Value, was_labelled: bool) {
    if job.at("/spec/manualSelector") == true {
        return;
    }

    let (name, uid) = (job.at("/metadata/name"), job.at("/metadata/uid"));
    let labels = generated_labels(name, uid);
    let generated = json!({
        "metadata": {"labels": (!was_labelled).then_some(&labels)},
        "spec": {"selector": {"matchLabels": {UID_LABEL: uid}}, "template": {"metadata": {"labels": labels}}},
    });
    fill_from(job, generated);
}
