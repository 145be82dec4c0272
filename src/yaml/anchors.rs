//! Gives each definition of an anchor a name of its own.
//!
//! YAML lets a name be defined again, as a template's loop does. serde_yaml then confuses that definition
//! with the next anchor, and an alias silently gets the wrong value.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use super::{PRELUDE, fault::Fault, survey};

/// Text that looks like `&name`, `*name` or `!tag`. It may be inside a string or a comment.
struct Mention<'a> {
    offset: usize,
    sigil: &'a str,
    name: &'a str,
}

/// False only if there is certainly none.
pub(super) fn has_aliases(text: &str) -> bool {
    mentions(text, &['*']).next().is_some() && mentions(text, &['&']).next().is_some()
}

pub(super) fn rename_redefined(text: &str) -> Result<Cow<'_, str>, Fault> {
    let mut names = HashSet::new();
    if mentions(text, &['&']).all(|anchor| names.insert(anchor.name)) {
        return Ok(text.into());
    }
    let real = real_mentions(text)?;
    let mut latest = HashMap::new();
    let real = mentions(text, &['&', '*']).filter(|mention| real.contains(&mention.offset));
    Ok(rewrite(text, real, |mention| {
        if mention.sigil == "&" {
            latest.insert(mention.name, mention.offset);
        }
        let name = latest.get(mention.name).map_or("undefined".to_owned(), usize::to_string);
        format!("{}{name}", mention.sigil)
    })
    .into())
}

/// The offsets of true anchors and aliases: the parser reports them once they are dressed as tags.
fn real_mentions(text: &str) -> Result<HashSet<usize>, Fault> {
    let dressed = rewrite(text, mentions(text, &['&', '*', '!']), |mention| match mention.sigil {
        // A node may have one tag only.
        "!" => String::new(),
        _ => format!("!{} ", mention.offset),
    });
    Ok(survey::tags(&dressed)?.iter().filter_map(|tag| tag.parse().ok()).collect())
}

fn mentions<'a>(text: &'a str, sigils: &'a [char]) -> impl Iterator<Item = Mention<'a>> {
    text.match_indices(sigils).filter_map(|(offset, sigil)| {
        let previous = text.get(PRELUDE.len() - 1..offset)?.chars().next_back()?;
        if !previous.is_whitespace() && !"[{,:?\u{feff}".contains(previous) {
            return None;
        }
        let in_name =
            |c: char| c.is_ascii_alphanumeric() || "-_".contains(c) || (sigil == "!" && "!/.".contains(c));
        let name = text[offset + 1..].split(|c| !in_name(c)).next()?;
        (!name.is_empty()).then_some(Mention { offset, sigil, name })
    })
}

fn rewrite<'a>(
    text: &str,
    mentions: impl Iterator<Item = Mention<'a>>,
    mut replacement: impl FnMut(&Mention<'a>) -> String,
) -> String {
    let (mut rewritten, mut copied) = (String::new(), 0);
    for mention in mentions {
        rewritten += &text[copied..mention.offset];
        rewritten += &replacement(&mention);
        copied = mention.offset + 1 + mention.name.len();
    }
    rewritten + &text[copied..]
}
