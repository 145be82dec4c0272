//! Copying files and folders to and from a container, through its `tar`.

mod download;
mod pack;
mod process;
mod remarks;
mod remote;
mod staging;
mod unpack;
mod upload;
mod walk;

use std::{
    io,
    path::{Path, PathBuf},
};

use self::remote::Container;
use crate::{Error, Result, api_client::ApiClient};

const BUFFER_BYTES: usize = 128 << 10;
const READ_CURE: &str = "to copy the rest, set `ignore_failed_read`";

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

/// What [`copy_to_pod`] and [`copy_from_pod`] return.
#[derive(Clone, Debug)]
#[must_use = "nothing is copied until `.call()`"]
pub struct PodCopy {
    container: Container,
    local: PathBuf,
    remote: String,
    direction: Direction,
    ignore_failed_read: bool,
}

type Direction = fn(&PodCopy, &mut Tally) -> Result<()>;

/// What a copy has moved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Copied {
    /// How many files are complete. Folders and symbolic links do not count.
    pub files: u64,
    /// How many bytes of the files' contents.
    pub bytes: u64,
    /// What was left out, relative to the source: devices, pipes and sockets; out of a pod, links that lead
    /// outside the copy; and what [`ignore_failed_read`](PodCopy::ignore_failed_read) passed over.
    pub skipped: Vec<PathBuf>,
    /// What the pod's `tar` saw change or vanish while it was read, relative to the source. A file that grew
    /// is copied up to the length that it had at first.
    pub changed: Vec<PathBuf>,
}

impl PodCopy {
    fn new(container: Container, local: &Path, remote: &str, direction: Direction) -> Self {
        Self {
            container,
            local: local.to_owned(),
            remote: remote.to_owned(),
            direction,
            ignore_failed_read: false,
        }
    }

    /// Which container, in place of the pod's default one.
    pub fn container(mut self, name: impl Into<String>) -> Self {
        self.container.name = Some(name.into());
        self
    }

    /// Whether to leave out what cannot be read inside a folder, such as a volume's `lost+found`, rather than
    /// fail. It is listed in [`Copied::skipped`].
    pub fn ignore_failed_read(self, ignore_failed_read: bool) -> Self {
        Self { ignore_failed_read, ..self }
    }

    /// Makes the copy.
    pub fn call(self) -> Result<Copied> {
        self.run(&mut |_| {})
    }

    /// Makes the copy, and calls `progress` on this thread after each file and at least every 128 KiB.
    pub fn call_with_progress(self, mut progress: impl FnMut(&Copied)) -> Result<Copied> {
        self.run(&mut progress)
    }

    fn run(&self, progress: &mut dyn FnMut(&Copied)) -> Result<Copied> {
        if self.remote.is_empty() || self.local.as_os_str().is_empty() {
            return Err(Error::input("cannot copy from or to an empty path"));
        }
        let mut tally = Tally { copied: Copied::default(), progress };
        (self.direction)(self, &mut tally)?;
        Ok(tally.copied)
    }
}

struct Tally<'a> {
    copied: Copied,
    progress: &'a mut dyn FnMut(&Copied),
}

impl Tally<'_> {
    fn add_bytes(&mut self, count: usize) {
        self.copied.bytes += count as u64;
        (self.progress)(&self.copied);
    }

    fn add_file(&mut self) {
        self.copied.files += 1;
        (self.progress)(&self.copied);
    }

    fn skip(&mut self, path: &Path, reason: &str) {
        log::warn!(target: "kubernetes", "not copying {path:?}: {reason}");
        self.copied.skipped.push(path.to_owned());
    }
}

/// Names the file in an error of the local system, which would not.
fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
