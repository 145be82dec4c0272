//! Waits for any number of objects at once, with one watch for each kind and namespace.

mod feeds;

use std::{
    collections::HashMap,
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::Value;

use self::feeds::Feed;
use super::{
    Diagnoser, Readiness,
    diagnose::REQUEST_TIMEOUT,
    pod::{fatal_problem, may_seem_ready},
    rules::{judge, terminating},
};
use crate::{
    Error, Result,
    dynamic::Resources,
    error::{Detail, NAMED_OBJECTS, rounded},
    model::{
        group_kind,
        pointer::{Json, condition_of},
        sealed::Identified,
    },
    sync::Stopper,
    utils::rollouts::NewPods,
    watch::{FanIn, Update},
};

/// A container without a probe is ready from its start until its node notices that it has crashed.
const SETTLE_TIME: Duration = Duration::from_secs(3);

type Judge = dyn Fn(&Value) -> Readiness + Send + Sync;

/// A caller's own judgement of a kind.
#[derive(Clone)]
pub(in crate::utils) struct Rule(Arc<Judge>);

/// An object, as last seen, and how far it has come.
pub(in crate::utils) struct Awaited {
    resources: Resources<Value>,
    object: Value,
    rule: Option<Rule>,
    readiness: Option<Readiness>,
    /// When it will count as current, if it stays so.
    settles_at: Option<Instant>,
    /// Why it cannot be awaited further.
    error: Option<Error>,
    /// The pods of its new revision, once that is known, and for which generation.
    new_pods: Option<(i64, Option<NewPods>)>,
}

pub(in crate::utils) struct Wait<'a> {
    pub(in crate::utils) timeout: Duration,
    pub(in crate::utils) fail_fast: bool,
    pub(in crate::utils) stopper: &'a Stopper,
    /// When what the pods depend on last changed, by the server's clock. An earlier crash may be mended.
    pub(in crate::utils) changed_at: String,
    pub(in crate::utils) progress: &'a mut dyn FnMut(&Value, &Readiness),
}

/// The pods with a fatal problem, by namespace and then by uid.
type BrokenPods = HashMap<String, HashMap<String, Value>>;

impl Rule {
    pub(in crate::utils) fn new<R: Into<Readiness>>(
        rule: impl Fn(&Value) -> R + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(move |object| rule(object).into()))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Rule")
    }
}

impl Awaited {
    pub(in crate::utils) fn new(resources: &Resources<Value>, object: Value, rule: Option<Rule>) -> Self {
        let resources = resources.in_namespace(object.identity().namespace);
        Self { resources, object, rule, readiness: None, settles_at: None, error: None, new_pods: None }
    }

    fn is_pending(&self) -> bool {
        self.error.is_none() && !self.readiness.as_ref().is_some_and(Readiness::is_current)
    }

    fn has_failed(&self) -> bool {
        self.error.is_some() || matches!(self.readiness, Some(Readiness::Failed(_)))
    }

    fn judge(&self, object: &Value) -> Readiness {
        self.rule
            .as_ref()
            .map_or_else(|| judge(object), |rule| terminating(object).unwrap_or_else(|| rule.0(object)))
    }

    /// Also looks at the object's pods.
    fn assess(&mut self, broken: &BrokenPods, changed_at: &str) -> Readiness {
        let (readiness, kind) = (self.judge(&self.object), group_kind(&self.object));
        // A Job has its own limit for retries.
        let crashes_since = (kind != ("batch", "Job")).then_some(changed_at);
        let progress = condition_of(&self.object, "Progressing");
        match readiness {
            Readiness::Failed(message)
                if kind == ("", "Pod")
                    && fatal_problem(&self.object, Some("")).as_ref() == Some(&message)
                    && fatal_problem(&self.object, crashes_since).is_none() =>
            {
                Readiness::InProgress(message)
            }
            // For a moment after an undo, the condition is still about the ReplicaSet that was given up.
            Readiness::Failed(_) if progress["reason"] == "ProgressDeadlineExceeded" => {
                let late = progress
                    .text("/message")
                    .split('"')
                    .nth(1)
                    .filter(|_| progress.text("/message").starts_with("ReplicaSet"));
                let late = late.map(String::from);
                match self.new_pods().zip(late) {
                    Some((new, late)) if new.revision != late => {
                        Readiness::InProgress("its new ReplicaSet is starting".into())
                    }
                    _ => readiness,
                }
            }
            Readiness::InProgress(_) => {
                let pods = broken.get(self.object.identity().namespace).into_iter().flat_map(HashMap::values);
                let suspects: Vec<_> = pods.filter(|pod| NewPods::may_include(&self.object, pod)).collect();
                let new = if suspects.is_empty() { None } else { self.new_pods() };
                let ours = suspects.into_iter().filter(|pod| new.is_some_and(|new| new.includes(pod)));
                ours.filter_map(|pod| fatal_problem(pod, crashes_since))
                    .min()
                    .map_or(readiness, Readiness::Failed)
            }
            _ => readiness,
        }
    }

    /// It asks the server only when something has gone wrong, which spares a watch on the revisions.
    fn new_pods(&mut self) -> Option<&NewPods> {
        let generation = self.object.number("/metadata/generation");
        if self.new_pods.as_ref().is_none_or(|(known, _)| *known != generation) {
            self.new_pods = match NewPods::of(&self.resources, &self.object, REQUEST_TIMEOUT) {
                Ok(Some(new)) => Some((generation, Some(new))),
                Err(error) if !error.is_transient() => Some((generation, None)),
                _ => None,
            };
        }
        self.new_pods.as_ref()?.1.as_ref()
    }

    fn deleted(&mut self, mut last: Value) -> Option<Readiness> {
        // A Job with a time to live goes as soon as it has ended.
        last.remove("/metadata/deletionTimestamp");
        if group_kind(&last) == ("batch", "Job") && last.has("/status/completionTime") {
            self.object = last;
            return Some(self.judge(&self.object));
        }
        self.error = Some(Error::failed("it was deleted before it was seen to be ready"));
        None
    }
}

impl Wait<'_> {
    /// For each object, its state once it was ready, or why it is not.
    pub(in crate::utils) fn run(mut self, mut objects: Vec<Awaited>) -> Result<Vec<Result<Value>>> {
        let (start, mut broken) = (Instant::now(), BrokenPods::new());
        objects.iter_mut().for_each(|awaited| self.assess(awaited, &broken));
        let (mut fan_in, mut feeds) = (FanIn::new(self.stopper), Vec::new());
        let is_over = |objects: &[Awaited], fail_fast| {
            fail_fast && objects.iter().any(Awaited::has_failed) || !objects.iter().any(Awaited::is_pending)
        };
        if !is_over(&objects, self.fail_fast) && !self.timeout.is_zero() {
            feeds = feeds::start(&objects, &mut fan_in)?;
        }
        while !is_over(&objects, self.fail_fast)
            && !self.stopper.is_stopped()
            && start.elapsed() < self.timeout
        {
            let settles_at = objects.iter().filter_map(|awaited| awaited.settles_at).min();
            let pause = settles_at.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
            if let Some((index, update)) =
                fan_in.next(self.timeout.saturating_sub(start.elapsed()).min(pause))
            {
                self.update(&mut feeds[index], update, &mut objects, &mut broken);
                feeds[index].stop_if_idle(&objects);
            }
            self.settle(&mut objects, Instant::now());
        }
        drop(fan_in);
        self.settle(&mut objects, Instant::now() + SETTLE_TIME);
        Ok(self.outcomes(objects, start.elapsed() >= self.timeout))
    }

    fn update(&mut self, feed: &mut Feed, update: Update, objects: &mut [Awaited], broken: &mut BrokenPods) {
        match update {
            Update::Changed(object) => {
                let is_broken = feed.note_pod(&object, false, broken);
                for index in feed.see(object.identity().name) {
                    if objects[index].is_pending() {
                        objects[index].object = object.clone();
                        self.assess(&mut objects[index], broken);
                    }
                }
                if is_broken {
                    self.assess_owners(feed, &object, objects, broken);
                }
            }
            Update::Deleted(object) => {
                feed.note_pod(&object, true, broken);
                for index in feed.see(object.identity().name) {
                    self.deleted(&mut objects[index], object.clone());
                }
            }
            Update::Listed => {
                feed.take_unseen().for_each(|index| self.deleted(&mut objects[index], Value::Null));
            }
            // Without its pods a workload can still be awaited, though not given up on early.
            Update::Failed(error) => {
                for index in feed.members() {
                    if objects[index].is_pending() {
                        objects[index].error = Some(error.duplicate());
                    }
                }
            }
        }
    }

    fn assess_owners(&mut self, feed: &Feed, pod: &Value, objects: &mut [Awaited], broken: &BrokenPods) {
        for &index in &feed.workloads {
            if objects[index].is_pending() && NewPods::may_include(&objects[index].object, pod) {
                self.assess(&mut objects[index], broken);
            }
        }
    }

    fn deleted(&mut self, awaited: &mut Awaited, last: Value) {
        if let Some(readiness) = awaited.is_pending().then(|| awaited.deleted(last)).flatten() {
            self.tell(awaited, readiness);
        }
    }

    fn assess(&mut self, awaited: &mut Awaited, broken: &BrokenPods) {
        let readiness = awaited.assess(broken, &self.changed_at);
        let has_become_current = readiness.is_current() && awaited.readiness.is_some();
        if has_become_current && awaited.rule.is_none() && may_seem_ready(&awaited.object) {
            awaited.settles_at.get_or_insert(Instant::now() + SETTLE_TIME);
        } else {
            awaited.settles_at = None;
            self.tell(awaited, readiness);
        }
    }

    fn settle(&mut self, objects: &mut [Awaited], now: Instant) {
        for awaited in objects {
            if awaited.settles_at.take_if(|at| *at <= now).is_some() && awaited.is_pending() {
                self.tell(awaited, judge(&awaited.object));
            }
        }
    }

    fn tell(&mut self, awaited: &mut Awaited, readiness: Readiness) {
        if awaited.readiness.as_ref() != Some(&readiness) {
            (self.progress)(&awaited.object, awaited.readiness.insert(readiness));
        }
    }

    fn outcomes(&self, objects: Vec<Awaited>, has_timed_out: bool) -> Vec<Result<Value>> {
        let (mut diagnoser, mut diagnosed) = (Diagnoser::default(), 0);
        let outcome = |Awaited { resources, object, readiness, error, .. }| {
            let readiness = match (error, readiness) {
                (Some(error), _) => return Err(error),
                (None, Some(readiness)) if !readiness.is_current() => readiness,
                _ => return Ok(object),
            };
            let (variant, what): (fn(Detail) -> Error, _) = match readiness {
                _ if self.stopper.is_stopped() => {
                    return Err(Error::failed(format_args!("the wait was stopped: {readiness}")));
                }
                Readiness::Failed(_) if self.fail_fast => (Error::Failed, "it has failed".into()),
                _ if has_timed_out => (Error::Timeout, format!("not ready after {}", rounded(self.timeout))),
                _ => return Err(Error::failed(format_args!("not ready when another failed: {readiness}"))),
            };
            let detail = Detail::new(format_args!("{what}: {readiness}"));
            diagnosed += 1;
            Err(variant(match diagnosed {
                ..=NAMED_OBJECTS => detail.explained_by(diagnoser.diagnose(&resources, &object, &readiness)),
                _ => detail,
            }))
        };
        objects.into_iter().map(outcome).collect()
    }
}
