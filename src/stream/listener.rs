//! A local port that leads to a pod's.

use std::{
    fmt,
    io::{self, Read, Write},
    net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use socket2::{Domain, Socket, Type};

use super::{PortStream, pod::read_pod};
use crate::{
    Error, Result,
    request::Call,
    sync::{Stopper, lock},
    transport::WINDOWS_POLL,
};

/// The pod cannot be told that a client has stopped sending. Its answer may pause for this long.
const HALF_CLOSED_GRACE: Duration = Duration::from_secs(3);
/// After a failed accept, which mostly means that the process is out of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
const BUFFER_BYTES: usize = 64 << 10;

/// Forwards every connection to a local address on to a pod's port, until it is dropped or stopped.
///
/// A connection that fails is closed and logged, and the others go on.
#[must_use = "forwarding ends when this is dropped"]
pub struct PortListener {
    address: SocketAddr,
    forwarder: Arc<Forwarder>,
    acceptor: Option<JoinHandle<()>>,
}

struct Forwarder {
    call: Call,
    stopper: Stopper,
    last_error: Mutex<Option<Error>>,
}

impl PortListener {
    pub(crate) fn start(call: Call, addresses: &[SocketAddr]) -> Result<Self> {
        let stopper = Stopper::new();
        // Checks the pod by reading it, as a trial connection would reach its server. A 403 is ignored,
        // since forwarding needs no right to read the pod.
        if let Some(error) = read_pod(&call, &stopper).err().filter(|error| !error.is_forbidden()) {
            return Err(error);
        }
        let listener = TcpListener::bind(addresses).map_err(|error| {
            io::Error::new(error.kind(), format!("{call}: cannot listen on {addresses:?}: {error}"))
        })?;
        let address = listener.local_addr()?;
        // Made now, since the process may be out of descriptors by the time that it is needed.
        let waker = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
        let forwarder = Arc::new(Forwarder { call, stopper, last_error: Mutex::default() });
        let acceptor = thread::Builder::new().name("kubernetes-listen".into()).spawn({
            let forwarder = Arc::clone(&forwarder);
            move || forwarder.accept(&listener, address, waker)
        })?;
        Ok(Self { address, forwarder, acceptor: Some(acceptor) })
    }

    /// The address to connect to, with the port that the system chose for port 0.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Why a connection last failed, if one has since the last call.
    pub fn take_error(&self) -> Option<Error> {
        lock(&self.forwarder.last_error).take()
    }

    /// Ends the forwarding from any thread, open connections included.
    pub fn stopper(&self) -> Stopper {
        self.forwarder.stopper.clone()
    }

    crate::sync::stop_with!();

    /// Forwards until the [`stopper`](Self::stopper) is used.
    pub fn wait(mut self) {
        self.acceptor.take().map(JoinHandle::join);
    }
}

impl Drop for PortListener {
    fn drop(&mut self) {
        self.forwarder.stopper.stop();
        self.acceptor.take().map(JoinHandle::join);
    }
}

impl fmt::Debug for PortListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PortListener({} to {})", self.address, self.forwarder.call)
    }
}

impl Forwarder {
    fn accept(&self, listener: &TcpListener, address: SocketAddr, waker: Socket) {
        let _wake = self.stopper.on_stop(move || wake_accept(&waker, address));
        thread::scope(|scope| {
            while !self.stopper.is_stopped() {
                let started = listener.accept().and_then(|(client, _)| {
                    thread::Builder::new().spawn_scoped(scope, move || self.serve(client))
                });
                if let Err(error) = started {
                    self.report(error.into());
                    self.stopper.sleep(ACCEPT_PAUSE);
                }
            }
        });
    }

    fn serve(&self, client: TcpStream) {
        let (client, stopper) = (Arc::new(client), Stopper::new());
        stopper.follow(&self.stopper);
        let _with_pod = stopper.on_stop({
            let client = Arc::clone(&client);
            move || drop(client.shutdown(Shutdown::Both))
        });
        let relayed = PortStream::open(&self.call, stopper.clone()).and_then(|pod| {
            Relay { client: &client, pod, stopper: &stopper, progress: AtomicUsize::new(0) }.run(self)
        });
        if let Err(error) = relayed {
            self.report(error);
        }
    }

    fn report(&self, error: Error) {
        if !self.stopper.is_stopped() {
            log::warn!(target: "kubernetes", "a forwarded connection failed: {error}");
            *lock(&self.last_error) = Some(error);
        }
    }
}

/// Wakes a blocked `accept`.
fn wake_accept(waker: &Socket, mut address: SocketAddr) {
    match address {
        SocketAddr::V4(_) if address.ip().is_unspecified() => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        SocketAddr::V6(_) if address.ip().is_unspecified() => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    waker.connect_timeout(&address.into(), Duration::from_secs(5)).ok();
}

/// One client and its connection to the pod.
struct Relay<'a> {
    client: &'a TcpStream,
    pod: PortStream,
    stopper: &'a Stopper,
    /// Counts up before and after each write to the client, so it is odd during one.
    progress: AtomicUsize,
}

impl Relay<'_> {
    fn run(&self, forwarder: &Forwarder) -> Result<()> {
        self.client.set_nodelay(true).ok();
        self.client.set_read_timeout(cfg!(windows).then_some(WINDOWS_POLL)).ok();
        thread::scope(|scope| {
            thread::Builder::new().spawn_scoped(scope, || self.send_to_pod())?;
            // Reported before the client sees its connection close.
            if let Err(error) = self.send_to_client()
                && !self.stopper.is_stopped()
            {
                forwarder.report(error.into());
            }
            self.stopper.stop();
            Ok(())
        })
    }

    /// Only a failure on the pod's side is an error: a client may leave when it likes.
    fn send_to_client(&self) -> io::Result<()> {
        let (mut pod, mut client, mut buffer) = (&self.pod, self.client, vec![0; BUFFER_BYTES]);
        loop {
            let count = pod.read(&mut buffer)?;
            self.progress.fetch_add(1, Ordering::SeqCst);
            if count == 0 || client.write_all(&buffer[..count]).is_err() {
                return Ok(());
            }
            self.progress.fetch_add(1, Ordering::SeqCst);
        }
    }

    fn send_to_pod(&self) {
        let (mut pod, mut client, mut buffer) = (&self.pod, self.client, vec![0; BUFFER_BYTES]);
        while !self.stopper.is_stopped() {
            match client.read(&mut buffer) {
                Ok(0) => {
                    self.await_silence();
                    break;
                }
                Ok(count) if pod.write_all(&buffer[..count]).is_ok() => {}
                // The other direction passes on what the pod has still sent, and then ends.
                Ok(_) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if cfg!(windows) && error.kind() == io::ErrorKind::TimedOut => {}
                Err(_) => break,
            }
        }
        self.stopper.stop();
    }

    fn await_silence(&self) {
        loop {
            let before = self.progress.load(Ordering::SeqCst);
            let slept = self.stopper.sleep(HALF_CLOSED_GRACE);
            if !slept || (before.is_multiple_of(2) && self.progress.load(Ordering::SeqCst) == before) {
                return;
            }
        }
    }
}
