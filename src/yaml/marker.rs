//! Gets a text past the two places where the parser falls short of kubectl's.
//!
//! It refuses the escape `\'`, and panics at a tag that touches a comma. Only the parser knows whether such
//! characters are an escape, a tag or mere text. So a space and a marker go in after each of them, and come
//! out of the scalars again. The escape has then become `\ `, and the tag is followed by a bare marker.

use std::borrow::Cow;

use super::{budget::Budget, fault::Fault, split::line_at};

/// A private-use character that has no known use.
const MARKER: char = '\u{109999}';
const ESCAPED_MARKER: &str = r"\U00109999";
const INSERTED: &str = " \u{109999}";

/// The text for the parser. If it is a copy, its scalars must go through [`unmark`].
pub(super) fn mark<'a>(text: &'a str, budget: &mut Budget) -> Result<Cow<'a, str>, Fault> {
    let count = places(text).count();
    if count == 0 {
        return Ok(text.into());
    }
    if let Some(offset) = text.find(MARKER).or_else(|| text.find(ESCAPED_MARKER)) {
        return Err(Fault::new("the character U+109999 is reserved", line_at(text, offset)));
    }
    // Each marker is counted three times: once in the copy, and twice for a scalar's growing buffer.
    budget.spend(text.len().saturating_add(count.saturating_mul(3 * INSERTED.len())))?;
    let (mut marked, mut copied) = (String::with_capacity(text.len() + count * INSERTED.len()), 0);
    for place in places(text) {
        marked.extend([&text[copied..place], INSERTED]);
        copied = place;
    }
    Ok((marked + &text[copied..]).into())
}

/// `None` if the scalar is the marker after a tag.
pub(super) fn unmark(scalar: String) -> Option<String> {
    if scalar.contains(MARKER) {
        return Some(scalar.replace(INSERTED, "")).filter(|scalar| !scalar.contains(MARKER));
    }
    Some(scalar)
}

/// The offsets after each `\` that precedes a `'`, and after each `!` that may start a tag at a comma.
fn places(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let in_tag = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_;/?:@&=+$.%!~*'()".contains(byte);
    let end_of = move |start: usize, extra: &[u8]| {
        start + bytes[start..].iter().take_while(|byte| in_tag(byte) || extra.contains(byte)).count()
    };
    // Kept for the next `!` of the same word, so that a long one is gone through once.
    let mut word_end = 0;
    text.match_indices(['\\', '!']).filter_map(move |(offset, sign)| {
        let is_place = match (sign, bytes.get(offset + 1)) {
            ("\\", next) => next == Some(&b'\''),
            (_, Some(b'<')) => bytes[end_of(offset + 2, b",[]")..].starts_with(b">,"),
            _ => {
                if word_end <= offset {
                    word_end = end_of(offset, b"");
                }
                bytes.get(word_end) == Some(&b',')
            }
        };
        is_place.then_some(offset + 1)
    })
}
