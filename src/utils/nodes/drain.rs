//! Empties a node by kubectl's rules.

mod evict;
mod rules;

use std::{
    fmt,
    time::{Duration, Instant},
};

use super::cordon;
use crate::{
    Error, Result,
    api::CoreV1Api,
    api_client::ApiClient,
    model::{V1Pod, V1PodList},
    request::List,
    sync::Stopper,
};

/// Cordons a node, evicts its pods and waits until they are gone, as `kubectl drain` does.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// use std::time::Duration;
/// use kubernetes::utils::drain;
///
/// drain(&client, "worker-1")
///     .ignore_daemonsets(true)
///     .timeout(Duration::from_secs(600))
///     .call_with_progress(|event| println!("{event}"))?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn drain(client: &ApiClient, node: &str) -> Drain {
    Drain { client: client.clone(), node: node.into(), options: Options::default() }
}

/// Drains a node. The options are named after kubectl's flags, and have the same defaults.
///
/// If any pod needs an option that is not set, the error names every such pod and none is evicted. Mirror pods
/// always stay. The node stays cordoned whatever the outcome.
#[derive(Clone, Debug)]
#[must_use = "a builder sends nothing until `.call()`"]
pub struct Drain {
    client: ApiClient,
    node: String,
    options: Options,
}

#[derive(Clone, Debug, Default)]
struct Options {
    ignore_daemonsets: bool,
    delete_emptydir_data: bool,
    force: bool,
    disable_eviction: bool,
    grace_period_seconds: Option<i64>,
    pod_selector: Option<String>,
    skip_wait_for_delete_timeout: Option<Duration>,
    timeout: Option<Duration>,
    dry_run: Option<String>,
    stopper: Stopper,
}

/// A step of a drain. It prints as a line for a person.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum DrainEvent<'a> {
    /// The pod is left alone, for this reason.
    Skipped(&'a V1Pod, &'a str),
    /// The server refuses the eviction for now, as a rule for a disruption budget. It will be tried again.
    Blocked(&'a V1Pod, &'a str),
    /// The server accepted the eviction, and the pod is stopping.
    Evicted(&'a V1Pod),
    /// The pod no longer exists.
    Gone(&'a V1Pod),
}

type Progress<'a> = &'a mut dyn FnMut(DrainEvent<'_>);

impl Drain {
    /// Leaves the pods of DaemonSets running, rather than refuse the drain.
    pub fn ignore_daemonsets(mut self, value: bool) -> Self {
        self.options.ignore_daemonsets = value;
        self
    }

    /// Also evicts pods with an `emptyDir` volume, whose data is lost.
    pub fn delete_emptydir_data(mut self, value: bool) -> Self {
        self.options.delete_emptydir_data = value;
        self
    }

    /// Also evicts pods that no controller will replace.
    pub fn force(mut self, value: bool) -> Self {
        self.options.force = value;
        self
    }

    /// Deletes the pods rather than evict them, which ignores disruption budgets.
    pub fn disable_eviction(mut self, value: bool) -> Self {
        self.options.disable_eviction = value;
        self
    }

    /// How long each pod gets to stop. A negative value leaves the pod's own setting.
    #[doc(alias = "grace_period")]
    pub fn grace_period_seconds(mut self, value: i64) -> Self {
        self.options.grace_period_seconds = Some(value).filter(|seconds| *seconds >= 0);
        self
    }

    /// Takes only the pods that match this label selector.
    pub fn pod_selector(mut self, value: impl Into<String>) -> Self {
        self.options.pod_selector = Some(value.into());
        self
    }

    /// Stops waiting for a pod that should have been gone this long ago, as on a node that is down.
    pub fn skip_wait_for_delete_timeout(mut self, value: Duration) -> Self {
        self.options.skip_wait_for_delete_timeout = Some(value).filter(|value| !value.is_zero());
        self
    }

    /// Gives up after this long, with an error that [`is_timeout`](Error::is_timeout) and names the pods that
    /// are left. Without it, or with zero, the drain waits for ever.
    pub fn timeout(mut self, value: Duration) -> Self {
        self.options.timeout = Some(value).filter(|value| !value.is_zero());
        self
    }

    /// With `"All"`, the server checks the cordon and each eviction once, and nothing changes.
    pub fn dry_run(mut self, value: impl Into<String>) -> Self {
        self.options.dry_run = Some(value.into());
        self
    }

    /// Evicts no more once `stopper` is stopped, and returns an error that names the pods that are left.
    pub fn stop_with(mut self, stopper: &Stopper) -> Self {
        self.options.stopper = self.options.stopper.or(stopper);
        self
    }

    /// Drains the node and returns the pods that had to leave, as they were at the start.
    #[inline]
    pub fn call(self) -> Result<Vec<V1Pod>> {
        self.run(&mut |_| ())
    }

    /// Like [`call`](Self::call), and tells `progress` of each step.
    pub fn call_with_progress(self, mut progress: impl FnMut(DrainEvent<'_>)) -> Result<Vec<V1Pod>> {
        self.run(&mut progress)
    }

    // Whatever decodes or drops a pod is `#[inline]`, so that only programs that drain compile it.
    #[inline]
    fn run(&self, progress: Progress) -> Result<Vec<V1Pod>> {
        if self.options.stopper.is_stopped() {
            return Err(Error::failed(format_args!(
                "cannot drain the node {}: stopped before it began",
                self.node
            )));
        }
        let clock = Clock { start: Instant::now(), timeout: self.options.timeout };
        let mut request = cordon(&self.client, &self.node);
        request.call.timeout = clock.remaining();
        match &self.options.dry_run {
            Some(stage) => request.dry_run(stage),
            None => request,
        }
        .call_as::<serde::de::IgnoredAny>()?;
        let pods = self.pods(&clock).iter().collect::<Result<_>>()?;
        let pods = rules::select(self, pods, progress)?;
        evict::remove(self, &pods, &clock, progress)?;
        Ok(pods)
    }

    fn pods(&self, clock: &Clock) -> List<V1PodList> {
        let all = CoreV1Api::new(&self.client).list_pod_for_all_namespaces();
        // The node exists, so its name has nothing to escape.
        let mut list = all.field_selector(format!("spec.nodeName={}", self.node));
        list.call.timeout = clock.remaining();
        match &self.options.pod_selector {
            Some(selector) => list.label_selector(selector),
            None => list,
        }
    }

    fn failure(&self, cause: impl fmt::Display) -> String {
        let note = if self.options.dry_run.is_some() { "" } else { ", which stays cordoned" };
        format!("cannot drain the node {}{note}: {cause}", self.node)
    }

    fn refusal(&self, cause: impl fmt::Display) -> Error {
        Error::failed(self.failure(cause))
    }
}

struct Clock {
    start: Instant,
    timeout: Option<Duration>,
}

impl Clock {
    fn remaining(&self) -> Option<Duration> {
        self.timeout.map(|timeout| timeout.saturating_sub(self.start.elapsed()))
    }

    fn has_run_out(&self) -> bool {
        self.remaining() == Some(Duration::ZERO)
    }
}

impl<'a> DrainEvent<'a> {
    /// The pod, as it was when the drain began.
    pub fn pod(&self) -> &'a V1Pod {
        match self {
            Self::Skipped(pod, _) | Self::Blocked(pod, _) | Self::Evicted(pod) | Self::Gone(pod) => pod,
        }
    }
}

impl fmt::Display for DrainEvent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pod {} ", label(self.pod()))?;
        match self {
            Self::Skipped(_, reason) => write!(f, "skipped: {reason}"),
            Self::Blocked(_, reason) => write!(f, "blocked: {reason}"),
            Self::Evicted(_) => f.write_str("evicted"),
            Self::Gone(_) => f.write_str("gone"),
        }
    }
}

fn label(pod: &V1Pod) -> String {
    format!("{}/{}", pod.metadata().namespace(), pod.metadata().name())
}
