//! The catalogue as text: a fact a line, words apart by spaces, `-` for none.
//!
//! A span that reaches the newest release is left open (`1.33..`), so an import changes only the lines of
//! what it adds or removes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::{Builder, Catalogue, Field, Kind, Method, Model, Span, Type};

const HEADER: &str = "# Written by `cargo xtask import`. Do not edit.\n";

const SCALARS: [(&str, Type); 12] = [
    ("string", Type::String),
    ("int32", Type::Int32),
    ("int64", Type::Int64),
    ("double", Type::Double),
    ("bool", Type::Bool),
    ("time", Type::Time),
    ("micro-time", Type::MicroTime),
    ("quantity", Type::Quantity),
    ("int-or-string", Type::IntOrString),
    ("bytes", Type::Bytes),
    ("json", Type::Json),
    ("raw-json", Type::RawJson),
];

pub fn releases(catalogue: &Catalogue) -> String {
    let lines = catalogue.releases.iter().map(|release| format!("release {release}\n"));
    HEADER.to_owned() + &lines.collect::<String>()
}

pub fn models(catalogue: &Catalogue) -> String {
    let mut text =
        format!("{HEADER}# field WIRE-NAME RELEASES TYPE PROTOBUF-NUMBER [PATCH-STRATEGY MERGE-KEY]\n");
    for (definition, model) in &catalogue.models {
        text += &format!("\nmodel {definition} {}\n", write_span(catalogue, model.span));
        for (name, span) in &model.names {
            text += &format!("  name {name} {}\n", write_span(catalogue, *span));
        }
        if let Some(Kind { api_version, kind }) = &model.kind {
            text += &format!("  kind {api_version} {kind}\n");
        }
        if model.is_atomic {
            text += "  atomic\n";
        }
        for (wire, field) in &model.fields {
            let (span, ty) = (write_span(catalogue, field.span), write_type(&field.ty));
            let number = or_dash(field.protobuf.as_ref().map(ToString::to_string));
            text += &format!("  field {wire} {span} {ty} {number}");
            if let Some(strategy) = &field.patch_strategy {
                text += &format!(" {strategy} {}", or_dash(field.merge_key.clone()));
            }
            text += "\n";
            if field.is_required {
                text += &format!("  required {wire}\n");
            }
            if let Some(topology) = &field.topology {
                text += &format!("  topology {wire} {topology}\n");
            }
        }
    }
    text
}

pub fn methods(catalogue: &Catalogue) -> String {
    let mut text = format!("{HEADER}# method NAME RELEASES BUILDER VERB PATH ARGUMENTS BODY REPLY\n");
    for (class, methods) in &catalogue.classes {
        text += &format!("\nclass {class}\n");
        for (name, method) in methods {
            let words = [
                write_span(catalogue, method.span),
                method.builder.name(),
                method.verb.clone(),
                method.path.clone(),
                or_dash((!method.arguments.is_empty()).then(|| method.arguments.join(","))),
                or_dash(method.body.as_ref().map(write_type)),
                or_dash(method.reply.as_ref().map(write_type)),
            ];
            text += &format!("  method {name} {}\n", words.join(" "));
        }
    }
    text
}

/// Adds the facts in `text`. The releases must have been read first.
pub fn parse(text: &str, catalogue: &mut Catalogue) -> Result<()> {
    let mut owner = String::new();
    for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.starts_with('#')) {
        let words: Vec<&str> = line.split_whitespace().collect();
        parse_line(&words, &mut owner, catalogue).with_context(|| format!("line {}", index + 1))?;
    }
    Ok(())
}

/// `owner` is the model or class that the indented lines belong to.
fn parse_line(words: &[&str], owner: &mut String, catalogue: &mut Catalogue) -> Result<()> {
    match *words {
        [] => {}
        ["release", release] => catalogue.releases.push(release.parse()?),
        ["model", definition, span] => {
            let span = parse_span(catalogue, span)?;
            let model =
                Model { span, names: BTreeMap::new(), kind: None, is_atomic: false, fields: BTreeMap::new() };
            catalogue.models.insert(definition.into(), model);
            *owner = definition.into();
        }
        ["name", name, span] => {
            let span = parse_span(catalogue, span)?;
            model(catalogue, owner)?.names.insert(name.into(), span);
        }
        ["kind", api_version, kind] => {
            model(catalogue, owner)?.kind = Some(Kind { api_version: api_version.into(), kind: kind.into() });
        }
        ["field", wire, span, ty, number, ref patch @ ..] => {
            let word = |index: usize| patch.get(index).copied().and_then(unless_dash).map(String::from);
            let span = parse_span(catalogue, span)?;
            let protobuf = unless_dash(number).map(str::parse).transpose()?;
            let field = Field {
                ty: parse_type(ty),
                span,
                protobuf,
                patch_strategy: word(0),
                merge_key: word(1),
                is_required: false,
                topology: None,
            };
            model(catalogue, owner)?.fields.insert(wire.into(), field);
        }
        ["atomic"] => model(catalogue, owner)?.is_atomic = true,
        ["required", wire] => field(catalogue, owner, wire)?.is_required = true,
        ["topology", wire, topology] => field(catalogue, owner, wire)?.topology = Some(topology.into()),
        ["class", class] => *owner = class.into(),
        ["method", name, span, builder, verb, path, arguments, body, reply] => {
            let method = Method {
                span: parse_span(catalogue, span)?,
                builder: Builder::ALL.into_iter().find(|b| b.name() == builder).context("unknown builder")?,
                verb: verb.into(),
                path: path.into(),
                arguments: arguments.split(',').filter_map(unless_dash).map(String::from).collect(),
                body: unless_dash(body).map(parse_type),
                reply: unless_dash(reply).map(parse_type),
            };
            catalogue.classes.entry(owner.clone()).or_default().insert(name.into(), method);
        }
        _ => bail!("not a fact: {}", words.join(" ")),
    }
    Ok(())
}

fn model<'a>(catalogue: &'a mut Catalogue, definition: &str) -> Result<&'a mut Model> {
    catalogue.models.get_mut(definition).context("this line belongs under a model")
}

fn field<'a>(catalogue: &'a mut Catalogue, definition: &str, wire: &str) -> Result<&'a mut Field> {
    model(catalogue, definition)?.fields.get_mut(wire).context("this line belongs after its field")
}

fn or_dash(word: Option<String>) -> String {
    word.unwrap_or_else(|| "-".into())
}

fn unless_dash(word: &str) -> Option<&str> {
    (word != "-").then_some(word)
}

fn write_span(catalogue: &Catalogue, span: Span) -> String {
    match catalogue.removed_in(span) {
        Some(_) => format!("{}..{}", span.first, span.last),
        None => format!("{}..", span.first),
    }
}

fn parse_span(catalogue: &Catalogue, text: &str) -> Result<Span> {
    let (first, last) = text.split_once("..").context("expected FIRST..LAST")?;
    let last = match last {
        "" => *catalogue.releases.last().context("no release is imported")?,
        _ => last.parse()?,
    };
    Ok(Span { first: first.parse()?, last })
}

fn write_type(ty: &Type) -> String {
    match ty {
        Type::Model(definition) => definition.clone(),
        Type::List(item) => format!("[{}]", write_type(item)),
        Type::Map(value) => format!("{{{}}}", write_type(value)),
        _ => SCALARS.iter().find(|(_, scalar)| scalar == ty).expect("every scalar has a word").0.into(),
    }
}

fn parse_type(text: &str) -> Type {
    let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close).map(parse_type).map(Box::new);
    let scalar = || SCALARS.into_iter().find(|(word, _)| *word == text).map(|(_, scalar)| scalar);
    (inside('[', ']').map(Type::List))
        .or_else(|| inside('{', '}').map(Type::Map))
        .or_else(scalar)
        .unwrap_or_else(|| Type::Model(text.into()))
}

#[test]
fn the_catalogue_reads_back_as_written() -> Result<()> {
    let catalogue = Catalogue::load(&crate::repository_root())?;
    let mut again = Catalogue::default();
    parse(&(releases(&catalogue) + &models(&catalogue) + &methods(&catalogue)), &mut again)?;
    assert!(catalogue.models.len() > 800 && catalogue == again);
    Ok(())
}
