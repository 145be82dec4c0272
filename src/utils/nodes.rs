//! Takes nodes out of scheduling, and puts them back.

mod drain;

pub use drain::{Drain, DrainEvent, drain};
use serde_json::json;

use crate::{api::CoreV1Api, api_client::ApiClient, model::V1Node, request::Patch};

/// Marks a node unschedulable, as `kubectl cordon` does. Its pods stay.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// kubernetes::utils::cordon(&client, "worker-1").call()?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn cordon(client: &ApiClient, node: &str) -> Patch<V1Node> {
    CoreV1Api::new(client).patch_node(node, json!({"spec": {"unschedulable": true}}))
}

/// Marks a node schedulable again, as `kubectl uncordon` does.
pub fn uncordon(client: &ApiClient, node: &str) -> Patch<V1Node> {
    CoreV1Api::new(client).patch_node(node, json!({"spec": {"unschedulable": null}}))
}
