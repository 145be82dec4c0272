//! Routes each tenant to its virtual cluster, or to its namespace of the host.

use std::{
    collections::VecDeque,
    fmt,
    sync::{Arc, Mutex},
};

use super::{DynamicClient, KubeconfigSecret, ScopedClient};
use crate::{Error, Result, api_client::ApiClient, sync::lock};

const DEFAULT_CAPACITY: usize = 32;

/// Gives each tenant a [`ScopedClient`]: of its virtual cluster if its namespace has that cluster's Secret, and
/// else of that namespace in the host. Clones share the clients.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # let host = fake.client();
/// use kubernetes::{client::*, dynamic::{KubeconfigSecret, TenantSelector}};
///
/// let tenants = TenantSelector::new(&host, |namespace| {
///     KubeconfigSecret::vcluster(namespace, "vcluster").with_server(format!("https://vcluster.{namespace}"))
/// });
/// let pods = tenants.select("team-a")?.resources::<V1Pod>().list().call()?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone)]
pub struct TenantSelector {
    host: DynamicClient,
    locate: Arc<dyn Fn(&str) -> KubeconfigSecret + Send + Sync>,
    capacity: usize,
    host_fallback: bool,
    /// The one used last comes first.
    tenants: Arc<Mutex<VecDeque<Tenant>>>,
}

struct Tenant {
    namespace: String,
    /// What the client was made from.
    source: (KubeconfigSecret, Vec<u8>),
    client: ScopedClient,
}

impl TenantSelector {
    /// `locate` says, for a tenant's namespace, which Secret to look for.
    pub fn new(host: &ApiClient, locate: impl Fn(&str) -> KubeconfigSecret + Send + Sync + 'static) -> Self {
        let host = DynamicClient::new(host);
        let (locate, tenants) = (Arc::new(locate), Arc::default());
        Self { host, locate, capacity: DEFAULT_CAPACITY, host_fallback: true, tenants }
    }

    /// How many virtual clusters keep their connections and their discovery: those used last, 32 by default.
    /// A client that was handed out goes on working when it leaves the cache.
    #[must_use]
    pub fn with_capacity(self, capacity: usize) -> Self {
        Self { capacity, ..self }
    }

    /// Whether a tenant without the Secret gets its namespace of the host, as by default. If not, selecting it
    /// is an error that [`is_not_found`](crate::Error::is_not_found).
    #[must_use]
    pub fn with_host_fallback(self, host_fallback: bool) -> Self {
        Self { host_fallback, ..self }
    }

    /// The client of the tenant in `namespace`. In a virtual cluster it is confined to the namespace of the
    /// kubeconfig's context, or to `default`.
    ///
    /// Each call reads the Secret, so it notices one that is new, changed or gone. Only an absent Secret leads
    /// to the host: one that cannot be read or used is an error.
    pub fn select(&self, namespace: &str) -> Result<ScopedClient> {
        let (host, location) = (self.host.api_client(), (self.locate)(namespace));
        let read = location.read(host);
        let secret = if self.host_fallback { read.call_optional() } else { read.call().map(Some) };
        if secret.as_ref().map_or_else(Error::is_not_found, Option::is_none) {
            self.keep(namespace, None);
        }
        let Some(secret) = secret? else {
            let (dynamic, namespace) = (self.host.clone(), namespace.into());
            return Ok(ScopedClient { dynamic, namespace, is_virtual: false });
        };
        let text = location.text(&secret)?.to_vec();
        let source = (location, text);
        let client = match self.cached(namespace, &source) {
            Some(client) => client,
            None => {
                let client = ApiClient::new(source.0.load(&source.1, host)?)?;
                ScopedClient { is_virtual: true, ..ScopedClient::new(&client, client.default_namespace()) }
            }
        };
        self.keep(namespace, Some(Tenant { namespace: namespace.into(), source, client: client.clone() }));
        Ok(client)
    }

    fn cached(&self, namespace: &str, source: &(KubeconfigSecret, Vec<u8>)) -> Option<ScopedClient> {
        let tenants = lock(&self.tenants);
        let tenant = tenants.iter().find(|tenant| tenant.namespace == namespace && tenant.source == *source);
        tenant.map(|tenant| tenant.client.clone())
    }

    fn keep(&self, namespace: &str, tenant: Option<Tenant>) {
        let mut tenants = lock(&self.tenants);
        tenants.retain(|other| other.namespace != namespace);
        if let Some(tenant) = tenant {
            tenants.push_front(tenant);
        }
        tenants.truncate(self.capacity);
    }
}

impl fmt::Debug for TenantSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TenantSelector")
            .field("host", self.host.api_client())
            .field("capacity", &self.capacity)
            .field("host_fallback", &self.host_fallback)
            .finish_non_exhaustive()
    }
}
