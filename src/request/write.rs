//! Creating and replacing.

use serde::de::DeserializeOwned;

use super::{
    Call, json,
    macros::{calls, plain_builder},
};

macro_rules! writer {
    ($(#[$doc:meta])* $name:ident) => {
        plain_builder! {
            $(#[$doc])*
            #[must_use = "a builder sends nothing until `.call()`"]
            $name<T>
        }

        impl<T: DeserializeOwned> $name<T> {
            calls! {
                /// Sends the request and returns the server's answer: as a rule, the object as stored.
                T, json::object
            }

            fn finish(self) -> Call {
                self.call
            }
        }
    };
}

writer! {
    /// Creates an object, or posts to a subresource. An eviction and a binding answer with a `V1Status`.
    Create
}

writer! {
    /// Replaces an object or a subresource whole. If the body has a `resourceVersion` that is no longer the
    /// object's, the call fails with [`is_conflict`](crate::Error::is_conflict).
    Replace
}
