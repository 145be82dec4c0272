//! A credential that is fetched when it is needed, once for all callers who need it.

use std::{
    io, mem,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex},
    thread,
    time::SystemTime,
};

use super::Credential;
use crate::{
    Error, Result,
    sync::lock,
    transport::{
        context::{Promise, RequestContext},
        failure,
    },
};

/// The fetch has a thread of its own, and runs to its end even if every caller gives up: the next caller
/// then finds the credential, and a refresh token that has been used is not lost.
pub(in crate::transport) struct Renewing(Arc<Shared>);

struct Shared {
    /// What is waited for, as in `the exec plugin aws`.
    source: String,
    fetch: Box<dyn Fn() -> Result<Credential> + Send + Sync>,
    state: Mutex<State>,
}

enum State {
    Empty,
    Fetching(Vec<Promise<Result<Arc<Credential>>>>),
    Ready(Arc<Credential>),
}

impl Renewing {
    pub(super) fn new(
        source: String,
        fetch: impl Fn() -> Result<Credential> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(Shared { source, fetch: Box::new(fetch), state: Mutex::new(State::Empty) }))
    }

    /// A credential that has just been fetched is returned even if it has expired.
    pub(super) fn current(&self, context: &RequestContext) -> Result<Arc<Credential>> {
        let mut state = lock(&self.0.state);
        if let State::Ready(credential) = &*state
            && credential.expires.is_none_or(|at| SystemTime::now() < at)
        {
            return Ok(Arc::clone(credential));
        }
        let fetched = context.wait_for(move |promise| {
            if let State::Fetching(waiting) = &mut *state {
                waiting.push(promise);
            } else {
                self.start_fetch()?;
                *state = State::Fetching(vec![promise]);
            }
            Ok(())
        });
        fetched.map_err(|error| failure(format_args!("waiting for {}", self.0.source), error))?
    }

    /// Does nothing if another caller has already replaced it.
    pub(super) fn discard(&self, refused: &Arc<Credential>) {
        let mut state = lock(&self.0.state);
        if matches!(&*state, State::Ready(credential) if Arc::ptr_eq(credential, refused)) {
            *state = State::Empty;
        }
    }

    fn start_fetch(&self) -> io::Result<()> {
        let shared = Arc::clone(&self.0);
        thread::Builder::new().name("kubernetes-login".into()).spawn(move || shared.fetch_for_all()).map(drop)
    }
}

impl Shared {
    fn fetch_for_all(&self) {
        // A user's warning handler may panic, and nobody must be left waiting.
        let outcome = panic::catch_unwind(AssertUnwindSafe(&self.fetch))
            .unwrap_or_else(|_| Err(Error::config(format!("asking {} ended in a panic", self.source))))
            .map(Arc::new);
        let next = outcome.as_ref().map_or(State::Empty, |credential| State::Ready(Arc::clone(credential)));
        let State::Fetching(waiting) = mem::replace(&mut *lock(&self.state), next) else { return };
        for promise in waiting {
            promise.fulfill(outcome.as_ref().map(Arc::clone).map_err(Error::duplicate));
        }
    }
}
