//! What an update of a built-in kind may not change.

use std::collections::HashSet;

use serde_json::Value;

use super::{place::Place, quantities::amount};
use crate::testing::json::{Json, items_mut, pointer};

/// Fields that never change.
fn fixed(model: &str) -> &'static str {
    match model {
        "EventsV1Event" => "action eventTime reason related reportingController reportingInstance type",
        "V1CSIDriver" => "spec.attachRequired spec.volumeLifecycleModes",
        "V1ClusterRoleBinding" | "V1RoleBinding" => "roleRef",
        "V1ControllerRevision" => "data",
        "V1DaemonSet" | "V1Deployment" | "V1ReplicaSet" => "spec.selector",
        "V1EndpointSlice" => "addressType",
        "V1IngressClass" => "spec.controller",
        "V1Job" => {
            "spec.backoffLimitPerIndex spec.completionMode spec.managedBy spec.podFailurePolicy \
            spec.selector spec.successPolicy"
        }
        "V1PersistentVolume" => "spec.volumeMode",
        "V1PriorityClass" => "preemptionPolicy value",
        "V1RuntimeClass" => "handler",
        "V1Secret" => "type",
        "V1StorageClass" => "parameters provisioner reclaimPolicy volumeBindingMode",
        "V1VolumeAttachment" => "spec",
        _ => "",
    }
}

const STATEFUL_SET_CHANGES: &str = "minReadySeconds ordinals persistentVolumeClaimRetentionPolicy replicas \
    revisionHistoryLimit template updateStrategy";
const POD_CHANGES: &str = "activeDeadlineSeconds schedulingGates terminationGracePeriodSeconds tolerations";
/// What a Job that has never run may change in its template.
const SCHEDULING: &str = "metadata spec.affinity spec.nodeSelector spec.schedulingGates spec.tolerations";

pub fn check(model: &str, old: &Value, new: &Place) {
    let keep = |name: &str| {
        if new.field(name).value != old.at(&pointer(name)) {
            new.field(name).invalid("field is immutable");
        }
    };
    fixed(model).split_whitespace().for_each(keep);
    let (old_spec, spec) = (&old["spec"], new.field("spec"));
    match model {
        // The server names these as a core Event does.
        "EventsV1Event" => [("note", "message"), ("regarding", "involvedObject")]
            .into_iter()
            .filter(|(name, _)| old[name] != new.value[name])
            .for_each(|(_, shown)| new.field(shown).invalid("field is immutable")),
        "V1Job" => {
            let is_unstarted = old_spec["suspend"] == true && !old.has("/status/startTime");
            if differs_beyond(
                &old_spec["template"],
                &spec.value["template"],
                if is_unstarted { SCHEDULING } else { "" },
            ) {
                keep("spec.template");
            }
            if spec.value["completionMode"] != "Indexed"
                || spec.value["completions"] != spec.value["parallelism"]
            {
                keep("spec.completions");
            }
        }
        "V1PersistentVolumeClaim" => claim(old, &spec),
        "V1Pod" => pod(old_spec, &spec),
        "V1Service" if old_spec.has("/clusterIP") && old_spec["clusterIP"] != spec.value["clusterIP"] => {
            spec.field("clusterIPs").items().for_each(|address| address.invalid("may not change once set"));
        }
        "V1StatefulSet" if differs_beyond(old_spec, spec.value, STATEFUL_SET_CHANGES) => {
            spec.forbidden(format_args!(
                "updates to statefulset spec for fields other than {} are forbidden",
                STATEFUL_SET_CHANGES.replace(' ', ", ")
            ));
        }
        _ => {}
    }
}

fn differs_beyond(old: &Value, new: &Value, changeable: &str) -> bool {
    let mut undone = new.clone();
    changeable.split_whitespace().for_each(|name| undone.copy(&pointer(name), old));
    undone != *old
}

fn pod(old: &Value, spec: &Place) {
    let mut undone = spec.value.clone();
    for list in ["/containers", "/initContainers"] {
        if old.items(list).len() != spec.value.items(list).len() {
            return spec.field(&list[1..]).forbidden("pod updates may not add or remove containers");
        }
        items_mut(&mut undone, list).zip(old.items(list)).for_each(|(new, old)| new.copy("/image", old));
    }
    // Until its gates are gone, a pod may still be told where to run.
    if old.has("/schedulingGates") {
        ["/affinity", "/nodeSelector"].iter().for_each(|field| undone.copy(field, old));
    }
    let is_grace_changed = old.number("/terminationGracePeriodSeconds") >= 0
        && old["terminationGracePeriodSeconds"] != spec.value["terminationGracePeriodSeconds"];
    if is_grace_changed || differs_beyond(old, &undone, POD_CHANGES) {
        spec.forbidden(
            "pod updates may not change fields other than a container's `image`, \
             `spec.activeDeadlineSeconds` and `spec.tolerations`",
        );
    }
    if !tolerations(old).is_subset(&tolerations(spec.value)) {
        spec.field("tolerations")
            .forbidden("existing toleration can not be modified except its tolerationSeconds");
    }
    let deadline = spec.field("activeDeadlineSeconds");
    if old["activeDeadlineSeconds"]
        .as_i64()
        .is_some_and(|before| !deadline.is_set() || deadline.number() > before)
    {
        deadline.invalid("must be less than or equal to previous value");
    }
}

/// Without their times, which may change.
fn tolerations(spec: &Value) -> HashSet<[&Value; 4]> {
    spec.items("/tolerations")
        .iter()
        .map(|it| ["effect", "key", "operator", "value"].map(|name| &it[name]))
        .collect()
}

fn claim(old: &Value, spec: &Place) {
    let before = &old["spec"];
    let mut changeable = ["volumeName", "storageClassName"]
        .map(|name| if before[name].is_null() { name } else { "" })
        .join(" ");
    if old.at("/status/phase") == "Bound" {
        changeable += " resources.requests.storage volumeAttributesClassName";
    }
    if differs_beyond(before, spec.value, &changeable) {
        spec.forbidden("spec is immutable after creation except for the size and the class of attributes of a bound claim");
    }
    let size = spec.field("resources.requests.storage");
    let is_smaller = amount(size.value) < amount(before.at("/resources/requests/storage"));
    if is_smaller && amount(size.value) <= amount(old.at("/status/capacity/storage")) {
        size.forbidden("field can not be less than status.capacity");
    }
}
