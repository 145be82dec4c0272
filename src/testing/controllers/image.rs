//! What a test says that an image does.

/// What the containers of an image do, for [`set_image`](crate::testing::FakeCluster::set_image).
///
/// Needs the feature `testing`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Image {
    pub(super) behavior: Behavior,
    pub(super) log: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Behavior {
    Runs { is_ready: bool },
    Exits(i32),
    Unpullable,
}

impl Image {
    /// It is ready at once and runs until its pod is deleted, even in a Job. An init container succeeds.
    pub fn running() -> Self {
        Self::new(Behavior::Runs { is_ready: true })
    }

    /// It runs, and never passes its readiness probe.
    pub fn unready() -> Self {
        Self::new(Behavior::Runs { is_ready: false })
    }

    /// It exits at once with this code. If its pod restarts it, it is in `CrashLoopBackOff`, with three
    /// restarts behind it.
    pub fn exiting(code: i32) -> Self {
        Self::new(Behavior::Exits(code))
    }

    /// It writes `log` and exits with the code 1.
    pub fn crashing(log: impl Into<String>) -> Self {
        Self::exiting(1).log(log)
    }

    /// It cannot be pulled, so a container that has not started waits in `ImagePullBackOff`.
    pub fn unpullable() -> Self {
        Self::new(Behavior::Unpullable)
    }

    /// What it writes each time that it runs. Nothing, at first.
    pub fn log(self, text: impl Into<String>) -> Self {
        Self { log: text.into(), ..self }
    }

    fn new(behavior: Behavior) -> Self {
        Self { behavior, log: String::new() }
    }
}
