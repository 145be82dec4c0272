//! Who owns what and which pod is where, so that no sync has to search the store.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use rust_decimal::Decimal;
use serde_json::Value;

use super::{
    Key, OWNERS, PODS, REPLICA_SETS, REVISIONS, has_ended, is_deleting, is_true, job, name, placement, uid,
};
use crate::{
    model::pointer::{container_statuses, controller_of},
    testing::{json::Json, store::Change},
};

/// A pod's ordinal and its name.
type Rank = (Option<i64>, String);

/// What workloads ask of a pod. A rollout asks it of every pod at every step, so it is read from JSON once.
pub struct Pod {
    pub object: Arc<Value>,
    /// Its index in a StatefulSet or an indexed Job.
    pub ordinal: Option<i64>,
    /// Its `controller-revision-hash`.
    pub revision: String,
    pub node: String,
    pub deletion_cost: i64,
    pub ready_since: Option<Duration>,
    pub has_ended: bool,
    pub is_terminating: bool,
    pub is_crashing: bool,
    /// Whether its Job has yet to count it.
    pub is_tracked: bool,
    requests: placement::Amounts,
}

impl Pod {
    fn new(object: &Arc<Value>, ready_since: Duration) -> Self {
        let (labels, annotations) = (&object["metadata"]["labels"], &object["metadata"]["annotations"]);
        let number = |text: &Value| text.as_str()?.parse().ok();
        let ordinal = match controller_of(object).text("/kind") {
            "StatefulSet" => name(object).rsplit_once('-').and_then(|(_, ordinal)| ordinal.parse().ok()),
            _ => number(&annotations[job::INDEX]),
        };
        Self {
            object: object.clone(),
            ordinal,
            revision: labels["controller-revision-hash"].text("").into(),
            node: object.text("/spec/nodeName").into(),
            deletion_cost: number(&annotations["controller.kubernetes.io/pod-deletion-cost"]).unwrap_or(0),
            ready_since: is_true(object, "Ready").then_some(ready_since),
            has_ended: has_ended(object),
            is_terminating: is_deleting(object),
            is_crashing: container_statuses(object)
                .any(|it| it["state"]["waiting"]["reason"] == "CrashLoopBackOff"),
            is_tracked: job::is_tracked(object),
            requests: placement::requests(object),
        }
    }

    pub fn is_active(&self) -> bool {
        !self.has_ended && !self.is_terminating
    }

    pub fn is_ready(&self) -> bool {
        self.is_active() && self.ready_since.is_some()
    }

    fn rank(&self) -> Rank {
        (self.ordinal, name(&self.object).into())
    }
}

/// The pods of a node that have not ended, and the sum of their requests.
#[derive(Default)]
struct Load {
    pods: BTreeMap<Key, Arc<Pod>>,
    requests: placement::Amounts,
}

#[derive(Default)]
pub struct Index {
    /// By uid.
    keys: HashMap<String, Key>,
    /// By the owner's uid. No set is empty.
    dependents: HashMap<String, BTreeSet<Key>>,
    /// The uids of removed objects that still have dependents.
    removed: HashSet<String>,
    orphans: BTreeSet<Key>,
    pods: BTreeMap<Key, Arc<Pod>>,
    /// By the controller's uid, and then by rank.
    controlled: HashMap<String, BTreeMap<Rank, Arc<Pod>>>,
    /// By the node's name.
    loads: HashMap<String, Load>,
}

/// Whether a workload could adopt the object.
pub fn is_orphan(collection: &str, object: &Value) -> bool {
    matches!(collection, PODS | REPLICA_SETS | REVISIONS)
        && controller_of(object).is_null()
        && !is_deleting(object)
}

impl Index {
    pub fn update(&mut self, change: &Change, now: Duration) {
        let mut ready_since = None;
        if let Some(before) = &change.before {
            let key = Key::of(&change.collection, before);
            ready_since = self.remove_pod(&key).and_then(|pod| pod.ready_since);
            self.keys.remove(uid(before));
            self.orphans.remove(&key);
            let after = change.after.as_deref().map_or(&[][..], |after| after.items(OWNERS));
            for owner in before.items(OWNERS).iter().filter(|owner| !after.contains(owner)) {
                self.remove_dependent(owner.text("/uid"), &key);
            }
        }
        self.removed
            .extend(change.removed_uid().filter(|it| self.dependents.contains_key(*it)).map(Into::into));
        let Some(after) = &change.after else { return };
        let key = Key::of(&change.collection, after);
        for owner in after.items(OWNERS) {
            self.dependents.entry(owner.text("/uid").into()).or_default().insert(key.clone());
        }
        if is_orphan(&change.collection, after) {
            self.orphans.insert(key.clone());
        }
        if change.collection == PODS {
            self.add_pod(&key, Arc::new(Pod::new(after, ready_since.unwrap_or(now))));
        }
        self.keys.insert(uid(after).into(), key);
    }

    pub fn key(&self, uid: &str) -> Option<&Key> {
        self.keys.get(uid)
    }

    pub fn was_removed(&self, uid: &str) -> bool {
        self.removed.contains(uid)
    }

    pub fn dependents(&self, uid: &str) -> impl Iterator<Item = &Key> + use<'_> {
        self.dependents.get(uid).into_iter().flatten()
    }

    /// The owner's dependents in one collection of its namespace.
    pub fn dependents_in(&self, owner: &Value, collection: &str) -> Vec<Key> {
        let all = self.dependents.get(uid(owner));
        all.map(|all| keys_in(all, collection, super::namespace(owner))).unwrap_or_default()
    }

    pub fn orphans(&self, collection: &str, namespace: &str) -> Vec<Key> {
        keys_in(&self.orphans, collection, namespace)
    }

    pub fn pod_count(&self) -> usize {
        self.pods.len()
    }

    pub fn all_pods(&self) -> impl Iterator<Item = &Arc<Pod>> {
        self.pods.values()
    }

    pub fn pods_in<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a Arc<Pod>> {
        let from_here = self.pods.range(Key::new(PODS, namespace, "")..);
        from_here.take_while(move |(key, _)| key.namespace == namespace).map(|(_, pod)| pod)
    }

    /// By ordinal, and then by name.
    pub fn pods_of(&self, controller: &Value) -> Vec<Arc<Pod>> {
        self.controlled.get(uid(controller)).map(|pods| pods.values().cloned().collect()).unwrap_or_default()
    }

    pub fn has_live_pods(&self, controller: &Value) -> bool {
        self.controlled.get(uid(controller)).is_some_and(|pods| pods.values().any(|pod| !pod.has_ended))
    }

    /// Those that have not ended.
    pub fn pods_on(&self, node: &str) -> impl Iterator<Item = &Arc<Pod>> + use<'_> {
        self.loads.get(node).into_iter().flat_map(|load| load.pods.values())
    }

    pub fn requested(&self, node: &str, resource: &str) -> Decimal {
        self.loads.get(node).and_then(|load| load.requests.get(resource)).copied().unwrap_or_default()
    }

    fn remove_dependent(&mut self, owner: &str, key: &Key) {
        let Some(dependents) = self.dependents.get_mut(owner) else { return };
        dependents.remove(key);
        if dependents.is_empty() {
            self.dependents.remove(owner);
            self.removed.remove(owner);
        }
    }

    fn add_pod(&mut self, key: &Key, pod: Arc<Pod>) {
        if let Some(controller) = controller_of(&pod.object)["uid"].as_str() {
            self.controlled.entry(controller.into()).or_default().insert(pod.rank(), pod.clone());
        }
        if !pod.node.is_empty() && !pod.has_ended {
            let load = self.loads.entry(pod.node.clone()).or_default();
            load.pods.insert(key.clone(), pod.clone());
            placement::combine(&mut load.requests, &pod.requests, Decimal::saturating_add);
        }
        self.pods.insert(key.clone(), pod);
    }

    fn remove_pod(&mut self, key: &Key) -> Option<Arc<Pod>> {
        let pod = self.pods.remove(key)?;
        let controller = controller_of(&pod.object).text("/uid");
        if let Some(siblings) = self.controlled.get_mut(controller) {
            siblings.remove(&pod.rank());
            if siblings.is_empty() {
                self.controlled.remove(controller);
            }
        }
        if let Some(load) = self.loads.get_mut(&pod.node)
            && load.pods.remove(key).is_some()
        {
            placement::combine(&mut load.requests, &pod.requests, Decimal::saturating_sub);
        }
        Some(pod)
    }
}

fn keys_in(keys: &BTreeSet<Key>, collection: &str, namespace: &str) -> Vec<Key> {
    let from_here = keys.range(Key::new(collection, namespace, "")..);
    from_here.take_while(|key| key.collection == collection && key.namespace == namespace).cloned().collect()
}
