//! The state that the connections share, and waiting for it to change.

use std::{
    collections::HashMap,
    io,
    net::TcpStream,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{Action, controllers::Controllers, http::Chunks, reaction::Reactors, store::Store};
use crate::sync::lock;

/// How often an idle stream checks that its client is still there.
const PEER_CHECK: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct State {
    pub store: Store,
    pub controllers: Option<Controllers>,
    pub version: Value,
    pub actions: Vec<Action>,
    /// A stream ends when this differs from what it was at the stream's start.
    pub cuts: u64,
    pub stopped: bool,
    pub sockets: HashMap<usize, TcpStream>,
}

#[derive(Default)]
pub struct Shared {
    pub reactors: Reactors,
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Changes the state, and wakes the streams and the controllers.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        let outcome = change(&mut state);
        if let State { store, controllers: Some(controllers), .. } = &mut *state {
            controllers.catch_up(store);
        }
        drop(state);
        self.changed.notify_all();
        outcome
    }

    /// Blocks until the controllers have something to do. False once the server has stopped.
    pub fn wait_for_work(&self) -> bool {
        let mut state = self.state();
        while let Some(controllers) = state.controllers.as_ref().filter(|_| !state.stopped) {
            let idle_time = controllers.idle_time();
            if idle_time.is_zero() {
                return true;
            }
            state = self.changed.wait_timeout(state, idle_time).unwrap_or_else(PoisonError::into_inner).0;
        }
        false
    }

    /// Blocks a stream until `probe` finds something, or returns `None` at the deadline.
    /// Fails if the stream is cut or its client leaves.
    pub fn wait<T>(
        &self,
        stream: &Chunks,
        cuts: u64,
        deadline: Option<Instant>,
        mut probe: impl FnMut(&Store) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let mut state = self.state();
        loop {
            if state.cuts != cuts || state.stopped {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            let left =
                deadline.map_or(PEER_CHECK, |deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                return Ok(None);
            }
            if let Some(found) = probe(&state.store) {
                return Ok(Some(found));
            }
            stream.check_peer()?;
            state = self
                .changed
                .wait_timeout(state, left.min(PEER_CHECK))
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }
}
