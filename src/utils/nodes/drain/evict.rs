//! Evicts pods and waits until they are gone.
//!
//! It works in rounds, and each request has a thread of its own, so a pod that is held back delays no other.

use std::{
    collections::HashMap,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use serde::de::IgnoredAny;
use serde_json::json;

use super::{Clock, Drain, DrainEvent, Progress, label, rules};
use crate::{
    Error, Result,
    api::CoreV1Api,
    error::rounded,
    model::{V1ObjectMeta, V1Pod},
    request::{Call, json, unless_absent},
    sync::Backoff,
    watch::recovery::{LONGEST_RETRY_AFTER, Recovery},
};

const ROUNDS: Backoff = Backoff::exponential(Duration::from_millis(100), Duration::from_secs(1));
const RETRIES: Backoff = Backoff::exponential(Duration::from_secs(1), Duration::from_secs(5));
/// How long the next pod waits for this one's answer. So a prompt server gets one request at a time.
const HEAD_START: Duration = Duration::from_millis(250);

struct Eviction<'a> {
    pod: &'a V1Pod,
    state: State,
    retries: Backoff,
    next_try: Instant,
    /// The answer to a request that is on its way.
    answer: Option<Receiver<Result<()>>>,
}

enum State {
    /// Not evicted yet, and why.
    Pending(String),
    Stopping,
    Failed(Error),
}

pub(super) fn remove(drain: &Drain, pods: &[V1Pod], clock: &Clock, progress: Progress) -> Result<()> {
    let mut left: Vec<_> = pods.iter().map(Eviction::new).collect();
    let (mut rounds, mut recovery, mut last_failure) = (ROUNDS, Recovery::after_contact(), None::<Error>);
    while left.iter().any(|eviction| !matches!(eviction.state, State::Failed(_))) {
        for eviction in &mut left {
            let was_sent = eviction.send_if_due(drain, clock)?;
            eviction.await_answer(if was_sent { HEAD_START } else { Duration::ZERO }, clock, progress);
        }
        if drain.options.dry_run.is_some() {
            left.iter_mut().for_each(|eviction| eviction.await_answer(Duration::MAX, clock, progress));
            left.retain(|eviction| !matches!(eviction.state, State::Stopping));
            break;
        }
        if !drain.options.stopper.sleep(rounds.next_delay().min(clock.remaining().unwrap_or(Duration::MAX))) {
            return Err(drain.refusal(format_args!("stopped: {}", summary(&left))));
        }
        let setback = remove_deleted(drain, &mut left, clock, progress).err();
        if clock.has_run_out() && !left.is_empty() {
            let timeout = rounded(clock.timeout.unwrap_or_default());
            let mut cause = format!("timed out after {timeout}: {}", summary(&left));
            cause.extend(last_failure.map(|error| format!("; last failure: {error}")));
            return Err(Error::timeout(drain.failure(cause)));
        }
        match setback {
            Some(error) if !recovery.should_retry(&error, false) => return Err(error),
            Some(error) => last_failure = Some(error),
            None => (recovery, last_failure) = (Recovery::after_contact(), None),
        }
    }
    if left.is_empty() { Ok(()) } else { Err(drain.refusal(summary(&left))) }
}

impl<'a> Eviction<'a> {
    fn new(pod: &'a V1Pod) -> Self {
        let state = State::Pending("no answer yet".into());
        Self { pod, state, retries: RETRIES, next_try: Instant::now(), answer: None }
    }

    fn send_if_due(&mut self, drain: &Drain, clock: &Clock) -> Result<bool> {
        let is_idle = matches!(self.state, State::Pending(_)) && self.answer.is_none();
        let is_over = clock.has_run_out() || drain.options.stopper.is_stopped();
        if !is_idle || Instant::now() < self.next_try || is_over {
            return Ok(false);
        }
        let mut call = eviction_call(drain, self.pod.metadata());
        call.timeout = clock.remaining();
        // No retries in the transport: each round retries, and reports the refusal. A dry run has one round.
        call.retries = drain.options.dry_run.is_none().then_some(0);
        let (sender, answer) = mpsc::channel();
        // The reply is ignored, since decoding it as a pod would put that decoder into every build.
        let send = move || unless_absent(&call, call.send(json::whole::<IgnoredAny>)).map(drop);
        thread::Builder::new().name("kubernetes-evict".into()).spawn(move || sender.send(send()))?;
        self.answer = Some(answer);
        Ok(true)
    }

    fn await_answer(&mut self, timeout: Duration, clock: &Clock, progress: Progress) {
        let Some(outcome) = self.answer.as_ref().and_then(|answer| answer.recv_timeout(timeout).ok()) else {
            return;
        };
        self.answer = None;
        match outcome {
            Ok(()) => {
                self.state = State::Stopping;
                progress(DrainEvent::Evicted(self.pod));
            }
            Err(error) if error.is_timeout() && clock.has_run_out() => {}
            Err(error) if should_retry_eviction(&error) => {
                let reason = explain(&error);
                progress(DrainEvent::Blocked(self.pod, &reason));
                self.state = State::Pending(reason);
                let asked = error.retry_after().unwrap_or_default().min(LONGEST_RETRY_AFTER);
                self.next_try = Instant::now() + self.retries.next_delay().max(asked);
            }
            Err(error) => self.state = State::Failed(error),
        }
    }
}

fn eviction_call(Drain { client, options, .. }: &Drain, pod: &V1ObjectMeta) -> Call {
    // The uid protects a StatefulSet's replacement pod, which has the same name.
    let mut delete_options = json!({"preconditions": {"uid": pod.uid()}});
    if let Some(seconds) = options.grace_period_seconds {
        delete_options["gracePeriodSeconds"] = seconds.into();
    }
    if let Some(stage) = &options.dry_run {
        delete_options["dryRun"] = json!([stage]);
    }
    let (v1, name, namespace) = (CoreV1Api::new(client), pod.name(), pod.namespace());
    if options.disable_eviction {
        v1.delete_namespaced_pod(name, namespace).call.json(&delete_options)
    } else {
        // Without an `apiVersion`, it suits servers with `policy/v1` and those with only `policy/v1beta1`.
        let eviction =
            json!({"metadata": {"name": name, "namespace": namespace}, "deleteOptions": delete_options});
        v1.create_namespaced_pod_eviction(name, namespace, eviction).call
    }
}

/// An eviction is safe to repeat, as it names the pod's uid. A disruption budget refuses with 429.
fn should_retry_eviction(error: &Error) -> bool {
    // The pod was replaced, or its namespace is being deleted: a later round sees it gone.
    let is_going = error.status() == Some(409) || error.causes("NamespaceTerminating").next().is_some();
    // A pod under two budgets gets a 500 every time.
    (error.is_transient() && error.status() != Some(500)) || error.is_timeout() || is_going
}

/// Prefers the Status's cause, which names the disruption budget where its message does not.
fn explain(error: &Error) -> String {
    error.causes("DisruptionBudget").next().map_or_else(|| error.to_string(), str::to_owned)
}

fn remove_deleted(drain: &Drain, left: &mut Vec<Eviction>, clock: &Clock, progress: Progress) -> Result<()> {
    let mut list = drain.pods(clock).metadata_only();
    // Without the selector, or a pod whose labels changed would count as gone.
    list.call.take("labelSelector");
    let mut is_overdue = HashMap::new();
    for pod in list.iter() {
        let pod = pod?;
        is_overdue.insert(pod.metadata().uid().to_owned(), rules::is_overdue(&drain.options, pod.metadata()));
    }
    left.retain_mut(|eviction| {
        match is_overdue.get(eviction.pod.metadata().uid()) {
            Some(false) => return true,
            Some(true) => progress(DrainEvent::Skipped(eviction.pod, rules::OVERDUE)),
            None => {
                // The pod may be gone before the eviction's reply is read, and `Evicted` must come first.
                eviction.await_answer(HEAD_START, clock, progress);
                progress(DrainEvent::Gone(eviction.pod));
            }
        }
        false
    });
    Ok(())
}

fn summary(left: &[Eviction]) -> String {
    let describe = |Eviction { pod, state, .. }: &Eviction| match state {
        State::Pending(reason) => format!("{} is not evicted ({reason})", label(pod)),
        State::Stopping => format!("{} is still stopping", label(pod)),
        State::Failed(error) => format!("{} cannot be evicted ({error})", label(pod)),
    };
    left.iter().map(describe).collect::<Vec<_>>().join("; ")
}
