//! What an apply would change, by a dry run on the server.

mod compare;

use std::{collections::BTreeMap, fmt, sync::Mutex, time::Duration};

use serde_json::Value;

use super::{
    WriteManifests,
    job::{is_definition, name},
    plan::Step,
    prune::Pruner,
    send::Sender,
};
use crate::{
    Result,
    dynamic::{ApiResource, Discovery, Resources},
    error::one_line,
    model::{group_kind, sealed::Identified, type_of},
    sync::lock,
    utils::{
        RolloutUndo,
        rollouts::{has_rollouts, undo_to_current},
    },
    yaml,
};

/// How often an object is read and tried while others keep writing to it in between.
const TRIES: usize = 5;
/// After this long on one object, the text is still right but may not be the shortest.
const SEARCH_TIME: Duration = Duration::from_secs(1);

/// What [`WriteManifests::diff`] returns. It changes nothing, but needs the rights that the apply does, and `get`.
///
/// An object that the server would refuse is an error, as in the apply.
#[derive(Clone, Debug)]
#[must_use = "a builder sends nothing until `.call()`"]
pub struct DiffManifests(pub(super) WriteManifests);

/// What an apply would do to each object. It prints as a unified diff, which is empty if nothing would change.
#[derive(Clone, Debug)]
pub struct Diff {
    objects: Vec<ObjectDiff>,
}

/// What an apply would do to one object. It prints as a unified diff of its YAML.
///
/// Neither side has the server's bookkeeping. The values and annotations of a Secret are `***`, or `*** (before)`
/// and `*** (after)` where they differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectDiff {
    /// What would become of it.
    pub change: Change,
    /// As it is. Null if it does not exist.
    pub before: Value,
    /// As it would be. Null if it would be pruned.
    pub after: Value,
    /// The fields that would change, as in `.spec.replicas`. Empty unless it is [`Change::Changed`].
    pub paths: Vec<String>,
    /// False if the server cannot try the object until the same bundle has created its namespace, or has created or
    /// changed its definition. [`after`](Self::after) is then the manifest as written, without defaults.
    pub is_checked: bool,
    resources: Resources<Value>,
}

/// What would become of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It does not exist yet.
    Created,
    /// Some of its fields would change.
    Changed,
    /// It would stay as it is.
    Unchanged,
    /// It has left the bundle, and would be deleted.
    Pruned,
}

impl DiffManifests {
    /// Compares the bundle with the cluster.
    pub fn call(self) -> Result<Diff> {
        self.run(&mut |_| {})
    }

    /// Like [`call`](Self::call), and gives `progress` each object's diff as soon as it is known, in order.
    pub fn call_with_progress(self, mut progress: impl FnMut(&ObjectDiff)) -> Result<Diff> {
        self.run(&mut progress)
    }

    fn run(&self, progress: &mut dyn FnMut(&ObjectDiff)) -> Result<Diff> {
        let (mut plan, mut parent) = self.0.plan()?;
        let (discovery, redefined, found) =
            (plan.discovery.clone(), Mutex::default(), Mutex::new(BTreeMap::new()));
        let compare = |sender: &Sender, step: &Step| {
            let (diff, result) = self.compare(&discovery, &redefined, sender, step)?;
            lock(&found).insert(step.index, diff);
            Ok(result)
        };
        let mut objects = Vec::new();
        let mut add = |diff| {
            progress(&diff);
            objects.push(diff);
        };
        self.0.send_all(&mut plan, parent.as_mut(), &compare, &mut |index, _| {
            let diff = lock(&found).remove(&index);
            diff.into_iter().for_each(&mut add);
        })?;
        if let Some(parent) = parent.filter(|_| plan.has_succeeded()) {
            let doomed = Pruner::new(&plan, parent).stale()?.into_iter().filter(|stale| stale.kept.is_none());
            doomed.for_each(|stale| add(ObjectDiff::new(stale.resources, stale.object, Value::Null, true)));
        }
        plan.report(Vec::new()).map(|_| Diff { objects })
    }

    /// Also returns the object as the dry run does. `redefined` has the kinds whose definitions would change.
    fn compare(
        &self,
        discovery: &Discovery,
        redefined: &Mutex<Vec<ApiResource>>,
        sender: &Sender,
        step: &Step,
    ) -> Result<(ObjectDiff, Value)> {
        let (manifest, job) = (step.object(), &self.0.job);
        let ((group, kind), api_version) = (group_kind(manifest), type_of(manifest).0);
        // An object that moves to a new version exists in an old one.
        let served = match step.new_kind {
            Some(_) => discovery.any_version(group, kind).map(|kind| sender.resources.sibling(kind.clone())),
            None => Some(sender.resources.clone()),
        };
        let try_once = || {
            let mut read = served.as_ref().filter(|_| self.0.apply).map(|served| served.read(name(manifest)));
            read.iter_mut().for_each(|read| read.call.timeout = job.timeout);
            let live = match read.map(|read| read.call()) {
                Some(Err(error)) if error.is_not_found() => Value::Null,
                live => live.transpose()?.unwrap_or_default(),
            };
            match sender.send(step) {
                Err(error)
                    if matches!(error.status(), Some(400 | 422 | 500))
                        && lock(redefined).iter().any(|it| it.is(api_version, kind)) =>
                {
                    Ok((live, None))
                }
                merged => merged.map(|merged| (live, merged)),
            }
        };
        let (mut live, mut merged) = try_once()?;
        for _ in 1..TRIES {
            if merged
                .as_ref()
                .is_some_and(|it| it.identity().resource_version != live.identity().resource_version)
            {
                (live, merged) = try_once()?;
            }
        }
        let (is_checked, result) = (merged.is_some(), merged.unwrap_or_else(|| manifest.clone()));
        let diff = ObjectDiff::new(sender.resources.clone(), live, result.clone(), is_checked);
        if is_definition(manifest) && diff.change == Change::Changed {
            lock(redefined).extend(ApiResource::defined_by(&result));
        }
        Ok((diff, result))
    }
}

impl Diff {
    /// The bundle's objects in its order, and then those that would be pruned.
    pub fn objects(&self) -> &[ObjectDiff] {
        &self.objects
    }

    /// Whether anything would be created, changed or pruned.
    pub fn has_changes(&self) -> bool {
        self.objects.iter().any(|object| object.change != Change::Unchanged)
    }

    /// For each workload whose pod template would change, the undo that brings back the revision that it has now.
    /// It sends at once, so call it before the apply. Such an undo does nothing if the apply never got that far.
    pub fn rollbacks(&self) -> Result<Vec<RolloutUndo<Value>>> {
        let rolls = |it: &&ObjectDiff| {
            has_rollouts(&it.before) && it.paths.iter().any(|path| path.starts_with(".spec.template."))
        };
        let undos =
            self.objects.iter().filter(rolls).map(|it| undo_to_current(&it.resources, name(&it.before)));
        undos.filter_map(Result::transpose).collect()
    }
}

impl ObjectDiff {
    fn new(resources: Resources<Value>, mut before: Value, mut after: Value, is_checked: bool) -> Self {
        compare::prepare(resources.api_resource(), &mut before, &mut after);
        let change = match (&before, &after) {
            (Value::Null, _) => Change::Created,
            (_, Value::Null) => Change::Pruned,
            _ if before == after => Change::Unchanged,
            _ => Change::Changed,
        };
        let paths = if change == Change::Changed { compare::paths(&before, &after) } else { Vec::new() };
        Self { change, before, after, paths, is_checked, resources }
    }

    /// The object as it would be or, if it would be pruned, as it is.
    pub fn object(&self) -> &Value {
        if self.after.is_null() { &self.before } else { &self.after }
    }
}

impl fmt::Display for Diff {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.objects.iter().try_for_each(|object| object.fmt(f))
    }
}

impl fmt::Display for ObjectDiff {
    #[inline] // So that only programs that print a diff compile the algorithms.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.change == Change::Unchanged {
            return Ok(());
        }
        let text = |side: &Value| if side.is_null() { String::new() } else { yaml::to_kubectl_string(side) };
        let (before, after) = (text(&self.before), text(&self.after));
        // As kubectl names the files that it compares.
        let (own, (api_version, kind)) = (self.object().identity(), type_of(self.object()));
        let file = one_line(&format_args!(
            "{}.{kind}.{}.{}",
            api_version.replace('/', "."),
            own.namespace,
            own.name
        ));
        let diff = similar::TextDiff::configure().timeout(SEARCH_TIME).diff_lines(&before, &after);
        write!(f, "{}", diff.unified_diff().header(&format!("live/{file}"), &format!("merged/{file}")))
    }
}
