//! Schemas for the types that models are made of. The models get theirs from their macro.

use crate::model::{ByteString, IntOrString, Quantity, RawJson};

crate::__json_schema!(ByteString);
crate::__json_schema!(IntOrString);
crate::__json_schema!(Quantity);
crate::__json_schema!(RawJson);
