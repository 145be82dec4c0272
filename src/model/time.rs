//! Times as the API writes them.

use chrono::{DateTime, Datelike, FixedOffset, SecondsFormat, TimeDelta, Utc};

/// RFC 3339, with any year. The server turns `9999-12-31T23:59:59-01:00` into UTC, and writes year 10000.
pub(super) fn parse(text: &str) -> Option<DateTime<Utc>> {
    DateTime::parse_from_rfc3339(text).map(|time| time.to_utc()).ok().or_else(|| parse_any_year(text))
}

/// A year beyond what chrono holds gives its earliest or its latest time.
#[cold]
fn parse_any_year(text: &str) -> Option<DateTime<Utc>> {
    let (year, rest) = text.split_at_checked(4 + text.get(4..)?.find('-')?)?;
    let year: i64 = year.parse().ok()?;
    // The calendar repeats every 400 years.
    let alike = DateTime::parse_from_rfc3339(&format!("{}{rest}", 2000 + year.rem_euclid(400))).ok()?;
    let time = i32::try_from(year).ok().and_then(|year| alike.with_year(year));
    let farthest = if year < 0 { DateTime::<Utc>::MIN_UTC } else { DateTime::<Utc>::MAX_UTC };
    Some(time.map_or(farthest, |time| time.to_utc()))
}

/// The server reads only years of four digits, so a time just outside them is written in a zone that has it
/// inside, as it must have been when it was sent.
pub(super) fn format(time: &DateTime<Utc>, digits: SecondsFormat) -> String {
    const YEARS: std::ops::RangeInclusive<i32> = 0..=9999;
    let farthest = TimeDelta::minutes(24 * 60 - 1);
    let in_zone = |offset: TimeDelta| {
        time.checked_add_signed(offset).filter(|local| YEARS.contains(&local.year()))?;
        Some(time.with_timezone(&FixedOffset::east_opt(offset.num_seconds().try_into().ok()?)?))
    };
    let zoned = [TimeDelta::zero(), -farthest, farthest].into_iter().find_map(in_zone);
    zoned.unwrap_or_else(|| time.fixed_offset()).to_rfc3339_opts(digits, true)
}
