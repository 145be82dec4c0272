//! Creating and applying: the options, and the order of the stages.

use std::time::Duration;

use serde_json::Value;

use super::{
    ApplySet, DiffManifests,
    apply_set::Parent,
    event::{ManifestEvent, Progress},
    job::{Job, job_options},
    managed_fields::last_change,
    plan::{Plan, Step},
    prune::Pruner,
    send::Sender,
};
use crate::{
    Error, Result,
    model::group_kind,
    utils::readiness::{Awaited, Readiness, Rule, Wait},
};

/// Creates or applies the objects of a manifest.
///
/// Everything is read and checked first. Then the namespaces are sent, then the custom resource definitions,
/// which are awaited, and then the rest in the manifest's order. An object that is refused does not stop the
/// others: see [`ManifestError`](crate::error::ManifestError).
///
/// An apply takes over the fields of client-side `kubectl apply`, as `kubectl apply --server-side` does.
///
/// In a dry run, an object whose namespace or kind the same manifest would create cannot be checked by the
/// server. It counts as passed, and is returned as it was read.
#[derive(Clone, Debug)]
#[must_use = "a builder sends nothing until `.call()`"]
pub struct WriteManifests {
    pub(super) job: Job,
    pub(super) apply: bool,
    pub(super) force: bool,
    set: Option<ApplySet>,
    wait: Option<Duration>,
    fail_fast: bool,
    /// By `Kind` or `Kind.group`.
    rules: Vec<(String, Rule)>,
}

impl WriteManifests {
    pub(super) fn new(mut job: Job) -> Self {
        job.set("fieldValidation", "Strict".into());
        Self { job, apply: false, force: false, set: None, wait: None, fail_fast: true, rules: Vec::new() }
    }

    job_options!();

    /// Whether to use server-side apply, which also updates the objects that exist.
    pub fn apply(self, apply: bool) -> Self {
        Self { apply, ..self }
    }

    /// Whether an apply takes over the fields that another manager owns, rather than fail with a conflict.
    #[doc(alias = "force_conflicts")]
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// The name under which the server records who set each field.
    pub fn field_manager(mut self, value: impl Into<String>) -> Self {
        self.job.set("fieldManager", value.into());
        self
    }

    /// What the server does with an unknown field: `"Strict"`, the default as in kubectl, `"Warn"` or `"Ignore"`.
    pub fn field_validation(mut self, value: impl Into<String>) -> Self {
        self.job.set("fieldValidation", value.into());
        self
    }

    /// Makes the objects members of a set, and deletes its other members once these have all been applied and,
    /// with [`wait`](Self::wait), are ready. It takes an [`ApplySet`], or just its name.
    pub fn prune(self, set: impl Into<ApplySet>) -> Self {
        Self { set: Some(set.into()), ..self }
    }

    /// Once every object has gone through, waits up to `timeout` in all until each is
    /// [ready](crate::utils::readiness). One that is not has failed, and [`Error::diagnoses`] tells why.
    ///
    /// It needs the rights to list and watch the kinds that are not ready at once.
    pub fn wait(self, timeout: Duration) -> Self {
        Self { wait: Some(timeout), ..self }
    }

    /// Whether the wait gives up at once, as by default, on what will not mend by itself: an invalid image name, a
    /// crash loop, a failed Job or a passed deadline.
    pub fn fail_fast(self, fail_fast: bool) -> Self {
        Self { fail_fast, ..self }
    }

    /// Has the wait judge a kind by `rule`, which returns a [`Readiness`], a `bool` or a `Result<bool>`.
    /// `kind` is as in `HTTPRoute`, or `Deployment.apps` for that of one group.
    pub fn readiness<R: Into<Readiness>>(
        mut self,
        kind: &str,
        rule: impl Fn(&Value) -> R + Send + Sync + 'static,
    ) -> Self {
        self.rules.push((kind.into(), Rule::new(rule)));
        self
    }

    /// What [`call`](Self::call) would change, as `kubectl diff --server-side` finds it.
    pub fn diff(&self) -> DiffManifests {
        DiffManifests(self.clone().dry_run("All").verbose(false))
    }

    /// Sends the objects and returns them as stored, in the manifest's order. After a wait, they are as they
    /// were once ready.
    pub fn call(self) -> Result<Vec<Value>> {
        self.run(&mut |_| {})
    }

    /// Like [`call`](Self::call), and tells `progress` of each step, on this thread. The writes come in the
    /// manifest's order.
    pub fn call_with_progress(self, mut progress: impl FnMut(ManifestEvent<'_>)) -> Result<Vec<Value>> {
        self.run(&mut progress)
    }

    fn run(&self, progress: Progress) -> Result<Vec<Value>> {
        let (mut plan, mut parent) = self.plan()?;
        let send =
            |sender: &Sender, step: &Step| Ok(sender.send(step)?.unwrap_or_else(|| step.object().clone()));
        self.send_all(&mut plan, parent.as_mut(), &send, &mut |_, stored| {
            progress(if self.apply {
                ManifestEvent::Applied(stored)
            } else {
                ManifestEvent::Created(stored)
            });
        })?;
        let progress = &mut |event: ManifestEvent<'_>| {
            self.job.print(event);
            progress(event);
        };
        if let Some(timeout) = self.wait.filter(|_| plan.has_succeeded() && !self.job.is_dry_run()) {
            self.await_all(&mut plan, timeout, progress)?;
        }
        let failures = match parent.filter(|_| plan.has_succeeded()) {
            Some(parent) => Pruner::new(&plan, parent).run(progress)?,
            None => Vec::new(),
        };
        plan.report(failures)
    }

    /// Finds whatever is wrong without changing the cluster.
    pub(super) fn plan(&self) -> Result<(Plan<'_>, Option<Parent<'_>>)> {
        if self.set.is_some() && !self.apply {
            return Err(Error::input("only an apply can prune, not a create; nothing was sent"));
        }
        let mut plan = Plan::new(&self.job, self.job.read(self.set.is_some())?, !self.apply)?;
        let parent = self.set.as_ref().map(|set| Parent::open(set, &mut plan)).transpose()?;
        Ok((plan, parent))
    }

    fn await_all(&self, plan: &mut Plan, timeout: Duration, progress: Progress) -> Result<()> {
        let changed_at = plan.results().map(last_change).max().unwrap_or_default().to_owned();
        let mut objects = Vec::new();
        for (step, stored) in plan.steps.iter().zip(plan.results()) {
            let (group, kind) = group_kind(stored);
            let is_for_it = |name: &str| name.split_once('.').unwrap_or((name, group)) == (kind, group);
            let rule = self.rules.iter().rfind(|(name, _)| is_for_it(name)).map(|(_, rule)| rule.clone());
            objects.push(Awaited::new(&plan.resources(step)?, stored.clone(), rule));
        }
        let progress = &mut |object: &Value, readiness: &Readiness| {
            progress(ManifestEvent::Readiness(object, readiness))
        };
        let wait =
            Wait { timeout, fail_fast: self.fail_fast, stopper: &self.job.stopper, changed_at, progress };
        plan.outcomes = wait.run(objects)?.into_iter().map(Some).collect();
        Ok(())
    }
}
