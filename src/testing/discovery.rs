//! The paths that describe the server: its version, its groups and its kinds.

use std::{cmp::Reverse, sync::Arc};

use serde_json::{Map, Value, json};

use super::{
    built_in::BUILT_IN,
    failure::{Failure, Outcome},
    http::{Request, Response},
    json::Json,
    kinds::Kind,
    state::State,
    store::Store,
};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

/// The kinds of one version of a group. Never empty.
type Version<'a> = Vec<&'a Arc<Kind>>;

struct Group<'a> {
    name: &'a str,
    /// The preferred one first.
    versions: Vec<Version<'a>>,
}

pub fn respond(state: &State, request: &Request) -> Outcome<Response> {
    let groups = groups(&state.store);
    let group = |name: &str| groups.iter().find(|group| group.name == name);
    let version =
        |name: &str, version: &str| group(name)?.versions.iter().find(|kinds| kinds[0].version == version);
    let is_aggregated = request.header("Accept").split(',').any(|range| range.trim().starts_with(AGGREGATED));
    let segments: Vec<_> = request.path.trim_matches('/').split('/').collect();
    let document = match segments.as_slice() {
        _ if request.method != "GET" => {
            return Err(Failure::gap(format_args!("{} {}", request.method, request.path)));
        }
        ["healthz" | "livez" | "readyz"] => return Ok(Response::new(200, "text/plain", "ok")),
        ["version"] => Some(state.version.clone()),
        [root @ ("api" | "apis")] if is_aggregated => {
            let groups = groups.iter().filter(|group| group.name.is_empty() == (*root == "api"));
            return Ok(Response::new(200, AGGREGATED, aggregated(groups).to_string()));
        }
        ["api"] => {
            let address = json!({"clientCIDR": "0.0.0.0/0", "serverAddress": request.header("Host")});
            Some(json!({"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": [address]}))
        }
        ["apis"] => {
            let named: Vec<_> = groups.iter().filter(|group| !group.name.is_empty()).map(api_group).collect();
            Some(json!({"apiVersion": "v1", "kind": "APIGroupList", "groups": named}))
        }
        ["apis", name] => group(name).map(api_group),
        ["api", name] => version("", name).map(resource_list),
        ["apis", group, name] => version(group, name).map(resource_list),
        // The documents below hold no schemas. They only get kubectl to leave validation to the server.
        ["openapi", ..] if !request.header("User-Agent").starts_with("kubectl") => {
            return Err(Failure::gap("OpenAPI schemas"));
        }
        ["openapi", "v2"] => return Ok(Response::new(200, "application/octet-stream", "")),
        ["openapi", "v3"] => Some(openapi_index(&groups)),
        ["openapi", "v3", "api", name] => version("", name).map(openapi),
        ["openapi", "v3", "apis", group, name] => version(group, name).map(openapi),
        _ => return Err(Failure::gap(format_args!("the path {}", request.path))),
    };
    Ok(document.map_or_else(unknown_path, |document| Response::json(200, &document)))
}

/// The real server's reply for a group that it lacks is not a Status.
pub fn unknown_path() -> Response {
    Response::new(404, "text/plain", "404 page not found\n")
}

/// What `/version` says for `1.33`, `v1.33.2` or `v1.33.2-eks-1`.
pub fn version_info(version: &str) -> Option<Value> {
    let version = version.strip_prefix('v').unwrap_or(version);
    let mut parts = version.splitn(3, '.');
    let [major, minor] = [parts.next()?.parse::<u32>().ok()?, parts.next()?.parse().ok()?];
    let patch =
        Some(parts.next().unwrap_or("0")).filter(|patch| patch.starts_with(|c: char| c.is_ascii_digit()))?;
    Some(json!({
        "major": major.to_string(),
        "minor": minor.to_string(),
        "gitVersion": format!("v{major}.{minor}.{patch}"),
        "gitCommit": "", "gitTreeState": "", "buildDate": "", "goVersion": "", "compiler": "", "platform": "fake",
    }))
}

fn groups(store: &Store) -> Vec<Group<'_>> {
    let mut kinds: Vec<_> = store.kinds().collect();
    // Built-in groups come first, so that they win when a name is ambiguous.
    let is_custom = |kind: &Kind| kind.is_custom() && BUILT_IN.iter().all(|other| other.group != kind.group);
    kinds.sort_by_cached_key(|&kind| {
        (is_custom(kind), &kind.group, priority(&kind.version), &kind.version, &kind.plural)
    });
    let groups = kinds.chunk_by(|a, b| a.group == b.group).map(|kinds| Group {
        name: &kinds[0].group,
        versions: kinds.chunk_by(|a, b| a.version == b.version).map(Vec::from).collect(),
    });
    groups.collect()
}

/// Sorts stable before beta before alpha, each with the highest numbers first, and any other name last.
fn priority(version: &str) -> Reverse<Option<(u8, u32, u32)>> {
    let parse = || {
        let numbers = version.strip_prefix('v')?;
        let split =
            |(stability, word)| numbers.split_once(word).map(|(major, minor)| (stability, major, minor));
        let (stability, major, minor) =
            [(0, "alpha"), (1, "beta")].into_iter().find_map(split).unwrap_or((2, numbers, "0"));
        Some((stability, major.parse().ok()?, minor.parse().ok()?))
    };
    Reverse(parse())
}

fn api_group(group: &Group) -> Value {
    let version =
        |kinds: &Version| json!({"groupVersion": kinds[0].api_version, "version": kinds[0].version});
    let versions: Vec<_> = group.versions.iter().map(version).collect();
    json!({"apiVersion": "v1", "kind": "APIGroup", "name": group.name, "preferredVersion": versions.first(), "versions": versions})
}

/// The kind that a subresource takes or gives, with its group and version if they are not its parent's.
fn response_kind(kind: &Kind, subresource: &str) -> Value {
    match subresource {
        "scale" => json!({"group": "autoscaling", "version": "v1", "kind": "Scale"}),
        "eviction" => json!({"group": "policy", "version": "v1", "kind": "Eviction"}),
        "token" => json!({"group": "authentication.k8s.io", "version": "v1", "kind": "TokenRequest"}),
        "binding" => json!({"kind": "Binding"}),
        "attach" => json!({"kind": "PodAttachOptions"}),
        "exec" => json!({"kind": "PodExecOptions"}),
        "portforward" => json!({"kind": "PodPortForwardOptions"}),
        "proxy" => json!({"kind": format!("{}ProxyOptions", kind.kind)}),
        _ => json!({"kind": kind.kind}),
    }
}

fn add_aliases(resource: &mut Value, kind: &Kind) {
    for (field, names) in [("/shortNames", &kind.short_names), ("/categories", &kind.categories)] {
        resource.set(field, (!names.is_empty()).then(|| names.clone()));
    }
}

fn resource_list(kinds: &Version) -> Value {
    let mut resources = Vec::new();
    for kind in kinds {
        for (subresource, verbs) in &kind.verbs {
            let mut resource = response_kind(kind, subresource);
            resource.set("/name", format!("{}/{subresource}", kind.plural).trim_end_matches('/'));
            resource.set("/singularName", if subresource.is_empty() { kind.singular.as_str() } else { "" });
            resource.set("/namespaced", kind.namespaced);
            resource.set("/verbs", *verbs);
            if subresource.is_empty() {
                add_aliases(&mut resource, kind);
            }
            resources.push(resource);
        }
    }
    json!({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": kinds[0].api_version, "resources": resources})
}

fn aggregated<'a>(groups: impl Iterator<Item = &'a Group<'a>>) -> Value {
    let version = |kinds: &Version| {
        let resources: Vec<_> = kinds.iter().map(|kind| aggregated_resource(kind)).collect();
        json!({"version": kinds[0].version, "freshness": "Current", "resources": resources})
    };
    let group = |group: &Group| {
        let mut item =
            json!({"metadata": {}, "versions": group.versions.iter().map(version).collect::<Value>()});
        item.set("/metadata/name", Some(group.name).filter(|name| !name.is_empty()));
        item
    };
    let items: Value = groups.map(group).collect();
    json!({"apiVersion": "apidiscovery.k8s.io/v2", "kind": "APIGroupDiscoveryList", "metadata": {}, "items": items})
}

fn aggregated_resource(kind: &Kind) -> Value {
    let scope = if kind.namespaced { "Namespaced" } else { "Cluster" };
    let mut resource = json!({"resource": kind.plural, "singularResource": kind.singular, "scope": scope});
    let mut subresources = Vec::new();
    for (subresource, verbs) in &kind.verbs {
        let mut response = json!({"group": kind.group, "version": kind.version});
        json_patch::merge(&mut response, &response_kind(kind, subresource));
        if subresource.is_empty() {
            resource.set("/responseKind", response);
            resource.set("/verbs", *verbs);
        } else {
            subresources.push(json!({"subresource": subresource, "responseKind": response, "verbs": verbs}));
        }
    }
    resource.set_items("/subresources", subresources);
    add_aliases(&mut resource, kind);
    resource
}

fn root(kind: &Kind) -> String {
    format!("{}/{}", if kind.group.is_empty() { "api" } else { "apis" }, kind.api_version)
}

fn openapi_index(groups: &[Group]) -> Value {
    let roots = groups.iter().flat_map(|group| &group.versions).map(|kinds| root(kinds[0]));
    let entry = |root: String| (root.clone(), json!({"serverRelativeURL": format!("/openapi/v3/{root}")}));
    json!({"paths": roots.map(entry).collect::<Map<_, _>>()})
}

/// kubectl looks for a patch that takes `fieldValidation`.
fn openapi(kinds: &Version) -> Value {
    let path = |kind: &&Arc<Kind>| {
        let scope = if kind.namespaced { "/namespaces/{namespace}" } else { "" };
        let patch = json!({
            "x-kubernetes-group-version-kind": {"group": kind.group, "version": kind.version, "kind": kind.kind},
            "parameters": [{"name": "fieldValidation", "in": "query", "schema": {"type": "string"}}],
            "requestBody": {"content": {"application/merge-patch+json": {}}},
            "responses": {"200": {"description": "OK"}},
        });
        (format!("/{}{scope}/{}/{{name}}", root(kind), kind.plural), json!({"patch": patch}))
    };
    let info = json!({"title": "The fake cluster, which publishes no schemas", "version": kinds[0].version});
    json!({"openapi": "3.0.0", "info": info, "paths": kinds.iter().map(path).collect::<Map<_, _>>(), "components": {"schemas": {}}})
}
