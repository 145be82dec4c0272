//! Durations as the Gateway API writes them (GEP-2257).

use std::time::Duration;

use crate::{Error, Result};

/// Each unit and its milliseconds, largest first.
const UNITS: [(&str, u64); 4] = [("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];
const MAX_DIGITS: usize = 5;
const TOO_LONG: Duration = Duration::from_secs(100_000 * 3600);

/// Reads a GEP-2257 duration: one to four parts, each of up to five digits and `h`, `m`, `s` or `ms`.
///
/// ```
/// # use std::time::Duration;
/// assert_eq!(kubernetes::utils::parse_duration("1h30m")?, Duration::from_secs(5400));
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn parse_duration(text: &str) -> Result<Duration> {
    milliseconds(text).map(Duration::from_millis).ok_or_else(|| {
        Error::input(format_args!(
            "{text:?} is not a duration such as \"1h30m\": one to four parts, each of up to five digits and h, m, s or ms"
        ))
    })
}

fn milliseconds(mut text: &str) -> Option<u64> {
    let mut total = 0;
    for _ in UNITS {
        let (digits, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit()).filter(|&end| end <= MAX_DIGITS)?);
        // Backwards, so that `ms` is tried before `m`.
        let (rest, unit) =
            UNITS.iter().rev().find_map(|(name, unit)| Some((rest.strip_prefix(name)?, unit)))?;
        total += digits.parse::<u64>().ok()? * unit;
        if rest.is_empty() {
            return Some(total);
        }
        text = rest;
    }
    None
}

/// Writes a GEP-2257 duration. It must be whole milliseconds, and less than 100,000 hours.
///
/// ```
/// # use std::time::Duration;
/// assert_eq!(kubernetes::utils::format_duration(Duration::from_millis(90_500))?, "1m30s500ms");
/// # Ok::<(), kubernetes::Error>(())
/// ```
pub fn format_duration(duration: Duration) -> Result<String> {
    if duration >= TOO_LONG {
        return Err(Error::input(format_args!(
            "{duration:?} is past the longest duration, 99999h59m59s999ms"
        )));
    }
    if !duration.subsec_nanos().is_multiple_of(1_000_000) {
        return Err(Error::input(format_args!("{duration:?} is not a whole number of milliseconds")));
    }
    let (mut text, mut left) = (String::new(), duration.as_millis() as u64);
    for (name, unit) in UNITS {
        if left >= unit {
            text += &format!("{}{name}", left / unit);
            left %= unit;
        }
    }
    Ok(if text.is_empty() { "0s".to_owned() } else { text })
}
