//! Patching, and server-side apply.

use std::{fmt::Write, marker::PhantomData};

use serde::de::DeserializeOwned;

use super::{
    Call, Described, json,
    macros::{builder, calls},
};

/// The manager of an apply that names none.
pub(crate) const DEFAULT_FIELD_MANAGER: &str = "kubernetes-blocking";

/// How the server reads a patch's body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatchType {
    /// An array of operations (RFC 6902).
    Json,
    /// An object to merge in, where `null` removes a field and a list replaces the old one (RFC 7386).
    Merge,
    /// Like `Merge`, but lists such as a pod's containers merge item by item. For built-in kinds only.
    Strategic,
    /// Server-side apply: the body holds `apiVersion`, `kind` and every field that this manager wants.
    /// The object is created if it is absent. The `field_manager` is `kubernetes-blocking` unless set.
    Apply,
}

impl PatchType {
    fn content_type(self) -> &'static str {
        match self {
            Self::Json => "application/json-patch+json",
            Self::Merge => "application/merge-patch+json",
            Self::Strategic => "application/strategic-merge-patch+json",
            Self::Apply => "application/apply-patch+yaml",
        }
    }
}

/// Patches an object or a subresource.
///
/// An array body is a JSON Patch. An object is a strategic merge, or a merge patch for a custom object.
#[must_use = "a builder sends nothing until `.call()`"]
pub struct Patch<T> {
    pub(crate) call: Call,
    patch_type: PatchType,
    reply: PhantomData<fn() -> T>,
}

builder!(Patch<T>, patch_type, reply);

impl<T: DeserializeOwned> Patch<T> {
    /// `for_object` is the type of a body that is not an array.
    pub(crate) fn new(call: Call, for_object: PatchType) -> Self
    where
        T: Described,
    {
        Self::of(call.expecting(T::expected()), for_object)
    }

    /// For a call that already says what it expects, or that takes any reply.
    pub(crate) fn of(mut call: Call, for_object: PatchType) -> Self {
        let patch_type = infer(&mut call, for_object);
        Self { call, patch_type, reply: PhantomData }
    }

    /// Names the patch's type, in place of the one that follows from the body.
    pub fn patch_type(mut self, patch_type: PatchType) -> Self {
        self.patch_type = patch_type;
        self
    }

    calls! {
        /// Sends the request and returns the patched object.
        T, json::object
    }

    fn finish(self) -> Call {
        finish(self.call, self.patch_type)
    }
}

fn infer(call: &mut Call, for_object: PatchType) -> PatchType {
    match call.body.as_ref().and_then(|body| body.first()) {
        Some(b'[') => return PatchType::Json,
        Some(b'{') => {}
        _ => call.refuse("a patch is an object or an array; if it is text, parse it into a `Value` first"),
    }
    for_object
}

fn finish(mut call: Call, patch_type: PatchType) -> Call {
    call.default_header("Content-Type", patch_type.content_type());
    if call.header("Content-Type") == Some(PatchType::Apply.content_type()) {
        if call.get("fieldManager").is_none() {
            call.set("fieldManager", DEFAULT_FIELD_MANAGER.into());
        }
        call.body = call.body.map(|json| escape_for_yaml(&String::from_utf8_lossy(&json)).into_bytes());
    } else if call.get("force") == Some("false") {
        // The server refuses even that on anything but an apply.
        call.take("force");
    }
    call
}

/// The server reads an apply's JSON with a YAML parser, which refuses some raw characters and takes others
/// for line breaks. It also refuses surrogate pairs, so emoji must stay raw.
fn escape_for_yaml(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                let _ = write!(escaped, "\\u{:04x}", u32::from(character));
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
