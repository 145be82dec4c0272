//! A copy out of a pod.

use std::{io, path::is_separator};

use super::{
    PodCopy, Tally,
    remote::split,
    staging::Staging,
    unpack::{Unpacked, unpack},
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
        container.finish(tar, remote)?;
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
