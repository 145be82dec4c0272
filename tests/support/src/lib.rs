//! Loopback servers, relays and certificates for the tests.

pub mod awkward;
mod listener;
mod logs;
mod mock;
mod pki;
pub mod protobuf;
mod proxy;
#[cfg(target_os = "linux")]
mod pty;
mod relay;
pub mod subprocess;
mod wait;

pub use listener::Peer;
pub use logs::Logs;
pub use mock::{MockServer, Request, Response, gzip};
pub use pki::{Ca, Certified};
pub use proxy::{Proxy, Tunnel};
#[cfg(target_os = "linux")]
pub use pty::Pty;
pub use relay::{Direction, Relay};
pub use wait::{PATIENCE, eventually};
