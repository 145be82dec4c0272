//! Kubernetes releases, and the run of them that has a given fact.

use std::{fmt, str::FromStr};

use anyhow::{Context, Error, Result};

/// The minor version of a 1.x release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32);

/// What this release or a later one has is in the default build. Raising it would break users.
const OLDEST_DEFAULT: Release = Release(33);

impl FromStr for Release {
    type Err = Error;

    /// Reads `1.34`, `v1.34` or `v1.34.2`.
    fn from_str(text: &str) -> Result<Self> {
        let minor = text.trim_start_matches('v').strip_prefix("1.").and_then(|rest| rest.split('.').next());
        minor
            .and_then(|minor| minor.parse().ok())
            .map(Self)
            .with_context(|| format!("{text:?} is no release"))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

/// The first and the last imported release that have a fact.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub first: Release,
    pub last: Release,
}

impl Span {
    pub fn of(release: Release) -> Self {
        Self { first: release, last: release }
    }

    pub fn include(&mut self, release: Release) {
        *self = self.union(Self::of(release));
    }

    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    pub fn is_legacy(self) -> bool {
        self.last < OLDEST_DEFAULT
    }
}
