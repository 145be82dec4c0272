//! Reconciles objects on plain threads: the loop of an operator. See the [guide](crate::guide::controllers).
//!
//! ```no_run
//! use kubernetes::{client::*, config, controller::{Action, Controller}, json};
//!
//! let v1 = CoreV1Api::new(&ApiClient::new(config::load_config()?)?);
//! Controller::new(v1.list_namespace().label_selector("!owner"), |namespace| {
//!     let label = json!({"metadata": {"labels": {"owner": "nobody"}}});
//!     v1.patch_namespace(namespace.metadata().name(), label).call()?;
//!     Ok(Action::Done)
//! })
//! .call()?;
//! # Ok::<(), kubernetes::Error>(())
//! ```

mod election;
mod handle;
mod key;
mod owners;
mod run;
mod sources;
mod work_queue;

use std::{fmt, sync::Mutex, time::Duration};

pub use handle::{Handle, Stats};
pub use key::ObjectKey;
pub use owners::Children;
pub use run::Reconciled;
use sources::Source;

use crate::{
    Result,
    informer::SharedInformer,
    leaderelection::LeaseLock,
    model::Object,
    sync::{Backoff, Stopper, lock},
};

const DEFAULT_BACKOFF: Backoff = Backoff::exponential(Duration::from_millis(100), Duration::from_secs(300));

/// What is left to do after a run that succeeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Nothing, until something changes.
    Done,
    /// Run again after this long, or sooner if something changes.
    RequeueAfter(Duration),
}

type Reconcile<'a, T> = Box<dyn Fn(&T) -> Result<Action> + Send + Sync + 'a>;

/// Calls a function for each object of a list, and again whenever the object needs it.
///
/// One object is never reconciled twice at once, and any number of changes during a run cause one more. Nothing
/// runs before every cache has synced. A failure or a panic is logged, and the object is tried again after a pause
/// of its own.
///
/// Each source is a list call, or a [`SharedInformer`] that the controller starts and that others may share. If
/// one of those is stopped, so is the controller.
#[must_use = "nothing happens until `.call()`"]
pub struct Controller<'a, T> {
    informer: SharedInformer<T>,
    reconcile: Reconcile<'a, T>,
    related: Vec<Box<dyn Source>>,
    handle: Handle,
    stopper: Stopper,
    workers: usize,
    backoff: Backoff,
    resync_period: Duration,
    ignores_status: bool,
    timeout: Duration,
    lease: Option<LeaseLock>,
}

impl<'a, T: Object + Send + Sync + 'static> Controller<'a, T> {
    /// `reconcile` gets the cache's latest state of an object. It is not called for one that is gone: to clean up,
    /// use [`with_finalizer`](crate::utils::with_finalizer).
    pub fn new(
        objects: impl Into<SharedInformer<T>>,
        reconcile: impl Fn(&T) -> Result<Action> + Send + Sync + 'a,
    ) -> Self {
        let informer = objects.into();
        Self {
            resync_period: informer.resync_period(),
            informer,
            reconcile: Box::new(reconcile),
            related: Vec::new(),
            handle: Handle::new(),
            stopper: Stopper::new(),
            workers: 4,
            backoff: DEFAULT_BACKOFF,
            ignores_status: false,
            timeout: Duration::MAX,
            lease: None,
        }
    }

    /// Also reconciles an object when one of `children` that names it as an owner is added, changed or deleted.
    ///
    /// Of a list, only the metadata is fetched and only the owners are kept. To read the children, share an informer.
    pub fn owns(mut self, children: impl Children) -> Self {
        self.related.push(children.into_source(self.informer.cache().clone(), self.handle()).0);
        self
    }

    /// When one of `others` is added, changed or deleted, reconciles the objects that `map` names for its old and
    /// its new state. `map` runs on the informer's thread, so it should ask a cache and not the server.
    pub fn watches<U, I>(
        mut self,
        others: impl Into<SharedInformer<U>>,
        map: impl Fn(&U) -> I + Send + 'static,
    ) -> Self
    where
        U: Object + Send + Sync + 'static,
        I: IntoIterator<Item: Into<ObjectKey>>,
    {
        let map = move |_: &str, other: &U| map(other).into_iter().map(Into::into).collect();
        self.related.push(sources::mapped(others.into(), map, self.handle()));
        self
    }

    /// How many objects are reconciled at once, each on a thread: 4 by default, and at least 1.
    pub fn workers(self, workers: usize) -> Self {
        Self { workers: workers.max(1), ..self }
    }

    /// The pauses after an object's failures in a row. By default they double from 0.1 s to 5 minutes, and never
    /// give up. Once its `steps` are used up, the object waits for a change or a resync.
    pub fn backoff(self, backoff: Backoff) -> Self {
        Self { backoff, ..self }
    }

    /// Reconciles each object again at most this long after its last run. Zero turns that off. The default is the
    /// informer's own period, which for a list is zero.
    pub fn resync_period(self, resync_period: Duration) -> Self {
        Self { resync_period, ..self }
    }

    /// Whether to skip a change to nothing but the status of a reconciled object. Owned and watched objects are
    /// not affected.
    ///
    /// A definition without a status subresource counts its status as part of its spec, so nothing is skipped.
    pub fn ignore_status_changes(self, ignores_status: bool) -> Self {
        Self { ignores_status, ..self }
    }

    /// Reconciles only while this process holds `lock`, with Kubernetes' usual 15, 10 and 2 seconds.
    ///
    /// Losing the Lease stops the controller, and is its error. After a stop, the Lease is renewed until the
    /// running work has finished, and then released.
    pub fn leader_election(self, lock: LeaseLock) -> Self {
        Self { lease: Some(lock), ..self }
    }

    /// Stops after this long, as it does through its [`stopper`](Self::stopper). By default it runs for ever.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// For other threads: asks for runs, and reads counts.
    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Ends [`call`](Self::call) from any thread. Runs that are under way finish, and no other begins.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    crate::sync::stop_with!();

    /// Runs until it is stopped.
    ///
    /// Fails if the server refuses a first list, if the caches have not synced within two minutes or the
    /// [`timeout`](Self::timeout), or if the Lease is lost. No failure of `reconcile` ends it.
    #[doc(alias = "run")]
    pub fn call(self) -> Result<()> {
        self.run(&|_| ())
    }

    /// Like [`call`](Self::call), and tells `progress` of each run as it ends, on the worker's thread.
    pub fn call_with_progress(self, progress: impl FnMut(&Reconciled<'_>) + Send) -> Result<()> {
        let progress = Mutex::new(progress);
        self.run(&|run| lock(&progress)(run))
    }
}

impl<T> fmt::Debug for Controller<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Controller({:?})", self.informer)
    }
}
