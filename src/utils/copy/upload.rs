//! A copy into a pod.

use std::{
    ffi::OsStr,
    fs,
    io::{self, BufWriter, Write},
    path::Path,
};

use super::{BUFFER_BYTES, PodCopy, Tally, at, pack::pack, remote::split};
use crate::Result;

pub(super) fn run(copy: &PodCopy, tally: &mut Tally) -> Result<()> {
    let PodCopy { container, local, remote, .. } = copy;
    let metadata = fs::metadata(local).map_err(at(local))?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(at(local)(io::Error::other("only files and folders can be copied")).into());
    }
    let (folder, name) = if container.prepare_upload(remote)? || remote.ends_with('/') {
        (remote.as_str(), own_name(local))
    } else {
        let (folder, name) = split(remote);
        (folder, OsStr::new(name))
    };
    let mut tar = container.extract(folder)?;
    let sent = tar.child.stdin.as_mut().map_or(Ok(()), |stdin| {
        let mut archive = BufWriter::with_capacity(BUFFER_BYTES, stdin);
        pack(local, Path::new(name), &mut archive, tally).and_then(|()| archive.flush())
    });
    match sent {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        // If `tar` stopped reading, it knows why.
        sent => container.finish(tar, remote).and(sent.map_err(Into::into)),
    }
}

/// Empty for a path that stands for a folder's contents. `Path` itself overlooks a final `/.`.
fn own_name(path: &Path) -> &OsStr {
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_contents =
        matches!(bytes, [.., separator, b'.'] if std::path::is_separator(char::from(*separator)));
    path.file_name().filter(|_| !is_contents).unwrap_or_default()
}
