//! Looks kinds up at run time.

use std::{
    fmt, slice,
    sync::{Arc, Mutex},
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{ApiResource, Discovery, Explanation, Resources, definitions, explain, fetch, spelling};
use crate::{
    Result,
    api::VersionApi,
    api_client::ApiClient,
    model::VersionInfo,
    request::Raw,
    sync::{Backoff, lock},
};

/// How long discovery may take to show a new definition. Several API servers take 5 s to agree on one.
const DISCOVERY_LAG: Duration = Duration::from_secs(10);

/// Finds kinds through the server's discovery, and hands out [`Resources`] for them.
///
/// The first lookup fetches every kind, in two requests from Kubernetes 1.27 on. Clones share the result. A
/// lookup that misses fetches again once, and if the kind's definition was only just created, waits
/// up to 10 s for the server to take it up.
#[derive(Clone)]
pub struct DynamicClient {
    client: ApiClient,
    cache: Arc<Mutex<Option<Arc<Discovery>>>>,
}

impl DynamicClient {
    /// Sends nothing yet.
    pub fn new(client: &ApiClient) -> Self {
        Self { client: client.clone(), cache: Arc::default() }
    }

    /// The client that sends the requests.
    pub fn api_client(&self) -> &ApiClient {
        &self.client
    }

    /// The handle on a kind as a manifest names it, such as `("apps/v1", "Deployment")`.
    ///
    /// The error [`is_not_found`](crate::Error::is_not_found) if the server has no such kind.
    pub fn resource(&self, api_version: &str, kind: &str) -> Result<Resources<Value>> {
        let is_wanted = |resource: &ApiResource| resource.is(api_version, kind);
        let resource = self.look_up(&|discovery| discovery.get(api_version, kind).cloned(), &is_wanted)?;
        Ok(Resources::of(&self.client, resource))
    }

    /// The handle on the kind that `kubectl get NAME` would take: `deploy`, `deployments`, `Deployment`,
    /// `deployments.apps` or `deployments.v1.apps`.
    ///
    /// The error [`is_not_found`](crate::Error::is_not_found) if the server has no such kind.
    pub fn find(&self, name: &str) -> Result<Resources<Value>> {
        let is_wanted = |resource: &ApiResource| spelling::resolve(slice::from_ref(resource), name).is_some();
        let resource = self.look_up(&|discovery| discovery.find(name).cloned(), &is_wanted)?;
        Ok(Resources::of(&self.client, resource))
    }

    /// The handles on the kinds that `kubectl get NAMES` would take: names as [`find`](Self::find) takes
    /// them, and categories such as `all`, with commas between. Each kind comes once.
    pub fn find_all(&self, names: &str) -> Result<Vec<Resources<Value>>> {
        let mut found: Vec<Resources<Value>> = Vec::new();
        for name in names.split(',') {
            let discovery = self.discovery()?;
            let members = discovery.preferred().filter(|kind| kind.categories.iter().any(|it| it == name));
            let mut kinds: Vec<_> = members.map(|kind| Resources::of(&self.client, kind.clone())).collect();
            if kinds.is_empty() {
                kinds.push(self.find(name)?);
            }
            kinds.retain(|new| found.iter().all(|old| old.api_resource() != new.api_resource()));
            found.extend(kinds);
        }
        Ok(found)
    }

    /// Every kind, from the cache if it is filled.
    #[doc(alias("resources", "api_groups", "search", "api_resources"))]
    pub fn discovery(&self) -> Result<Arc<Discovery>> {
        self.cached().map_or_else(|| self.refresh(), Ok)
    }

    /// Makes the next lookup ask the server.
    pub fn invalidate_cache(&self) {
        *lock(&self.cache) = None;
    }

    /// Describes a kind or one of its fields from the cluster's own OpenAPI, as `kubectl explain` does.
    /// See [`Resources::explain`] for a kind in a given group or version.
    ///
    /// ```no_run
    /// # fn example(dynamic: kubernetes::dynamic::DynamicClient) -> kubernetes::Result<()> {
    /// println!("{}", dynamic.explain("pods.spec.containers.image")?.description);
    /// # Ok(()) }
    /// ```
    pub fn explain(&self, path: &str) -> Result<Explanation> {
        let (name, field) = path.split_once('.').unwrap_or((path, ""));
        explain::explain(&self.client, self.find(name)?.api_resource(), field)
    }

    /// The server's release.
    pub fn version(&self) -> Result<VersionInfo> {
        VersionApi::new(&self.client).get_code().call()
    }

    /// A request to any path, with the client's credentials, time limits and retries.
    ///
    /// `path` is as in a URL, and as `kubectl get --raw` takes it: percent-encoded, and maybe with a query.
    ///
    /// ```no_run
    /// # fn example(dynamic: kubernetes::dynamic::DynamicClient) -> kubernetes::Result<()> {
    /// let summary = dynamic.request("GET", "/api/v1/nodes/worker-1/proxy/stats/summary").call()?;
    /// let health = dynamic.request("GET", "/readyz?verbose").call_text()?;
    /// # Ok(()) }
    /// ```
    pub fn request(&self, method: &str, path: &str) -> Raw {
        Raw::new(&self.client, method, path)
    }

    fn look_up(
        &self,
        pick: &dyn Fn(&Discovery) -> Result<ApiResource>,
        is_wanted: &dyn Fn(&ApiResource) -> bool,
    ) -> Result<ApiResource> {
        if let Some(Ok(resource)) = self.cached().map(|discovery| pick(&discovery)) {
            return Ok(resource);
        }
        let discovery = self.refresh()?;
        pick(&discovery).or_else(|_| pick(&*self.catch_up(discovery, is_wanted)?))
    }

    /// Waits until discovery has the wanted kinds that are defined but missing from `discovery`.
    pub(crate) fn catch_up(
        &self,
        mut discovery: Arc<Discovery>,
        is_wanted: &dyn Fn(&ApiResource) -> bool,
    ) -> Result<Arc<Discovery>> {
        // Without the right to read definitions, there is nothing to wait for.
        let mut coming = definitions::coming_kinds(&self.client, &discovery).unwrap_or_default();
        coming.retain(is_wanted);
        let start = Instant::now();
        let mut backoff = Backoff::exponential(Duration::from_millis(20), Duration::from_secs(1));
        while !coming.is_empty() && start.elapsed() < DISCOVERY_LAG {
            thread::sleep(backoff.next_delay());
            discovery = self.refresh()?;
            coming.retain(|kind| discovery.get(&kind.api_version(), &kind.kind).is_err());
        }
        Ok(discovery)
    }

    fn cached(&self) -> Option<Arc<Discovery>> {
        lock(&self.cache).clone()
    }

    /// Holds no lock while it fetches, so other threads can still use the cache.
    fn refresh(&self) -> Result<Arc<Discovery>> {
        let discovery = Arc::new(fetch::discover(&self.client)?);
        *lock(&self.cache) = Some(Arc::clone(&discovery));
        Ok(discovery)
    }
}

impl fmt::Debug for DynamicClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("DynamicClient").field(&self.client).finish()
    }
}
