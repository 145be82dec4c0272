//! Expands the generated tables into models.
//!
//! Everything here is `#[inline]`, so that a build compiles only the models that the program uses.

/// One model, from a line for each field: name, type, wire name, key, zero, style, accessors and any deprecation.
///
/// A custom model has no keys. It gives 0 for each, and its fields are found by position.
#[doc(hidden)]
#[macro_export]
macro_rules! __model {
    (
        $(@$custom:ident #[$allow:meta])?
        $(#[$attribute:meta])*
        $name:ident $(($api_version:literal, $kind:literal))? {
            $(
                $(#[doc = $doc:tt])*
                $(#[doc(alias $aliases:tt)])?
                $field:ident: $ty:ty, $wire:literal, $key:literal, $zero:ident, $style:ident $($mark:ident)*,
                $shape:ident $accessors:tt $(, $removed:literal)?;
            )*
        }
    ) => {
        $(#[$attribute])*
        $(#[$allow])?
        #[derive(Clone)]
        #[non_exhaustive]
        pub struct $name {
            $(
                $(#[doc = $doc])*
                $(#[doc(alias $aliases)])?
                $(#[deprecated = $removed])?
                pub $field: ::std::option::Option<$ty>,
            )*
            unknown_fields: $crate::__private::UnknownFields,
        }

        $(#[$allow])?
        impl $name {
            const BLANK: Self = Self {
                $($field: ::std::option::Option::None,)*
                unknown_fields: $crate::__private::UnknownFields::NONE,
            };
            /// Not part of the API. What a getter returns for an absent field.
            #[doc(hidden)]
            pub const EMPTY: &'static Self = &Self::BLANK;

            /// A value with no field set, except for a kind's `api_version` and `kind`.
            #[inline]
            pub fn new() -> Self {
                $crate::__model!(@@new $($api_version, $kind)?)
            }

            $($crate::__accessors! {
                $shape $accessors $field [$($doc)*] [$($aliases)?] [$(#[deprecated = $removed])?]
            })*

            /// The fields that were decoded but that this model does not declare. They are written back.
            #[inline]
            pub fn unknown_fields(&self) -> &$crate::serde_json::Map<::std::string::String, $crate::Value> {
                self.unknown_fields.get()
            }

            /// Changes the undeclared fields, as a newer server may need.
            #[inline]
            pub fn unknown_fields_mut(
                &mut self,
            ) -> &mut $crate::serde_json::Map<::std::string::String, $crate::Value> {
                self.unknown_fields.get_mut()
            }
        }

        impl ::std::default::Default for $name {
            #[inline]
            fn default() -> Self {
                Self::new()
            }
        }

        impl $crate::__private::Record for $name {
            #[inline]
            fn schema() -> &'static $crate::__private::Schema {
                &$crate::__private::Schema {
                    name: ::std::stringify!($name),
                    kind: $crate::__model!(@@kind $($api_version, $kind)?),
                    is_custom: $crate::__model!(@@is $($custom)?),
                    fields: &[$(
                        $crate::__private::FieldSchema {
                            name: ::std::stringify!($field),
                            wire: $wire,
                            key: $key,
                            zero: $crate::__private::Zero::$zero,
                            style: $crate::__private::Style::$style,
                            marks: 0 $(| $crate::__private::Mark::$mark as u8)*,
                        },
                    )*],
                }
            }

            #[inline]
            fn parts(&self) -> $crate::__private::Parts<'_> {
                let schema = <Self as $crate::__private::Record>::schema();
                $crate::__private::Parts::new(schema, &[$(&self.$field,)*], &self.unknown_fields)
            }

            #[inline]
            fn field_mut(&mut self, key: i32) -> $crate::__private::FieldOrUnknown<'_> {
                $crate::__model!(@@field [$($custom)?] self key $($field $key)*)
            }
        }

        impl ::std::cmp::PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $crate::__private::equal(self, other)
            }
        }

        impl ::std::fmt::Debug for $name {
            #[inline]
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                $crate::__private::debug(self, f)
            }
        }

        impl $crate::__private::serde::Serialize for $name {
            fn serialize<S>(&self, serializer: S) -> ::std::result::Result<S::Ok, S::Error>
            where
                S: $crate::__private::serde::Serializer,
            {
                $crate::__private::encode(self, serializer)
            }
        }

        impl<'de> $crate::__private::serde::Deserialize<'de> for $name {
            fn deserialize<D>(deserializer: D) -> ::std::result::Result<Self, D::Error>
            where
                D: $crate::__private::serde::Deserializer<'de>,
            {
                $crate::__private::decode(deserializer)
            }
        }

        $crate::__json_schema!($name);
    };
    (@@new) => { Self::BLANK };
    (@@new $api_version:literal, $kind:literal) => {{
        let mut new = Self::BLANK;
        $crate::__private::set_kind(&mut new, $api_version, $kind);
        new
    }};
    (@@kind) => { ::std::option::Option::None };
    (@@kind $api_version:literal, $kind:literal) => { ::std::option::Option::Some(($api_version, $kind)) };
    (@@is) => { false };
    (@@is custom) => { true };
    (@@field [] $this:ident $wanted:ident $($field:ident $key:literal)*) => {
        Ok(match $wanted {
            $($key => &mut $this.$field,)*
            _ => return Err(&mut $this.unknown_fields),
        })
    };
    (@@field [custom] $this:ident $wanted:ident $($field:ident $key:literal)*) => {
        $crate::__private::field_at(
            $wanted,
            &mut [$(::std::option::Option::Some(&mut $this.$field),)*],
            &mut $this.unknown_fields,
        )
    };
}

/// Gives a model its schema. The `cfg` stands here, as inside a macro it would ask for the user's features.
#[cfg(feature = "schemars")]
#[doc(hidden)]
#[macro_export]
macro_rules! __json_schema {
    ($name:ident) => {
        impl $crate::schemars::JsonSchema for $name {
            #[inline]
            fn inline_schema() -> bool {
                true
            }

            #[inline]
            fn schema_name() -> ::std::borrow::Cow<'static, str> {
                ::std::borrow::Cow::Borrowed(::std::stringify!($name))
            }

            #[inline]
            fn json_schema(_: &mut $crate::schemars::SchemaGenerator) -> $crate::schemars::Schema {
                $crate::__private::openapi_schema::<Self>().into()
            }
        }
    };
}

#[cfg(not(feature = "schemars"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __json_schema {
    ($name:ident) => {};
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

pub(super) use {__model as model, list, resource, slice_methods};
