//! Amounts of a resource, such as `250m` or `1.5Gi`.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
};

use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An amount such as `250m`, `1.5Gi` or `2`. It is made from any text, and keeps that text.
///
/// The server respells what it is sent, so two quantities compare by value, or by text if either has none.
///
/// ```
/// use kubernetes::client::Quantity;
///
/// assert_eq!(Quantity::from("1.5Gi"), Quantity::from("1536Mi"));
/// assert!(Quantity::from("500m") < Quantity::from(1));
/// assert_eq!(Quantity::from("2k").value(), Some(2000.into()));
/// assert_eq!(Quantity::from("lots").value(), None);
/// ```
#[derive(Clone, Default)]
pub struct Quantity(String);

impl Quantity {
    /// The text that it was made from.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The amount, rounded away from zero to nine decimals as the server does.
    /// `None` if the text is malformed or the amount is too large for a `Decimal`.
    pub fn value(&self) -> Option<Decimal> {
        parse(&self.0).ok()
    }
}

/// Why a text has no value.
#[derive(Debug, PartialEq)]
pub(crate) enum Invalid {
    Malformed,
    TooLarge,
}

pub(crate) fn parse(text: &str) -> Result<Decimal, Invalid> {
    let text = text.trim();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let number_end = unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len());
    let (number, suffix) = unsigned.split_at(number_end);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if fraction.contains('.') || whole.len() + fraction.len() == 0 {
        return Err(Invalid::Malformed);
    }
    let (exponent, binary_steps) = scale(suffix).ok_or(Invalid::Malformed)?;

    // Digit by digit, lowest first: the text may hold more of them than any integer type.
    let mut digits: Vec<u8> = whole.bytes().chain(fraction.bytes()).rev().map(|digit| digit - b'0').collect();
    (0..binary_steps).for_each(|_| multiply_by_1024(&mut digits));
    let mut amount = round_to_nano(&digits, i64::from(exponent) - fraction.len() as i64);
    if binary_steps > 0 {
        // The server does the same, however large the amount.
        amount = Ok(amount.unwrap_or(Decimal::MAX).min(i64::MAX.into()));
    }
    let amount = amount?;
    Ok(if text.starts_with('-') && !amount.is_zero() { -amount } else { amount })
}

/// A suffix as a power of ten and a power of 1024.
fn scale(suffix: &str) -> Option<(i32, usize)> {
    let position = |names: &[&str]| names.iter().position(|name| *name == suffix);
    if let Some(index) = position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
        return Some((3 * index as i32 - 9, 0));
    }
    match position(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
        Some(index) => Some((0, index + 1)),
        None => Some((suffix.strip_prefix(['e', 'E'])?.parse().ok()?, 0)),
    }
}

fn multiply_by_1024(digits: &mut Vec<u8>) {
    digits.extend([0; 4]);
    let mut carry = 0;
    for digit in digits {
        carry += u32::from(*digit) * 1024;
        *digit = (carry % 10) as u8;
        carry /= 10;
    }
}

/// `digits` (lowest first) times ten to the `exponent`, rounded up to nine decimals.
fn round_to_nano(digits: &[u8], exponent: i64) -> Result<Decimal, Invalid> {
    let excess = usize::try_from(-9 - exponent).unwrap_or(0);
    let (dropped, kept) = digits.split_at(excess.min(digits.len()));
    let carry = i128::from(dropped.iter().any(|digit| *digit != 0));
    let push = |units: i128, digit: &u8| units.checked_mul(10)?.checked_add(i128::from(*digit));
    let units = kept.iter().rev().try_fold(0, push).and_then(|units| units.checked_add(carry));
    let (mut units, mut exponent) = (units.ok_or(Invalid::TooLarge)?, exponent.max(-9));
    if units == 0 {
        return Ok(Decimal::ZERO);
    }
    while exponent < 0 && units % 10 == 0 {
        (units, exponent) = (units / 10, exponent + 1);
    }
    while exponent > 0 {
        (units, exponent) = (units.checked_mul(10).ok_or(Invalid::TooLarge)?, exponent - 1);
    }
    Decimal::try_from_i128_with_scale(units, exponent.unsigned_abs() as u32).map_err(|_| Invalid::TooLarge)
}

macro_rules! from_displayed {
    ($($ty:ty),*) => {$(
        impl From<$ty> for Quantity {
            fn from(value: $ty) -> Self {
                Self(value.to_string())
            }
        }
    )*};
}

from_displayed!(&str, &String, &Quantity, i32, i64, u32, u64, f64, Decimal);

impl From<String> for Quantity {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 || self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl Eq for Quantity {}

// Not `Ord`: with texts that have no value among them, the order is not transitive.
impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(match (self.value(), other.value()) {
            (Some(ours), Some(theirs)) => ours.cmp(&theirs),
            _ => self.0.cmp(&other.0),
        })
    }
}

impl Hash for Quantity {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value().ok_or(&self.0).hash(state);
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Debug for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, f)
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::decode::node(deserializer)
    }
}
