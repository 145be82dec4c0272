//! A job on many objects, of which some failed.

use std::{error::Error as StdError, fmt};

use serde_json::Value;

use super::{ApiError, Error, one_line};

/// How many objects of each sort the message names.
pub(crate) const NAMED_OBJECTS: usize = 50;

/// Which objects of a manifest went through, and which did not. Python's `FailToCreateError`.
///
/// Nothing is rolled back. `Debug` names the objects and shows none of their contents.
pub struct ManifestError {
    pub(crate) succeeded: Vec<Value>,
    pub(crate) failed: Vec<FailedObject>,
    pub(crate) is_dry_run: bool,
}

/// An object of a manifest that did not go through.
#[non_exhaustive]
pub struct FailedObject {
    /// The object as the manifest has it.
    pub object: Value,
    /// Where it was read, as in `app.yaml: document 2, line 14`.
    pub origin: String,
    /// Why it failed.
    pub error: Error,
}

impl ManifestError {
    /// What the call would have returned for the objects that went through.
    pub fn succeeded(&self) -> &[Value] {
        &self.succeeded
    }

    /// The other objects, in the manifest's order.
    #[doc(alias = "api_exceptions")]
    pub fn failed(&self) -> &[FailedObject] {
        &self.failed
    }

    /// The first refusal, if every failure is one that the `is_*` methods judge alike.
    pub(super) fn common_refusal(&self) -> Option<&ApiError> {
        let first = &self.failed.first()?.error;
        let class = |error: &Error| (error.status(), error.is_already_exists());
        first.api().filter(|_| self.failed.iter().all(|failure| class(&failure.error) == class(first)))
    }
}

impl From<ManifestError> for Error {
    fn from(error: ManifestError) -> Self {
        Self::Manifests(Box::new(error))
    }
}

/// As in `Deployment shop/web`.
pub(crate) fn object_label(object: &Value) -> String {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).filter(|text| !text.is_empty());
    let name = text("/metadata/name").or(text("/metadata/generateName")).unwrap_or("without a name");
    let namespace = text("/metadata/namespace").map(|namespace| format!("{namespace}/")).unwrap_or_default();
    one_line(&format_args!("{} {namespace}{name}", text("/kind").unwrap_or("object")))
}

fn abridged(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = items.len().checked_sub(NAMED_OBJECTS).filter(|more| *more > 0);
    let items = items.take(NAMED_OBJECTS).chain(more.map(|more| format!("and {more} more")));
    items.collect::<Vec<_>>().join(separator)
}

impl fmt::Display for ManifestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (failed, all) = (self.failed.len(), self.failed.len() + self.succeeded.len());
        let failures = abridged(self.failed.iter().map(ToString::to_string), "; ");
        write!(f, "{failed} of {all} objects failed: {failures}")?;
        if self.is_dry_run {
            f.write_str("; this was a dry run, so nothing was changed")?;
        } else if !self.succeeded.is_empty() {
            write!(f, "; these went through: {}", abridged(self.succeeded.iter().map(object_label), ", "))?;
        }
        Ok(())
    }
}

impl fmt::Display for FailedObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}): {}", object_label(&self.object), one_line(&self.origin), self.error)
    }
}

impl fmt::Debug for ManifestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for FailedObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl StdError for ManifestError {}
