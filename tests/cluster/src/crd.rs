//! A custom resource definition for one test.

use serde_json::{Value, json};

use crate::{Cluster, cluster, eventually, unique_name};

/// The kind `Widget`, plural `widgets`, in version `v1` of a group of its own. Deleted on drop.
///
/// It keeps any field, and has the subresources `status` and `scale` (`spec.replicas`, `status.replicas`).
#[derive(Debug)]
pub struct Crd {
    cluster: Cluster,
    group: String,
}

impl Crd {
    /// A namespaced kind in the shared cluster.
    pub fn install() -> Self {
        Self::install_in(cluster(), &Self::unique_group(), "Namespaced")
    }

    /// A cluster-scoped kind in the shared cluster.
    pub fn install_cluster_scoped() -> Self {
        Self::install_in(cluster(), &Self::unique_group(), "Cluster")
    }

    /// Installs [`Self::definition`] and waits until the kind is served and discoverable.
    pub fn install_in(cluster: &Cluster, group: &str, scope: &str) -> Self {
        cluster.create(&Self::definition(group, scope));
        for path in [format!("/apis/{group}/v1"), format!("/apis/{group}/v1/widgets")] {
            eventually("the new kind", || cluster.try_kubectl(&["get", "--raw", &path], b"").is_ok());
        }
        Self { cluster: cluster.clone(), group: group.to_owned() }
    }

    pub fn unique_group() -> String {
        format!("{}.example.com", unique_name("test"))
    }

    /// `scope` is `Namespaced` or `Cluster`.
    pub fn definition(group: &str, scope: &str) -> Value {
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("widgets.{group}")},
            "spec": {
                "group": group,
                "scope": scope,
                "names": {"kind": "Widget", "plural": "widgets", "singular": "widget"},
                "versions": [{
                    "name": "v1",
                    "served": true,
                    "storage": true,
                    "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
                    "subresources": {
                        "status": {},
                        "scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"},
                    },
                }],
            },
        })
    }

    pub fn group(&self) -> &str {
        &self.group
    }

    pub fn api_version(&self) -> String {
        format!("{}/v1", self.group)
    }

    /// An object of this kind, not yet created.
    pub fn widget(&self, name: &str, spec: Value) -> Value {
        json!({"apiVersion": self.api_version(), "kind": "Widget", "metadata": {"name": name}, "spec": spec})
    }
}

impl Drop for Crd {
    fn drop(&mut self) {
        let name = format!("widgets.{}", self.group);
        // The test may have deleted it, or stopped the server.
        let _ = self.cluster.try_kubectl(&["delete", "customresourcedefinition", &name, "--wait=false"], b"");
    }
}
