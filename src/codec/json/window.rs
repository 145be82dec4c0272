//! Decodes JSON values one after another from a body, holding only a window of it.
//!
//! serde_json is much faster on text in memory than on a reader. So each value is tried on the text at hand,
//! and again with more text if that ran out: no separate pass looks for where it ends.

use serde::de::{DeserializeOwned, IgnoredAny};

use super::{malformed, not_utf8, push};
use crate::{
    Error, Result,
    codec::{MAX_OBJECT_BYTES, READ_BYTES, Sink, Source, list_cut_short, list_too_large, object_too_large},
};

/// How often a value is tried again after one more read. From then on the window doubles between tries,
/// which keeps the time for a huge value linear.
const EAGER_TRIES: u32 = 8;

pub(super) struct Window {
    source: Source,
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
    pub(super) fn new(source: Source, request: String, total_limit: u64) -> Self {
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
            "" => list_cut_short(request),
            _ => Error::decode(format_args!(
                "{request}: the reply is not a list: expected `{}`",
                punctuation as char
            )),
        })
    }

    pub(super) fn value<T: DeserializeOwned + Default>(&mut self) -> Result<T> {
        let mut value = T::default();
        let outcome = self.decode(&mut |text| {
            let mut json = serde_json::Deserializer::from_str(text);
            value = T::deserialize(&mut json)?;
            Ok(json.into_iter::<IgnoredAny>().byte_offset())
        })?;
        outcome.map(|()| value).map_err(|error| malformed(&self.request, self.unread(), &error))
    }

    /// Decodes an object into `sink`. One that is valid JSON is left behind even if it does not fit.
    pub(super) fn push(&mut self, sink: &mut dyn Sink) -> Result<()> {
        if self.decode(&mut |text| sink.push_json(text))?.is_err() {
            self.value::<IgnoredAny>()?;
            return push(&self.request, self.last_value(), sink);
        }
        Ok(())
    }

    /// Runs `decode`, which returns a value's length, until there is enough text for it.
    fn decode(
        &mut self,
        decode: &mut dyn FnMut(&str) -> serde_json::Result<usize>,
    ) -> Result<serde_json::Result<()>> {
        self.peek()?;
        self.fill_to(self.last_size);
        let mut tries = 0;
        loop {
            // A number at the end may have more digits to come. No list ends in one.
            match decode(self.unread().trim_end_matches(|c: char| c.is_ascii_digit() || "+-.eE".contains(c)))
            {
                Ok(size) if size > MAX_OBJECT_BYTES => return Err(self.too_large()),
                Ok(size) => {
                    (self.start, self.last_size) = (self.start + size, size);
                    return Ok(Ok(()));
                }
                Err(error) if !error.is_eof() => return Ok(Err(error)),
                Err(_) => tries += 1,
            }
            self.widen(tries)?;
        }
    }

    /// The text that has just been decoded.
    pub(super) fn last_value(&self) -> &str {
        self.text.get(self.start.saturating_sub(self.last_size)..self.start).unwrap_or_default()
    }

    pub(super) fn unread(&self) -> &str {
        self.text.get(self.start..).unwrap_or_default()
    }

    fn widen(&mut self, tries: u32) -> Result<()> {
        let held = self.unread().len();
        if held > MAX_OBJECT_BYTES {
            return Err(self.too_large());
        }
        if let Some(end) = self.end.take() {
            return Err(end.err().unwrap_or_else(|| list_cut_short(&self.request)));
        }
        self.fill_to(if tries <= EAGER_TRIES { held + 1 } else { (2 * held).min(MAX_OBJECT_BYTES + 1) });
        Ok(())
    }

    fn too_large(&self) -> Error {
        object_too_large(&self.request, MAX_OBJECT_BYTES as u64)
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
            return Err(list_too_large(&self.request, self.total_limit));
        }
        let filled = self.carried + count;
        let valid = match str::from_utf8(&self.incoming[..filled]) {
            Err(error) if error.error_len().is_none() => {
                str::from_utf8(&self.incoming[..error.valid_up_to()])
            }
            outcome => outcome,
        };
        let valid = valid.map_err(|_| not_utf8(&self.request))?;
        self.text.push_str(valid);
        let used = valid.len();
        self.incoming.copy_within(used..filled, 0);
        self.carried = filled - used;
        Ok(count)
    }
}
