//! Writes YAML in kubectl's layout, byte for byte: its order of keys, its quotes, and its folding at 80 columns.

use chrono::{DateTime, NaiveDate, NaiveDateTime};
use serde_json::{Map, Value};

use super::{fault::NO_BREAK_SPACE, scalar::Scalar};
use crate::go_format;

const WIDTH: usize = 80;
const LONGEST_SIMPLE_KEY: usize = 128;

pub(crate) fn to_kubectl_string(value: &Value) -> String {
    let mut writer = Writer { text: String::new(), column: 0 };
    writer.node(value, 0);
    writer.start_line(0);
    writer.text
}

struct Writer {
    text: String,
    /// In characters.
    column: usize,
}

impl Writer {
    /// Writes from the current column on. Later lines begin at `indent`.
    fn node(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                for (index, (key, value)) in in_key_order(fields).into_iter().enumerate() {
                    if index > 0 {
                        self.start_line(indent);
                    }
                    self.entry(key, value, indent);
                }
            }
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.start_line(indent);
                    }
                    self.push("- ");
                    self.node(item, indent + 2);
                }
            }
            Value::String(text) => self.string(text, Some(indent.max(2))),
            Value::Number(_) => self.push(&go_format::plain(value)),
            _ => self.push(&value.to_string()),
        }
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) {
        if key.len() > LONGEST_SIMPLE_KEY || key.contains(['\n', '\r', '\u{85}']) {
            self.push("? ");
            self.string(key, Some(indent + 2));
            self.start_line(indent);
            self.push(": ");
            return self.node(value, indent + 2);
        }
        // Bare, these would be read as a merge and as mistaken indentation.
        if key == "<<" || key.starts_with(NO_BREAK_SPACE) {
            self.double_quoted(key, None);
        } else {
            self.string(key, None);
        }
        self.push(":");
        match value {
            Value::Array(items) if !items.is_empty() => {
                self.start_line(indent);
                return self.node(value, indent);
            }
            Value::Object(fields) if !fields.is_empty() => self.start_line(indent + 2),
            _ => self.push(" "),
        }
        self.node(value, indent + 2);
    }

    /// Without `indent` it stays on one line.
    fn string(&mut self, text: &str, indent: Option<usize>) {
        let is_multiline = text.contains('\n');
        let loses_spaces = is_multiline && (text.ends_with(' ') || text.contains(" \n"));
        if loses_spaces || !text.chars().all(is_printable) || reads_as_other_type(text) {
            self.double_quoted(text, indent);
        } else if let Some(indent) = indent.filter(|_| is_multiline) {
            self.literal(text, indent);
        } else if can_be_plain(text) {
            self.folded(text, indent, false);
        } else {
            self.push("'");
            self.folded(&text.replace('\'', "''"), indent, false);
            self.push("'");
        }
    }

    fn double_quoted(&mut self, text: &str, indent: Option<usize>) {
        let mut escaped = String::new();
        for c in text.chars() {
            let mut named = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}"
                .chars()
                .zip("0abtnvfre\"\\NLP".chars());
            match (named.find(|(named, _)| *named == c), u32::from(c)) {
                (Some((_, letter)), _) => escaped.extend(['\\', letter]),
                _ if is_printable(c) => escaped.push(c),
                (_, code @ ..0x100) => escaped += &format!("\\x{code:02X}"),
                (_, code @ ..0x10000) => escaped += &format!("\\u{code:04X}"),
                (_, code) => escaped += &format!("\\U{code:08X}"),
            }
        }
        self.push("\"");
        self.folded(&escaped, indent, true);
        self.push("\"");
    }

    /// Past the width, a line ends at the next lone space. With escapes, the first of several will do.
    fn folded(&mut self, text: &str, indent: Option<usize>, has_escapes: bool) {
        let mut words = text.split(' ').peekable();
        while let Some(word) = words.next() {
            self.push(word);
            let Some(next) = words.peek() else { break };
            let is_lone = !next.is_empty();
            let is_last = !is_lone && words.clone().nth(1).is_none();
            match indent
                .filter(|_| self.column > WIDTH && !word.is_empty() && !is_last && (is_lone || has_escapes))
            {
                Some(indent) => {
                    self.start_line(indent);
                    self.push(if is_lone { "" } else { "\\" });
                }
                None => self.push(" "),
            }
        }
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.push(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        self.push(match text.strip_suffix('\n') {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => "+",
            Some(_) => "",
        });
        for line in text.split('\n') {
            self.end_line();
            if !line.is_empty() {
                self.start_line(indent);
                self.push(line);
            }
        }
    }

    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.end_line();
        }
        self.text.extend(std::iter::repeat_n(' ', indent));
        self.column = indent;
    }

    fn end_line(&mut self) {
        self.text.push('\n');
        self.column = 0;
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }
}

/// kubectl leaves U+2028 and U+2029 bare, which readers take for line breaks or not. They are escaped here.
fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn can_be_plain(text: &str) -> bool {
    let first_word = text.split(' ').next().unwrap_or_default();
    !(text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || text.ends_with([' ', ':'])
        || matches!(first_word, "-" | "?")
        || ["---", "..."].iter().any(|marker| text.starts_with(marker))
        || [": ", " #"].iter().any(|mark| text.contains(mark)))
}

fn reads_as_other_type(text: &str) -> bool {
    Scalar::typed(text).is_some() || is_time(text) || is_base_60(text)
}

/// The layouts that kubectl's reader knows, whose numbers need no padding.
fn is_time(text: &str) -> bool {
    let with_zone = || text.replace('t', "T").replace('Z', "+00:00");
    text.find(|c: char| !c.is_ascii_digit()) == Some(4)
        && (NaiveDate::parse_from_str(text, "%Y-%m-%d").is_ok()
            || text.contains(' ') && NaiveDateTime::parse_from_str(text, "%Y-%m-%d %H:%M:%S%.f").is_ok()
            || !text.contains(' ')
                && DateTime::parse_from_str(&with_zone(), "%Y-%m-%dT%H:%M:%S%.f%:z").is_ok())
}

/// As in `12:30`, which other readers of YAML 1.1 take for a number.
fn is_base_60(text: &str) -> bool {
    let is_digits = |text: &str| text.chars().all(|c| c.is_ascii_digit() || c == '_');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    whole.split_once(':').is_some_and(|(first, rest)| {
        first.starts_with(|c: char| c.is_ascii_digit())
            && is_digits(first)
            && is_digits(fraction)
            && rest
                .split(':')
                .all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
    })
}

/// By insertion, since [`precedes`] is not quite a total order, and `sort_by` may panic on such.
fn in_key_order(fields: &Map<String, Value>) -> Vec<(&str, &Value)> {
    let mut entries: Vec<(&str, &Value)> = Vec::with_capacity(fields.len());
    for (key, value) in fields {
        entries.insert(entries.partition_point(|(other, _)| precedes(other, key)), (key, value));
    }
    entries
}

/// From the first difference on: symbols, then numbers by their size, then letters.
fn precedes(a: &str, b: &str) -> bool {
    let Some(((at, x), y)) = a.char_indices().zip(b.chars()).find(|((_, x), y)| x != y) else {
        return a.len() < b.len();
    };
    let is_digit = |c: char| c.is_ascii_digit();
    // After another digit, a zero is no padding.
    let is_within_number = a[..at].chars().rev().take_while(|c| is_digit(*c)).any(|c| c != '0');
    let rank = |text: &str, first: char| {
        let digits = &text[..text.len() - text.trim_start_matches(is_digit).len()];
        let size = if is_within_number { digits } else { digits.trim_start_matches('0') };
        (first.is_alphabetic(), size.len(), size.to_owned(), digits.len(), first)
    };
    rank(&a[at..], x) < rank(&b[at..], y)
}
