//! A client that keeps to one namespace.

use serde_json::Value;

use super::{DynamicClient, Resources};
use crate::{Result, api_client::ApiClient, model::Resource};

/// Hands out [`Resources`] that cannot address anything outside one namespace.
///
/// A request for another namespace, for all namespaces or for a cluster-scoped kind fails before it is sent,
/// and so does one whose body names another namespace. This limits where requests go, not what an object may
/// ask of the cluster: a privileged pod is for admission control to stop.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # let client = fake.client();
/// use kubernetes::{client::*, dynamic::ScopedClient};
///
/// let pods = ScopedClient::new(&client, "team-a").resources::<V1Pod>();
/// assert!(pods.list().call().is_ok());
/// assert!(pods.in_namespace("team-b").list().call().is_err());
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScopedClient {
    pub(crate) dynamic: DynamicClient,
    pub(super) namespace: String,
    pub(super) is_virtual: bool,
}

impl ScopedClient {
    /// Sends nothing, and does not create the namespace.
    pub fn new(client: &ApiClient, namespace: &str) -> Self {
        Self { dynamic: DynamicClient::new(client), namespace: namespace.into(), is_virtual: false }
    }

    /// The one namespace.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// Whether a [`TenantSelector`](super::TenantSelector) found a virtual cluster for the tenant.
    pub fn is_virtual(&self) -> bool {
        self.is_virtual
    }

    /// The address of the API server that the requests go to.
    pub fn host(&self) -> &str {
        &self.dynamic.api_client().configuration().host
    }

    /// The confined handle on `T`'s kind.
    pub fn resources<T: Resource>(&self) -> Resources<T> {
        Resources::new(self.dynamic.api_client()).confined_to(&self.namespace)
    }

    /// [`DynamicClient::resource`], confined.
    pub fn resource(&self, api_version: &str, kind: &str) -> Result<Resources<Value>> {
        Ok(self.dynamic.resource(api_version, kind)?.confined_to(&self.namespace))
    }

    /// [`DynamicClient::find`], confined.
    pub fn find(&self, name: &str) -> Result<Resources<Value>> {
        Ok(self.dynamic.find(name)?.confined_to(&self.namespace))
    }
}
