//! Counts the memory that values take as they are read, since a few bytes of text can stand for a kilobyte.

use super::fault::Fault;

/// Any value, in a list with room to spare.
pub(super) const VALUE: usize = 64;
/// A string's allocation, besides its text.
pub(super) const STRING: usize = 32;
/// A key, which counts as a value and a string. That covers its share of the map.
const KEY: usize = VALUE + STRING;
/// The first allocation of a list or a mapping that is not empty.
pub(super) const LIST: usize = 128;
pub(super) const MAPPING: usize = 640;
/// What is kept about a document, or about an item of a `List`.
pub(super) const DOCUMENT: usize = 256;

pub(super) const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    limit: usize,
    used: usize,
}

impl Budget {
    /// For all the files of one job. With the text, that stays below 1 GiB.
    pub(crate) const MANIFESTS: Self = Self { limit: 800 << 20, used: 0 };
    /// For a document that will also be held in other forms, such as a kubeconfig.
    pub(super) const SETTINGS: Self = Self { limit: 128 << 20, used: 0 };
    /// For values that are in memory already.
    pub(crate) const UNLIMITED: Self = Self { limit: usize::MAX, used: 0 };

    pub(super) fn used(&self) -> usize {
        self.used
    }

    pub(super) fn spend(&mut self, bytes: usize) -> Result<(), Fault> {
        self.take(bytes).map_err(|problem| Fault::limit(&problem))
    }

    pub(super) fn refund(&mut self, bytes: usize) {
        self.used = self.used.saturating_sub(bytes);
    }

    /// For an item of a list that becomes an object of its own, and gets the fields with these values.
    pub(crate) fn spend_on_item(&mut self, added: &[&str]) -> Result<(), String> {
        let fields = added.iter().map(|text| MAPPING / 2 + KEY + STRING + text.len());
        self.take(DOCUMENT + fields.sum::<usize>())
    }

    fn take(&mut self, bytes: usize) -> Result<(), String> {
        self.used = self.used.saturating_add(bytes);
        if self.used <= self.limit {
            return Ok(());
        }
        Err(format!("the values take more memory than the limit of {} MiB", self.limit >> 20))
    }
}

/// What the values of a JSON text will take, up to the place where it nests too deeply.
pub(super) fn cost_of_json(text: &str) -> usize {
    let (mut cost, mut depth) = (text.len(), 0);
    let mut bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).peekable();
    while let Some(byte) = bytes.next().filter(|_| depth <= MAX_DEPTH) {
        cost = cost.saturating_add(match byte {
            b'"' => {
                while let Some(byte) = bytes.next().filter(|byte| *byte != b'"') {
                    bytes.next_if(|_| byte == b'\\');
                }
                STRING
            }
            b'[' | b'{' => {
                let document = if depth == 0 { DOCUMENT } else { 0 };
                depth += 1;
                match (byte, bytes.peek()) {
                    (_, Some(b']' | b'}')) => document,
                    (b'[', _) => document + LIST + VALUE,
                    _ => document + MAPPING + VALUE,
                }
            }
            b']' | b'}' => {
                depth = depth.saturating_sub(1);
                0
            }
            b',' => VALUE,
            b':' => KEY - STRING,
            _ => 0,
        });
    }
    cost
}
