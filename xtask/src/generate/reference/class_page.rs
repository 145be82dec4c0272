//! `classes/`: a page for each API class, and a module that holds the page's Rust examples.

use std::collections::BTreeSet;

use super::{
    FOLDER, builders, deprecation,
    example::Example,
    links::{self, Links},
    table,
};
use crate::{
    catalogue::{Builder, Catalogue, Method, Type},
    generate::{MethodNotes, Output, classes, layout, lifecycle, markdown},
    naming,
    options::{self, CallOption},
};

const EXAMPLES: &str = "tests/reference/src/generated";
const IMPORTS: &str = "use kubernetes::{client::*, config, json};";

pub fn generate(catalogue: &Catalogue, notes: &MethodNotes, output: &mut Output) {
    let mut index = format!("{IMPORTS}\n\n");
    for (class, methods) in &catalogue.classes {
        let page = Page { catalogue, notes, class, links: Links { catalogue, folder: "../models/" } };
        output.add(format!("{FOLDER}/classes/{class}.md"), &page.markdown());
        let file = naming::class_file(class);
        output.add(format!("{EXAMPLES}/{file}.rs"), &page.module());
        index += &format!("{}mod {file};\n", gate(lifecycle::class_span(methods).is_legacy()));
    }
    output.add(format!("{EXAMPLES}/mod.rs"), &index);
}

fn gate(is_legacy: bool) -> String {
    if is_legacy { format!("{}\n", lifecycle::LEGACY) } else { String::new() }
}

struct Page<'a> {
    catalogue: &'a Catalogue,
    notes: &'a MethodNotes,
    class: &'a str,
    links: Links<'a>,
}

impl Page<'_> {
    fn set_up(&self) -> String {
        format!(
            "let client = ApiClient::new(config::load_config()?)?;\nlet api = {}::new(&client);",
            self.class
        )
    }

    fn example(&self, name: &str) -> Example {
        match self.notes.get(self.class, name) {
            Some(note) => Example { python: note.python.clone(), rust: note.rust.clone() },
            None => Example::of(self.catalogue, self.class, name),
        }
    }

    fn module(&self) -> String {
        let Self { catalogue, class, .. } = *self;
        let indented = |code: &str| markdown::prefixed("    ", code);
        let mut text = format!("use super::*;\n\nfn set_up() -> kubernetes::Result<{class}> {{\n");
        text += &format!("{}    Ok(api)\n}}\n", indented(&self.set_up()));
        for (name, method) in &catalogue.classes[class] {
            text += &format!("\n{}", gate(method.span.is_legacy()));
            text += &layout::list(
                0,
                &format!("fn {name}("),
                &[format!("api: {class}")],
                ") -> kubernetes::Result<()> {",
            );
            text += &format!("{}    Ok(())\n}}\n", indented(&self.example(name).rust));
        }
        text
    }

    fn markdown(&self) -> String {
        let Self { catalogue, class, .. } = *self;
        let methods = &catalogue.classes[class];
        let mut text = format!("# {class}\n\n[Reference](../README.md) · [All methods](../methods.md)\n\n");
        text += &format!("{}\n\n", classes::class_summary(catalogue, class));
        text += &deprecation(lifecycle::class_note(catalogue, class), lifecycle::class_span(methods));
        let has_streams = methods.values().any(|method| method.builder == Builder::Exec);
        let streams = if has_streams { "from kubernetes.stream import portforward, stream\n" } else { "" };
        text += &format!(
            "The examples start from:\n\n```python\nfrom kubernetes import client, config\n{streams}\n\
             config.load_kube_config()\napi = client.{class}()\n```\n```rust\n{IMPORTS}\n\n{}\n```\n\n",
            self.set_up()
        );
        let rows = methods.iter().map(|(name, method)| {
            let mark = if method.span.is_legacy() { " (legacy)" } else { "" };
            format!("[{name}](#{name}){mark} | `{} {}`", method.verb, method.path)
        });
        text += &table("Method | HTTP request", rows);
        for (name, method) in methods {
            text += &self.section(name, method);
        }
        let used: BTreeSet<String> = methods.values().flat_map(options_of).map(CallOption::name).collect();
        used.iter().fold(text + "\n", |text, name| text + &format!("[`.{name}`]: ../options.md#{name}\n"))
    }

    fn section(&self, name: &str, method: &Method) -> String {
        let Self { catalogue, class, .. } = *self;
        let Example { python, rust } = self.example(name);
        let mut text =
            format!("\n## {name}\n\n{}", classes::purpose(catalogue, self.notes.get(class, name), method));
        text += &format!(" `{} {}`\n\n", method.verb, method.path);
        text += &deprecation(lifecycle::method_note(catalogue, class, name), method.span);
        text += &format!("```rust\n{}\n```\n\n", classes::signature(catalogue, name, method));
        let arguments = classes::parameters(catalogue, method).into_iter();
        let arguments = arguments.map(|(name, ty)| self.argument(method, &name, &ty));
        let options = options_of(method).map(|option| self.option(option));
        text += &table("Argument or option | Type | Notes", arguments.chain(options));
        text += &format!("\nReturns the builder {}.", links::builder(method.builder, "../"));
        text += &format!(" Its `.call()` gives {}.\n\n", self.reply(method));
        text + &format!("```python\n{python}\n```\n```rust\n{rust}\n```\n")
    }

    fn argument(&self, method: &Method, name: &str, ty: &str) -> String {
        let meaning = match (name, &method.body) {
            ("body", Some(Type::Model(model))) => {
                let model = self.links.model(model);
                return format!("`body` | impl Body\\<{model}> | the model or a `Value`, owned or borrowed");
            }
            ("body", _) if method.builder == Builder::Patch => "an object to merge, or a JSON Patch array",
            ("body", _) => "the whole object",
            ("name", _) => "the object's name",
            ("namespace", _) => "the namespace",
            ("group", _) => "the API group",
            ("version", _) => "the group's version",
            ("plural" | "resource_plural", _) => "the kind's plural, in lower case",
            ("path" | "logpath", _) => "the path to request",
            _ => "required",
        };
        format!("`{name}` | `{ty}` | {meaning}")
    }

    fn option(&self, option: &CallOption) -> String {
        let ty = match option.parameter() {
            "impl Body<V1DeleteOptions>" => {
                format!("impl Body\\<{}>", self.links.model("meta.v1.DeleteOptions"))
            }
            _ => builders::parameter(option),
        };
        let note = match option.wire {
            "command" | "ports" => "required",
            "watch" | "follow" => "in place of `.call()`",
            _ if option.legacy.is_some() => "optional, legacy",
            _ => "optional",
        };
        format!("[`.{}`] | {ty} | {note}", option.name())
    }

    fn reply(&self, method: &Method) -> String {
        match (method.builder, method.reply.as_ref().map(|ty| self.links.ty(ty))) {
            (Builder::Delete | Builder::DeleteCollection, Some(reply)) => {
                format!("a `Deleted`: the {reply} or a {}", self.links.model("meta.v1.Status"))
            }
            (_, Some(reply)) => format!("the {reply}"),
            (Builder::Exec | Builder::Attach, _) => "an `Output`".into(),
            (Builder::PortForward, _) => "a `PortStream`".into(),
            _ => "a `String`".into(),
        }
    }
}

/// A method's options. The legacy ones are listed only where the method itself is legacy.
fn options_of(method: &Method) -> impl Iterator<Item = &'static CallOption> {
    options::of(method.builder).filter(|option| option.legacy.is_none() || method.span.is_legacy())
}
