//! The scheduler: of the nodes that a pod fits on, it takes the one with the fewest pods.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    CLAIMS, Context, NODES, PODS, Topic,
    conditions::Condition,
    context::{SCHEDULER, identity},
    has_ended, is_deleting, kubelet, name, namespace, node, placement,
};
use crate::testing::{failure::Outcome, json::Json, selector};

const POD_AFFINITY: &str = "/spec/affinity/podAffinity/requiredDuringSchedulingIgnoredDuringExecution";
const POD_ANTI_AFFINITY: &str =
    "/spec/affinity/podAntiAffinity/requiredDuringSchedulingIgnoredDuringExecution";

pub fn sync(cx: &mut Context, pod: &Value) -> Outcome<()> {
    let is_ours = matches!(pod.text("/spec/schedulerName"), "" | "default-scheduler");
    if !is_ours || has_ended(pod) || is_deleting(pod) {
        return Ok(());
    }
    cx.manager = SCHEDULER;
    if !pod.items("/spec/schedulingGates").is_empty() {
        return leave_pending(
            cx,
            pod,
            "SchedulingGated",
            "Scheduling is blocked due to non-empty scheduling gates",
        );
    }
    match choose(cx, pod) {
        Ok(node) => {
            let binding = json!({"metadata": {"name": name(pod)}, "target": {"name": node}});
            cx.write(identity(pod), "binding", |operation, _| operation.bind(binding))?;
            cx.current().map_or(Ok(()), |pod| kubelet::sync(cx, &pod))
        }
        Err(why) => {
            cx.wait_for(Topic::Room);
            [NODES, CLAIMS].iter().for_each(|collection| cx.watch(collection));
            if pod.has(POD_AFFINITY) {
                cx.watch(PODS);
            }
            let message = match cx.store.objects(NODES).count() {
                0 => "no nodes available to schedule pods".into(),
                count => format!("0/{count} nodes are available: {why}."),
            };
            cx.warn(pod, "FailedScheduling", &message);
            leave_pending(cx, pod, "Unschedulable", &message)
        }
    }
}

fn leave_pending(cx: &mut Context, pod: &Value, reason: &str, message: &str) -> Outcome<()> {
    let mut new = pod.clone();
    Condition::new("PodScheduled", false, reason, message).set_observed(&mut new);
    cx.update_status(pod, new)
}

/// The name of a node, or why there is none.
fn choose(cx: &Context, pod: &Value) -> Result<String, String> {
    for volume in pod.items("/spec/volumes") {
        let Some(claim) = volume["persistentVolumeClaim"]["claimName"].as_str() else { continue };
        match cx.neighbor(CLAIMS, claim) {
            None => return Err(format!("persistentvolumeclaim {claim:?} not found")),
            Some(claim) if claim["status"]["phase"] == "Bound" => {}
            Some(_) => return Err("pod has unbound immediate PersistentVolumeClaims".into()),
        }
    }
    let (mut fitting, mut obstacles) = (Vec::new(), BTreeMap::<_, usize>::new());
    for node in cx.store.objects(NODES) {
        match obstacle(cx, pod, node) {
            Some(obstacle) => *obstacles.entry(obstacle).or_default() += 1,
            None => fitting.push(name(node)),
        }
    }
    let emptiest = fitting.into_iter().min_by_key(|node| cx.controllers.index.requested(node, "pods"));
    emptiest.map(Into::into).ok_or_else(|| {
        obstacles.iter().map(|(obstacle, count)| format!("{count} {obstacle}")).collect::<Vec<_>>().join(", ")
    })
}

fn obstacle(cx: &Context, pod: &Value, node: &Value) -> Option<String> {
    let taints = placement::untolerated(pod, node);
    let lacks_topology = |constraint: &Value| {
        constraint["whenUnsatisfiable"] == "DoNotSchedule" && domain(node, constraint).is_null()
    };
    let obstacle = if taints.iter().any(|taint| taint["key"] == node::UNSCHEDULABLE) {
        "were unschedulable"
    } else if let Some(taint) = taints.first() {
        return Some(format!(
            "node(s) had untolerated taint {{{}: {}}}",
            taint.text("/key"),
            taint.text("/value")
        ));
    } else if !placement::selects(pod, node) {
        "didn't match Pod's node affinity/selector"
    } else if let Some(resource) = lacking_resource(cx, pod, node) {
        return Some(if resource == "pods" {
            "Too many pods".into()
        } else {
            format!("Insufficient {resource}")
        });
    } else if pod.items("/spec/topologySpreadConstraints").iter().any(lacks_topology) {
        "didn't match pod topology spread constraints (missing required label)"
    } else if !pod.items(POD_AFFINITY).iter().all(|term| attracts(cx, pod, term, node)) {
        "didn't match pod affinity rules"
    } else if pod.items(POD_ANTI_AFFINITY).iter().any(|term| has_match(cx, pod, term, Some(node))) {
        "didn't match pod anti-affinity rules"
    } else {
        return None;
    };
    Some(format!("node(s) {obstacle}"))
}

fn lacking_resource(cx: &Context, pod: &Value, node: &Value) -> Option<String> {
    let allocatable = placement::amounts(node.at("/status/allocatable"));
    let lacking = placement::requests(pod).into_iter().find(|(resource, amount)| {
        // A node that a test wrote may leave out what every real one has.
        let is_standard = matches!(resource.as_str(), "cpu" | "memory" | "ephemeral-storage" | "pods");
        let needed = cx.controllers.index.requested(name(node), resource).saturating_add(*amount);
        !amount.is_zero() && allocatable.get(resource).map_or(!is_standard, |room| needed > *room)
    });
    lacking.map(|(resource, _)| resource)
}

fn domain<'a>(node: &'a Value, term: &Value) -> &'a Value {
    &node["metadata"]["labels"][term.text("/topologyKey")]
}

/// The first of a group of pods that attract each other may go anywhere.
fn attracts(cx: &Context, pod: &Value, term: &Value, node: &Value) -> bool {
    let is_first = || selector::selects(&term["labelSelector"], pod) && !has_match(cx, pod, term, None);
    !domain(node, term).is_null() && (has_match(cx, pod, term, Some(node)) || is_first())
}

/// Whether a pod that the term selects is in the same domain as `near`, or else on any node.
fn has_match(cx: &Context, pod: &Value, term: &Value, near: Option<&Value>) -> bool {
    let (labels, listed) = (selector::structured(&term["labelSelector"]), term.items("/namespaces"));
    let covers = |other: &str| match term.at("/namespaceSelector") {
        _ if listed.iter().any(|it| it == other) => true,
        Value::Null => listed.is_empty() && other == namespace(pod),
        spaces => cx.store.get(super::NAMESPACES, "", other).is_some_and(|it| selector::selects(spaces, &it)),
    };
    let is_near = |node: &Value| {
        near.is_none_or(|near| !domain(near, term).is_null() && domain(near, term) == domain(node, term))
    };
    let nodes = cx.store.objects(NODES).filter(|node| is_near(node));
    let mut others = nodes.flat_map(|node| cx.controllers.index.pods_on(name(node)));
    others.any(|other| labels.matches_object(&other.object) && covers(namespace(&other.object)))
}
