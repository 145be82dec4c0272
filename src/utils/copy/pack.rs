//! Writing local files as a tar archive.

use std::{
    collections::HashSet,
    fs::{self, File, Metadata},
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use tar::{Builder, Header};

use super::{
    PodCopy,
    errors::{READ_CURE, at},
    tally::{BUFFER_BYTES, Tally},
    walk::{Entry, Walk, below, is_root},
};

enum Member {
    Folder,
    File(File),
    Link(PathBuf),
    Other,
}

/// Archives the copy's source under `name`, or a folder's contents alone if that is empty. The `existing`
/// folders get no entry, as `tar` would give them its mode, or put a folder in place of a link.
pub(super) fn pack(
    copy: &PodCopy,
    name: &Path,
    existing: &HashSet<PathBuf>,
    output: &mut dyn Write,
    tally: &mut Tally,
) -> io::Result<()> {
    let mut archive = Builder::new(output);
    for Entry { path, relative, metadata } in Walk::new(&copy.local) {
        let (member, metadata) = match metadata.and_then(|metadata| Ok((open(&path, &metadata)?, metadata))) {
            Ok(opened) => opened,
            Err(error) if is_root(&relative) => return Err(at(&path)(error)),
            Err(error) if copy.ignore_failed_read => {
                tally.skip(&relative, &error.to_string());
                continue;
            }
            Err(error) => {
                return Err(at(&path)(io::Error::new(error.kind(), format!("{error}; {READ_CURE}"))));
            }
        };
        let (mut header, name) = (header(&metadata), below(name, &relative));
        match member {
            Member::Folder if is_root(&name) || existing.contains(&name) => {}
            Member::Folder => archive.append_data(&mut header, &name, io::empty())?,
            Member::File(file) => {
                let capacity = metadata.len().min(BUFFER_BYTES as u64) as usize;
                let contents = Contents { file: file.take(metadata.len()), path: &path, tally };
                archive.append_data(&mut header, &name, BufReader::with_capacity(capacity, contents))?;
                tally.add_file();
            }
            Member::Link(target) => archive.append_link(&mut header, &name, target)?,
            Member::Other => tally.skip(&relative, "it is not a file, a folder or a link"),
        }
    }
    archive.finish()
}

fn open(path: &Path, metadata: &Metadata) -> io::Result<Member> {
    Ok(match metadata.file_type() {
        kind if kind.is_dir() => Member::Folder,
        kind if kind.is_file() => Member::File(File::open(path)?),
        kind if kind.is_symlink() => Member::Link(fs::read_link(path)?),
        _ => Member::Other,
    })
}

fn header(metadata: &Metadata) -> Header {
    let mut header = Header::new_gnu();
    header.set_metadata(metadata);
    // Local ids mean nothing in the pod, and large ones trouble some `tar`s.
    header.set_uid(0);
    header.set_gid(0);
    header
}

/// Exactly as many bytes as the header announced: any other number would garble the rest of the archive.
struct Contents<'a, 'b> {
    file: io::Take<File>,
    path: &'a Path,
    tally: &'a mut Tally<'b>,
}

impl Read for Contents<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.file.read(buffer).map_err(at(self.path))? {
            0 if self.file.limit() > 0 => Err(at(self.path)(io::Error::other("it shrank during the copy"))),
            0 => Ok(0),
            count => {
                self.tally.add_bytes(count);
                Ok(count)
            }
        }
    }
}
