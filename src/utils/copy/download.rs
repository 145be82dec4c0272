//! A copy out of a pod.

use std::{io, path::is_separator};

use super::{
    PodCopy,
    errors::READ_CURE,
    process::exit_message,
    remarks::{Remark, remarks},
    remote::split,
    staging::Staging,
    tally::Tally,
    unpack::{Unpacked, inner_path, unpack},
    walk::is_root,
};
use crate::Result;

const MAX_LINKS: usize = 16;

pub(super) fn run(copy: &PodCopy, tally: &mut Tally) -> Result<()> {
    let PodCopy { container, local, remote, .. } = copy;
    let goes_inside = local.is_dir() || local.to_string_lossy().ends_with(is_separator);
    let mut staging =
        Staging::for_target(if goes_inside { local.join(split(remote).1) } else { local.clone() })?;
    let mut source = remote.clone();
    for _ in 0..MAX_LINKS {
        let (folder, name) = split(&source);
        let mut tar = container.archive(folder, name)?;
        let Some(mut archive) = tar.child.stdout.take() else { break };
        let unpacked = match unpack(&mut archive, name, &mut staging, tally) {
            Ok(unpacked) => unpacked,
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(container.failure(remote, error));
            }
            Err(error) => return Err(error.into()),
        };
        drop(archive);
        let (code, stderr) = container.wait(tar, remote)?;
        judge(copy, name, code, &stderr, tally)?;
        source = match unpacked {
            Unpacked::Whole => return Ok(staging.commit()?),
            Unpacked::CutShort => return Err(container.failure(remote, "its archive is incomplete")),
            // Each file of a mounted ConfigMap or Secret is a link.
            Unpacked::Link(target) if target.starts_with('/') => target,
            Unpacked::Link(target) => format!("{folder}/{target}"),
        };
    }
    Err(container.failure(remote, format_args!("it leads through more than {MAX_LINKS} links")))
}

/// Accepts a failure of `tar` if its `stderr` shows that the archive of `name` is intact.
fn judge(copy: &PodCopy, name: &str, code: i32, stderr: &str, tally: &mut Tally) -> Result<()> {
    let failure = |cure: &str| copy.container.failure(&copy.remote, exit_message(code, stderr) + cure);
    let mut is_explained = false;
    for message in remarks(stderr) {
        let inner =
            message.and_then(|(member, remark)| Some((inner_path(name, member.as_ref()).ok()?, remark)));
        let Some((path, remark)) = inner else {
            if code == 0 {
                continue;
            }
            return Err(failure(""));
        };
        match remark {
            Remark::Socket => tally.skip(&path, "it is not a file or a folder"),
            Remark::Changed => tally.copied.changed.push(path),
            Remark::Vanished | Remark::Unreadable if is_root(&path) => return Err(failure("")),
            Remark::Vanished => tally.copied.changed.push(path),
            Remark::Unreadable if copy.ignore_failed_read => tally.skip(&path, "it cannot be read"),
            Remark::Unreadable => return Err(failure(&format!("; {READ_CURE}"))),
        }
        is_explained |= remark != Remark::Socket;
    }
    if code == 0 || is_explained && code <= 2 { Ok(()) } else { Err(failure("")) }
}
