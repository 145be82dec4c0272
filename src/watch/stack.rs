//! The only part of a watch that knows the objects' type, and so the only part compiled in a user's crate.

use crate::{
    Result,
    model::{Object, sealed::Identity},
    request::Page,
};

/// Decoded objects that wait to be handed over, the last one first.
pub(crate) trait Stack {
    fn push_json(&mut self, text: &str) -> serde_json::Result<()>;

    /// Returns false at the end of the page.
    fn push_item(&mut self, page: &mut Page) -> Result<bool>;

    fn top(&self) -> Identity<'_>;

    fn discard(&mut self);
}

impl<T: Object> Stack for Vec<T> {
    fn push_json(&mut self, text: &str) -> serde_json::Result<()> {
        serde_json::from_str(text).map(|object| self.push(object))
    }

    fn push_item(&mut self, page: &mut Page) -> Result<bool> {
        Ok(page.next_item()?.map(|object| self.push(object)).is_some())
    }

    fn top(&self) -> Identity<'_> {
        self.last().map_or(Identity { namespace: "", name: "", uid: "", resource_version: "" }, T::identity)
    }

    fn discard(&mut self) {
        self.pop();
    }
}
