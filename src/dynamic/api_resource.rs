//! What is known about one kind in one version.

use super::generated::BUILT_IN_GROUPS;
use crate::model::{Resource, split_api_version};

/// One kind in one version, and where its objects live. Python's `Resource`.
///
/// The names besides the plural, the verbs and the subresources come from discovery, and are empty without it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ApiResource {
    /// As in `apps`; empty for the core group.
    pub group: String,
    /// As in `v1`.
    pub version: String,
    /// As in `Deployment`.
    pub kind: String,
    /// The collection's name in a path, as in `deployments`.
    pub plural: String,
    /// Whether each object lives in a namespace.
    pub namespaced: bool,
    /// As in `deployment`.
    pub singular: String,
    /// As in `deploy`.
    pub short_names: Vec<String>,
    /// The sets of kinds that it belongs to, such as `all`.
    pub categories: Vec<String>,
    /// What the server can do with it, such as `list` or `deletecollection`.
    pub verbs: Vec<String>,
    /// As in `scale` and `status`.
    pub subresources: Vec<String>,
}

impl ApiResource {
    /// Describes a kind without asking the server, for [`Resources::of`](super::Resources::of).
    pub fn new(api_version: &str, kind: &str, plural: &str, namespaced: bool) -> Self {
        let (group, version) = split_api_version(api_version);
        Self {
            group: group.into(),
            version: version.into(),
            kind: kind.into(),
            plural: plural.into(),
            namespaced,
            ..Self::default()
        }
    }

    /// As in `apps/v1`; `v1` alone for the core group.
    pub fn api_version(&self) -> String {
        join_api_version(&self.group, &self.version)
    }

    /// Whether [`verbs`](Self::verbs) holds `verb`.
    pub fn supports(&self, verb: &str) -> bool {
        self.verbs.iter().any(|known| known == verb)
    }

    pub(crate) fn of<T: Resource>() -> Self {
        Self::new(T::API_VERSION, T::KIND, T::PLURAL, T::NAMESPACED)
    }

    pub(crate) fn is(&self, api_version: &str, kind: &str) -> bool {
        self.kind == kind && (self.group.as_str(), self.version.as_str()) == split_api_version(api_version)
    }

    /// Not decided by the group's name, since the Gateway API's custom kinds are in
    /// `gateway.networking.k8s.io`.
    pub(crate) fn is_built_in(&self) -> bool {
        BUILT_IN_GROUPS.contains(&self.group.as_str())
    }
}

pub(super) fn join_api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.into() } else { format!("{group}/{version}") }
}

/// The template of the path of a group's version, and its arguments.
pub(super) fn version_path<'a>(group: &'a str, version: &'a str) -> (&'static str, Vec<&'a str>) {
    match group {
        "" => ("/api/{version}", vec![version]),
        _ => ("/apis/{group}/{version}", vec![group, version]),
    }
}
