//! The status of a PodDisruptionBudget.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use super::{
    Context, DEPLOYMENTS, PODS, REPLICA_SETS, STATEFUL_SETS,
    conditions::{Condition, set_counts, set_observed_generation},
    index::Pod,
    name, namespace,
    workload::{Round, count, how_many, portion, replicas},
};
use crate::{
    model::pointer::controller_of,
    testing::{
        failure::Outcome,
        json::{Json, pointer},
        kinds::Fields,
        selector,
    },
};

const ALLOWED: &str = "DisruptionAllowed";

pub fn sync(cx: &mut Context, budget: &Value) -> Outcome<()> {
    [PODS, DEPLOYMENTS, REPLICA_SETS, STATEFUL_SETS].iter().for_each(|collection| cx.watch(collection));
    let selector = selector::structured(budget.at("/spec/selector"));
    let pods = cx.controllers.index.pods_in(namespace(budget));
    let pods: Vec<_> = pods.filter(|pod| selector.matches_object(&pod.object)).collect();
    let (minimum, maximum) = (budget.at("/spec/minAvailable"), budget.at("/spec/maxUnavailable"));
    let expected = match minimum {
        Value::Number(_) => Ok(how_many(&pods)),
        Value::Null if maximum.is_null() => Ok(0),
        _ => scale(cx, &pods),
    };

    let mut new = budget.clone();
    match expected {
        Ok(expected) => {
            let desired = portion(maximum, expected, Round::Up).map(|maximum| (expected - maximum).max(0));
            let desired = desired.or(portion(minimum, expected, Round::Up)).unwrap_or(0);
            let healthy = how_many(pods.iter().filter(|pod| pod.is_ready()));
            let allowed = if expected > 0 { healthy - desired } else { 0 };
            set_counts(
                &mut new,
                &[
                    ("expectedPods", expected),
                    ("desiredHealthy", desired),
                    ("currentHealthy", healthy),
                    ("disruptionsAllowed", allowed),
                ],
            );
            set_observed_generation(&mut new);
            let reason = if allowed > 0 { "SufficientPods" } else { "InsufficientPods" };
            Condition::new(ALLOWED, allowed > 0, reason, "").set_observed(&mut new);
        }
        Err(message) => {
            set_counts(&mut new, &[("disruptionsAllowed", 0)]);
            Condition::new(ALLOWED, false, "SyncFailed", &message).set_observed(&mut new);
        }
    }
    cx.update_status(budget, new)
}

/// How many replicas the pods' controllers want in all.
fn scale(cx: &Context, pods: &[&Arc<Pod>]) -> Result<i64, String> {
    let controller = |object: &Value| {
        let key = cx.controllers.index.key(controller_of(object).text("/uid"))?;
        Some((key, cx.get(key)?))
    };
    let examples: HashMap<_, _> = pods
        .iter()
        .filter_map(|pod| Some((controller_of(&pod.object)["uid"].as_str()?, &pod.object)))
        .collect();
    let mut scales = HashMap::new();
    for pod in examples.into_values() {
        // The same message whichever pod comes first, or the status would never come to rest.
        let unscalable = || "a selected pod has a controller without a scale subresource".to_owned();
        let (key, owner) = controller(pod).ok_or_else(unscalable)?;
        let deployment = controller(&owner).filter(|(above, _)| above.collection == DEPLOYMENTS);
        let (key, owner) = deployment.unwrap_or((key, owner));
        let kind = cx.store.kind(|kind| kind.collection == key.collection && kind.has_subresource("scale"));
        let wanted = match &kind.ok_or_else(unscalable)?.fields {
            Fields::BuiltIn(_) => replicas(&owner),
            Fields::Custom(version) => {
                count(&owner, &pointer(version.text("/subresources/scale/specReplicasPath")), 0)
            }
        };
        scales.insert((&key.collection, name(&owner).to_owned()), wanted);
    }
    Ok(scales.values().sum())
}
