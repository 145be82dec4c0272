//! From the line and column of a serde error to the path of the field.
//!
//! Tracking the path while decoding would slow every object, and compile each type's decoder twice.

use super::Decode;

/// How many closing brackets are looked behind. Each costs another decoding.
const MOST_PROBES: usize = 8;
/// serde_json stops at this depth, unless it is skipping a value.
const MOST_STEPS: usize = 130;

/// An open object or array, and the member of it that is being read.
#[derive(Clone)]
pub(super) struct Step<'a> {
    /// Where its bracket is in the text.
    start: usize,
    member: Member<'a>,
}

#[derive(Clone, PartialEq)]
enum Member<'a> {
    BeforeKey,
    Key(&'a str),
    Index(usize),
}

/// The way to the value at which `decode` gave `error`. `text` is valid JSON.
pub(super) fn to_error<'a>(text: &'a str, error: &serde_json::Error, decode: Decode<'_>) -> Vec<Step<'a>> {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let end = match error.line() {
        // The type's own check, after all of it was read.
        0 => text.len(),
        _ => lines.map(str::len).sum::<usize>() + error.column(),
    };
    let mut read = (0..=end).rev().find_map(|end| text.get(..end)).unwrap_or_default().trim_ascii_end();
    // serde_json closes an object before it reports its last member's failure. If the failure stays without
    // the bracket, it is the member's.
    for _ in 0..MOST_PROBES {
        let Some(open) = read.strip_suffix(['}', ']']) else { break };
        let is_members = !open.trim_ascii_end().ends_with(['{', '['])
            && decode(&format!("{open} ")).is_err_and(|error| !error.is_eof());
        if !is_members {
            break;
        }
        read = open.trim_ascii_end();
    }
    // A bracket that was refused belongs to the value, and opens nothing.
    steps(read.strip_suffix(['{', '[', ',']).unwrap_or(read))
}

/// The objects and arrays that are open at the end of `text`.
fn steps(text: &str) -> Vec<Step<'_>> {
    let (mut steps, mut untracked) = (Vec::new(), 0_usize);
    let mut bytes = text.bytes().enumerate();
    while let Some((start, byte)) = bytes.next() {
        match byte {
            b'{' | b'[' if steps.len() == MOST_STEPS => untracked += 1,
            b'{' => steps.push(Step { start, member: Member::BeforeKey }),
            b'[' => steps.push(Step { start, member: Member::Index(0) }),
            b'}' | b']' if untracked > 0 => untracked -= 1,
            b'}' | b']' => drop(steps.pop()),
            b',' if untracked == 0 => match steps.last_mut().map(|step| &mut step.member) {
                Some(Member::Index(index)) => *index += 1,
                Some(member) => *member = Member::BeforeKey,
                None => {}
            },
            b'"' => {
                let mut is_escaped = false;
                let end = bytes.find(|(_, byte)| {
                    let closes = !is_escaped && *byte == b'"';
                    is_escaped = !is_escaped && *byte == b'\\';
                    closes
                });
                if let (Some(step), Some((end, _))) = (steps.last_mut(), end)
                    && step.member == Member::BeforeKey
                {
                    step.member = Member::Key(&text[start + 1..end]);
                }
            }
            _ => {}
        }
    }
    steps
}

/// If `steps` lead into an object of a list's `items`: where that begins, and the steps from there on.
pub(super) fn within_item<'a, 'b>(steps: &'a [Step<'b>]) -> Option<(usize, &'a [Step<'b>])> {
    let [list, _, item, ..] = steps else { return None };
    (list.member == Member::Key("items")).then(|| (item.start, &steps[2..]))
}

/// As in `spec.ports[0].name`.
pub(super) fn spell(steps: &[Step<'_>]) -> String {
    let mut path = String::new();
    for step in steps {
        match step.member {
            Member::BeforeKey => {}
            Member::Key(key) => path.extend([if path.is_empty() { "" } else { "." }, key]),
            Member::Index(index) => path += &format!("[{index}]"),
        }
    }
    path
}
