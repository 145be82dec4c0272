//! What a pod asks of a node: labels, tolerated taints and resources.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde_json::Value;

use super::node;
use crate::{
    testing::json::{Json, entries},
    utils::parse_quantity,
};

pub const REQUIRED_NODES: &str =
    "/spec/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms";

/// By the name of the resource.
pub type Amounts = BTreeMap<String, Decimal>;

/// Whether the node passes the selector and the required affinity of a pod or a template.
pub fn selects(pod: &Value, node: &Value) -> bool {
    let labels = &node["metadata"]["labels"];
    let passes = |term: &Value| {
        let (on_labels, on_fields) = (term.items("/matchExpressions"), term.items("/matchFields"));
        !(on_labels.is_empty() && on_fields.is_empty())
            && on_labels.iter().all(|test| holds(test, &labels[test.text("/key")]))
            && on_fields.iter().all(|test| holds(test, &node["metadata"]["name"]))
    };
    entries(pod.at("/spec/nodeSelector")).all(|(key, value)| labels[key] == *value)
        && (!pod.has(REQUIRED_NODES) || pod.items(REQUIRED_NODES).iter().any(passes))
}

fn holds(test: &Value, value: &Value) -> bool {
    let number = |text: &Value| text.as_str()?.parse::<i64>().ok();
    let numbers = number(value).zip(number(&test["values"][0]));
    match test.text("/operator") {
        "In" => test.items("/values").contains(value),
        "NotIn" => !test.items("/values").contains(value),
        "Exists" => !value.is_null(),
        "DoesNotExist" => value.is_null(),
        "Gt" => numbers.is_some_and(|(value, bound)| value > bound),
        "Lt" => numbers.is_some_and(|(value, bound)| value < bound),
        _ => false,
    }
}

/// The node's taints that keep the pod away.
pub fn untolerated(pod: &Value, node: &Value) -> Vec<Value> {
    let mut taints = node::taints(node);
    taints.retain(|taint| {
        let tolerates = |toleration: &Value| {
            let covers = |field| ["", taint.text(field)].contains(&toleration.text(field));
            covers("/effect")
                && covers("/key")
                && (toleration["operator"] == "Exists" || toleration.text("/value") == taint.text("/value"))
        };
        taint["effect"] != "PreferNoSchedule" && !pod.items("/spec/tolerations").iter().any(tolerates)
    });
    taints
}

pub fn amounts(quantities: &Value) -> Amounts {
    let parse = |(name, text): (&String, &Value)| Some((name.clone(), parse_quantity(text.as_str()?).ok()?));
    entries(quantities).filter_map(parse).collect()
}

/// The most that the pod needs at one time, with its own place among the node's `pods`.
pub fn requests(pod: &Value) -> Amounts {
    // A limit stands for a request that is left out.
    let of = |container: &Value| {
        let mut own = amounts(&container["resources"]["limits"]);
        own.extend(amounts(&container["resources"]["requests"]));
        own
    };
    let (sidecars, init): (Vec<_>, Vec<_>) =
        pod.items("/spec/initContainers").iter().partition(|it| it["restartPolicy"] == "Always");
    let mut total = Amounts::from([("pods".into(), Decimal::ONE)]);
    for container in pod.items("/spec/containers").iter().chain(sidecars) {
        combine(&mut total, &of(container), Decimal::saturating_add);
    }
    init.into_iter().for_each(|container| combine(&mut total, &of(container), Decimal::max));
    total
}

pub fn combine(total: &mut Amounts, other: &Amounts, operation: fn(Decimal, Decimal) -> Decimal) {
    for (name, amount) in other {
        let entry = total.entry(name.clone()).or_default();
        *entry = operation(*entry, *amount);
    }
}
