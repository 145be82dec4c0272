//! Asks the server which kinds it has.

use std::{collections::HashMap, panic, thread, time::Duration};

use serde::Deserialize;

use super::{
    ApiResource, Discovery,
    api_resource::{join_api_version, version_path},
};
use crate::{
    Result,
    api_client::ApiClient,
    model::{V1APIGroup, V1APIGroupList, V1APIResource, V1APIResourceList, V1APIVersions, split_api_version},
    request::{Call, Described, Get},
};

/// A server answers in the first form that it knows: `v2` from 1.30, `v2beta1` from 1.27.
const ACCEPT: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,\
    application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json";
/// How long one silent extension server may hold up the rest.
const VERSION_TIMEOUT: Duration = Duration::from_secs(20);
const THREADS: usize = 8;

/// The reply of `/api` or `/apis`. Only one of the fields is set.
#[derive(Deserialize)]
struct Root {
    items: Option<Vec<Group>>,
    /// The older form of `/api`.
    versions: Option<Vec<String>>,
    /// The older form of `/apis`.
    groups: Option<Vec<V1APIGroup>>,
}

impl Root {
    fn fetch(client: &ApiClient, path: &str) -> Result<Self> {
        let call = Call::new(client, "GET", path, &[]);
        // Whichever form it has, it is one of these models, or one that the header asks for.
        let expected = if path == "/api" { V1APIVersions::expected() } else { V1APIGroupList::expected() };
        Get::of(call.expecting(expected)).header("Accept", ACCEPT).call()
    }
}

#[derive(Deserialize)]
struct Group {
    metadata: Option<Name>,
    versions: Option<Vec<Version>>,
}

#[derive(Deserialize)]
struct Name {
    name: Option<String>,
}

#[derive(Deserialize)]
struct Version {
    version: String,
    resources: Option<Vec<Entry>>,
    freshness: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    resource: String,
    response_kind: Option<Kind>,
    scope: Option<String>,
    singular_resource: Option<String>,
    short_names: Option<Vec<String>>,
    categories: Option<Vec<String>>,
    verbs: Option<Vec<String>>,
    subresources: Option<Vec<Subresource>>,
}

#[derive(Deserialize)]
struct Kind {
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Subresource {
    subresource: String,
}

pub(super) fn discover(client: &ApiClient) -> Result<Discovery> {
    let mut discovery = Discovery::default();
    for path in ["/api", "/apis"] {
        let root = match Root::fetch(client, path) {
            // A server that only has extensions lacks the core group.
            Err(error) if error.is_not_found() && path == "/api" => continue,
            root => root?,
        };
        for group in root.items.unwrap_or_default() {
            add_aggregated(&mut discovery, group);
        }
        let mut api_versions = root.versions.unwrap_or_default();
        api_versions.extend(root.groups.iter().flatten().flat_map(preferred_first));
        for (api_version, outcome) in api_versions.iter().zip(describe_all(client, &api_versions)?) {
            match outcome {
                Ok(resources) => discovery.resources.extend(resources),
                Err(error) => drop(discovery.failures.insert(api_version.clone(), error.to_string())),
            }
        }
    }
    for resource in discovery.resources.iter_mut().filter(|resource| resource.singular.is_empty()) {
        resource.singular = resource.kind.to_lowercase();
    }
    Ok(discovery)
}

fn add_aggregated(discovery: &mut Discovery, group: Group) {
    let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
    for Version { version, resources, freshness } in group.versions.unwrap_or_default() {
        let api_version = join_api_version(&name, &version);
        if freshness.as_deref() == Some("Stale") {
            discovery.failures.insert(api_version, "the server behind it does not answer".into());
            continue;
        }
        let entries = resources.into_iter().flatten();
        discovery.resources.extend(entries.filter_map(|entry| entry.into_resource(&api_version)));
    }
}

impl Entry {
    /// `None` for an entry that only holds subresources.
    fn into_resource(self, api_version: &str) -> Option<ApiResource> {
        let kind = self.response_kind?.kind.filter(|kind| !kind.is_empty())?;
        let namespaced = self.scope.as_deref() == Some("Namespaced");
        Some(ApiResource {
            singular: self.singular_resource.unwrap_or_default(),
            short_names: self.short_names.unwrap_or_default(),
            categories: self.categories.unwrap_or_default(),
            verbs: self.verbs.unwrap_or_default(),
            subresources: self.subresources.into_iter().flatten().map(|entry| entry.subresource).collect(),
            ..ApiResource::new(api_version, &kind, &self.resource, namespaced)
        })
    }
}

fn preferred_first(group: &V1APIGroup) -> Vec<String> {
    let mut versions: Vec<_> =
        group.versions().iter().map(|entry| entry.group_version().to_owned()).collect();
    versions.sort_by_key(|version| version != group.preferred_version().group_version());
    versions
}

/// One request for each version, several at a time. The outcomes are in the order of `api_versions`.
fn describe_all(client: &ApiClient, api_versions: &[String]) -> Result<Vec<Result<Vec<ApiResource>>>> {
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for share in api_versions.chunks(api_versions.len().div_ceil(THREADS).max(1)) {
            let work = move || share.iter().map(|version| describe(client, version)).collect::<Vec<_>>();
            workers.push(thread::Builder::new().spawn_scoped(scope, work)?);
        }
        let shares = workers.into_iter().map(|worker| worker.join());
        Ok(shares.flat_map(|share| share.unwrap_or_else(|cause| panic::resume_unwind(cause))).collect())
    })
}

fn describe(client: &ApiClient, api_version: &str) -> Result<Vec<ApiResource>> {
    let (group, version) = split_api_version(api_version);
    let (template, arguments) = version_path(group, version);
    let request = Get::<V1APIResourceList>::new(Call::new(client, "GET", template, &arguments));
    let list = request.request_timeout(VERSION_TIMEOUT).call()?;
    let mut subresources = HashMap::<_, Vec<String>>::new();
    for (parent, name) in list.resources().iter().filter_map(|entry| entry.name().split_once('/')) {
        subresources.entry(parent).or_default().push(name.into());
    }
    let convert = |entry: &V1APIResource| ApiResource {
        singular: entry.singular_name().into(),
        short_names: entry.short_names().into(),
        categories: entry.categories().into(),
        verbs: entry.verbs().into(),
        subresources: subresources.remove(entry.name()).unwrap_or_default(),
        ..ApiResource::new(api_version, entry.kind(), entry.name(), entry.namespaced() == Some(true))
    };
    Ok(list.resources().iter().filter(|entry| !entry.name().contains('/')).map(convert).collect())
}
