//! Sends a job's requests, several at once if it allows that.

use std::{
    iter,
    sync::{
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    thread,
};

use serde_json::Value;

use super::job::Job;
use crate::{Error, Result};

/// They go on after a refusal, as kubectl does, but not once the job is stopped or the server is out of reach.
pub(super) struct Workers<'a> {
    job: &'a Job,
    has_lost_server: AtomicBool,
}

impl<'a> Workers<'a> {
    pub(super) fn new(job: &'a Job) -> Self {
        Self { job, has_lost_server: AtomicBool::new(false) }
    }

    /// Why nothing more is sent, if that is so.
    pub(super) fn halt(&self) -> Option<&'static str> {
        let stop = self.job.stopper.is_stopped().then_some("the job was stopped");
        stop.or(self.has_lost_server.load(SeqCst).then_some("the server is out of reach"))
    }

    /// Runs `send` for each index below `count`, in order, and then `done` on this thread. Returns how many were sent.
    pub(super) fn run(
        &self,
        count: usize,
        send: &(dyn Fn(usize) -> Result<Value> + Sync),
        done: &mut dyn FnMut(usize, Result<Value>),
    ) -> usize {
        let next = AtomicUsize::new(0);
        let send_next = &|| {
            let index =
                self.halt().is_none().then(|| next.fetch_add(1, SeqCst)).filter(|index| *index < count)?;
            let outcome = send(index);
            let is_lost = |error: &Error| error.is_network_failure() || matches!(error, Error::Config(_));
            self.has_lost_server.fetch_or(outcome.as_ref().is_err_and(is_lost), SeqCst);
            Some((index, outcome))
        };
        let threads = self.job.concurrency.min(count);
        if threads > 1 {
            let (sender, outcomes) = mpsc::sync_channel(threads);
            thread::scope(|scope| {
                for sender in vec![sender; threads] {
                    let work =
                        move || iter::from_fn(send_next).try_for_each(|outcome| sender.send(outcome).ok());
                    // If a thread cannot be had, the others or this one do its share.
                    drop(
                        thread::Builder::new().name("kubernetes-manifests".into()).spawn_scoped(scope, work),
                    );
                }
                outcomes.into_iter().for_each(|(index, outcome)| done(index, outcome));
            });
        }
        iter::from_fn(send_next).for_each(|(index, outcome)| done(index, outcome));
        next.into_inner().min(count)
    }
}
