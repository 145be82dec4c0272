//! The server's spelling of a quantity.

use rust_decimal::{Decimal, RoundingStrategy};
use serde_json::Value;

use crate::{model::quantity, testing::json::Json};

/// The decimals that an amount in a map of resources keeps, and that any other keeps.
pub const MILLI: u32 = 3;
pub const NANO: u32 = 9;

const BINARY: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// Zero if absent.
pub fn amount(value: &Value) -> Decimal {
    quantity::parse(value.text("")).unwrap_or_default()
}

pub fn respell(value: &mut Value, decimals: u32) {
    if let Some(text) = canonical(value.text("").trim(), decimals) {
        *value = text.into();
    }
}

/// `None` if the text stays as it is.
fn canonical(text: &str, decimals: u32) -> Option<String> {
    let exact = quantity::parse(text).ok()?;
    let amount = exact.round_dp_with_strategy(decimals, RoundingStrategy::AwayFromZero).normalize();
    let unsigned = text.trim_start_matches(['+', '-']);
    let (number, suffix) = unsigned.split_at(unsigned.find(char::is_alphabetic).unwrap_or(unsigned.len()));
    let exponent = suffix.strip_prefix(['e', 'E']).and_then(|digits| digits.parse::<i64>().ok());
    let (mut units, mut scale) = (amount.mantissa(), -i64::from(amount.scale()));
    if units == 0 {
        return Some("0".into());
    }
    // The server keeps a text that it can tell at a glance is short enough, be it `+05Ki` or `1.500`.
    let looks_canonical = match suffix.ends_with('i') {
        true => number
            .trim_end_matches('.')
            .parse::<u32>()
            .is_ok_and(|count| count % 8 != 0 && u64::from(count) < glance_limit(suffix)),
        false => is_in_thousands(number, exponent.unwrap_or(0)),
    };
    if amount == exact && looks_canonical {
        return None;
    }
    if suffix.ends_with('i') && scale == 0 && units.abs() >= 1024 {
        let steps = (units.trailing_zeros() / 10).min(6);
        let suffix = BINARY.get(steps as usize)?;
        return Some(format!("{}{suffix}", units >> (10 * steps)));
    }

    while scale % 3 != 0 {
        (units, scale) = (units.checked_mul(10)?, scale - 1);
    }
    while units % 1000 == 0 {
        (units, scale) = (units / 1000, scale + 3);
    }
    Some(match exponent {
        Some(_) if scale != 0 => format!("{units}e{scale}"),
        _ => {
            let suffixes = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
            format!("{units}{}", suffixes.get(usize::try_from(scale / 3 + 3).ok()?)?)
        }
    })
}

fn glance_limit(binary_suffix: &str) -> u64 {
    let steps = BINARY.iter().position(|known| *known == binary_suffix).unwrap_or_default() as u32;
    10_u64.pow(14_u32.saturating_sub(3 * steps))
}

fn is_in_thousands(number: &str, exponent: i64) -> bool {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let whole = whole.trim_start_matches('0');
    !whole.is_empty()
        && whole.len() + fraction.len() <= 18
        && (exponent - fraction.len() as i64) % 3 == 0
        && !format!("{whole}{fraction}").ends_with("000")
}
