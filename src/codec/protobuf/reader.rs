//! Hands out a body in pieces of known length, holding no more than the longest of them.

use std::io;

use crate::codec::{READ_BYTES, Source};

pub(super) struct Reader {
    source: Source,
    buffer: Vec<u8>,
    /// The unread part of `buffer`.
    start: usize,
    end: usize,
    /// How many bytes have been taken.
    position: u64,
}

impl Reader {
    pub(super) fn new(source: Source) -> Self {
        Self { source, buffer: vec![0; READ_BYTES], start: 0, end: 0, position: 0 }
    }

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// Reads until `wanted` bytes are unread. Returns false if the body ends first.
    pub(super) fn fill_to(&mut self, wanted: usize) -> io::Result<bool> {
        while self.end - self.start < wanted {
            if self.start > 0 {
                self.buffer.copy_within(self.start..self.end, 0);
                (self.start, self.end) = (0, self.end - self.start);
            }
            // It grows with what has come, and never on the word of a length.
            if self.end == self.buffer.len() {
                self.buffer.resize(wanted.min(2 * self.end), 0);
            }
            match self.source.read(&mut self.buffer[self.end..])? {
                0 => return Ok(false),
                count => self.end += count,
            }
        }
        Ok(true)
    }

    /// `None` if the body ends first.
    pub(super) fn take(&mut self, length: usize) -> io::Result<Option<&[u8]>> {
        if !self.fill_to(length)? {
            return Ok(None);
        }
        self.start += length;
        self.position += length as u64;
        Ok(Some(&self.buffer[self.start - length..self.start]))
    }
}
