//! The traits that say what can be stored, listed and watched.

use std::borrow::Cow;

use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, value::MapDeserializer},
};

use super::{V1ObjectMeta, pointer::entries, prelude::*};

/// A kind with a collection of its own. Implement it to use your own serde type for a custom resource.
///
/// Such a type keeps only the fields that it declares. A [generated model](crate::guide::custom_resources) keeps all.
///
/// ```
/// use kubernetes::client::{Resource, V1ObjectMeta};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Backup {
///     metadata: V1ObjectMeta,
///     spec: kubernetes::Value,
/// }
///
/// impl Resource for Backup {
///     const API_VERSION: &'static str = "example.com/v1";
///     const KIND: &'static str = "Backup";
///     const PLURAL: &'static str = "backups";
///     const NAMESPACED: bool = true;
///
///     fn metadata(&self) -> &V1ObjectMeta {
///         &self.metadata
///     }
/// }
/// ```
pub trait Resource: Serialize + DeserializeOwned {
    /// The group and version, as in `apps/v1`; `v1` alone for the core group.
    const API_VERSION: &'static str;
    /// As in `Deployment`.
    const KIND: &'static str;
    /// The collection's name in a path, as in `deployments`.
    const PLURAL: &'static str;
    /// Whether each object lives in a namespace.
    const NAMESPACED: bool;

    /// The object's name, labels and the like.
    fn metadata(&self) -> &V1ObjectMeta;

    /// Not part of the API. Only this crate's models return something, which lets them be read from protobuf.
    #[doc(hidden)]
    fn __as_model() -> Option<reflect::Model<Self>> {
        None
    }
}

/// What a list or a watch can yield: any [`Resource`], [`PartialObjectMetadata`] or `Value`. Sealed.
pub trait Object: Serialize + DeserializeOwned + sealed::Identified {}

impl<T: Serialize + DeserializeOwned + sealed::Identified> Object for T {}

/// The reply of a list call: a list model, an [`ObjectList`](super::ObjectList) or `Value`. Sealed.
pub trait ItemList: DeserializeOwned + sealed::HoldsItems<Self::Item> {
    /// The type of its items.
    type Item: Object;
}

/// The group, which is empty for the core one, and the version.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// An object's `apiVersion` and `kind`. An absent one is empty.
pub(crate) fn type_of(object: &serde_json::Value) -> (&str, &str) {
    let text = |key| object[key].as_str().unwrap_or_default();
    (text("apiVersion"), text("kind"))
}

/// An object's group and kind, which stay the same from version to version.
pub(crate) fn group_kind(object: &serde_json::Value) -> (&str, &str) {
    let (api_version, kind) = type_of(object);
    (split_api_version(api_version).0, kind)
}

pub(crate) mod sealed {
    /// What tells one object, and one state of it, from another. Absent parts are empty.
    #[derive(Default)]
    pub struct Identity<'a> {
        pub namespace: &'a str,
        pub name: &'a str,
        pub uid: &'a str,
        pub resource_version: &'a str,
    }

    pub trait Identified {
        fn identity(&self) -> Identity<'_>;

        /// It may lack `managedFields`.
        fn metadata_of(object: &Self) -> std::borrow::Cow<'_, super::V1ObjectMeta>
        where
            Self: Sized;

        /// The `apiVersion` and `kind`, which are empty where the object does not tell.
        fn type_of(_object: &Self) -> (&str, &str)
        where
            Self: Sized,
        {
            ("", "")
        }

        fn as_model() -> Option<super::reflect::Model<Self>>
        where
            Self: Sized,
        {
            None
        }

        /// Gives an item of a built-in list the type that the server left out. Models know their own.
        fn fill_in_kind(&mut self, _api_version: &str, _kind: &str) {}

        fn share_columns(&mut self, _columns: &mut SharedColumns) {}
    }

    /// A Table names its columns once for all rows, and a watch only in its first event.
    pub type SharedColumns = Option<std::sync::Arc<[crate::model::table::Column]>>;

    /// A type that a body can be given as, besides `Value`.
    pub trait Typed: serde::Serialize {}

    pub trait HoldsItems<T> {
        fn set_items(&mut self, items: Vec<T>);
    }
}

use sealed::{HoldsItems, Identified, Identity};

impl<'a> From<&'a V1ObjectMeta> for Identity<'a> {
    fn from(metadata: &'a V1ObjectMeta) -> Self {
        Self {
            namespace: metadata.namespace(),
            name: metadata.name(),
            uid: metadata.uid(),
            resource_version: metadata.resource_version(),
        }
    }
}

impl<T: Resource> Identified for T {
    fn identity(&self) -> Identity<'_> {
        self.metadata().into()
    }

    fn metadata_of(object: &Self) -> Cow<'_, V1ObjectMeta> {
        Cow::Borrowed(object.metadata())
    }

    fn type_of(_object: &Self) -> (&str, &str) {
        (T::API_VERSION, T::KIND)
    }

    fn as_model() -> Option<reflect::Model<Self>> {
        T::__as_model()
    }
}

impl<T: Resource> sealed::Typed for T {}

impl sealed::Typed for super::V1DeleteOptions {}

impl Identified for PartialObjectMetadata {
    fn identity(&self) -> Identity<'_> {
        self.metadata().into()
    }

    fn metadata_of(object: &Self) -> Cow<'_, V1ObjectMeta> {
        Cow::Borrowed(object.metadata())
    }

    fn as_model() -> Option<reflect::Model<Self>> {
        Some(reflect::Model::new())
    }
}

impl Identified for Value {
    fn identity(&self) -> Identity<'_> {
        let text = |key: &str| self["metadata"][key].as_str().unwrap_or_default();
        Identity {
            namespace: text("namespace"),
            name: text("name"),
            uid: text("uid"),
            resource_version: text("resourceVersion"),
        }
    }

    fn metadata_of(object: &Self) -> Cow<'_, V1ObjectMeta> {
        let fields = entries(&object["metadata"]).filter(|(key, _)| *key != "managedFields");
        let fields = MapDeserializer::new(fields.map(|(key, value)| (key.as_str(), value)));
        Cow::Owned(V1ObjectMeta::deserialize(fields).unwrap_or_default())
    }

    fn type_of(object: &Self) -> (&str, &str) {
        type_of(object)
    }

    fn fill_in_kind(&mut self, api_version: &str, kind: &str) {
        if let Some(object) = self.as_object_mut() {
            object.entry("apiVersion").or_insert_with(|| api_version.into());
            object.entry("kind").or_insert_with(|| kind.into());
        }
    }
}

impl ItemList for Value {
    type Item = Self;
}

impl HoldsItems<Self> for Value {
    fn set_items(&mut self, items: Vec<Self>) {
        if let Some(list) = self.as_object_mut() {
            list.insert("items".into(), items.into());
        }
    }
}

model! {
    /// An object's metadata alone, as `.metadata_only()` on a list yields it.
    PartialObjectMetadata ("meta.k8s.io/v1", "PartialObjectMetadata") {
        /// `meta.k8s.io/v1`, whatever the object's own group.
        api_version: String, "apiVersion", -1, Kept, Plain, text(with_api_version);
        /// `PartialObjectMetadata`, whatever the object's own kind.
        kind: String, "kind", -2, Kept, Plain, text(with_kind);
        /// The object's name, labels and the like.
        metadata: Box<V1ObjectMeta>, "metadata", 1, Kept, Plain, model(with_metadata, metadata_mut, V1ObjectMeta);
    }
}
