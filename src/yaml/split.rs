//! Cuts a file at its `---` lines.

use std::iter;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// The text between two separators, from its first line of content on.
pub(super) struct Part<'a> {
    pub(super) text: &'a str,
    /// The line of the file on which `text` starts.
    pub(super) line: usize,
}

/// The parts that have content.
pub(super) fn parts(text: &str) -> impl Iterator<Item = Part<'_>> {
    let mut lines = text.split_inclusive('\n').zip(1..).peekable();
    let mut offset = 0;
    iter::from_fn(move || {
        let (start, line) = loop {
            let (text, number) = lines.next()?;
            offset += text.len();
            // Files that were joined with `cat` may each have a byte order mark.
            let content = after_separator(text).unwrap_or(text).trim_start_matches(BYTE_ORDER_MARK);
            if has_content(content) {
                break (offset - content.len(), number);
            }
        };
        while let Some((text, _)) = lines.next_if(|(text, _)| after_separator(text).is_none()) {
            offset += text.len();
        }
        Some(Part { text: &text[start..offset], line })
    })
}

fn after_separator(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(BYTE_ORDER_MARK).strip_prefix("---")?;
    (rest.is_empty() || rest.starts_with([' ', '\t', '\n', '#'])).then(|| rest.trim_ascii_start())
}

fn has_content(line: &str) -> bool {
    let code = line.split('#').next().unwrap_or_default().trim_ascii_end();
    !(code.is_empty() || code == "..." || code.starts_with("%YAML "))
}

/// The line, from 1, that holds the byte at `offset`.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
