//! Choosing how much of a cluster the fake is.

use std::sync::OnceLock;

use serde_json::json;

use super::{FakeCluster, controllers, server::Server};
use crate::{
    Result,
    client::{ApiClient, Configuration},
};

/// The options of a [`FakeCluster`], from [`FakeCluster::builder`]. All are off at first.
///
/// Needs the feature `testing`.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct FakeClusterBuilder {
    admission: bool,
    controllers: bool,
}

impl FakeClusterBuilder {
    /// Whether every write gets the real server's defaults, validation and field ownership.
    pub fn admission(self, admission: bool) -> Self {
        Self { admission, ..self }
    }

    /// Whether garbage is collected, and workloads make pods that a pretended node runs.
    ///
    /// The controllers work in the background, as real ones do, and [`FakeCluster::settle`] waits for them.
    /// They make no pod while the cluster has 2,000.
    pub fn controllers(self, controllers: bool) -> Self {
        Self { controllers, ..self }
    }

    /// Starts the cluster.
    pub fn start(self) -> Result<FakeCluster> {
        let mut server = Server::start()?;
        server.shared().change(|state| state.store.admission = self.admission);
        if self.controllers {
            server.start_controllers()?;
        }
        let url = format!("http://{}", server.address());
        let client = ApiClient::new(Configuration::new(&url).with_no_proxy("*"))?;
        let fake = FakeCluster { client, url, kubeconfig: OnceLock::new(), server };
        fake.add(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default"}}))?;
        if self.controllers {
            controllers::first_objects().try_for_each(|object| fake.add(object).map(drop))?;
        }
        Ok(fake)
    }
}
