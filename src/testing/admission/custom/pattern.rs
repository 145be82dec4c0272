//! Regular expressions in Go's dialect.

use std::sync::Arc;

use regex::{Regex, RegexBuilder};

use super::cache::Cache;
use crate::testing::failure::{Failure, Outcome};

const MAX_COMPILED_BYTES: usize = 32 << 20;
/// Go's limit on `{n,m}`.
const MAX_REPEAT: u32 = 1000;

/// Go's classes hold only ASCII.
const CLASSES: [(char, &str); 3] = [('d', "0-9"), ('w', "0-9A-Za-z_"), ('s', r"\t\n\f\r ")];

/// The inner error says why Go would refuse the pattern.
pub fn compile(source: &str) -> Outcome<Result<Arc<Regex>, String>> {
    static CACHE: Cache<Regex> = Cache::new();
    let build = || {
        let translated = translate(source).map_err(|why| regex::Error::Syntax(why.into()))?;
        RegexBuilder::new(&translated).octal(true).size_limit(MAX_COMPILED_BYTES).build()
    };
    match CACHE.get_or_compile(source, build) {
        Ok(regex) => Ok(Ok(regex)),
        Err(regex::Error::Syntax(text)) => Ok(Err(text.lines().last().unwrap_or_default().into())),
        Err(_) => Err(Failure::gap(format_args!("a pattern as large as {source:?}"))),
    }
}

type Translated<T> = Result<T, &'static str>;

/// The same pattern in the dialect of the crate `regex`.
fn translate(mut rest: &str) -> Translated<String> {
    let mut output = String::new();
    let mut follows_repeat = false;
    while let Some(first) = rest.chars().next() {
        if let Some(length) = repeat_length(rest)? {
            if std::mem::replace(&mut follows_repeat, true) {
                return Err("a repetition cannot be repeated");
            }
            output.push_str(take(&mut rest, length));
            continue;
        }
        follows_repeat = false;
        take(&mut rest, first.len_utf8());
        match first {
            '[' => output.push_str(&class(&mut rest)?),
            '\\' if eat(&mut rest, "Q") => {
                let (quoted, after) = rest.split_once(r"\E").unwrap_or((rest, ""));
                output.push_str(&regex::escape(quoted));
                rest = after;
            }
            '\\' if rest.starts_with(['b', 'B']) => {
                output.push_str(&format!(r"(?-u:\{})", take(&mut rest, 1)))
            }
            '\\' => output.push_str(&escape(&mut rest)?),
            '(' if eat(&mut rest, "?") => {
                if rest
                    .chars()
                    .take_while(|c| c.is_ascii_alphabetic() || *c == '-')
                    .any(|c| "xuR".contains(c))
                {
                    return Err("an unknown flag");
                }
                output.push_str("(?");
            }
            '{' | '}' => output.push_str(&literal(first)),
            other => output.push(other),
        }
    }
    Ok(output)
}

/// The length of the repetition that `text` starts with. In Go, any other brace stands for itself.
fn repeat_length(text: &str) -> Translated<Option<usize>> {
    let length = if text.starts_with(['*', '+', '?']) {
        1
    } else {
        let Some(inner) = text.strip_prefix('{') else { return Ok(None) };
        let (counts, after) =
            inner.split_at(inner.bytes().take_while(|c| c.is_ascii_digit() || *c == b',').count());
        let (min, max) = counts.split_once(',').unwrap_or((counts, ""));
        if !after.starts_with('}') || min.is_empty() || max.contains(',') {
            return Ok(None);
        }
        let is_allowed =
            |count: &str| count.is_empty() || count.parse().is_ok_and(|count: u32| count <= MAX_REPEAT);
        if !is_allowed(min) || !is_allowed(max) {
            return Err("a repeat count is over 1000");
        }
        counts.len() + 2
    };
    Ok(Some(length + usize::from(text[length..].starts_with('?'))))
}

/// What follows `[`. Go has no nested classes and no set operations, and a dash that makes no range is a dash.
fn class(rest: &mut &str) -> Translated<String> {
    let start = if eat(rest, "^") { "[^" } else { "[" };
    let mut members = String::new();
    while members.is_empty() || !eat(rest, "]") {
        if let Some(name) = rest.strip_prefix("[:") {
            let length = name.bytes().take_while(|c| c.is_ascii_lowercase() || *c == b'^').count();
            if name[length..].starts_with(":]") {
                members.push_str(take(rest, length + "[::]".len()));
                continue;
            }
        }
        let is_class =
            rest.strip_prefix('\\').is_some_and(|name| name.starts_with(|c| "dDwWsSpP".contains(c)));
        members.push_str(&member(rest)?);
        if !is_class && !rest.starts_with("-]") && eat(rest, "-") {
            members.push('-');
            members.push_str(&member(rest)?);
        }
    }
    Ok(format!("{start}{members}]"))
}

fn member(rest: &mut &str) -> Translated<String> {
    match next(rest).ok_or("a class is not closed")? {
        '\\' => escape(rest),
        other => Ok(literal(other)),
    }
}

/// What follows a backslash.
fn escape(rest: &mut &str) -> Translated<String> {
    let letter = next(rest).ok_or("it ends in a backslash")?;
    if let Some((name, members)) = CLASSES.iter().find(|(name, _)| name.eq_ignore_ascii_case(&letter)) {
        return Ok(format!("[{}{members}]", if *name == letter { "" } else { "^" }));
    }
    let is_octal = |c| matches!(c, '0'..='7');
    match letter {
        'p' | 'P' | 'x' if eat(rest, "{") => {
            let (name, after) = rest.split_once('}').ok_or("a brace is not closed")?;
            *rest = after;
            Ok(match (letter, name.strip_prefix('^')) {
                ('p', Some(name)) => format!(r"\P{{{name}}}"),
                ('P', Some(name)) => format!(r"\p{{{name}}}"),
                _ => format!(r"\{letter}{{{name}}}"),
            })
        }
        'p' | 'P' => Ok(format!(r"\{letter}{}", next(rest).ok_or("a class has no name")?)),
        'x' => Ok(format!(r"\x{}", (0..2).filter_map(|_| next(rest)).collect::<String>())),
        '0'..='7' if letter == '0' || rest.starts_with(is_octal) => {
            let digits = rest.chars().take(2).take_while(|c| is_octal(*c)).count();
            Ok(format!(r"\{letter}{}", take(rest, digits)))
        }
        'a' | 'f' | 'n' | 'r' | 't' | 'v' | 'A' | 'z' => Ok(format!(r"\{letter}")),
        _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => Ok(literal(letter)),
        _ => Err("an unknown escape"),
    }
}

fn literal(character: char) -> String {
    format!(r"\x{{{:x}}}", u32::from(character))
}

fn next(rest: &mut &str) -> Option<char> {
    rest.chars().next().inspect(|first| *rest = &rest[first.len_utf8()..])
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take<'a>(rest: &mut &'a str, length: usize) -> &'a str {
    let (taken, after) = rest.split_at(length);
    *rest = after;
    taken
}
