//! A list of objects of any type.

use serde::{Deserialize, Serialize};

use super::{ItemList, Object, V1ListMeta, access, macros::slice_methods, sealed::HoldsItems};

/// A list of `T`, for the calls whose reply has no list model of its own. It iterates over its items.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ObjectList<T> {
    /// The list's group and version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
    /// The list's kind, as in `PodList`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The list's version and continue token.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Box<V1ListMeta>>,
    /// The objects. Count and iterate with the list's own `len()` and `iter()`: this field is an `Option`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub items: Option<Vec<T>>,
}

impl<T> ObjectList<T> {
    /// The list's group and version. Empty if absent.
    pub fn api_version(&self) -> &str {
        self.api_version.as_deref().unwrap_or_default()
    }

    /// The list's kind. Empty if absent.
    pub fn kind(&self) -> &str {
        self.kind.as_deref().unwrap_or_default()
    }

    /// The list's version and continue token. Empty if absent.
    pub fn metadata(&self) -> &V1ListMeta {
        access::model(&self.metadata, V1ListMeta::EMPTY)
    }

    /// The objects. Empty if absent.
    pub fn items(&self) -> &[T] {
        self.items.as_deref().unwrap_or_default()
    }

    slice_methods!(items, T);
}

impl<T> Default for ObjectList<T> {
    fn default() -> Self {
        Self { api_version: None, kind: None, metadata: None, items: None }
    }
}

impl<T> IntoIterator for ObjectList<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.unwrap_or_default().into_iter()
    }
}

impl<'a, T> IntoIterator for &'a ObjectList<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items().iter()
    }
}

impl<T: Object> ItemList for ObjectList<T> {
    type Item = T;
}

impl<T> HoldsItems<T> for ObjectList<T> {
    fn set_items(&mut self, items: Vec<T>) {
        self.items = Some(items);
    }
}
