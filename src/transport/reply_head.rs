//! Reads a reply's head ahead of ureq, which takes only 128 headers. A server sends a `Warning` for each
//! unknown field of an object, and so may send thousands.

use std::io::{self, BufRead, Read};

use ureq::http::HeaderValue;

use crate::Error;

const MAX_BYTES: u64 = 4 << 20;
const WARNING: &[u8] = b"warning:";

pub(super) fn too_large() -> io::Error {
    Error::limit("the reply's headers are past 64 KiB, or its warnings past 4 MiB").into()
}

/// Copies the head to `rest`, without its `warnings`, and returns its length there.
pub(super) fn read(
    reader: &mut dyn BufRead,
    rest: &mut [u8],
    warnings: &mut Vec<HeaderValue>,
) -> io::Result<usize> {
    // Not HTTP, so a line end may never come: pass the bytes on for ureq to refuse.
    if !reader.fill_buf()?.starts_with(b"H") {
        return reader.read(rest);
    }
    let (mut reader, mut line, mut length) = (reader.take(MAX_BYTES), Vec::with_capacity(128), 0);
    loop {
        line.clear();
        reader.read_until(b'\n', &mut line)?;
        if reader.limit() == 0 {
            return Err(too_large());
        }
        match line.split_at_checked(WARNING.len()) {
            Some((name, value)) if name.eq_ignore_ascii_case(WARNING) => {
                warnings.extend(HeaderValue::from_bytes(value.trim_ascii()));
            }
            _ => {
                rest.get_mut(length..length + line.len()).ok_or_else(too_large)?.copy_from_slice(&line);
                length += line.len();
            }
        }
        if matches!(line.as_slice(), b"\r\n" | b"\n" | b"") {
            return Ok(length);
        }
    }
}
