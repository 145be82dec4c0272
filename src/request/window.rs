//! Decodes JSON values one after another from a body, holding only a window of it.
//!
//! serde_json is much faster on text in memory than on a reader. So each value is tried on the text at hand,
//! and again with more text if that ran out: no separate pass looks for where it ends.

use std::io::Read;

use serde::de::{DeserializeOwned, IgnoredAny};

use super::json;
use crate::{Error, Result, transport::MAX_OBJECT_BYTES};

const READ_BYTES: usize = 64 << 10;

/// How often a value is tried again after one more read. From then on the window doubles between tries,
/// which keeps the time for a huge value linear.
const EAGER_TRIES: u32 = 8;

pub(super) struct Window {
    source: Box<dyn Read + Send>,
    /// Begins each error's message.
    request: String,
    text: String,
    /// Where the unread part of `text` starts.
    start: usize,
    incoming: Vec<u8>,
    /// How many bytes at the start of `incoming` are an unfinished character.
    carried: usize,
    /// The size of the last value. The next is probably alike, so a try with less text would be wasted.
    last_size: usize,
    total: u64,
    total_limit: u64,
    /// Why no more text will come. It is held back until the text at hand is used up.
    end: Option<Result<()>>,
}

impl Window {
    pub(super) fn new(source: Box<dyn Read + Send>, request: String, total_limit: u64) -> Self {
        let (text, incoming) = (String::new(), vec![0; READ_BYTES]);
        Self {
            source,
            request,
            text,
            start: 0,
            incoming,
            carried: 0,
            last_size: 0,
            total: 0,
            total_limit,
            end: None,
        }
    }

    pub(super) fn request(&self) -> &str {
        &self.request
    }

    /// The next byte that is not white space, left unread. `None` at the clean end of the body.
    pub(super) fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            self.start = self.text.len() - self.unread().trim_ascii_start().len();
            if let Some(byte) = self.unread().bytes().next() {
                return Ok(Some(byte));
            }
            if let Some(end) = self.end.replace(Ok(())) {
                return end.map(|()| None);
            }
            self.end = None;
            self.fill_to(1);
        }
    }

    /// Takes the next byte if it is `punctuation`.
    pub(super) fn accept(&mut self, punctuation: u8) -> Result<bool> {
        let found = self.peek()? == Some(punctuation);
        self.start += usize::from(found);
        Ok(found)
    }

    pub(super) fn expect(&mut self, punctuation: u8) -> Result<()> {
        if self.accept(punctuation)? {
            return Ok(());
        }
        let request = &self.request;
        Err(match self.unread() {
            "" => self.ended_early(),
            _ => Error::decode(format_args!(
                "{request}: the reply is not a list: expected `{}`",
                punctuation as char
            )),
        })
    }

    pub(super) fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.peek()?;
        self.fill_to(self.last_size);
        let mut tries = 0;
        loop {
            let mut values = serde_json::Deserializer::from_str(self.unread()).into_iter();
            match values.next() {
                Some(Ok(value)) => {
                    let size = values.byte_offset();
                    if self.take(size)? {
                        return Ok(value);
                    }
                }
                Some(Err(error)) => self.fail_unless_short(&error)?,
                None => {}
            }
            tries += 1;
            self.widen(tries)?;
        }
    }

    /// The text that [`value`](Self::value) has just decoded.
    pub(super) fn last_value(&self) -> &str {
        self.text.get(self.start.saturating_sub(self.last_size)..self.start).unwrap_or_default()
    }

    pub(super) fn unread(&self) -> &str {
        self.text.get(self.start..).unwrap_or_default()
    }

    /// Takes a value's `size` bytes, unless it is a number whose other digits may be yet to come.
    fn take(&mut self, size: usize) -> Result<bool> {
        if size > MAX_OBJECT_BYTES {
            return Err(json::too_large(&self.request, MAX_OBJECT_BYTES as u64));
        }
        let is_whole = size < self.unread().len() || !self.unread().ends_with(|c: char| c.is_ascii_digit());
        if is_whole {
            self.start += size;
            self.last_size = size;
        }
        Ok(is_whole)
    }

    fn fail_unless_short(&self, error: &serde_json::Error) -> Result<()> {
        // Cut inside a number, the text can look wrong where it is only short.
        let is_short = error.is_eof()
            || self.unread().ends_with(|c: char| c.is_ascii_digit() || "+-.eE".contains(c))
                && self.end.is_none()
                && serde_json::from_str::<IgnoredAny>(&format!("{}0", self.unread()))
                    .is_err_and(|e| e.is_eof());
        if is_short { Ok(()) } else { Err(json::undecodable(&self.request, self.unread(), error)) }
    }

    fn widen(&mut self, tries: u32) -> Result<()> {
        let held = self.unread().len();
        if held > MAX_OBJECT_BYTES {
            return Err(json::too_large(&self.request, MAX_OBJECT_BYTES as u64));
        }
        if let Some(end) = self.end.take() {
            return Err(end.err().unwrap_or_else(|| self.ended_early()));
        }
        self.fill_to(if tries <= EAGER_TRIES { held + 1 } else { (2 * held).min(MAX_OBJECT_BYTES + 1) });
        Ok(())
    }

    fn ended_early(&self) -> Error {
        Error::connection(format_args!("{}: the reply ended in the middle of the list", self.request))
    }

    /// Reads until `wanted` bytes are unread, or no more come.
    fn fill_to(&mut self, wanted: usize) {
        while self.unread().len() < wanted && self.end.is_none() {
            self.text.drain(..self.start);
            self.start = 0;
            self.end = match self.read() {
                Ok(0) => Some(Ok(())),
                Ok(_) => None,
                Err(error) => Some(Err(error)),
            };
        }
    }

    fn read(&mut self) -> Result<usize> {
        let count = self.source.read(&mut self.incoming[self.carried..])?;
        self.total += count as u64;
        if self.total > self.total_limit {
            let (request, limit) = (&self.request, self.total_limit);
            return Err(Error::limit(format_args!(
                "{request}: the reply is larger than the limit of {limit} bytes; use `.iter()`, or raise the limit"
            )));
        }
        let filled = self.carried + count;
        let valid = match str::from_utf8(&self.incoming[..filled]) {
            Err(error) if error.error_len().is_none() => {
                str::from_utf8(&self.incoming[..error.valid_up_to()])
            }
            outcome => outcome,
        };
        let valid = valid.map_err(|_| json::not_utf8(&self.request))?;
        self.text.push_str(valid);
        let used = valid.len();
        self.incoming.copy_within(used..filled, 0);
        self.carried = filled - used;
        Ok(count)
    }
}
