//! What the exported macros expand to, and what `kubernetes-codegen` reads. Not part of the API.

pub use serde;

#[cfg(feature = "schemars")]
pub use crate::crd::declare::{ReadObject, WrittenObject, kind_schema};
pub use crate::model::{
    access::*,
    debug::record as debug,
    decode::node as decode,
    encode::record as encode,
    equal::records as equal,
    openapi::openapi_schema,
    reflect::{
        FieldOrUnknown, FieldSchema, Mark, Parts, Record, Schema, Style, UnknownFields, Zero, field_at,
        set_kind,
    },
};
