//! Protobuf against JSON, and objects that do not fit their type, on real servers.

mod equality;
mod fixtures;
mod protobuf;
mod undecodable;
