//! What logs, exec, attach and port-forward return. Python's `kubernetes.stream`.
//!
//! | Call | Returns |
//! |---|---|
//! | [`Log::follow`](crate::request::Log::follow) | [`LogLines`] |
//! | [`Exec::call`](crate::request::Exec::call), [`Attach::call`](crate::request::Attach::call) | [`Output`] |
//! | [`Exec::spawn`](crate::request::Exec::spawn), [`Attach::spawn`](crate::request::Attach::spawn) | [`Child`] |
//! | [`PortForward::call`](crate::request::PortForward::call) | [`PortStream`] |
//! | [`PortForward::listen`](crate::request::PortForward::listen) | [`PortListener`] |
//!
//! Each has a connection of its own, so it never holds up the client's other calls.

mod child;
mod listener;
mod log;
mod pipe;
mod pod;
mod port;
mod process;

pub use self::{
    child::{Child, ChildOutput, ChildStdin, Resizer},
    listener::PortListener,
    log::LogLines,
    port::PortStream,
    process::Output,
};
pub(crate) use self::{
    log::Run,
    pod::{default_container, with_default_container},
};
