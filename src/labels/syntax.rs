//! The text of labels and of selectors.

use std::fmt;

use super::{Operator, Requirement, invalid};
use crate::Result;

const MAX_LABEL_BYTES: usize = 63;
const MAX_SUBDOMAIN_BYTES: usize = 253;

/// Letters and digits, with any of `inner` between them.
fn is_word(text: &str, inner: &str) -> bool {
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text.chars().all(|c| is_alphanumeric(c) || inner.contains(c))
}

pub(crate) fn is_subdomain(text: &str) -> bool {
    text.len() <= MAX_SUBDOMAIN_BYTES
        && text == text.to_lowercase()
        && text.split('.').all(|part| is_word(part, "-"))
}

pub(crate) fn is_label_value(text: &str) -> bool {
    text.is_empty() || (text.len() <= MAX_LABEL_BYTES && is_word(text, "-_."))
}

pub(crate) fn is_label_key(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_subdomain) && !name.is_empty() && is_label_value(name)
}

/// The text has no escapes, so only this check keeps a value from being read as more terms.
pub(super) fn check(key: &str, values: &[String]) -> Result<()> {
    match values.iter().find(|value| !is_label_value(value)) {
        _ if !is_label_key(key) => Err(invalid(format_args!("{key:?} cannot be a label's key"))),
        Some(value) => Err(invalid(format_args!("{value:?} cannot be a label's value"))),
        None => Ok(()),
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<Requirement>> {
    if text.trim_ascii().is_empty() {
        return Ok(Vec::new());
    }
    let mut in_set = false;
    let ends_term = |c| {
        in_set = c == '(' || (in_set && c != ')');
        c == ',' && !in_set
    };
    let terms = text.split(ends_term).map(str::trim_ascii);
    terms.map(|term| requirement(term).ok_or_else(|| invalid(format_args!("cannot read {term:?}")))).collect()
}

fn requirement(term: &str) -> Option<Requirement> {
    if let Some(key) = term.strip_prefix('!') {
        return Some(Requirement { key: key.trim_ascii().into(), operator: Operator::DoesNotExist });
    }
    let end = term.find(|c: char| c.is_ascii_whitespace() || "=!<>".contains(c)).unwrap_or(term.len());
    Some(Requirement { key: term[..end].into(), operator: operator(term[end..].trim_ascii())? })
}

fn operator(text: &str) -> Option<Operator> {
    let set = |text: &str| {
        let values = text.strip_prefix('(')?.strip_suffix(')')?.split(',');
        Some(values.map(|value| value.trim_ascii().into()).collect())
    };
    let number = |text: &str| text.parse().ok().filter(|_| is_label_value(text));
    let mut symbols = ["==", "=", "!=", ">", "<", "in", "notin"].into_iter();
    Some(match symbols.find_map(|symbol| Some((symbol, text.strip_prefix(symbol)?.trim_ascii()))) {
        None => return text.is_empty().then_some(Operator::Exists),
        Some(("in", rest)) => Operator::In(set(rest)?),
        Some(("notin", rest)) => Operator::NotIn(set(rest)?),
        Some((">", rest)) => Operator::GreaterThan(number(rest)?),
        Some(("<", rest)) => Operator::LessThan(number(rest)?),
        Some(("!=", rest)) => Operator::NotEquals(rest.into()),
        Some((_, rest)) => Operator::Equals(rest.into()),
    })
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = &self.key;
        match &self.operator {
            Operator::Exists => f.write_str(key),
            Operator::DoesNotExist => write!(f, "!{key}"),
            Operator::Equals(value) => write!(f, "{key}={value}"),
            Operator::NotEquals(value) => write!(f, "{key}!={value}"),
            Operator::In(values) => write!(f, "{key} in ({})", values.join(",")),
            Operator::NotIn(values) => write!(f, "{key} notin ({})", values.join(",")),
            Operator::GreaterThan(bound) => write!(f, "{key}>{bound}"),
            Operator::LessThan(bound) => write!(f, "{key}<{bound}"),
        }
    }
}
