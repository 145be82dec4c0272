//! Evicting and binding pods.

use serde_json::{Value, json};

use super::Operation;
use crate::model::pointer::condition_of;
use crate::testing::{
    failure::{self, Failure, Outcome},
    generated::{V1Binding, V1Eviction},
    json::{Json, append, now},
    kinds::Fields,
    selector,
};

const BUDGETS: &str = "poddisruptionbudgets.policy";
const DISRUPTED: &str = "DisruptionTarget";

impl Operation<'_> {
    pub fn evict(&mut self, mut eviction: Value) -> Outcome<Value> {
        self.decode(&Fields::BuiltIn(&V1Eviction), &mut eviction).map_err(Failure::bad_request)?;
        self.check_name(&eviction)?;
        let budget = self.charged_budget(&self.current()?)?;
        let mut pod = self.delete_with(&eviction["deleteOptions"])?;
        // A Job's failure policy tells an eviction from a crash by this.
        if self.store.controllers && self.find()?.is_some() && condition_of(&pod, DISRUPTED).is_null() {
            let condition = json!({
                "type": DISRUPTED, "status": "True", "lastTransitionTime": now(),
                "reason": "EvictionByEvictionAPI", "message": "Eviction API: evicting",
            });
            append(&mut pod, "/status/conditions", condition);
            self.commit(pod);
        }
        if let Some(budget) = budget.filter(|_| !self.dry_run) {
            self.store.put(BUDGETS, budget);
        }
        Ok(created())
    }

    /// The disruption budget that evicting `pod` counts against, if any, with one disruption less.
    fn charged_budget(&self, pod: &Value) -> Outcome<Option<Value>> {
        let is_idle = matches!(pod.text("/status/phase"), "Pending" | "Succeeded" | "Failed");
        if is_idle || pod.has("/metadata/deletionTimestamp") {
            return Ok(None);
        }
        let mut budgets = self.store.objects(BUDGETS).filter(|budget| {
            budget.text("/metadata/namespace") == self.namespace
                && selector::selects(budget.at("/spec/selector"), pod)
        });
        let Some(budget) = budgets.next() else { return Ok(None) };
        if budgets.next().is_some() {
            return Err(Failure::internal("this pod has more than one PodDisruptionBudget"));
        }
        let [healthy, desired, allowed] = ["/currentHealthy", "/desiredHealthy", "/disruptionsAllowed"]
            .map(|field| budget["status"].number(field));
        let is_ready = |condition: &Value| condition["type"] == "Ready" && condition["status"] == "True";
        let spares_unready = budget.text("/spec/unhealthyPodEvictionPolicy") == "AlwaysAllow"
            || (healthy >= desired && desired > 0);
        if spares_unready && !pod.items("/status/conditions").iter().any(is_ready) {
            return Ok(None);
        }
        if allowed <= 0 {
            let name = budget.text("/metadata/name");
            let cause = format!(
                "The disruption budget {name} needs {desired} healthy pods and has {healthy} currently"
            );
            let message = "Cannot evict pod as it would violate the pod's disruption budget.";
            return Err(Failure::new(429, "TooManyRequests", message).caused_by("DisruptionBudget", cause));
        }
        let mut budget = Value::clone(budget);
        budget.set("/status/disruptionsAllowed", allowed - 1);
        Ok(Some(budget))
    }

    /// Serves both `pods/binding` and `bindings`.
    pub fn bind(&mut self, mut binding: Value) -> Outcome<Value> {
        self.decode(&Fields::BuiltIn(&V1Binding), &mut binding).map_err(Failure::bad_request)?;
        self.check_name(&binding)?;
        let node = binding.text("/target/name");
        if node.is_empty() {
            return Err(Failure::internal("target.name: Required value"));
        }
        self.kind = self.store.kind(|kind| kind.collection == "pods").ok_or_else(Failure::no_such_path)?;
        let mut pod = self.current()?;
        let assigned = pod.text("/spec/nodeName");
        if !assigned.is_empty() {
            let why = format!("pod {} is already assigned to node {assigned:?}", self.name);
            return Err(Failure::conflict(&self.kind, &self.name, why));
        }
        pod.set("/spec/nodeName", node);
        self.commit(pod);
        Ok(created())
    }
}

fn created() -> Value {
    let mut status = failure::status("Success");
    status.set("/code", 201);
    status
}
