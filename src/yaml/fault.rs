//! Turns the parsers' errors into ones that give the line of the file and quote nothing from it.

use super::{PRELUDE, line_at, split::Part};
use crate::Error;

/// Comes with text copied from a web page, and is no space to YAML.
pub(super) const NO_BREAK_SPACE: char = '\u{a0}';

/// What is wrong with one part of a file. Lines count from the start of the part.
#[derive(Debug)]
pub(super) struct Fault {
    problem: String,
    line: usize,
    /// What the parser was in the middle of, and the line on which that began.
    context: Option<(String, usize)>,
    is_limit: bool,
}

impl Fault {
    pub(super) fn new(problem: &str, line: usize) -> Self {
        Self { problem: problem.to_owned(), line, context: None, is_limit: false }
    }

    pub(super) fn too_large() -> Self {
        let problem = "the aliases expand to more than the limit of 64 MiB";
        Self { is_limit: true, ..Self::new(problem, 1) }
    }

    /// `error` came from parsing `text`.
    pub(super) fn from_yaml(error: &serde_yaml::Error, text: &str) -> Self {
        let message = error.to_string();
        let line = line_of(error);
        // Only the syntax errors have a `kind`. Their words are fixed, whereas the others may hold keys and values.
        if format!("{error:?}").starts_with("Error { kind:") {
            return Self::from_syntax(&message, line, text);
        }
        match message.split(" at ").next().unwrap_or_default() {
            "recursion limit exceeded" => {
                Self { is_limit: true, ..Self::new("nested deeper than the limit of 128 levels", line) }
            }
            "repetition limit exceeded" => {
                Self { is_limit: true, ..Self::new("the aliases are past the limit on repetition", line) }
            }
            "unknown anchor" => Self::new("an alias names no earlier anchor of this document", line),
            other if other.ends_with("more than one document is not supported") => {
                Self::new("more text follows the end of this document; put `---` before it", line)
            }
            _ => Self::new("a value does not fit its tag", line),
        }
    }

    /// Takes apart `PROBLEM at line 3 column 1, while CONTEXT at line 2 column 5` and `PROBLEM at position 40`.
    fn from_syntax(message: &str, line: usize, text: &str) -> Self {
        let (problem, context) = message.split_once(", while ").unwrap_or((message, ""));
        if let Some((problem, offset)) = problem.split_once(" at position ") {
            return Self::new(problem, line_at(text, offset.parse().unwrap_or(0)));
        }
        let context = context
            .split_once(" at line ")
            .and_then(|(context, place)| Some((context.to_owned(), place.split(' ').next()?.parse().ok()?)));
        let problem = problem.split(" at line ").next().unwrap_or_default();
        let problem = match likely_cause(text, line) {
            Some(cause) => format!("{problem}; {cause}"),
            None => problem.to_owned(),
        };
        Self { context, ..Self::new(&problem, line) }
    }

    pub(super) fn without_prelude(mut self) -> Self {
        let lines = PRELUDE.lines().count();
        self.line = self.line.saturating_sub(lines).max(1);
        self.context = self.context.map(|(context, line)| (context, line.saturating_sub(lines).max(1)));
        self
    }

    pub(super) fn is_limit(&self) -> bool {
        self.is_limit
    }

    pub(super) fn locate(self, document: usize, part: &Part<'_>) -> Error {
        let in_file = |line: usize| part.line + line.saturating_sub(1);
        let context = match self.context {
            Some((context, line)) if line != self.line => {
                format!(" (while {context} from line {})", in_file(line))
            }
            _ => String::new(),
        };
        let message = format!("document {document}, line {}: {}{context}", in_file(self.line), self.problem);
        if self.is_limit { Error::limit(message) } else { Error::input(message) }
    }
}

/// The parser often notices these slips a line or two late, and never names them.
fn likely_cause(text: &str, line: usize) -> Option<&'static str> {
    let nearby =
        text.lines().take(line).skip(line.saturating_sub(3)).map(|line| line.trim_start_matches(' '));
    let causes = nearby.filter_map(|line| match line {
        _ if line.starts_with('\t') => Some("indent with spaces, not tabs"),
        _ if line.starts_with("```") => Some("remove the Markdown fence"),
        _ if line.starts_with("//") => Some("`//` does not start a comment"),
        _ if line.starts_with("{{") => Some("is this a template that was not rendered?"),
        _ if line.contains(NO_BREAK_SPACE) => Some("replace the no-break spaces (U+00A0) with plain ones"),
        _ => None,
    });
    causes.last()
}

pub(super) fn line_of(error: &serde_yaml::Error) -> usize {
    error.location().map_or(1, |location| location.line())
}

/// Reading into a `Value` fails only on syntax, and those messages quote nothing.
impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        let problem = message.split(" at line ").next().unwrap_or_default();
        Self::new(&format!("invalid JSON: {problem}"), error.line())
    }
}
