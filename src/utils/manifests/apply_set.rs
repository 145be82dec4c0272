//! Kubernetes' ApplySet convention: a parent Secret that records where to look, and members that bear its id.

use std::collections::{BTreeSet, HashMap, HashSet};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};

use super::{
    job::{Job, key},
    managed_fields::owns_label,
    plan::Plan,
};
use crate::{
    Error, Result,
    dynamic::{ApiResource, Resources},
    error::object_label,
    model::{
        V1Secret, group_kind,
        pointer::{Json, fields},
        sealed::Identified,
    },
    utils::{DEFAULT_BACKOFF, on_error},
};

pub(super) const PART_OF: &str = "applyset.kubernetes.io/part-of";
const ID: &str = "applyset.kubernetes.io/id";
const TOOLING: &str = "applyset.kubernetes.io/tooling";
const KINDS: &str = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES: &str = "applyset.kubernetes.io/additional-namespaces";
/// Stored in clusters, so it must never change.
const TOOL: &str = "kubernetes-blocking";
/// The field manager of the parent, and the second one of each member's label.
pub(super) const SET_MANAGER: &str = "kubernetes-blocking-applyset";

/// A named set of objects, for [`WriteManifests::prune`](super::WriteManifests::prune).
///
/// Its record is a Secret of that name, which the first apply creates. An apply is refused, before it changes
/// anything, if that Secret is another tool's or if one of the objects belongs to another set.
#[derive(Clone, Debug)]
#[must_use]
pub struct ApplySet {
    pub(super) name: String,
    namespace: Option<String>,
    allow_empty: bool,
    pub(super) prune_namespaces: bool,
    pub(super) prune_definitions: bool,
}

impl ApplySet {
    /// A set whose Secret is in the namespace of the objects that name none.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            namespace: None,
            allow_empty: false,
            prune_namespaces: false,
            prune_definitions: false,
        }
    }

    /// The namespace of the Secret. The same name in another namespace is another set.
    pub fn namespace(self, namespace: impl Into<String>) -> Self {
        Self { namespace: Some(namespace.into()), ..self }
    }

    /// Whether a bundle without objects prunes every member, rather than be refused.
    pub fn allow_empty(self, allow_empty: bool) -> Self {
        Self { allow_empty, ..self }
    }

    /// Whether a Namespace that has left the bundle is deleted, and with it all that it holds. One that holds a
    /// remaining member, or the set's Secret, never is.
    pub fn prune_namespaces(self, prune_namespaces: bool) -> Self {
        Self { prune_namespaces, ..self }
    }

    /// Whether a custom resource definition that has left the bundle is deleted, and with it every object of its
    /// kind. That of a remaining member never is.
    pub fn prune_definitions(self, prune_definitions: bool) -> Self {
        Self { prune_definitions, ..self }
    }
}

impl From<&str> for ApplySet {
    fn from(name: &str) -> Self {
        Self::new(name)
    }
}

impl From<String> for ApplySet {
    fn from(name: String) -> Self {
        Self::new(name)
    }
}

/// Where members may be.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Extent {
    /// Each as `Kind.group`, or `Kind` for the core group.
    pub(super) kinds: BTreeSet<String>,
    pub(super) namespaces: BTreeSet<String>,
}

impl Extent {
    pub(super) fn add(&mut self, object: &Value, is_namespaced: bool) {
        self.kinds.insert(match group_kind(object) {
            ("", kind) => kind.into(),
            (group, kind) => format!("{kind}.{group}"),
        });
        self.namespaces.extend(is_namespaced.then(|| object.identity().namespace.into()));
    }

    fn union(&self, other: &Self) -> Self {
        Self { kinds: &self.kinds | &other.kinds, namespaces: &self.namespaces | &other.namespaces }
    }
}

/// A set's Secret. At every moment it covers all the members, so a run that is killed loses none.
pub(super) struct Parent<'a> {
    pub(super) set: &'a ApplySet,
    job: &'a Job,
    pub(super) id: String,
    pub(super) namespace: String,
    /// That of the Secret as last seen. `None` if there is no Secret.
    version: Option<String>,
    pub(super) recorded: Extent,
    /// That of the bundle.
    pub(super) wanted: Extent,
}

impl<'a> Parent<'a> {
    /// Checks that the set may have the plan's objects, and labels them. It writes nothing.
    pub(super) fn open(set: &'a ApplySet, plan: &mut Plan<'a>) -> Result<Self> {
        let namespace = set.namespace.as_deref().unwrap_or(plan.job.default_namespace()).to_owned();
        let hash = ring::digest::digest(
            &ring::digest::SHA256,
            format!("{}.{namespace}.Secret.", set.name).as_bytes(),
        );
        let id = format!("applyset-{}-v1", BASE64_URL_SAFE_NO_PAD.encode(hash));
        let wanted = Extent { kinds: BTreeSet::new(), namespaces: [namespace.clone()].into() };
        let mut parent =
            Self { set, job: plan.job, id, namespace, version: None, recorded: Extent::default(), wanted };
        if plan.steps.is_empty() && !set.allow_empty {
            return Err(parent.refusal(
                "the bundle holds no objects, which would prune them all; `allow_empty` permits that",
            ));
        }
        parent.read()?;
        parent.check_members(plan)?;
        for index in 0..plan.steps.len() {
            // An object of an unknown kind fails by itself.
            if let Ok(resources) = plan.resources(&plan.steps[index]) {
                let object = &mut plan.steps[index].manifest.object;
                parent.wanted.add(object, resources.api_resource().namespaced);
                fields(&mut object["metadata"]["labels"]).insert(PART_OF.into(), parent.id.clone().into());
            }
        }
        Ok(parent)
    }

    fn check_members(&self, plan: &Plan) -> Result<()> {
        let mut names = HashMap::<_, HashSet<_>>::new();
        for step in &plan.steps {
            let ((group_kind, namespace, name), origin) = (key(step.object()), &step.manifest.origin);
            if (group_kind, namespace, name) == (("", "Secret"), &self.namespace, &self.set.name) {
                return Err(self.refusal(format_args!("{origin}: this Secret has the set's own name")));
            }
            if step.object()["metadata"]["labels"][PART_OF].as_str().is_some_and(|id| id != self.id) {
                return Err(self.refusal(format_args!("{origin}: the object has the label of another set")));
            }
            names.entry((group_kind, namespace)).or_default().insert(name);
        }
        for (((group, kind), namespace), names) in names {
            let Some(kind) = plan.discovery.any_version(group, kind) else { continue };
            let mut list = self
                .job
                .resources(kind, namespace)
                .list()
                .label_selector(format!("{PART_OF},{PART_OF}!={}", self.id));
            list.call.timeout = self.job.timeout;
            for other in list.iter() {
                let other = other?;
                if names.contains(other.identity().name) {
                    return Err(self.refusal(format_args!(
                        "{} belongs to another set; to move it, remove its label {PART_OF}",
                        object_label(&other)
                    )));
                }
            }
        }
        Ok(())
    }

    fn secrets(&self) -> Resources<Value> {
        self.job.resources(&ApiResource::of::<V1Secret>(), &self.namespace)
    }

    fn read(&mut self) -> Result<()> {
        let mut read = self.secrets().read(&self.set.name);
        read.call.timeout = self.job.timeout;
        let secret = match read.call() {
            // It may also be the namespace that is missing.
            Err(error) if error.is_not_found() => None,
            outcome => Some(outcome?),
        };
        (self.version, self.recorded) = Default::default();
        let Some(secret) = secret else { return Ok(()) };
        let annotation = |key: &str| secret["metadata"]["annotations"][key].as_str().unwrap_or_default();
        match annotation(TOOLING).rsplit_once('/').map_or(annotation(TOOLING), |(tool, _)| tool) {
            "" => return Err(self.refusal("a Secret of that name exists, and is no set's record")),
            TOOL if secret["metadata"]["labels"][ID] == self.id => {}
            TOOL => {
                return Err(self.refusal(format_args!("the label {ID} of its Secret does not fit its name")));
            }
            tool => return Err(self.refusal(format_args!("it belongs to another tool, {tool}"))),
        }
        let list =
            |key| annotation(key).split(',').filter(|item| !item.is_empty()).map(String::from).collect();
        self.recorded = Extent { kinds: list(KINDS), namespaces: list(NAMESPACES) };
        self.recorded.namespaces.insert(self.namespace.clone());
        self.version = Some(secret.identity().resource_version.into());
        Ok(())
    }

    /// Adds the bundle's kinds and namespaces to the record.
    pub(super) fn widen(&mut self) -> Result<()> {
        let mut is_stale = false;
        on_error(
            DEFAULT_BACKOFF,
            |error: &Error| error.status() == Some(409),
            || {
                if std::mem::replace(&mut is_stale, true) {
                    self.read()?;
                }
                self.write(self.recorded.union(&self.wanted))
            },
        )
    }

    /// Records only the bundle's kinds and namespaces, unless another run has written the record meanwhile.
    pub(super) fn narrow(&mut self) -> Result<()> {
        match self.write(self.wanted.clone()) {
            Err(error) if error.status() == Some(409) => self.read().and_then(|()| self.widen()),
            outcome => outcome,
        }
    }

    fn write(&mut self, extent: Extent) -> Result<()> {
        if extent != self.recorded && !self.job.is_dry_run() {
            let others = extent.namespaces.iter().filter(|namespace| **namespace != self.namespace);
            let annotations = json!({
                TOOLING: format!("{TOOL}/v{}", env!("CARGO_PKG_VERSION")),
                KINDS: Vec::from_iter(extent.kinds.iter().cloned()).join(","),
                NAMESPACES: Vec::from_iter(others.cloned()).join(","),
            });
            let mut secret = json!({"metadata": {"name": self.set.name, "labels": {ID: self.id}, "annotations": annotations}});
            secret.set("/metadata/resourceVersion", self.version.clone());
            let stored = if self.version.is_some() {
                let mut request = self.secrets().patch(&self.set.name, secret).field_manager(SET_MANAGER);
                request.call.timeout = self.job.timeout;
                request.call()
            } else {
                let mut request = self.secrets().create(secret).field_manager(SET_MANAGER);
                request.call.timeout = self.job.timeout;
                request.call()
            }?;
            self.version = Some(stored.identity().resource_version.into());
        }
        self.recorded = extent;
        Ok(())
    }

    pub(super) fn label(&self) -> String {
        format!("the set {}/{}", self.namespace, self.set.name)
    }

    fn refusal(&self, reason: impl std::fmt::Display) -> Error {
        Error::input(format_args!("cannot apply {}: {reason}; nothing was changed", self.label()))
    }
}

/// Gives a member's label a second owner, once. An apply without the set then leaves the label alone, where it
/// would otherwise drop it and leave the object never to be pruned, and an apply of another set conflicts.
pub(super) fn secure_membership(
    job: &Job,
    resources: &Resources<Value>,
    stored: Value,
    id: &str,
) -> Result<Value> {
    if !stored.has("/metadata/managedFields") || owns_label(&stored, SET_MANAGER, PART_OF) {
        return Ok(stored);
    }
    // With the uid, it cannot create an empty object in place of one that has just gone.
    let own = stored.identity();
    let label = json!({"metadata": {"name": own.name, "uid": own.uid, "labels": {PART_OF: id}}});
    let mut request = resources.apply(label).field_manager(SET_MANAGER);
    request.call.timeout = job.timeout;
    request.call()
}
