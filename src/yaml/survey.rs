//! Walks a document without building it, so that one past a limit costs little to refuse.

use std::{
    cell::{Cell, RefCell},
    fmt,
};

use serde::de::{self, DeserializeSeed, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

use super::fault::Fault;

/// What each key or value, and each mapping, counts for besides its text. Without these, a few kilobytes of
/// aliases to short values would stay within the limit and yet take gigabytes.
const NODE_BYTES: usize = 32;
const MAPPING_BYTES: usize = 512;
/// So much of that is free for each byte of the document, so that only what aliases add is counted.
const FREE_PER_BYTE: usize = 64;

/// The size of the document with its aliases written out, which must be at most `room`.
pub(super) fn expanded_size(text: &str, room: usize) -> Result<usize, Fault> {
    Ok(Survey::of(text, room)?.size.get())
}

/// Every local tag in the document, without its `!`.
pub(super) fn tags(text: &str) -> Result<Vec<String>, Fault> {
    Ok(Survey::of(text, usize::MAX)?.tags.take())
}

/// serde_yaml parses a whole document before it counts levels, in time quadratic in the depth of brackets.
/// So wherever the text looks far too deep, the parser is asked about the text up to there.
pub(super) fn refuse_deep_nesting(text: &str) -> Result<(), Fault> {
    let mut suspicious_depth = 256;
    // For each open bracket, the quotes that were open at it: one that closes inside other quotes is text.
    let mut brackets = Vec::new();
    let (mut quotes, mut dashes) = (0_u8, 0);
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'"' => quotes ^= 1,
            b'\'' => quotes ^= 2,
            b'[' | b'{' => brackets.push(quotes),
            b']' | b'}' => drop(brackets.pop_if(|opened| *opened == quotes)),
            b'-' | b'?' if text.as_bytes().get(offset + 1) == Some(&b' ') => dashes += 1,
            b'\n' => dashes = 0,
            _ => {}
        }
        if brackets.len() + dashes > suspicious_depth {
            match Survey::of(&text[..offset], super::MAX_BYTES) {
                Err(fault) if fault.is_limit() => return Err(fault),
                _ => suspicious_depth *= 2,
            }
        }
    }
    Ok(())
}

struct Survey {
    room: usize,
    size: Cell<usize>,
    free: Cell<usize>,
    tags: RefCell<Vec<String>>,
}

impl Survey {
    fn of(text: &str, room: usize) -> Result<Self, Fault> {
        let free = Cell::new(text.len().saturating_mul(FREE_PER_BYTE));
        let survey = Self { room, free, size: Cell::new(0), tags: RefCell::default() };
        match survey.deserialize(serde_yaml::Deserializer::from_str(text)) {
            Ok(()) => Ok(survey),
            Err(_) if survey.size.get() > room => Err(Fault::too_large()),
            Err(error) => Err(Fault::from_yaml(&error, text)),
        }
    }

    fn count_overhead<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        let free = self.free.replace(self.free.get().saturating_sub(bytes));
        self.count(bytes.saturating_sub(free))
    }

    fn count<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        self.size.set(self.size.get().saturating_add(bytes));
        if self.size.get() > self.room { Err(E::custom("too large")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for &Survey {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.count_overhead(NODE_BYTES)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($method:ident($($type:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $type)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for &Survey {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML")
    }

    accept!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    accept!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.count(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        while access.next_element_seed(self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        self.count_overhead(MAPPING_BYTES)?;
        while access.next_entry_seed(self, self)?.is_some() {}
        Ok(())
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<(), A::Error> {
        let (tag, content) = access.variant::<String>()?;
        self.count(tag.len())?;
        self.tags.borrow_mut().push(tag);
        content.newtype_variant_seed(self)
    }
}
