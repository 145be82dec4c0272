//! Running a command in a container, and attaching to its main process.

use super::{Call, macros::builder};
use crate::{
    Result,
    stream::{Child, Output},
    transport::Data,
};

/// Runs a command in a container.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # fake.react("create", "pods/exec", |_| kubernetes::testing::Reaction::exec("4\n", "", 0));
/// # let v1 = kubernetes::client::CoreV1Api::new(&fake.client());
/// let output = v1.connect_get_namespaced_pod_exec("web-0", "default").command(["wc", "-c"]).input("four").call()?;
/// assert_eq!((output.exit_code, output.stdout.as_slice()), (0, &b"4\n"[..]));
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[must_use = "a builder sends nothing until `.call()` or `.spawn()`"]
pub struct Exec {
    pub(crate) call: Call,
    input: Option<Data>,
}

/// Connects to the streams of a container's main process. Earlier output is not replayed.
#[must_use = "a builder sends nothing until `.call()` or `.spawn()`"]
pub struct Attach {
    pub(crate) call: Call,
    input: Option<Data>,
}

macro_rules! process_builder {
    ($name:ident) => {
        builder!($name, input);

        impl $name {
            pub(crate) fn new(call: Call) -> Self {
                Self { call, input: None }
            }

            /// Sends these bytes to standard input, and then closes it. That needs Kubernetes 1.30.
            pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
                self.input = Some(Data::from(bytes.into()));
                self
            }

            /// Waits for the process to end, and returns its output whatever its exit code.
            ///
            /// A command that could not start is an error, and so is a connection lost before the exit code
            /// came. [`request_timeout`](Self::request_timeout) bounds the whole run.
            pub fn call(mut self) -> Result<Output> {
                let input = self.input.take();
                Output::collect(self.finish(), input)
            }

            /// Returns at once with the process's streams, to be used while it runs.
            #[doc(alias = "_preload_content")]
            pub fn spawn(mut self) -> Result<Child> {
                let input = self.input.take();
                Child::spawn(self.finish(), input)
            }
        }
    };
}

process_builder!(Exec);
process_builder!(Attach);

impl Exec {
    /// The program and its arguments. No shell is involved: for one, pass `["sh", "-c", script]`.
    pub fn command(mut self, command: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.call.take("command");
        for argument in command {
            self.call.append("command".into(), argument.as_ref().to_owned());
        }
        self
    }

    fn finish(mut self) -> Call {
        if self.call.get("command").is_none_or(str::is_empty) {
            self.call.refuse("there is no program to run; name one with `.command([..])`");
        }
        self.call
    }
}

impl Attach {
    fn finish(self) -> Call {
        self.call
    }
}
