//! Reads manifests, and creates, applies, compares, prunes and deletes their objects, whatever the kinds.

mod apply_set;
mod bundle;
mod delete;
mod diff;
mod event;
mod job;
mod managed_fields;
mod plan;
mod prune;
mod read;
mod send;
mod upgrade;
mod workers;
mod write;

use std::path::Path;

use serde::Serialize;

pub(super) use self::delete::delete_by_uid;
use self::job::{Job, Source};
pub(crate) use self::managed_fields::LAST_APPLIED;
#[cfg(feature = "cli")]
pub(crate) use self::read::Manifest;
#[cfg(feature = "testing")]
pub(crate) use self::read::NO_KIND_CURE;
pub use self::{
    apply_set::ApplySet,
    bundle::Bundle,
    delete::DeleteManifests,
    diff::{Change, Diff, DiffManifests, ObjectDiff},
    event::ManifestEvent,
    read::{read_manifests, read_manifests_from_str, read_yaml, read_yaml_from_str, to_manifest, to_yaml},
    write::WriteManifests,
};
use crate::api_client::ApiClient;

/// Creates the objects of a file or a folder, as `kubectl create -f` does.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # fake.add_manifests("tests/cases/docs.yaml")?;
/// # let client = fake.client();
/// let created = kubernetes::utils::create_from_yaml(&client, "examples/yaml/shop.yaml").namespace("shop").call()?;
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn create_from_yaml(client: &ApiClient, path: impl AsRef<Path>) -> WriteManifests {
    WriteManifests::new(Job::new(client, Source::Path(path.as_ref().into())))
}

/// Python's name for [`create_from_yaml`] with a folder.
pub fn create_from_directory(client: &ApiClient, folder: impl AsRef<Path>) -> WriteManifests {
    create_from_yaml(client, folder)
}

/// [`create_from_yaml`] for YAML or JSON text.
pub fn create_from_str(client: &ApiClient, text: &str) -> WriteManifests {
    WriteManifests::new(Job::new(client, Source::Text(text.into())))
}

/// [`create_from_yaml`] for a model or a `Value`, or an array or a list of them.
#[doc(alias = "yaml_objects")]
pub fn create_from_dict(client: &ApiClient, data: impl Serialize) -> WriteManifests {
    WriteManifests::new(Job::new(client, Source::data(serde_json::to_value(data))))
}

/// Creates or updates the objects of a file or a folder, as `kubectl apply --server-side -f` does.
pub fn apply_from_yaml(client: &ApiClient, path: impl AsRef<Path>) -> WriteManifests {
    create_from_yaml(client, path).apply(true)
}

/// [`apply_from_yaml`] for YAML or JSON text.
pub fn apply_from_str(client: &ApiClient, text: &str) -> WriteManifests {
    create_from_str(client, text).apply(true)
}

/// [`apply_from_yaml`] for a model or a `Value`, or an array or a list of them.
pub fn apply_from_dict(client: &ApiClient, data: impl Serialize) -> WriteManifests {
    create_from_dict(client, data).apply(true)
}

/// Deletes the objects of a file or a folder, as `kubectl delete --wait=false -f` does.
pub fn delete_from_yaml(client: &ApiClient, path: impl AsRef<Path>) -> DeleteManifests {
    DeleteManifests::new(Job::new(client, Source::Path(path.as_ref().into())))
}

/// [`delete_from_yaml`] for YAML or JSON text.
pub fn delete_from_str(client: &ApiClient, text: &str) -> DeleteManifests {
    DeleteManifests::new(Job::new(client, Source::Text(text.into())))
}

/// [`delete_from_yaml`] for a model or a `Value`, or an array or a list of them.
pub fn delete_from_dict(client: &ApiClient, data: impl Serialize) -> DeleteManifests {
    DeleteManifests::new(Job::new(client, Source::data(serde_json::to_value(data))))
}
