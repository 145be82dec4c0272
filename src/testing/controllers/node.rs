//! Nodes. Each one has a pretended kubelet, unless a test says that it is not ready.

use serde_json::{Value, json};

use super::{Context, conditions::Condition, context::KUBELET, is_true, name, workload::MAX_PODS};
use crate::{
    model::pointer::condition_of,
    testing::{failure::Outcome, json::Json},
};

pub const ADDRESS: &str = "192.0.2.1";
pub const NOT_READY: &str = "node.kubernetes.io/not-ready";
pub const UNREACHABLE: &str = "node.kubernetes.io/unreachable";
pub const UNSCHEDULABLE: &str = "node.kubernetes.io/unschedulable";

const TAINTS: &str = "/spec/taints";

/// Registered already, so that a test sees it whole from its first request.
pub fn first_node() -> Value {
    registered(&json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "fake-node"}}))
}

pub fn sync(cx: &mut Context, node: &Value) -> Outcome<()> {
    if condition_of(node, "Ready").is_null() {
        cx.manager = KUBELET;
        return cx.update_status(node, registered(node));
    }
    let mut new = node.clone();
    new.set_items(TAINTS, taints(node));
    cx.update(node, new).map(drop)
}

/// With what its kubelet reports, where the node does not say otherwise.
fn registered(node: &Value) -> Value {
    let mut node = node.clone();
    let room =
        json!({"cpu": "512", "ephemeral-storage": "64Ti", "memory": "4Ti", "pods": MAX_PODS.to_string()});
    let given = ["/status/allocatable", "/status/capacity"].into_iter().find(|field| node.has(field));
    let room = given.map_or(room, |field| node.at(field).clone());
    let addresses =
        json!([{"type": "InternalIP", "address": ADDRESS}, {"type": "Hostname", "address": name(&node)}]);
    for (field, value) in [
        ("/metadata/labels/kubernetes.io~1arch", "amd64".into()),
        ("/metadata/labels/kubernetes.io~1hostname", name(&node).chars().take(63).collect::<String>().into()),
        ("/metadata/labels/kubernetes.io~1os", "linux".into()),
        ("/status/addresses", addresses),
        ("/status/allocatable", room.clone()),
        ("/status/capacity", room),
    ] {
        if !node.has(field) {
            node.set(field, value);
        }
    }
    Condition::new("Ready", true, "KubeletReady", "kubelet is posting ready status")
        .set_stamped(&mut node, "/lastHeartbeatTime");
    node
}

/// One that has not registered yet is about to.
pub fn is_ready(node: &Value) -> bool {
    is_true(node, "Ready") || condition_of(node, "Ready").is_null()
}

/// The node's own, and those that stand for its state.
pub fn taints(node: &Value) -> Vec<Value> {
    let (mut taints, ready) = (node.items(TAINTS).to_vec(), condition_of(node, "Ready").text("/status"));
    for (key, holds) in [
        (UNSCHEDULABLE, node["spec"]["unschedulable"] == true),
        (NOT_READY, ready == "False"),
        (UNREACHABLE, ready == "Unknown"),
    ] {
        let is_it = |taint: &Value| taint["key"] == key && taint["effect"] == "NoSchedule";
        if !holds {
            taints.retain(|taint| !is_it(taint));
        } else if !taints.iter().any(is_it) {
            taints.push(json!({"key": key, "effect": "NoSchedule"}));
        }
    }
    taints
}
