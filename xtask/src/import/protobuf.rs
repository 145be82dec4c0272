//! A release's table of protobuf numbers. `docs/versions.md` has its format.
//!
//! A row that the crate could not decode gets no number, so a reply with that field is asked for again as JSON.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use crate::{
    catalogue::{Catalogue, NUMBER_LIMIT, Protobuf, Type},
    naming,
};

const HEADER: &str = "message\tnumber\tjson\tshape\ttype\tzero";
const INLINE: &str = "(inline)";
/// As many numbers as fit in a key.
const LONGEST_PATH: usize = 4;

struct Row<'a> {
    number: i32,
    wire: &'a str,
    shape: &'a str,
    ty: String,
    omits_zero: bool,
}

/// By definition.
type Messages<'a> = BTreeMap<String, Vec<Row<'a>>>;

pub fn merge(catalogue: &mut Catalogue, table: &str) -> Result<()> {
    let messages = parse(table)?;
    // The table describes today's Go types, which the old servers that have a legacy model do not share.
    for (definition, model) in catalogue.models.iter_mut().filter(|(_, model)| !model.span.is_legacy()) {
        for (path, row) in flatten(&messages, definition, &[]) {
            let Some(field) = model.fields.get(row.wire) else { continue };
            let Some(omits_zero) = omits_zero(&field.ty, row, &messages) else { continue };
            let new = Protobuf { path, omits_zero };
            for (wire, other) in &model.fields {
                if let Some(old) = &other.protobuf
                    && if wire == row.wire { *old != new } else { old.path == new.path }
                {
                    bail!("{definition}: {} would be {new}, but {wire} is published as {old}", row.wire);
                }
            }
            model.fields.entry(row.wire.into()).and_modify(|field| field.protobuf = Some(new));
        }
    }
    Ok(())
}

fn parse(table: &str) -> Result<Messages<'_>> {
    let mut lines = table.lines();
    ensure!(lines.next() == Some(HEADER), "the first line must be {HEADER:?}");
    let mut messages = Messages::new();
    for line in lines.filter(|line| !line.is_empty()) {
        let columns: Vec<&str> = line.split('\t').collect();
        let [message, number, wire, shape @ ("one" | "list" | "map"), ty, zero @ ("kept" | "omitted")] =
            columns[..]
        else {
            bail!("not a row: {line}");
        };
        let number = number.parse().with_context(|| format!("not a row: {line}"))?;
        let row = Row { number, wire, shape, ty: naming::definition(ty), omits_zero: zero == "omitted" };
        messages.entry(naming::definition(message)).or_default().push(row);
    }
    Ok(messages)
}

/// The fields that JSON shows on `definition`, each with its path of numbers.
fn flatten<'a>(messages: &'a Messages, definition: &str, parent: &[i32]) -> Vec<(Vec<i32>, &'a Row<'a>)> {
    let rows = messages.get(definition).into_iter().flatten();
    rows.filter(|row| row.number < NUMBER_LIMIT && parent.len() < LONGEST_PATH)
        .flat_map(|row| {
            let path = [parent, &[row.number]].concat();
            if row.wire == INLINE { flatten(messages, &row.ty, &path) } else { vec![(path, row)] }
        })
        .collect()
}

/// Whether an empty value is an absent one. `None` if the crate cannot read `row` into `ty`.
fn omits_zero(ty: &Type, row: &Row, messages: &Messages) -> Option<bool> {
    let single = match (row.shape, ty) {
        ("list", Type::List(item)) => return holds(item, &row.ty).then_some(false),
        ("map", Type::Map(value)) if **value == Type::List(Type::String.into()) => {
            return row.ty.ends_with("Value").then_some(false);
        }
        ("map", Type::Map(value)) => return holds(value, &row.ty).then_some(false),
        ("one", single) => single,
        _ => return None,
    };
    match single {
        Type::Json if row.ty == "runtime.RawExtension" => Some(true),
        // A struct without fields.
        Type::Json => (row.ty.contains('.') && !messages.contains_key(&row.ty)).then_some(false),
        _ if !holds(single, &row.ty) => None,
        Type::Time | Type::MicroTime | Type::RawJson => Some(true),
        // Go's `omitzero` drops a struct whose fields are all zero, and such a message is not empty.
        Type::Model(_) | Type::Quantity | Type::IntOrString => (!row.omits_zero).then_some(false),
        _ => Some(row.omits_zero),
    }
}

fn holds(ty: &Type, protobuf: &str) -> bool {
    protobuf
        == match ty {
            Type::String => "string",
            Type::Int32 => "int32",
            Type::Int64 => "int64",
            Type::Bool => "bool",
            Type::Bytes => "bytes",
            Type::Time => "meta.v1.Time",
            Type::MicroTime => "meta.v1.MicroTime",
            Type::Quantity => "resource.Quantity",
            Type::IntOrString => "intstr.IntOrString",
            Type::RawJson => "meta.v1.FieldsV1",
            Type::Model(definition) => definition,
            Type::Double | Type::Json | Type::List(_) | Type::Map(_) => return false,
        }
}
