//! Bytes that travel as base64.

use std::{fmt, ops::Deref};

use base64::{
    Engine, alphabet,
    engine::general_purpose::{GeneralPurpose, PAD, STANDARD},
};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Decoded bytes, such as a Secret's value. They are base64 only on the wire.
///
/// It derefs to `[u8]`. `Debug` shows only the length.
///
/// ```
/// use kubernetes::client::V1Secret;
///
/// let secret = V1Secret::new().with_data([("password", "hunter2")]);
/// assert_eq!(String::from_utf8_lossy(&secret.data()["password"]), "hunter2");
/// assert_eq!(kubernetes::json!(secret)["data"]["password"], "aHVudGVyMg==");
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteString(Vec<u8>);

impl ByteString {
    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The bytes, owned.
    pub fn into_vec(self) -> Vec<u8> {
        self.0
    }

    /// Line breaks and spare bits are skipped, as the server and kubectl skip them.
    pub(crate) fn from_base64(text: &str) -> Option<Self> {
        const LENIENT: GeneralPurpose =
            GeneralPurpose::new(&alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));
        LENIENT.decode(text.replace(['\r', '\n'], "")).ok().map(Self)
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
        serializer.serialize_str(&STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for ByteString {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        super::decode::node(deserializer)
    }
}
