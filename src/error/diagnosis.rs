//! Why an object is not ready, as data and as text.

use std::fmt;

use super::one_line;

/// How many problems an error's message tells.
const MAX_CAUSES: usize = 3;

/// Why an object is not ready, from [`diagnose`](crate::utils::diagnose) or
/// [`Error::diagnoses`](crate::Error::diagnoses). It prints as a few lines for a person.
///
/// `Debug` leaves out the lines of logs, as a program may write anything there.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The object, as in `Deployment shop/web`.
    pub object: String,
    /// Whether it is ready after all.
    pub is_ready: bool,
    /// What its status says, as in `0 of 3 replicas are available`.
    pub summary: String,
    /// What stands in the way. Empty if it is only slow.
    pub problems: Vec<Problem>,
    /// What could not be read, each with the reason. The rest is told without it.
    pub unreadable: Vec<String>,
}

/// One thing that is wrong, with an object itself or with any number of its pods.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Problem {
    /// What sort of thing it is.
    pub kind: ProblemKind,
    /// The names of the pods that have it. The other fields are those of the first.
    pub pods: Vec<String>,
    /// Empty unless it is about one container.
    pub container: String,
    /// The state, in Kubernetes' own words where it has any.
    pub message: String,
    /// How often the container has restarted.
    pub restarts: i64,
    /// How the container's last run ended, if it has crashed.
    pub exit_code: Option<i32>,
    /// The latest warning events, each as `Reason: message`.
    pub events: Vec<String>,
    /// The last lines that the container wrote, if it has crashed.
    pub log: Vec<String>,
}

/// The usual reasons for an object not to be ready.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// An image has an invalid name, or cannot be pulled.
    Image,
    /// A container has ended when it should not have, or its command could not start.
    Crash,
    /// A container was killed for lack of memory.
    OutOfMemory,
    /// A container fails its startup, liveness or readiness probe.
    Probe,
    /// No node fits the pod.
    Unschedulable,
    /// A ConfigMap, a Secret or a key of one does not exist.
    MissingConfig,
    /// A quota forbids the pods.
    Quota,
    /// A claim does not exist, or has no volume.
    UnboundClaim,
    /// Anything else. The message tells.
    Other,
}

impl Diagnosis {
    pub(super) fn causes(&self) -> impl Iterator<Item = String> {
        self.problems.iter().take(MAX_CAUSES).map(Problem::headline)
    }
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        let (pods, events, log) = Default::default();
        let (container, message) = (String::new(), message.into());
        Self { kind, pods, container, message, restarts: 0, exit_code: None, events, log }
    }

    fn headline(&self) -> String {
        let pods = match &self.pods[..] {
            [] => String::new(),
            [only] => format!("pod {only}: "),
            [first, others @ ..] => format!("pod {first} and {} more: ", others.len()),
        };
        let container =
            if self.container.is_empty() { "" } else { &format!("container {} ", self.container) };
        one_line(&format_args!("{pods}{container}{}", self.message))
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.is_ready { "ready" } else { "not ready" };
        write!(f, "{} is {state}: {}", self.object, one_line(&self.summary))?;
        for problem in &self.problems {
            write!(f, "\n  {}", problem.headline())?;
            problem.events.iter().try_for_each(|event| write!(f, "\n    event {}", one_line(event)))?;
            // A log may hold terminal escapes. Its indentation stays, for stack traces.
            problem
                .log
                .iter()
                .try_for_each(|line| write!(f, "\n    | {}", line.replace(char::is_control, " ")))?;
        }
        self.unreadable.iter().try_for_each(|part| write!(f, "\n  cannot read {part}"))
    }
}

impl fmt::Debug for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Problem")
            .field("kind", &self.kind)
            .field("pods", &self.pods)
            .field("container", &self.container)
            .field("message", &self.message)
            .field("restarts", &self.restarts)
            .field("exit_code", &self.exit_code)
            .field("events", &self.events)
            .finish_non_exhaustive()
    }
}
