//! The container's side of a copy: its paths and its commands.

use std::path::Path;

use super::process::{Ending, Tar, exit_message};
use crate::{
    Error, Result, api::CoreV1Api, api_client::ApiClient, request::Exec, stream::Child, sync::Stopper,
};

#[derive(Clone, Debug)]
pub(super) struct Container {
    exec: Exec,
    pod: String,
    pub name: Option<String>,
    pub stopper: Stopper,
}

#[derive(Clone, Copy)]
pub(super) enum Found {
    Folder,
    LinkToFolder,
    NoFolder,
}

impl Container {
    pub(super) fn new(client: &ApiClient, pod: &str, namespace: &str) -> Self {
        let exec = CoreV1Api::new(client).connect_get_namespaced_pod_exec(pod, namespace);
        Self { exec, pod: format!("{namespace}/{pod}"), name: None, stopper: Stopper::new() }
    }

    fn exec(&self, command: &[&str]) -> Exec {
        let exec = self.exec.clone().command(command);
        match &self.name {
            Some(name) => exec.container(name),
            None => exec,
        }
    }

    fn watch(&self, tar: Child) -> Result<Tar> {
        Tar::watch(tar.stop_with(&self.stopper))
    }

    /// Whether `path` is a folder. Also checks that `tar` exists: if it failed to start during the upload,
    /// the server could lose the failure and report success.
    pub(super) fn prepare_upload(&self, path: &str) -> Result<bool> {
        let trial = self.watch(self.exec(&["tar", "-t", "-f", "/dev/null"]).stdout(false).spawn()?)?;
        let is_folder = self.is_folder(path)?;
        if trial.finish()? == Ending::Missing { Err(self.no_tar()) } else { Ok(is_folder) }
    }

    pub(super) fn is_folder(&self, path: &str) -> Result<bool> {
        match self.exec(&["test", "-d", path]).call() {
            Ok(output) => Ok(output.exit_code == 0),
            // Without `test` there may still be a `tar`.
            Err(Error::Failed(_)) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// What each of the `members` of `folder` is now. `None` if the container has no shell to ask.
    pub(super) fn look_up(
        &self,
        folder: &str,
        members: &mut dyn Iterator<Item = &Path>,
    ) -> Result<Option<Vec<Found>>> {
        let mut script =
            br#"t() { if [ ! -d "$r$1" ]; then echo n; elif [ -h "$r$1" ]; then echo l; else echo d; fi; }
r="#
            .to_vec();
        quote(folder.as_bytes(), &mut script);
        let mut count = 0;
        for member in members {
            script.extend(b"\nt ");
            for name in member {
                script.push(b'/');
                quote(name.as_encoded_bytes(), &mut script);
            }
            count += 1;
        }
        script.push(b'\n');
        let answers = match self.exec(&["sh"]).input(script).call() {
            Ok(output) => output.stdout,
            Err(Error::Failed(_)) => return Ok(None),
            Err(error) => return Err(error),
        };
        let found = answers.chunks(2).map(|answer| match answer {
            b"d\n" => Some(Found::Folder),
            b"l\n" => Some(Found::LinkToFolder),
            b"n\n" => Some(Found::NoFolder),
            _ => None,
        });
        Ok(found.collect::<Option<Vec<_>>>().filter(|found| found.len() == count))
    }

    /// Starts a `tar` that writes an archive of `folder/name` to its output.
    pub(super) fn archive(&self, folder: &str, name: &str) -> Result<Tar> {
        // The prefix keeps a name from being read as an option.
        let member = if name == "." { ".".to_owned() } else { format!("./{name}") };
        self.watch(self.exec(&["tar", "-c", "-f", "-", "-C", folder, &member]).spawn()?)
    }

    /// Starts a `tar` that unpacks its input: with the archive's modes, but not its owners or times.
    pub(super) fn extract(&self, folder: &str) -> Result<Tar> {
        let exec = self.exec(&["tar", "-x", "-m", "-o", "-p", "-f", "-", "-C", folder]).stdout(false);
        self.watch(Child::spawn_reading_to_end(exec.call)?)
    }

    /// Waits for `tar`, and explains its failure. `path` is what it was working on.
    pub(super) fn finish(&self, tar: Tar, path: &str) -> Result<()> {
        match self.wait(tar, path)? {
            (0, _) => Ok(()),
            (code, stderr) => Err(self.failure(path, exit_message(code, &stderr))),
        }
    }

    /// The exit code of `tar`, and its stderr.
    pub(super) fn wait(&self, tar: Tar, path: &str) -> Result<(i32, String)> {
        match tar.finish()? {
            Ending::Exited(code, stderr) => Ok((code, stderr)),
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

/// As one word of a shell script.
fn quote(text: &[u8], script: &mut Vec<u8>) {
    script.push(b'\'');
    script.extend(text.split(|byte| *byte == b'\'').collect::<Vec<_>>().join(&br"'\''"[..]));
    script.push(b'\'');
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
