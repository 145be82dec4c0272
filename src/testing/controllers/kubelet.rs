//! The pretended kubelet. It runs nothing, and reports what the pod's images are said to do.

mod container;
mod logs;
mod references;

use std::{collections::HashSet, net::Ipv4Addr};

use serde_json::{Value, json};

pub use logs::Logs;

use super::{
    Context, NODES,
    clock::seconds,
    conditions::{Condition, set_observed_generation},
    context::KUBELET,
    has_ended, is_deleting, is_true, name, node, uid,
};
use crate::{
    model::pointer::container_statuses,
    testing::{
        failure::{Failure, Outcome},
        json::{Json, now},
    },
};
use container::{Container, Role};

const INIT_STATUSES: &str = "/status/initContainerStatuses";
const STATUSES: &str = "/status/containerStatuses";

pub fn sync(cx: &mut Context, pod: &Value) -> Outcome<()> {
    let is_stranded = cx.controllers.queue.stranded.remove(uid(pod));
    let delete_now = |cx: &mut Context| cx.delete_with(pod, &json!({"gracePeriodSeconds": 0}));
    match cx.store.get(NODES, "", pod.text("/spec/nodeName")) {
        None if is_stranded || is_deleting(pod) => return delete_now(cx),
        Some(node) if node::is_ready(&node) => {}
        _ => {
            cx.watch(NODES);
            return Ok(());
        }
    }
    cx.manager = KUBELET;
    if has_ended(pod) {
        return if pod.number("/metadata/deletionGracePeriodSeconds") > 0 { delete_now(cx) } else { Ok(()) };
    }
    if !is_deleting(pod) {
        check_names(pod)?;
    }
    let mut new = pod.clone();
    let deadline = pod["spec"]["activeDeadlineSeconds"].as_i64();
    let phase = if is_deleting(pod) {
        "Failed"
    } else if deadline.is_some_and(|deadline| cx.has_passed(pod, "started", seconds(deadline))) {
        new.set("/status/reason", "DeadlineExceeded");
        new.set("/status/message", "Pod was active on the node longer than the specified deadline");
        "Failed"
    } else {
        run(cx, pod, &mut new)
    };
    new.set("/status/phase", phase);
    if has_ended(&new) {
        for list in [INIT_STATUSES, STATUSES] {
            new.set_items(list, new.items(list).iter().map(container::stopped).collect());
        }
    }
    set_conditions(&mut new);
    set_observed_generation(&mut new);
    cx.update_status(pod, new)
}

/// Only a fake without admission stores a pod whose containers would share one status.
fn check_names(pod: &Value) -> Outcome<()> {
    let mut names = HashSet::new();
    let mut containers = pod.items("/spec/initContainers").iter().chain(pod.items("/spec/containers"));
    match containers.find(|container| !names.insert(container.text("/name"))) {
        Some(twin) => {
            let fault = format!("Duplicate value: {:?}", twin.text("/name"));
            Err(Failure::invalid("Pod", name(pod), "spec.containers", fault))
        }
        None => Ok(()),
    }
}

/// Takes the containers as far as they go, and returns the pod's phase.
fn run(cx: &mut Context, pod: &Value, new: &mut Value) -> &'static str {
    let is_mounted = pod.has("/status/podIP") || references::mount(cx, pod);
    admit(cx, new, is_mounted);
    let init = pod.items("/spec/initContainers");
    let waiting = if init.is_empty() { "ContainerCreating" } else { "PodInitializing" };
    let mut may_start = is_mounted;
    for (list, specs) in [(INIT_STATUSES, init), (STATUSES, pod.items("/spec/containers"))] {
        let mut statuses = Vec::new();
        for spec in specs {
            let role = match list {
                STATUSES => Role::Main,
                _ if spec["restartPolicy"] == "Always" => Role::Sidecar,
                _ => Role::Init,
            };
            let container = Container::new(pod, spec, role);
            let status = if may_start { container.run(cx) } else { container.hold(waiting) };
            may_start &= role == Role::Main || is_initialized(spec, &status);
            statuses.push(status);
        }
        new.set_items(list, statuses);
    }

    let has_failed = |status: &Value| status.at("/state/terminated").number("/exitCode") != 0;
    let has_not_run = |status: &Value| status.has("/state/waiting") && !status.has("/lastState/terminated");
    let main = new.items(STATUSES);
    if new.items(INIT_STATUSES).iter().any(has_failed) {
        "Failed"
    } else if main.iter().any(has_not_run) {
        "Pending"
    } else if main.is_empty() || !main.iter().all(|status| status.has("/state/terminated")) {
        "Running"
    } else if main.iter().any(has_failed) {
        "Failed"
    } else {
        "Succeeded"
    }
}

/// Fills in what stays the same for the pod's life.
fn admit(cx: &mut Context, pod: &mut Value, has_network: bool) {
    if !pod.has("/status/startTime") {
        pod.set("/status/startTime", now());
        pod.set("/status/hostIP", node::ADDRESS);
        pod.set("/status/hostIPs", json!([{"ip": node::ADDRESS}]));
    }
    if has_network && !pod.has("/status/podIP") {
        cx.controllers.addresses = cx.controllers.addresses.wrapping_add(1);
        let [high, low] = cx.controllers.addresses.to_be_bytes();
        let own = Ipv4Addr::new(10, 244, high, low).to_string();
        let address = if pod["spec"]["hostNetwork"] == true { node::ADDRESS } else { &own };
        pod.set("/status/podIP", address);
        pod.set("/status/podIPs", json!([{"ip": address}]));
    }
}

/// Whether an init container lets the next one start. A sidecar does from its first start on.
fn is_initialized(spec: &Value, status: &Value) -> bool {
    match spec.text("/restartPolicy") {
        "Always" => !status.has("/state/waiting") || status.has("/lastState/terminated"),
        _ => status["state"]["terminated"]["exitCode"] == 0,
    }
}

fn set_conditions(pod: &mut Value) {
    let names = |statuses: &mut dyn Iterator<Item = &Value>| {
        statuses.map(|status| status.text("/name")).collect::<Vec<_>>().join(" ")
    };
    let init = pod.items("/spec/initContainers").iter().zip(pod.items(INIT_STATUSES));
    let incomplete = names(&mut init.filter(|(spec, status)| !is_initialized(spec, status)).map(|it| it.1));
    let unready = names(&mut container_statuses(pod).filter(|status| status["ready"] != true));
    let gates = pod.items("/spec/readinessGates").iter().map(|gate| gate.text("/conditionType"));
    let closed = gates.filter(|gate| !is_true(pod, gate)).collect::<Vec<_>>().join(" ");

    let unless_none = |reason, what: &str, names: String| {
        (!names.is_empty()).then(|| (reason, format!("{what}: [{names}]")))
    };
    let containers = match pod.text("/status/phase") {
        "Succeeded" => Some(("PodCompleted", String::new())),
        "Failed" => Some(("PodFailed", String::new())),
        _ => unless_none("ContainersNotReady", "containers with unready status", unready),
    };
    let gates = unless_none("ReadinessGatesNotReady", "readiness gates that are not true", closed);
    let sandbox = (has_ended(pod) || !pod.has("/status/podIP")).then(|| ("", String::new()));
    for (type_, fault) in [
        ("PodReadyToStartContainers", sandbox),
        (
            "Initialized",
            unless_none("ContainersNotInitialized", "containers with incomplete status", incomplete),
        ),
        ("Ready", containers.clone().or(gates)),
        ("ContainersReady", containers),
        ("PodScheduled", None),
    ] {
        let (reason, message) = fault.clone().unwrap_or_default();
        Condition::new(type_, fault.is_none(), reason, &message).set_observed(pod);
    }
}
