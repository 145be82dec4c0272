//! The listener, a thread for each connection, and the state that they share.

use std::{
    collections::HashMap,
    io::{self, BufReader},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use serde_json::Value;

use super::{
    Action, discovery,
    generated::NEWEST_RELEASE,
    http::{Chunks, Request, Response},
    reaction::Reactors,
    route,
    store::Store,
};
use crate::sync::lock;

/// How often an idle stream checks that its client is still there.
const PEER_CHECK: Duration = Duration::from_secs(1);
/// The pause after a failed accept, as when the process is out of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(20);
/// Objects nest 128 deep at most, and a debug build's frames are large.
const STACK_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct State {
    pub store: Store,
    pub version: Value,
    pub actions: Vec<Action>,
    /// A stream ends when this differs from what it was at the stream's start.
    pub cuts: u64,
    stopped: bool,
    sockets: HashMap<usize, TcpStream>,
}

#[derive(Default)]
pub struct Shared {
    pub reactors: Reactors,
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Changes the state, and wakes the streams.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let outcome = change(&mut self.state());
        self.changed.notify_all();
        outcome
    }

    /// Blocks a stream until `probe` finds something, or returns `None` at the deadline.
    /// Fails if the stream is cut or its client leaves.
    pub fn wait<T>(
        &self,
        stream: &Chunks,
        cuts: u64,
        deadline: Option<Instant>,
        mut probe: impl FnMut(&Store) -> Option<T>,
    ) -> io::Result<Option<T>> {
        let mut state = self.state();
        loop {
            if state.cuts != cuts || state.stopped {
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
            let left =
                deadline.map_or(PEER_CHECK, |deadline| deadline.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                return Ok(None);
            }
            if let Some(found) = probe(&state.store) {
                return Ok(Some(found));
            }
            stream.check_peer()?;
            state = self
                .changed
                .wait_timeout(state, left.min(PEER_CHECK))
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }
}

pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
    acceptor: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        let shared = Arc::<Shared>::default();
        shared.state().version = discovery::version_info(NEWEST_RELEASE).unwrap_or_default();
        let for_thread = shared.clone();
        let acceptor = named_thread().spawn(move || accept(&listener, &for_thread))?;
        Ok(Self { address, shared, acceptor: Some(acceptor) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn shared(&self) -> &Shared {
        &self.shared
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.change(|state| {
            state.stopped = true;
            state.sockets.drain().for_each(|(_, socket)| drop(socket.shutdown(Shutdown::Both)));
        });
        // Only a connection wakes the acceptor.
        if let (Ok(_), Some(acceptor)) = (TcpStream::connect(self.address), self.acceptor.take()) {
            let _ = acceptor.join();
        }
    }
}

fn named_thread() -> thread::Builder {
    thread::Builder::new().name("fake-cluster".into()).stack_size(STACK_BYTES)
}

fn accept(listener: &TcpListener, shared: &Arc<Shared>) {
    for (id, socket) in listener.incoming().enumerate() {
        let mut state = shared.state();
        if state.stopped {
            return;
        }
        let Ok((copy, socket)) = socket.and_then(|socket| Ok((socket.try_clone()?, socket))) else {
            drop(state);
            thread::sleep(ACCEPT_PAUSE);
            continue;
        };
        let shared = shared.clone();
        let spawned = named_thread().spawn(move || {
            // An error only ends this connection, which is how its client learns of it.
            let _ = serve(&shared, socket);
            shared.state().sockets.remove(&id);
        });
        if spawned.is_ok() {
            state.sockets.insert(id, copy);
        }
    }
}

fn serve(shared: &Shared, socket: TcpStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    let mut connection = BufReader::new(socket);
    while let Some(request) = Request::read(&mut connection) {
        let request = match request {
            Ok(request) => request,
            Err(failure) => {
                return Response::from(failure).header("Connection", "close").write(connection.get_ref());
            }
        };
        route::respond(shared, &request, &mut connection)?;
        if request.header("Connection").eq_ignore_ascii_case("close") {
            break;
        }
    }
    Ok(())
}
