//! Finds the members that have left a set's bundle, and deletes them.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    apply_set::{PART_OF, Parent, SET_MANAGER},
    delete::delete_by_uid,
    event::{ManifestEvent, Progress},
    job::{is_definition, is_namespace, key, name},
    managed_fields::owns_label,
    plan::Plan,
};
use crate::{
    Error, Result,
    dynamic::{ApiResource, DynamicClient, Resources},
    error::FailedObject,
    model::{group_kind, pointer::Json, sealed::Identified, split_api_version},
};

/// For a plan whose steps have all succeeded.
pub(super) struct Pruner<'a> {
    plan: &'a Plan<'a>,
    parent: Parent<'a>,
}

/// A member that the bundle no longer has.
pub(super) struct Stale {
    pub(super) resources: Resources<Value>,
    pub(super) object: Value,
    /// Why it stays all the same.
    pub(super) kept: Option<&'static str>,
}

impl<'a> Pruner<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, parent: Parent<'a>) -> Self {
        Self { plan, parent }
    }

    /// Returns the objects that could not be deleted. The record is narrowed only if there are none.
    pub(super) fn run(mut self, progress: Progress) -> Result<Vec<FailedObject>> {
        let mut failures = Vec::new();
        let (kept, doomed): (Vec<_>, Vec<_>) =
            self.stale()?.into_iter().partition(|stale| stale.kept.is_some());
        // These take other objects along, so they go last, and only if all those have gone.
        let (last, first): (Vec<_>, Vec<_>) =
            doomed.iter().partition(|it| is_namespace(&it.object) || is_definition(&it.object));
        self.delete(&first, progress, &mut failures);
        if failures.is_empty() {
            self.delete(&last, progress, &mut failures);
        }
        for Stale { object, kept, .. } in &kept {
            progress(ManifestEvent::Kept(object, kept.unwrap_or_default()));
            self.parent.wanted.add(object, false);
        }
        if failures.is_empty() {
            self.parent.narrow()?;
        }
        Ok(failures)
    }

    fn delete(&self, doomed: &[&Stale], progress: Progress, failures: &mut Vec<FailedObject>) {
        let (Plan { job, workers, .. }, origin) =
            (self.plan, format!("to prune from {}", self.parent.label()));
        let mut fail = |stale: &Stale, error| {
            failures.push(FailedObject { object: stale.object.clone(), origin: origin.clone(), error });
        };
        let send = |index: usize| {
            let mut request = delete_by_uid(&doomed[index].resources, &doomed[index].object);
            request.call.timeout = job.timeout;
            if job.is_dry_run() { request.dry_run("All") } else { request }.call().map(|_| Value::Null)
        };
        let sent = workers.run(doomed.len(), &send, &mut |index, outcome| match outcome {
            Ok(_) => progress(ManifestEvent::Pruned(&doomed[index].object)),
            // It has gone by itself, and another object may have its name.
            Err(error) if error.is_not_found() || error.is_conflict() => {}
            Err(error) => fail(doomed[index], error),
        });
        for stale in &doomed[sent..] {
            fail(stale, Error::failed(format_args!("not sent, as {}", workers.halt().unwrap_or_default())));
        }
    }

    pub(super) fn stale(&self) -> Result<Vec<Stale>> {
        // A kind that two groups serve has the same uids in both.
        let mut uids: HashSet<String> = self.plan.results().map(|it| it.identity().uid.into()).collect();
        let keys: HashSet<_> = self.plan.results().map(key).collect();
        let mut stale = Vec::new();
        for kind in self.recorded_kinds()? {
            for namespace in
                self.parent.recorded.namespaces.iter().take(if kind.namespaced { usize::MAX } else { 1 })
            {
                if self.plan.job.stopper.is_stopped() {
                    return Err(Error::failed(
                        "the job was stopped after the objects were applied, and nothing was pruned",
                    ));
                }
                let resources = self.plan.job.resources(&kind, namespace);
                let mut list = resources.list().label_selector(format!("{PART_OF}={}", self.parent.id));
                list.call.timeout = self.plan.job.timeout;
                for object in list.iter() {
                    let object = object?;
                    if !keys.contains(&key(&object))
                        && self.is_member(&object)
                        && uids.insert(object.identity().uid.into())
                    {
                        stale.push(Stale {
                            resources: resources.clone(),
                            kept: self.why_kept(&object),
                            object,
                        });
                    }
                }
            }
        }
        Ok(stale)
    }

    /// Without those that no longer exist, whose objects have gone with them.
    fn recorded_kinds(&self) -> Result<Vec<ApiResource>> {
        let kinds = self.parent.recorded.kinds.iter().map(|kind| kind.split_once('.').unwrap_or((kind, "")));
        let mut discovery = self.plan.discovery.clone();
        // What the bundle has just defined holds nothing to prune.
        let is_new =
            |group, kind| self.plan.steps.iter().any(|step| group_kind(step.object()) == (group, kind));
        let missing: Vec<_> = kinds
            .clone()
            .filter(|&(kind, group)| discovery.any_version(group, kind).is_none() && !is_new(group, kind))
            .collect();
        if !missing.is_empty() {
            let is_missing = |it: &ApiResource| missing.contains(&(&it.kind, &it.group));
            discovery = DynamicClient::new(&self.plan.job.client).catch_up(discovery, &is_missing)?;
        }
        let mut found = Vec::new();
        for (kind, group) in kinds {
            let failure =
                discovery.failures().iter().find(|(version, _)| split_api_version(version).0 == group);
            // The bundle's own version is sure to be served, where it may just have withdrawn another.
            let own = self.plan.steps.iter().find(|step| group_kind(step.object()) == (group, kind));
            let own = own.filter(|step| step.new_kind.is_none() || !self.plan.job.is_dry_run());
            match (own, discovery.any_version(group, kind), failure) {
                (Some(step), ..) => found.push(self.plan.resources(step)?.api_resource().clone()),
                (_, Some(resource), _) => found.push(resource.clone()),
                (.., Some((version, reason))) => {
                    return Err(Error::failed(format_args!(
                        "nothing was pruned, as {version} is unavailable: {reason}"
                    )));
                }
                _ => {}
            }
        }
        Ok(found)
    }

    fn is_member(&self, object: &Value) -> bool {
        // Controllers copy an object's labels to what they make for it, such as a Service's endpoints.
        let is_made_for_another =
            object.has("/metadata/ownerReferences") || group_kind(object) == ("", "Endpoints");
        let is_applied =
            [SET_MANAGER, self.plan.job.field_manager()].iter().any(|it| owns_label(object, it, PART_OF));
        // Some aggregated APIs ignore selectors.
        object["metadata"]["labels"][PART_OF] == self.parent.id
            && (is_applied || !is_made_for_another)
            && !object.has("/metadata/deletionTimestamp")
            && key(object) != (("", "Secret"), &self.parent.namespace, &self.parent.set.name)
    }

    fn why_kept(&self, object: &Value) -> Option<&'static str> {
        let defined = (object.text("/spec/group"), object.text("/spec/names/kind"));
        if is_namespace(object) && self.parent.wanted.namespaces.contains(name(object)) {
            Some("the set still needs this namespace")
        } else if is_namespace(object) && !self.parent.set.prune_namespaces {
            Some("a namespace needs `prune_namespaces`")
        } else if is_definition(object)
            && self.plan.steps.iter().any(|step| group_kind(step.object()) == defined)
        {
            Some("the set still has objects of this kind")
        } else if is_definition(object) && !self.parent.set.prune_definitions {
            Some("a definition needs `prune_definitions`")
        } else {
            None
        }
    }
}
