//! The Deployment controller: its ReplicaSets and their revisions.

mod sizes;
mod status;

use std::sync::Arc;

use serde_json::{Value, json};

use super::{
    Context, REPLICA_SETS, Topic, is_deleting, name, namespace,
    workload::{
        check_template, claim, controller_reference, count, create_dependent, replicas, revision_name,
        template_hash,
    },
};
use crate::{
    testing::{
        failure::Outcome,
        json::{Json, entries, fields},
    },
    utils::LAST_APPLIED,
};
use sizes::{Size, Strategy};

const PREFIX: &str = "deployment.kubernetes.io/";
const REVISION: &str = "/metadata/annotations/deployment.kubernetes.io~1revision";
const HISTORY: &str = "/metadata/annotations/deployment.kubernetes.io~1revision-history";
const DESIRED: &str = "/metadata/annotations/deployment.kubernetes.io~1desired-replicas";
const MAXIMUM: &str = "/metadata/annotations/deployment.kubernetes.io~1max-replicas";
const HASH: &str = "/metadata/labels/pod-template-hash";
const LAST_REVISION: i64 = u32::MAX as i64;

pub fn sync(cx: &mut Context, deployment: &Value) -> Outcome<()> {
    check_template(deployment)?;
    let mut old = claim(cx, deployment, REPLICA_SETS)?;
    old.sort_by_key(|set| annotated(set, REVISION));
    let current = old.iter().position(|set| has_template(set, deployment)).map(|index| old.remove(index));
    let mut report = deployment.clone();
    if is_deleting(deployment) {
        status::set(cx, &mut report, current.as_deref(), &old);
        return cx.update_status(deployment, report);
    }

    let strategy = Strategy::of(deployment);
    let old_sizes: Vec<_> = old.iter().map(|set| size(cx, set)).collect();
    let (old_sizes, new_size) = strategy.next(old_sizes, current.as_ref().map(|set| size(cx, set)));
    for (set, size) in old.iter_mut().zip(old_sizes) {
        *set = cx.update(set, resized(Value::clone(set), size, &strategy))?.into();
    }
    let revision = old.last().map_or(0, |set| annotated(set, REVISION)).min(LAST_REVISION - 1) + 1;
    let finish = |set, size| resized(promoted(set, deployment, revision), size, &strategy);
    let current = match (current, new_size) {
        (Some(set), Some(size)) => Some(cx.update(&set, finish(Value::clone(&set), size))?),
        (None, Some(size)) => create(cx, &mut report, finish(replica_set(deployment), size))?,
        (_, None) => None,
    };
    status::set(cx, &mut report, current.as_ref(), &old);
    if status::is_complete(&report) || strategy.is_paused {
        prune(cx, deployment, &old)?;
    }
    cx.update_status(deployment, report)
}

/// `None` if it could not be made, which `report` then says.
fn create(cx: &mut Context, report: &mut Value, set: Value) -> Outcome<Option<Value>> {
    if cx.neighbor(REPLICA_SETS, name(&set)).is_some() {
        report.set("/status/collisionCount", count(report, "/status/collisionCount", 0) + 1);
        return Ok(None);
    }
    create_dependent(cx, report, set).map(Some).or_else(|refusal| {
        let message = format!("Failed to create new replica set: {}", refusal.message());
        cx.warn(report, status::CREATE_ERROR, &message);
        cx.retry_when_admissible();
        status::set_progress(report, "False", status::CREATE_ERROR, &message);
        Ok(None)
    })
}

/// Zero if the annotation is absent or no number.
fn annotated(set: &Value, annotation: &str) -> i64 {
    set.text(annotation).parse::<u32>().map_or(0, Into::into)
}

/// The hash also matches a copy that admission has given other defaults than the original has.
fn has_template(set: &Value, deployment: &Value) -> bool {
    let bare = |workload: &Value| {
        let mut template = workload.at("/spec/template").clone();
        template.remove(HASH);
        template
    };
    bare(set) == bare(deployment) || set.text(HASH) == template_hash(deployment)
}

fn size(cx: &mut Context, set: &Value) -> Size {
    let (wanted, has_pods) = (replicas(set), cx.controllers.index.has_live_pods(set));
    // The set's status leaves out terminating pods, so it does not change when they go.
    if wanted == 0 && has_pods {
        cx.wait_for(Topic::Room);
    }
    Size {
        wanted,
        // The status may not have caught up with a cut.
        available: count(set, "/status/availableReplicas", 0).min(wanted),
        has_pods,
        old_maximum: annotated(set, MAXIMUM),
        sized_for: set.has(DESIRED).then(|| annotated(set, DESIRED)),
    }
}

fn resized(mut set: Value, size: i64, strategy: &Strategy) -> Value {
    if size > 0 || size != replicas(&set) || !set.has(DESIRED) {
        set.set("/spec/replicas", size);
        set.set(DESIRED, strategy.replicas.to_string());
        set.set(MAXIMUM, strategy.maximum().to_string());
    }
    set
}

/// The set as the Deployment's newest revision.
fn promoted(mut set: Value, deployment: &Value, revision: i64) -> Value {
    let own = annotated(&set, REVISION);
    if own < revision {
        if own > 0 {
            let history = format!("{},{own}", set.text(HISTORY));
            set.set(HISTORY, history.trim_start_matches(','));
        }
        set.set(REVISION, revision.to_string());
    }
    for (key, value) in entries(deployment.at("/metadata/annotations")) {
        if !key.starts_with(PREFIX) && key != LAST_APPLIED {
            fields(&mut set["metadata"]["annotations"]).insert(key.clone(), value.clone());
        }
    }
    if set.number("/spec/minReadySeconds") != deployment.number("/spec/minReadySeconds") {
        set.copy("/spec/minReadySeconds", deployment);
    }
    set
}

fn replica_set(deployment: &Value) -> Value {
    let (hash, mut template) = (template_hash(deployment), deployment.at("/spec/template").clone());
    template.set(HASH, hash.as_str());
    let mut set = json!({
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "metadata": {
            "name": revision_name(deployment, &hash),
            "namespace": namespace(deployment),
            "labels": template["metadata"]["labels"],
            "ownerReferences": [controller_reference(deployment)],
        },
        "spec": {"selector": deployment["spec"]["selector"], "template": template},
    });
    set.set("/spec/selector/matchLabels/pod-template-hash", hash);
    set
}

/// Deletes the empty ones among the sets beyond the history limit.
fn prune(cx: &mut Context, deployment: &Value, old: &[Arc<Value>]) -> Outcome<()> {
    let limit = count(deployment, "/spec/revisionHistoryLimit", 10).try_into().unwrap_or(usize::MAX);
    let beyond = old.iter().rev().filter(|set| !is_deleting(set)).skip(limit);
    beyond
        .filter(|set| replicas(set) == 0 && set.number("/status/replicas") == 0)
        .try_for_each(|set| cx.delete(set))
}
