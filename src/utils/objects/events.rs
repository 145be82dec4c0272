//! Recording Events, with repeats folded into a series.

use std::{
    collections::HashMap,
    env, fmt,
    hash::{BuildHasher, RandomState},
    mem,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use chrono::{SecondsFormat, Utc};
use serde::de::IgnoredAny;
use serde_json::json;

use super::reference_to;
use crate::{
    Result,
    api::EventsV1Api,
    api_client::ApiClient,
    model::{Object, V1ObjectReference},
    request::{Call, PatchType},
    sync::lock,
};

/// An event that comes again after this long begins a new series, as in client-go.
const SERIES_GAP: Duration = Duration::from_secs(6 * 60);
/// At least so many of the latest events are remembered, and at most twice as many.
const REMEMBERED: usize = 4096;
const TIMEOUT: Duration = Duration::from_secs(5);
/// The server's limits, in bytes.
const LONGEST_NOTE: usize = 1024;
const LONGEST_WORD: usize = 128;

/// Records the Events that `kubectl describe` shows. Its clones share their series.
///
/// An event with the object, type, reason and note of one in the last six minutes raises that one's count. Each is
/// sent before the call returns, in one try of at most 5 s. A failure is logged, and never returned. Needs
/// Kubernetes 1.19, and the rights to `create` and `patch` the `events` of `events.k8s.io`.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// use kubernetes::{client::*, utils::EventRecorder};
///
/// let events = EventRecorder::new(&client, "example.com/backup");
/// let pod = CoreV1Api::new(&client).read_namespaced_pod("db-0", "default").call()?;
/// events.warning(&pod, "BackupFailed", "The disk is full");
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone)]
pub struct EventRecorder {
    api: EventsV1Api,
    controller: String,
    instance: String,
    recent: Arc<Mutex<Recent>>,
}

/// Series by the hash of their event. When `newer` is full it takes the place of `older`.
#[derive(Default)]
struct Recent {
    hasher: RandomState,
    newer: HashMap<u64, Slot>,
    older: HashMap<u64, Slot>,
}

/// Locked during the request, so that a repeat cannot overtake the first event.
type Slot = Arc<Mutex<Option<Series>>>;

struct Series {
    name: String,
    count: i32,
    last_seen: Instant,
}

impl EventRecorder {
    /// `controller` names the reporter, in the form of a label's key: `example.com/backup`. The instance is the
    /// `HOSTNAME` variable, which in a pod is its name.
    pub fn new(client: &ApiClient, controller: &str) -> Self {
        let host = env::var("HOSTNAME").ok().filter(|host| !host.is_empty());
        let instance = cut(host.as_deref().unwrap_or(controller), LONGEST_WORD).to_owned();
        Self {
            api: EventsV1Api::new(client),
            controller: controller.into(),
            instance,
            recent: Arc::default(),
        }
    }

    /// Records that something went as it should. `reason` is one word such as `Scaled`, and `note` is cut to 1 KiB.
    pub fn normal(&self, object: &impl Object, reason: &str, note: impl fmt::Display) {
        self.record(reference_to(object), "Normal", reason, &note.to_string());
    }

    /// Like [`normal`](Self::normal), for something that went wrong.
    pub fn warning(&self, object: &impl Object, reason: &str, note: impl fmt::Display) {
        self.record(reference_to(object), "Warning", reason, &note.to_string());
    }

    fn record(&self, object: Result<V1ObjectReference>, type_: &str, reason: &str, note: &str) {
        let (reason, note) = (cut(reason, LONGEST_WORD), cut(note, LONGEST_NOTE));
        if let Err(error) = object.and_then(|object| self.publish(&object, type_, reason, note)) {
            log::warn!(target: "kubernetes", "cannot record the event {reason:?}: {error}");
        }
    }

    fn publish(&self, object: &V1ObjectReference, type_: &str, reason: &str, note: &str) -> Result<()> {
        let subject = [object.kind(), object.namespace(), object.name(), object.uid()];
        let (hash, slot) = lock(&self.recent).slot(&(subject, type_, reason, note));
        let mut slot = lock(&slot);
        let now = Utc::now();
        let time = now.to_rfc3339_opts(SecondsFormat::Micros, true);
        // The server takes the events of a cluster-scoped object only there.
        let namespace = Some(object.namespace()).filter(|it| !it.is_empty()).unwrap_or("default");

        if let Some(series) = slot.as_mut().filter(|series| series.last_seen.elapsed() < SERIES_GAP) {
            (series.count, series.last_seen) = (series.count.saturating_add(1), Instant::now());
            let patch = json!({"series": {"count": series.count, "lastObservedTime": time}});
            let mut request = self.api.patch_namespaced_event(&series.name, namespace, patch);
            one_short_try(&mut request.call);
            match request.patch_type(PatchType::Merge).call_as::<IgnoredAny>() {
                // It has expired, or someone deleted it.
                Err(error) if error.is_not_found() => {}
                outcome => return outcome.map(drop),
            }
        }
        let name = format!("{}.{:x}{:04x}", name_prefix(object.name()), now.timestamp_micros(), hash as u16);
        let event = json!({
            "metadata": {"name": name},
            "regarding": object,
            "eventTime": time,
            "type": type_,
            "reason": reason,
            "action": reason,
            "note": note,
            "reportingController": self.controller,
            "reportingInstance": self.instance,
        });
        let mut request = self.api.create_namespaced_event(namespace, event);
        one_short_try(&mut request.call);
        *slot = None;
        request.call_as::<IgnoredAny>()?;
        *slot = Some(Series { name, count: 1, last_seen: Instant::now() });
        Ok(())
    }
}

fn one_short_try(call: &mut Call) {
    (call.timeout, call.retries) = (Some(TIMEOUT), Some(0));
}

impl Recent {
    fn slot(&mut self, event: &impl std::hash::Hash) -> (u64, Slot) {
        let hash = self.hasher.hash_one(event);
        let slot = self.newer.remove(&hash).or_else(|| self.older.remove(&hash)).unwrap_or_default();
        if self.newer.len() >= REMEMBERED {
            self.older = mem::take(&mut self.newer);
        }
        self.newer.insert(hash, Arc::clone(&slot));
        (hash, slot)
    }
}

/// An Event's name is a DNS name, and that of a role, say, need not be.
fn name_prefix(object: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
    match object.chars().take(200).map(plain).collect::<String>().trim_matches('-') {
        "" => "event".into(),
        prefix => prefix.into(),
    }
}

fn cut(text: &str, bytes: usize) -> &str {
    (0..=bytes).rev().find_map(|end| text.get(..end.min(text.len()))).unwrap_or_default()
}

impl fmt::Debug for EventRecorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventRecorder").field("controller", &self.controller).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_that_keeps_coming_is_remembered_and_memory_is_bounded() {
        let mut recent = Recent::default();
        let (_, first) = recent.slot(&0);
        for other in 1..5 * REMEMBERED {
            recent.slot(&other);
            assert!(other % 1000 != 0 || Arc::ptr_eq(&recent.slot(&0).1, &first));
            assert!(recent.newer.len() + recent.older.len() <= 2 * REMEMBERED);
        }
    }
}
