//! Answers that a test gives in the fake's place.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, Mutex},
};

use serde::Serialize;

use super::{Action, action::VERBS, failure::Failure, http::Response};
use crate::sync::lock;

/// What a reactor makes of a request. See [`FakeCluster::react`](super::FakeCluster::react).
///
/// Needs the feature `testing`.
#[derive(Clone)]
#[must_use]
pub struct Reaction(pub(super) Answer);

#[derive(Clone)]
pub enum Answer {
    Pass,
    HangUp,
    Respond(Response),
    Log(Vec<u8>),
    Exec(Exit),
}

/// How a command ended.
#[derive(Clone)]
pub struct Exit {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub exit_code: i32,
}

impl Reaction {
    /// Leaves the request to older reactors, and then to the fake.
    pub fn pass() -> Self {
        Self(Answer::Pass)
    }

    /// Answers 200 with a model or a `Value`. Nothing is stored.
    pub fn reply(object: impl Serialize) -> Self {
        Self(Answer::Respond(match serde_json::to_value(object) {
            Ok(object) => Response::json(200, &object),
            Err(error) => Failure::internal(format_args!("a reactor's reply is not JSON: {error}")).into(),
        }))
    }

    /// Refuses with a Status, as in `fail(409, "Conflict", "the object has been modified")`.
    pub fn fail(code: u16, reason: &str, message: &str) -> Self {
        Self(Answer::Respond(Failure::new(code, reason, message).into()))
    }

    /// Closes the connection without an answer.
    pub fn hang_up() -> Self {
        Self(Answer::HangUp)
    }

    /// The container's log, for `get` on `pods/log`. The pod must exist.
    pub fn log(text: impl AsRef<[u8]>) -> Self {
        Self(Answer::Log(text.as_ref().into()))
    }

    /// The command's result, for `create` on `pods/exec`. The pod must exist, and input is discarded.
    pub fn exec(stdout: impl AsRef<[u8]>, stderr: impl AsRef<[u8]>, exit_code: i32) -> Self {
        Self(Answer::Exec(Exit { stdout: stdout.as_ref().into(), stderr: stderr.as_ref().into(), exit_code }))
    }

    /// Adds a header, such as `Retry-After`, to a [`reply`](Self::reply) or a [`fail`](Self::fail).
    pub fn with_header(self, name: &str, value: &str) -> Self {
        Self(Answer::Respond(match self.0 {
            Answer::Respond(response) => response.header(name, value),
            _ => Failure::gap("headers on a reaction other than `reply` and `fail`").into(),
        }))
    }
}

impl fmt::Debug for Reaction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reaction").finish_non_exhaustive()
    }
}

struct Reactor {
    verb: String,
    resource: String,
    react: Box<dyn Fn(&Action) -> Reaction + Send + Sync>,
}

impl Reactor {
    fn matches(&self, action: &Action) -> bool {
        let is_any_resource = self.resource == "*" && !action.api_version.is_empty();
        (self.verb == "*" || self.verb == action.verb)
            && (is_any_resource || self.resource == action.resource)
    }
}

#[derive(Default)]
pub struct Reactors(Mutex<Vec<Arc<Reactor>>>);

impl Reactors {
    #[track_caller]
    pub fn always(
        &self,
        verb: &str,
        resource: &str,
        react: impl Fn(&Action) -> Reaction + Send + Sync + 'static,
    ) {
        assert!(verb == "*" || VERBS.contains(&verb), "{verb:?} is not one of the verbs {VERBS:?}");
        assert!(
            resource == resource.to_lowercase(),
            "{resource:?} is not a plural in lower case, such as \"pods\""
        );
        let reactor = Reactor { verb: verb.into(), resource: resource.into(), react: Box::new(react) };
        lock(&self.0).push(Arc::new(reactor));
    }

    #[track_caller]
    pub fn once(&self, verb: &str, resource: &str, react: impl FnOnce(&Action) -> Reaction + Send + 'static) {
        let unused = Mutex::new(Some(react));
        self.always(verb, resource, move |action| {
            let react = lock(&unused).take();
            react.map_or_else(Reaction::pass, |react| react(action))
        });
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }

    /// No lock is held while a reactor runs, so it may send requests of its own.
    pub fn answer(&self, action: &Action) -> Answer {
        let matching: Vec<_> =
            lock(&self.0).iter().filter(|reactor| reactor.matches(action)).cloned().collect();
        let ask = |reactor: &Arc<Reactor>| match catch_unwind(AssertUnwindSafe(|| (reactor.react)(action))) {
            Ok(reaction) => reaction.0,
            Err(_) => {
                Answer::Respond(Failure::internal(format_args!("the reactor for `{action}` panicked")).into())
            }
        };
        matching.iter().rev().map(ask).find(|answer| !matches!(answer, Answer::Pass)).unwrap_or(Answer::Pass)
    }
}
