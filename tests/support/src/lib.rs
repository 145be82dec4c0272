//! Loopback servers, relays and certificates for the tests.

pub mod awkward;
mod listener;
mod mock;
mod pki;
pub mod protobuf;
mod proxy;
mod relay;
pub mod subprocess;

pub use listener::Peer;
pub use mock::{MockServer, Request, Response, gzip};
pub use pki::{Ca, Certified};
pub use proxy::{Proxy, Tunnel};
pub use relay::{Direction, Relay};
