//! Applies each change to the cache, and passes it on to indexes, controllers and the handlers' threads.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Condvar, Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Event,
    backlog::Backlog,
    cache::{ObjectCache, key},
};
use crate::{Error, Result, codec::Change, sync::lock, watch::Stopper};

/// Names a handler for [`remove_event_handler`](super::SharedInformer::remove_event_handler).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HandlerId(u64);

type Handler<T> = Box<dyn FnMut(Event<T>) + Send>;

/// Gets each change with its object's key, on the informer's own thread. It gets no errors and no resyncs.
pub(crate) type Observer<T> = Box<dyn FnMut(&str, &Event<T>) + Send>;

pub(super) type Transform<T> = Box<dyn Fn(&mut T) + Send>;

pub(super) struct Handlers<T> {
    cache: ObjectCache<T>,
    /// Held while the cache changes, so that under it the cache is the sum of the events passed on.
    listeners: Mutex<Listeners<T>>,
    pub transforms: Mutex<Vec<Transform<T>>>,
    pub resync_period: Mutex<Duration>,
    informer: Stopper,
}

/// In the order in which they are told, so that whoever hears of a change finds it in the indexes.
struct Listeners<T> {
    indexes: Vec<Observer<T>>,
    observers: Vec<(HandlerId, Observer<T>)>,
    queues: Vec<(HandlerId, Arc<Queue<T>>)>,
}

struct Queue<T> {
    /// `None` once the handler is removed.
    backlog: Mutex<Option<Backlog<T>>>,
    changed: Condvar,
}

impl HandlerId {
    fn next() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl<T> Queue<T> {
    fn push(&self, subject: &str, event: Event<T>) {
        if let Some(backlog) = &mut *lock(&self.backlog) {
            backlog.push(subject, event);
        }
        self.changed.notify_one();
    }

    /// `None` after `timeout`, or once closed.
    fn pop(&self, timeout: Duration) -> Option<Event<T>> {
        let is_idle = |backlog: &mut Option<Backlog<T>>| backlog.as_ref().is_some_and(|it| it.len() == 0);
        let woken = self.changed.wait_timeout_while(lock(&self.backlog), timeout, is_idle);
        woken.unwrap_or_else(PoisonError::into_inner).0.as_mut()?.pop()
    }

    fn close(&self) {
        *lock(&self.backlog) = None;
        self.changed.notify_one();
    }
}

impl<T> Handlers<T> {
    pub(super) fn new(informer: Stopper) -> Self {
        let listeners = Listeners { indexes: Vec::new(), observers: Vec::new(), queues: Vec::new() };
        Self {
            cache: ObjectCache::new(),
            listeners: Mutex::new(listeners),
            transforms: Mutex::default(),
            resync_period: Mutex::default(),
            informer,
        }
    }

    pub(super) fn cache(&self) -> &ObjectCache<T> {
        &self.cache
    }

    pub(super) fn add_index(&self, mut index: Observer<T>) {
        let mut listeners = lock(&self.listeners);
        self.replay(&mut index);
        listeners.indexes.push(index);
    }

    pub(super) fn add_observer(&self, mut observer: Observer<T>) -> HandlerId {
        let (id, mut listeners) = (HandlerId::next(), lock(&self.listeners));
        self.replay(&mut observer);
        listeners.observers.push((id, observer));
        id
    }

    fn replay(&self, observer: &mut dyn FnMut(&str, &Event<T>)) {
        self.cache.entries().into_iter().for_each(|(key, object)| observer(&key, &Event::Added(object)));
    }

    pub(super) fn remove(&self, id: HandlerId) {
        let mut listeners = lock(&self.listeners);
        listeners.queues.extract_if(.., |(other, _)| *other == id).for_each(|(_, queue)| queue.close());
        listeners.observers.retain(|(other, _)| *other != id);
    }

    pub(super) fn remove_handlers(&self) {
        lock(&self.listeners).queues.drain(..).for_each(|(_, queue)| queue.close());
    }

    pub(super) fn report(&self, error: Error) {
        let object = error.undecodable_object().map(|object| key(object.namespace(), object.name()));
        self.report_about(&object.unwrap_or_default(), error);
    }

    fn report_about(&self, key: &str, error: Error) {
        // No key begins with a slash.
        let (subject, event) = (format!("/{key}"), Event::Error(Arc::new(error)));
        for (_, queue) in &lock(&self.listeners).queues {
            queue.push(&subject, event.clone());
        }
    }

    /// Queues every cached object again, and returns how many events are then waiting.
    fn resync(&self, queue: &Queue<T>) -> usize {
        let _frozen = lock(&self.listeners);
        for (key, new) in self.cache.entries() {
            queue.push(&key, Event::Modified { old: Arc::clone(&new), new });
        }
        lock(&queue.backlog).as_ref().map_or(0, Backlog::len)
    }

    fn serve(&self, mut handler: Handler<T>, queue: &Queue<T>) {
        // A resync waits for the events of the one before, or a slow handler's backlog would only grow.
        let (mut since_resync, mut owed) = (Instant::now(), 0);
        while lock(&queue.backlog).is_some() {
            let period = Some(*lock(&self.resync_period)).filter(|period| !period.is_zero());
            let until_resync = period.unwrap_or(Duration::MAX).saturating_sub(since_resync.elapsed());
            if until_resync.is_zero() && owed == 0 {
                (since_resync, owed) = (Instant::now(), self.resync(queue));
                continue;
            }
            let event = queue.pop(until_resync);
            owed = if event.is_some() { owed.saturating_sub(1) } else { 0 };
            if event.is_some_and(|event| panic::catch_unwind(AssertUnwindSafe(|| handler(event))).is_err()) {
                log::error!(target: "kubernetes", "an informer's handler panicked; it gets the next event");
            }
        }
    }
}

impl<T: Send + Sync + 'static> Handlers<T> {
    pub(super) fn add(self: &Arc<Self>, handler: Handler<T>, coalesces: bool) -> Result<HandlerId> {
        let backlog = Mutex::new(Some(Backlog::new(coalesces)));
        let (id, queue) = (HandlerId::next(), Arc::new(Queue { backlog, changed: Condvar::new() }));
        let (handlers, served) = (Arc::clone(self), Arc::clone(&queue));
        // Locked first, so that no resync comes before the `Added`s.
        let mut listeners = lock(&self.listeners);
        thread::Builder::new()
            .name("informer handler".into())
            .spawn(move || handlers.serve(handler, &served))?;
        if self.informer.is_stopped() {
            queue.close();
        } else {
            self.replay(&mut |key, event| queue.push(key, event.clone()));
            listeners.queues.push((id, queue));
        }
        Ok(id)
    }
}

impl<T> Handlers<T> {
    /// A stand-in is no state of the object: its deletion came without one.
    pub(super) fn apply(&self, change: Change, key: &str, object: T, is_stand_in: bool) {
        // Only this thread changes the cache.
        let event = match (self.cache.get_by_key(key), change) {
            (None, Change::Deleted) => None,
            (Some(old), Change::Deleted) => {
                let last = if is_stand_in { None } else { self.transform(key, object) };
                Some(Event::Deleted(last.unwrap_or(old)))
            }
            (None, _) => self.transform(key, object).map(Event::Added),
            (Some(old), _) => self.transform(key, object).map(|new| Event::Modified { old, new }),
        };
        let Some(event) = event else { return };
        let kept = match &event {
            Event::Added(new) | Event::Modified { new, .. } => Some(Arc::clone(new)),
            _ => None,
        };
        let Listeners { indexes, observers, queues } = &mut *lock(&self.listeners);
        self.cache.replace(key, kept);
        indexes.iter_mut().chain(observers.iter_mut().map(|(_, it)| it)).for_each(|it| it(key, &event));
        for (_, queue) in queues {
            queue.push(key, event.clone());
        }
    }

    /// `None` after a panic: what was to be dropped from the object must not reach the cache.
    fn transform(&self, key: &str, mut object: T) -> Option<Arc<T>> {
        let all = || lock(&self.transforms).iter().for_each(|transform| transform(&mut object));
        if survive("transform", key, all).is_none() {
            self.report_about(key, Error::failed(format_args!("the informer's transform panicked on {key}")));
            return None;
        }
        Some(Arc::new(object))
    }
}

/// Calls a user's function on the object `key`. Its panic must not end the informer's thread.
pub(crate) fn survive<R>(function: &str, key: &str, call: impl FnOnce() -> R) -> Option<R> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    outcome
        .inspect_err(|_| log::error!(target: "kubernetes", "the {function} function panicked on {key}"))
        .ok()
}
