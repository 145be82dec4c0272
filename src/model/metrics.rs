//! The kinds of `metrics.k8s.io`, which an extension serves and Kubernetes' own description lacks.

use rust_decimal::Decimal;

use super::{V1ObjectMeta, prelude::*};

model! {
    /// What a node uses, as `kubectl top node` shows it.
    NodeMetrics ("metrics.k8s.io/v1beta1", "NodeMetrics") {
        /// `metrics.k8s.io/v1beta1`.
        api_version: String, "apiVersion", -1, Kept, Plain, text(with_api_version);
        /// `NodeMetrics`.
        kind: String, "kind", -2, Kept, Plain, text(with_kind);
        /// The node's name and labels.
        metadata: Box<V1ObjectMeta>, "metadata", -3, Kept, Plain, model(with_metadata, metadata_mut, V1ObjectMeta);
        /// When the measurement ended.
        timestamp: DateTime<Utc>, "timestamp", -4, Kept, Plain, copy(with_timestamp, DateTime<Utc>);
        /// `cpu` in cores and `memory` in bytes.
        usage: BTreeMap<String, Quantity>, "usage", -5, Kept, Plain, map(with_usage, usage_mut, value Quantity);
        /// How long the measurement took, as in `20.04s`.
        window: String, "window", -6, Kept, Plain, text(with_window);
    }
}
resource!(NodeMetrics, "metrics.k8s.io/v1beta1", "NodeMetrics", "nodes", false);

model! {
    /// What a pod's containers use, as `kubectl top pod` shows it.
    PodMetrics ("metrics.k8s.io/v1beta1", "PodMetrics") {
        /// `metrics.k8s.io/v1beta1`.
        api_version: String, "apiVersion", -1, Kept, Plain, text(with_api_version);
        /// One entry for each running container.
        containers: Vec<ContainerMetrics>, "containers", -3, Kept, Plain, list(with_containers, containers_mut, plain ContainerMetrics);
        /// `PodMetrics`.
        kind: String, "kind", -2, Kept, Plain, text(with_kind);
        /// The pod's name, namespace and labels.
        metadata: Box<V1ObjectMeta>, "metadata", -4, Kept, Plain, model(with_metadata, metadata_mut, V1ObjectMeta);
        /// When the measurement ended.
        timestamp: DateTime<Utc>, "timestamp", -5, Kept, Plain, copy(with_timestamp, DateTime<Utc>);
        /// How long the measurement took, as in `20.04s`.
        window: String, "window", -6, Kept, Plain, text(with_window);
    }
}
resource!(PodMetrics, "metrics.k8s.io/v1beta1", "PodMetrics", "pods", true);

model! {
    /// What one container uses.
    ContainerMetrics {
        /// The container's name in its pod.
        name: String, "name", -3, Kept, Plain, text(with_name);
        /// `cpu` in cores and `memory` in bytes.
        usage: BTreeMap<String, Quantity>, "usage", -4, Kept, Plain, map(with_usage, usage_mut, value Quantity);
    }
}

impl PodMetrics {
    /// The sum of `"cpu"` or `"memory"` over the containers. `None` if one of them has no such value.
    pub fn total(&self, resource: &str) -> Option<Decimal> {
        self.containers().iter().try_fold(Decimal::ZERO, |sum, container| {
            sum.checked_add(container.usage().get(resource)?.value()?)
        })
    }
}
