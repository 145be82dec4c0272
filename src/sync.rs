//! What threads share and wait with. It depends on nothing else in the crate.

mod backoff;
mod stopper;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use backoff::Backoff;
pub(crate) use backoff::jittered;
pub use stopper::Stopper;
pub(crate) use stopper::{OnStop, stop_with};

/// Locks a mutex whose contents stay valid even if a holder panics.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
