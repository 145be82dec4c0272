//! Reading one object, or one document.

use serde::de::DeserializeOwned;

use super::{
    Call, json,
    macros::{calls, plain_builder},
};
use crate::{Result, model::table::Table};

plain_builder! {
    /// Reads one object, or one of its subresources.
    #[must_use = "a builder sends nothing until `.call()`"]
    Read<T>
}

impl<T: DeserializeOwned> Read<T> {
    calls! {
        /// Sends the request and returns the object.
        T, json::object
    }

    /// Like [`call`](Self::call), but `None` if the object does not exist.
    /// A path that the server does not know, such as a misspelt plural, stays an error.
    pub fn call_optional(self) -> Result<Option<T>> {
        unless_absent(&self.call, self.call.send(json::object).map(|response| response.data))
    }

    /// Asks for the object as the one row of the server's own columns. See [`table`](crate::table).
    pub fn table(self) -> Read<Table> {
        Read::of(self.call.ask_for_table())
    }

    fn finish(self) -> Call {
        self.call
    }
}

impl Read<Table> {
    /// What the row has of its object: `Metadata`, which is the default, the whole `Object`, or `None`.
    pub fn include_object(mut self, value: impl Into<String>) -> Self {
        self.call.set("includeObject", value.into());
        self
    }
}

/// Turns a 404 whose Status names the object into `None`.
pub(crate) fn unless_absent<T>(call: &Call, outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error)
            if error.is_not_found()
                && error
                    .api_status()
                    .is_some_and(|status| call.path.name() == Some(status.details().name())) =>
        {
            Ok(None)
        }
        _ => outcome.map(Some),
    }
}

plain_builder! {
    /// Reads a document that is not a stored object: the server's version, or a part of discovery.
    #[must_use = "a builder sends nothing until `.call()`"]
    Get<T>
}

impl<T: DeserializeOwned> Get<T> {
    calls! {
        /// Sends the request and returns the document.
        T, json::object
    }

    fn finish(self) -> Call {
        self.call
    }
}
