//! What nodes and pods use, from the metrics server.

use std::collections::BTreeMap;

use crate::{
    Result,
    api_client::ApiClient,
    dynamic::Resources,
    model::{NodeMetrics, ObjectList, PodMetrics},
    request::List,
};

/// Lists what each node uses. The error [`is_not_found`](crate::Error::is_not_found) if the cluster has no
/// metrics server.
pub fn get_nodes_metrics(client: &ApiClient) -> List<ObjectList<NodeMetrics>> {
    Resources::new(client).list()
}

/// Lists what each pod of a namespace uses.
pub fn get_pods_metrics(client: &ApiClient, namespace: &str) -> List<ObjectList<PodMetrics>> {
    Resources::new(client).in_namespace(namespace).list()
}

/// [`get_pods_metrics`] for each of `namespaces`, as in Python. For the whole cluster in one request, use
/// `Resources::<PodMetrics>::new(&client).all_namespaces().list()`.
pub fn get_pods_metrics_in_all_namespaces(
    client: &ApiClient,
    namespaces: impl IntoIterator<Item = impl AsRef<str>>,
) -> MetricsByNamespace {
    let list = |namespace: &str| (namespace.to_owned(), get_pods_metrics(client, namespace));
    MetricsByNamespace(namespaces.into_iter().map(|namespace| list(namespace.as_ref())).collect())
}

/// Lists pod metrics in several namespaces.
#[derive(Clone, Debug)]
#[must_use = "a builder sends nothing until `.call()`"]
pub struct MetricsByNamespace(Vec<(String, List<ObjectList<PodMetrics>>)>);

impl MetricsByNamespace {
    /// Takes only the pods that match this label selector.
    pub fn label_selector(self, value: impl Into<String>) -> Self {
        let value = value.into();
        Self(self.0.into_iter().map(|(namespace, list)| (namespace, list.label_selector(&value))).collect())
    }

    /// Sends a request for each namespace. One that fails does not stop the rest.
    #[inline]
    #[must_use]
    pub fn call(self) -> BTreeMap<String, Result<ObjectList<PodMetrics>>> {
        self.0.into_iter().map(|(namespace, list)| (namespace, list.call())).collect()
    }
}
