//! Reaching a pod's port through the API server.

use std::net::ToSocketAddrs;

use super::{Call, macros::builder};
use crate::{
    Error, Result,
    stream::{PortListener, PortStream},
    sync::Stopper,
};

/// Connects to a TCP port of a pod.
///
/// ```no_run
/// # fn run(v1: kubernetes::client::CoreV1Api) -> kubernetes::Result<()> {
/// let forward = v1.connect_get_namespaced_pod_portforward("db-0", "default").ports(5432).listen("127.0.0.1:0")?;
/// println!("postgres://{}", forward.local_addr());
/// # Ok(()) }
/// ```
#[must_use = "a builder sends nothing until `.call()` or `.listen(..)`"]
pub struct PortForward {
    pub(crate) call: Call,
}

builder!(PortForward);

impl PortForward {
    pub(crate) fn new(call: Call) -> Self {
        Self { call }
    }

    /// The pod's port. For several ports, make a call for each.
    pub fn ports(mut self, port: u16) -> Self {
        self.call.set("ports", port.to_string());
        self
    }

    /// Opens one connection to the port.
    pub fn call(self) -> Result<PortStream> {
        PortStream::open(&self.finish(), Stopper::new())
    }

    /// Listens on a local address, and forwards each connection to the port, as `kubectl port-forward` does.
    ///
    /// Whoever can reach `address` reaches the pod, so keep it on loopback unless that is meant.
    pub fn listen(self, address: impl ToSocketAddrs) -> Result<PortListener> {
        let call = self.finish();
        let addresses = address.to_socket_addrs().map_err(|error| {
            Error::input(format_args!(
                "{call}: cannot listen there: {error}; write it as in \"127.0.0.1:8080\""
            ))
        })?;
        PortListener::start(call, &addresses.collect::<Vec<_>>())
    }

    fn finish(mut self) -> Call {
        if self.call.get("ports").is_none_or(|port| port == "0") {
            self.call.refuse("there is no port to forward to; name the pod's with `.ports(..)`");
        }
        self.call
    }
}
