//! A field's place in its protobuf message.

use std::{fmt, str::FromStr};

use anyhow::{Error, Result};

/// The crate writes a path of numbers as one key, with two decimal digits for each.
pub const NUMBER_LIMIT: i32 = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Protobuf {
    /// The field's number, after those of the nested messages that JSON inlines.
    pub path: Vec<i32>,
    /// Whether an empty value stands for an absent one.
    pub omits_zero: bool,
}

impl Protobuf {
    /// `2.1` is 201.
    pub fn key(&self) -> i32 {
        self.path.iter().fold(0, |key, number| key * NUMBER_LIMIT + number)
    }

    /// The variant of the crate's `Zero`.
    pub fn zero(field: Option<&Self>) -> &'static str {
        if field.is_some_and(|field| field.omits_zero) { "Omitted" } else { "Kept" }
    }
}

/// As in `4`, `2.1` or, if zero is omitted, `4?`.
impl fmt::Display for Protobuf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path: Vec<String> = self.path.iter().map(i32::to_string).collect();
        write!(f, "{}{}", path.join("."), if self.omits_zero { "?" } else { "" })
    }
}

impl FromStr for Protobuf {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let path = text.trim_end_matches('?').split('.').map(str::parse).collect::<Result<_, _>>()?;
        Ok(Self { path, omits_zero: text.ends_with('?') })
    }
}
