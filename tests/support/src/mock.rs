//! An HTTP or HTTPS server on loopback that answers as a test tells it to.

mod request;
mod response;

use std::{
    net::{Ipv4Addr, SocketAddr},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

pub use request::Request;
pub use response::{Response, gzip};
use rustls::ServerConfig;

use crate::{Ca, Certified, listener::Listener};

/// Keeps connections alive, records every request, and stops when dropped.
pub struct MockServer {
    listener: Listener,
    scheme: &'static str,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl MockServer {
    pub fn start(answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::start_at(Ipv4Addr::LOCALHOST, answer)
    }

    /// On another address of the loopback device.
    pub fn start_at(ip: Ipv4Addr, answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::listen(ip, None, answer)
    }

    /// Gives these responses in order, and then the last one again and again.
    pub fn script(responses: impl IntoIterator<Item = Response>) -> Self {
        let responses: Vec<_> = responses.into_iter().collect();
        let served = AtomicUsize::new(0);
        Self::start(move |_| {
            responses[served.fetch_add(1, Ordering::SeqCst).min(responses.len() - 1)].clone()
        })
    }

    /// With a certificate from `ca`, which also signs the clients' certificates.
    pub fn start_tls(ca: &Ca, answer: impl Fn(&Request) -> Response + Send + Sync + 'static) -> Self {
        Self::start_tls_as(&ca.issue("server"), ca, answer)
    }

    pub fn start_tls_as(
        identity: &Certified,
        client_ca: &Ca,
        answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        Self::listen(Ipv4Addr::LOCALHOST, Some(client_ca.server_config(identity)), answer)
    }

    fn listen(
        ip: Ipv4Addr,
        tls: Option<Arc<ServerConfig>>,
        answer: impl Fn(&Request) -> Response + Send + Sync + 'static,
    ) -> Self {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let listener = Listener::start_at(ip, tls, move |mut peer| {
            loop {
                let request = Request::read(&mut peer)?;
                log.lock().unwrap().push(request.clone());
                if !answer(&request).send(&mut peer)? {
                    return Ok(());
                }
            }
        });
        Self { listener, scheme, requests }
    }

    pub fn address(&self) -> SocketAddr {
        self.listener.address
    }

    pub fn url(&self) -> String {
        format!("{}://{}", self.scheme, self.address())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// How many connections were ever accepted.
    pub fn connections(&self) -> usize {
        self.listener.accepted()
    }

    pub fn open_connections(&self) -> usize {
        self.listener.open()
    }

    pub fn close_connections(&self) {
        self.listener.close_all();
    }
}
