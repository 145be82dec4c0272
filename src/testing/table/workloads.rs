//! The columns of what makes, scales and guards pods.

use chrono::Utc;
use serde_json::Value;

use super::column::{Cell::*, *};
use crate::testing::object::{is_deleting, is_true};
use crate::{
    go_format,
    model::{pointer::controller_of, split_api_version},
    testing::{
        json::{Json, time},
        kinds::qualified,
        selector,
    },
};

const CONTAINERS: Column = column("Containers", Each("/spec/template/spec/containers", "/name")).wide();
const IMAGES: Column = column("Images", Each("/spec/template/spec/containers", "/image")).wide();
const SELECTOR: Column = column("Selector", Written(|owner| selector_at(owner, "/spec/selector"))).wide();
const READY_OF_DESIRED: Column =
    column("Ready", Written(|owner| format!("{}/{}", owner.number("/status/readyReplicas"), desired(owner))));
const DESIRED: Column = column("Desired", Computed(|owner| desired(owner).into())).typed("integer");
const CURRENT: Column = integer("Current", "/status/replicas");
const READY: Column = integer("Ready", "/status/readyReplicas");
const JOB_CONTAINERS: &str = "/spec/jobTemplate/spec/template/spec/containers";

/// An autoscaler's row shows this many of its metrics.
const MAX_TARGETS: usize = 2;

pub const KINDS: Kinds = &[
    (
        "Deployment",
        &[
            NAME,
            READY_OF_DESIRED,
            column("Up-to-date", Number("/status/updatedReplicas")),
            column("Available", Number("/status/availableReplicas")),
            AGE,
            CONTAINERS,
            IMAGES,
            SELECTOR,
        ],
    ),
    ("ReplicaSet", &[NAME, DESIRED, CURRENT, READY, AGE, CONTAINERS, IMAGES, SELECTOR]),
    (
        "ReplicationController",
        &[
            NAME,
            DESIRED,
            CURRENT,
            READY,
            AGE,
            CONTAINERS,
            IMAGES,
            column("Selector", Labels("/spec/selector")).wide(),
        ],
    ),
    ("StatefulSet", &[NAME, READY_OF_DESIRED, AGE, CONTAINERS, IMAGES]),
    (
        "DaemonSet",
        &[
            NAME,
            integer("Desired", "/status/desiredNumberScheduled"),
            integer("Current", "/status/currentNumberScheduled"),
            integer("Ready", "/status/numberReady"),
            integer("Up-to-date", "/status/updatedNumberScheduled"),
            integer("Available", "/status/numberAvailable"),
            column("Node Selector", Labels("/spec/template/spec/nodeSelector")),
            AGE,
            CONTAINERS,
            IMAGES,
            SELECTOR,
        ],
    ),
    (
        "Job",
        &[
            NAME,
            column("Status", Written(job_status)),
            column("Completions", Written(completions)),
            column("Duration", Written(job_duration)),
            AGE,
            CONTAINERS,
            IMAGES,
            SELECTOR,
        ],
    ),
    (
        "CronJob",
        &[
            NAME,
            column("Schedule", Text("/spec/schedule")),
            column("Timezone", TextOr("/spec/timeZone", NONE)),
            column(
                "Suspend",
                Written(|job| if job["spec"]["suspend"] == true { "True" } else { "False" }.into()),
            )
            .typed("boolean"),
            column("Active", Count("/status/active")).typed("integer"),
            column(
                "Last Schedule",
                Written(|job| job["status"]["lastScheduleTime"].as_str().map_or(NONE.into(), age)),
            ),
            AGE,
            column("Containers", Each(JOB_CONTAINERS, "/name")).wide(),
            column("Images", Each(JOB_CONTAINERS, "/image")).wide(),
            column("Selector", Written(|job| selector_at(job, "/spec/jobTemplate/spec/selector"))).wide(),
        ],
    ),
    (
        "ControllerRevision",
        &[NAME, column("Controller", Written(controller)), column("Revision", Number("/revision")), AGE],
    ),
    (
        "Scale",
        &[
            column("Name", Text("/metadata/name")),
            integer("Desired", "/spec/replicas"),
            integer("Available", "/status/replicas"),
            AGE,
        ],
    ),
    (
        "HorizontalPodAutoscaler",
        &[
            NAME,
            column(
                "Reference",
                Written(|scaler| {
                    format!(
                        "{}/{}",
                        scaler.text("/spec/scaleTargetRef/kind"),
                        scaler.text("/spec/scaleTargetRef/name")
                    )
                }),
            ),
            column("Targets", Written(targets)),
            column("MinPods", Written(|scaler| plain_or(scaler.at("/spec/minReplicas"), "1"))),
            column("MaxPods", Number("/spec/maxReplicas")),
            column("Replicas", Number("/status/currentReplicas")),
            AGE,
        ],
    ),
    (
        "PodDisruptionBudget",
        &[
            NAME,
            column("Min Available", Written(|budget| plain_or(budget.at("/spec/minAvailable"), "N/A"))),
            column("Max Unavailable", Written(|budget| plain_or(budget.at("/spec/maxUnavailable"), "N/A"))),
            integer("Allowed Disruptions", "/status/disruptionsAllowed"),
            AGE,
        ],
    ),
];

const fn integer(name: &'static str, field: &'static str) -> Column {
    column(name, Number(field)).typed("integer")
}

fn plain_or(value: &Value, absent: &str) -> String {
    if value.is_null() { absent.into() } else { go_format::plain(value) }
}

fn desired(owner: &Value) -> i64 {
    owner["spec"]["replicas"].as_i64().unwrap_or(1)
}

pub fn selector_at(object: &Value, field: &str) -> String {
    or(&selector::to_text(object.at(field)), NONE)
}

fn job_status(job: &Value) -> String {
    let holds = |state: &&str| match *state {
        "Terminating" => is_deleting(job),
        condition => is_true(job, condition),
    };
    let states = ["Complete", "Failed", "Terminating", "Suspended", "FailureTarget", "SuccessCriteriaMet"];
    states.into_iter().find(holds).unwrap_or("Running").into()
}

fn completions(job: &Value) -> String {
    let succeeded = job.number("/status/succeeded");
    match (job["spec"]["completions"].as_i64(), job.number("/spec/parallelism")) {
        (None, parallelism @ 2..) => format!("{succeeded}/1 of {parallelism}"),
        (wanted, _) => format!("{succeeded}/{}", wanted.unwrap_or(1)),
    }
}

fn job_duration(job: &Value) -> String {
    let end = time(job.text("/status/completionTime")).unwrap_or_else(Utc::now);
    time(job.text("/status/startTime")).map(|start| duration(end - start)).unwrap_or_default()
}

/// As in `statefulset.apps/web`.
fn controller(object: &Value) -> String {
    let owner = Some(controller_of(object)).filter(|owner| !owner.is_null());
    owner.map_or(NONE.into(), |owner| {
        let (group, _) = split_api_version(owner.text("/apiVersion"));
        format!("{}/{}", qualified(&owner.text("/kind").to_lowercase(), group), owner.text("/name"))
    })
}

fn targets(scaler: &Value) -> String {
    let metrics = scaler.items("/spec/metrics");
    let shown = metrics.iter().take(MAX_TARGETS).enumerate();
    let shown = shown.map(|(index, metric)| target(metric, &scaler["status"]["currentMetrics"][index]));
    or(&abridged(&shown.collect::<Vec<_>>(), metrics.len(), ", "), NONE)
}

fn target(metric: &Value, status: &Value) -> String {
    let sources = ["resource", "containerResource", "pods", "object", "external"];
    let source = sources.into_iter().find(|source| metric[source].is_object()).unwrap_or_default();
    let (wanted, current) = (&metric[source]["target"], &status[source]["current"]);
    let measure = ["averageValue", "averageUtilization"]
        .into_iter()
        .find(|it| wanted.get(it).is_some())
        .unwrap_or("value");
    let unit = if measure == "averageUtilization" { "%" } else { "" };
    let [current, wanted] = [current, wanted]
        .map(|side| side.get(measure).map_or(UNKNOWN.into(), |amount| go_format::plain(amount) + unit));
    match source {
        "resource" | "containerResource" => format!("{}: {current}/{wanted}", metric[source].text("/name")),
        "object" | "external" if measure == "averageValue" => format!("{current}/{wanted} (avg)"),
        _ => format!("{current}/{wanted}"),
    }
}
