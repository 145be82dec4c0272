//! `tests/cluster/tests/recipes/generated/`: the examples that need a real server, as functions for a test.

use anyhow::{Context, Result};
use heck::ToSnakeCase;

use super::{
    MethodNotes, Output,
    markdown::{self, Section},
};

pub fn generate(page: &str, notes: &MethodNotes, output: &mut Output) -> Result<()> {
    let mut text = String::from("use super::*;\n");
    for Section { title, body } in markdown::sections(page) {
        let code =
            markdown::examples(body, "rust").next().with_context(|| format!("{title} has no example"))?;
        let classes = [("v1", "CoreV1Api"), ("apps", "AppsV1Api")].into_iter();
        let used = classes.filter(|(name, _)| code.contains(&format!("{name}.")));
        text += &function(&title.replace('\'', "").to_snake_case(), used, code);
    }
    for ((class, name), note) in &notes.0 {
        text += &function(name, [("api", class.as_str())].into_iter(), &note.rust);
    }
    output.add("tests/cluster/tests/recipes/generated/mod.rs", &text);
    Ok(())
}

fn function<'a>(name: &str, classes: impl Iterator<Item = (&'a str, &'a str)>, code: &str) -> String {
    let set_up: String =
        classes.map(|(name, class)| format!("let {name} = {class}::new(&client);\n")).collect();
    let body = markdown::prefixed("    ", &format!("{set_up}{code}\nOk(())"));
    format!("\npub fn {name}(client: ApiClient) -> Result<()> {{\n{body}}}\n")
}
