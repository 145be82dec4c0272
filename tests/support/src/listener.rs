//! What the mock server and the proxies share: a thread for each connection, all ended on drop.

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    thread::{self, JoinHandle},
};

use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub(crate) struct Listener {
    pub address: SocketAddr,
    shared: Arc<Shared>,
    acceptor: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    accepted: AtomicUsize,
    open: Mutex<BTreeMap<usize, TcpStream>>,
    dropped: AtomicBool,
}

/// The server's end of a connection.
pub enum Peer {
    Plain(TcpStream),
    Tls(Box<StreamOwned<ServerConnection, TcpStream>>),
}

impl Listener {
    pub fn start(
        tls: Option<Arc<ServerConfig>>,
        serve: impl Fn(Peer) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self::start_at(Ipv4Addr::LOCALHOST, tls, serve)
    }

    pub fn start_at(
        ip: Ipv4Addr,
        tls: Option<Arc<ServerConfig>>,
        serve: impl Fn(Peer) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind((ip, 0)).unwrap();
        let address = listener.local_addr().unwrap();
        let (shared, serve) = (Arc::new(Shared::default()), Arc::new(serve));
        let state = shared.clone();
        let acceptor = thread::spawn(move || {
            for tcp in listener.incoming().flatten().take_while(|_| !state.dropped.load(SeqCst)) {
                tcp.set_nodelay(true).ok();
                let number = state.accepted.fetch_add(1, SeqCst);
                state.open.lock().unwrap().insert(number, tcp.try_clone().unwrap());
                let peer = match tls.clone().map(|config| ServerConnection::new(config).unwrap()) {
                    Some(session) => Peer::Tls(Box::new(StreamOwned::new(session, tcp))),
                    None => Peer::Plain(tcp),
                };
                let (state, serve) = (state.clone(), serve.clone());
                thread::spawn(move || {
                    serve(peer).ok();
                    state.open.lock().unwrap().remove(&number);
                });
            }
        });
        Self { address, shared, acceptor: Some(acceptor) }
    }

    pub fn accepted(&self) -> usize {
        self.shared.accepted.load(SeqCst)
    }

    pub fn open(&self) -> usize {
        self.shared.open.lock().unwrap().len()
    }

    pub fn close_all(&self) {
        for tcp in self.shared.open.lock().unwrap().values() {
            tcp.shutdown(Shutdown::Both).ok();
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.shared.dropped.store(true, SeqCst);
        if TcpStream::connect(self.address).is_ok() {
            self.acceptor.take().map(JoinHandle::join);
        }
        self.close_all();
    }
}

impl Peer {
    pub fn tcp(&self) -> &TcpStream {
        match self {
            Self::Plain(tcp) => tcp,
            Self::Tls(stream) => &stream.sock,
        }
    }

    /// Sends one piece of a chunked body. An empty piece ends the body.
    pub fn chunk(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        let bytes = bytes.as_ref();
        self.write_all(&[format!("{:x}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat())
    }

    /// Stays silent until the client hangs up.
    pub fn stall(&mut self) -> io::Result<()> {
        io::copy(self, &mut io::sink()).map(drop)
    }
}

impl Read for Peer {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Plain(tcp) => tcp.read(buffer),
            Self::Tls(stream) => stream.read(buffer),
        }
    }
}

impl Write for Peer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Plain(tcp) => tcp.write(bytes),
            Self::Tls(stream) => stream.write(bytes).and_then(|count| stream.flush().map(|()| count)),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
