//! The getter and the setters of one field.

/// Each shape names the getter's type, body and last sentence, the setter's parameter and function, and what
/// `_mut` returns.
///
/// Users store these shapes in their [`custom_model!`](crate::custom_model) tables, so none may change. Paths are
/// whole, as a user's kind may be named `Option`.
#[doc(hidden)]
#[macro_export]
macro_rules! __accessors {
    (text($with:ident) $($field:tt)*) => {
        $crate::__accessors!(@write &str, $crate::__private::text, (), "\n\n Empty if absent.";
            $with, impl ::std::convert::Into<::std::string::String>, set;; $($field)*);
    };
    (copy($with:ident, $ty:ty) $($field:tt)*) => {
        $crate::__accessors!(@write ::std::option::Option<$ty>, ::std::clone::Clone::clone, (),
            "\n\n `None` if absent."; $with, $ty, set;; $($field)*);
    };
    (value($with:ident, $ty:ty) $($field:tt)*) => {
        $crate::__accessors!(@write ::std::option::Option<&$ty>, ::std::option::Option::as_ref, (),
            "\n\n `None` if absent."; $with, impl ::std::convert::Into<$ty>, set;; $($field)*);
    };
    (model($with:ident, $mutable:ident, $ty:ty) $($field:tt)*) => {
        $crate::__accessors!(@write &$ty, $crate::__private::model, (<$ty>::EMPTY), "\n\n An empty one if absent.";
            $with, $ty, set_model; $mutable, $ty; $($field)*);
    };
    (list($with:ident, $mutable:ident, text) $($field:tt)*) => {
        $crate::__accessors!(@list ::std::string::String, $with, $mutable, impl ::std::convert::AsRef<str>,
            set_texts; $($field)*);
    };
    (list($with:ident, $mutable:ident, value $ty:ty) $($field:tt)*) => {
        $crate::__accessors!(@list $ty, $with, $mutable, impl ::std::convert::Into<$ty>, set_list; $($field)*);
    };
    (list($with:ident, $mutable:ident, plain $ty:ty) $($field:tt)*) => {
        $crate::__accessors!(@list $ty, $with, $mutable, $ty, set_list; $($field)*);
    };
    (map($with:ident, $mutable:ident, text) $($field:tt)*) => {
        $crate::__accessors!(@map ::std::string::String, $with, $mutable, impl ::std::convert::AsRef<str>,
            set_text_map; $($field)*);
    };
    (map($with:ident, $mutable:ident, texts) $($field:tt)*) => {
        $crate::__accessors!(@map ::std::vec::Vec<::std::string::String>, $with, $mutable,
            impl ::std::iter::IntoIterator<Item = impl ::std::convert::AsRef<str>>, set_texts_map; $($field)*);
    };
    (map($with:ident, $mutable:ident, value $ty:ty) $($field:tt)*) => {
        $crate::__accessors!(@map $ty, $with, $mutable, impl ::std::convert::Into<$ty>, set_map; $($field)*);
    };
    (map($with:ident, $mutable:ident, plain $ty:ty) $($field:tt)*) => {
        $crate::__accessors!(@map $ty, $with, $mutable, $ty, set_map; $($field)*);
    };
    (@list $ty:ty, $with:ident, $mutable:ident, $given:ty, $set:ident; $($field:tt)*) => {
        $crate::__accessors!(@write &[$ty], $crate::__private::list, (), "\n\n Empty if absent.";
            $with, impl ::std::iter::IntoIterator<Item = $given>, $set; $mutable, ::std::vec::Vec<$ty>; $($field)*);
    };
    (@map $ty:ty, $with:ident, $mutable:ident, $given:ty, $set:ident; $($field:tt)*) => {
        $crate::__accessors!(@write &::std::collections::BTreeMap<::std::string::String, $ty>,
            $crate::__private::map, (), "\n\n Empty if absent.";
            $with, impl ::std::iter::IntoIterator<Item = (impl ::std::convert::AsRef<str>, $given)>, $set;
            $mutable, ::std::collections::BTreeMap<::std::string::String, $ty>; $($field)*);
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
            $crate::__private::$set(&mut self.$field, value);
            self
        }

        $crate::__accessors!(@mutable $field [$($doc)*] [$($removed)*] $($mutable, $held)?);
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
