//! A copy into a pod.

use std::{
    collections::HashSet,
    ffi::OsStr,
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
};

use super::{
    PodCopy,
    errors::at,
    pack::pack,
    remote::{Found, split},
    tally::{BUFFER_BYTES, Tally},
    walk::{Walk, below, is_root},
};
use crate::Result;

pub(super) fn run(copy: &PodCopy, tally: &mut Tally) -> Result<()> {
    let PodCopy { container, local, remote, .. } = copy;
    let metadata = fs::metadata(local).map_err(at(local))?;
    if !metadata.is_file() && !metadata.is_dir() {
        return Err(at(local)(io::Error::other("only files and folders can be copied")).into());
    }
    let (folder, name, existing) = if container.prepare_upload(remote)? || remote.ends_with('/') {
        let name = Path::new(own_name(local));
        (remote.as_str(), name, existing_folders(copy, name)?)
    } else {
        let (folder, name) = split(remote);
        (folder, Path::new(name), HashSet::new())
    };
    let mut tar = container.extract(folder)?;
    let sent = tar.child.stdin.as_mut().map_or(Ok(()), |stdin| {
        let mut archive = BufWriter::with_capacity(BUFFER_BYTES, stdin);
        pack(copy, name, &existing, &mut archive, tally).and_then(|()| archive.flush())
    });
    match sent {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        // After a broken pipe, the error of `tar` says more than ours.
        sent => container.finish(tar, remote).and(sent.map_err(Into::into)),
    }
}

/// The members that are already folders, or links to folders, in the destination. None may be replaced.
fn existing_folders(
    PodCopy { container, local, remote, .. }: &PodCopy,
    name: &Path,
) -> Result<HashSet<PathBuf>> {
    let readable =
        Walk::new(local).filter_map(|entry| Some((entry.relative, entry.metadata.ok()?.file_type())));
    let named = readable.map(|(relative, kind)| (below(name, &relative), kind));
    let members: Vec<_> = named.filter(|(member, _)| !is_root(member)).collect();
    let mut existing = HashSet::new();
    let Some(found) = container.look_up(remote, &mut members.iter().map(|(member, _)| &**member))? else {
        // Without a shell each check takes an exec, so only folders are checked, parents first.
        for (member, _) in members.into_iter().filter(|(_, kind)| kind.is_dir()) {
            let may_exist = member.parent().is_none_or(|parent| is_root(parent) || existing.contains(parent));
            let path =
                [remote.clone()].into_iter().chain(member.iter().map(|it| it.to_string_lossy().into()));
            if may_exist && container.is_folder(&path.collect::<Vec<_>>().join("/"))? {
                existing.insert(member);
            }
        }
        return Ok(existing);
    };
    for ((member, kind), found) in members.into_iter().zip(found) {
        match found {
            Found::NoFolder => {}
            _ if kind.is_dir() => drop(existing.insert(member)),
            Found::LinkToFolder if kind.is_symlink() => {}
            _ if !kind.is_file() && !kind.is_symlink() => {}
            _ => {
                let cause = format!("{member:?} is a directory there, which a file or a link cannot replace");
                return Err(container.failure(remote, cause));
            }
        }
    }
    Ok(existing)
}

/// Empty for a path that stands for a folder's contents. `Path` itself overlooks a final `/.`.
fn own_name(path: &Path) -> &OsStr {
    let bytes = path.as_os_str().as_encoded_bytes();
    let is_contents =
        matches!(bytes, [.., separator, b'.'] if std::path::is_separator(char::from(*separator)));
    path.file_name().filter(|_| !is_contents).unwrap_or_default()
}
