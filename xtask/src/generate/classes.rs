//! `src/api/`: a file for each API class, in which a method only names its path and types.

use std::collections::{BTreeMap, BTreeSet};

use super::{MethodNotes, Output, layout, lifecycle, method_notes::MethodNote, package_and_name, rust_type};
use crate::{
    catalogue::{Builder, Catalogue, Method, Type},
    naming,
};

const INDEX: &str = "//! The API classes. Each method returns a builder from [`request`](crate::request).

#![allow(deprecated)]

use crate::{api_client::ApiClient, model::*, request::*};
use serde::Serialize;
use serde_json::Value;

";

pub fn generate(catalogue: &Catalogue, notes: &MethodNotes, output: &mut Output) {
    let mut index = String::from(INDEX);
    for (class, methods) in &catalogue.classes {
        let file = naming::class_file(class);
        let is_legacy = lifecycle::class_span(methods).is_legacy();
        let gate = if is_legacy { format!("{}\n", lifecycle::LEGACY) } else { String::new() };
        index += &format!("{gate}mod {file};\n{gate}pub use {file}::{class};\n");
        output.add(format!("src/api/{file}.rs"), &class_file(catalogue, notes, class, methods, is_legacy));
    }
    output.add("src/api/mod.rs", &index);
}

/// One sentence on what a class covers.
pub fn class_summary(catalogue: &Catalogue, class: &str) -> String {
    let methods = &catalogue.classes[class];
    if class == "CustomObjectsApi" {
        return "Objects of any group, version and plural, as JSON values.".into();
    }
    let root = methods.values().map(|method| method.path.trim_end_matches('/')).min_by_key(|path| path.len());
    let root = root.unwrap_or_default();
    let last = lifecycle::class_span(methods).last;
    let kinds: BTreeSet<&str> = (methods.values())
        .filter(|method| method.span.last == last && !method.path.contains("{name}"))
        .filter(|method| matches!(method.builder, Builder::List | Builder::Create))
        .filter_map(|method| kind_of(catalogue, method))
        .collect();
    match root.strip_prefix("/apis/").or(root.strip_prefix("/api/")) {
        Some(version) if !kinds.is_empty() => {
            format!("The kinds of `{version}`: {}.", Vec::from_iter(kinds).join(", "))
        }
        Some(group) if !group.contains('/') => format!("Finds the versions of the group `{group}`."),
        _ => format!("The calls under `{root}`."),
    }
}

/// The class that creates or lists a kind.
pub fn class_of<'a>(catalogue: &'a Catalogue, definition: &str) -> Option<&'a str> {
    let handles = |method: &Method| {
        let listed = method.reply.as_ref().and_then(Type::model).filter(|_| method.builder == Builder::List);
        let created =
            method.body.as_ref().and_then(Type::model).filter(|_| method.builder == Builder::Create);
        // A current model must not point to a class that the default build lacks.
        let is_built = !method.span.is_legacy() || catalogue.models[definition].span.is_legacy();
        created.or_else(|| catalogue.item_of(listed?)) == Some(definition) && is_built
    };
    catalogue.models[definition].kind.as_ref()?;
    catalogue
        .classes
        .iter()
        .find(|(_, methods)| methods.values().any(handles))
        .map(|(class, _)| class.as_str())
}

/// The kind that a method sends, returns or lists.
pub fn kind_of<'a>(catalogue: &'a Catalogue, method: &'a Method) -> Option<&'a str> {
    let definition = method.body.as_ref().or(method.reply.as_ref()).and_then(Type::model)?;
    Some(package_and_name(catalogue.item_of(definition).unwrap_or(definition)).1)
}

fn class_file(
    catalogue: &Catalogue,
    notes: &MethodNotes,
    class: &str,
    methods: &BTreeMap<String, Method>,
    is_legacy: bool,
) -> String {
    let mut text = String::from("use super::*;\n\napi_class! {\n");
    text += &layout::doc_comment(4, &class_summary(catalogue, class));
    text += &lifecycle::feature_doc(is_legacy);
    if let Some(note) = lifecycle::class_note(catalogue, class) {
        text += &format!("    #[deprecated = {note:?}]\n");
    }
    text += &format!("    {class}\n}}\n\nimpl {class} {{");
    for (name, method) in methods {
        text += "\n";
        text += &layout::doc_comment(4, &documentation(catalogue, class, notes.get(class, name), method));
        if method.span.is_legacy() && !is_legacy {
            text += &format!("{}    {}\n", lifecycle::feature_doc(true), lifecycle::LEGACY);
        }
        if let Some(note) = lifecycle::method_note(catalogue, class, name) {
            text += &format!("    #[deprecated = {note:?}]\n");
        }
        let (open, parameters, close) = signature_parts(catalogue, name, method);
        text += "    #[inline]\n";
        text += &layout::list(4, &format!("pub {open}"), &parameters, &format!("{close} {{"));
        text += &format!("{}    }}\n", body(method));
    }
    text + "}\n"
}

fn documentation(catalogue: &Catalogue, class: &str, note: Option<&MethodNote>, method: &Method) -> String {
    let mut text = purpose(catalogue, note, method);
    text += &format!("\n\n`{} {}`. Options are on [`{}`].", method.verb, method.path, method.builder.name());
    if let Some(MethodNote { rust, .. }) = note {
        text += &format!(
            "\n\n```no_run\n# use kubernetes::{{client::*, json}};\n\
             # fn example(client: ApiClient) -> kubernetes::Result<()> {{\n\
             let api = {class}::new(&client);\n{rust}\n# Ok(()) }}\n```"
        );
    }
    text
}

/// What a method is for, in one or more paragraphs.
pub fn purpose(catalogue: &Catalogue, note: Option<&MethodNote>, method: &Method) -> String {
    let detail = match (method.subresource(), method.builder) {
        (Some("status"), Builder::Read) => " The reply is the whole object.",
        (Some("status"), _) => " The body has the whole object's shape, but changes to `spec` are ignored.",
        (Some("scale"), Builder::Read) => " It has the wanted and the current count of replicas.",
        (Some("scale"), _) => " This sets the count of replicas, as `kubectl scale` does.",
        _ => "",
    };
    note.map_or_else(|| method_summary(catalogue, method) + detail, |note| note.purpose.clone())
}

/// The method's parameters after `&self`, as name and type.
pub fn parameters(catalogue: &Catalogue, method: &Method) -> Vec<(String, String)> {
    let body = match (&method.body, method.builder) {
        (Some(ty @ Type::Model(_)), _) => Some(format!("impl Body<{}>", rust_type(catalogue, ty))),
        (Some(_), _) | (None, Builder::Patch) => Some("impl Serialize".into()),
        (None, _) => None,
    };
    let arguments = method.arguments.iter().map(|argument| (argument.clone(), "&str".into()));
    arguments.chain(body.map(|ty| ("body".into(), ty))).collect()
}

pub fn signature(catalogue: &Catalogue, name: &str, method: &Method) -> String {
    let (open, parameters, close) = signature_parts(catalogue, name, method);
    format!("{open}{}{close}", parameters.join(", "))
}

/// The parameters, and what stands before and after them.
fn signature_parts(catalogue: &Catalogue, name: &str, method: &Method) -> (String, Vec<String>, String) {
    let parameters = parameters(catalogue, method).into_iter().map(|(name, ty)| format!("{name}: {ty}"));
    let reply = method.reply.as_ref().map(|ty| format!("<{}>", rust_type(catalogue, ty)));
    let close = format!(") -> {}{}", method.builder.name(), reply.unwrap_or_default());
    (format!("fn {name}("), ["&self".into()].into_iter().chain(parameters).collect(), close)
}

fn body(method: &Method) -> String {
    let in_path_order =
        method.path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let arguments = in_path_order.collect::<Vec<_>>().join(", ");
    let call = format!("Call::new(&self.client, {:?}, template, &[{arguments}])", method.verb);
    let arguments = match method.builder {
        Builder::Patch if method.reply == Some(Type::Json) => {
            vec![call + ".json(&body)", "PatchType::Merge".into()]
        }
        Builder::Patch => vec![call + ".json(&body)", "PatchType::Strategic".into()],
        Builder::Create | Builder::Replace => vec![call + ".json(&body)"],
        _ => vec![call],
    };
    layout::fill(8, &["let template =".into(), format!("{:?};", method.path)])
        + &layout::list(8, &format!("{}::new(", method.builder.name()), &arguments, ")")
}

/// One sentence on what a method does.
fn method_summary(catalogue: &Catalogue, method: &Method) -> String {
    let kind = kind_of(catalogue, method).map_or("custom".into(), |kind| format!("`{kind}`"));
    let scope = if method.path.contains("{namespace}") { "in a namespace" } else { "across the cluster" };
    let subject = match method.path.split_once("{name}/") {
        Some((collection, part)) => {
            let path = format!("{collection}{{name}}");
            let read = catalogue.methods().find(|other| other.builder == Builder::Read && other.path == path);
            let owner = read.and_then(|read| kind_of(catalogue, read));
            let owner = match owner {
                Some(kind) => format!("`{kind}` object"),
                None if path.contains("{plural}") => "custom object".into(),
                None => "object".into(),
            };
            format!("the `{part}` subresource of one {owner}")
        }
        None => format!("one {kind} object"),
    };
    match method.builder {
        Builder::Get => format!("Reads the server's {kind}."),
        Builder::Text => format!("Reads `{}` as text.", method.path),
        Builder::Read => format!("Reads {subject}."),
        Builder::List => format!("Lists or watches the {kind} objects {scope}."),
        Builder::Create if method.path.contains("{name}") => format!("Posts to {subject}."),
        Builder::Create => format!("Creates {subject}."),
        Builder::Replace => format!("Replaces {subject}."),
        Builder::Patch => format!("Patches {subject}."),
        Builder::Delete => format!("Deletes {subject}."),
        Builder::DeleteCollection => format!("Deletes the {kind} objects {scope}: all, or those selected."),
        Builder::Proxy => {
            let target =
                ["pod", "service", "node"].into_iter().find(|t| method.path.contains(&format!("/{t}s/")));
            format!("Has the API server pass this `{}` on to a {}.", method.verb, target.unwrap_or("target"))
        }
        Builder::Log => "Reads or follows a container's log.".into(),
        Builder::Exec => "Runs a command in a container.".into(),
        Builder::Attach => "Attaches to a container's main process.".into(),
        Builder::PortForward => "Connects to a port of a pod.".into(),
    }
}
