//! One field's lines in a `custom_model!` table.

use crate::{
    docs::{self, WIDTH},
    names::Accessors,
    shape::Scalar,
    types::{Field, Type},
};

/// The names from Rust's prelude that a row uses, which a kind of the same name would hide.
pub const PRELUDE: [(&str, &str); 3] =
    [("Box", "std::boxed::Box"), ("String", "std::string::String"), ("Vec", "std::vec::Vec")];

pub struct Row<'a> {
    pub field: &'a Field<'a>,
    pub accessors: &'a Accessors,
    /// The name of the model that the field holds, if it holds one.
    pub model: &'a str,
    pub is_prelude_hidden: bool,
}

impl Row<'_> {
    pub fn write(&self, indent: usize) -> String {
        let Self { field, accessors: Accessors { getter, setter, mutable }, .. } = self;
        let mut notes = field.notes.clone();
        if getter != field.wire || field.description.trim().is_empty() && notes.is_empty() {
            notes.push(format!("Wire name `{}`.", field.wire));
        }
        let mut text = docs::comment(indent, &[field.description, &notes.join(" ")]);

        let ty = self.rust_type(&field.ty);
        let (held, shape) = match &field.ty {
            Type::Scalar(Scalar::Text) => (ty, format!("text({setter})")),
            Type::Scalar(scalar) if converts(*scalar) => (ty.clone(), format!("value({setter}, {ty})")),
            Type::Scalar(_) => (ty.clone(), format!("copy({setter}, {ty})")),
            Type::Model(_) | Type::BuiltIn(_) => {
                (format!("{}<{ty}>", self.prelude("Box")), format!("model({setter}, {mutable}, {ty})"))
            }
            Type::List(item) => (ty, format!("list({setter}, {mutable}, {})", self.item(item))),
            Type::Map(value) => match &**value {
                Type::List(item) if matches!(**item, Type::Scalar(Scalar::Text)) => {
                    (ty, format!("map({setter}, {mutable}, texts)"))
                }
                _ => (ty, format!("map({setter}, {mutable}, {})", self.item(value))),
            },
        };
        let marks = [(field.is_nullable, ", Nullable"), (field.is_secret, ", Secret")];
        let marks: String = marks.into_iter().filter_map(|(is_set, mark)| is_set.then_some(mark)).collect();
        let (start, end) = (format!("{getter}: {held}, {:?},", field.wire), format!("{shape}{marks};"));
        text += &if indent + start.len() + end.len() < WIDTH {
            format!("{:indent$}{start} {end}\n", "")
        } else {
            format!("{0:indent$}{start}\n{0:indent$}    {end}\n", "")
        };
        text
    }

    /// How a setter takes the items of a list or the values of a map.
    fn item(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar::Text) => "text".into(),
            Type::Scalar(scalar) if converts(*scalar) => format!("value {}", self.rust_type(ty)),
            _ => format!("plain {}", self.rust_type(ty)),
        }
    }

    /// Paths are whole, so that the module needs no `use` that could clash with the code around it.
    fn rust_type(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => match scalar {
                Scalar::Text => self.prelude("String"),
                Scalar::Bool => "bool",
                Scalar::Int32 => "i32",
                Scalar::Int64 => "i64",
                Scalar::Double => "f64",
                Scalar::Time => "kubernetes::chrono::DateTime<kubernetes::chrono::Utc>",
                Scalar::Bytes => "kubernetes::model::ByteString",
                Scalar::Quantity => "kubernetes::model::Quantity",
                Scalar::IntOrString => "kubernetes::model::IntOrString",
                Scalar::Json => "kubernetes::Value",
            }
            .into(),
            Type::BuiltIn(name) => format!("kubernetes::model::{name}"),
            Type::Model(_) => self.model.into(),
            Type::List(item) => format!("{}<{}>", self.prelude("Vec"), self.rust_type(item)),
            Type::Map(value) => {
                format!("std::collections::BTreeMap<{}, {}>", self.prelude("String"), self.rust_type(value))
            }
        }
    }

    fn prelude(&self, name: &'static str) -> &'static str {
        PRELUDE.iter().find(|it| self.is_prelude_hidden && it.0 == name).map_or(name, |it| it.1)
    }
}

/// Whether a setter takes whatever converts into the type.
fn converts(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Bytes | Scalar::Quantity | Scalar::IntOrString | Scalar::Json)
}
