//! One consistent snapshot of a collection, through all its pages.
//!
//! Unlike `Items`, it never goes on after a fault: the rest would be newer than the version that it reports.

use super::requests::Requests;
use crate::{Error, Result, codec::Page};

pub(super) struct Listing {
    pub page: Box<dyn Page>,
    token: String,
}

impl Listing {
    pub(super) fn open(requests: &Requests) -> Result<Self> {
        Ok(Self { page: requests.page("")?, token: String::new() })
    }

    /// Moves to the next object, or else returns the list's version.
    pub(super) fn advance(&mut self, requests: &Requests) -> Result<Option<String>> {
        while !self.page.has_more()? {
            let metadata = self.page.metadata()?;
            match metadata.continue_() {
                "" => return Ok(Some(metadata.resource_version().into())),
                token if token == self.token => {
                    let request = &requests.call;
                    return Err(Error::decode(format_args!(
                        "{request}: the server sends the same page again"
                    )));
                }
                token => *self = Self { page: requests.page(token)?, token: token.into() },
            }
        }
        Ok(None)
    }
}
