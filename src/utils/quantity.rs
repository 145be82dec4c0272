//! Quantities such as `250m` and `1.5Gi`, to and from exact numbers.

use rust_decimal::Decimal;

use crate::{
    Error, Result,
    model::quantity::{self, Invalid},
};

const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// The exact amount that the server reads from a quantity: rounded away from zero to nine places.
///
/// Like the server, it stops at 2^63 - 1 if the suffix is binary. An amount with more digits than a `Decimal`
/// holds is an error.
///
/// ```
/// use kubernetes::utils::parse_quantity;
///
/// assert_eq!(parse_quantity("1.5Ki")?, 1536.into());
/// assert_eq!(parse_quantity("250m")?.to_string(), "0.25");
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn parse_quantity(text: &str) -> Result<Decimal> {
    quantity::parse(text).map_err(|invalid| match invalid {
        Invalid::Malformed => {
            Error::input(format_args!("{text:?} is not a quantity such as \"250m\" or \"1.5Gi\""))
        }
        Invalid::TooLarge => Error::input(format_args!("the quantity {text:?} is out of range")),
    })
}

/// Writes an amount in the unit of `suffix`: none, `n`, `u`, `m`, `k`, `M` to `E`, or `Ki` to `Ei`.
///
/// The result is exact unless `quantize` is given. Then, as in Python, it has as many decimal places as
/// `quantize` has, and a half is rounded to the even digit.
///
/// ```
/// use kubernetes::{rust_decimal::Decimal, utils::{format_quantity, parse_quantity}};
///
/// let memory = parse_quantity("1280Mi")?;
/// assert_eq!(format_quantity(memory, "Gi", None)?, "1.25Gi");
/// assert_eq!(format_quantity(memory, "Gi", Some(Decimal::ONE))?, "1Gi");
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn format_quantity(value: Decimal, suffix: &str, quantize: Option<Decimal>) -> Result<String> {
    let (twos, tens) = unit(suffix).ok_or_else(|| {
        let (decimal, binary) = (DECIMAL_SUFFIXES, BINARY_SUFFIXES);
        Error::input(format_args!(
            "{suffix:?} is not a quantity's suffix: use one of {decimal:?} or {binary:?}"
        ))
    })?;
    let exact = divide(value, twos, tens);
    let Some(places) = quantize.map(|quantize| quantize.scale()) else { return Ok(exact + suffix) };
    let too_large = |_| Error::input(format_args!("{exact}{suffix} has too many digits to be rounded"));
    let mut rounded = exact.parse::<Decimal>().map_err(too_large)?.round_dp(places);
    rounded.rescale(places);
    Ok(format!("{rounded}{suffix}"))
}

/// The powers of two and of ten that a suffix stands for.
fn unit(suffix: &str) -> Option<(u32, i32)> {
    let decimal = DECIMAL_SUFFIXES.into_iter().zip(-3..).map(|(name, step)| (name, (0, 3 * step)));
    let binary = BINARY_SUFFIXES.into_iter().zip(1..).map(|(name, step)| (name, (10 * step, 0)));
    decimal.chain(binary).find_map(|(name, powers)| (name == suffix).then_some(powers))
}

/// All the digits of `value / 2^twos / 10^tens`, which may be more than a `Decimal` holds.
fn divide(value: Decimal, twos: u32, tens: i32) -> String {
    // Enough zeros on either side for the point to land among the digits.
    const PADDING: usize = 48;
    let (magnitude, divisor) = (value.mantissa().unsigned_abs(), 1_u128 << twos);
    let mut digits = format!("{:0PADDING$}", magnitude / divisor);
    let mut remainder = magnitude % divisor;
    while remainder != 0 || digits.len() < 2 * PADDING {
        remainder *= 10;
        digits.push(char::from(b'0' + (remainder / divisor) as u8));
        remainder %= divisor;
    }
    let (whole, fraction) = digits.split_at((PADDING as i32 - value.scale() as i32 - tens) as usize);
    let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
    let sign = if value.mantissa() < 0 { "-" } else { "" };
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{sign}{whole:0>1}{point}{fraction}")
}
