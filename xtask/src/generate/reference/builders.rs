//! `builders.md` and `options.md`: what all methods of one verb share.

use std::collections::BTreeMap;

use super::{FOLDER, links, table};
use crate::{
    catalogue::Builder::{self, *},
    generate::Output,
    options::{self, CallOption},
};

const PLAIN: &[Builder] =
    &[Get, Text, Read, List, Create, Replace, Patch, Delete, DeleteCollection, Proxy, Log];

/// The methods that send a request: their builders, the call, and what it gives.
#[rustfmt::skip]
const SENDERS: &[(&[Builder], &str, &str)] = &[
    (&[Get, Read, List, Create, Replace, Patch], "call()", "the reply, a `T`"),
    (&[Text, Proxy, Log], "call()", "the reply, a `String`"),
    (&[Delete, DeleteCollection], "call()", "`Deleted::Object(T)` or `Deleted::Status(V1Status)`, whichever the server sent"),
    (&[Exec, Attach], "call()", "an `Output` with `stdout`, `stderr` and `exit_code`, whatever the code"),
    (&[Exec, Attach], "spawn()", "a `Child`, whose streams are open while the process runs"),
    (&[PortForward], "call()", "a `PortStream`: one connection, `Read + Write`"),
    (&[PortForward], "listen(address)", "a `PortListener`, which forwards a local port until it is dropped"),
    (&[Read, Delete], "call_optional()", "the same in an `Option`: `None` if there is no such object"),
    (&[Read], "wait_until(timeout, test)", "the object, once it passes the test"),
    (&[Read], "wait_deleted(timeout)", "nothing, once the object is gone"),
    (&[List], "iter()", "each item, through all pages"),
    (&[List], "watch()", "each `WatchEvent`, reconnecting as needed"),
    (&[List], "metadata_only()", "the same builder, over `PartialObjectMetadata`"),
    (&[Log], "follow()", "each line, as it is written"),
    (PLAIN, "call_as::<U>()", "the reply as any serde type, such as `Value`"),
    (PLAIN, "call_with_http_info()", "a `Response` with `data`, `status` and `headers`"),
    (PLAIN, "call_raw()", "the reply's bytes, as an `io::Read`"),
];

const BUILDERS: &str = "# Builders

[Reference](README.md) · [Options](options.md)

A method returns a builder from `kubernetes::request`, which sends nothing until one of the calls below. Each
gives a `Result`, or an iterator of them. `T` is the type that the method's signature names.
";

const OPTIONS: &str = "# Options

[Reference](README.md) · [Builders](builders.md)

Each of Python's keyword arguments is a method of the builder, under the same name; `_continue` is `continue_`.
A server ignores a query parameter that is newer than it.
";

pub fn generate(output: &mut Output) {
    output.add(format!("{FOLDER}/builders.md"), &builders_page());
    output.add(format!("{FOLDER}/options.md"), &options_page());
}

fn builders_page() -> String {
    let mut text = String::from(BUILDERS);
    for builder in Builder::ALL {
        let senders = SENDERS.iter().filter(|(builders, ..)| builders.contains(&builder));
        let senders = table("Call | Gives", senders.map(|(_, call, gives)| format!("`.{call}` | {gives}")));
        let options = options::of(builder).map(|option| {
            let (name, legacy) = (option.name(), if option.legacy.is_some() { " Legacy." } else { "" });
            format!("[`{name}`](options.md#{name}) | {} | {}{legacy}", parameter(option), option.explanation)
        });
        text +=
            &format!("\n## {}\n\n{senders}\n{}", builder.name(), table("Option | Type | Meaning", options));
    }
    text
}

fn options_page() -> String {
    let mut by_name: BTreeMap<String, String> = BTreeMap::new();
    for option in options::all() {
        let name = option.name();
        let builders: Vec<String> =
            option.builders.iter().map(|builder| links::builder(*builder, "")).collect();
        let builders =
            if option.builders == Builder::ALL { "every builder".into() } else { builders.join(", ") };
        let note =
            option.legacy.map(|note| format!("\n\n**Deprecated:** {note}. Needs the feature `legacy`."));
        *by_name.entry(name.clone()).or_default() += &format!(
            "\n`.{name}({})`, on {builders}.\n{}{}\n",
            option.parameter(),
            option.explanation,
            note.unwrap_or_default()
        );
    }
    by_name.iter().fold(OPTIONS.into(), |page, (name, text)| format!("{page}\n## {name}\n{text}"))
}

/// An option's type, as a table's cell.
pub fn parameter(option: &CallOption) -> String {
    match option.parameter() {
        "" => "none".into(),
        parameter => format!("`{parameter}`"),
    }
}
