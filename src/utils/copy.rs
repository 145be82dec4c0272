//! Copying files and folders to and from a container, through its `tar`.

mod builder;
mod download;
mod errors;
mod pack;
mod process;
mod remarks;
mod remote;
mod staging;
mod tally;
mod unpack;
mod upload;
mod walk;

use std::path::Path;

use self::remote::Container;
pub use self::{builder::PodCopy, tally::Copied};
use crate::api_client::ApiClient;

/// Copies a local file or folder into a pod, as `cp -r` would.
///
/// If `destination` is an existing folder or ends with `/`, the copy goes inside it; otherwise it gets that
/// name. A `source` that ends with `/.` stands for the folder's contents. Folders that are already in the pod,
/// and links to them, stay as they are. The container needs `tar`, and the server Kubernetes 1.30.
///
/// ```no_run
/// # fn run(client: kubernetes::client::ApiClient) -> kubernetes::Result<()> {
/// kubernetes::utils::copy_to_pod(&client, "web-0", "default", "site", "/srv").container("nginx").call()?;
/// # Ok(()) }
/// ```
#[doc(alias = "cp")]
pub fn copy_to_pod(
    client: &ApiClient,
    name: &str,
    namespace: &str,
    source: impl AsRef<Path>,
    destination: &str,
) -> PodCopy {
    PodCopy::new(Container::new(client, name, namespace), source.as_ref(), destination, upload::run)
}

/// Copies a file or folder out of a pod, with the same rules for names as [`copy_to_pod`].
///
/// Nothing at `destination` changes until the whole copy has arrived, and nothing outside it ever does.
///
/// ```no_run
/// # fn run(client: kubernetes::client::ApiClient) -> kubernetes::Result<()> {
/// let copied = kubernetes::utils::copy_from_pod(&client, "db-0", "default", "/backup/dump.sql", "dump.sql")
///     .call_with_progress(|so_far| eprint!("\r{} bytes", so_far.bytes))?;
/// # Ok(()) }
/// ```
#[doc(alias = "cp")]
pub fn copy_from_pod(
    client: &ApiClient,
    name: &str,
    namespace: &str,
    source: &str,
    destination: impl AsRef<Path>,
) -> PodCopy {
    PodCopy::new(Container::new(client, name, namespace), destination.as_ref(), source, download::run)
}
