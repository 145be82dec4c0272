//! What a request asks for.

use std::fmt;

use serde_json::Value;

use super::{http::Request, json::Json};

pub const VERBS: [&str; 8] =
    ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];

/// A request that the fake received, in the words of an RBAC rule. Parts that it lacks are empty.
///
/// It prints as `patch deployments/scale default/web`. `Debug` adds the query, but never the body.
///
/// Needs the feature `testing`.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`.
    /// An exec is a `create`.
    pub verb: String,
    /// As in `apps/v1`.
    pub api_version: String,
    /// The plural and any subresource, as in `pods` or `pods/eviction`.
    pub resource: String,
    /// The namespace in the path.
    pub namespace: String,
    /// The name in the path or, for a create, in the body.
    pub name: String,
    /// The query's parameters, decoded and in order.
    pub query: Vec<(String, String)>,
    /// The object, patch or options sent, or null.
    pub body: Value,
}

impl Action {
    /// The value of a query parameter, such as `labelSelector` or `container`.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.query.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// The program and arguments of an exec.
    pub fn command(&self) -> Vec<&str> {
        self.query.iter().filter(|(key, _)| key == "command").map(|(_, value)| value.as_str()).collect()
    }

    /// A request for anything but a resource has its path as `resource`, and no `api_version`.
    pub(super) fn new(request: &Request, body: Value) -> Self {
        let mut action = Self { query: request.query.clone(), body, ..Self::default() };
        let segments: Vec<&str> = request.path.trim_matches('/').split('/').collect();
        match segments.as_slice() {
            ["api", version, rest @ ..] if !rest.is_empty() => action.locate(version.to_string(), rest),
            ["apis", group, version, rest @ ..] if !rest.is_empty() => {
                action.locate(format!("{group}/{version}"), rest);
            }
            _ => action.resource = format!("/{}", segments.join("/")),
        }
        let is_collection = action.name.is_empty() && !action.api_version.is_empty();
        action.verb = match request.method.as_str() {
            "GET" if matches!(action.subresource(), "exec" | "attach" | "portforward") => "create",
            "GET" if is_collection && request.flag("watch") => "watch",
            "GET" if is_collection => "list",
            "POST" => "create",
            "PUT" => "update",
            "DELETE" if is_collection => "deletecollection",
            other => other,
        }
        .to_lowercase();
        if is_collection && action.verb == "create" {
            action.name = action.body.text("/metadata/name").into();
        }
        action
    }

    fn locate(&mut self, api_version: String, mut rest: &[&str]) {
        if let ["namespaces", namespace, plural, ..] = rest
            && !matches!(*plural, "status" | "finalize")
        {
            self.namespace = namespace.to_string();
            rest = &rest[2..];
        }
        self.api_version = api_version;
        self.name = rest.get(1).copied().unwrap_or_default().into();
        self.resource = rest.iter().step_by(2).take(2).copied().collect::<Vec<_>>().join("/");
    }

    pub(super) fn plural(&self) -> &str {
        self.resource.split('/').next().unwrap_or_default()
    }

    pub(super) fn subresource(&self) -> &str {
        self.resource.split('/').nth(1).unwrap_or_default()
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.resource)?;
        match (self.namespace.as_str(), self.name.as_str()) {
            ("", "") => Ok(()),
            ("", only) | (only, "") => write!(f, " {only}"),
            (namespace, name) => write!(f, " {namespace}/{name}"),
        }
    }
}

// The body may be a Secret.
impl fmt::Debug for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Action").field(&format_args!("{self}")).field(&self.query).finish()
    }
}
