//! The API's data types, named as in the Python client.
//!
//! Every field is public and an `Option`, so absent differs from zero. Each has a getter of its own name,
//! which leaves nothing to unwrap on the way down, and a `with_` setter:
//!
//! ```
//! use kubernetes::client::*;
//!
//! let nginx = V1Container::new().with_name("web").with_image("nginx");
//! let mut pod = V1Pod::new()
//!     .with_metadata(V1ObjectMeta::new().with_name("web").with_labels([("app", "web")]))
//!     .with_spec(V1PodSpec::new().with_containers([nginx]));
//! assert_eq!(pod.spec().containers()[0].image(), "nginx");
//! assert_eq!(pod.status().phase(), "");
//!
//! pod.spec_mut().security_context_mut().run_as_user = Some(1000); // `_mut` creates what is absent
//! assert_eq!(pod.spec().security_context().run_as_user(), Some(1000));
//! *pod.status_mut() = V1PodStatus::new(); // and saves boxing a model that you assign
//! ```
//!
//! Decoding enforces no "required" field and reads `null` as absent; in a map or a list it is the empty
//! value, as it is to the server. So a model cannot say "remove this key": that takes a `Value` patch. Fields that this crate does not know
//! are kept and written back, so reading and replacing an object on a newer server erases nothing.
//! `Debug` leaves out absent fields, and never shows a Secret's values or a token.

#[doc(hidden)]
pub(crate) mod access;
mod accessors;
mod byte_string;
mod custom;
#[doc(hidden)]
pub(crate) mod debug;
#[doc(hidden)]
pub(crate) mod decode;
#[doc(hidden)]
pub(crate) mod encode;
#[doc(hidden)]
pub(crate) mod equal;
#[rustfmt::skip]
#[allow(deprecated)]
mod generated;
mod int_or_string;
mod macros;
mod metrics;
mod object;
mod object_list;
#[doc(hidden)]
pub(crate) mod openapi;
pub(crate) mod pointer;
pub(crate) mod quantity;
mod raw_json;
#[doc(hidden)]
pub(crate) mod reflect;
mod spelling;
pub(crate) mod table;
mod time;

pub use byte_string::ByteString;
pub use generated::*;
pub use int_or_string::IntOrString;
pub use metrics::{ContainerMetrics, NodeMetrics, PodMetrics};
pub use object::{ItemList, Object, PartialObjectMetadata, Resource};
pub(crate) use object::{group_kind, sealed, split_api_version, type_of};
pub use object_list::ObjectList;
pub use quantity::Quantity;
pub use raw_json::RawJson;

/// What a `model!` table needs in scope.
mod prelude {
    pub(super) use std::collections::BTreeMap;

    pub(super) use chrono::{DateTime, Utc};
    pub(super) use serde_json::Value;

    pub(super) use super::{
        ByteString, IntOrString, ItemList, Quantity, RawJson, Resource,
        macros::{list, model, resource, slice_methods},
        reflect, sealed,
    };
}
