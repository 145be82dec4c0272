//! The threads behind [`PodLogLines`]: one follows the pods and queues each run of a container, and a bounded
//! number read those runs' logs.

use std::{
    collections::{HashMap, VecDeque},
    sync::{
        Arc, Mutex,
        mpsc::{self, SyncSender},
    },
    thread,
    time::Duration,
};

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::{
    Which,
    logs::{Containers, Mode, PodLogLine, PodLogLines, PodLogs},
};
use crate::{
    Error, Result,
    model::{pointer::Json, sealed::Identified},
    stream::{LogLines, Run, default_container},
    sync::{Stopper, lock},
    watch::WatchEvent,
};

/// A slow caller holds up the logs once this many lines wait.
const BUFFERED_LINES: usize = 256;
/// How long a log waits for that of an init container, to keep their lines in order.
const EARLIER_LOG_TIMEOUT: Duration = Duration::from_secs(10);

struct Dispatcher {
    options: PodLogs,
    mode: Mode,
    /// The iterator ends when the last thread drops this.
    lines: SyncSender<Result<PodLogLine>>,
    stopper: Stopper,
    queue: Mutex<Queue>,
}

/// A run is taken only while no other of its container is being read, which keeps their lines in order.
#[derive(Default)]
struct Queue {
    waiting: VecDeque<Job>,
    reading: Vec<Arc<Container>>,
    threads: usize,
}

struct Job {
    container: Arc<Container>,
    run: Run,
    /// Whether it had started before the pods were listed, so that `tail_lines` and `since_seconds` apply.
    is_old: bool,
    /// Stopped once it has been read.
    done: Stopper,
    /// Those of the init containers that had ended before it.
    after: Vec<Stopper>,
}

struct Container {
    namespace: String,
    pod: String,
    name: String,
    /// The time of the newest line of its finished runs.
    read_until: Mutex<Option<DateTime<Utc>>>,
}

/// What the thread that follows the pods knows of a container.
struct Tracked {
    container: Arc<Container>,
    queued: Option<Run>,
    is_running: bool,
    /// That of the run queued last.
    done: Option<Stopper>,
}

/// By the container's name.
type TrackedPod = HashMap<String, Tracked>;

/// Takes the pods from a caller that watches them itself. Once it is dropped, the lines end with the last log.
pub(in crate::utils) struct PodFeed {
    dispatcher: Arc<Dispatcher>,
    by_uid: HashMap<String, TrackedPod>,
}

impl PodFeed {
    /// Follows the pod's runs that are new, each from its first line.
    pub(in crate::utils) fn update(&mut self, pod: &Value) {
        self.dispatcher.update(pod, self.by_uid.entry(pod.identity().uid.into()).or_default(), false);
    }
}

impl PodLogs {
    pub(in crate::utils) fn feed(self) -> (PodFeed, PodLogLines) {
        let (dispatcher, lines) = self.dispatcher(Mode::Watch);
        (PodFeed { dispatcher, by_uid: HashMap::new() }, lines)
    }

    fn dispatcher(self, mode: Mode) -> (Arc<Dispatcher>, PodLogLines) {
        let ((sender, lines), stopper) = (mpsc::sync_channel(BUFFERED_LINES), Stopper::new());
        let queue = Mutex::default();
        let dispatcher = Dispatcher { options: self, mode, lines: sender, stopper: stopper.clone(), queue };
        (dispatcher.into(), PodLogLines { lines, stopper })
    }

    pub(super) fn start(self, mode: Mode) -> PodLogLines {
        let (dispatcher, lines) = self.dispatcher(mode);
        dispatcher.spawn(|dispatcher| {
            let outcome =
                if dispatcher.mode == Mode::Watch { dispatcher.watch_pods() } else { dispatcher.list_pods() };
            outcome.unwrap_or_else(|error| dispatcher.report(error));
        });
        lines
    }
}

impl Dispatcher {
    fn spawn(self: &Arc<Self>, work: fn(&Arc<Self>)) -> bool {
        let this = Arc::clone(self);
        let thread = thread::Builder::new().name("kubernetes-logs".into()).spawn(move || work(&this));
        thread.map_err(|error| self.report(error.into())).is_ok()
    }

    fn report(&self, error: Error) {
        // It fails only if the caller has gone.
        self.lines.send(Err(error)).ok();
    }

    fn list_pods(self: &Arc<Self>) -> Result<()> {
        let pods = &self.options.pods;
        let listed: Box<dyn Iterator<Item = Result<Value>>> = match &pods.which {
            Which::Named(name) if pods.pods.namespace().is_some() => {
                Box::new([pods.pods.read(name).call_as()].into_iter())
            }
            _ => Box::new(pods.list_values().iter()),
        };
        let mut running = 0;
        for pod in listed.take_while(|_| !self.stopper.is_stopped()) {
            let (pod, mut tracked) = (pod?, TrackedPod::new());
            let count = self.update(&pod, &mut tracked, true);
            if self.mode == Mode::Follow && running <= self.options.max_streams {
                running += count;
                self.check_limit(running);
            }
            let (name, has_no_log) = (pod.identity().name, tracked.values().all(|it| it.queued.is_none()));
            match &self.options.containers {
                Containers::Named(container) if tracked.is_empty() => {
                    self.report(Error::failed(format_args!("the pod {name} has no container {container:?}")));
                }
                // As in kubectl, a pod without a node has an empty log.
                Containers::Named(_) | Containers::Default
                    if has_no_log && pod["spec"]["nodeName"].is_string() =>
                {
                    self.report(Error::failed(format_args!(
                        "the container of the pod {name} is waiting to start"
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn watch_pods(self: &Arc<Self>) -> Result<()> {
        let mut watch = self.options.pods.list_values().watch().stop_with(&self.stopper);
        let mut by_uid = HashMap::<String, TrackedPod>::new();
        let (mut is_old, mut is_over_limit, mut running) = (true, false, 0);
        while let Some(event) = watch.next_event(&mut || is_old = false) {
            let event = event?;
            let (pod, uid) = (event.object(), event.object().identity().uid);
            let tracked = by_uid.entry(uid.into()).or_default();
            running -= tracked.values().filter(|it| it.is_running).count();
            if let WatchEvent::Deleted(_) = event {
                tracked.values_mut().for_each(|it| it.is_running = false);
                // A pod that has only lost its labels may get them back, and must not be read again then.
                if pod["spec"].is_null() || pod["metadata"]["deletionTimestamp"].is_string() {
                    by_uid.remove(uid);
                }
            } else {
                running += self.update(pod, tracked, is_old);
                is_over_limit = is_over_limit || self.check_limit(running);
            }
        }
        Ok(())
    }

    /// Returns whether it has reported that the limit is passed.
    fn check_limit(&self, running: usize) -> bool {
        let limit = self.options.max_streams;
        if running > limit {
            self.report(Error::limit(format_args!(
                "more than {limit} containers are running, so some logs wait for others to end; raise `max_streams`"
            )));
        }
        running > limit
    }

    /// Queues the runs that are new, and returns how many containers are running.
    fn update(self: &Arc<Self>, pod: &Value, tracked: &mut TrackedPod, is_old: bool) -> usize {
        let lists = ["initContainers", "containers", "ephemeralContainers"];
        let containers = lists.iter().filter_map(|list| pod["spec"][list].as_array()).flatten();
        let names =
            containers.filter_map(|it| it["name"].as_str()).filter(|name| match &self.options.containers {
                Containers::All => true,
                Containers::Default => default_container(pod) == Some(name),
                Containers::Named(wanted) => wanted == name,
            });
        let mut ended = Vec::new();
        for name in names {
            let Tracked { container, queued, is_running, done } =
                tracked.entry(name.into()).or_insert_with(|| {
                    let (namespace, pod) = (pod.identity().namespace.into(), pod.identity().name.into());
                    let container =
                        Container { namespace, pod, name: name.into(), read_until: Mutex::default() };
                    Tracked { container: container.into(), queued: None, is_running: false, done: None }
                });
            let Some(latest) = Run::latest(pod, name) else { continue };
            *is_running = latest.is_running(pod, name);
            for run in latest.since(queued.as_ref()).filter(|run| !is_old || *run == latest) {
                *queued = Some(run.clone());
                let (done, after) = (done.insert(Stopper::new()).clone(), ended.clone());
                self.enqueue(Job { container: Arc::clone(container), run, is_old, done, after });
            }
            let is_init = pod.items("/spec/initContainers").iter().any(|it| it["name"] == name);
            ended.extend(done.clone().filter(|_| is_init && !*is_running));
        }
        tracked.values().filter(|it| it.is_running).count()
    }

    fn enqueue(self: &Arc<Self>, job: Job) {
        let mut queue = lock(&self.queue);
        queue.waiting.push_back(job);
        if queue.threads < self.options.max_streams {
            queue.threads += 1;
            drop(queue);
            if !self.spawn(|dispatcher| dispatcher.work()) {
                lock(&self.queue).threads -= 1;
            }
        }
    }

    fn work(&self) {
        let mut finished = None;
        while let Some(job) = self.next_job(finished.as_ref()) {
            match self.read(&job) {
                // The pod was deleted, and its log with it.
                Err(error) if error.is_not_found() => {}
                outcome => outcome.unwrap_or_else(|error| self.report(error)),
            }
            job.done.stop();
            finished = Some(job.container);
        }
    }

    /// `None` ends the thread. What still waits then is left to the threads that read its containers.
    fn next_job(&self, finished: Option<&Arc<Container>>) -> Option<Job> {
        let Queue { waiting, reading, threads } = &mut *lock(&self.queue);
        reading.retain(|container| !finished.is_some_and(|finished| Arc::ptr_eq(container, finished)));
        let is_free = |job: &Job| !reading.iter().any(|container| Arc::ptr_eq(container, &job.container));
        let next = waiting.iter().position(is_free).filter(|_| !self.stopper.is_stopped());
        let job = next.and_then(|index| waiting.remove(index));
        match &job {
            Some(job) => reading.push(Arc::clone(&job.container)),
            None => *threads -= 1,
        }
        job
    }

    fn read(&self, Job { container, run, is_old, after, .. }: &Job) -> Result<()> {
        for earlier in after {
            earlier.sleep(EARLIER_LOG_TIMEOUT);
        }
        let Container { namespace, pod, name, read_until } = &**container;
        let mut call = self.options.pods.pods.in_namespace(namespace).log(pod).container(name).call;
        for (key, value) in
            [("tailLines", self.options.tail_lines), ("sinceSeconds", self.options.since_seconds)]
        {
            if let Some(value) = value.filter(|_| *is_old) {
                call.set(key, value.to_string());
            }
        }
        call.default_header("Accept", "*/*");
        let mut log = LogLines::of_run(call, run.clone(), self.mode != Mode::SoFar, self.stopper.clone());
        let mut read_until = lock(read_until);
        let earlier_runs = *read_until;
        while let Some(piece) = log.next_piece()? {
            // A node learns of a restart before the API server does, and may have sent this run as the last.
            if piece.time.is_some() && piece.time <= earlier_runs {
                continue;
            }
            *read_until = piece.time.max(*read_until);
            let bytes = [piece.text(), &b"\r\n"[2 - piece.line_end..]].concat();
            let (namespace, pod, container) = (namespace.clone(), pod.clone(), name.clone());
            if self.lines.send(Ok(PodLogLine { namespace, pod, container, time: piece.time, bytes })).is_err()
            {
                break;
            }
        }
        Ok(())
    }
}
