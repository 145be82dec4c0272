//! From a workload, a Service or a selector to its pods.

mod dispatch;
mod logs;

use std::cmp::Reverse;

pub(super) use dispatch::PodFeed;
pub use logs::{PodLogLine, PodLogLines, PodLogs};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Error, Result,
    api_client::ApiClient,
    dynamic::{ApiResource, DynamicClient, Resources},
    labels::Selector,
    model::{ObjectList, V1LabelSelector, V1Pod, type_of},
    request::List,
    watch::name_selector,
};

/// The pods that a name, a workload, a Service or a selector stands for, now and later.
///
/// ```no_run
/// # use kubernetes::{client::*, utils::Pods};
/// # fn example(client: ApiClient) -> kubernetes::Result<()> {
/// let pods = Pods::find(&client, "deploy/web", "shop")?;
/// println!("{} pods; kubectl would read {}", pods.list().call()?.items().len(), pods.pick_for_logs()?.metadata().name());
/// for line in pods.logs().tail_lines(10).watch() {
///     println!("{}", line?);
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Pods {
    pods: Resources<V1Pod>,
    which: Which,
}

#[derive(Clone, Debug)]
enum Which {
    Named(String),
    Selected(Selector),
}

impl Pods {
    /// As `kubectl logs` takes them: `POD`, or `TYPE/NAME` of a pod or of any kind that has a `spec.selector`.
    pub fn find(client: &ApiClient, target: &str, namespace: &str) -> Result<Self> {
        let Some((kind, name)) = target.split_once('/') else {
            return Ok(Self::new(client, namespace, Which::Named(target.into())));
        };
        Self::of(client, &DynamicClient::new(client).find(kind)?.in_namespace(namespace).read(name).call()?)
    }

    /// The pods of an object that is at hand: a model, a type of your own or a `Value`. It sends nothing.
    ///
    /// An object whose selector is absent or empty is an error.
    pub fn of(client: &ApiClient, object: &impl Serialize) -> Result<Self> {
        Self::of_value(&Resources::<V1Pod>::new(client), &serde_json::to_value(object)?)
    }

    /// The pods in `namespace` that `selector` matches.
    pub fn selected(client: &ApiClient, selector: Selector, namespace: &str) -> Self {
        Self::new(client, namespace, Which::Selected(selector))
    }

    /// The same selection across the cluster.
    #[must_use]
    pub fn all_namespaces(self) -> Self {
        Self { pods: self.pods.all_namespaces(), ..self }
    }

    /// Lists or watches the pods.
    pub fn list(&self) -> List<ObjectList<V1Pod>> {
        match &self.which {
            Which::Named(name) => self.pods.list().field_selector(name_selector(name)),
            Which::Selected(selector) => self.pods.list().label_selector(selector),
        }
    }

    /// The logs of all their containers.
    pub fn logs(&self) -> PodLogs {
        PodLogs::new(self.clone())
    }

    /// The pod that `kubectl logs` would read: the one ready the longest, or else the one restarted most.
    #[inline] // So that only programs that call it compile a pod's decoder.
    pub fn pick_for_logs(&self) -> Result<V1Pod> {
        self.pick(|pod| {
            let phase = ["Unknown", "Pending"].iter().position(|phase| *phase == pod.status().phase());
            (phase, readiness(pod), Reverse(restarts(pod)))
        })
    }

    /// The pod that `kubectl exec` would enter: the one ready the longest, or else the one restarted least.
    #[inline]
    pub fn pick_for_exec(&self) -> Result<V1Pod> {
        self.pick(|pod| {
            let phase = ["Unknown", "Running"].iter().position(|phase| *phase == pod.status().phase());
            (Reverse(phase), readiness(pod), restarts(pod))
        })
    }

    /// The lowest rank wins, among the pods that have a node. Of equals, the oldest does.
    fn pick<K: Ord>(&self, rank: fn(&V1Pod) -> K) -> Result<V1Pod> {
        let selector = match &self.which {
            Which::Named(name) => return self.pods.read(name).call(),
            Which::Selected(selector) => selector,
        };
        let key =
            |pod: &V1Pod| (pod.spec().node_name().is_empty(), rank(pod), pod.metadata().creation_timestamp());
        let mut best = None;
        for pod in self.list().iter() {
            best = best.into_iter().chain([pod?]).min_by_key(key);
        }
        let place = self.pods.namespace().unwrap_or("the cluster");
        best.ok_or_else(|| Error::failed(format_args!("no pod in {place} matches {selector}")))
    }

    fn new(client: &ApiClient, namespace: &str, which: Which) -> Self {
        Self { pods: Resources::new(client).in_namespace(namespace), which }
    }

    /// It keeps to the client, the default namespace and the confinement of `beside`.
    pub(super) fn of_value<T>(beside: &Resources<T>, object: &Value) -> Result<Self> {
        let metadata = &object["metadata"];
        let (kind, name) =
            (object["kind"].as_str().unwrap_or("object"), metadata["name"].as_str().unwrap_or_default());
        let namespace = metadata["namespace"].as_str().or(beside.namespace()).unwrap_or_default();
        let pods = beside.sibling(ApiResource::of::<V1Pod>()).in_namespace(namespace);
        if type_of(object) == ("v1", "Pod") {
            return Ok(Self { pods, which: Which::Named(name.into()) });
        }
        let selector = selector_of(object)?;
        if [Selector::nothing(), Selector::everything()].contains(&selector) {
            return Err(Error::failed(format_args!("the {kind} {namespace}/{name} has no selector of pods")));
        }
        Ok(Self { pods, which: Which::Selected(selector) })
    }

    /// As `Value`s, so that a pod's decoder is not compiled into every program.
    pub(super) fn list_values(&self) -> List<ObjectList<Value>> {
        List::of(self.list().call)
    }
}

/// What `spec.selector` says.
pub(super) fn selector_of(object: &Value) -> Result<Selector> {
    let selector = &object["spec"]["selector"];
    // A Service and a ReplicationController have plain labels there.
    match (Deserialize::deserialize(selector), selector.as_str()) {
        (Ok(labels), _) => Selector::from_labels(&labels),
        (_, Some(text)) => text.parse(),
        _ => Selector::from_field(Option::<V1LabelSelector>::deserialize(selector)?.as_ref()),
    }
}

/// Lowest for the pod that has been ready the longest.
#[inline]
fn readiness(pod: &V1Pod) -> impl Ord + use<> {
    let ready = pod.status().conditions().iter().find(|it| it.type_() == "Ready" && it.status() == "True");
    let since = ready.and_then(|condition| condition.last_transition_time());
    (ready.is_none(), since.is_none(), since)
}

#[inline]
fn restarts(pod: &V1Pod) -> Option<i32> {
    pod.status().container_statuses().iter().filter_map(|it| it.restart_count()).chain([0]).max()
}
