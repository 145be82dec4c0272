//! The models, without a server.

mod accessors;
mod debug;
mod decoding;
mod encoding;
mod values;

fn decode<T: serde::de::DeserializeOwned>(value: kubernetes::Value) -> T {
    serde_json::from_str(&value.to_string()).unwrap()
}
