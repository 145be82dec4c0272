//! Waiting for one object, by watching its collection for its name.

use std::time::Duration;

use super::{Reflector, Step, as_sent::with_json, summary::summary};
use crate::{
    Error, Result,
    codec::{Change, Sink},
    error::rounded,
    model::{Object, reflect::Schema},
    request::{Call, Read},
    sync::Stopper,
};

/// The subresources whose reply is the object itself.
const WHOLE_OBJECT: [&str; 5] = ["", "/status", "/approval", "/ephemeralcontainers", "/resize"];

/// How long a wait with no time at all may take over its one look.
const ONE_LOOK: Duration = Duration::from_secs(30);

/// What the test of [`Read::wait_until`] returns: `bool`, or a `Result<bool>` whose error ends the wait. Sealed.
pub trait Verdict: sealed::IntoResult {}

impl Verdict for bool {}

impl Verdict for Result<bool> {}

mod sealed {
    pub trait IntoResult {
        fn into_result(self) -> crate::Result<bool>;
    }

    impl IntoResult for bool {
        fn into_result(self) -> crate::Result<bool> {
            Ok(self)
        }
    }

    impl IntoResult for crate::Result<bool> {
        fn into_result(self) -> Self {
            self
        }
    }
}

impl<T: Object> Read<T> {
    /// Ends [`wait_until`](Self::wait_until) or [`wait_deleted`](Self::wait_deleted), with an error, when `stopper`
    /// is stopped. A plain read ignores it.
    pub fn stop_with(mut self, stopper: &Stopper) -> Self {
        self.call.stopper = Some(self.call.stopper.unwrap_or_default().or(stopper));
        self
    }

    /// Returns the object as soon as `test` holds for it. [`utils`](crate::utils) has ready-made tests.
    ///
    /// An object that does not exist yet is waited for; one that is deleted meanwhile is an error. So is
    /// the end of `timeout`, and that error tells the last state seen. A `timeout` of zero looks once.
    /// It needs the rights to list and watch, and does not work on `scale`: wait on the object itself.
    ///
    /// ```
    /// # let fake = kubernetes::testing::FakeCluster::start()?;
    /// # fake.add_manifests("tests/cases/docs.yaml")?;
    /// # let v1 = CoreV1Api::new(&fake.client());
    /// # use {kubernetes::client::*, std::time::Duration};
    /// let pod = v1
    ///     .read_namespaced_pod("web-0", "default")
    ///     .wait_until(Duration::from_secs(60), |pod| pod.status().phase() == "Running")?;
    /// # Ok::<(), kubernetes::Error>(())
    /// ```
    pub fn wait_until<V: Verdict>(self, timeout: Duration, mut test: impl FnMut(&T) -> V) -> Result<T> {
        let mut decoded = Vec::<T>::new();
        let mut wait = Wait::new(self.call, decoded.schema(), timeout, "to pass the test");
        loop {
            wait.next_state(&mut decoded)?;
            if let Some(object) = decoded.pop()
                && with_json(&object, wait.reflector.body(&wait.name), &mut test).into_result()?
            {
                return Ok(object);
            }
        }
    }

    /// Returns as soon as the object is gone, or at once if it does not exist.
    ///
    /// A new object of the same name does not prolong the wait. A path that the server does not know is an
    /// error. So is the end of `timeout`, and that error names the finalizers that remain.
    pub fn wait_deleted(self, timeout: Duration) -> Result<()> {
        let mut decoded = Vec::<T>::new();
        Wait::new(self.call, decoded.schema(), timeout, "to be deleted").until_gone(&mut decoded)
    }
}

/// The field selector for the object of this name.
pub(crate) fn name_selector(name: &str) -> String {
    format!("metadata.name={}", name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\="))
}

struct Wait {
    reflector: Reflector,
    name: String,
    /// The read that was asked for. It begins each error's message.
    request: String,
    timeout: Duration,
    goal: &'static str,
    has_listed: bool,
    /// Why the last state seen may be out of date.
    last_failure: Option<Error>,
}

impl Wait {
    fn new(mut call: Call, model: Option<&'static Schema>, timeout: Duration, goal: &'static str) -> Self {
        if !WHOLE_OBJECT.contains(&call.path.after_name()) {
            call.refuse("this subresource cannot be watched; wait on the object itself");
        }
        let (request, name) = (call.to_string(), call.path.name().unwrap_or_default().to_owned());
        call.path = call.path.collection();
        call.set("fieldSelector", name_selector(&name));
        let reflector = Reflector::for_wait(call, model, if timeout.is_zero() { ONE_LOOK } else { timeout });
        Self { reflector, name, request, timeout, goal, has_listed: false, last_failure: None }
    }

    /// Puts the object's next state into `sink`.
    fn next_state(&mut self, sink: &mut dyn Sink) -> Result<()> {
        loop {
            match self.next_change(sink)? {
                Some(Change::Deleted) => {
                    let request = &self.request;
                    return Err(Error::failed(format_args!(
                        "{request}: the object was deleted during the wait"
                    )));
                }
                Some(_) => return Ok(()),
                None => {}
            }
        }
    }

    fn until_gone(mut self, sink: &mut dyn Sink) -> Result<()> {
        loop {
            match self.next_change(sink)? {
                Some(Change::Deleted) => return Ok(()),
                Some(_) => drop(sink.discard()),
                None if self.reflector.body(&self.name).is_none() => return Ok(()),
                None => {}
            }
        }
    }

    /// `None` marks the end of a list.
    fn next_change(&mut self, sink: &mut dyn Sink) -> Result<Option<Change>> {
        while !(self.has_listed && self.timeout.is_zero()) {
            match self.reflector.next(sink) {
                // Some aggregated APIs ignore field selectors.
                Some(Step::Change(_)) if sink.last_identity().name != self.name => drop(sink.discard()),
                Some(Step::Change(change)) => {
                    self.last_failure = None;
                    return Ok(Some(change));
                }
                Some(Step::Listed) => {
                    (self.has_listed, self.last_failure) = (true, None);
                    return Ok(None);
                }
                Some(Step::Retrying(error)) => self.last_failure = Some(error),
                Some(Step::Failed(error) | Step::Undecodable(error)) => return Err(error),
                None => break,
            }
        }
        if self.reflector.was_stopped_by_caller() {
            return Err(Error::failed(format_args!("{}: the wait was stopped", self.request)));
        }
        Err(self.timed_out())
    }

    fn timed_out(&self) -> Error {
        let Self { request, timeout, goal, .. } = self;
        let state = match self.reflector.body(&self.name) {
            Some(body) => format!("last seen: {}", summary(body)),
            None if self.has_listed => "it does not exist".into(),
            None => "the server has not sent it".into(),
        };
        let last_failure =
            self.last_failure.as_ref().map(|error| format!("; last failure: {error}")).unwrap_or_default();
        Error::timeout(format_args!(
            "{request}: timed out after {} waiting for the object {goal}; {state}{last_failure}",
            rounded(*timeout)
        ))
    }
}
