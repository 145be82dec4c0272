//! A private folder beside the destination, where a download gathers before it is moved into place.
//!
//! Nothing here follows a link: every folder on the way to an entry is checked to be a real one, and an
//! entry never replaces an earlier one.

use std::{
    fs::{self, File},
    hash::{BuildHasher, RandomState},
    io,
    path::{Path, PathBuf},
};

use super::{
    errors::{at, invalid},
    walk::below,
};

const OWNER_ALL: u32 = 0o700;

/// Paths given to it are relative to the copy's root, which is the empty path. Removed on drop.
pub(super) struct Staging {
    folder: PathBuf,
    root: PathBuf,
    target: PathBuf,
    /// Folders whose own modes would keep us from filling or moving them, parents first.
    locked: Vec<(PathBuf, u32)>,
}

impl Staging {
    pub(super) fn for_target(target: PathBuf) -> io::Result<Self> {
        if fs::metadata(&target).is_ok_and(|existing| !existing.is_file() && !existing.is_dir()) {
            return Err(at(&target)(io::Error::other("only a file or a folder can be replaced")));
        }
        // A rename cannot cross file systems, and an existing folder may be the root of one.
        let beside = if is_real_folder(&target) { Some(target.as_path()) } else { target.parent() };
        let name = format!(".kubernetes-copy-{:016x}", RandomState::new().hash_one(0_u8));
        let folder = beside.unwrap_or(&target).join(name);
        fs::create_dir(&folder).map_err(at(&target))?;
        let staging = Self { root: folder.join("copy"), folder, target, locked: Vec::new() };
        set_mode(&staging.folder, OWNER_ALL);
        Ok(staging)
    }

    pub(super) fn final_path(&self, path: &Path) -> PathBuf {
        below(&self.target, path)
    }

    pub(super) fn add_folder(&mut self, path: &Path, mode: u32) -> io::Result<()> {
        self.make_folders(path)?;
        set_mode(&below(&self.root, path), mode | OWNER_ALL);
        if mode & OWNER_ALL != OWNER_ALL {
            self.locked.push((path.to_owned(), mode));
        }
        Ok(())
    }

    pub(super) fn add_file(&self, path: &Path, mode: u32) -> io::Result<File> {
        let place = self.place_for(path)?;
        let file = File::create_new(&place).map_err(at(&self.final_path(path)))?;
        set_mode(&place, mode);
        Ok(file)
    }

    /// Returns false unless `original` is a file.
    pub(super) fn add_hard_link(&self, path: &Path, original: &Path) -> io::Result<bool> {
        let (original, place) = (self.place_for(original)?, self.place_for(path)?);
        if !fs::symlink_metadata(&original).is_ok_and(|original| original.is_file()) {
            return Ok(false);
        }
        fs::hard_link(original, place).map(|()| true).map_err(at(&self.final_path(path)))
    }

    #[cfg(unix)]
    pub(super) fn add_link(&self, path: &Path, target: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, self.place_for(path)?).map_err(at(&self.final_path(path)))
    }

    fn place_for(&self, path: &Path) -> io::Result<PathBuf> {
        path.parent().map(|parent| self.make_folders(parent)).transpose()?;
        Ok(below(&self.root, path))
    }

    fn make_folders(&self, path: &Path) -> io::Result<()> {
        let mut folder = self.folder.clone();
        for name in self.root.file_name().into_iter().chain(path) {
            folder.push(name);
            match fs::symlink_metadata(&folder) {
                Ok(existing) if existing.is_dir() => {}
                Ok(_) => {
                    return Err(invalid(format!("its archive uses a link or a file as the folder {path:?}")));
                }
                Err(_) => fs::create_dir(&folder).map_err(at(&self.final_path(path)))?,
            }
        }
        Ok(())
    }

    /// Moves the copy into place. Folders merge; a clash of a folder with anything else moves nothing.
    pub(super) fn commit(self) -> io::Result<()> {
        let locked = self.locked.iter().map(|(path, mode)| (self.final_path(path), *mode));
        let new_and_locked: Vec<_> = locked.filter(|(folder, _)| !folder.exists()).collect();
        for (from, to) in self.moves()? {
            fs::rename(from, &to).map_err(at(&to))?;
        }
        for (folder, mode) in new_and_locked.iter().rev() {
            set_mode(folder, *mode);
        }
        Ok(())
    }

    fn moves(&self) -> io::Result<Vec<(PathBuf, PathBuf)>> {
        let (mut pending, mut moves) = (vec![(self.root.clone(), self.target.clone())], Vec::new());
        while let Some((from, to)) = pending.pop() {
            match (is_real_folder(&from), fs::symlink_metadata(&to).map(|existing| existing.is_dir())) {
                (true, Ok(true)) => {
                    for entry in fs::read_dir(&from)? {
                        let name = entry?.file_name();
                        pending.push((from.join(&name), to.join(name)));
                    }
                }
                (true, Ok(false)) => return Err(clash(&to, "a folder cannot replace a file or a link")),
                (false, Ok(true)) => return Err(clash(&to, "a file cannot replace a folder")),
                _ => moves.push((from, to)),
            }
        }
        Ok(moves)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).ok();
    }
}

fn clash(path: &Path, reason: &str) -> io::Error {
    at(path)(io::Error::new(io::ErrorKind::AlreadyExists, reason))
}

fn is_real_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir())
}

/// Without the set-id bits, which would let a pod's program run as this user. Some file systems keep no modes.
#[cfg(unix)]
fn set_mode(path: &Path, mode: u32) {
    use std::os::unix::fs::PermissionsExt;
    fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o1777)).ok();
}

#[cfg(not(unix))]
fn set_mode(_: &Path, _: u32) {}
