//! `src/guide/`: the pages of `docs/` as rustdoc takes them.
//!
//! A page in `docs/` is plain Markdown. Here its links become rustdoc's, and its examples get the hidden lines
//! that make them doctests.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::{Output, layout, markdown};

/// What an example may use without declaring it.
const SET_UP: &str = r#"let fake = kubernetes::testing::FakeCluster::start()?;
fake.add_manifests("tests/cases/docs.yaml")?;
fake.react("get", "pods/log", |_| kubernetes::testing::Reaction::log("done\n"));
fake.react("create", "pods/exec", |_| kubernetes::testing::Reaction::exec("4\n", "", 0));
let client = fake.client();
let v1 = kubernetes::client::CoreV1Api::new(&client);
let apps = kubernetes::client::AppsV1Api::new(&client);"#;

/// The page whose first example is the set-up of the others.
pub const RECIPES: &str = "recipes";

const INDEX: &str = "//! The manual: a page for each topic. Start with [`calls`], or with [`porting`] if you know the Python client.
//!
//! In the examples, `client` is an [`ApiClient`](crate::client::ApiClient), `v1` is `CoreV1Api::new(&client)` and
//! `apps` is `AppsV1Api::new(&client)`. These modules hold no code.
";

/// The pages of `docs/` by name.
pub fn pages(root: &Path) -> Result<BTreeMap<String, String>> {
    let mut pages = BTreeMap::new();
    for file in fs::read_dir(root.join("docs"))? {
        let file = file?;
        if let Some(name) = file.file_name().to_string_lossy().strip_suffix(".md") {
            pages.insert(name.into(), fs::read_to_string(file.path())?);
        }
    }
    Ok(pages)
}

pub fn generate(root: &Path, pages: &BTreeMap<String, String>, output: &mut Output) -> Result<()> {
    let readme = fs::read_to_string(root.join("README.md"))?;
    let mut index = String::from(INDEX);
    for (name, page) in pages {
        let (_title, body) = page.split_once('\n').unwrap_or_default();
        let own_set_up = markdown::examples(body, "rust").next().filter(|_| name == RECIPES);
        let text = convert(body, own_set_up.unwrap_or(SET_UP)).with_context(|| format!("docs/{name}.md"))?;
        output.add(format!("src/guide/{name}.md"), &text);
        let summary =
            summary(&readme, name).with_context(|| format!("the README does not list docs/{name}.md"))?;
        index += &format!("\n{}///\n", layout::doc_comment(0, &summary));
        index += &format!("#[doc = include_str!(\"{name}.md\")]\npub mod {} {{}}\n", module(name));
    }
    output.add("src/guide/mod.rs", &index);
    Ok(())
}

/// The page's name and topic, from the README's table.
fn summary(readme: &str, page: &str) -> Option<String> {
    let link = format!("](docs/{page}.md) | ");
    let (name, topic) = readme.lines().find_map(|row| row.strip_prefix("| [")?.split_once(&link))?;
    Some(format!("{name}: {}.", topic.trim_end_matches(" |")))
}

fn module(page: &str) -> String {
    page.replace('-', "_")
}

fn convert(page: &str, set_up: &str) -> Result<String> {
    let (mut text, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new_ext(page, Options::ENABLE_TABLES).into_offset_iter() {
        let source = &page[range.clone()];
        let (replacement, end) = match event {
            // The title is left out, so the headings move up.
            Event::Start(Tag::Heading { .. }) => (String::new(), range.start + 1),
            Event::Start(Tag::Link { dest_url, .. }) => (link(source, &dest_url), range.end),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if info.starts_with("rust") => {
                (doctest(source, &info, set_up)?, range.end)
            }
            _ => continue,
        };
        text = text + &page[copied..range.start] + &replacement;
        copied = end;
    }
    Ok(text + &page[copied..])
}

fn link(source: &str, target: &str) -> String {
    let Some(label) = source.strip_suffix(&format!("]({target})")).map(|label| &label[1..]) else {
        return source.into();
    };
    let (path, anchor) = target.split_at(target.find('#').unwrap_or(target.len()));
    match path.strip_suffix(".md").filter(|name| !name.contains('/')) {
        _ if path.is_empty() || path.contains("://") => source.into(),
        Some(name) => format!("[{label}](crate::guide::{}{anchor})", module(name)),
        None if path.starts_with("reference/") => format!("[{label}](crate::client)"),
        // Rustdoc has no page for the repository's other files.
        None => match path.trim_start_matches("../") {
            path if label.contains(path) => label.into(),
            path => format!("{label} (`{path}` in the repository)"),
        },
    }
}

fn doctest(source: &str, info: &str, set_up: &str) -> Result<String> {
    let code = markdown::examples(source, "rust").next().unwrap_or_default();
    let hidden = code.lines().find(|line| line.trim_start().starts_with("# "));
    ensure!(hidden.is_none(), "only rustdoc would hide this line: {}", hidden.unwrap_or_default());
    if code.contains("fn main(") {
        return Ok(source.into());
    }
    let set_up = if code == set_up { String::new() } else { markdown::prefixed("# ", set_up) };
    Ok(format!("```{info}\n{set_up}{code}\n# Ok::<(), kubernetes::Error>(())\n```"))
}

#[test]
fn a_page_gets_rustdocs_links_and_hidden_lines() -> Result<()> {
    let page = "## A\n\n[b](c-d.md#e), [f](#a), [g](../examples/h.rs), `[i](j.md)`\n\n```rust\nk()?;\n```\n";
    let expected = "# A\n\n[b](crate::guide::c_d#e), [f](#a), g (`examples/h.rs` in the repository), `[i](j.md)`\n\n\
                    ```rust\n# set_up();\nk()?;\n# Ok::<(), kubernetes::Error>(())\n```\n";
    assert_eq!(convert(page, "set_up();")?, expected);
    assert!(convert("```rust\n# let shown = 1;\n```", "").is_err());
    Ok(())
}
