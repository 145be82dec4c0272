//! A container's log.

use chrono::{DateTime, SecondsFormat, Utc};

use super::{
    Call, RawBody, Response,
    macros::{builder, calls},
    text::{accept_anything, lossy},
};
use crate::{
    Result,
    stream::{LogLines, with_default_container},
    sync::Stopper,
    transport::Body,
};

/// Reads a container's log: whole, or line by line as it is written.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # fake.react("get", "pods/log", |_| kubernetes::testing::Reaction::log("done\n"));
/// # let v1 = kubernetes::client::CoreV1Api::new(&fake.client());
/// print!("{}", v1.read_namespaced_pod_log("migrate", "default").tail_lines(20).call()?);
/// for line in v1.read_namespaced_pod_log("migrate", "default").follow() {
///     println!("{}", line?);
/// }
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[must_use = "a builder sends nothing until `.call()` or `.follow()`"]
pub struct Log {
    pub(crate) call: Call,
}

builder!(Log);

impl Log {
    pub(crate) fn new(call: Call) -> Self {
        Self { call }
    }

    /// Only lines from this time on. The server rounds it down to a whole second.
    pub fn since_time(mut self, time: impl Into<DateTime<Utc>>) -> Self {
        self.call.set("sinceTime", time.into().to_rfc3339_opts(SecondsFormat::Secs, true));
        self
    }

    /// Yields lines as the container writes them, until it ends. Python's `follow=True`.
    ///
    /// For `follow=False`, use `.call()` in its place.
    pub fn follow(self) -> LogLines {
        LogLines::new(self.finish().0)
    }

    calls! {
        /// Sends the request and returns the log as text, never parsed. Bytes that are not UTF-8 become
        /// U+FFFD; [`call_raw`](Self::call_raw) keeps them.
        String, lossy
    }

    fn finish(self) -> LogCall {
        LogCall(accept_anything(self.call))
    }
}

/// Sends as a [`Call`] does, and picks a container if the server needs one.
struct LogCall(Call);

impl LogCall {
    fn send<T>(mut self, decode: fn(&Call, Body) -> Result<T>) -> Result<Response<T>> {
        with_default_container(&mut self.0, &Stopper::new(), |call| call.send(decode))
    }

    fn open(mut self) -> Result<RawBody> {
        with_default_container(&mut self.0, &Stopper::new(), Call::open)
    }
}
