//! `Debug` for every model: no absent fields, and no secrets.

use std::fmt::{self, Debug, Formatter};

use super::reflect::{FieldSchema, Mark, Parts, Record, Style, View};

/// Annotations in which tools keep a whole copy of the object, a Secret's values included.
const OBJECT_COPIES: [&str; 2] =
    ["kubectl.kubernetes.io/last-applied-configuration", "kapp.k14s.io/original"];

pub fn record(record: &dyn Record, f: &mut Formatter<'_>) -> fmt::Result {
    let Parts { schema, values, unknown, .. } = record.parts();
    let mut out = f.debug_struct(schema.name);
    for (field, value) in schema.fields.iter().zip(values) {
        if let Some(view) = value {
            out.field(field.name, &Shown(view, style(field)));
        }
    }
    // A misspelt or newer field of a model that holds secrets may hold one too.
    let holds_secrets = schema.fields.iter().any(|field| style(field) == Style::Secret);
    for (key, value) in unknown {
        out.field(key, &Shown(View::Json(value), if holds_secrets { Style::Secret } else { Style::Plain }));
    }
    out.finish()
}

fn style(field: &FieldSchema) -> Style {
    if field.has(Mark::Secret) { Style::Secret } else { field.style }
}

struct Shown<'a>(View<'a>, Style);

impl Debug for Shown<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(view, style) = *self;
        match view {
            View::Dictionary(map) => {
                let entries = map.views().into_iter().map(|(key, value)| {
                    let is_copy = style == Style::Annotations && OBJECT_COPIES.contains(&key);
                    (key, Shown(value, if is_copy { Style::Secret } else { style }))
                });
                f.debug_map().entries(entries).finish()
            }
            _ if style == Style::Secret => f.write_str("<hidden>"),
            View::Sequence(items) => {
                f.debug_list().entries(items.views().into_iter().map(|item| Shown(item, style))).finish()
            }
            View::Record(inner) => record(inner, f),
            View::Text(value) => value.fmt(f),
            View::Int32(value) => value.fmt(f),
            View::Int64(value) => value.fmt(f),
            View::Double(value) => value.fmt(f),
            View::Bool(value) => value.fmt(f),
            View::Time(value) => value.fmt(f),
            View::Quantity(value) => value.fmt(f),
            View::IntOrString(value) => value.fmt(f),
            View::Bytes(value) => value.fmt(f),
            View::Json(value) => write!(f, "{value}"),
            View::RawJson(value) => value.fmt(f),
        }
    }
}
