//! No link between the project's Markdown pages is broken, nor any anchor.

use std::{
    collections::{BTreeMap, HashSet},
    env, fs,
    path::{Path, PathBuf},
};

use pulldown_cmark::{BrokenLink, Event, LinkType, Options, Parser, Tag, TagEnd};

#[derive(Default)]
struct Page {
    anchors: HashSet<String>,
    links: Vec<String>,
    /// The labels of `[links]` that have no definition.
    undefined: Vec<String>,
}

impl Page {
    fn parse(text: &str) -> Self {
        let (mut page, mut undefined, mut heading) = (Self::default(), Vec::new(), None::<String>);
        let on_undefined = |link: BrokenLink| {
            // Plain brackets are also punctuation.
            if link.link_type != LinkType::Shortcut || link.reference.starts_with('`') {
                undefined.push(link.reference.to_string());
            }
            None
        };
        for event in Parser::new_with_broken_link_callback(text, Options::ENABLE_TABLES, Some(on_undefined)) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::Text(text) | Event::Code(text) => {
                    heading.iter_mut().for_each(|heading| *heading += &text)
                }
                Event::End(TagEnd::Heading(_)) => page.add_heading(&heading.take().unwrap()),
                _ => {}
            }
        }
        Self { undefined, ..page }
    }

    /// Names the anchor as git hosts do.
    fn add_heading(&mut self, heading: &str) {
        let kept = heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        let first = kept.replace(' ', "-");
        let mut candidates =
            [first.clone()].into_iter().chain((1..).map(|number| format!("{first}-{number}")));
        let free = candidates.find(|anchor| !self.anchors.contains(anchor));
        self.anchors.extend(free);
    }
}

/// The Markdown files of a folder, and with `recurse` of all below it.
fn markdown_files(folder: &Path, recurse: bool) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() && recurse { markdown_files(&path, true) } else { vec![path] })
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .collect()
}

fn broken_links(files: &[PathBuf]) -> Vec<String> {
    let read = |path: &Path| Page::parse(&fs::read_to_string(path).unwrap());
    let mut anchors: BTreeMap<PathBuf, HashSet<String>> = BTreeMap::new();
    let mut broken = Vec::new();
    for file in files {
        let page = read(file);
        let local: HashSet<&String> = page.links.iter().filter(|link| !link.contains("://")).collect();
        let dead = local.into_iter().filter(|link| {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let Ok(target) = target.canonicalize() else { return true };
            !anchor.is_empty()
                && !anchors.entry(target).or_insert_with_key(|path| read(path).anchors).contains(anchor)
        });
        broken.extend(dead.chain(&page.undefined).map(|link| format!("{}: {link}", file.display())));
    }
    broken.sort();
    broken
}

#[test]
fn no_link_is_broken() {
    let root = Path::new(&env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("..").canonicalize().unwrap();
    let folders = [("", false), ("docs", true), ("examples", true), ("xtask", true)];
    let files = folders.map(|(folder, recurse)| markdown_files(&root.join(folder), recurse)).concat();
    assert!(files.contains(&root.join("docs/reference/classes/CoreV1Api.md")));
    let broken = broken_links(&files);
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_anchor_or_definition_is_found() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("links.md");
    let good = "[a](#the-x_y-rule) [b](links.md#the-x_y-rule-1) [c](https://example.com) [plain]";
    let bad = "[d](#gone) [e](gone.md) [`f`]";
    fs::write(&file, format!("# The `x_y` rule!\n# The `x_y` rule\n{good}\n{bad}")).unwrap();
    let expected = ["#gone", "`f`", "gone.md"].map(|link| format!("{}: {link}", file.display()));
    assert_eq!(broken_links(&[file]), expected);
}
