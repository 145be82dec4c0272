//! Keeps generated Rust within the width of the hand-written code.

use super::markdown::prefixed;

/// As in `rustfmt.toml`.
pub const WIDTH: usize = 110;

/// Paragraphs of Markdown as a `///` comment. Code in a fence keeps its lines.
pub fn doc_comment(indent: usize, markdown: &str) -> String {
    let prefix = format!("{:indent$}/// ", "");
    let (mut lines, mut is_code) = (Vec::new(), false);
    for line in markdown.lines() {
        is_code ^= line.starts_with("```");
        lines.extend(if is_code { vec![line.into()] } else { wrap(line, WIDTH - prefix.len()) });
    }
    prefixed(&prefix, &lines.join("\n"))
}

fn wrap(line: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in line.split_whitespace() {
        let last = lines.last_mut().expect("it starts with one");
        // At the start of a line, `1.` or `-` would begin a list.
        let is_marker = word.chars().all(|c| c.is_ascii_digit() || ".)-+*>#".contains(c));
        if last.is_empty() {
            *last += word;
        } else if last.len() + word.len() < width || is_marker {
            *last += &format!(" {word}");
        } else {
            lines.push(word.into());
        }
    }
    lines
}

/// `open`, the items and `close` on one line if they fit, or else with a line for each item, as rustfmt does.
pub fn list(indent: usize, open: &str, items: &[String], close: &str) -> String {
    let margin = " ".repeat(indent);
    let line = format!("{margin}{open}{}{close}", items.join(", "));
    if line.len() <= WIDTH {
        return line + "\n";
    }
    let items: String = items.iter().map(|item| format!("{margin}    {item},\n")).collect();
    format!("{margin}{}\n{items}{margin}{}\n", open.trim_end(), close.trim_start())
}

/// The parts on as few lines as hold them, with those after the first indented further.
pub fn fill(indent: usize, parts: &[String]) -> String {
    let mut lines = vec![" ".repeat(indent) + &parts[0]];
    for part in &parts[1..] {
        match lines.last_mut().filter(|line| line.len() + part.len() < WIDTH) {
            Some(line) => *line += &format!(" {part}"),
            None => lines.push(" ".repeat(indent + 4) + part),
        }
    }
    lines.join("\n") + "\n"
}

#[test]
fn wrapping_starts_no_list_and_leaves_code_alone() {
    let (long, code) = ("x".repeat(WIDTH - 4), "y ".repeat(WIDTH));
    assert_eq!(doc_comment(0, &format!("{long} 1. Required.")), format!("/// {long} 1.\n/// Required.\n"));
    assert_eq!(doc_comment(0, &format!("```\n{code}z\n```")), format!("/// ```\n/// {code}z\n/// ```\n"));
}
