//! A local copy of a collection, kept current on a thread. Python's `kubernetes.informer`.
//!
//! ```
//! # let fake = kubernetes::testing::FakeCluster::start()?;
//! # let client = fake.client();
//! use std::time::Duration;
//!
//! use kubernetes::{client::*, informer::{Event, SharedInformer}};
//!
//! let v1 = CoreV1Api::new(&client);
//! let pods = SharedInformer::new(v1.list_namespaced_pod("default"));
//! pods.add_event_handler(|event| {
//!     if let Event::Modified { old, new } = event {
//!         println!("{}: {} to {}", new.metadata().name(), old.status().phase(), new.status().phase());
//!     }
//! })?;
//! pods.start()?;
//! pods.wait_for_sync(Duration::from_secs(30))?;
//! println!("{} pods", pods.cache().len());
//! # Ok::<(), kubernetes::Error>(())
//! ```

mod backlog;
mod cache;
mod event;
mod handlers;
mod index;
mod progress;

use std::{
    fmt,
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::Duration,
};

pub use cache::ObjectCache;
pub(crate) use cache::{key, split_key};
pub use event::Event;
pub use handlers::HandlerId;
use handlers::Handlers;
pub(crate) use handlers::{Observer, survive};
pub use index::Index;
use progress::Progress;

use crate::{
    Error, Result,
    model::{ItemList, Object, sealed::Identified},
    request::List,
    sync::lock,
    watch::{Reflector, Step, Stopper},
};

/// Watches a collection on a thread, keeps its objects in an [`ObjectCache`] and tells handlers of each change.
///
/// It retries after every failure, refusals too. An object that does not fit `T` is an [`Event::Error`]; the cache
/// keeps its last good state until it fits again or is deleted.
///
/// Its clones are the same informer, which stops when the last is dropped. So give a handler a clone of the
/// [`cache`](Self::cache), and not of the informer.
#[must_use = "an informer stops when it is dropped"]
pub struct SharedInformer<T>(Arc<Running<T>>);

/// What the clones share. The informer's thread has no part in it, so that dropping them stops that thread.
struct Running<T> {
    shared: Arc<Shared<T>>,
    stopper: Stopper,
    /// Until it starts.
    follow: Mutex<Option<Follow>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

/// The body of the informer's thread.
type Follow = Box<dyn FnOnce() + Send>;

struct Shared<T> {
    handlers: Arc<Handlers<T>>,
    progress: Progress,
}

impl<T: Object + Send + Sync + 'static> SharedInformer<T> {
    /// Follows what `list` selects. Its `resource_version` and `timeout_seconds` are ignored.
    pub fn new<L: ItemList<Item = T>>(list: List<L>) -> Self {
        Self::projected(list, |object| object)
    }
}

impl<T: Send + Sync + 'static> SharedInformer<T> {
    /// Keeps what `project` makes of each object.
    pub(crate) fn projected<L: ItemList<Item: 'static>>(list: List<L>, project: fn(L::Item) -> T) -> Self {
        let reflector = Reflector::for_informer(list.call, L::Item::as_model().map(|model| model.schema));
        let stopper = reflector.stopper().clone();
        let progress = Progress::new(reflector.to_string());
        let shared = Arc::new(Shared { handlers: Arc::new(Handlers::new(stopper.clone())), progress });
        let filled = Arc::clone(&shared);
        let follow: Follow = Box::new(move || filled.follow(reflector, project));
        Self(Arc::new(Running {
            shared,
            stopper,
            follow: Mutex::new(Some(follow)),
            thread: Mutex::default(),
        }))
    }

    /// Every `period`, gives each handler each cached object again, as a [`Modified`](Event::Modified) whose
    /// `old` and `new` are the same `Arc`. It asks nothing of the server. Zero, the default, turns it off.
    pub fn with_resync_period(self, period: Duration) -> Self {
        *lock(&self.handlers().resync_period) = period;
        self
    }

    /// Changes each object before it is cached, as a rule to drop what the program never reads. Set it before the
    /// start. Several run in the order given.
    ///
    /// A panic is an [`Event::Error`], and the cache keeps the object's last good state.
    ///
    /// ```
    /// # let fake = kubernetes::testing::FakeCluster::start()?;
    /// # let v1 = kubernetes::client::CoreV1Api::new(&fake.client());
    /// let pods = kubernetes::informer::SharedInformer::new(v1.list_pod_for_all_namespaces())
    ///     .with_transform(|pod| *pod.metadata_mut().managed_fields_mut() = Vec::new());
    /// # Ok::<(), kubernetes::Error>(())
    /// ```
    pub fn with_transform(self, transform: impl Fn(&mut T) + Send + 'static) -> Self {
        lock(&self.handlers().transforms).push(Box::new(transform));
        self
    }

    /// Keeps the objects, those already cached too, under each of the keys that `keys` gives for them.
    ///
    /// `keys` runs on the informer's thread. An object for which it panics has none.
    ///
    /// ```
    /// # let fake = kubernetes::testing::FakeCluster::start()?;
    /// # let v1 = kubernetes::client::CoreV1Api::new(&fake.client());
    /// # let pods = kubernetes::informer::SharedInformer::new(v1.list_pod_for_all_namespaces());
    /// let by_node = pods.add_index(|pod| [pod.spec().node_name().to_owned()]);
    /// println!("{} pods", by_node.get("worker-1").len());
    /// # Ok::<(), kubernetes::Error>(())
    /// ```
    #[doc(alias("key_func", "add_indexers"))]
    pub fn add_index<I: IntoIterator<Item = String>>(
        &self,
        keys: impl Fn(&T) -> I + Send + 'static,
    ) -> Index<T> {
        let (index, observer) = Index::new(move |object| keys(object).into_iter().collect());
        self.handlers().add_index(observer);
        index
    }

    /// Calls `handler` with each object that is already cached, as [`Added`](Event::Added), then with every event.
    ///
    /// Each handler has a thread and a queue of its own, so a slow one delays only itself, and the cache may
    /// be ahead of the event. After a panic it gets the next event. Fails if the thread cannot be started.
    pub fn add_event_handler(&self, handler: impl FnMut(Event<T>) + Send + 'static) -> Result<HandlerId> {
        self.handlers().add(Box::new(handler), false)
    }

    /// Like [`add_event_handler`](Self::add_event_handler), but the queue keeps only each object's latest change,
    /// so it stays small however slow the handler is.
    ///
    /// Changes that wait merge into one, from the state that the handler was last told to the newest. An object
    /// that came and went meanwhile is left out. Of errors, the latest is kept, and the latest about each object.
    pub fn add_coalescing_event_handler(
        &self,
        handler: impl FnMut(Event<T>) + Send + 'static,
    ) -> Result<HandlerId> {
        self.handlers().add(Box::new(handler), true)
    }

    /// Starts the thread, unless it is running. An informer that was stopped cannot start again.
    pub fn start(&self) -> Result<()> {
        let mut thread = lock(&self.0.thread);
        if self.0.stopper.is_stopped() {
            return Err(Error::input(format_args!("{self:?} was stopped; make a new one")));
        }
        if let Some(follow) = lock(&self.0.follow).take() {
            *thread = Some(thread::Builder::new().name("informer".into()).spawn(follow)?);
        }
        Ok(())
    }
}

impl<T> SharedInformer<T> {
    /// The objects. Clone it to read them on other threads or in a handler.
    pub fn cache(&self) -> &ObjectCache<T> {
        self.handlers().cache()
    }

    /// Returns once the cache holds its first whole list. Handlers may still be working through it.
    ///
    /// A refusal such as 403 is returned at once, while the informer goes on trying.
    pub fn wait_for_sync(&self, timeout: Duration) -> Result<()> {
        self.wait_for_sync_until(timeout, &self.0.stopper)
    }

    /// `stopper` must follow the informer's.
    pub(crate) fn wait_for_sync_until(&self, timeout: Duration, stopper: &Stopper) -> Result<()> {
        if lock(&self.0.follow).is_some() {
            return Err(Error::input(format_args!("{self:?} is not running; call `start` first")));
        }
        self.0.shared.progress.wait_for_sync(timeout, stopper)
    }

    /// Whether the cache has held a whole list.
    pub fn has_synced(&self) -> bool {
        self.0.shared.progress.has_synced()
    }

    /// The handler gets no further event, though a call that is under way runs to its end.
    pub fn remove_event_handler(&self, handler: HandlerId) {
        self.handlers().remove(handler);
    }

    /// Ends the watch and removes every handler. The cache keeps its objects, and no longer changes.
    pub fn stop(&self) {
        self.0.stop();
    }

    /// Does what [`stop`](Self::stop) does from any thread, but does not wait for the informer's thread.
    pub fn stopper(&self) -> Stopper {
        self.0.stopper.clone()
    }

    crate::sync::stop_with!();

    /// `observer` first gets the cached objects. It is removed as a handler is.
    pub(crate) fn add_observer(&self, observer: Observer<T>) -> HandlerId {
        self.handlers().add_observer(observer)
    }

    pub(crate) fn resync_period(&self) -> Duration {
        *lock(&self.handlers().resync_period)
    }

    fn handlers(&self) -> &Arc<Handlers<T>> {
        &self.0.shared.handlers
    }
}

impl<T> Running<T> {
    fn stop(&self) {
        self.stopper.stop();
        self.shared.handlers.remove_handlers();
        // Held during the join, so that every caller waits for it.
        let mut thread = lock(&self.thread);
        thread.take_if(|it| it.thread().id() != thread::current().id()).map(JoinHandle::join);
    }
}

impl<T> Shared<T> {
    fn follow<O: Object>(&self, mut reflector: Reflector, project: fn(O) -> T) {
        let mut decoded = Vec::<O>::new();
        while let Some(step) = reflector.next(&mut decoded) {
            match step {
                Step::Change(change) => {
                    let Some(object) = decoded.pop() else { continue };
                    let key = key(object.identity().namespace, object.identity().name);
                    self.handlers.apply(change, &key, project(object), reflector.is_stand_in);
                }
                Step::Listed => self.progress.synced(),
                Step::Undecodable(error) => {
                    log::warn!(target: "kubernetes", "{error}; skipping it");
                    self.handlers.report(error);
                }
                Step::Retrying(error) => self.report(error, true),
                Step::Failed(error) => self.report(error, false),
            }
        }
        self.handlers.remove_handlers();
    }

    fn report(&self, error: Error, is_retryable: bool) {
        self.progress.failed(&error, is_retryable);
        self.handlers.report(error);
    }
}

impl<T> Drop for Running<T> {
    fn drop(&mut self) {
        self.stop();
    }
}

impl<T> Clone for SharedInformer<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> From<&Self> for SharedInformer<T> {
    fn from(informer: &Self) -> Self {
        informer.clone()
    }
}

impl<L: ItemList<Item: Send + Sync + 'static>> From<List<L>> for SharedInformer<L::Item> {
    fn from(list: List<L>) -> Self {
        Self::new(list)
    }
}

impl<T> fmt::Debug for SharedInformer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedInformer({})", self.0.shared.progress.request)
    }
}
