//! Reading an archive from a pod, which may be hostile.

use std::{
    cell::Cell,
    io::{self, Read, Write},
    path::{Component, Path, PathBuf},
};

use tar::{Archive, Entry, EntryType};

use super::{
    errors::{at, invalid},
    staging::Staging,
    tally::{BUFFER_BYTES, Tally},
    walk::is_root,
};

/// For one entry's name and attributes, which the `tar` crate reads into memory whatever their size.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub(super) enum Unpacked {
    Whole,
    /// The input ended, or failed, before the archive's end mark.
    CutShort,
    /// What was asked for is itself a link, with this target.
    Link(String),
}

/// Unpacks an archive of `name`. A fault of the archive itself has the kind `InvalidData`.
pub(super) fn unpack(
    input: &mut dyn Read,
    name: &str,
    staging: &mut Staging,
    tally: &mut Tally,
) -> io::Result<Unpacked> {
    let gauge = Gauge::default();
    let mut archive = Archive::new(Metered { input, gauge: &gauge });
    let mut unpacker = Unpacker { name, staging, tally, buffer: vec![0; BUFFER_BYTES] };
    let outcome = unpacker.entries(&mut archive, &gauge);
    if gauge.has_run_dry.get() { Ok(Unpacked::CutShort) } else { outcome }
}

struct Unpacker<'a, 'b> {
    name: &'a str,
    staging: &'a mut Staging,
    tally: &'a mut Tally<'b>,
    buffer: Vec<u8>,
}

impl Unpacker<'_, '_> {
    fn entries(&mut self, archive: &mut Archive<Metered>, gauge: &Gauge) -> io::Result<Unpacked> {
        let mut entries = archive.entries()?;
        let mut is_empty = true;
        loop {
            gauge.allowance.set(MAX_HEADER_BYTES);
            let Some(mut entry) = entries.next().transpose().map_err(invalid)? else {
                return Ok(if is_empty { Unpacked::CutShort } else { Unpacked::Whole });
            };
            gauge.allowance.set(u64::MAX);
            let kind = entry.header().entry_type();
            if kind == EntryType::XGlobalHeader {
                continue;
            }
            let path = inner_path(self.name, &entry.path().map_err(invalid)?)?;
            if is_root(&path) && kind.is_symlink() {
                let target = entry.link_name_bytes().unwrap_or_default();
                return Ok(Unpacked::Link(String::from_utf8_lossy(&target).into_owned()));
            }
            self.entry(&mut entry, &path)?;
            is_empty = false;
        }
    }

    fn entry(&mut self, entry: &mut Entry<Metered>, path: &Path) -> io::Result<()> {
        let mode = entry.header().mode().map_err(invalid)?;
        let target = entry.link_name().map_err(invalid)?.unwrap_or_default().into_owned();
        match entry.header().entry_type() {
            EntryType::Directory => self.staging.add_folder(path, mode)?,
            EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
                self.file(entry, path, mode)?
            }
            EntryType::Link => match self.staging.add_hard_link(path, &inner_path(self.name, &target)?)? {
                true => self.tally.add_file(),
                false => self.tally.skip(path, "it is a hard link to something other than a file"),
            },
            EntryType::Symlink if !stays_inside(path, &target) => {
                self.tally.skip(path, "it is a link that may lead outside the copy");
            }
            #[cfg(unix)]
            EntryType::Symlink => self.staging.add_link(path, &target)?,
            _ if is_root(path) => return Err(invalid("only files and folders can be copied")),
            _ => self.tally.skip(path, "it is not a file or a folder"),
        }
        Ok(())
    }

    fn file(&mut self, contents: &mut dyn Read, path: &Path, mode: u32) -> io::Result<()> {
        let mut file = self.staging.add_file(path, mode)?;
        loop {
            let count = contents.read(&mut self.buffer)?;
            if count == 0 {
                self.tally.add_file();
                return Ok(());
            }
            file.write_all(&self.buffer[..count]).map_err(at(&self.staging.final_path(path)))?;
            self.tally.add_bytes(count);
        }
    }
}

/// A member's path below the `name` that was asked for, made of plain names only.
pub(super) fn inner_path(name: &str, member: &Path) -> io::Result<PathBuf> {
    let mut parts = member.components().filter(|part| *part != Component::CurDir);
    let is_below = name == "." || parts.next() == Some(Component::Normal(name.as_ref()));
    if is_below && parts.clone().all(is_plain) {
        return Ok(parts.collect());
    }
    Err(invalid(format!("its archive holds {member:?}, which is outside what was asked for")))
}

fn is_plain(part: Component) -> bool {
    // On Windows a colon names a drive or a file's hidden stream.
    matches!(part, Component::Normal(name) if !(cfg!(windows) && name.as_encoded_bytes().contains(&b':')))
}

/// Whether a link at `path` resolves inside the copy, whatever other links there are. It may climb only at
/// first, through real folders: after a name, which may be a link, `..` could lead anywhere.
fn stays_inside(path: &Path, target: &Path) -> bool {
    let parts = target.components().filter(|part| *part != Component::CurDir);
    let climbs = parts.clone().take_while(|part| *part == Component::ParentDir).count();
    !target.as_os_str().is_empty() && climbs < path.components().count() && parts.skip(climbs).all(is_plain)
}

#[derive(Default)]
struct Gauge {
    allowance: Cell<u64>,
    has_run_dry: Cell<bool>,
}

/// The `tar` crate takes the end of its input for the end of the archive, so that is watched here.
struct Metered<'a> {
    input: &'a mut dyn Read,
    gauge: &'a Gauge,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Gauge { allowance, has_run_dry } = self.gauge;
        if allowance.get() == 0 {
            return Err(invalid(format!(
                "its archive has a header past the limit of {MAX_HEADER_BYTES} bytes"
            )));
        }
        let count = self.input.read(buffer).inspect_err(|_| has_run_dry.set(true))?;
        has_run_dry.set(has_run_dry.get() || (count == 0 && !buffer.is_empty()));
        allowance.set(allowance.get().saturating_sub(count as u64));
        Ok(count)
    }
}
