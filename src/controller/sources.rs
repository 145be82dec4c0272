//! From an informer's events to the objects to reconcile.

use std::time::Duration;

use serde_json::Value;

use super::{Handle, ObjectKey};
use crate::{
    Result,
    informer::{Event, HandlerId, Observer, SharedInformer, survive},
    model::{Object, V1ObjectMeta},
    sync::Stopper,
};

/// An informer of any type, with the observer that puts its changes into a controller's queue.
pub(super) trait Source: Send {
    fn stopper(&self) -> Stopper;
    fn start(&self) -> Result<()>;
    fn wait_for_sync(&self, timeout: Duration, stopper: &Stopper) -> Result<()>;
    /// Begins with the objects that are cached, and ends when dropped.
    fn observe(&mut self);
}

struct Typed<T> {
    informer: SharedInformer<T>,
    observer: Option<Observer<T>>,
    id: Option<HandlerId>,
}

/// The reconciled objects themselves. A deleted one is queued too, so that its timer and its failures are dropped.
pub(super) fn primary<T: Object + Send + Sync + 'static>(
    informer: SharedInformer<T>,
    ignores_status: bool,
    handle: Handle,
) -> Box<dyn Source> {
    let observer = move |key: &str, event: &Event<T>| match event {
        Event::Modified { old, new } if ignores_status && is_status_change(&**old, &**new) => {}
        _ => handle.enqueue(ObjectKey(key.into())),
    };
    Box::new(Typed { informer, observer: Some(Box::new(observer)), id: None })
}

/// `map` gets an object's key and a state of it.
pub(super) fn mapped<T: Send + Sync + 'static>(
    informer: SharedInformer<T>,
    map: impl Fn(&str, &T) -> Vec<ObjectKey> + Send + 'static,
    handle: Handle,
) -> Box<dyn Source> {
    let observer = move |key: &str, event: &Event<T>| {
        let states = match event {
            Event::Added(object) | Event::Deleted(object) => [Some(object), None],
            Event::Modified { old, new } => [Some(old), Some(new)],
            Event::Error(_) => [None, None],
        };
        let named = states.into_iter().flatten().filter_map(|state| survive("map", key, || map(key, state)));
        let mut keys: Vec<_> = named.flatten().collect();
        // Or a run could begin between two mentions of an object, and one change would cause two.
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().for_each(|key| handle.enqueue(key));
    };
    Box::new(Typed { informer, observer: Some(Box::new(observer)), id: None })
}

impl<T: Send + Sync + 'static> Source for Typed<T> {
    fn stopper(&self) -> Stopper {
        self.informer.stopper()
    }

    fn start(&self) -> Result<()> {
        self.informer.start()
    }

    fn wait_for_sync(&self, timeout: Duration, stopper: &Stopper) -> Result<()> {
        self.informer.wait_for_sync_until(timeout, stopper)
    }

    fn observe(&mut self) {
        self.id = self.observer.take().map(|observer| self.informer.add_observer(observer));
    }
}

impl<T> Drop for Typed<T> {
    fn drop(&mut self) {
        self.id.into_iter().for_each(|id| self.informer.remove_event_handler(id));
    }
}

/// Whether nothing but the status has changed. In doubt, something else has.
fn is_status_change<T: Object>(old: &T, new: &T) -> bool {
    let (before, after) = (T::metadata_of(old), T::metadata_of(new));
    if !has_same_content(&before, &after) {
        return false;
    }
    if after.generation().is_some_and(|generation| generation > 0) {
        return true;
    }
    // A kind such as Service or Node counts no generations.
    let split = |object: &T| {
        let Ok(Value::Object(mut rest)) = serde_json::to_value(object) else { return None };
        rest.remove("metadata");
        Some((rest.remove("status"), rest))
    };
    split(old).zip(split(new)).is_some_and(|(old, new)| old.0 != new.0 && old.1 == new.1)
}

/// Leaves out what every write changes.
fn has_same_content(a: &V1ObjectMeta, b: &V1ObjectMeta) -> bool {
    (a.generation(), a.labels(), a.annotations()) == (b.generation(), b.labels(), b.annotations())
        && (a.finalizers(), a.owner_references()) == (b.finalizers(), b.owner_references())
        && a.deletion_timestamp() == b.deletion_timestamp()
}
