//! Everyday jobs: manifests, quantities and more. Python's `kubernetes.utils`.

mod apply;
mod conditions;
mod copy;
mod drain;
mod duration;
mod manifests;
mod metrics;
mod node;
mod pods;
mod quantity;
mod restart;
mod retry;
mod service;

pub use apply::{
    DeleteManifests, WriteManifests, apply_from_dict, apply_from_str, apply_from_yaml, create_from_dict,
    create_from_directory, create_from_str, create_from_yaml, delete_from_dict, delete_from_str,
    delete_from_yaml,
};
pub use conditions::{
    Rollout, condition, condition_is, crd_established, job_finished, job_succeeded, pod_ready,
    rollout_complete,
};
pub use copy::{Copied, PodCopy, copy_from_pod, copy_to_pod};
pub use drain::{Drain, DrainEvent, drain};
pub use duration::{format_duration, parse_duration};
#[cfg(feature = "cli")]
pub(crate) use manifests::Manifest;
#[cfg(feature = "testing")]
pub(crate) use manifests::NO_KIND_CURE;
pub use manifests::{read_manifests, read_manifests_from_str, to_manifest, to_yaml};
pub use metrics::{
    MetricsByNamespace, get_nodes_metrics, get_pods_metrics, get_pods_metrics_in_all_namespaces,
};
pub use node::{cordon, uncordon};
pub use pods::{PodLogLine, PodLogLines, PodLogs, Pods};
pub use quantity::{format_quantity, parse_quantity};
pub use restart::rollout_restart;
pub use retry::{DEFAULT_BACKOFF, DEFAULT_RETRY, DEFAULT_RETRY_AFTER_BACKOFF, on_error, retry_on_conflict};
pub use service::{ServiceTarget, resolve_service};

pub use crate::sync::Backoff;
