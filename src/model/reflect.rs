//! A view of any model as fields, lists and maps.
//!
//! Decoding, encoding and `Debug` are each written once against these traits. A model adds only a `match`
//! on its fields' keys, which keeps a thousand of them quick to build.

use std::{collections::BTreeMap, mem::ManuallyDrop, sync::LazyLock};

use chrono::{DateTime, Utc};
use serde_json::{Map, Value};

use super::{ByteString, IntOrString, Quantity, RawJson, spelling::Spelling};

pub struct Schema {
    pub name: &'static str,
    /// `apiVersion` and `kind`, if the model is a kind.
    pub kind: Option<(&'static str, &'static str)>,
    /// Whether it is of a custom resource, which the server stores as it was spelled.
    pub is_custom: bool,
    pub fields: &'static [FieldSchema],
}

pub struct FieldSchema {
    pub name: &'static str,
    pub wire: &'static str,
    /// The protobuf number, or a negative one if there is none. Where JSON inlines a nested message, each
    /// level adds two digits: field 1 of the message in field 2 is 201. A custom model's are all 0.
    pub key: i32,
    pub zero: Zero,
    pub style: Style,
    /// A bit for each [`Mark`].
    pub marks: u8,
}

/// What a definition says about a custom model's field.
#[derive(Clone, Copy)]
pub enum Mark {
    /// An explicit `null` is kept.
    Nullable = 1,
    /// As [`Style::Secret`].
    Secret = 2,
}

impl FieldSchema {
    pub fn has(&self, mark: Mark) -> bool {
        self.marks & mark as u8 != 0
    }
}

/// No protobuf number in a key reaches this.
pub const NUMBER_LIMIT: i32 = 100;
const API_VERSION_KEY: i32 = -1;
const KIND_KEY: i32 = -2;
/// No field has this key.
pub const NO_KEY: i32 = 0;

/// What an empty protobuf value means.
#[derive(Clone, Copy, PartialEq)]
pub enum Zero {
    /// The field is set to zero.
    Kept,
    /// The field is absent. Protobuf always carries it, and JSON leaves it out.
    Omitted,
}

impl Schema {
    /// The fields with their keys. Those of a custom model count down from -1, as a kind's first two must.
    pub fn keyed(&self) -> impl Iterator<Item = (i32, &FieldSchema)> {
        let fields = self.fields.iter().zip(1..);
        fields.map(|(field, place)| (if self.is_custom { -place } else { field.key }, field))
    }

    pub fn has_protobuf(&self) -> bool {
        self.fields.iter().any(|field| field.key > 0)
    }
}

/// Lets code that is generic over any object see one as the model that it is.
pub struct Model<T> {
    pub schema: &'static Schema,
    pub new: fn() -> T,
    pub record: fn(&mut T) -> &mut dyn Record,
}

impl<T: Record + Default> Model<T> {
    pub fn new() -> Self {
        Self { schema: T::schema(), new: T::default, record: T::unboxed_mut }
    }
}

/// What a field's type does not say about writing it out.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    /// A time with six digits of fraction.
    Micros,
    /// Hidden from `Debug`.
    Secret,
    /// May hold a copy of a Secret, hidden from `Debug`.
    Annotations,
}

/// The field of a key, or else the place for unknown ones.
pub type FieldOrUnknown<'a> = Result<&'a mut dyn Field, &'a mut UnknownFields>;

/// [`Record::field_mut`] of a custom model.
pub fn field_at<'a>(
    key: i32,
    fields: &mut [Option<&'a mut dyn Field>],
    unknown: &'a mut UnknownFields,
) -> FieldOrUnknown<'a> {
    usize::try_from(-1 - key).ok().and_then(|index| fields.get_mut(index)?.take()).ok_or(unknown)
}

pub trait Record {
    fn schema() -> &'static Schema
    where
        Self: Sized;

    fn parts(&self) -> Parts<'_>;
    fn field_mut(&mut self, key: i32) -> FieldOrUnknown<'_>;

    fn unboxed(&self) -> &dyn Record
    where
        Self: Sized,
    {
        self
    }

    fn unboxed_mut(&mut self) -> &mut dyn Record
    where
        Self: Sized,
    {
        self
    }
}

pub struct Parts<'a> {
    pub schema: &'static Schema,
    /// In the order of the schema. `None` where absent.
    pub values: Vec<Option<View<'a>>>,
    pub unknown: &'a Map<String, Value>,
    pub spellings: &'a [Spelling],
}

impl<'a> Parts<'a> {
    pub fn new(schema: &'static Schema, fields: &[&'a dyn Field], unknown: &'a UnknownFields) -> Self {
        let values = fields.iter().map(|field| field.view()).collect();
        Self { schema, values, unknown: unknown.get(), spellings: unknown.spellings() }
    }
}

pub trait Field {
    fn view(&self) -> Option<View<'_>>;
    /// The field, to be decoded into. If it was absent, it gets its type's default.
    fn slot(&mut self) -> Slot<'_>;
    fn clear(&mut self);
}

pub trait Sequence {
    fn views(&self) -> Vec<View<'_>>;
    /// Adds an item to decode into. `expected` is the least that the list is known to hold in the end.
    fn append(&mut self, expected: usize) -> Slot<'_>;
    fn finish(&mut self);
}

pub trait Dictionary {
    fn views(&self) -> Vec<(&str, View<'_>)>;
    fn put(&mut self, key: &str) -> Slot<'_>;
}

/// A type that a field can hold.
pub trait Node: Default {
    fn view(&self) -> View<'_>;
    fn slot(&mut self) -> Slot<'_>;
}

macro_rules! leaves {
    ($($variant:ident($ty:ty),)*) => {
        /// A value to read.
        #[derive(Clone, Copy)]
        pub enum View<'a> {
            $($variant(&'a $ty),)*
            Record(&'a dyn Record),
            Sequence(&'a dyn Sequence),
            Dictionary(&'a dyn Dictionary),
        }

        /// A place to decode into.
        pub enum Slot<'a> {
            $($variant(&'a mut $ty),)*
            Record(&'a mut dyn Record, &'static Schema),
            Sequence(&'a mut dyn Sequence),
            Dictionary(&'a mut dyn Dictionary),
        }

        $(impl Node for $ty {
            #[inline]
            fn view(&self) -> View<'_> {
                View::$variant(self)
            }

            #[inline]
            fn slot(&mut self) -> Slot<'_> {
                Slot::$variant(self)
            }
        })*
    };
}

leaves! {
    Text(String),
    Int32(i32),
    Int64(i64),
    Double(f64),
    Bool(bool),
    Time(DateTime<Utc>),
    Quantity(Quantity),
    IntOrString(IntOrString),
    Bytes(ByteString),
    Json(Value),
    RawJson(RawJson),
}

impl<T: Record + Default> Node for T {
    fn view(&self) -> View<'_> {
        View::Record(self.unboxed())
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Record(self.unboxed_mut(), T::schema())
    }
}

// To the compiler, a `Node` for boxes would overlap with the one above, so they get theirs this way.
impl<T: Record> Record for Box<T> {
    fn schema() -> &'static Schema {
        T::schema()
    }

    fn parts(&self) -> Parts<'_> {
        (**self).parts()
    }

    fn field_mut(&mut self, key: i32) -> FieldOrUnknown<'_> {
        (**self).field_mut(key)
    }

    fn unboxed(&self) -> &dyn Record {
        &**self
    }

    fn unboxed_mut(&mut self) -> &mut dyn Record {
        &mut **self
    }
}

impl<T: Node> Field for Option<T> {
    fn view(&self) -> Option<View<'_>> {
        Some(self.as_ref()?.view())
    }

    fn slot(&mut self) -> Slot<'_> {
        self.get_or_insert_default().slot()
    }

    fn clear(&mut self) {
        *self = None;
    }
}

impl<T: Node> Node for Vec<T> {
    fn view(&self) -> View<'_> {
        View::Sequence(self)
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Sequence(self)
    }
}

impl<T: Node> Sequence for Vec<T> {
    fn views(&self) -> Vec<View<'_>> {
        self.iter().map(Node::view).collect()
    }

    fn append(&mut self, expected: usize) -> Slot<'_> {
        let index = self.len();
        // Most lists hold one or two items, and `push` alone would make room for four.
        if index == self.capacity() {
            self.reserve_exact(index.max(expected));
        }
        self.push(T::default());
        self[index].slot()
    }

    fn finish(&mut self) {
        self.shrink_to_fit();
    }
}

impl<T: Node> Node for BTreeMap<String, T> {
    fn view(&self) -> View<'_> {
        View::Dictionary(self)
    }

    fn slot(&mut self) -> Slot<'_> {
        Slot::Dictionary(self)
    }
}

impl<T: Node> Dictionary for BTreeMap<String, T> {
    fn views(&self) -> Vec<(&str, View<'_>)> {
        self.iter().map(|(key, value)| (key.as_str(), value.view())).collect()
    }

    fn put(&mut self, key: &str) -> Slot<'_> {
        let value = self.entry(key.to_owned()).or_default();
        *value = T::default();
        value.slot()
    }
}

/// What was decoded and has no place in a model's fields. One word wide while there is nothing.
#[derive(Clone)]
pub struct UnknownFields(ManuallyDrop<Option<Box<Leftovers>>>);

#[derive(Clone, Default)]
struct Leftovers {
    fields: Map<String, Value>,
    spellings: Vec<Spelling>,
}

impl UnknownFields {
    pub const NONE: Self = Self(ManuallyDrop::new(None));

    pub fn get(&self) -> &Map<String, Value> {
        static EMPTY: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);
        self.0.as_deref().map_or_else(|| &*EMPTY, |leftovers| &leftovers.fields)
    }

    pub fn get_mut(&mut self) -> &mut Map<String, Value> {
        &mut self.0.get_or_insert_default().fields
    }

    fn spellings(&self) -> &[Spelling] {
        self.0.as_deref().map_or(&[], |leftovers| &leftovers.spellings)
    }

    pub(super) fn add_spelling(&mut self, spelling: Spelling) {
        let spellings = &mut self.0.get_or_insert_default().spellings;
        spellings.retain(|other| other.wire != spelling.wire);
        spellings.push(spelling);
    }
}

/// By hand, so that the code which drops a JSON map exists once, and not inside every model's own.
impl Drop for UnknownFields {
    #[inline(never)]
    fn drop(&mut self) {
        self.0.take();
    }
}

/// Sets `apiVersion` and `kind` on a model that is a kind.
pub fn set_kind(record: &mut dyn Record, api_version: &str, kind: &str) {
    for (key, value) in [(API_VERSION_KEY, api_version), (KIND_KEY, kind)] {
        if let Ok(Slot::Text(text)) = record.field_mut(key).map(Field::slot) {
            value.clone_into(text);
        }
    }
}
