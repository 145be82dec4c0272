//! Expands the generated tables into models.
//!
//! Everything here is `#[inline]`, so that a build compiles only the models that the program uses.

/// One model, from a line for each field: name, type, wire name, key, zero, style, accessors and any deprecation.
macro_rules! model {
    (
        $(#[$attribute:meta])*
        $name:ident $(($api_version:literal, $kind:literal))? {
            $(
                $(#[doc = $doc:tt])*
                $(#[doc(alias $aliases:tt)])?
                $field:ident: $ty:ty, $wire:literal, $key:literal, $zero:ident, $style:ident,
                $shape:ident $accessors:tt $(, $removed:literal)?;
            )*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $doc])*
                $(#[doc(alias $aliases)])?
                $(#[deprecated = $removed])?
                pub $field: Option<$ty>,
            )*
            unknown_fields: reflect::UnknownFields,
        }

        impl $name {
            const BLANK: Self = Self { $($field: None,)* unknown_fields: reflect::UnknownFields::NONE };
            /// What a getter returns for an absent field.
            #[allow(dead_code)]
            pub(crate) const EMPTY: &Self = &Self::BLANK;

            /// A value with no field set, except for a kind's `api_version` and `kind`.
            #[inline]
            pub fn new() -> Self {
                model!(@new $($api_version, $kind)?)
            }

            $(accessors! {
                $shape $accessors $field [$($doc)*] [$($aliases)?] [$(#[deprecated = $removed])?]
            })*

            /// The fields that were decoded but that this model does not declare. They are written back.
            #[inline]
            pub fn unknown_fields(&self) -> &serde_json::Map<String, Value> {
                self.unknown_fields.get()
            }

            /// Changes the undeclared fields, as a newer server may need.
            #[inline]
            pub fn unknown_fields_mut(&mut self) -> &mut serde_json::Map<String, Value> {
                self.unknown_fields.get_mut()
            }
        }

        impl Default for $name {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }

        impl reflect::Record for $name {
            #[inline]
            fn schema() -> &'static reflect::Schema {
                &reflect::Schema {
                    name: stringify!($name),
                    kind: model!(@kind $($api_version, $kind)?),
                    fields: &[$(
                        reflect::FieldSchema {
                            name: stringify!($field),
                            wire: $wire,
                            key: $key,
                            zero: reflect::Zero::$zero,
                            style: reflect::Style::$style,
                        },
                    )*],
                }
            }

            #[inline]
            fn parts(&self) -> reflect::Parts<'_> {
                reflect::Parts::new(<Self as reflect::Record>::schema(), &[$(&self.$field,)*], &self.unknown_fields)
            }

            #[inline]
            fn field_mut(&mut self, key: i32) -> Result<&mut dyn reflect::Field, &mut reflect::UnknownFields> {
                Ok(match key {
                    $($key => &mut self.$field,)*
                    _ => return Err(&mut self.unknown_fields),
                })
            }
        }

        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                equal::records(self, other)
            }
        }

        impl std::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                debug::record(self, f)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                encode::record(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                decode::node(deserializer)
            }
        }
    };
    (@new) => { Self::BLANK };
    (@new $api_version:literal, $kind:literal) => {{
        let mut new = Self::BLANK;
        reflect::set_kind(&mut new, $api_version, $kind);
        new
    }};
    (@kind) => { None };
    (@kind $api_version:literal, $kind:literal) => { Some(($api_version, $kind)) };
}

/// The getter and the setters of one field.
///
/// Each shape names the getter's type, body and last sentence, the setter's parameter and function, and what
/// `_mut` returns.
macro_rules! accessors {
    (text($with:ident) $($field:tt)*) => {
        accessors!(@write &str, access::text, (), "\n\n Empty if absent."; $with, impl Into<String>, set;; $($field)*);
    };
    (copy($with:ident, $ty:ty) $($field:tt)*) => {
        accessors!(@write Option<$ty>, Clone::clone, (), "\n\n `None` if absent."; $with, $ty, set;; $($field)*);
    };
    (value($with:ident, $ty:ty) $($field:tt)*) => {
        accessors!(@write Option<&$ty>, Option::as_ref, (), "\n\n `None` if absent.";
            $with, impl Into<$ty>, set;; $($field)*);
    };
    (model($with:ident, $mutable:ident, $ty:ty) $($field:tt)*) => {
        accessors!(@write &$ty, access::model, (<$ty>::EMPTY), "\n\n An empty one if absent.";
            $with, $ty, set_model; $mutable, $ty; $($field)*);
    };
    (list($with:ident, $mutable:ident, text) $($field:tt)*) => {
        accessors!(@list String, $with, $mutable, impl AsRef<str>, set_texts; $($field)*);
    };
    (list($with:ident, $mutable:ident, value $ty:ty) $($field:tt)*) => {
        accessors!(@list $ty, $with, $mutable, impl Into<$ty>, set_list; $($field)*);
    };
    (list($with:ident, $mutable:ident, plain $ty:ty) $($field:tt)*) => {
        accessors!(@list $ty, $with, $mutable, $ty, set_list; $($field)*);
    };
    (map($with:ident, $mutable:ident, text) $($field:tt)*) => {
        accessors!(@map String, $with, $mutable, impl AsRef<str>, set_text_map; $($field)*);
    };
    (map($with:ident, $mutable:ident, texts) $($field:tt)*) => {
        accessors!(@map Vec<String>, $with, $mutable, impl IntoIterator<Item = impl AsRef<str>>, set_texts_map;
            $($field)*);
    };
    (map($with:ident, $mutable:ident, value $ty:ty) $($field:tt)*) => {
        accessors!(@map $ty, $with, $mutable, impl Into<$ty>, set_map; $($field)*);
    };
    (map($with:ident, $mutable:ident, plain $ty:ty) $($field:tt)*) => {
        accessors!(@map $ty, $with, $mutable, $ty, set_map; $($field)*);
    };
    (@list $ty:ty, $with:ident, $mutable:ident, $given:ty, $set:ident; $($field:tt)*) => {
        accessors!(@write &[$ty], access::list, (), "\n\n Empty if absent.";
            $with, impl IntoIterator<Item = $given>, $set; $mutable, Vec<$ty>; $($field)*);
    };
    (@map $ty:ty, $with:ident, $mutable:ident, $given:ty, $set:ident; $($field:tt)*) => {
        accessors!(@write &BTreeMap<String, $ty>, access::map, (), "\n\n Empty if absent.";
            $with, impl IntoIterator<Item = (impl AsRef<str>, $given)>, $set;
            $mutable, BTreeMap<String, $ty>; $($field)*);
    };
    (
        @write $returned:ty, $get:path, ($($empty:expr)?), $absent:literal; $with:ident, $given:ty, $set:ident;
        $($mutable:ident, $held:ty)?; $field:ident [$($doc:tt)*] [$($aliases:tt)?] [$($removed:tt)*]
    ) => {
        $(#[doc = $doc])*
        #[doc = $absent]
        $(#[doc(alias $aliases)])?
        $($removed)*
        #[inline]
        pub fn $field(&self) -> $returned {
            $get(&self.$field $(, $empty)?)
        }

        $(#[doc = $doc])*
        #[doc = "\n\n Sets the field, in place of all that it held."]
        $($removed)*
        #[inline]
        #[must_use]
        pub fn $with(mut self, value: $given) -> Self {
            access::$set(&mut self.$field, value);
            self
        }

        accessors!(@mutable $field [$($doc)*] [$($removed)*] $($mutable, $held)?);
    };
    (@mutable $field:ident $doc:tt $removed:tt) => {};
    (@mutable $field:ident [$($doc:tt)*] [$($removed:tt)*] $mutable:ident, $held:ty) => {
        $(#[doc = $doc])*
        #[doc = "\n\n Returns the field to change or assign to, and creates it if absent."]
        $($removed)*
        #[inline]
        pub fn $mutable(&mut self) -> &mut $held {
            self.$field.get_or_insert_default()
        }
    };
}

/// Marks a kind that has a collection of its own.
macro_rules! resource {
    ($name:ident, $api_version:literal, $kind:literal, $plural:literal, $namespaced:literal) => {
        impl Resource for $name {
            const API_VERSION: &'static str = $api_version;
            const KIND: &'static str = $kind;
            const PLURAL: &'static str = $plural;
            const NAMESPACED: bool = $namespaced;

            #[inline]
            fn metadata(&self) -> &V1ObjectMeta {
                self.metadata()
            }

            #[inline]
            fn __as_model() -> Option<reflect::Model<Self>> {
                Some(reflect::Model::new())
            }
        }
    };
}

/// The methods that a list shares with a slice, from its getter `$items`.
macro_rules! slice_methods {
    ($items:ident, $item:ty) => {
        /// How many items this reply holds. A list that was asked for with a `limit` may have more pages.
        #[inline]
        pub fn len(&self) -> usize {
            self.$items().len()
        }

        /// Whether this reply holds no item.
        #[inline]
        pub fn is_empty(&self) -> bool {
            self.$items().is_empty()
        }

        /// Iterates over the items.
        #[inline]
        pub fn iter(&self) -> std::slice::Iter<'_, $item> {
            self.$items().iter()
        }
    };
}

/// Makes a list iterable; with `listed`, also the reply of a list call.
macro_rules! list {
    ($name:ident, $item:ident) => {
        impl $name {
            slice_methods!(items, $item);
        }

        impl IntoIterator for $name {
            type Item = $item;
            type IntoIter = std::vec::IntoIter<$item>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.items.unwrap_or_default().into_iter()
            }
        }

        impl<'a> IntoIterator for &'a $name {
            type Item = &'a $item;
            type IntoIter = std::slice::Iter<'a, $item>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.items().iter()
            }
        }
    };
    ($name:ident, $item:ident, listed) => {
        list!($name, $item);

        impl ItemList for $name {
            type Item = $item;
        }

        impl sealed::HoldsItems<$item> for $name {
            #[inline]
            fn set_items(&mut self, items: Vec<$item>) {
                self.items = Some(items);
            }
        }
    };
}

pub(super) use {accessors, list, model, resource, slice_methods};
