//! What a create or a replace takes.

use serde::Serialize;
use serde_json::Value;

use crate::model::sealed::Typed;

/// A request body for the model `T`: the model or a `Value`, owned or borrowed. Sealed.
#[diagnostic::on_unimplemented(
    message = "this call takes a `{T}` or a `Value` as its body, not a `{Self}`",
    label = "expected `{T}` or `Value`, owned or borrowed"
)]
pub trait Body<T>: Serialize + Sealed<T> {}

pub trait Sealed<T> {}

impl<T: Typed> Sealed<T> for T {}
impl<T: Typed> Sealed<T> for &T {}
impl<T> Sealed<T> for Value {}
impl<T> Sealed<T> for &Value {}

impl<T: Typed> Body<T> for T {}
impl<T: Typed> Body<T> for &T {}
impl<T> Body<T> for Value {}
impl<T> Body<T> for &Value {}
