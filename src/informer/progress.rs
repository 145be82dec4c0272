//! Whether an informer has its first list, and if not, why.

use std::{
    sync::{Arc, Condvar, Mutex, PoisonError},
    time::Duration,
};

use crate::{Error, Result, error::rounded, sync::lock, watch::Stopper};

pub(super) struct Progress {
    /// Begins each error's message.
    pub request: String,
    state: Arc<(Mutex<State>, Condvar)>,
}

#[derive(Default)]
struct State {
    has_synced: bool,
    last_failure: Option<String>,
    /// Returned by one wait only, so that the next wait reports the next try.
    refusal: Option<Error>,
}

impl Progress {
    pub(super) fn new(request: String) -> Self {
        Self { request, state: Arc::default() }
    }

    pub(super) fn has_synced(&self) -> bool {
        lock(&self.state.0).has_synced
    }

    pub(super) fn synced(&self) {
        lock(&self.state.0).has_synced = true;
        self.state.1.notify_all();
    }

    pub(super) fn failed(&self, error: &Error, is_retryable: bool) {
        let mut state = lock(&self.state.0);
        state.last_failure = Some(error.to_string());
        state.refusal = match error {
            _ if is_retryable => None,
            // An informer may well start before its server does.
            _ if error.is_network_failure() => None,
            _ => Some(error.duplicate()),
        };
        self.state.1.notify_all();
    }

    pub(super) fn wait_for_sync(&self, timeout: Duration, stopper: &Stopper) -> Result<()> {
        let shared = Arc::clone(&self.state);
        let _wake = stopper.on_stop(move || {
            let _state = lock(&shared.0);
            shared.1.notify_all();
        });
        let is_pending =
            |state: &mut State| !state.has_synced && state.refusal.is_none() && !stopper.is_stopped();
        let woken = self.state.1.wait_timeout_while(lock(&self.state.0), timeout, is_pending);
        let (mut state, _) = woken.unwrap_or_else(PoisonError::into_inner);
        let request = &self.request;
        match state.refusal.take() {
            _ if state.has_synced => Ok(()),
            Some(refusal) => Err(refusal),
            None if stopper.is_stopped() => {
                Err(Error::failed(format_args!("{request}: the informer stopped before its first list")))
            }
            None => Err(Error::timeout(format_args!(
                "{request}: timed out after {} waiting for the informer's first list; last failure: {}",
                rounded(timeout),
                state.last_failure.as_deref().unwrap_or("none")
            ))),
        }
    }
}
