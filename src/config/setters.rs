//! Macros that define `with_` methods.

/// Defines a setter for each field that is an `Option` of something made with `Into`.
macro_rules! optional_setters {
    ($($setter:ident: $field:ident: $kind:ty $(, clearing $rival:ident)?;)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ")")]
        $(#[doc = concat!("and clears `", stringify!($rival), "`")])?
        #[must_use]
        pub fn $setter(mut self, $field: impl Into<$kind>) -> Self {
            self.$field = Some($field.into());
            $(self.$rival = None;)?
            self
        }
    )*};
}

macro_rules! setters {
    ($($setter:ident: $field:ident: $kind:ty;)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ")")]
        #[must_use]
        pub fn $setter(mut self, $field: $kind) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}

pub(super) use {optional_setters, setters};
