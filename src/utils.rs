//! Everyday jobs: manifests, rollouts, Jobs, quantities and more. Python's `kubernetes.utils`.

mod copy;
mod duration;
mod jobs;
mod manifests;
mod metrics;
mod nodes;
mod objects;
mod pods;
mod quantity;
mod readiness;
mod retry;
mod rollouts;
mod service;

pub use copy::{Copied, PodCopy, copy_from_pod, copy_to_pod};
pub use duration::{format_duration, parse_duration};
pub use jobs::{JobOutcome, RunJob, run_cron_job, run_job};
#[cfg(feature = "cli")]
pub(crate) use manifests::Manifest;
pub use manifests::{
    ApplySet, Bundle, Change, DeleteManifests, Diff, DiffManifests, ManifestEvent, ObjectDiff,
    WriteManifests, apply_from_dict, apply_from_str, apply_from_yaml, create_from_dict,
    create_from_directory, create_from_str, create_from_yaml, delete_from_dict, delete_from_str,
    delete_from_yaml, read_manifests, read_manifests_from_str, read_yaml, read_yaml_from_str, to_manifest,
    to_yaml,
};
#[cfg(feature = "testing")]
pub(crate) use manifests::{LAST_APPLIED, NO_KIND_CURE};
pub use metrics::{
    MetricsByNamespace, get_nodes_metrics, get_pods_metrics, get_pods_metrics_in_all_namespaces,
};
pub use nodes::{Drain, DrainEvent, cordon, drain, uncordon};
pub use objects::{
    EventRecorder, SetCondition, UpdateFinalizers, add_finalizer, owner_reference, remove_finalizer,
    set_condition, set_status_condition, with_finalizer,
};
pub use pods::{PodLogLine, PodLogLines, PodLogs, Pods};
pub use quantity::{format_quantity, parse_quantity};
pub use readiness::{
    Readiness, WaitReady, condition, condition_at, condition_is, crd_established, diagnose, job_finished,
    job_succeeded, pod_ready, readiness, wait_ready,
};
pub use retry::{DEFAULT_BACKOFF, DEFAULT_RETRY, DEFAULT_RETRY_AFTER_BACKOFF, on_error, retry_on_conflict};
pub use rollouts::{
    Revision, Rollout, RolloutUndo, rollout_complete, rollout_history, rollout_pause, rollout_restart,
    rollout_resume, rollout_status, rollout_undo,
};
pub use service::{ServiceTarget, resolve_service};

pub use crate::{
    error::diagnosis::{Diagnosis, Problem, ProblemKind},
    sync::Backoff,
};
