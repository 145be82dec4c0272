//! The objects that candidates compete for.

use std::time::Duration;

use super::record::LockObject;
use crate::{
    Result,
    api_client::ApiClient,
    dynamic::Resources,
    model::{Resource, V1ConfigMap, V1Lease, V1ObjectMeta},
};

/// The Lease that candidates compete for, and this candidate's name. It needs the rights to get, create and update.
#[derive(Clone, Debug)]
pub struct LeaseLock(pub(super) Lock);

impl LeaseLock {
    /// The Lease is created if it does not exist. `identity` shows as its holder: use the pod's name, say.
    pub fn new(client: &ApiClient, name: &str, namespace: &str, identity: &str) -> Self {
        Self(Lock::new(client, Kind::Lease, name, namespace, identity))
    }
}

/// A lock in a ConfigMap's annotation, for standing in one election with Python's `ConfigMapLock`.
///
/// Give it to [`Config::with_config_map_lock`](super::Config::with_config_map_lock). It needs the rights to get,
/// create and update. A new election should use a [`LeaseLock`], as each renewal of this one wakes whoever
/// watches ConfigMaps. Candidates with different sorts of lock do not see each other.
#[derive(Clone, Debug)]
pub struct ConfigMapLock(pub(super) Lock);

impl ConfigMapLock {
    /// The ConfigMap is created if it does not exist, and else keeps its data and its other annotations.
    pub fn new(client: &ApiClient, name: &str, namespace: &str, identity: &str) -> Self {
        Self(Lock::new(client, Kind::ConfigMap, name, namespace, identity))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Lock {
    client: ApiClient,
    kind: Kind,
    pub name: String,
    pub namespace: String,
    pub identity: String,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Lease,
    ConfigMap,
}

impl Lock {
    fn new(client: &ApiClient, kind: Kind, name: &str, namespace: &str, identity: &str) -> Self {
        let [name, namespace, identity] = [name, namespace, identity].map(String::from);
        Self { client: client.clone(), kind, name, namespace, identity }
    }

    /// What messages call it.
    pub fn noun(&self) -> &'static str {
        match self.kind {
            Kind::Lease => "Lease",
            Kind::ConfigMap => "ConfigMap lock",
        }
    }

    /// An object that nobody holds, and that is not stored yet.
    pub fn blank(&self) -> LockObject {
        let metadata = V1ObjectMeta::new().with_name(&self.name);
        match self.kind {
            Kind::Lease => LockObject::Lease(V1Lease::new().with_metadata(metadata)),
            Kind::ConfigMap => LockObject::ConfigMap(V1ConfigMap::new().with_metadata(metadata)),
        }
    }

    pub fn read(&self, timeout: Duration) -> Result<Option<LockObject>> {
        Ok(match self.kind {
            Kind::Lease => self.get(timeout)?.map(LockObject::Lease),
            Kind::ConfigMap => self.get(timeout)?.map(LockObject::ConfigMap),
        })
    }

    /// Replaces an object that was read, and creates a blank one. Either fails if another candidate wrote first.
    pub fn write(&self, object: &LockObject, timeout: Duration) -> Result<()> {
        match object {
            LockObject::Lease(lease) => self.put(lease, timeout),
            LockObject::ConfigMap(config_map) => self.put(config_map, timeout),
        }
    }

    fn objects<T: Resource>(&self) -> Resources<T> {
        Resources::new(&self.client).in_namespace(&self.namespace)
    }

    fn get<T: Resource>(&self, timeout: Duration) -> Result<Option<T>> {
        self.objects().read(&self.name).request_timeout(timeout).call_optional()
    }

    fn put<T: Resource>(&self, object: &T, timeout: Duration) -> Result<()> {
        if object.metadata().resource_version().is_empty() {
            self.objects::<T>().create(object).request_timeout(timeout).call().map(drop)
        } else {
            self.objects::<T>().replace(&self.name, object).request_timeout(timeout).call().map(drop)
        }
    }
}
