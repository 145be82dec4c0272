//! Syncing the caches, and the workers' loop.

use std::{
    any::Any,
    fmt,
    panic::{self, AssertUnwindSafe},
    thread,
    time::{Duration, Instant},
};

use super::{
    Action, Controller, Handle, ObjectKey, election,
    sources::{self, Source},
    work_queue::Backoffs,
};
use crate::{
    Error, Result,
    error::rounded,
    informer::survive,
    leaderelection::{Leadership, LeaseLock},
    model::Object,
    sync::{Stopper, lock},
    watch::recovery::LONGEST_RETRY_AFTER,
};

const SYNC_TIMEOUT: Duration = Duration::from_secs(120);

/// A run that has ended. It prints as a line for a person.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reconciled<'a> {
    /// The object.
    pub key: &'a ObjectKey,
    /// What the function returned. A panic is an error.
    pub outcome: &'a Result<Action>,
    /// How long it took.
    pub elapsed: Duration,
    /// When the object runs again if nothing changes.
    pub next_run: Option<Duration>,
}

type Progress<'a> = &'a (dyn Fn(&Reconciled<'_>) + Sync);

/// The kind, and the outcome of reconciling the object of that key. `None` if it is not cached.
type ReconcileKey<'a> = &'a (dyn Fn(&ObjectKey) -> Option<(String, Result<Action>)> + Sync);

/// All that does not depend on the objects' type, so that it is compiled once.
struct Run<'a> {
    reconcile: ReconcileKey<'a>,
    progress: Progress<'a>,
    handle: Handle,
    stopper: Stopper,
    workers: usize,
    backoffs: Backoffs<ObjectKey>,
    resync_period: Option<Duration>,
    timeout: Duration,
}

impl<T: Object + Send + Sync + 'static> Controller<'_, T> {
    pub(super) fn run(self, progress: Progress<'_>) -> Result<()> {
        let cache = self.informer.cache().clone();
        let mut sources = self.related;
        sources.insert(0, sources::primary(self.informer, self.ignores_status, self.handle.clone()));
        let reconcile = |key: &ObjectKey| {
            let object = cache.get_by_key(&key.0)?;
            let outcome = panic::catch_unwind(AssertUnwindSafe(|| (self.reconcile)(&object)));
            Some((T::type_of(&object).1.to_owned(), outcome.unwrap_or_else(|cause| Err(panicked(&*cause)))))
        };
        let run = Run {
            reconcile: &reconcile,
            progress,
            handle: self.handle,
            stopper: self.stopper,
            workers: self.workers,
            backoffs: Backoffs::new(self.backoff),
            resync_period: Some(self.resync_period).filter(|period| !period.is_zero()),
            timeout: self.timeout,
        };
        run.until_stopped(&mut sources, self.lease)
    }
}

impl Run<'_> {
    fn until_stopped(&self, sources: &mut [Box<dyn Source>], lease: Option<LeaseLock>) -> Result<()> {
        let (start, handle) = (Instant::now(), self.handle.clone());
        let _shut_down = self.stopper.on_stop(move || handle.0.queue.shut_down());
        sources.iter().for_each(|source| self.stopper.follow(&source.stopper()));
        thread::scope(|scope| {
            let outcome = self.sync(sources).and_then(|()| {
                thread::Builder::new().name("controller timer".into()).spawn_scoped(scope, || {
                    self.stopper.sleep(self.timeout.saturating_sub(start.elapsed()));
                    self.stopper.stop();
                })?;
                match lease {
                    _ if self.stopper.is_stopped() => Ok(()),
                    Some(lock) => election::lead(lock, &self.stopper, |it| self.work(sources, Some(it))),
                    None => self.work(sources, None),
                }
            });
            self.stopper.stop();
            outcome
        })
    }

    /// `Ok` if stopped first.
    fn sync(&self, sources: &[Box<dyn Source>]) -> Result<()> {
        let (start, limit) = (Instant::now(), self.timeout.min(SYNC_TIMEOUT));
        let synced = sources.iter().try_for_each(|source| source.start()).and_then(|()| {
            let left = || limit.saturating_sub(start.elapsed());
            sources.iter().try_for_each(|source| source.wait_for_sync(left(), &self.stopper))
        });
        lock(&self.handle.0.stats).has_synced = synced.is_ok();
        // An informer's stopper is marked before those that follow it are.
        let is_stopped = self.stopper.is_stopped() || sources.iter().any(|it| it.stopper().is_stopped());
        if is_stopped {
            self.stopper.stop();
        }
        synced.or_else(|error| if is_stopped { Ok(()) } else { Err(error) })
    }

    fn work(&self, sources: &mut [Box<dyn Source>], leadership: Option<&Leadership>) -> Result<()> {
        // Only now, or the queue of a process that waits for the Lease would collect every key there ever was.
        sources.iter_mut().for_each(|source| source.observe());
        thread::scope(|scope| {
            for _ in 0..self.workers {
                let worker = thread::Builder::new().name("reconciler".into());
                worker.spawn_scoped(scope, || self.serve(leadership)).inspect_err(|_| self.stopper.stop())?;
            }
            Ok(())
        })
    }

    fn serve(&self, leadership: Option<&Leadership>) {
        let queue = &self.handle.0.queue;
        while let Some(key) = queue.get() {
            // The clock knows first that the term is over, as after the process was paused.
            if self.stopper.is_stopped() || leadership.is_some_and(|it| !it.is_leader()) {
                return queue.done(key, None);
            }
            let next_run = self.reconcile_once(&key);
            queue.done(key, next_run);
        }
    }

    /// Returns when the object is due again.
    fn reconcile_once(&self, key: &ObjectKey) -> Option<Duration> {
        let start = Instant::now();
        let Some((kind, outcome)) = (self.reconcile)(key) else {
            self.backoffs.forget(key);
            return None;
        };
        if outcome.is_ok() {
            self.backoffs.forget(key);
        }
        let asked = match &outcome {
            Ok(Action::Done) => None,
            Ok(Action::RequeueAfter(delay)) => Some(*delay),
            Err(error) => {
                let wanted = error.retry_after().unwrap_or_default().min(LONGEST_RETRY_AFTER);
                self.backoffs.next(key).map(|pause| pause.max(wanted))
            }
        };
        let next_run = asked.into_iter().chain(self.resync_period).min();
        let run = Reconciled { key, outcome: &outcome, elapsed: start.elapsed(), next_run };
        let level = if outcome.is_ok() { log::Level::Debug } else { log::Level::Warn };
        log::log!(target: "kubernetes", level, "{} {run}", if kind.is_empty() { "object" } else { &kind });
        {
            let mut stats = lock(&self.handle.0.stats);
            stats.runs += 1;
            stats.failures += u64::from(outcome.is_err());
        }
        survive("progress", &key.0, || (self.progress)(&run));
        next_run
    }
}

fn panicked(cause: &(dyn Any + Send)) -> Error {
    let message = cause.downcast_ref::<String>().map(String::as_str).or(cause.downcast_ref().copied());
    Error::failed(format_args!("panicked: {}", message.unwrap_or("no message")))
}

impl fmt::Display for Reconciled<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.outcome {
            Ok(_) => write!(f, "{}: reconciled in {}", self.key, rounded(self.elapsed))?,
            Err(error) => write!(f, "{}: failed: {error}", self.key)?,
        }
        self.next_run.iter().try_for_each(|delay| write!(f, "; again in {}", rounded(*delay)))
    }
}
