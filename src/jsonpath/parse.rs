//! From a template's text to its parts.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use serde_json::Value;

use super::step::{Comparison, Part, Step};
use crate::{Error, Result};

/// Of ranges and filters together.
const MAX_DEPTH: usize = 32;

const OPERATORS: [(&str, &[Ordering]); 6] = [
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

pub(super) fn template(text: &str) -> Result<Vec<Part>> {
    Parser { text, rest: text }.parts(0)
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Reads up to the `{end}` of the enclosing range. As in kubectl, the last one may be left out.
    fn parts(&mut self, depth: usize) -> Result<Vec<Part>> {
        let mut parts = Vec::new();
        while !self.rest.is_empty() {
            if !self.accept("{") {
                parts.push(Part::Path(vec![Step::Literal(self.take_while(|c| c != '{').into())]));
                continue;
            }
            self.skip_spaces();
            let start = self.rest;
            let keyword = self.take_while(char::is_alphanumeric);
            match keyword {
                "end" if depth == 0 => return Err(self.error_at(start, "there is no range to end")),
                "end" | "range" => {}
                _ => self.rest = start,
            }
            let path = self.path(depth, "}")?;
            self.expect("}")?;
            parts.push(match keyword {
                "end" => break,
                "range" => Part::Range(path, self.parts(depth + 1)?),
                _ => Part::Path(path),
            });
        }
        Ok(parts)
    }

    /// Reads steps up to one of `ends`.
    fn path(&mut self, depth: usize, ends: &str) -> Result<Vec<Step>> {
        if depth > MAX_DEPTH {
            return Err(self.error_at(self.rest, "it is nested deeper than the limit of 32 levels"));
        }
        let mut steps = Vec::new();
        while let Some(next) = self.rest.chars().next().filter(|next| !ends.contains(*next)) {
            match next {
                ' ' | '@' | '$' => self.rest = &self.rest[1..],
                '.' if self.accept("..") => {
                    if matches!(steps.last(), Some(Step::Descendants)) {
                        return Err(self.error_at(self.rest, "`..` cannot follow `..`"));
                    }
                    steps.push(Step::Descendants);
                    if self.rest.starts_with(|c: char| c.is_alphanumeric() || c == '_') {
                        steps.push(self.field(ends));
                    }
                }
                '.' if self.accept(".") => steps.push(self.field(ends)),
                '[' if self.accept("[?(") => steps.push(self.filter(depth)?),
                '[' if self.accept("[") => steps.push(self.union()?),
                '"' | '\'' => steps.push(Step::Literal(self.quoted(next)?.into())),
                _ => steps.push(Step::Literal(self.bare_literal()?)),
            }
        }
        Ok(steps)
    }

    fn field(&mut self, ends: &str) -> Step {
        let mut is_escaped = false;
        let name = self.take_while(|c| {
            let is_part = is_escaped || !(" \t\r\n.,[]$@{}".contains(c) || ends.contains(c));
            is_escaped = c == '\\' && !is_escaped;
            is_part
        });
        if name == "*" { Step::Children } else { Step::Field(name.replace('\\', "")) }
    }

    fn filter(&mut self, depth: usize) -> Result<Step> {
        let left = self.path(depth + 1, "=!<>)")?;
        let comparison = match OPERATORS.iter().find(|(symbol, _)| self.accept(symbol)) {
            Some((symbol, accepts)) => {
                let needs_order = symbol.contains(['<', '>']);
                Some(Comparison { accepts, needs_order, right: self.path(depth + 1, ")")? })
            }
            None if self.rest.starts_with(['=', '!']) => {
                return Err(self.error_at(self.rest, "expected one of == != < <= > >="));
            }
            None => None,
        };
        self.expect(")]")?;
        Ok(Step::Filter(left, comparison))
    }

    fn union(&mut self) -> Result<Step> {
        let mut members = vec![self.member()?];
        while self.accept(",") {
            members.push(self.member()?);
        }
        self.expect("]")?;
        Ok(Step::Union(members))
    }

    fn member(&mut self) -> Result<Vec<Step>> {
        self.skip_spaces();
        let steps = if self.accept("'") {
            // kubectl reads the quoted text as a path, so a dot in a name needs its backslash here too.
            let mut steps = vec![self.field("'")];
            while self.accept(".") {
                steps.push(self.field("'"));
            }
            self.expect("'")?;
            steps
        } else {
            vec![self.slice()?]
        };
        self.skip_spaces();
        Ok(steps)
    }

    fn slice(&mut self) -> Result<Step> {
        if self.accept("*") {
            return Ok(Step::Slice { start: None, end: None, stride: 1 });
        }
        let start = self.index()?;
        if !self.accept(":") {
            return Ok(Step::Index(start.unwrap_or(0)));
        }
        let (end, at) = (self.index()?, self.rest);
        let stride = if self.accept(":") { self.index()? } else { None };
        let stride = usize::try_from(stride.unwrap_or(1)).ok().filter(|stride| *stride > 0);
        Ok(Step::Slice {
            start,
            end,
            stride: stride.ok_or_else(|| self.error_at(at, "a step must be above 0"))?,
        })
    }

    fn index(&mut self) -> Result<Option<i64>> {
        let start = self.rest;
        match self.take_while(|c| c == '-' || c.is_ascii_digit()) {
            "" => Ok(None),
            digits => digits.parse().map(Some).map_err(|_| self.error_at(start, "expected an index")),
        }
    }

    /// With Go's escapes.
    fn quoted(&mut self, quote: char) -> Result<String> {
        let (start, mut text) = (self.rest, String::new());
        self.rest = &self.rest[1..];
        loop {
            text += self.take_while(|c| c != quote && c != '\\' && c != '\n');
            let at = self.rest;
            if self.accept("\\") {
                text.push(self.escape(quote).ok_or_else(|| self.error_at(at, "this escape is not valid"))?);
            } else if self.accept(&start[..1]) {
                return Ok(text);
            } else {
                return Err(self.error_at(start, "this quote is not closed"));
            }
        }
    }

    fn escape(&mut self, quote: char) -> Option<char> {
        let letter = self.rest.chars().next()?;
        let (digits, radix) = match letter {
            'x' => (1..3, 16),
            'u' => (1..5, 16),
            'U' => (1..9, 16),
            '0'..='3' => (0..3, 8),
            _ => {
                self.rest = self.rest.get(1..)?;
                let named = "abfnrtv\\".chars().zip("\x07\x08\x0c\n\r\t\x0b\\".chars());
                return named.chain([(quote, quote)]).find(|(name, _)| *name == letter).map(|(_, c)| c);
            }
        };
        let code = u32::from_str_radix(self.rest.get(digits.clone())?, radix).ok()?;
        self.rest = &self.rest[digits.end..];
        char::from_u32(code)
    }

    fn bare_literal(&mut self) -> Result<Value> {
        let start = self.rest;
        let word = self.take_while(|c| c.is_alphanumeric() || "+-.".contains(c));
        let float = || {
            word.parse().ok().filter(|_| !word.contains(char::is_alphabetic)).map(<Value as From<f64>>::from)
        };
        let literal = word.parse::<bool>().map(Value::from).or(word.parse::<i64>().map(Value::from));
        literal
            .ok()
            .or_else(float)
            .ok_or_else(|| self.error_at(start, "expected a path that starts with a dot, or a literal"))
    }

    fn accept(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Result<()> {
        if self.accept(prefix) {
            Ok(())
        } else {
            Err(self.error_at(self.rest, &format!("expected `{prefix}`")))
        }
    }

    fn take_while(&mut self, mut test: impl FnMut(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn skip_spaces(&mut self) {
        self.rest = self.rest.trim_start_matches(' ');
    }

    /// `rest` is the text from the fault on.
    fn error_at(&self, rest: &str, cause: &str) -> Error {
        let (text, position) = (self.text, self.text.chars().count() - rest.chars().count() + 1);
        Error::input(format_args!("the JSONPath {text:?} is not valid at position {position}: {cause}"))
    }
}
