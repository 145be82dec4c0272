//! Evicts pods and waits until they are gone.
//!
//! It works in rounds, so a pod that a budget holds back delays no other.

use std::{
    collections::HashMap,
    thread,
    time::{Duration, Instant},
};

use serde::de::IgnoredAny;
use serde_json::json;

use super::{Clock, Drain, DrainEvent, Progress, label, rules};
use crate::{
    Error, Result,
    api::CoreV1Api,
    model::{V1ObjectMeta, V1Pod},
    request::unless_absent,
    transport::Backoff,
};

const ROUNDS: Backoff = Backoff::new(Duration::from_millis(100), Duration::from_secs(1));
const RETRIES: Backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(5));

struct Leaver<'a> {
    pod: &'a V1Pod,
    state: State,
    retries: Backoff,
    next_try: Instant,
}

enum State {
    /// Not evicted yet, and why.
    Pending(String),
    Stopping,
    Failed(Error),
}

pub(super) fn remove(drain: &Drain, pods: &[V1Pod], clock: &Clock, progress: Progress) -> Result<()> {
    let untried = || State::Pending("not tried yet".into());
    let leaver = |pod| Leaver { pod, state: untried(), retries: RETRIES, next_try: Instant::now() };
    let mut left: Vec<_> = pods.iter().map(leaver).collect();
    let mut rounds = ROUNDS;
    while left.iter().any(|leaver| !matches!(leaver.state, State::Failed(_))) {
        for leaver in &mut left {
            leaver.try_if_due(drain, clock, progress);
        }
        if drain.options.dry_run.is_some() {
            left.retain(|leaver| !matches!(leaver.state, State::Stopping));
            break;
        }
        thread::sleep(rounds.next_delay().min(clock.remaining().unwrap_or(Duration::MAX)));
        let outcome = forget_the_gone(drain, &mut left, clock, progress);
        if clock.has_run_out() && !left.is_empty() {
            let timeout = clock.timeout.unwrap_or_default();
            let cause = format!("timed out after {timeout:?}: {}", summary(&left));
            return Err(Error::timeout(drain.failure(cause)));
        }
        outcome?;
    }
    if left.is_empty() { Ok(()) } else { Err(drain.refusal(summary(&left))) }
}

impl Leaver<'_> {
    fn try_if_due(&mut self, drain: &Drain, clock: &Clock, progress: Progress) {
        if !matches!(self.state, State::Pending(_)) || Instant::now() < self.next_try || clock.has_run_out() {
            return;
        }
        match evict(drain, self.pod.metadata(), clock) {
            Ok(()) => {
                self.state = State::Stopping;
                progress(DrainEvent::Evicted(self.pod));
            }
            Err(error) if error.is_timeout() && clock.has_run_out() => {}
            Err(error) if is_temporary(&error) => {
                let reason = explain(&error);
                progress(DrainEvent::Blocked(self.pod, &reason));
                self.state = State::Pending(reason);
                self.next_try = Instant::now() + self.retries.next_delay();
            }
            Err(error) => self.state = State::Failed(error),
        }
    }
}

fn evict(Drain { client, options, .. }: &Drain, pod: &V1ObjectMeta, clock: &Clock) -> Result<()> {
    // A StatefulSet's new pod on another node has the same name.
    let mut delete_options = json!({"preconditions": {"uid": pod.uid()}});
    if let Some(seconds) = options.grace_period_seconds {
        delete_options["gracePeriodSeconds"] = seconds.into();
    }
    if let Some(stage) = &options.dry_run {
        delete_options["dryRun"] = json!([stage]);
    }
    let (v1, name, namespace) = (CoreV1Api::new(client), pod.name(), pod.namespace());
    if options.disable_eviction {
        let mut request = v1.delete_namespaced_pod(name, namespace).body(delete_options);
        request.call.timeout = clock.remaining();
        // As a pod, the reply would put a pod's decoder into every build.
        unless_absent(&request.call, request.clone().call_as::<IgnoredAny>()).map(drop)
    } else {
        // Without an `apiVersion`, it suits servers with `policy/v1` and those with only `policy/v1beta1`.
        let eviction =
            json!({"metadata": {"name": name, "namespace": namespace}, "deleteOptions": delete_options});
        let mut request = v1.create_namespaced_pod_eviction(name, namespace, eviction);
        request.call.timeout = clock.remaining();
        unless_absent(&request.call, request.clone().call()).map(drop)
    }
}

/// A budget; a pod that was replaced, or whose namespace is being deleted, which a later round sees gone; or a
/// lost request, which is safe to repeat as it names the pod's uid.
fn is_temporary(error: &Error) -> bool {
    let causes = error.api_status().map(|status| status.details().causes()).unwrap_or_default();
    matches!(error.status(), Some(409 | 429))
        || matches!(error, Error::Connection(_))
        || causes.iter().any(|cause| cause.reason() == "NamespaceTerminating")
}

/// Only the cause names the budget.
fn explain(error: &Error) -> String {
    let causes = error.api_status().map(|status| status.details().causes()).unwrap_or_default();
    let budget = causes.iter().find(|cause| cause.reason() == "DisruptionBudget");
    budget.map_or_else(|| error.to_string(), |cause| cause.message().into())
}

fn forget_the_gone(drain: &Drain, left: &mut Vec<Leaver>, clock: &Clock, progress: Progress) -> Result<()> {
    let mut list = drain.pods(clock).metadata_only();
    // A pod whose labels changed is still there.
    list.call.take("labelSelector");
    let mut is_overdue = HashMap::new();
    for pod in list.iter() {
        let pod = pod?;
        is_overdue.insert(pod.metadata().uid().to_owned(), rules::is_overdue(&drain.options, pod.metadata()));
    }
    left.retain(|Leaver { pod, .. }| {
        match is_overdue.get(pod.metadata().uid()) {
            Some(false) => return true,
            Some(true) => progress(DrainEvent::Skipped(pod, rules::OVERDUE)),
            None => progress(DrainEvent::Gone(pod)),
        }
        false
    });
    Ok(())
}

fn summary(left: &[Leaver]) -> String {
    let describe = |Leaver { pod, state, .. }: &Leaver| match state {
        State::Pending(reason) => format!("{} is not evicted ({reason})", label(pod)),
        State::Stopping => format!("{} is still stopping", label(pod)),
        State::Failed(error) => format!("{} cannot be evicted ({error})", label(pod)),
    };
    left.iter().map(describe).collect::<Vec<_>>().join("; ")
}
