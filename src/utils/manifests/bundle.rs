//! Objects that were read once, to be sent as often and to as many clusters as needed.

use std::{fmt, io::Read, path::Path, sync::Arc};

use serde::Serialize;
use serde_json::Value;

use super::{
    DeleteManifests, WriteManifests,
    job::{Job, Source},
    read::Manifest,
};
use crate::{Result, api_client::ApiClient, dynamic::ScopedClient, error::object_label, yaml};

/// The objects of any number of manifests, each with the place where it was read. Collect bundles to join them.
///
/// ```
/// # let fake = kubernetes::testing::FakeCluster::start()?;
/// # let client = fake.client();
/// use kubernetes::utils::Bundle;
///
/// let bundle = Bundle::from_path_recursive("examples/yaml")?;
/// assert_eq!(bundle.apply(&client).concurrency(8).call()?.len(), bundle.objects().count());
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Bundle {
    pub(super) manifests: Arc<[Manifest]>,
}

impl Bundle {
    /// Reads a file or a folder as [`read_manifests`](super::read_manifests) does.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        Manifest::from_tree(path.as_ref(), false).map(Self::new)
    }

    /// Reads subfolders too, as `kubectl -R` does. It follows no link to a folder.
    pub fn from_path_recursive(path: impl AsRef<Path>) -> Result<Self> {
        Manifest::from_tree(path.as_ref(), true).map(Self::new)
    }

    /// Reads what a file would hold from standard input, a program's output or `text.as_bytes()`.
    pub fn from_reader(mut reader: impl Read) -> Result<Self> {
        Manifest::from_text(yaml::read_limited(&mut reader)?).map(Self::new)
    }

    /// Takes a model or a `Value`, or an array or a list of them.
    pub fn from_objects(objects: impl Serialize) -> Result<Self> {
        Manifest::from_data(serde_json::to_value(objects)?).map(Self::new)
    }

    /// The objects, in the order in which they were read.
    pub fn objects(&self) -> impl Iterator<Item = &Value> {
        self.manifests.iter().map(|manifest| &manifest.object)
    }

    /// Creates the objects, as [`create_from_yaml`](super::create_from_yaml) does.
    pub fn create(&self, client: &ApiClient) -> WriteManifests {
        WriteManifests::new(self.job(client))
    }

    /// Creates or updates the objects, as [`apply_from_yaml`](super::apply_from_yaml) does.
    pub fn apply(&self, client: &ApiClient) -> WriteManifests {
        self.create(client).apply(true)
    }

    /// Deletes the objects, as [`delete_from_yaml`](super::delete_from_yaml) does.
    pub fn delete(&self, client: &ApiClient) -> DeleteManifests {
        DeleteManifests::new(self.job(client))
    }

    fn new(manifests: Vec<Manifest>) -> Self {
        Self { manifests: manifests.into() }
    }

    fn job(&self, client: &ApiClient) -> Job {
        Job::new(client, Source::Bundle(self.clone()))
    }
}

/// A bundle with an object of another namespace, or of a cluster-scoped kind, is refused before anything is sent.
impl ScopedClient {
    /// [`Bundle::create`], confined.
    pub fn create(&self, bundle: &Bundle) -> WriteManifests {
        WriteManifests::new(self.job(bundle))
    }

    /// [`Bundle::apply`], confined.
    pub fn apply(&self, bundle: &Bundle) -> WriteManifests {
        self.create(bundle).apply(true)
    }

    /// [`Bundle::delete`], confined.
    pub fn delete(&self, bundle: &Bundle) -> DeleteManifests {
        DeleteManifests::new(self.job(bundle))
    }

    fn job(&self, bundle: &Bundle) -> Job {
        let mut job = bundle.job(self.dynamic.api_client());
        job.confinement = Some(self.namespace().into());
        job
    }
}

impl FromIterator<Self> for Bundle {
    fn from_iter<I: IntoIterator<Item = Self>>(bundles: I) -> Self {
        Self::new(bundles.into_iter().flat_map(|bundle| bundle.manifests.to_vec()).collect())
    }
}

// Names only, as it may hold a Secret.
impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.objects().map(object_label)).finish()
    }
}
