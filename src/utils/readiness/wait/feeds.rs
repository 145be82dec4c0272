//! Which watches a wait needs, and which objects each serves.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::{Awaited, BrokenPods};
use crate::{
    Result,
    dynamic::{ApiResource, Resources},
    model::{ObjectList, V1Pod, pointer::Json, sealed::Identified},
    request::List,
    sync::Stopper,
    utils::{pods::selector_of, readiness::pod::fatal_problem, rollouts::has_pods},
    watch::{FanIn, Update, name_selector},
};

/// The watch on one kind in one namespace. Objects are given by their index in the wait.
pub(super) struct Feed {
    resources: Resources<Value>,
    /// The awaited objects of this kind, by name. A bundle may have one twice.
    members: HashMap<String, Vec<usize>>,
    /// The names that the watch has not brought yet.
    unseen: HashSet<String>,
    /// If this is the watch on pods, the awaited objects that have pods.
    pub(super) workloads: Vec<usize>,
    stopper: Option<Stopper>,
}

/// Each update comes with the index of its feed.
pub(super) fn start(objects: &[Awaited], fan_in: &mut FanIn<(usize, Update)>) -> Result<Vec<Feed>> {
    let mut feeds = BTreeMap::new();
    for (index, awaited) in objects.iter().enumerate().filter(|(_, awaited)| awaited.is_pending()) {
        let (feed, name) = (feed_of(&mut feeds, awaited.resources.clone()), awaited.object.identity().name);
        feed.members.entry(name.into()).or_default().push(index);
        feed.unseen.insert(name.into());
        if has_pods(&awaited.object) {
            feed_of(&mut feeds, awaited.resources.sibling(ApiResource::of::<V1Pod>())).workloads.push(index);
        }
    }
    let mut feeds: Vec<_> = feeds.into_values().collect();
    for (index, feed) in feeds.iter_mut().enumerate() {
        feed.stopper = Some(fan_in.watch(feed.list(objects), move |update| (index, update))?);
    }
    Ok(feeds)
}

fn feed_of(feeds: &mut BTreeMap<[String; 3], Feed>, resources: Resources<Value>) -> &mut Feed {
    let kind = resources.api_resource();
    let key = [kind.api_version(), kind.kind.clone(), resources.namespace().unwrap_or_default().into()];
    let (members, unseen, workloads) = Default::default();
    feeds.entry(key).or_insert(Feed { resources, members, unseen, workloads, stopper: None })
}

impl Feed {
    /// As narrow as one request can be.
    fn list(&self, objects: &[Awaited]) -> List<ObjectList<Value>> {
        let (list, names) = (self.resources.list(), Vec::from_iter(self.members.keys()));
        match (&names[..], &self.workloads[..]) {
            ([name], []) => list.field_selector(name_selector(name)),
            ([], &[only]) => match selector_of(&objects[only].object) {
                Ok(selector) => list.label_selector(&selector),
                Err(_) => list,
            },
            _ => list,
        }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = usize> {
        self.members.values().flatten().copied()
    }

    /// The awaited objects of this name.
    pub(super) fn see(&mut self, name: &str) -> Vec<usize> {
        self.unseen.remove(name);
        self.members.get(name).cloned().unwrap_or_default()
    }

    pub(super) fn take_unseen(&mut self) -> impl Iterator<Item = usize> {
        self.unseen.drain().filter_map(|name| self.members.get(&name)).flatten().copied()
    }

    /// Keeps `broken` up to date, and returns whether the object is or was a pod in there.
    pub(super) fn note_pod(&self, object: &Value, is_deleted: bool, broken: &mut BrokenPods) -> bool {
        if self.workloads.is_empty() {
            return false;
        }
        let (pods, uid) =
            (broken.entry(object.identity().namespace.into()).or_default(), object.identity().uid);
        if is_deleted
            || object.has("/metadata/deletionTimestamp")
            || fatal_problem(object, Some("")).is_none()
        {
            return pods.remove(uid).is_some();
        }
        pods.insert(uid.into(), object.clone());
        true
    }

    pub(super) fn stop_if_idle(&mut self, objects: &[Awaited]) {
        if !self.members().chain(self.workloads.iter().copied()).any(|index| objects[index].is_pending()) {
            self.stopper.take().iter().for_each(Stopper::stop);
        }
    }
}
