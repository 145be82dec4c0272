//! Follows a Job, its pods and their logs until all have ended.

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{Limits, Progress};
use crate::{
    Error, Result,
    dynamic::Resources,
    error::{Detail, object_label, rounded},
    model::{
        pointer::{Json, condition_of, container_statuses},
        sealed::Identified,
    },
    utils::{
        Diagnosis, PodLogLine, Pods, ProblemKind,
        pods::PodFeed,
        readiness::{Diagnoser, fatal_problem, has_bad_command, is_starting, judge},
    },
    watch::{FanIn, Update, name_selector},
};

/// How long the logs of a Job that has ended may be silent, as when their node is down.
const LAST_LINE_TIMEOUT: Duration = Duration::from_secs(30);
/// Into how many parts the time to start is cut. A pod that has not started is diagnosed after each.
const START_CHECKS: u32 = 10;

pub(super) struct End {
    pub(super) job: Value,
    /// The reason, if it failed.
    pub(super) failure: Option<String>,
    pub(super) exit_code: Option<i32>,
    pub(super) log_errors: Vec<Error>,
}

enum Message {
    Job(Update),
    Pod(Update),
    Line(Result<PodLogLine>),
    LogsEnded,
}

struct Follower<'a> {
    jobs: &'a Resources<Value>,
    job: Value,
    limits: &'a Limits,
    start: Instant,
    feed: Option<PodFeed>,
    /// The uids of the pods that have started or gone, and since when each other one has been waiting.
    started: HashSet<String>,
    starting: HashMap<String, Instant>,
    /// The latest failure of a container: whether it came before its pod was deleted, its time and its code.
    last_exit: Option<(bool, String, i32)>,
    log_errors: Vec<Error>,
}

pub(super) fn follow(
    jobs: &Resources<Value>,
    job: Value,
    limits: &Limits,
    mut progress: Option<Progress>,
) -> Result<End> {
    let (pods, mut fan_in) = (Pods::of_value(jobs, &job)?, FanIn::new(&limits.stopper));
    fan_in.watch(jobs.list().field_selector(name_selector(job.identity().name)), Message::Job)?;
    fan_in.watch(pods.list_values(), Message::Pod)?;
    let (feed, lines) = progress.is_some().then(|| pods.logs().feed()).unzip();
    if let Some(lines) = lines {
        fan_in.spawn(lines.stopper(), |send| {
            lines.map(Message::Line).chain([Message::LogsEnded]).for_each(send);
        })?;
    }
    let (started, starting, log_errors) = Default::default();
    let mut follower = Follower {
        jobs,
        job,
        limits,
        start: Instant::now(),
        feed,
        started,
        starting,
        last_exit: None,
        log_errors,
    };
    let mut tell = |line: &PodLogLine| progress.iter_mut().for_each(|progress| progress(line));
    follower.until_ended(&fan_in, &mut tell)?;
    // The watch on the pods may lag behind that on the Job.
    for pod in pods.list_values().iter() {
        match pod {
            Ok(pod) => follower.check_pod(&pod)?,
            Err(error) => follower.log_errors.push(error),
        }
    }
    if follower.feed.take().is_some() {
        follower.until_last_line(&fan_in, &mut tell)?;
    }
    let Follower { job, last_exit, log_errors, .. } = follower;
    let failed = condition_of(&job, "Failed");
    let failure = (failed["status"] == "True").then(|| failed.text("/reason").to_owned());
    let exit_code = if failure.is_some() { last_exit.map(|(.., code)| code) } else { Some(0) };
    Ok(End { job, failure, exit_code, log_errors })
}

impl Follower<'_> {
    fn has_ended(&self) -> bool {
        ["Complete", "Failed"].iter().any(|type_| condition_of(&self.job, type_)["status"] == "True")
    }

    fn until_ended(&mut self, fan_in: &FanIn<Message>, tell: Progress) -> Result<()> {
        let interval = self.limits.start_timeout / START_CHECKS;
        let (mut checked, mut resumed, mut is_seen) = (Instant::now(), Instant::now(), false);
        while !self.has_ended() {
            // Before the first pod, the Job itself is what waits.
            let has_no_pod = self.started.is_empty() && self.job["spec"]["suspend"] != true;
            let since = self.starting.values().copied().min().or(has_no_pod.then_some(resumed));
            let check_in =
                since.map_or(Duration::MAX, |since| interval.saturating_sub(since.max(checked).elapsed()));
            if let Some(since) = since.filter(|_| check_in.is_zero()) {
                self.check_start(since.elapsed())?;
                checked = Instant::now();
            }
            match fan_in.next(self.remaining()?.min(check_in)) {
                Some(Message::Job(Update::Changed(job))) if job.identity().uid == self.job.identity().uid => {
                    if self.job["spec"]["suspend"] == true {
                        resumed = Instant::now();
                    }
                    (self.job, is_seen) = (job, true);
                }
                Some(Message::Job(Update::Listed)) if is_seen => {}
                Some(Message::Job(Update::Failed(error)) | Message::Pod(Update::Failed(error))) => {
                    return Err(error);
                }
                Some(Message::Job(_)) => {
                    return Err(Error::Failed(self.detail("it was deleted before it ended")));
                }
                Some(Message::Pod(Update::Changed(pod))) => self.check_pod(&pod)?,
                Some(Message::Pod(Update::Deleted(pod))) => {
                    self.note_exit(&pod);
                    self.starting.remove(pod.identity().uid);
                }
                Some(Message::Line(line)) => self.pass_on(line, tell),
                Some(Message::Pod(Update::Listed) | Message::LogsEnded) | None => {}
            }
        }
        Ok(())
    }

    fn until_last_line(&mut self, fan_in: &FanIn<Message>, tell: Progress) -> Result<()> {
        let mut last_line = Instant::now();
        while last_line.elapsed() < LAST_LINE_TIMEOUT {
            match fan_in.next(self.remaining()?.min(LAST_LINE_TIMEOUT.saturating_sub(last_line.elapsed()))) {
                Some(Message::LogsEnded) => return Ok(()),
                Some(Message::Line(line)) => {
                    self.pass_on(line, tell);
                    last_line = Instant::now();
                }
                Some(Message::Pod(Update::Changed(pod) | Update::Deleted(pod))) => self.note_exit(&pod),
                _ => {}
            }
        }
        self.log_errors.push(Error::timeout("the Job has ended, but its log has not"));
        Ok(())
    }

    fn pass_on(&mut self, line: Result<PodLogLine>, tell: Progress) {
        match line {
            Ok(line) => tell(&line),
            Err(error) => self.log_errors.push(error),
        }
    }

    /// Takes note of the pod. It is an error if it can never start.
    fn check_pod(&mut self, pod: &Value) -> Result<()> {
        let uid = pod.identity().uid.to_owned();
        if is_starting(pod) {
            self.starting.entry(uid).or_insert_with(Instant::now);
        } else {
            self.starting.remove(&uid);
            self.started.insert(uid);
        }
        self.feed.iter_mut().for_each(|feed| feed.update(pod));
        self.note_exit(pod);
        let bad_command = || has_bad_command(pod).then(|| "a container cannot run its command".into());
        match fatal_problem(pod, None).or_else(bad_command) {
            Some(problem) if condition_of(&self.job, "Complete")["status"] != "True" => {
                Err(Error::Failed(self.detail(problem).explained_by(self.diagnose())))
            }
            _ => Ok(()),
        }
    }

    fn note_exit(&mut self, pod: &Value) {
        // A sidecar is killed at the end, and so is a run that had begun when the Job gave up.
        let is_sidecar = |status: &&Value| {
            pod.items("/spec/initContainers")
                .iter()
                .any(|it| it["name"] == status["name"] && it["restartPolicy"] == "Always")
        };
        for status in container_statuses(pod).filter(|status| !is_sidecar(status)) {
            for (at, is_own) in [
                ("/lastState/terminated", true),
                ("/state/terminated", !pod.has("/metadata/deletionTimestamp")),
            ] {
                let code = status.at(at).number("/exitCode").try_into().ok().filter(|code| *code != 0);
                let exit = code.map(|code| (is_own, status.at(at).text("/finishedAt").to_owned(), code));
                self.last_exit = self.last_exit.take().max(exit);
            }
        }
    }

    fn check_start(&self, waited: Duration) -> Result<()> {
        let diagnosis = self.diagnose();
        let is_stuck = diagnosis.problems.iter().any(|it| match it.kind {
            ProblemKind::Image | ProblemKind::MissingConfig => true,
            ProblemKind::Other => {
                it.message.starts_with("cannot start") || it.message.contains("is forbidden")
            }
            _ => false,
        });
        // With more pods than the cluster has room for, some wait for the others.
        let is_queued = self.job.number("/status/ready") > 0;
        if is_stuck || waited >= self.limits.start_timeout && !is_queued {
            let detail = self.detail(format_args!("a pod has not started after {}", rounded(waited)));
            return Err(Error::Failed(detail.explained_by(diagnosis)));
        }
        Ok(())
    }

    /// An error once stopped or out of time.
    fn remaining(&self) -> Result<Duration> {
        match self.limits.timeout.saturating_sub(self.start.elapsed()) {
            _ if self.limits.stopper.is_stopped() => Err(Error::Failed(self.detail("the run was stopped"))),
            Duration::ZERO => {
                let detail = self.detail(format_args!("timed out after {}", rounded(self.limits.timeout)));
                Err(Error::Timeout(detail.explained_by(self.diagnose())))
            }
            remaining => Ok(remaining),
        }
    }

    fn detail(&self, message: impl std::fmt::Display) -> Detail {
        Detail::new(message).within(object_label(&self.job))
    }

    fn diagnose(&self) -> Diagnosis {
        Diagnoser::default().diagnose(self.jobs, &self.job, &judge(&self.job))
    }
}
