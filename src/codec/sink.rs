//! The only part of a list or a watch that knows the objects' type, and so is compiled in a user's crate.

use serde::de::IgnoredAny;

use crate::model::{
    Object,
    reflect::{Record, Schema},
    sealed::{Identity, SharedColumns},
};

/// Where decoded objects wait to be handed over.
pub(crate) trait Sink {
    /// `None` unless the objects are one of this crate's models.
    fn schema(&self) -> Option<&'static Schema>;

    /// Adds the object that `text` begins with, and returns its length.
    fn push_json(&mut self, text: &str) -> serde_json::Result<usize>;

    /// Adds an empty model, and returns it to be filled.
    fn push_model(&mut self) -> Option<&mut dyn Record>;

    fn last_model(&mut self) -> Option<&mut dyn Record>;

    fn last_identity(&self) -> Identity<'_>;

    /// Gives the last object the type that the server left out of a list's item.
    fn fill_in_kind(&mut self, api_version: &str, kind: &str);

    /// If the last object is a Table's row, gives it the columns that it lacks, or else remembers its own.
    fn share_columns(&mut self, columns: &mut SharedColumns);

    /// Drops the last object. Returns false if there was none.
    fn discard(&mut self) -> bool;
}

impl<T: Object> Sink for Vec<T> {
    fn schema(&self) -> Option<&'static Schema> {
        Some(T::as_model()?.schema)
    }

    fn push_json(&mut self, text: &str) -> serde_json::Result<usize> {
        let mut json = serde_json::Deserializer::from_str(text);
        self.push(T::deserialize(&mut json)?);
        Ok(json.into_iter::<IgnoredAny>().byte_offset())
    }

    fn push_model(&mut self) -> Option<&mut dyn Record> {
        self.push((T::as_model()?.new)());
        self.last_model()
    }

    fn last_model(&mut self) -> Option<&mut dyn Record> {
        Some((T::as_model()?.record)(self.last_mut()?))
    }

    fn last_identity(&self) -> Identity<'_> {
        self.last().map(T::identity).unwrap_or_default()
    }

    fn fill_in_kind(&mut self, api_version: &str, kind: &str) {
        if let Some(object) = self.last_mut() {
            object.fill_in_kind(api_version, kind);
        }
    }

    fn share_columns(&mut self, columns: &mut SharedColumns) {
        if let Some(object) = self.last_mut() {
            object.share_columns(columns);
        }
    }

    fn discard(&mut self) -> bool {
        self.pop().is_some()
    }
}
