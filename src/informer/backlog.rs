//! The events that one handler has yet to get.

use std::collections::{BTreeMap, HashMap};

use super::Event;

/// Events in the order in which they came. A coalescing backlog merges those of one object.
pub(super) struct Backlog<T> {
    /// By serial number, each with its subject if that is in `mergeable`.
    events: BTreeMap<u64, (Event<T>, Option<String>)>,
    next_serial: u64,
    /// The waiting event of each subject, unless that is a deletion. `None` if nothing is merged.
    mergeable: Option<HashMap<String, u64>>,
}

impl<T> Backlog<T> {
    pub(super) fn new(coalesces: bool) -> Self {
        Self { events: BTreeMap::new(), next_serial: 0, mergeable: coalesces.then(HashMap::new) }
    }

    /// `subject` is the object's key, or for an error something that is no key.
    pub(super) fn push(&mut self, subject: &str, event: Event<T>) {
        let waiting = self.mergeable.as_mut().and_then(|serials| serials.remove(subject));
        let earlier = waiting.and_then(|serial| self.events.remove(&serial));
        let event = match (earlier.map(|(earlier, _)| earlier), event) {
            // The handler never learnt of the object.
            (Some(Event::Added(_)), Event::Deleted(_)) => return,
            (Some(Event::Added(_)), Event::Modified { new, .. }) => Event::Added(new),
            (Some(Event::Modified { old, .. }), Event::Modified { new, .. }) => Event::Modified { old, new },
            (_, event) => event,
        };
        // A merged event keeps its place, or an object that keeps changing would never have its turn.
        let serial = waiting.unwrap_or(self.next_serial);
        self.next_serial += 1;
        let mergeable = self.mergeable.as_mut().filter(|_| !matches!(event, Event::Deleted(_)));
        let subject = mergeable.map(|serials| {
            serials.insert(subject.to_owned(), serial);
            subject.to_owned()
        });
        self.events.insert(serial, (event, subject));
    }

    pub(super) fn pop(&mut self) -> Option<Event<T>> {
        let (_, (event, subject)) = self.events.pop_first()?;
        if let Some((serials, subject)) = self.mergeable.as_mut().zip(subject) {
            serials.remove(&subject);
        }
        Some(event)
    }

    pub(super) fn len(&self) -> usize {
        self.events.len()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    /// An object's key and version.
    type State = (u8, u32);

    fn replay(view: &mut BTreeMap<u8, u32>, event: Event<State>) {
        match event {
            Event::Added(new) => assert_eq!(view.insert(new.0, new.1), None),
            Event::Modified { old, new } => assert_eq!(view.insert(new.0, new.1), Some(old.1)),
            Event::Deleted(last) => assert!(view.remove(&last.0).is_some_and(|told| told <= last.1)),
            Event::Error(_) => unreachable!(),
        }
    }

    #[test]
    fn replaying_the_events_gives_the_cache_and_coalescing_bounds_them() {
        for seed in 0..200 {
            let (mut rng, coalesces) = (fastrand::Rng::with_seed(seed), seed % 2 == 0);
            let (mut backlog, mut cache, mut view) =
                (Backlog::new(coalesces), BTreeMap::new(), BTreeMap::new());
            let (pace, mut unread) = (rng.u8(1..20), 0_usize);
            for version in 0..300 {
                let key = rng.u8(..6);
                let new = Arc::new((key, version));
                let event = match cache.insert(key, version) {
                    None => Event::Added(new),
                    Some(_) if rng.u8(..4) == 0 => cache.remove(&key).map(|_| Event::Deleted(new)).unwrap(),
                    Some(old) => Event::Modified { old: Arc::new((key, old)), new },
                };
                backlog.push(&key.to_string(), event);
                unread += 1;
                if rng.u8(..pace) == 0 {
                    backlog.pop().into_iter().for_each(|event| replay(&mut view, event));
                    unread -= 1;
                }
                let bounds = if coalesces { 0..=view.len() + cache.len() } else { unread..=unread };
                assert!(bounds.contains(&backlog.len()), "seed {seed}");
            }
            std::iter::from_fn(|| backlog.pop()).for_each(|event| replay(&mut view, event));
            assert_eq!(view, cache, "seed {seed}");
            assert!(backlog.mergeable.is_none_or(|serials| serials.is_empty()));
        }
    }
}
