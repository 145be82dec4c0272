//! The ReplicaSet controller.

use std::{cmp::Reverse, iter};

use serde_json::Value;

use super::{
    Context,
    conditions::{Condition, remove_condition, set_counts, set_observed_generation},
    is_deleting, is_true,
    workload::{Availability, burst, check_template, claim_pods, create_pods, how_many, pod_from, replicas},
};
use crate::testing::{failure::Outcome, json::Json};

pub const FAILURE: &str = "ReplicaFailure";

pub fn sync(cx: &mut Context, set: &Value) -> Outcome<()> {
    check_template(set)?;
    let mut pods = claim_pods(cx, set)?;
    pods.retain(|pod| pod.is_active());
    let lacking = if is_deleting(set) { 0 } else { replicas(set) - how_many(&pods) };
    let new_pods = iter::repeat_with(|| pod_from(set, set.at("/spec/template"))).take(burst(lacking));
    let refusal = create_pods(cx, set, new_pods);
    if let surplus @ 1.. = burst(-lacking) {
        // Those go first whose loss matters least.
        pods.select_nth_unstable_by_key(surplus - 1, |pod| {
            (!pod.node.is_empty(), pod.is_ready(), pod.deletion_cost, Reverse(pod.ready_since))
        });
        pods.drain(..surplus).try_for_each(|pod| cx.delete(&pod.object))?;
    }

    let (mut new, availability) = (set.clone(), Availability::new(cx, set, &pods));
    set_counts(
        &mut new,
        &[
            ("replicas", how_many(&pods)),
            ("fullyLabeledReplicas", how_many(&pods)),
            ("readyReplicas", how_many(pods.iter().filter(|pod| pod.is_ready()))),
            ("availableReplicas", how_many(pods.iter().filter(|pod| availability.has(pod)))),
        ],
    );
    match refusal {
        // The first message stays, as each refused pod may have another generated name.
        Some(_) if is_true(set, FAILURE) => {}
        Some(message) => Condition::new(FAILURE, true, "FailedCreate", &message).set(&mut new),
        None => remove_condition(&mut new, FAILURE),
    }
    set_observed_generation(&mut new);
    cx.update_status(set, new)
}
