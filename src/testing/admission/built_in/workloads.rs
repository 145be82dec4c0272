//! The rules of the kinds that keep pods running.

use serde_json::{Value, json};

use super::{
    place::Place,
    pods::check_mounts,
    rules::{Rule, percent},
};
use crate::testing::{
    json::{Json, entries},
    selector::selects,
};

pub const TEMPLATE_GENERATION: &str = "deprecated.daemonset.template.generation";

pub fn check(model: &str, place: &Place) {
    match model {
        "V1Pod" => check_mounts(&place.field("spec"), [].into_iter()),
        "V1PodTemplate" => check_mounts(&place.field("template.spec"), [].into_iter()),
        "V1DaemonSetSpec" | "V1ReplicaSetSpec" | "V1StatefulSetSpec" => {
            workload(place, &place.value["selector"])
        }
        "V1DeploymentSpec" => {
            workload(place, &place.value["selector"]);
            let deadline = place.field("progressDeadlineSeconds");
            if deadline.number() <= place.value.number("/minReadySeconds") {
                deadline.invalid("must be greater than minReadySeconds");
            }
        }
        "V1ReplicationControllerSpec" if place.has("template") => {
            workload(place, &json!({"matchLabels": place.value["selector"]}));
        }
        "V1DaemonSetUpdateStrategy" => strategy(place, "RollingUpdate OnDelete"),
        "V1DeploymentStrategy" => {
            strategy(place, "Recreate RollingUpdate");
            if place.value["type"] == "Recreate" {
                place
                    .field("rollingUpdate")
                    .forbid("may not be specified when strategy `type` is 'Recreate'");
            }
        }
        "V1StatefulSetUpdateStrategy" => {
            strategy(place, "RollingUpdate OnDelete");
            if place.value["type"] == "OnDelete" && place.has("rollingUpdate") {
                place.field("rollingUpdate").invalid("only allowed for updateStrategy 'RollingUpdate'");
            }
        }
        "V1RollingUpdateDaemonSet" | "V1RollingUpdateDeployment" => {
            rolling_update(place, model == "V1RollingUpdateDaemonSet");
        }
        _ => {}
    }
}

fn workload(spec: &Place, selector: &Value) {
    if spec.has("selector") && entries(selector).next().is_none() {
        spec.field("selector").invalid("empty selector is invalid");
    }
    check_selected(spec, selector);
    let pod = spec.field("template.spec");
    Rule::OneOf("Always").check(&pod.field("restartPolicy"));
    pod.field("activeDeadlineSeconds").forbid("activeDeadlineSeconds is not supported in this kind");
    check_mounts(&pod, spec.value.items("/volumeClaimTemplates").iter().map(|it| it.at("/metadata/name")));
}

pub fn check_selected(spec: &Place, selector: &Value) {
    if !selects(selector, &spec.value["template"]) {
        spec.field("template.metadata.labels").invalid("`selector` does not match template `labels`");
    }
}

/// The server reports a wrong type at the strategy.
fn strategy(strategy: &Place, types: &'static str) {
    Rule::OneOf(types).check(&strategy.showing(&strategy.value["type"]));
}

fn rolling_update(update: &Place, is_one_per_node: bool) {
    let (surge, unavailable) = (update.field("maxSurge"), update.field("maxUnavailable"));
    let is_zero = |place: &Place| place.value == 0 || percent(place.text()) == Some(0);
    if is_zero(&surge) && is_zero(&unavailable) {
        unavailable.invalid("may not be 0 when `maxSurge` is 0");
    } else if is_one_per_node && !is_zero(&surge) && !is_zero(&unavailable) {
        surge.invalid("may not be set when `maxUnavailable` is not 0");
    }
    check_share(&unavailable);
}

pub fn check_share(share: &Place) {
    if percent(share.text()) > Some(100) {
        share.invalid("must not be greater than 100%");
    }
}

pub fn count_template_generation(old: Option<&Value>, new: &mut Value) {
    let annotation = format!("/metadata/annotations/{TEMPLATE_GENERATION}");
    let count = |set: &Value| set.text(&annotation).parse::<i64>().unwrap_or_default();
    let generation = match old {
        Some(old) => count(old).saturating_add((old.at("/spec/template") != new.at("/spec/template")).into()),
        None => count(new).max(1),
    };
    new.set(&annotation, generation.to_string());
}
