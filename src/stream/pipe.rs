//! A bounded buffer between the thread that receives a command's output, or a port's, and the one that reads it.

use std::{
    collections::VecDeque,
    io::{self, Read},
    sync::{Condvar, Mutex, PoisonError},
    time::Duration,
};

use crate::{Error, Result, error::rounded, sync::lock};

const CAPACITY: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Pipe {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    bytes: VecDeque<u8>,
    /// What a read gives once the bytes are used up. From then on, new bytes are dropped.
    end: Option<Result<()>>,
    /// Nobody reads until the command has ended, so a write must not wait for room.
    unattended: bool,
}

impl Pipe {
    /// Waits for room.
    pub(super) fn write(&self, bytes: &[u8]) {
        let must_wait = |state: &mut State| state.is_full() && state.end.is_none() && !state.unattended;
        let mut state =
            self.changed.wait_while(lock(&self.state), must_wait).unwrap_or_else(PoisonError::into_inner);
        if state.is_full() {
            let lost = "the output past 1 MiB was dropped, as nothing read it during `wait()`";
            state.end.get_or_insert_with(|| Err(Error::limit(lost)));
        }
        if state.end.is_none() {
            state.bytes.extend(bytes);
        }
        self.changed.notify_all();
    }

    /// Only the first call has an effect.
    pub(super) fn end(&self, end: Result<()>) {
        lock(&self.state).end.get_or_insert(end);
        self.changed.notify_all();
    }

    pub(super) fn leave_unattended(&self) {
        lock(&self.state).unattended = true;
        self.changed.notify_all();
    }

    pub(super) fn read(&self, buffer: &mut [u8], timeout: Option<Duration>) -> io::Result<usize> {
        let timeout = timeout.unwrap_or(Duration::MAX);
        let must_wait =
            |state: &mut State| !buffer.is_empty() && state.bytes.is_empty() && state.end.is_none();
        let (mut state, wait) = (self.changed.wait_timeout_while(lock(&self.state), timeout, must_wait))
            .unwrap_or_else(PoisonError::into_inner);
        if wait.timed_out() {
            return Err(Error::timeout(format_args!(
                "timed out: nothing came for {} (set_read_timeout)",
                rounded(timeout)
            ))
            .into());
        }
        if let (true, Some(Err(error))) = (state.bytes.is_empty(), &state.end) {
            return Err(error.duplicate().into());
        }
        if state.is_full() {
            self.changed.notify_all();
        }
        state.bytes.read(buffer)
    }
}

impl State {
    fn is_full(&self) -> bool {
        self.bytes.len() >= CAPACITY
    }
}
