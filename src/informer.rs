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

mod cache;
mod handlers;
mod progress;

use std::{
    fmt,
    sync::{Arc, Mutex},
    thread::{self, JoinHandle},
    time::Duration,
};

pub use cache::ObjectCache;
use handlers::Handlers;
pub use handlers::{Event, HandlerId};
use progress::Progress;

use crate::{
    Error, Result,
    model::{ItemList, Object},
    request::List,
    sync::lock,
    watch::{Reflector, Step, Stopper},
};

/// Watches a collection on a thread, keeps its objects in an [`ObjectCache`] and tells handlers of each change.
///
/// It retries after every failure, refusals too, and stops when dropped. An object that does not fit `T` is an
/// [`Event::Error`]; the cache keeps its last good state until it fits again or is deleted.
#[must_use = "an informer stops when it is dropped"]
pub struct SharedInformer<T> {
    shared: Arc<Shared<T>>,
    stopper: Stopper,
    /// Until it starts.
    reflector: Mutex<Option<Reflector>>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

struct Shared<T> {
    handlers: Arc<Handlers<T>>,
    progress: Progress,
}

impl<T: Object + Send + Sync + 'static> SharedInformer<T> {
    /// Follows what `list` selects. Its `resource_version` and `timeout_seconds` are ignored.
    pub fn new<L: ItemList<Item = T>>(list: List<L>) -> Self {
        let reflector = Reflector::for_informer(list.call, T::as_model().map(|model| model.schema));
        let stopper = reflector.stopper().clone();
        let progress = Progress::new(reflector.to_string());
        let shared = Arc::new(Shared { handlers: Arc::new(Handlers::new(stopper.clone())), progress });
        Self { shared, stopper, reflector: Mutex::new(Some(reflector)), thread: Mutex::default() }
    }

    /// Every `period`, gives each handler each cached object again, as a [`Modified`](Event::Modified) whose
    /// `old` and `new` are the same `Arc`. It asks nothing of the server. Zero, the default, turns it off.
    pub fn with_resync_period(self, period: Duration) -> Self {
        self.shared.handlers.set_resync_period(period);
        self
    }

    /// Calls `handler` with each object that is already cached, as [`Added`](Event::Added), then with every event.
    ///
    /// Each handler has a thread and a queue of its own, so a slow one delays only itself, and the cache may
    /// be ahead of the event. After a panic it gets the next event. Fails if the thread cannot be started.
    pub fn add_event_handler(&self, handler: impl FnMut(Event<T>) + Send + 'static) -> Result<HandlerId> {
        self.shared.handlers.add(Box::new(handler))
    }

    /// Starts the thread, unless it is running. An informer that was stopped cannot start again.
    pub fn start(&self) -> Result<()> {
        let mut thread = lock(&self.thread);
        if self.stopper.is_stopped() {
            return Err(Error::input(format_args!("{self:?} was stopped; make a new one")));
        }
        if let Some(reflector) = lock(&self.reflector).take() {
            let shared = Arc::clone(&self.shared);
            *thread =
                Some(thread::Builder::new().name("informer".into()).spawn(move || shared.follow(reflector))?);
        }
        Ok(())
    }
}

impl<T> SharedInformer<T> {
    /// The objects. Clone it to read them on other threads or in a handler.
    pub fn cache(&self) -> &ObjectCache<T> {
        self.shared.handlers.cache()
    }

    /// Returns once the cache holds its first whole list. Handlers may still be working through it.
    ///
    /// A refusal such as 403 is returned at once, while the informer goes on trying.
    pub fn wait_for_sync(&self, timeout: Duration) -> Result<()> {
        if lock(&self.reflector).is_some() {
            return Err(Error::input(format_args!("{self:?} is not running; call `start` first")));
        }
        self.shared.progress.wait_for_sync(timeout, &self.stopper)
    }

    /// Whether the cache has held a whole list.
    pub fn has_synced(&self) -> bool {
        self.shared.progress.has_synced()
    }

    /// The handler gets no further event, though a call that is under way runs to its end.
    pub fn remove_event_handler(&self, handler: HandlerId) {
        self.shared.handlers.remove(handler);
    }

    /// Ends the watch and removes every handler. The cache keeps its objects, and no longer changes.
    pub fn stop(&self) {
        self.stopper.stop();
        self.shared.handlers.remove_all();
        // Held during the join, so that every caller waits for it.
        let mut thread = lock(&self.thread);
        thread.take().map(JoinHandle::join);
    }
}

impl<T: Object> Shared<T> {
    fn follow(&self, mut reflector: Reflector) {
        let mut decoded = Vec::new();
        while let Some(step) = reflector.next(&mut decoded) {
            match step {
                Step::Change(change) => {
                    decoded.pop().into_iter().for_each(|object| self.handlers.apply(change, object));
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
    }

    fn report(&self, error: Error, is_retryable: bool) {
        self.progress.failed(&error, is_retryable);
        self.handlers.report(error);
    }
}

impl<T> Drop for SharedInformer<T> {
    fn drop(&mut self) {
        self.stop();
    }
}

impl<T> fmt::Debug for SharedInformer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SharedInformer({})", self.shared.progress.request)
    }
}
