//! What the workload controllers share: claiming dependents, and making and counting pods.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};

use super::{
    Context, DAEMON_SETS, DEPLOYMENTS, JOBS, OWNERS, PODS, REPLICA_SETS, REVISIONS, STATEFUL_SETS, Topic,
    clock::seconds, context::hash, garbage::disown, index::Pod, is_deleting, name, namespace, uid,
};
use crate::{
    model::pointer::controller_of,
    testing::{
        failure::{Failure, Outcome},
        json::{Json, append},
        selector,
    },
};

/// Controllers make no pod while the cluster has this many, ended ones included.
pub const MAX_PODS: usize = 2000;
/// How many pods one sync creates or deletes. Requests wait while it does.
pub const BURST: usize = 100;

/// No vowels, so that no words arise.
const HASH_ALPHABET: &[u8; 16] = b"bcdfghjklm456789";

/// A field that holds a number of pods. Within this range, sums and products of two cannot overflow.
pub fn count(object: &Value, field: &str, default: i64) -> i64 {
    object.at(field).as_i64().unwrap_or(default).clamp(0, i32::MAX.into())
}

pub fn replicas(workload: &Value) -> i64 {
    count(workload, "/spec/replicas", 1)
}

pub fn how_many<T>(items: impl IntoIterator<Item = T>) -> i64 {
    items.into_iter().count().try_into().unwrap_or(i64::MAX)
}

/// As much of `wanted` as one sync does.
pub fn burst(wanted: i64) -> usize {
    usize::try_from(wanted).unwrap_or(0).min(BURST)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Round {
    Up,
    Down,
}

/// A number, or a percentage of `total`.
pub fn portion(value: &Value, total: i64, round: Round) -> Option<i64> {
    if value.is_number() {
        return Some(count(value, "", 0));
    }
    let percent = i64::from(value.as_str()?.strip_suffix('%')?.parse::<u32>().ok()?);
    let hundredths = total.saturating_mul(percent).saturating_add(if round == Round::Up { 99 } else { 0 });
    Some((hundredths / 100).min(i32::MAX.into()))
}

/// The ending of a revision's name.
pub fn template_hash(workload: &Value) -> String {
    let bits = hash((workload.at("/spec/template").to_string(), workload.number("/status/collisionCount")));
    (0..10).map(|place| char::from(HASH_ALPHABET[(bits >> (4 * place)) as usize % 16])).collect()
}

/// `<name>-<hash>`, within the length of a name.
pub fn revision_name(workload: &Value, hash: &str) -> String {
    format!("{}-{hash}", name(workload).chars().take(223).collect::<String>())
}

pub fn controller_reference(owner: &Value) -> Value {
    json!({
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name(owner), "uid": uid(owner),
        "controller": true, "blockOwnerDeletion": true,
    })
}

/// Fails for a workload that only a fake without admission stores, and that would make pods without end.
pub fn check_template(workload: &Value) -> Outcome<()> {
    let (template, is_job) = (workload.at("/spec/template"), workload["kind"] == "Job");
    let (field, fault) = if !selector::selects(workload.at("/spec/selector"), template) {
        ("metadata.labels", "Invalid value: `selector` does not match template `labels`")
    } else if !is_job && !matches!(template.text("/spec/restartPolicy"), "" | "Always") {
        ("spec.restartPolicy", "Unsupported value: it must be \"Always\"")
    } else if !is_job && template.has("/spec/activeDeadlineSeconds") {
        ("spec.activeDeadlineSeconds", "Forbidden: only a Job's pods may have it")
    } else {
        return Ok(());
    };
    Err(Failure::invalid(workload.text("/kind"), name(workload), &format!("spec.template.{field}"), fault))
}

/// Takes a pod, a ReplicaSet or a revision from a workload whose selector no longer matches it.
pub fn release_if_unselected(cx: &mut Context, object: &Value) -> Outcome<()> {
    let key = cx.controllers.index.key(controller_of(object).text("/uid"));
    let key = key.filter(|key| {
        matches!(
            (cx.key.collection.as_str(), key.collection.as_str()),
            (PODS, REPLICA_SETS | JOBS)
                | (PODS | REVISIONS, STATEFUL_SETS | DAEMON_SETS)
                | (REPLICA_SETS, DEPLOYMENTS)
        )
    });
    match key.and_then(|key| cx.get(key)).filter(|owner| !is_deleting(owner)) {
        Some(owner) if !selector::selects(owner.at("/spec/selector"), object) => {
            disown(cx, object, uid(&owner))
        }
        _ => Ok(()),
    }
}

fn adopt(cx: &mut Context, workload: &Value, collection: &str) -> Outcome<()> {
    cx.wait_for(Topic::Orphan);
    let orphans = cx.controllers.index.orphans(collection, namespace(workload));
    if orphans.is_empty() || is_deleting(workload) {
        return Ok(());
    }
    let selector = selector::structured(workload.at("/spec/selector"));
    let needs_ordinal = collection == PODS && workload["kind"] == "StatefulSet";
    for key in orphans {
        let is_member = key
            .name
            .rsplit_once('-')
            .is_some_and(|(set, index)| set == name(workload) && index.parse::<u32>().is_ok());
        if let Some(orphan) =
            cx.get(&key).filter(|it| (is_member || !needs_ordinal) && selector.matches_object(it))
        {
            let mut new = Value::clone(&orphan);
            new.retain(OWNERS, |it| it["uid"] != uid(workload));
            append(&mut new, OWNERS, controller_reference(workload));
            cx.update(&orphan, new)?;
        }
    }
    Ok(())
}

/// The workload's pods, after it has adopted those that it selects. By ordinal, and then by name.
pub fn claim_pods(cx: &mut Context, workload: &Value) -> Outcome<Vec<Arc<Pod>>> {
    adopt(cx, workload, PODS)?;
    Ok(cx.controllers.index.pods_of(workload))
}

/// The same for ReplicaSets and ControllerRevisions.
pub fn claim(cx: &mut Context, workload: &Value, collection: &str) -> Outcome<Vec<Arc<Value>>> {
    adopt(cx, workload, collection)?;
    let keys = cx.controllers.index.dependents_in(workload, collection);
    Ok(keys
        .iter()
        .filter_map(|key| cx.get(key))
        .filter(|it| controller_of(it)["uid"] == uid(workload))
        .collect())
}

pub fn pod_from(workload: &Value, template: &Value) -> Value {
    let metadata = json!({
        "generateName": format!("{}-", name(workload)),
        "namespace": namespace(workload),
        "ownerReferences": [controller_reference(workload)],
    });
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata});
    for field in ["/metadata/labels", "/metadata/annotations", "/metadata/finalizers", "/spec"] {
        pod.copy(field, template);
    }
    pod
}

/// Fails if the selector excludes a label that the controller adds. The workload would release the object at
/// once, and create the next.
pub fn create_dependent(cx: &mut Context, workload: &Value, object: Value) -> Outcome<Value> {
    if !selector::selects(workload.at("/spec/selector"), &object) {
        let fault = format!("Invalid value: it does not select the {} made for it", object.text("/kind"));
        return Err(Failure::invalid(workload.text("/kind"), name(workload), "spec.selector", fault));
    }
    cx.create(object)
}

/// Creates pods until one is refused, and returns why it was. The refusal also becomes an event.
pub fn create_pods(
    cx: &mut Context,
    workload: &Value,
    pods: impl IntoIterator<Item = Value>,
) -> Option<String> {
    let refusal = pods.into_iter().find_map(|pod| {
        if cx.controllers.index.pod_count() >= MAX_PODS {
            return Some(Failure::gap(format_args!("more than {MAX_PODS} pods")));
        }
        create_dependent(cx, workload, pod).err()
    })?;
    cx.retry_when_admissible();
    cx.warn(workload, "FailedCreate", &format!("Error creating: {}", refusal.message()));
    Some(refusal.message().into())
}

/// Tells which pods have been ready for the workload's `minReadySeconds`.
#[derive(Clone, Copy)]
pub struct Availability {
    /// `None` if the cluster is not even that old.
    ready_by: Option<Duration>,
}

impl Availability {
    /// The workload is synced again when the next of `pods` becomes available.
    pub fn new(cx: &mut Context, workload: &Value, pods: &[Arc<Pod>]) -> Self {
        let delay = seconds(workload.number("/spec/minReadySeconds"));
        let availability = Self { ready_by: cx.controllers.clock.now().checked_sub(delay) };
        if !delay.is_zero()
            && let Some(next) = pods
                .iter()
                .filter(|pod| pod.is_ready() && !availability.has(pod))
                .filter_map(|pod| pod.ready_since)
                .min()
        {
            cx.controllers.queue.push_at(&cx.key, next.saturating_add(delay));
        }
        availability
    }

    pub fn has(self, pod: &Pod) -> bool {
        pod.is_ready() && pod.ready_since <= self.ready_by
    }
}
