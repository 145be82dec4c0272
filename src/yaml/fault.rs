//! Turns the parsers' errors into ones that give the line of the file and quote nothing from it.

use super::split::{Part, line_at};
use crate::Error;

/// Common in text copied from a web page. YAML does not treat it as white space.
pub(super) const NO_BREAK_SPACE: char = '\u{a0}';

/// What is wrong with one part of a file. Lines count from the start of the part.
#[derive(Debug)]
pub(super) struct Fault {
    problem: String,
    line: usize,
    /// What the parser was in the middle of, and the line on which that began.
    context: Option<(&'static str, usize)>,
    is_limit: bool,
}

impl Fault {
    pub(super) fn new(problem: &str, line: usize) -> Self {
        Self { problem: problem.to_owned(), line, context: None, is_limit: false }
    }

    pub(super) fn limit(problem: &str) -> Self {
        Self { is_limit: true, ..Self::new(problem, 1) }
    }

    pub(super) fn too_deep() -> Self {
        Self::limit("nested deeper than the limit of 128 levels")
    }

    pub(super) fn at(self, line: usize) -> Self {
        Self { line, ..self }
    }

    /// `error` came from parsing `text`. Its words are fixed, and quote nothing.
    pub(super) fn from_yaml(error: &libyaml_safer::Error, text: &str) -> Self {
        let line_of = |mark: libyaml_safer::Mark| mark.line as usize + 1;
        let Some(line) = error.problem_mark().map(line_of) else {
            let is_forbidden =
                |c: char| c.is_control() && !"\t\n\u{85}".contains(c) || "\u{fffe}\u{ffff}".contains(c);
            return Self::new(error.problem(), line_at(text, text.find(is_forbidden).unwrap_or(0)));
        };
        let problem = match likely_cause(text, line) {
            Some(cause) => format!("{}; {cause}", error.problem()),
            None => error.problem().to_owned(),
        };
        let context = error.context().filter(|it| !it.is_empty()).zip(error.context_mark().map(line_of));
        Self { context, ..Self::new(&problem, line) }
    }

    pub(super) fn is_limit(&self) -> bool {
        self.is_limit
    }

    pub(super) fn locate(self, document: usize, part: &Part<'_>) -> Error {
        let in_file = |line: usize| part.line + line.saturating_sub(1);
        let context = match self.context {
            Some((context, line)) if line != self.line => {
                format!(" ({context} from line {})", in_file(line))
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

/// Reading into a `Value` fails only on syntax, and those messages quote nothing.
impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let message = error.to_string();
        let problem = message.split(" at line ").next().unwrap_or_default();
        Self::new(&format!("invalid JSON: {problem}"), error.line())
    }
}
