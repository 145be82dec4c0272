//! Writes protobuf by hand, as an API server frames it.

use crate::Response;

pub const MEDIA_TYPE: &str = "application/vnd.kubernetes.protobuf";

fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

pub fn number(field: u64, value: i64) -> Vec<u8> {
    [varint(field << 3), varint(value.cast_unsigned())].concat()
}

/// The start of a field that claims this length.
pub fn head(field: u64, length: u64) -> Vec<u8> {
    [varint(field << 3 | 2), varint(length)].concat()
}

pub fn bytes(field: u64, value: impl AsRef<[u8]>) -> Vec<u8> {
    [&head(field, value.as_ref().len() as u64), value.as_ref()].concat()
}

pub fn message(field: u64, fields: &[Vec<u8>]) -> Vec<u8> {
    bytes(field, fields.concat())
}

/// All of an envelope that comes before its message.
pub fn prefix(api_version: &str, kind: &str) -> Vec<u8> {
    [b"k8s\0".to_vec(), message(1, &[bytes(1, api_version), bytes(2, kind)])].concat()
}

pub fn envelope(api_version: &str, kind: &str, object: &[u8]) -> Vec<u8> {
    [prefix(api_version, kind), bytes(2, object), bytes(3, ""), bytes(4, "")].concat()
}

pub fn pod_list(version: &str, token: &str, pods: &[Vec<u8>]) -> Vec<u8> {
    let metadata = message(1, &[bytes(1, ""), bytes(2, version), bytes(3, token)]);
    let fields: Vec<_> = [metadata].into_iter().chain(pods.iter().map(|pod| bytes(2, pod))).collect();
    envelope("v1", "PodList", &fields.concat())
}

pub fn event(type_: &str, envelope: &[u8]) -> Vec<u8> {
    let frame = [bytes(1, type_), message(2, &[bytes(1, envelope)])].concat();
    [&(frame.len() as u32).to_be_bytes()[..], &frame].concat()
}

pub fn reply(status: u16, body: impl Into<Vec<u8>>) -> Response {
    Response::bytes(status, body).header("Content-Type", MEDIA_TYPE)
}

pub fn watch_reply(events: &[Vec<u8>]) -> Response {
    Response::bytes(200, events.concat()).header("Content-Type", &format!("{MEDIA_TYPE};stream=watch"))
}
