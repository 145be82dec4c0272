//! Applies each change to the cache, and passes it on to the handlers' threads.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use super::cache::{ObjectCache, key};
use crate::{Error, Result, codec::Change, model::Object, sync::lock, watch::Stopper};

/// What a handler is told. The objects are those of the cache, not copies.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<T> {
    /// The object has entered the cache.
    Added(Arc<T>),
    /// The object has changed or, if `old` and `new` are the same `Arc`, a resync is due.
    Modified {
        /// The state that the handler was last told.
        old: Arc<T>,
        /// The state that took its place.
        new: Arc<T>,
    },
    /// The object has left the cache. This is its last known state, always whole.
    Deleted(Arc<T>),
    /// A request failed and will be tried again, or one object [does not fit](Error::undecodable_object) `T`.
    Error(Arc<Error>),
}

// Not derived: that would ask the same of `T`.
impl<T> Clone for Event<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Added(object) => Self::Added(Arc::clone(object)),
            Self::Modified { old, new } => Self::Modified { old: Arc::clone(old), new: Arc::clone(new) },
            Self::Deleted(object) => Self::Deleted(Arc::clone(object)),
            Self::Error(error) => Self::Error(Arc::clone(error)),
        }
    }
}

/// Names a handler for [`remove_event_handler`](super::SharedInformer::remove_event_handler).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HandlerId(u64);

type Handler<T> = Box<dyn FnMut(Event<T>) + Send>;

pub(super) struct Handlers<T> {
    cache: ObjectCache<T>,
    /// Held while the cache changes, so that under it the cache is the sum of the events queued.
    queues: Mutex<Vec<Queue<T>>>,
    resync_period: Mutex<Duration>,
    informer: Stopper,
}

struct Queue<T> {
    id: HandlerId,
    events: Sender<Event<T>>,
    removed: Stopper,
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        self.removed.stop();
    }
}

impl<T> Handlers<T> {
    pub(super) fn new(informer: Stopper) -> Self {
        Self {
            cache: ObjectCache::new(),
            queues: Mutex::default(),
            resync_period: Mutex::default(),
            informer,
        }
    }

    pub(super) fn cache(&self) -> &ObjectCache<T> {
        &self.cache
    }

    pub(super) fn set_resync_period(&self, period: Duration) {
        *lock(&self.resync_period) = period;
    }

    pub(super) fn remove(&self, id: HandlerId) {
        lock(&self.queues).retain(|queue| queue.id != id);
    }

    pub(super) fn remove_all(&self) {
        lock(&self.queues).clear();
    }

    pub(super) fn report(&self, error: Error) {
        send_to_all(&lock(&self.queues), &Event::Error(Arc::new(error)));
    }

    /// The next events for one handler. `None` once it is removed.
    fn next_events(&self, queue: &Receiver<Event<T>>, since_resync: &mut Instant) -> Option<Vec<Event<T>>> {
        let period = Some(*lock(&self.resync_period)).filter(|period| !period.is_zero());
        let until_resync = period.unwrap_or(Duration::MAX).saturating_sub(since_resync.elapsed());
        if !until_resync.is_zero() {
            match queue.recv_timeout(until_resync) {
                Ok(event) => return Some(vec![event]),
                Err(RecvTimeoutError::Disconnected) => return None,
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        *since_resync = Instant::now();
        // The queue comes first, or the handler would see a new state and then an older one.
        let _frozen = lock(&self.queues);
        let again = self.cache.list().into_iter().map(|new| Event::Modified { old: Arc::clone(&new), new });
        Some(queue.try_iter().chain(again).collect())
    }

    fn serve(&self, mut handler: Handler<T>, queue: &Receiver<Event<T>>, removed: &Stopper) {
        let mut since_resync = Instant::now();
        while !removed.is_stopped()
            && let Some(events) = self.next_events(queue, &mut since_resync)
        {
            for event in events.into_iter().take_while(|_| !removed.is_stopped()) {
                if panic::catch_unwind(AssertUnwindSafe(|| handler(event))).is_err() {
                    log::error!(target: "kubernetes", "an informer's handler panicked; it gets the next event");
                }
            }
        }
    }
}

impl<T: Send + Sync + 'static> Handlers<T> {
    pub(super) fn add(self: &Arc<Self>, handler: Handler<T>) -> Result<HandlerId> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = HandlerId(NEXT_ID.fetch_add(1, Ordering::Relaxed));
        let (events, receiver) = mpsc::channel();
        let (handlers, removed) = (Arc::clone(self), Stopper::new());
        let queue = Queue { id, events, removed: removed.clone() };
        let thread = thread::Builder::new().name("informer handler".into());
        thread.spawn(move || handlers.serve(handler, &receiver, &removed))?;
        let mut queues = lock(&self.queues);
        if !self.informer.is_stopped() {
            self.cache.list().into_iter().for_each(|object| drop(queue.events.send(Event::Added(object))));
            queues.push(queue);
        }
        Ok(id)
    }
}

impl<T: Object> Handlers<T> {
    pub(super) fn apply(&self, change: Change, object: T) {
        let object = Arc::new(object);
        let identity = object.identity();
        let is_deleted = change == Change::Deleted;
        let queues = lock(&self.queues);
        let kept = (!is_deleted).then(|| Arc::clone(&object));
        let event = match self.cache.replace(key(identity.namespace, identity.name), kept) {
            None if is_deleted => return,
            None => Event::Added(object),
            Some(old) if !is_deleted => Event::Modified { old, new: object },
            // A deletion that only a list revealed comes as a bare identity, with the version last seen.
            Some(old) if old.identity().resource_version == identity.resource_version => Event::Deleted(old),
            Some(_) => Event::Deleted(object),
        };
        send_to_all(&queues, &event);
    }
}

fn send_to_all<T>(queues: &[Queue<T>], event: &Event<T>) {
    for queue in queues {
        queue.events.send(event.clone()).ok();
    }
}
