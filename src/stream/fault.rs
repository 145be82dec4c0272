//! An error that several readers must each be told.

use crate::{Error, error::Detail};

#[derive(Clone)]
pub(super) struct Fault {
    variant: fn(Detail) -> Error,
    message: String,
}

impl Fault {
    pub(super) fn error(&self) -> Error {
        (self.variant)(Detail::new(&self.message))
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let variant = match error {
            Error::Connection(_) => Error::Connection,
            Error::Timeout(_) => Error::Timeout,
            Error::Decode(_) => Error::Decode,
            Error::Limit(_) => Error::Limit,
            _ => Error::Failed,
        };
        Self { variant, message: error.to_string() }
    }
}
