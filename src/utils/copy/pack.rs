//! Writing local files as a tar archive.

use std::{
    fs::{self, File, Metadata},
    io::{self, BufReader, Read, Write},
    path::{Path, PathBuf},
};

use tar::{Builder, Header};

use super::{BUFFER_BYTES, Tally, at};

/// Archives `source` under `name`, or a folder's contents alone if that is empty. Only a link at `source`
/// itself is followed.
pub(super) fn pack(source: &Path, name: &Path, output: &mut dyn Write, tally: &mut Tally) -> io::Result<()> {
    let mut archive = Builder::new(output);
    let mut pending = vec![(source.to_owned(), name.to_owned())];
    while let Some((path, member)) = pending.pop() {
        let metadata = if member == name { fs::metadata(&path) } else { fs::symlink_metadata(&path) };
        let metadata = metadata.map_err(at(&path))?;
        let mut header = header(&metadata);
        if metadata.is_dir() {
            if !member.as_os_str().is_empty() {
                archive.append_data(&mut header, &member, io::empty())?;
            }
            pending.extend(children(&path, &member).map_err(at(&path))?);
        } else if metadata.is_file() {
            let file = File::open(&path).map_err(at(&path))?.take(metadata.len());
            let capacity = metadata.len().min(BUFFER_BYTES as u64) as usize;
            let contents = BufReader::with_capacity(capacity, Contents { file, path: &path, tally });
            archive.append_data(&mut header, &member, contents)?;
            tally.add_file();
        } else if metadata.is_symlink() {
            archive.append_link(&mut header, &member, fs::read_link(&path).map_err(at(&path))?)?;
        } else {
            tally.skip(path.strip_prefix(source).unwrap_or(&path), "it is not a file, a folder or a link");
        }
    }
    archive.finish()
}

fn header(metadata: &Metadata) -> Header {
    let mut header = Header::new_gnu();
    header.set_metadata(metadata);
    // Local ids mean nothing in the pod, and large ones trouble some `tar`s.
    header.set_uid(0);
    header.set_gid(0);
    header
}

/// In falling order, so that they come off a stack sorted.
fn children(folder: &Path, member: &Path) -> io::Result<Vec<(PathBuf, PathBuf)>> {
    let entries =
        fs::read_dir(folder)?.map(|entry| entry.map(|entry| (entry.path(), member.join(entry.file_name()))));
    let mut children = entries.collect::<io::Result<Vec<_>>>()?;
    children.sort_unstable_by(|left, right| right.cmp(left));
    Ok(children)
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
