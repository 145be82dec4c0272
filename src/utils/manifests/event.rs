//! The progress of a job on manifests.

use std::fmt;

use serde_json::Value;

use crate::{error::object_label, utils::Readiness};

pub(super) type Progress<'a> = &'a mut dyn FnMut(ManifestEvent<'_>);

/// A step of a create, an apply or a delete. It prints as a line for a person, and shows no object's contents.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum ManifestEvent<'a> {
    /// The object was created.
    Created(&'a Value),
    /// The object was applied.
    Applied(&'a Value),
    /// The server accepted the deletion.
    Deleted(&'a Value),
    /// The wait has found the object in a new state.
    Readiness(&'a Value, &'a Readiness),
    /// The object had left the bundle, and the server accepted its deletion.
    Pruned(&'a Value),
    /// The object has left the bundle but is not pruned, for this reason.
    Kept(&'a Value, &'a str),
}

impl<'a> ManifestEvent<'a> {
    /// The object that it is about.
    pub fn object(&self) -> &'a Value {
        match self {
            Self::Created(object)
            | Self::Applied(object)
            | Self::Deleted(object)
            | Self::Readiness(object, _)
            | Self::Pruned(object)
            | Self::Kept(object, _) => object,
        }
    }
}

impl fmt::Display for ManifestEvent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", object_label(self.object()))?;
        match self {
            Self::Created(_) => f.write_str("created"),
            Self::Applied(_) => f.write_str("applied"),
            Self::Deleted(_) => f.write_str("deleted"),
            Self::Readiness(_, Readiness::Current(_)) => f.write_str("ready"),
            Self::Readiness(_, failure @ Readiness::Failed(_)) => write!(f, "failed: {failure}"),
            Self::Readiness(_, readiness) => write!(f, "not ready: {readiness}"),
            Self::Pruned(_) => f.write_str("pruned"),
            Self::Kept(_, reason) => write!(f, "not pruned: {reason}"),
        }
    }
}

impl fmt::Debug for ManifestEvent<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
