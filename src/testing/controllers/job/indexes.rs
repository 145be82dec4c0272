//! The `completedIndexes` of a Job, as in `1,3-5`.

use std::fmt;

/// The first and last index of each run. Sorted, with a gap between any two runs.
pub struct Indexes(Vec<(i64, i64)>);

impl Indexes {
    /// Leaves out what it cannot read.
    pub fn parse(text: &str) -> Self {
        let run = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            Some((first.parse::<u32>().ok()?.into(), last.parse::<u32>().ok()?.into()))
        };
        let mut indexes =
            Self(text.split(',').filter_map(run).filter(|(first, last)| first <= last).collect());
        indexes.merge();
        indexes
    }

    /// False if it was there already.
    pub fn insert(&mut self, index: i64) -> bool {
        let is_new = !self.0.iter().any(|(first, last)| (*first..=*last).contains(&index));
        self.0.push((index, index));
        self.merge();
        is_new
    }

    /// All the others, from zero up.
    pub fn missing(&self) -> impl Iterator<Item = i64> {
        let starts = [0].into_iter().chain(self.0.iter().map(|(_, last)| last.saturating_add(1)));
        let ends = self.0.iter().map(|(first, _)| *first).chain([i64::MAX]);
        starts.zip(ends).flat_map(|(start, end)| start..end)
    }

    fn merge(&mut self) {
        self.0.sort_unstable();
        self.0.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
    }
}

impl fmt::Display for Indexes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let runs = self.0.iter().map(|(first, last)| match last.abs_diff(*first) {
            0 => first.to_string(),
            1 => format!("{first},{last}"),
            _ => format!("{first}-{last}"),
        });
        f.write_str(&runs.collect::<Vec<_>>().join(","))
    }
}
