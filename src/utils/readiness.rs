//! Whether an object is ready, waiting until it is, and why it is not.

mod conditions;
mod diagnose;
mod events;
mod pod;
mod rules;
mod wait;
mod wait_ready;

use std::fmt;

pub use conditions::{
    condition, condition_at, condition_is, crd_established, job_finished, job_succeeded, pod_ready,
};
pub(super) use diagnose::Diagnoser;
pub use diagnose::diagnose;
pub(super) use pod::{fatal_problem, has_bad_command, is_starting};
pub(super) use rules::judge;
use serde::Serialize;
pub(super) use wait::{Awaited, Rule, Wait};
pub use wait_ready::{WaitReady, wait_ready};

use crate::{Result, error::one_line};

/// How far an object has come, with a message for a person. The states are those of kstatus.
///
/// A test converts to it: `true` is current, `false` is in progress and an error has failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Readiness {
    /// The cluster has done what the object asks for.
    Current(String),
    /// The cluster is still at work on it.
    InProgress(String),
    /// It will not become current unless someone steps in.
    Failed(String),
    /// It is being deleted.
    Terminating(String),
}

/// Judges an object of any kind: a model, a `Value`, or a type of your own that has its `status`.
///
/// The rules are those of kstatus, but a Job is current only once it is complete, a pod that has failed has
/// failed, and one that is unschedulable or has restarted under three times is still in progress.
///
/// ```
/// use kubernetes::{json, utils::{Readiness, readiness}};
///
/// let backup = json!({"status": {"conditions": [{"type": "Stalled", "status": "True", "message": "no bucket"}]}});
/// assert_eq!(readiness(&backup), Readiness::Failed("no bucket".into()));
/// ```
pub fn readiness(object: &impl Serialize) -> Readiness {
    serde_json::to_value(object)
        .map_or_else(|error| Readiness::Failed(error.to_string()), |object| judge(&object))
}

impl Readiness {
    /// Whether the object is ready.
    pub fn is_current(&self) -> bool {
        matches!(self, Self::Current(_))
    }

    /// As in `1 of 3 replicas are available`.
    pub fn message(&self) -> &str {
        let (Self::Current(message)
        | Self::InProgress(message)
        | Self::Failed(message)
        | Self::Terminating(message)) = self;
        message
    }
}

impl From<bool> for Readiness {
    fn from(is_ready: bool) -> Self {
        match is_ready {
            true => Self::Current("it passes the test".into()),
            false => Self::InProgress("it does not pass the test".into()),
        }
    }
}

impl From<Result<bool>> for Readiness {
    fn from(verdict: Result<bool>) -> Self {
        verdict.map_or_else(|error| Self::Failed(error.to_string()), Self::from)
    }
}

/// The message, on one line.
impl fmt::Display for Readiness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&one_line(&self.message()))
    }
}
