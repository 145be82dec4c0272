//! The formats of strings that the server checks. It ignores any other.

use std::net::Ipv6Addr;

use chrono::{NaiveDate, TimeDelta};

use crate::testing::validate::is_label;

const MAX_LABEL_BYTES: usize = 63;
const MAX_HOST_BYTES: usize = 255;

/// Go's units of time, in nanoseconds.
const UNITS: [(&str, f64); 8] =
    [("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("μs", 1e3), ("ms", 1e6), ("s", 1e9), ("m", 6e10), ("h", 3.6e12)];
/// The units of a duration in words: abbreviations, the start of the full word, and nanoseconds.
const WORDS: [(&[&str], &str, f64); 8] = [
    (&["ns"], "nano", 1.0),
    (&["us", "µs"], "micro", 1e3),
    (&["ms"], "milli", 1e6),
    (&["s"], "sec", 1e9),
    (&["m"], "min", 6e10),
    (&["h", "hr"], "hour", 3.6e12),
    (&["d"], "day", 8.64e13),
    (&["w", "wk"], "week", 6.048e14),
];

/// `None` for a format that is ignored.
pub fn allows(format: &str, text: &str) -> Option<bool> {
    Some(match format.replace('-', "").as_str() {
        "bsonobjectid" => is_hex(text, &[24]),
        "byte" => is_base64(text),
        "cidr" => is_cidr(text),
        "creditcard" => is_card_number(text),
        "date" => date(text).is_some(),
        "datetime" => is_date_time(text),
        "duration" => duration(text).is_some(),
        "email" => is_email(text),
        "hexcolor" => is_hex(text.strip_prefix('#').unwrap_or(text), &[3, 6]),
        "hostname" => is_hostname(text),
        "ipv4" => is_ipv4(text) || (is_ipv6(text) && text.contains('.')),
        "ipv6" => is_ipv6(text),
        "isbn" => is_isbn10(text) || is_isbn13(text),
        "isbn10" => is_isbn10(text),
        "isbn13" => is_isbn13(text),
        "mac" => is_mac(text),
        "rgbcolor" => is_rgb(text),
        "ssn" => has_shape(&text.replace(' ', "-"), "000-00-0000"),
        "uri" => Uri::parse(text).is_some(),
        "uuid" => uuid(text).is_some(),
        "uuid3" => uuid(text).is_some_and(|(version, _)| version == b'3'),
        "uuid4" => matches!(uuid(text), Some((b'4', b'8' | b'9' | b'a' | b'b'))),
        "uuid5" => matches!(uuid(text), Some((b'5', b'8' | b'9' | b'a' | b'b'))),
        _ => return None,
    })
}

/// A label of RFC 1035, which starts with a letter.
pub fn is_identifier(text: &str) -> bool {
    is_label(text) && text.starts_with(|c: char| c.is_ascii_alphabetic())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|c| c.is_ascii_digit())
}

fn is_hex(text: &str, lengths: &[usize]) -> bool {
    lengths.contains(&text.len()) && text.bytes().all(|c| c.is_ascii_hexdigit())
}

/// In `shape`, a zero stands for any digit.
fn has_shape(text: &str, shape: &str) -> bool {
    text.bytes().map(|c| if c.is_ascii_digit() { b'0' } else { c }).eq(shape.bytes())
}

fn is_base64(text: &str) -> bool {
    let data = text.trim_end_matches('=');
    !data.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - data.len() <= 2
        && data.bytes().all(|c| c.is_ascii_alphanumeric() || b"+/".contains(&c))
}

pub fn date(text: &str) -> Option<NaiveDate> {
    text.parse().ok().filter(|_| has_shape(text, "0000-00-00"))
}

fn is_date_time(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let Some((day, time)) = text.split_once('t') else { return false };
    let Some((clock, zone)) = time.find(['z', '+', '-']).map(|at| time.split_at(at)) else { return false };
    let (clock, fraction) = clock.split_once(['.', ',']).unwrap_or((clock, "0"));
    date(day).is_some()
        && has_shape(clock, "00:00:00")
        && clock.split(':').zip(["23", "59", "59"]).all(|(part, max)| part <= max)
        && is_digits(fraction)
        && ["z", "+00:00", "-00:00"].iter().any(|shape| has_shape(zone, shape))
}

/// Go's `1h30m`, or words such as `3 days`, among which anything else is skipped.
pub fn duration(text: &str) -> Option<TimeDelta> {
    let in_words = || {
        let terms = terms(text, |c| c.is_ascii_digit()).filter_map(|(number, after)| {
            let word = after.trim_start().split(|c: char| !c.is_alphabetic()).next()?.to_lowercase();
            let unit =
                WORDS.iter().find(|(short, long, _)| short.contains(&&*word) || word.starts_with(long))?;
            Some(number.parse::<f64>().ok()? * unit.2)
        });
        terms.reduce(|sum, term| sum + term)
    };
    go_duration(text).or_else(in_words).map(|nanoseconds| TimeDelta::nanoseconds(nanoseconds.round() as i64))
}

fn go_duration(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned == "0" {
        return Some(0.0);
    }
    let nanoseconds = terms(unsigned, |c| c.is_ascii_digit() || c == '.').map(|(number, unit)| {
        Some(number.parse::<f64>().ok()? * UNITS.iter().find(|(name, _)| *name == unit)?.1)
    });
    let sum = nanoseconds.sum::<Option<f64>>().filter(|_| !unsigned.is_empty())?;
    Some(if text.starts_with('-') { -sum } else { sum })
}

/// Each number in `text`, with what follows it up to the next.
fn terms(mut text: &str, is_numeric: fn(char) -> bool) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (number, rest) = text.split_at(text.find(|c| !is_numeric(c)).unwrap_or(text.len()));
        let (unit, rest) = rest.split_at(rest.find(is_numeric).unwrap_or(rest.len()));
        (!std::mem::replace(&mut text, rest).is_empty()).then_some((number, unit))
    })
}

/// Leading zeros are allowed.
fn is_ipv4(text: &str) -> bool {
    text.split('.').count() == 4 && text.split('.').all(|part| is_digits(part) && part.parse::<u8>().is_ok())
}

fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

fn is_cidr(text: &str) -> bool {
    let Some((address, bits)) = text.split_once('/').filter(|(_, bits)| is_digits(bits)) else {
        return false;
    };
    bits.parse().is_ok_and(|bits: u8| (is_ipv4(address) && bits <= 32) || (is_ipv6(address) && bits <= 128))
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let digits = text.split(separator).count() * width;
        matches!(digits, 12 | 16 | 40) && text.split(separator).all(|group| is_hex(group, &[width]))
    })
}

/// The server allows a name without dots only one dash, as its second character.
fn is_hostname(text: &str) -> bool {
    let is_word = |word: &str| word.chars().all(|c| c.is_alphanumeric() || "$+<=>^`|~".contains(c));
    let is_label =
        |label: &str| !label.starts_with('-') && !label.ends_with('-') && label.split('-').all(is_word);
    let is_well_formed = match (text.rsplit_once('.'), text.split_once('-')) {
        (Some((labels, top)), _) => {
            labels.split('.').all(is_label) && top.chars().count() > 1 && top.chars().all(char::is_alphabetic)
        }
        (None, Some((first, rest))) => first.chars().count() == 1 && is_word(first) && is_word(rest),
        (None, None) => is_word(text),
    };
    is_well_formed
        && text.len() <= MAX_HOST_BYTES
        && text.split('.').all(|label| (1..=MAX_LABEL_BYTES).contains(&label.len()))
}

/// `a@example.com` or `Name <a@example.com>`.
fn is_email(text: &str) -> bool {
    let text = text.trim_matches([' ', '\t']);
    let address =
        text.strip_suffix('>').and_then(|text| text.rsplit_once('<')).map_or(text, |(_, inner)| inner);
    let is_atom = |atom: &str| {
        !atom.is_empty() && !atom.contains(|c: char| c.is_ascii_control() || r#" ()<>[]:;@\,""#.contains(c))
    };
    let is_within =
        |text: &str, open, close| text.len() > 2 && text.starts_with(open) && text.ends_with(close);
    address.rsplit_once('@').is_some_and(|(local, domain)| {
        (local.split('.').all(is_atom) || is_within(local, '"', '"'))
            && (domain.split('.').all(is_atom) || is_within(domain, '[', ']'))
    })
}

/// Its digits for the version and the variant. Each dash may be left out.
fn uuid(text: &str) -> Option<(u8, u8)> {
    let (mut rest, mut firsts) = (text, Vec::new());
    for width in [8, 4, 4, 4, 12] {
        let start = if firsts.is_empty() { rest } else { rest.strip_prefix('-').unwrap_or(rest) };
        let (group, after) = start.split_at_checked(width).filter(|(group, _)| is_hex(group, &[width]))?;
        firsts.push(group.bytes().next()?.to_ascii_lowercase());
        rest = after;
    }
    rest.is_empty().then_some((*firsts.get(2)?, *firsts.get(3)?))
}

fn is_rgb(text: &str) -> bool {
    let is_level = |text: &str| text.trim().parse().is_ok_and(|level: u8| level.to_string() == text.trim());
    let levels = text.strip_prefix("rgb(").and_then(|text| text.strip_suffix(')'));
    levels.is_some_and(|levels| levels.split(',').count() == 3 && levels.split(',').all(is_level))
}

/// The digits of an ISBN. A final `X` is ten.
fn isbn_digits(text: &str, count: usize) -> Option<Vec<u32>> {
    let characters = text.chars().filter(|c| !c.is_ascii_whitespace() && *c != '-').enumerate();
    let digits = characters
        .map(|(index, c)| if (c, index, count) == ('X', 9, 10) { Some(10) } else { c.to_digit(10) });
    digits.collect::<Option<Vec<_>>>().filter(|digits| digits.len() == count)
}

fn is_isbn10(text: &str) -> bool {
    let sum = |digits: Vec<u32>| digits.iter().zip(1..).map(|(digit, weight)| digit * weight).sum::<u32>();
    isbn_digits(text, 10).is_some_and(|digits| sum(digits) % 11 == 0)
}

fn is_isbn13(text: &str) -> bool {
    let weights = [1, 3].into_iter().cycle();
    let sum =
        |digits: Vec<u32>| digits.iter().zip(weights).map(|(digit, weight)| digit * weight).sum::<u32>();
    isbn_digits(text, 13).is_some_and(|digits| sum(digits) % 10 == 0)
}

/// By its length and Luhn's checksum. The server also knows the issuers' prefixes.
fn is_card_number(text: &str) -> bool {
    let digits = text.chars().rev().filter_map(|c| c.to_digit(10));
    let weighted = digits.clone().zip([1, 2].into_iter().cycle()).map(|(digit, weight)| digit * weight);
    (13..=16).contains(&digits.count()) && weighted.map(|n| n / 10 + n % 10).sum::<u32>() % 10 == 0
}

/// An absolute URI or an absolute path, in parts as they were written. The crate `url` would normalize them.
#[cfg_attr(not(feature = "cel"), expect(dead_code, reason = "only rules read the parts"))]
pub struct Uri<'a> {
    pub scheme: &'a str,
    /// With the port.
    pub host: &'a str,
    pub hostname: &'a str,
    pub port: &'a str,
    pub path: &'a str,
    pub query: &'a str,
}

impl<'a> Uri<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_scheme = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        };
        let (scheme, rest) = text.split_once(':').filter(|(name, _)| is_scheme(name)).unwrap_or(("", text));
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = match rest.strip_prefix("//").filter(|_| !scheme.is_empty()) {
            Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None if rest.starts_with('/') => ("", rest),
            None if scheme.is_empty() && text != "*" => return None,
            None => ("", ""),
        };
        let host = authority.rsplit('@').next()?;
        let (hostname, port) =
            host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).unwrap_or((host, ""));
        let hostname = match hostname.strip_prefix('[') {
            Some(address) => address.strip_suffix(']')?,
            None => hostname,
        };
        let is_valid = !text.contains(|c: char| c.is_ascii_control())
            && !authority.contains(|c| " #\\^`{|}".contains(c))
            && (port.is_empty() || is_digits(port))
            && path.split('%').skip(1).all(|after| after.get(..2).is_some_and(|code| is_hex(code, &[2])));
        is_valid.then_some(Self { scheme, host, hostname, port, path, query })
    }
}
