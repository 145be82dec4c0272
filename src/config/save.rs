//! Writing kubeconfig files, which kubectl and other programs share.

use std::{
    collections::BTreeSet,
    fs::{self, File, OpenOptions},
    hash::{BuildHasher, RandomState},
    io::{self, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use serde_json::{Map, Value};

use super::{KubeConfig, files};
use crate::{Error, Result, error::Detail, yaml};

const LOCK_TRIES: u32 = 40;
const LOCK_PAUSE: Duration = Duration::from_millis(50);
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

impl KubeConfig {
    /// Writes the changes made since it was read or saved, each to the file that kubectl would: an entry's own
    /// or, for a new entry and the current context, the first that exists.
    ///
    /// Each file is read again under kubectl's lock and replaced in one step, so what others have written to it
    /// meanwhile stays. So do unknown keys, but not comments.
    pub fn save(&mut self) -> Result<()> {
        if self.default_source.file.is_none() {
            return Err(Error::config("this kubeconfig belongs to no file; use `save_as`"));
        }
        let paths: BTreeSet<_> = self.edits.iter().filter_map(|(source, _)| source.file.clone()).collect();
        // In order, as kubectl takes them, so that two programs never wait for each other.
        let _locks = paths
            .iter()
            .map(|path| lock_writable(path).map_err(unwritable(path)))
            .collect::<Result<Vec<_>>>()?;
        let documents = paths.iter().map(|path| self.edited(path)).collect::<Result<Vec<_>>>()?;
        for (path, document) in paths.iter().zip(documents) {
            write(path, &document).map_err(unwritable(path))?;
            self.edits.retain(|(source, _)| source.file.as_ref() != Some(path));
        }
        Ok(())
    }

    /// The file that new entries and the current context are saved to, as it was given.
    pub fn path(&self) -> Option<&Path> {
        self.default_source.given.as_deref()
    }

    /// Writes all its entries, secrets included, to one file in place of what that holds. Paths become absolute.
    pub fn save_as(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, document) = (path.as_ref(), self.with_absolute_paths()?.to_dict());
        lock_writable(path).and_then(|_lock| write(path, &document)).map_err(unwritable(path))
    }

    fn edited(&self, path: &Path) -> Result<Value> {
        let edits: Vec<_> =
            self.edits.iter().filter(|(source, _)| source.file.as_deref() == Some(path)).collect();
        let mut document = match (files::read(path), edits.first()) {
            (Ok(bytes), Some((source, _))) => source.parse(&bytes)?,
            (Err(error), _) if error.kind() != io::ErrorKind::NotFound => {
                return Err(unwritable(path)(error));
            }
            _ => Value::Null,
        };
        // What is no longer a kubeconfig is not ours to overwrite.
        Self::from_dict(document.clone())?;
        let mut fields = if let Value::Object(fields) = document.take() { fields } else { Map::new() };
        fields.entry("apiVersion").or_insert("v1".into());
        fields.entry("kind").or_insert("Config".into());
        edits.iter().try_for_each(|(_, edit)| edit.apply(&mut fields))?;
        Ok(fields.into())
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        Error::Config(
            Detail::new(format_args!("cannot save the kubeconfig {}: {error}", files::shown(path)))
                .caused_by(error),
        )
    }
}

/// A file that is removed on drop.
pub(super) struct TempFile(PathBuf);

impl TempFile {
    fn create(beside: &Path, suffix: &str) -> io::Result<(Self, File)> {
        let mut path = beside.as_os_str().to_owned();
        path.push(suffix);
        beside.parent().map(fs::create_dir_all).transpose()?;
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.write(true).create_new(true).open(&path)?;
        Ok((Self(path.into()), file))
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        fs::remove_file(&self.0).ok();
    }
}

/// Takes kubectl's lock, waiting a while for another holder.
pub(super) fn lock(path: &Path) -> io::Result<TempFile> {
    for _ in 0..LOCK_TRIES {
        match TempFile::create(path, ".lock") {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => thread::sleep(LOCK_PAUSE),
            outcome => return outcome.map(|(lock, _)| lock),
        }
    }
    Err(io::Error::other(format!(
        "it is locked; if no program is writing it, remove {}.lock",
        path.display()
    )))
}

/// A rename would replace even a file that its owner has made read-only, which kubectl leaves alone.
fn lock_writable(path: &Path) -> io::Result<TempFile> {
    if path.is_file() {
        OpenOptions::new().write(true).open(path)?;
    }
    lock(path)
}

/// Replaces the file in one step. It keeps its owner and mode, and a new one is for its owner alone.
pub(super) fn write(path: &Path, document: &Value) -> io::Result<()> {
    let path = link_target(path);
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let (draft, mut file) =
        TempFile::create(&path, &format!(".{:x}.tmp", RandomState::new().hash_one(&path)))?;
    file.write_all(yaml::to_kubectl_string(document).as_bytes())?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Keeps the owner when run under sudo. For other users this may fail, which does no harm.
            fchown(&file, Some(old.uid()), Some(old.gid())).ok();
        }
        file.set_permissions(old.permissions())?;
    }
    file.sync_all()?;
    drop(file);
    fs::rename(&draft.0, path)
}

/// A link must stay one. Unlike `canonicalize`, this also works if its target is yet to be created.
fn link_target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}
