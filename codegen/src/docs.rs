//! Doc comments from anyone's text. It stays text: only bullets, short code spans and web links are markup.

use std::fmt::Write;

pub const WIDTH: usize = 100;
/// A longer code span could not be kept on one line.
const MAX_SPAN_LENGTH: usize = 80;

/// The comment for `texts`, each of which starts a paragraph. Every line has `indent` spaces before it.
pub fn comment(indent: usize, texts: &[&str]) -> String {
    let mut out = String::new();
    let mut was_item = false;
    for Block { is_item, text } in texts.iter().flat_map(|text| blocks(text)) {
        if !(out.is_empty() || is_item && was_item) {
            let _ = writeln!(out, "{:indent$}///", "");
        }
        let mut line = String::from(if is_item { " -" } else { "" });
        let mut is_line_start = true;
        for word in words(&text) {
            if !is_line_start && indent + "/// ".len() + line.chars().count() + word.chars().count() > WIDTH {
                let _ = writeln!(out, "{:indent$}///{line}", "");
                (line, is_line_start) = (if is_item { "  " } else { "" }.into(), true);
            }
            line.push(' ');
            line += &if is_line_start { without_block_marker(&word) } else { word };
            is_line_start = false;
        }
        let _ = writeln!(out, "{:indent$}///{line}", "");
        was_item = is_item;
    }
    out
}

/// A paragraph or a bullet, with single spaces between its words.
struct Block {
    is_item: bool,
    text: String,
}

fn blocks(text: &str) -> Vec<Block> {
    // The compiler refuses a comment that changes the direction of text.
    let is_unsafe = |c: char| {
        c.is_control() && !c.is_whitespace() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut blocks: Vec<Block> = Vec::new();
    let mut is_open = false;
    for line in text.replace(is_unsafe, "\u{fffd}").lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        match (&words[..], blocks.last_mut()) {
            ([], _) => {}
            (["-" | "*", rest @ ..], _) if !rest.is_empty() => {
                blocks.push(Block { is_item: true, text: rest.join(" ") })
            }
            (_, Some(block)) if is_open => block.text.extend([" ", &words.join(" ")]),
            _ => blocks.push(Block { is_item: false, text: words.join(" ") }),
        }
        is_open = !words.is_empty();
    }
    blocks
}

/// The escaped pieces between which a line may break.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let (mut rest, mut before) = (text, ' ');
    while let Some(c) = rest.chars().next() {
        let mut taken = &rest[..c.len_utf8()];
        let after = rest[taken.len()..].chars().next().unwrap_or(' ');
        if c == ' ' {
            words.push(std::mem::take(&mut word));
        } else if let Some(span) = code_span(rest).filter(|_| before != '`') {
            taken = span;
            word += span;
        } else if let Some(url) = url(rest) {
            taken = url;
            word.extend(["<", url, ">"]);
        } else {
            let is_markup = match c {
                '_' => !(before.is_alphanumeric() && after.is_alphanumeric()),
                // Rustdoc would print `--flag` with a dash.
                '-' => before == '-' || after == '-',
                '&' => after != ' ',
                _ => "\\`*[]<>#|~".contains(c),
            };
            word.extend(is_markup.then_some('\\').into_iter().chain([c]));
        }
        before = taken.chars().next_back().unwrap_or(c);
        rest = &rest[taken.len()..];
    }
    words.push(word);
    words
}

/// The span at the start of `text`, with its single backticks.
fn code_span(text: &str) -> Option<&str> {
    let length = text.strip_prefix('`')?.bytes().take(MAX_SPAN_LENGTH + 1).position(|byte| byte == b'`')?;
    let (span, rest) = text.split_at(length + 2);
    (length > 0 && !rest.starts_with('`') && span.trim_matches('`').trim().len() == length).then_some(span)
}

/// The web address at the start of `text`. Rustdoc warns of one that is not a link.
fn url(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"-._~:/?#@!$&+,;=%".contains(c));
    let address = rest[..end.unwrap_or(rest.len())].trim_end_matches(['.', ',', ':', ';', '!', '?']);
    (!address.is_empty()).then(|| &text[..text.len() - rest.len() + address.len()])
}

/// At the start of a line, `-`, `=` or `1.` would begin a list or underline a heading.
fn without_block_marker(word: &str) -> String {
    let (digits, rest) = word.split_at(word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len()));
    let is_marker =
        if digits.is_empty() { rest.starts_with(['-', '+', '=', ':']) } else { rest == "." || rest == ")" };
    if is_marker { format!("{digits}\\{rest}") } else { word.into() }
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    #[test]
    fn bullets_spans_and_links_stay_and_the_rest_is_escaped() {
        let text =
            "Takes `a b` or <c>,\r\nsee https://example.com/a_b.\n\n* one\n  more\n* [two]\n\n    --code";
        let expected = "/// Takes `a b` or \\<c\\>, see <https://example.com/a_b>.\n///\n/// - one more\n\
            /// - \\[two\\]\n///\n/// \\-\\-code\n///\n/// Last.\n";
        assert_eq!(comment(0, &[text, "", "Last."]), expected);
    }

    #[test]
    fn any_text_renders_as_itself() {
        let parts = [
            "```",
            "`",
            "`",
            "~~~",
            "    ",
            " ",
            " ",
            " ",
            "\n",
            "\n\n",
            "\r",
            "\t",
            "#",
            "- ",
            "* ",
            "+ ",
            "1. ",
            "1)",
            "=",
            "---",
            "_",
            "*",
            "[a]",
            "(b)",
            "[^1]",
            ": ",
            "!",
            "<b>",
            ">",
            "&amp;",
            "&",
            "\\",
            "|",
            "\"",
            "*/",
            "word",
            "é",
            "http://",
            "https://a.example/",
            "\u{2028}",
            "a_long_word_that_fills_up_the_line_in_no_time",
        ];
        let visible = |text: &str| text.replace(|c: char| c.is_whitespace() || "`*-".contains(c), "");
        let mut random = fastrand::Rng::with_seed(17);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..40)).map(|_| parts[random.usize(..parts.len())]).collect();
            let comment = comment(0, &[&text]);
            assert!(!comment.contains(['\r', '\t']), "{comment:?}");
            let line =
                |line: &str| line.strip_prefix("///").unwrap().chars().skip(1).collect::<String>() + "\n";
            let markdown: String = comment.lines().map(line).collect();
            let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
            let mut shown = String::new();
            for event in Parser::new_ext(&markdown, options | Options::ENABLE_TASKLISTS) {
                match event {
                    Event::Text(text) | Event::Code(text) => shown += &text,
                    Event::Start(Tag::Link { dest_url, .. }) => assert!(dest_url.starts_with("http")),
                    Event::Start(Tag::Paragraph | Tag::List(None) | Tag::Item)
                    | Event::End(_)
                    | Event::SoftBreak => {}
                    other => panic!("{other:?} in {markdown:?}"),
                }
            }
            assert_eq!(visible(&shown), visible(&text), "{markdown:?}");
        }
    }
}
