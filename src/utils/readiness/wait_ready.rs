//! Waiting until one object is ready.

use std::{fmt, marker::PhantomData, time::Duration};

use serde_json::Value;

use super::{Awaited, Readiness, Rule, Wait};
use crate::{Error, Result, dynamic::Resources, error::object_label, model::Object, sync::Stopper};

/// Waits until an object of any kind is ready, as [`readiness`](super::readiness) judges it.
///
/// ```no_run
/// # use {kubernetes::{client::*, dynamic::Resources, utils::wait_ready}, std::time::Duration};
/// # fn example(client: ApiClient) -> kubernetes::Result<()> {
/// let web = wait_ready(&Resources::<V1Deployment>::new(&client), "web").timeout(Duration::from_secs(300)).call()?;
/// # Ok(()) }
/// ```
pub fn wait_ready<T: Object>(resources: &Resources<T>, name: &str) -> WaitReady<T> {
    let (resources, name, stopper) = (resources.untyped(), name.into(), Stopper::new());
    let options = Options { resources, name, timeout: Duration::MAX, fail_fast: true, rule: None, stopper };
    WaitReady { options, object: PhantomData }
}

/// What [`wait_ready`] and [`rollout_status`](crate::utils::rollout_status) return.
///
/// It needs the rights to get, list and watch the object, which must exist. If that does not become ready, the
/// error says why, and has more in [`diagnoses`](Error::diagnoses).
#[must_use = "a builder sends nothing until `.call()`"]
pub struct WaitReady<T> {
    options: Options,
    object: PhantomData<fn() -> T>,
}

#[derive(Debug)]
struct Options {
    resources: Resources<Value>,
    name: String,
    timeout: Duration,
    fail_fast: bool,
    rule: Option<Rule>,
    stopper: Stopper,
}

impl<T: Object> WaitReady<T> {
    /// Gives up after this long, with an error that [`is_timeout`](Error::is_timeout). Zero looks once.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.options.timeout = timeout;
        self
    }

    /// Whether to give up at once, as by default, on what will not mend by itself: an invalid image name, a
    /// crash loop, a failed Job or a passed deadline.
    pub fn fail_fast(mut self, fail_fast: bool) -> Self {
        self.options.fail_fast = fail_fast;
        self
    }

    /// Judges the object by `rule`, which returns a [`Readiness`], a `bool` or a `Result<bool>`.
    pub fn readiness<R: Into<Readiness>>(
        mut self,
        rule: impl Fn(&Value) -> R + Send + Sync + 'static,
    ) -> Self {
        self.options.rule = Some(Rule::new(rule));
        self
    }

    /// Ends the wait from any thread, with an error.
    pub fn stopper(&self) -> Stopper {
        self.options.stopper.clone()
    }

    crate::sync::stop_with!();

    /// Returns the object once it is ready.
    pub fn call(self) -> Result<T> {
        self.call_with_progress(|_| {})
    }

    /// Like [`call`](Self::call), and tells `progress` of each new state, the first and the last included.
    pub fn call_with_progress(self, mut progress: impl FnMut(&Readiness)) -> Result<T> {
        Ok(serde_json::from_value(self.options.run(&mut progress)?)?)
    }
}

impl Options {
    fn run(self, progress: &mut dyn FnMut(&Readiness)) -> Result<Value> {
        let Self { resources, name, timeout, fail_fast, rule, stopper } = self;
        let object = resources.read(&name).call()?;
        let label = object_label(&object);
        let progress = &mut |_: &Value, readiness: &Readiness| progress(readiness);
        let wait = Wait { timeout, fail_fast, stopper: &stopper, changed_at: String::new(), progress };
        let outcome = wait.run(vec![Awaited::new(&resources, object, rule)])?.pop();
        outcome.unwrap_or(Ok(Value::Null)).map_err(|error| match error {
            Error::Failed(detail) => Error::Failed(detail.within(label)),
            Error::Timeout(detail) => Error::Timeout(detail.within(label)),
            error => error,
        })
    }
}

impl<T> fmt::Debug for WaitReady<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WaitReady").field(&self.options).finish()
    }
}
