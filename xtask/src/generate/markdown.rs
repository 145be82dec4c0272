//! Takes a hand-written page apart into its sections and examples.

/// A `##` heading and what follows it.
pub struct Section<'a> {
    pub title: &'a str,
    pub body: &'a str,
}

pub fn sections(page: &str) -> impl Iterator<Item = Section<'_>> {
    page.split("\n## ").skip(1).map(|section| {
        let (title, body) = section.split_once('\n').unwrap_or((section, ""));
        Section { title, body }
    })
}

/// The text before the first example.
pub fn prose(text: &str) -> &str {
    text.split("```").next().unwrap_or_default().trim()
}

/// The code of each example in a language.
pub fn examples<'a>(text: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    text.split("```").skip(1).step_by(2).filter_map(move |block| {
        let (info, code) = block.split_once('\n')?;
        (info.split(',').next() == Some(language)).then_some(code.trim_end())
    })
}

pub fn prefixed(prefix: &str, code: &str) -> String {
    code.lines().map(|line| format!("{prefix}{line}").trim_end().to_owned() + "\n").collect()
}
