//! Gathers why an object is not ready, from its pods, their events and their logs.

use std::{collections::HashMap, time::Duration};

use serde_json::Value;

use super::{
    Readiness,
    events::{Warning, Warnings, warnings},
    pod,
    rules::{explanation, judge},
};
use crate::{
    Error, Result,
    dynamic::{ApiResource, Resources},
    error::{
        diagnosis::{Diagnosis, Problem, ProblemKind},
        object_label,
    },
    model::{
        CoreV1Event, Object, V1PersistentVolumeClaim, V1Pod, group_kind,
        pointer::{Json, condition_of},
        sealed::Identified,
    },
    utils::{
        Pods,
        rollouts::{NewPods, has_pods},
    },
};

const LOG_LINES: i64 = 10;
const LOG_BYTES: i64 = 16 * 1024;
/// A diagnosis often comes after a time limit has passed, so it must not take long itself.
pub(super) const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// Of one object. Each may cost a request.
const MAX_PROBLEMS: usize = 10;

/// Tells why a workload, a Job, a pod or a claim is not ready. Of any other kind it tells the status and the
/// warning events. It sends at once.
///
/// Only the pods of the new revision count, and equal problems are told once. If the role may not read pods,
/// events or logs, it says so and tells the rest.
///
/// ```no_run
/// # use kubernetes::{client::*, dynamic::Resources, utils::diagnose};
/// # fn example(client: ApiClient) -> kubernetes::Result<()> {
/// println!("{}", diagnose(&Resources::<V1Deployment>::new(&client), "web")?);
/// # Ok(()) }
/// ```
pub fn diagnose<T: Object>(resources: &Resources<T>, name: &str) -> Result<Diagnosis> {
    let resources = resources.untyped();
    let object = resources.read(name).call()?;
    Ok(Diagnoser::default().diagnose(&resources, &object, &judge(&object)))
}

/// A StatefulSet with ordered pods replaces none while one is not ready, not even that one.
fn old_pod_in_the_way(workload: &Value, pod: &Value) -> Option<Problem> {
    let is_in_the_way = workload["spec"]["podManagementPolicy"] == "OrderedReady"
        && NewPods::may_include(workload, pod)
        && condition_of(pod, "Ready")["status"] != "True"
        && !pod.has("/metadata/deletionTimestamp");
    let message = "is of an old revision and not ready, which holds up the rollout until it is deleted";
    is_in_the_way.then(|| Problem {
        pods: vec![pod.identity().name.into()],
        ..Problem::new(ProblemKind::Other, message)
    })
}

/// Diagnoses any number of objects, and reads each namespace's events once.
#[derive(Default)]
pub(in crate::utils) struct Diagnoser {
    events: HashMap<String, Result<Warnings>>,
    /// Once the server is out of reach, nothing more is asked of it.
    outage: Option<Error>,
    unreadable: Vec<String>,
}

impl Diagnoser {
    pub(in crate::utils) fn diagnose(
        &mut self,
        resources: &Resources<Value>,
        object: &Value,
        readiness: &Readiness,
    ) -> Diagnosis {
        let problems = if readiness.is_current() { Vec::new() } else { self.problems(resources, object) };
        Diagnosis {
            object: object_label(object),
            is_ready: readiness.is_current(),
            summary: readiness.message().into(),
            problems,
            unreadable: self.unreadable.split_off(0),
        }
    }

    fn problems(&mut self, resources: &Resources<Value>, object: &Value) -> Vec<Problem> {
        let (mut problems, mut examples) = (Vec::new(), Vec::new());
        let (mut last_created, mut obstacle) = (String::new(), None);
        match group_kind(object) {
            ("", "Pod") => self.add_pod(resources, object, &mut problems, &mut examples),
            ("", "PersistentVolumeClaim") => return vec![self.unbound(resources, object)],
            _ if has_pods(object) => {
                let new = self.read("its revisions", || NewPods::of(resources, object, REQUEST_TIMEOUT));
                let list = || Pods::of_value(resources, object).map(|pods| pods.list_values());
                let pods =
                    self.read("its pods", list).map(|list| list.request_timeout(REQUEST_TIMEOUT).iter());
                for pod in pods.into_iter().flatten() {
                    let Some(pod) = self.read("its pods", || pod) else { break };
                    // Without the revisions, any pod may be a new one.
                    if new.as_ref().is_none_or(|new| new.as_ref().is_some_and(|new| new.includes(&pod))) {
                        self.add_pod(resources, &pod, &mut problems, &mut examples);
                        last_created = last_created.max(pod.text("/metadata/creationTimestamp").into());
                    } else if matches!(new, Some(Some(_))) {
                        obstacle = obstacle.or_else(|| old_pod_in_the_way(object, &pod));
                    }
                }
            }
            _ => {}
        }
        for (problem, pod) in problems.iter_mut().zip(&examples) {
            if problem.exit_code.is_some() {
                problem.log = self.log(resources, pod, &problem.container);
            } else if problem.kind == ProblemKind::UnboundClaim {
                problem.events.extend(self.claims(resources, pod));
            }
        }
        if group_kind(object) != ("", "Pod") {
            problems.splice(..0, self.own_problem(resources, object, &last_created));
        }
        problems.extend(obstacle);
        problems
    }

    /// `examples` has the first pod of each problem.
    fn add_pod(
        &mut self,
        resources: &Resources<Value>,
        pod: &Value,
        problems: &mut Vec<Problem>,
        examples: &mut Vec<Value>,
    ) {
        // The messages of the other kinds differ with the moment, as between a pull and its back-off.
        let key = |it: &Problem| {
            let is_told_by_kind =
                it.exit_code.is_some() || matches!(it.kind, ProblemKind::Image | ProblemKind::Probe);
            let message = it.pods.first().filter(|_| !is_told_by_kind).map(|pod| it.message.replace(pod, ""));
            (it.kind, it.container.clone(), it.exit_code, message)
        };
        for problem in pod::problems(pod, &self.warnings(resources, pod)) {
            match problems.iter().position(|known| key(known) == key(&problem)) {
                Some(index) => problems[index].pods.extend(problem.pods),
                None if problems.len() < MAX_PROBLEMS => {
                    problems.push(problem);
                    examples.push(pod.clone());
                }
                None => {}
            }
        }
    }

    /// What the object's controller complains of, such as pods that it may not create.
    fn own_problem(
        &mut self,
        resources: &Resources<Value>,
        object: &Value,
        last_created: &str,
    ) -> Option<Problem> {
        let (failure, mut warnings) =
            (condition_of(object, "ReplicaFailure"), self.warnings(resources, object));
        // What kept it from making a pod is over once it has made one.
        warnings.retain(|warning| !warning.is_before(last_created));
        // A Job's repeat its status.
        warnings.retain(|warning| !matches!(&*warning.reason, "BackoffLimitExceeded" | "DeadlineExceeded"));
        let message =
            if failure["status"] == "True" { explanation(failure) } else { warnings.last()?.to_string() };
        let is_quota = ["exceeded quota", "failed quota"].iter().any(|phrase| message.contains(phrase));
        // Each refused pod has an event of its own.
        warnings.retain(|warning| !message.starts_with(&warning.reason));
        let events = Warning::latest(warnings.iter(), &message);
        Some(Problem {
            events,
            ..Problem::new(if is_quota { ProblemKind::Quota } else { ProblemKind::Other }, message)
        })
    }

    fn unbound(&mut self, resources: &Resources<Value>, claim: &Value) -> Problem {
        let class = match claim.text("/spec/storageClassName") {
            "" => "no storage class".into(),
            name => format!("the storage class {name}"),
        };
        let (name, phase) = (claim.identity().name, claim.text("/status/phase"));
        let message = format!("the claim {name}, with {class}, is {phase}");
        let events = Warning::latest(self.warnings(resources, claim).iter(), "");
        Problem { events, ..Problem::new(ProblemKind::UnboundClaim, message) }
    }

    /// A line for each of the pod's claims that is not bound, as the scheduler does not name them.
    fn claims(&mut self, resources: &Resources<Value>, pod: &Value) -> Vec<String> {
        let claims = resources.sibling::<Value>(ApiResource::of::<V1PersistentVolumeClaim>());
        let claims = claims.in_namespace(pod.identity().namespace);
        let names = pod
            .items("/spec/volumes")
            .iter()
            .filter_map(|it| it["persistentVolumeClaim"]["claimName"].as_str());
        let mut lines = Vec::new();
        for name in names {
            let claim = self
                .read("its claims", || claims.read(name).request_timeout(REQUEST_TIMEOUT).call_optional());
            if let Some(claim) = claim.flatten().filter(|claim| claim["status"]["phase"] != "Bound") {
                let Problem { message, events, .. } = self.unbound(resources, &claim);
                lines.push(format!("Unbound: {message}"));
                lines.extend(events);
            }
        }
        lines
    }

    fn log(&mut self, resources: &Resources<Value>, pod: &Value, container: &str) -> Vec<String> {
        let pods =
            resources.sibling::<V1Pod>(ApiResource::of::<V1Pod>()).in_namespace(pod.identity().namespace);
        let log = pods.log(pod.identity().name).container(container).request_timeout(REQUEST_TIMEOUT);
        let log = log.tail_lines(LOG_LINES).limit_bytes(LOG_BYTES);
        let has_ended = pod::status_of(pod, container).has("/state/terminated");
        let text = self.read("logs", || {
            // A node answers 200 with these words for a run that it has just removed.
            let is_there = |text: &String| !text.starts_with("unable to retrieve container logs");
            match log.clone().previous(!has_ended).call() {
                Ok(text) if is_there(&text) => Ok(text),
                Err(error) if error.status() != Some(400) => Err(error),
                _ => {
                    log.previous(has_ended).call().map(|text| Some(text).filter(is_there).unwrap_or_default())
                }
            }
        });
        text.unwrap_or_default().lines().map(String::from).collect()
    }

    fn warnings(&mut self, resources: &Resources<Value>, object: &Value) -> Vec<Warning> {
        // The events of a cluster-scoped object are kept there.
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or("default");
        if self.outage.is_none() && !self.events.contains_key(namespace) {
            let events = resources.sibling::<Value>(ApiResource::of::<CoreV1Event>()).in_namespace(namespace);
            self.events.insert(namespace.into(), warnings(events.list().request_timeout(REQUEST_TIMEOUT)));
        }
        let found = self.events.get(namespace).map(|all| match all {
            Ok(all) => Ok(all.get(object.identity().uid).cloned().unwrap_or_default()),
            Err(error) => Err(error.duplicate()),
        });
        self.read("events", || found.unwrap_or(Ok(Vec::new()))).unwrap_or_default()
    }

    /// Notes a failure, once for each `what`.
    fn read<T>(&mut self, what: &str, read: impl FnOnce() -> Result<T>) -> Option<T> {
        let error = match self.outage.as_ref().map_or_else(read, |outage| Err(outage.duplicate())) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        if !self.unreadable.iter().any(|noted| noted.starts_with(what)) {
            self.unreadable.push(format!("{what}: {error}"));
        }
        // A log also times out when only its node is down.
        if error.is_network_failure() && what != "logs" {
            self.outage = Some(error);
        }
        None
    }
}
