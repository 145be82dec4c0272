//! `Warning` headers.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    sync::Mutex,
};

use super::Headers;
use crate::{config::Configuration, sync::lock};

/// Past this many distinct warnings the set of those printed is cleared.
const REMEMBERED: usize = 4096;

pub(super) fn report(headers: &Headers, configuration: &Configuration) {
    for text in headers.get_all("warning").flat_map(parse) {
        emit(text, configuration);
    }
}

pub(super) fn emit(text: String, configuration: &Configuration) {
    match &configuration.warning_handler {
        Some(handler) => handler(&text),
        None => print_once(text),
    }
}

fn print_once(text: String) {
    static PRINTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let line = format!("Warning: {text}\n");
    let is_new = {
        let mut printed = lock(&PRINTED);
        if printed.len() > REMEMBERED {
            printed.clear();
        }
        printed.insert(text)
    };
    if is_new {
        io::stderr().write_all(line.as_bytes()).ok();
    }
}

/// The texts in `299 agent "text" "date", ...`. Other codes come from caches, not from Kubernetes.
fn parse(header: &str) -> Vec<String> {
    let mut texts = Vec::new();
    let mut characters = header.chars();
    loop {
        let before: String = characters.by_ref().take_while(|c| *c != '"').collect();
        let mut text = String::new();
        loop {
            match characters.next() {
                Some('"') => break,
                Some('\\') => text.extend(characters.next()),
                Some(c) => text.push(c),
                None => return texts,
            }
        }
        if before.trim_start_matches([',', ' ']).starts_with("299 ") && !text.is_empty() {
            texts.push(text.replace(char::is_control, " "));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_texts_of_code_299_are_taken() {
        let header = r#"299 - "a, \"b\" \\" "Mon, 1 Jan", 110 cache "stale",299 x:1 "é", 299 - "cut"#;
        assert_eq!(parse(header), [r#"a, "b" \"#, "é"]);
    }

    #[test]
    fn any_text_survives_quoting() {
        let mut random = fastrand::Rng::with_seed(299);
        for _ in 0..2000 {
            let letters = (0..random.usize(1..12)).map(|_| random.choice(['"', '\\', ',', ' ', '2', 'é']));
            let text: String = letters.flatten().collect();
            parse(&text);
            assert_eq!(parse(&format!("299 - {text:?}, 299 - {text:?}")), [text.as_str(); 2]);
        }
    }
}
