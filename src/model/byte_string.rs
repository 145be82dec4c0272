//! Bytes that travel as base64.

use std::{fmt, ops::Deref};

use base64::{
    Engine, alphabet,
    engine::general_purpose::{GeneralPurpose, PAD, STANDARD},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Result};

/// Decoded bytes, such as a Secret's value. They are base64 only on the wire.
///
/// Text converts as it stands, so text that is already base64 would be encoded twice: give that to
/// [`from_base64`](Self::from_base64). It derefs to `[u8]`. `Debug` shows only the length.
///
/// ```
/// use kubernetes::client::*;
///
/// let secret = V1Secret::new().with_data([("password", "hunter2")]);
/// assert_eq!(secret.data()["password"].to_str()?, "hunter2");
/// assert_eq!(kubernetes::json!(secret)["data"]["password"], "aHVudGVyMg==");
///
/// let same = V1Secret::new().with_data([("password", ByteString::from_base64("aHVudGVyMg==")?)]);
/// assert_eq!(same, secret);
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteString(Vec<u8>);

impl ByteString {
    /// Decodes standard base64 with its padding, as a manifest or `base64` on the command line has it.
    ///
    /// Line breaks and spare bits are skipped, as the server and kubectl skip them. The error does not quote
    /// the text.
    pub fn from_base64(text: impl AsRef<str>) -> Result<Self> {
        const LENIENT: GeneralPurpose =
            GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
        let bytes = LENIENT.decode(text.as_ref().replace(['\r', '\n'], ""));
        bytes.map(Self).map_err(|_| Error::input("the text is not standard base64 with its padding"))
    }

    /// The bytes as text, or an error if they are not UTF-8.
    pub fn to_str(&self) -> Result<&str> {
        str::from_utf8(&self.0)
            .map_err(|error| Error::decode(format_args!("the bytes are not text: {error}")))
    }

    /// The bytes as they go on the wire, which is also how a `Value` must hold them.
    pub fn to_base64(&self) -> String {
        STANDARD.encode(&self.0)
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The bytes, owned.
    pub fn into_vec(self) -> Vec<u8> {
        self.0
    }
}

impl Deref for ByteString {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for ByteString {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

macro_rules! from_borrowed {
    ($($ty:ty),*) => {$(
        impl From<&$ty> for ByteString {
            fn from(bytes: &$ty) -> Self {
                Self(<$ty as AsRef<[u8]>>::as_ref(bytes).to_vec())
            }
        }
    )*};
}

from_borrowed!(str, String, [u8], Vec<u8>, ByteString);

impl From<Vec<u8>> for ByteString {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl From<String> for ByteString {
    fn from(text: String) -> Self {
        Self(text.into_bytes())
    }
}

impl<const N: usize> From<[u8; N]> for ByteString {
    fn from(bytes: [u8; N]) -> Self {
        Self(bytes.into())
    }
}

impl<const N: usize> From<&[u8; N]> for ByteString {
    fn from(bytes: &[u8; N]) -> Self {
        Self(bytes.into())
    }
}

impl From<ByteString> for Vec<u8> {
    fn from(bytes: ByteString) -> Self {
        bytes.0
    }
}

impl fmt::Debug for ByteString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} bytes>", self.0.len())
    }
}

impl Serialize for ByteString {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_base64())
    }
}

impl<'de> Deserialize<'de> for ByteString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::decode::node(deserializer)
    }
}
