//! A parsed template.

use std::cmp::Ordering;

use serde_json::Value;

#[derive(Clone)]
pub(super) enum Part {
    /// Text outside braces is a path of one literal.
    Path(Vec<Step>),
    Range(Vec<Step>, Vec<Part>),
}

/// Turns the values so far into the next ones.
#[derive(Clone)]
pub(super) enum Step {
    Literal(Value),
    Field(String),
    Children,
    Descendants,
    Index(i64),
    Slice {
        start: Option<i64>,
        end: Option<i64>,
        stride: usize,
    },
    Union(Vec<Vec<Step>>),
    /// Keeps a list's items for which the path gives a value, and one that passes the comparison if there is one.
    Filter(Vec<Step>, Option<Comparison>),
}

#[derive(Clone)]
pub(super) struct Comparison {
    /// The outcomes that pass.
    pub accepts: &'static [Ordering],
    /// Whether the operator asks for more than equality.
    pub needs_order: bool,
    pub right: Vec<Step>,
}
