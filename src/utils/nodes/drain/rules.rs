//! Which pods leave, which stay, and which forbid the drain.

use std::collections::BTreeMap;

use chrono::Utc;

use super::{Drain, DrainEvent, Options, Progress, label};
use crate::{
    Result,
    api::AppsV1Api,
    model::{V1ObjectMeta, V1OwnerReference, V1Pod, split_api_version},
};

pub(super) const OVERDUE: &str = "it should have been gone long ago";

enum Verdict {
    Leaves,
    Stays(&'static str),
    /// What sort of pod it is, and which option lets it pass.
    Forbids(&'static str),
}

/// The pods to evict, unless any forbids the drain.
#[inline]
pub(super) fn select(drain: &Drain, pods: Vec<V1Pod>, progress: Progress) -> Result<Vec<V1Pod>> {
    let (mut leaving, mut obstacles) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for pod in pods {
        match judge(drain, &pod)? {
            Verdict::Leaves => leaving.push(pod),
            Verdict::Stays(reason) => progress(DrainEvent::Skipped(&pod, reason)),
            Verdict::Forbids(sort) => obstacles.entry(sort).or_default().push(label(&pod)),
        }
    }
    if obstacles.is_empty() {
        return Ok(leaving);
    }
    let lists: Vec<_> = obstacles.iter().map(|(sort, pods)| format!("{sort}: {}", pods.join(", "))).collect();
    Err(drain.refusal(format_args!("{}; nothing was evicted", lists.join("; "))))
}

/// The first rule that applies decides, and the order is kubectl's.
fn judge(Drain { client, options, .. }: &Drain, pod: &V1Pod) -> Result<Verdict> {
    let metadata = pod.metadata();
    if is_overdue(options, metadata) {
        return Ok(Verdict::Stays(OVERDUE));
    }
    let is_finished = matches!(pod.status().phase(), "Succeeded" | "Failed");
    let controller = metadata.owner_references().iter().find(|owner| owner.controller() == Some(true));
    if let Some(owner) = controller.filter(|owner| is_daemon_set(owner) && !is_finished) {
        let read = AppsV1Api::new(client).read_namespaced_daemon_set(owner.name(), metadata.namespace());
        match (read.call_as::<serde::de::IgnoredAny>(), options.ignore_daemonsets) {
            (Ok(_), true) => return Ok(Verdict::Stays("a DaemonSet manages it")),
            (Ok(_), false) => return Ok(Verdict::Forbids("pods of a DaemonSet (set `ignore_daemonsets`)")),
            (Err(error), _) if !error.is_not_found() => return Err(error),
            _ if !options.force => return Ok(Verdict::Forbids("pods whose DaemonSet is gone (set `force`)")),
            _ => {}
        }
    }
    let has_local_data = pod.spec().volumes().iter().any(|volume| volume.empty_dir.is_some());
    Ok(if metadata.annotations().contains_key("kubernetes.io/config.mirror") {
        Verdict::Stays("it mirrors a static pod")
    } else if is_finished {
        Verdict::Leaves
    } else if has_local_data && !options.delete_emptydir_data {
        Verdict::Forbids("pods with an emptyDir (set `delete_emptydir_data`)")
    } else if controller.is_none() && !options.force {
        Verdict::Forbids("pods without a controller (set `force`)")
    } else {
        Verdict::Leaves
    })
}

/// Other groups have kinds of this name too.
fn is_daemon_set(owner: &V1OwnerReference) -> bool {
    let group = split_api_version(owner.api_version()).0;
    owner.kind() == "DaemonSet" && matches!(group, "apps" | "extensions" | "")
}

pub(super) fn is_overdue(options: &Options, metadata: &V1ObjectMeta) -> bool {
    let overdue_by = metadata.deletion_timestamp().and_then(|due| (Utc::now() - due).to_std().ok());
    overdue_by.zip(options.skip_wait_for_delete_timeout).is_some_and(|(overdue_by, limit)| overdue_by > limit)
}
