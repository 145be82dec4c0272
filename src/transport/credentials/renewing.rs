//! A credential that is fetched when it is needed, once for all callers who need it.

use std::{
    sync::{Arc, Mutex},
    time::SystemTime,
};

use super::Credential;
use crate::{
    Error, Result,
    transport::{
        lock,
        patience::{Patience, Promise},
    },
};

type Fetch = Box<dyn Fn(&Patience) -> Result<Credential> + Send + Sync>;

/// `None` if the fetching caller ran out of patience, so that another must take over.
type Shared = Option<Result<Arc<Credential>>>;

pub(in crate::transport) struct Renewing {
    fetch: Fetch,
    state: Mutex<State>,
}

enum State {
    Empty,
    Fetching(Vec<Promise<Shared>>),
    Ready(Arc<Credential>),
}

impl Renewing {
    pub(super) fn new(fetch: impl Fn(&Patience) -> Result<Credential> + Send + Sync + 'static) -> Self {
        Self { fetch: Box::new(fetch), state: Mutex::new(State::Empty) }
    }

    /// A credential that has just been fetched is returned even if it has expired.
    pub(super) fn current(&self, patience: &Patience) -> Result<Arc<Credential>> {
        loop {
            let mut state = lock(&self.state);
            match &*state {
                State::Ready(credential) if credential.expires.is_none_or(|at| SystemTime::now() < at) => {
                    return Ok(Arc::clone(credential));
                }
                State::Fetching(_) => {}
                State::Ready(_) | State::Empty => {
                    *state = State::Fetching(Vec::new());
                    drop(state);
                    return self.fetch_for_all(patience);
                }
            }
            let shared = patience.wait_for(move |promise| {
                if let State::Fetching(waiting) = &mut *state {
                    waiting.push(promise);
                }
                Ok(())
            })?;
            if let Some(outcome) = shared {
                return outcome;
            }
        }
    }

    /// Does nothing if another caller has already replaced it.
    pub(super) fn discard(&self, refused: &Arc<Credential>) {
        let mut state = lock(&self.state);
        if matches!(&*state, State::Ready(credential) if Arc::ptr_eq(credential, refused)) {
            *state = State::Empty;
        }
    }

    fn fetch_for_all(&self, patience: &Patience) -> Result<Arc<Credential>> {
        let outcome = (self.fetch)(patience).map(Arc::new);
        let next = outcome.as_ref().map_or(State::Empty, |credential| State::Ready(Arc::clone(credential)));
        let State::Fetching(waiting) = std::mem::replace(&mut *lock(&self.state), next) else {
            return outcome;
        };
        for promise in waiting {
            promise.keep(match &outcome {
                Ok(credential) => Some(Ok(Arc::clone(credential))),
                Err(_) if patience.remaining().is_err() => None,
                Err(error @ Error::Config(_)) => Some(Err(Error::config(error))),
                Err(error) if error.is_timeout() => Some(Err(Error::timeout(error))),
                Err(error) => Some(Err(Error::connection(error))),
            });
        }
        outcome
    }
}
