//! The DaemonSet controller.

use std::{collections::BTreeMap, sync::Arc};

use serde_json::{Value, json};

use super::{
    Context, NODES,
    conditions::{set_counts, set_observed_generation},
    index::Pod,
    is_deleting, name,
    node::{NOT_READY, UNREACHABLE, UNSCHEDULABLE},
    placement::{REQUIRED_NODES, selects, untolerated},
    revisions::History,
    workload::{Availability, Round, check_template, claim_pods, create_pods, how_many, pod_from, portion},
};
use crate::testing::{failure::Outcome, json::Json};

const HASH: &str = "/metadata/labels/controller-revision-hash";
const TOLERATIONS: &str = "/spec/tolerations";

/// The taints that every DaemonSet's pods tolerate.
const TOLERATED: [(&str, &str); 6] = [
    (NOT_READY, "NoExecute"),
    (UNREACHABLE, "NoExecute"),
    ("node.kubernetes.io/disk-pressure", "NoSchedule"),
    ("node.kubernetes.io/memory-pressure", "NoSchedule"),
    ("node.kubernetes.io/pid-pressure", "NoSchedule"),
    (UNSCHEDULABLE, "NoSchedule"),
];

/// A node, and the set's pods that are on it or meant for it.
#[derive(Default)]
struct Place {
    wants_pod: bool,
    may_keep_pod: bool,
    /// Those that have not ended and are not being deleted, the outdated ones first.
    pods: Vec<Arc<Pod>>,
    has_leaving_pod: bool,
}

pub fn sync(cx: &mut Context, set: &Value) -> Outcome<()> {
    check_template(set)?;
    let Some(history) = History::record(cx, set, "controller-revision-hash")? else { return Ok(()) };
    cx.watch(NODES);
    let (hash, pods) = (history.latest.text(HASH), claim_pods(cx, set)?);
    let (model, availability) = (model_pod(set, hash), Availability::new(cx, set, &pods));
    let places = places(cx, &model, &pods);
    if !is_deleting(set) {
        let (nodes, mut doomed) = plan(set, &places, hash, availability);
        doomed.extend(pods.iter().filter(|pod| pod.has_ended && !pod.is_terminating));
        doomed.into_iter().try_for_each(|pod| cx.delete(&pod.object))?;
        create_pods(cx, set, nodes.into_iter().map(|node| pod_for(&model, node)));
    }
    history.prune(cx, set, |revision| pods.iter().any(|pod| pod.revision == revision.text(HASH)))?;

    let wanted = || places.values().filter(|place| place.wants_pod);
    let with = |test: &dyn Fn(&Pod) -> bool| {
        how_many(wanted().filter(|it| it.pods.first().is_some_and(|pod| test(pod))))
    };
    let (mut new, available) = (set.clone(), with(&|pod| availability.has(pod)));
    set_counts(
        &mut new,
        &[
            ("desiredNumberScheduled", how_many(wanted())),
            ("currentNumberScheduled", with(&|_| true)),
            ("updatedNumberScheduled", with(&|pod| pod.revision == hash)),
            ("numberReady", with(&Pod::is_ready)),
            ("numberAvailable", available),
            ("numberUnavailable", how_many(wanted()) - available),
            (
                "numberMisscheduled",
                how_many(places.values().filter(|it| !it.wants_pod && !it.pods.is_empty())),
            ),
        ],
    );
    set_observed_generation(&mut new);
    cx.update_status(set, new)
}

/// By the node's name.
fn places(cx: &Context, model: &Value, pods: &[Arc<Pod>]) -> BTreeMap<String, Place> {
    let mut places = BTreeMap::<String, Place>::new();
    for node in cx.store.objects(NODES) {
        let is_selected = selects(model, node) && ["", name(node)].contains(&model.text("/spec/nodeName"));
        let (taints, place) = (untolerated(model, node), places.entry(name(node).into()).or_default());
        place.wants_pod = is_selected && taints.is_empty();
        place.may_keep_pod = is_selected && taints.iter().all(|taint| taint["effect"] != "NoExecute");
    }
    for pod in pods {
        let target = pod.object.at(REQUIRED_NODES).text("/0/matchFields/0/values/0");
        let place = places.entry(if pod.node.is_empty() { target } else { &pod.node }.into()).or_default();
        match pod.is_active() {
            true if pod.revision == model.text(HASH) => place.pods.push(pod.clone()),
            true => place.pods.insert(0, pod.clone()),
            false => place.has_leaving_pod = true,
        }
    }
    places
}

/// The nodes that get a pod now, and the pods to delete.
fn plan<'a>(
    set: &Value,
    places: &'a BTreeMap<String, Place>,
    hash: &str,
    availability: Availability,
) -> (Vec<&'a str>, Vec<&'a Arc<Pod>>) {
    let (strategy, wanted) = (set.at("/spec/updateStrategy"), || places.values().filter(|it| it.wants_pod));
    let limit = |field: &str| portion(&strategy["rollingUpdate"][field], how_many(wanted()), Round::Up);
    let (is_rolling, surge) = (strategy["type"] != "OnDelete", limit("maxSurge").unwrap_or(0));
    // How many more nodes may be in the middle of their update.
    let mut allowance = match surge {
        0 => {
            let lacking = wanted().filter(|it| !it.pods.iter().any(|pod| availability.has(pod)));
            limit("maxUnavailable").unwrap_or(1).max(1) - how_many(lacking)
        }
        _ => surge - how_many(wanted().filter(|it| it.pods.len() > 1)),
    };
    let (mut nodes, mut doomed) = (Vec::new(), Vec::new());
    for (node, place) in places {
        match place.pods.as_slice() {
            pods if !place.may_keep_pod => doomed.extend(pods),
            [] if place.wants_pod && !place.has_leaving_pod => nodes.push(node.as_str()),
            [old] if is_rolling && place.wants_pod && old.revision != hash => {
                // Replacing a pod that is not available costs nothing.
                let cost = i64::from(availability.has(old));
                if cost == 0 || allowance > 0 {
                    allowance -= cost;
                    if surge > 0 { nodes.push(node.as_str()) } else { doomed.push(old) }
                }
            }
            [old, new] if surge > 0 && old.revision != hash && new.revision == hash => {
                doomed.extend(availability.has(new).then_some(old));
            }
            pods => {
                let kept = pods.iter().rposition(|pod| availability.has(pod)).unwrap_or(0);
                doomed.extend(pods.iter().enumerate().filter(|(index, _)| *index != kept).map(|it| it.1));
            }
        }
    }
    (nodes, doomed)
}

/// The set's pod, for no node yet.
fn model_pod(set: &Value, hash: &str) -> Value {
    let mut pod = pod_from(set, set.at("/spec/template"));
    pod.set(HASH, hash);
    let generation = &set["metadata"]["annotations"]["deprecated.daemonset.template.generation"];
    pod.set("/metadata/labels/pod-template-generation", generation.clone());
    let added = TOLERATED.map(|(key, effect)| json!({"key": key, "operator": "Exists", "effect": effect}));
    pod.retain(TOLERATIONS, |own| !added.contains(own));
    pod.set(TOLERATIONS, [pod.items(TOLERATIONS), &added].concat());
    pod
}

fn pod_for(model: &Value, node: &str) -> Value {
    let mut pod = model.clone();
    pod.set(
        REQUIRED_NODES,
        json!([{"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}]),
    );
    pod
}
