//! The container's side of a copy: its paths and its commands.

use super::process::{Ending, Tar};
use crate::{Error, Result, api::CoreV1Api, api_client::ApiClient, request::Exec, stream::Child};

#[derive(Clone, Debug)]
pub(super) struct Container {
    exec: Exec,
    pod: String,
    pub name: Option<String>,
}

impl Container {
    pub(super) fn new(client: &ApiClient, pod: &str, namespace: &str) -> Self {
        let exec = CoreV1Api::new(client).connect_get_namespaced_pod_exec(pod, namespace);
        Self { exec, pod: format!("{namespace}/{pod}"), name: None }
    }

    fn exec(&self, command: &[&str]) -> Exec {
        let exec = self.exec.clone().command(command);
        match &self.name {
            Some(name) => exec.container(name),
            None => exec,
        }
    }

    /// Whether `path` is a folder. Also makes sure of `tar`: if that failed to start with an archive on its
    /// way, the server could lose the failure and report success.
    pub(super) fn prepare_upload(&self, path: &str) -> Result<bool> {
        let trial = Tar::watch(self.exec(&["tar", "-t", "-f", "/dev/null"]).stdout(false).spawn()?)?;
        let is_folder = match self.exec(&["test", "-d", path]).call() {
            Ok(output) => output.exit_code == 0,
            // Without `test` there may still be a `tar`.
            Err(Error::Failed(_)) => false,
            Err(error) => return Err(error),
        };
        if trial.finish()? == Ending::Missing { Err(self.no_tar()) } else { Ok(is_folder) }
    }

    /// Starts a `tar` that writes an archive of `folder/name` to its output.
    pub(super) fn archive(&self, folder: &str, name: &str) -> Result<Tar> {
        // The prefix keeps a name from being read as an option.
        let member = if name == "." { ".".to_owned() } else { format!("./{name}") };
        Tar::watch(self.exec(&["tar", "-c", "-f", "-", "-C", folder, &member]).spawn()?)
    }

    /// Starts a `tar` that unpacks its input: with the archive's modes, but not its owners or times.
    pub(super) fn extract(&self, folder: &str) -> Result<Tar> {
        let exec = self.exec(&["tar", "-x", "-m", "-o", "-p", "-f", "-", "-C", folder]).stdout(false);
        Tar::watch(Child::spawn_reading_to_end(exec.call)?)
    }

    /// Waits for `tar`, and explains its failure. `path` is what it was working on.
    pub(super) fn finish(&self, tar: Tar, path: &str) -> Result<()> {
        match tar.finish()? {
            Ending::Success => Ok(()),
            Ending::Missing => Err(self.no_tar()),
            Ending::Failure(cause) => Err(self.failure(path, cause)),
        }
    }

    pub(super) fn failure(&self, path: &str, cause: impl std::fmt::Display) -> Error {
        Error::failed(format_args!("cannot copy {path:?} in the pod {}: {cause}", self.pod))
    }

    fn no_tar(&self) -> Error {
        Error::failed(format_args!(
            "the pod {} has no `tar`, which a copy needs; add it to the image, or use `.container(..)` for one \
             that has it",
            self.pod
        ))
    }
}

/// The folder and the name in it. The name is `.` for a path that has none, such as `/` or `data/.`.
pub(super) fn split(path: &str) -> (&str, &str) {
    let trimmed = path.trim_end_matches('/');
    match trimmed.rsplit_once('/').unwrap_or((".", trimmed)) {
        (_, "" | "." | "..") => (path, "."),
        ("", name) => ("/", name),
        parts => parts,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_splits_into_a_folder_and_a_name() {
        for (path, parts) in [
            ("/a/b", ("/a", "b")),
            ("/a/b//", ("/a", "b")),
            ("/a", ("/", "a")),
            ("-a", (".", "-a")),
            ("/", ("/", ".")),
            ("a/.", ("a/.", ".")),
            ("..", ("..", ".")),
        ] {
            assert_eq!(super::split(path), parts);
        }
    }
}
