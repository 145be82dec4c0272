//! Splitting a log with timestamps into lines, and long lines into pieces.

use std::io::{self, BufRead, BufReader, Read};

use chrono::{DateTime, Utc};

const MAX_PIECE_BYTES: usize = 1 << 20;
/// Room for a timestamp and a line end.
const SLACK: usize = 64;

/// A line, or a part of a long one. The same log always splits the same way.
pub(crate) struct Piece {
    bytes: Vec<u8>,
    text_start: usize,
    /// When the line began, if the server said.
    pub time: Option<DateTime<Utc>>,
    /// How many bytes of line end were taken off.
    pub line_end: usize,
    /// The stream ended here, inside a line.
    pub is_unfinished: bool,
}

impl Piece {
    pub(crate) fn text(&self) -> &[u8] {
        &self.bytes[self.text_start..]
    }

    pub(super) fn with_timestamp(&self) -> &[u8] {
        &self.bytes
    }
}

pub(super) struct Pieces<R> {
    reader: BufReader<R>,
    /// What is left of a long line, and that line's time.
    rest: Option<(Vec<u8>, Option<DateTime<Utc>>)>,
}

impl<R: Read> Pieces<R> {
    pub(super) fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(32 << 10, reader), rest: None }
    }

    pub(super) fn next(&mut self) -> io::Result<Option<Piece>> {
        let (mut bytes, known_time) =
            self.rest.take().map_or_else(Default::default, |(rest, time)| (rest, Some(time)));
        if !bytes.ends_with(b"\n") {
            let room = MAX_PIECE_BYTES + SLACK - bytes.len();
            self.reader.by_ref().take(room as u64).read_until(b'\n', &mut bytes)?;
        }
        if bytes.is_empty() {
            return Ok(None);
        }
        let (time, text_start) = known_time.map_or_else(|| timestamp(&bytes), |time| (time, 0));
        let line_end = match bytes[text_start..] {
            [.., b'\r', b'\n'] => 2,
            [.., b'\n'] => 1,
            _ => 0,
        };
        let (text_end, limit) = (bytes.len() - line_end, text_start + MAX_PIECE_BYTES);
        if text_end > limit {
            let starts_character = |index: &usize| bytes[*index] & 0xC0 != 0x80;
            let cut = (limit - 3..=limit).rev().find(starts_character).unwrap_or(limit);
            self.rest = Some((bytes.split_off(cut), time));
            return Ok(Some(Piece { bytes, text_start, time, line_end: 0, is_unfinished: false }));
        }
        bytes.truncate(text_end);
        Ok(Some(Piece { bytes, text_start, time, line_end, is_unfinished: line_end == 0 }))
    }
}

/// The time in front of a line, and where the text starts.
fn timestamp(line: &[u8]) -> (Option<DateTime<Utc>>, usize) {
    let parsed = line.iter().take(SLACK - 8).position(|byte| *byte == b' ').and_then(|space| {
        let time = DateTime::parse_from_rfc3339(str::from_utf8(&line[..space]).ok()?).ok()?;
        Some((Some(time.to_utc()), space + 1))
    });
    parsed.unwrap_or((None, 0))
}
