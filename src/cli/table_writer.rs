//! Lines of aligned cells.

use std::{
    fmt::{self, Display},
    io::{BufWriter, Write},
};

use unicode_width::UnicodeWidthStr;

use crate::Result;

const GAP: usize = 3;
const NARROWEST: usize = 6;
/// The text that is held back to learn the columns' widths: some 100,000 rows.
const MAX_HELD_BYTES: usize = 8 << 20;

/// Aligns rows as kubectl does, by the width that a terminal gives their characters.
///
/// A cell ends at its first line break, and its control characters are escaped, so text from a cluster cannot
/// steer the terminal. Rows are held until [`flush`](Self::flush), a drop, or 8 MiB. Later ones keep the widths.
///
/// ```
/// let mut text = Vec::new();
/// let mut table = kubernetes::cli::TableWriter::new(&mut text);
/// table.row(["NAME", "NOTE"])?;
/// table.row(["日本語", "\x1b[2J"])?;
/// drop(table);
/// assert_eq!(text, "NAME     NOTE\n日本語   ^[[2J\n".as_bytes());
/// # Ok::<(), kubernetes::Error>(())
/// ```
///
/// Needs the feature `cli`.
pub struct TableWriter<'a> {
    pub(super) out: BufWriter<Box<dyn Write + 'a>>,
    /// Lines of escaped cells, with tabs between them.
    held: String,
    widths: Vec<usize>,
}

impl<'a> TableWriter<'a> {
    /// A table that writes to `out`.
    pub fn new(out: impl Write + 'a) -> Self {
        Self { out: BufWriter::new(Box::new(out)), held: String::new(), widths: Vec::new() }
    }

    /// Adds a row. The headers are one too.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) -> Result<()> {
        for (index, cell) in cells.into_iter().enumerate() {
            self.add_cell(index, &cell.to_string());
        }
        self.held.push('\n');
        if self.held.len() > MAX_HELD_BYTES { self.flush() } else { Ok(()) }
    }

    /// Writes the rows so far. A drop does too, but cannot tell of an error.
    pub fn flush(&mut self) -> Result<()> {
        for line in std::mem::take(&mut self.held).lines() {
            let mut padding = 0;
            for (index, cell) in line.split('\t').enumerate() {
                self.out.write_all(" ".repeat(padding).as_bytes())?;
                self.out.write_all(cell.as_bytes())?;
                padding = self.widths.get(index).map_or(0, |width| width.saturating_sub(cell.width()));
            }
            self.out.write_all(b"\n")?;
        }
        Ok(self.out.flush()?)
    }

    /// Ends the table, so that the next has widths of its own.
    pub(super) fn end(&mut self) -> Result<()> {
        self.flush()?;
        self.widths.clear();
        Ok(())
    }

    fn add_cell(&mut self, index: usize, cell: &str) {
        let cell = match cell.split_once(['\n', '\r', '\x0c']) {
            Some((first_line, _)) => escaped(first_line) + "...",
            None => escaped(cell),
        };
        if index == self.widths.len() {
            self.widths.push(NARROWEST);
        }
        self.widths[index] = self.widths[index].max(cell.width() + GAP);
        self.held.extend([if index > 0 { "\t" } else { "" }, &cell]);
    }
}

/// Escape becomes `^[`, as in kubectl, and the other control characters follow suit.
pub(super) fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\0'..' ' | '\x7f' => escaped.extend(['^', char::from(c as u8 ^ 0x40)]),
            '\u{80}'..'\u{a0}' => escaped.extend(c.escape_unicode()),
            _ => escaped.push(c),
        }
    }
    escaped
}

impl Drop for TableWriter<'_> {
    fn drop(&mut self) {
        self.flush().ok();
    }
}

impl fmt::Debug for TableWriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableWriter").field("widths", &self.widths).finish_non_exhaustive()
    }
}
