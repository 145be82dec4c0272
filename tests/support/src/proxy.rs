//! HTTP CONNECT and SOCKS5 proxies. Each leads to one server, whatever target it is asked for.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use rustls::ServerConfig;

use crate::{Ca, Peer, Request, listener::Listener};

pub struct Proxy {
    listener: Listener,
    scheme: &'static str,
    tunnels: Arc<Mutex<Vec<Tunnel>>>,
}

/// What a client asked a proxy for.
#[derive(Clone, Debug, PartialEq)]
pub struct Tunnel {
    /// `host:port`.
    pub target: String,
    /// The `Proxy-Authorization` header, or SOCKS5's `user:password`.
    pub login: Option<String>,
}

/// Reads the client's wish, and returns it with the bytes that grant it.
type Negotiate = fn(&mut Peer) -> io::Result<(Tunnel, &'static [u8])>;

impl Proxy {
    pub fn http(server: SocketAddr) -> Self {
        Self::start("http", None, server, connect)
    }

    pub fn https(server: SocketAddr, ca: &Ca) -> Self {
        Self::start("https", Some(ca.server_config(&ca.issue("proxy"))), server, connect)
    }

    pub fn socks5(server: SocketAddr) -> Self {
        Self::start("socks5", None, server, socks5)
    }

    fn start(
        scheme: &'static str,
        tls: Option<Arc<ServerConfig>>,
        server: SocketAddr,
        negotiate: Negotiate,
    ) -> Self {
        let tunnels = Arc::new(Mutex::new(Vec::new()));
        let log = tunnels.clone();
        let listener = Listener::start(tls, move |mut peer| {
            let (tunnel, granted) = negotiate(&mut peer)?;
            log.lock().unwrap().push(tunnel);
            let upstream = TcpStream::connect(server)?;
            upstream.set_nodelay(true)?;
            peer.write_all(granted)?;
            relay(peer, &upstream)
        });
        Self { listener, scheme, tunnels }
    }

    pub fn url(&self) -> String {
        format!("{}://{}", self.scheme, self.listener.address)
    }

    pub fn tunnels(&self) -> Vec<Tunnel> {
        self.tunnels.lock().unwrap().clone()
    }
}

fn connect(peer: &mut Peer) -> io::Result<(Tunnel, &'static [u8])> {
    let request = Request::read(peer)?;
    assert_eq!(request.method, "CONNECT");
    let login = request.header("proxy-authorization").map(str::to_owned);
    Ok((Tunnel { target: request.target, login }, b"HTTP/1.1 200 Connection established\r\n\r\n"))
}

fn socks5(peer: &mut Peer) -> io::Result<(Tunnel, &'static [u8])> {
    assert_eq!(read(peer)?, [5]);
    let mut login = None;
    if counted(peer)?.contains('\u{2}') {
        peer.write_all(&[5, 2])?;
        assert_eq!(read(peer)?, [1]);
        login = Some(format!("{}:{}", counted(peer)?, counted(peer)?));
        peer.write_all(&[1, 0])?;
    } else {
        peer.write_all(&[5, 0])?;
    }
    let host = match read(peer)? {
        [5, 1, 0, 1] => Ipv4Addr::from(read::<4>(peer)?).to_string(),
        [5, 1, 0, 3] => counted(peer)?,
        [5, 1, 0, 4] => format!("[{}]", Ipv6Addr::from(read::<16>(peer)?)),
        other => panic!("not a SOCKS5 CONNECT: {other:?}"),
    };
    let target = format!("{host}:{}", u16::from_be_bytes(read(peer)?));
    Ok((Tunnel { target, login }, &[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
}

fn read<const N: usize>(peer: &mut Peer) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    peer.read_exact(&mut bytes).map(|()| bytes)
}

fn counted(peer: &mut Peer) -> io::Result<String> {
    let mut bytes = vec![0; u8::from_be_bytes(read(peer)?).into()];
    peer.read_exact(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Copies both ways until either side ends.
fn relay(peer: Peer, upstream: &TcpStream) -> io::Result<()> {
    let client = &peer.tcp().try_clone()?;
    let session = match peer {
        Peer::Tls(stream) => Some(Mutex::new(stream.conn)),
        Peer::Plain(_) => None,
    };
    let decrypt = |mut bytes: &[u8]| {
        let Some(mut session) = session.as_ref().map(|session| session.lock().unwrap()) else {
            return Ok(bytes.to_vec());
        };
        let mut plaintext = Vec::new();
        while !bytes.is_empty() && session.read_tls(&mut bytes)? > 0 {
            session.process_new_packets().map_err(io::Error::other)?;
            session.reader().read_to_end(&mut plaintext).ok();
        }
        Ok(plaintext)
    };
    let encrypt = |bytes: &[u8]| {
        let Some(mut session) = session.as_ref().map(|session| session.lock().unwrap()) else {
            return Ok(bytes.to_vec());
        };
        let mut ciphertext = Vec::new();
        session.writer().write_all(bytes)?;
        while session.wants_write() {
            session.write_tls(&mut ciphertext)?;
        }
        Ok(ciphertext)
    };
    thread::scope(|scope| {
        scope.spawn(|| pump(upstream, client, encrypt));
        pump(client, upstream, decrypt);
    });
    Ok(())
}

fn pump(mut from: &TcpStream, mut to: &TcpStream, convert: impl Fn(&[u8]) -> io::Result<Vec<u8>>) {
    let mut buffer = vec![0; 32 << 10];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        if convert(&buffer[..count]).and_then(|bytes| to.write_all(&bytes)).is_err() {
            break;
        }
    }
    to.shutdown(Shutdown::Write).ok();
}
