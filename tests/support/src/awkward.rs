//! Seeded random input that is hard on YAML readers and writers and on number parsers.

use fastrand::Rng;
use serde_json::{Map, Value};

const WORDS: &str = "y Y n N yes Yes YES yEs no NO on On off OFF true True tRUE false null Null NULL nULL ~ = \
    inf nan .iNf Infinity 2024-01-02 2024-1-2T3:04:05Z 12:30 1:2:3 0644 089 1e3 0x1F 0o17 0b101 1_000 \
    9223372036854775807 9223372036854775808 18446744073709551616 0xdeadbeefdeadbeef01";
const NUMBER_PIECES: &str = "0 0 0 1 1 7 8 9 12 345 99999999 _ . . e E + - x X o O b B a f 0x 0b 0o";
const SYNTAX: &str = r#"- ? : , [ ] { } # & * ! | > ' " % @ ` \ --- ... << &a *a !!str a b word é 日本 😀"#;
const BLANKS: [&str; 21] = [
    " ", " ", " ", "  ", "\n", "\n", "\n", "\n\n", "\t", "\r", "\r\n", "\0", "\x1b", "\x7f", "\u{85}",
    "\u{9f}", "\u{a0}", "\u{2028}", "\u{2029}", "\u{feff}", "\u{fffe}",
];

/// One of the words in `choices`.
pub fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.choice(choices.split_whitespace().collect::<Vec<_>>()).unwrap()
}

/// Text that may be a number, a boolean or null, or only look like one. It is valid YAML without quotes.
pub fn scalar(rng: &mut Rng) -> String {
    let text = match rng.u8(..5) {
        0 => pick(rng, WORDS).to_owned(),
        _ => (0..rng.u8(1..6)).map(|_| pick(rng, NUMBER_PIECES)).collect(),
    };
    if text == "-" || text.starts_with("---") || text.starts_with("...") { scalar(rng) } else { text }
}

/// A string of YAML's own punctuation, odd white space and look-alikes of other types.
pub fn string(rng: &mut Rng) -> String {
    let pieces = if rng.u8(..10) == 0 { rng.u8(..80) } else { rng.u8(..5) };
    // Plain spaces and line breaks alone leave the writer free to choose a block scalar.
    let blanks = if rng.bool() { &BLANKS[..rng.usize(4..10)] } else { &BLANKS };
    (0..pieces)
        .map(|_| match rng.u8(..6) {
            0 => scalar(rng),
            1..=3 => pick(rng, SYNTAX).to_owned(),
            _ => (*rng.choice(blanks).unwrap()).to_owned(),
        })
        .collect()
}

/// A JSON value of at most `depth` levels, with such strings as keys and values.
pub fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 8 } else { 14 }) {
        0 => rng.choice([Value::Null, true.into(), false.into()]).unwrap(),
        1 => (rng.i64(..) >> rng.u8(..64)).into(),
        // Never whole and within an `i64`, for kubectl would turn that into an integer.
        2 => {
            ((f64::from(rng.i16(..)) + 0.5) * 10_f64.powi(rng.choice([-30, -7, 0, 20, 300]).unwrap())).into()
        }
        3 => scalar(rng).into(),
        4..8 => string(rng).into(),
        8..11 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..4)).map(|_| (string(rng), value(rng, depth - 1))).collect::<Map<_, _>>().into(),
    }
}

/// Text that is a quantity or nearly one.
pub fn quantity(rng: &mut Rng) -> String {
    let digits = |rng: &mut Rng, most: u8| (0..rng.u8(1..=most)).map(|_| rng.digit(10)).collect::<String>();
    let sign = rng.choice(["", "", "", "-", "+"]).unwrap();
    let number = match rng.u8(..6) {
        0 => format!(".{}", digits(rng, 12)),
        1 => format!("{}.", digits(rng, 4)),
        2 | 3 => format!("{}.{}", digits(rng, 3), digits(rng, 35)),
        _ => digits(rng, 6),
    };
    let suffix = match rng.u8(..12) {
        0 => "",
        1 => pick(rng, "K ki i e Kb MB mm e1.5 E+ Ee3 _0 %"),
        _ => pick(rng, "n u m k M G T Ki Mi Gi Ti Pi Ei e0 e3 E2 e+4 e-2 e-12 e-40"),
    };
    format!("{sign}{number}{suffix}")
}
