//! Sending the objects of a create or an apply, with namespaces and definitions first.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{
    WriteManifests,
    apply_set::{Parent, secure_membership},
    job::{at_version, is_definition, is_namespace, name},
    plan::{Outcomes, Plan, Step},
    upgrade::Apply,
};
use crate::{
    Error, Result,
    dynamic::{ApiResource, Resources},
    model::{
        V1CustomResourceDefinition, group_kind,
        pointer::{condition_of, entries},
    },
    utils::condition,
};

/// For all the definitions of a manifest together. Several API servers take 5 s to agree on one.
const ESTABLISH_TIMEOUT: Duration = Duration::from_secs(60);
/// How long after that one of the API servers may still not know the kind.
const LAG: Duration = Duration::from_secs(10);
const LAG_PAUSE: Duration = Duration::from_millis(100);

/// What the earlier steps did for the later ones.
struct Prerequisites {
    namespaces: HashSet<String>,
    /// The definitions that went through, and whether each is established.
    definitions: HashMap<String, Result<()>>,
    established_at: Instant,
}

/// Sends one step.
pub(super) struct Sender<'a> {
    options: &'a WriteManifests,
    prerequisites: &'a Prerequisites,
    /// The id of the set that the object is to be a member of.
    set: Option<&'a str>,
    pub(super) resources: Resources<Value>,
}

impl WriteManifests {
    /// Runs `action` for each step, and gives its results to `done` with their indices, in the manifest's order.
    pub(super) fn send_all(
        &self,
        plan: &mut Plan,
        parent: Option<&mut Parent>,
        action: &(dyn Fn(&Sender, &Step) -> Result<Value> + Sync),
        done: &mut dyn FnMut(usize, &Value),
    ) -> Result<()> {
        let (set, mut told) = (parent.as_ref().map(|parent| parent.id.clone()), 0);
        let mut tell = |outcomes: &Outcomes, is_last: bool| {
            while let Some(outcome) = outcomes.get(told).filter(|outcome| outcome.is_some() || is_last) {
                outcome.iter().flatten().for_each(|result| done(told, result));
                told += 1;
            }
        };
        let mut run = |plan: &mut Plan, prerequisites: &Prerequisites, is_due: &dyn Fn(&Value) -> bool| {
            let action = |resources: Result<Resources<Value>>, step: &Step| {
                action(
                    &Sender { options: self, prerequisites, set: set.as_deref(), resources: resources? },
                    step,
                )
            };
            plan.run(&|step| is_due(step.object()), &action, &mut |outcomes, _| tell(outcomes, false));
        };
        let (namespaces, definitions) = Default::default();
        let mut prerequisites = Prerequisites { namespaces, definitions, established_at: Instant::now() };
        if let Some(parent) = parent {
            // No member may exist before the parent tells where to find it, but the parent needs its namespace.
            run(plan, &prerequisites, &|object| is_namespace(object) && name(object) == parent.namespace);
            if plan.workers.halt().is_none() {
                parent.widen()?;
            }
        }
        run(plan, &prerequisites, &|object| is_namespace(object) || is_definition(object));

        let start = Instant::now();
        for stored in plan.results() {
            if is_namespace(stored) {
                prerequisites.namespaces.insert(name(stored).into());
            } else if plan.workers.halt().is_none() {
                let outcome =
                    self.await_definition(name(stored), ESTABLISH_TIMEOUT.saturating_sub(start.elapsed()));
                prerequisites.definitions.insert(name(stored).into(), outcome);
            }
        }
        prerequisites.established_at = Instant::now();
        run(plan, &prerequisites, &|_| true);
        tell(&plan.outcomes, true);
        Ok(())
    }

    fn await_definition(&self, name: &str, timeout: Duration) -> Result<()> {
        if self.job.is_dry_run() {
            return Ok(());
        }
        let read = self.job.resources(&ApiResource::of::<V1CustomResourceDefinition>(), "").read(name);
        let outcome = read.wait_until(timeout, |definition| {
            let is_established = condition("Established")(definition);
            match condition_of(definition, "NamesAccepted") {
                clash if clash["status"] == "False" && !is_established => {
                    Err(Error::failed(clash["message"].as_str().unwrap_or_default()))
                }
                _ => Ok(is_established),
            }
        });
        match outcome {
            // Without the right to watch definitions, the wait is skipped and the kind is just tried.
            Err(error) if error.is_forbidden() => Ok(()),
            outcome => outcome.map(drop),
        }
    }
}

impl Sender<'_> {
    /// The object as stored. `None` in a dry run that the server cannot check.
    pub(super) fn send(&self, step: &Step) -> Result<Option<Value>> {
        let (job, prerequisites) = (&self.options.job, self.prerequisites);
        let unchecked = || {
            job.announce(step.object(), "not checked");
            Ok(None)
        };
        if let Some(definition) = step.new_kind.as_ref().map(|kind| &kind.definition) {
            match prerequisites.definitions.get(definition) {
                None => return Err(Error::failed(format_args!("its definition {definition} failed"))),
                Some(Err(fault)) => {
                    return Err(Error::failed(format_args!("its definition is not established: {fault}")));
                }
                Some(Ok(())) if job.is_dry_run() => return unchecked(),
                Some(Ok(())) => {}
            }
        }
        loop {
            let outcome = self.write(step.object());
            let Some(error) = outcome.as_ref().err().filter(|error| error.is_not_found()) else {
                return outcome.map(Some);
            };
            let may_lag = step.new_kind.is_some() && prerequisites.established_at.elapsed() < LAG;
            match error.api_status().map(|status| (status.details().kind(), status.details().name())) {
                Some(("namespaces", name)) if job.is_dry_run() && prerequisites.namespaces.contains(name) => {
                    return unchecked();
                }
                None | Some((_, "")) if may_lag && job.stopper.sleep(LAG_PAUSE) => {}
                _ => return outcome.map(Some),
            }
        }
    }

    fn write(&self, object: &Value) -> Result<Value> {
        let (WriteManifests { job, apply, force, .. }, resources) = (self.options, &self.resources);
        let mut stored = if *apply {
            check_secret(object)?;
            Apply { job, resources, manifest: object, force: *force }.run()?
        } else {
            // The server refuses to create an object that has a version, as any that was exported does.
            let mut request = resources.create(at_version(object, &Value::Null));
            job.configure(&mut request.call);
            request.call()?
        };
        if let Some(id) = self.set.filter(|_| !job.is_dry_run()) {
            stored = secure_membership(job, resources, stored, id)?;
        }
        job.announce(&stored, if *apply { "applied" } else { "created" });
        Ok(stored)
    }
}

/// The server would refuse such an apply too, but quote the value.
fn check_secret(object: &Value) -> Result<()> {
    for field in ["data", "stringData"].into_iter().filter(|_| group_kind(object) == ("", "Secret")) {
        if !object[field].is_object() && !object[field].is_null() {
            return Err(Error::input(format_args!("`{field}` must be a mapping")));
        }
        if let Some((key, _)) =
            entries(&object[field]).find(|(_, value)| !value.is_string() && !value.is_null())
        {
            return Err(Error::input(format_args!(
                "`{key}` in `{field}` must be a string; put it in quotes"
            )));
        }
    }
    Ok(())
}
