//! Reading the files that a configuration names.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    time::Duration,
};

use crate::{Error, Result, error::Detail};

/// How old a copy of a token, certificate or key file may be when it is used.
pub(crate) const FILE_FRESHNESS: Duration = Duration::from_secs(1);

/// Far above any kubeconfig or CA bundle; it stops a path such as `/dev/zero`.
const MAX_FILE_BYTES: u64 = 64 << 20;

pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(16 << 10);
    let mut file = File::open(path)?.take(MAX_FILE_BYTES);
    file.read_to_end(&mut bytes)?;
    if file.limit() == 0 && file.into_inner().read(&mut [0])? > 0 {
        return Err(io::Error::other("it is past the limit of 64 MiB"));
    }
    Ok(bytes)
}

pub(super) fn unreadable(path: &Path, what: &str, error: io::Error) -> Detail {
    Detail::new(format_args!("cannot read {what} {}: {error}", shown(path))).caused_by(error)
}

/// The path for a message, hidden if it looks like a kubeconfig or a key that was pasted in its place.
pub(super) fn shown(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_content = text.len() > 1024
        || ["\n", "{\"", "-----BEGIN", "LS0tLS1CRUdJTi"].iter().any(|mark| text.contains(mark));
    if is_content { "(not a path, but the content of a file)".into() } else { text.into_owned() }
}

/// Reads a token or PEM file, saved with a byte order mark or without.
pub(crate) fn read_text(path: &Path, what: &str) -> Result<String> {
    let bytes = read(path).map_err(|error| Error::Config(unreadable(path, what, error)))?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// PEM that is given as `data`, or else in `file`.
pub(crate) fn read_pem(data: Option<&[u8]>, file: Option<&Path>, what: &str) -> Result<Option<String>> {
    match data {
        Some(data) => Ok(Some(encoding_rs::UTF_8.decode(data).0.into_owned())),
        None => file.map(|path| read_text(path, what)).transpose(),
    }
}
