//! The listener, and a thread for each connection.

use std::{
    io::{self, BufReader},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use super::{
    controllers, discovery,
    generated::NEWEST_RELEASE,
    http::{Request, Response},
    route,
    state::Shared,
};

/// The pause after a failed accept, as when the process is out of file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(20);
/// Objects nest 128 deep at most, and a debug build's frames are large.
const STACK_BYTES: usize = 8 << 20;

pub struct Server {
    address: SocketAddr,
    shared: Arc<Shared>,
    acceptor: Option<JoinHandle<()>>,
    controllers: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = listener.local_addr()?;
        let shared = Arc::<Shared>::default();
        shared.state().version = discovery::version_info(NEWEST_RELEASE).unwrap_or_default();
        let for_thread = shared.clone();
        let acceptor = named_thread().spawn(move || accept(&listener, &for_thread))?;
        Ok(Self { address, shared, acceptor: Some(acceptor), controllers: None })
    }

    pub fn start_controllers(&mut self) -> io::Result<()> {
        self.shared.change(|state| {
            state.store.controllers = true;
            state.controllers = Some(Default::default());
        });
        let shared = self.shared.clone();
        self.controllers = Some(named_thread().spawn(move || controllers::run(&shared))?);
        Ok(())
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
        if let Some(controllers) = self.controllers.take() {
            let _ = controllers.join();
        }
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
