//! The kinds that a cluster serves.

use std::collections::{BTreeMap, HashSet};

use super::{ApiResource, spelling};
use crate::{
    Error, Result,
    error::ApiError,
    model::{V1Status, split_api_version},
};

/// Every kind that a cluster served when it was asked.
#[derive(Clone, Debug, Default)]
pub struct Discovery {
    pub(super) resources: Vec<ApiResource>,
    pub(super) failures: BTreeMap<String, String>,
}

impl Discovery {
    /// Every kind in every version. Groups are in the server's order of priority, and so are their versions.
    pub fn resources(&self) -> &[ApiResource] {
        &self.resources
    }

    /// Each kind once, in the best version that has it, as `kubectl api-resources` lists them.
    pub fn preferred(&self) -> impl Iterator<Item = &ApiResource> {
        let mut seen = HashSet::new();
        self.resources.iter().filter(move |resource| seen.insert((&resource.group, &resource.plural)))
    }

    /// The API versions that the server names but cannot describe, such as `metrics.k8s.io/v1beta1` while its
    /// server is down, each with the reason. Their kinds are missing from the rest.
    pub fn failures(&self) -> &BTreeMap<String, String> {
        &self.failures
    }

    /// Where two plurals share a kind, kubectl takes the last.
    pub(crate) fn get(&self, api_version: &str, kind: &str) -> Result<&ApiResource> {
        if let Some(resource) = self.resources.iter().rfind(|resource| resource.is(api_version, kind)) {
            return Ok(resource);
        }
        if let Some(reason) = self.failures.get(api_version) {
            return Err(refusal(
                503,
                "ServiceUnavailable",
                format!("{api_version} is unavailable: {reason}"),
            ));
        }
        let group = split_api_version(api_version).0;
        let mut similar: Vec<_> =
            self.resources.iter().filter(|resource| resource.kind.eq_ignore_ascii_case(kind)).collect();
        similar.sort_by_key(|resource| resource.group != group);
        let cure = match similar.first() {
            Some(other) => format!("it has {} in {}", other.kind, other.api_version()),
            None => "if it is a custom resource, install its definition first".into(),
        };
        Err(refusal(404, "NotFound", format!("the server has no kind {kind:?} in {api_version:?}; {cure}")))
    }

    /// The kind in the best version that has it.
    pub(crate) fn any_version(&self, group: &str, kind: &str) -> Option<&ApiResource> {
        let best = self.resources.iter().find(|resource| resource.group == group && resource.kind == kind)?;
        self.get(&best.api_version(), kind).ok()
    }

    pub(super) fn find(&self, name: &str) -> Result<&ApiResource> {
        spelling::resolve(&self.resources, name).ok_or_else(|| {
            let mut message = format!("the server has no resource type {name:?}");
            if !self.failures.is_empty() {
                let versions: Vec<_> = self.failures.keys().map(String::as_str).collect();
                message += &format!(", unless it is in the unavailable {}", versions.join(", "));
            }
            refusal(404, "NotFound", message)
        })
    }
}

/// What the server would say to a request for the kind.
fn refusal(code: i32, reason: &str, message: String) -> Error {
    let status = V1Status::new().with_status("Failure").with_code(code).with_reason(reason);
    ApiError::from_status("discovery", status.with_message(message)).into()
}
