//! Going through a local folder.

use std::{
    fs::{self, Metadata},
    io,
    path::{Path, PathBuf},
};

/// Gives a file, or a folder and all below it, in order of name. Only a link at the top is followed.
pub(super) struct Walk<'a> {
    source: &'a Path,
    /// Relative to `source`, in falling order.
    pending: Vec<PathBuf>,
}

pub(super) struct Entry {
    pub path: PathBuf,
    /// Empty for the source itself.
    pub relative: PathBuf,
    /// An error too for a folder that cannot be listed.
    pub metadata: io::Result<Metadata>,
}

impl<'a> Walk<'a> {
    pub(super) fn new(source: &'a Path) -> Self {
        Self { source, pending: vec![PathBuf::new()] }
    }

    fn visit(&mut self, path: &Path, relative: &Path) -> io::Result<Metadata> {
        let metadata = if is_root(relative) { fs::metadata(path) } else { fs::symlink_metadata(path) }?;
        if metadata.is_dir() {
            let children = fs::read_dir(path)?.map(|entry| Ok(relative.join(entry?.file_name())));
            let mut children = children.collect::<io::Result<Vec<_>>>()?;
            children.sort_unstable_by(|left, right| right.cmp(left));
            self.pending.extend(children);
        }
        Ok(metadata)
    }
}

impl Iterator for Walk<'_> {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let relative = self.pending.pop()?;
        let path = below(self.source, &relative);
        Some(Entry { metadata: self.visit(&path, &relative), path, relative })
    }
}

pub(super) fn is_root(relative: &Path) -> bool {
    relative.as_os_str().is_empty()
}

/// `join` would add a slash for the empty path.
pub(super) fn below(root: &Path, relative: &Path) -> PathBuf {
    if is_root(relative) { root.to_owned() } else { root.join(relative) }
}
