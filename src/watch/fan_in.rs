//! Several watches, read by one thread.

use std::{
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
    time::Duration,
};

use serde_json::Value;

use super::WatchEvent;
use crate::{
    Error, Result,
    model::ObjectList,
    request::List,
    sync::{OnStop, Stopper},
};

/// A slow reader holds up the sources once this many messages wait.
const BUFFERED_MESSAGES: usize = 64;

/// What one watch tells.
pub(crate) enum Update {
    Changed(Value),
    Deleted(Value),
    /// The updates so far add up to a whole list.
    Listed,
    /// The watch has ended.
    Failed(Error),
}

/// Each source has a thread. Dropping this stops them all.
pub(crate) struct FanIn<M> {
    /// `None` only wakes the reader.
    sender: SyncSender<Option<M>>,
    receiver: Receiver<Option<M>>,
    sources: Vec<Stopper>,
    _on_stop: OnStop,
}

impl<M: Send + 'static> FanIn<M> {
    /// `stopper` wakes the reader, which must check it before each [`next`](Self::next).
    pub(crate) fn new(stopper: &Stopper) -> Self {
        let (sender, receiver) = mpsc::sync_channel(BUFFERED_MESSAGES);
        let wake = sender.clone();
        // If the buffer is full, the reader is not asleep.
        let _on_stop = stopper.on_stop(move || drop(wake.try_send(None)));
        Self { sender, receiver, sources: Vec::new(), _on_stop }
    }

    /// Returns what ends this watch alone.
    pub(crate) fn watch(
        &mut self,
        list: List<ObjectList<Value>>,
        wrap: impl Fn(Update) -> M + Send + 'static,
    ) -> Result<Stopper> {
        let mut watch = list.watch();
        let stopper = watch.stopper();
        self.spawn(stopper.clone(), move |send| {
            while let Some(event) = watch.next_event(&mut || send(wrap(Update::Listed))) {
                send(wrap(match event {
                    Ok(WatchEvent::Deleted(object)) => Update::Deleted(object),
                    Ok(event) => Update::Changed(event.into_object()),
                    Err(error) => Update::Failed(error),
                }));
            }
        })?;
        Ok(stopper)
    }

    /// Runs `source`, which `stopper` must end.
    pub(crate) fn spawn(
        &mut self,
        stopper: Stopper,
        source: impl FnOnce(&dyn Fn(M)) + Send + 'static,
    ) -> Result<()> {
        let sender = self.sender.clone();
        self.sources.push(stopper);
        // Sending fails only once the reader has gone.
        let work = move || source(&|message| drop(sender.send(Some(message))));
        thread::Builder::new().name("kubernetes-watch".into()).spawn(work)?;
        Ok(())
    }

    /// `None` after `timeout`, or on a stop.
    pub(crate) fn next(&self, timeout: Duration) -> Option<M> {
        self.receiver.recv_timeout(timeout).ok().flatten()
    }
}

impl<M> Drop for FanIn<M> {
    fn drop(&mut self) {
        self.sources.iter().for_each(Stopper::stop);
    }
}
