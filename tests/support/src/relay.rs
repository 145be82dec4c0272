//! A TCP relay that breaks on command.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex, MutexGuard},
    thread::{self, JoinHandle},
};

use socket2::{Domain, SockRef, Socket, Type};

/// The way that bytes travel through a [`Relay`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    ToServer,
    ToClient,
}

/// Passes loopback connections on to a server, TLS and all, until told to cut, stall or refuse them.
pub struct Relay {
    address: SocketAddr,
    target: SocketAddr,
    shared: Arc<Shared>,
    listening: Mutex<Option<(TcpListener, JoinHandle<()>)>>,
    /// Bound but never listening, so that nothing else takes the port while connections are refused.
    _reservation: Socket,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    accepted: usize,
    open: Vec<Arc<Link>>,
    stalled: bool,
    trap: Option<Trap>,
    /// Indexed by `Direction`.
    relayed: [usize; 2],
}

struct Trap {
    direction: Direction,
    bytes_left: usize,
    stalls: bool,
}

struct Link {
    client: TcpStream,
    server: TcpStream,
    /// How many connections came before this one.
    number: usize,
}

impl Relay {
    pub fn start(target: SocketAddr) -> Self {
        let reservation = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        reservation.set_reuse_address(true).unwrap();
        reservation.bind(&SocketAddr::from((Ipv4Addr::LOCALHOST, 0)).into()).unwrap();
        let address = reservation.local_addr().unwrap().as_socket().unwrap();
        let relay = Self {
            address,
            target,
            shared: Arc::default(),
            listening: Mutex::default(),
            _reservation: reservation,
        };
        relay.resume();
        relay
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// `https://127.0.0.1:PORT`.
    pub fn https_url(&self) -> String {
        format!("https://{}", self.address)
    }

    /// How many connections have been accepted in all.
    pub fn connections(&self) -> usize {
        self.shared.lock().accepted
    }

    /// How many connections are still open in at least one direction.
    pub fn open_connections(&self) -> usize {
        self.shared.lock().open.len()
    }

    /// How many bytes have been passed on in all.
    pub fn relayed(&self, direction: Direction) -> usize {
        self.shared.lock().relayed[direction as usize]
    }

    /// Closes every open connection. New ones go through.
    pub fn cut(&self) {
        self.shared.lock().open.drain(..).for_each(|link| link.close());
        self.shared.changed.notify_all();
    }

    /// Holds back all bytes, of new connections too, until [`Self::resume`].
    pub fn stall(&self) {
        self.shared.lock().stalled = true;
    }

    /// Refuses new connections until [`Self::resume`]. Open ones go on; [`Self::cut`] ends those.
    pub fn refuse(&self) {
        if let Some((listener, thread)) = self.listening.lock().unwrap().take() {
            // This wakes `accept` with an error.
            SockRef::from(&listener).shutdown(Shutdown::Both).unwrap();
            thread.join().unwrap();
        }
    }

    /// Passes `bytes` more in `direction`, then closes the connection that brings the next byte. Acts once.
    pub fn cut_after(&self, direction: Direction, bytes: usize) {
        self.shared.lock().trap = Some(Trap { direction, bytes_left: bytes, stalls: false });
    }

    /// Passes `bytes` more in `direction`, then stalls at the next byte. Acts once.
    pub fn stall_after(&self, direction: Direction, bytes: usize) {
        self.shared.lock().trap = Some(Trap { direction, bytes_left: bytes, stalls: true });
    }

    /// Ends a stall and a refusal.
    pub fn resume(&self) {
        self.shared.lock().stalled = false;
        self.shared.changed.notify_all();
        self.listening.lock().unwrap().get_or_insert_with(|| {
            let listener = TcpListener::bind(self.address).unwrap();
            let (incoming, shared, target) =
                (listener.try_clone().unwrap(), self.shared.clone(), self.target);
            let thread = thread::spawn(move || {
                while let Ok((client, _)) = incoming.accept() {
                    shared.connect(client, target);
                }
            });
            (listener, thread)
        });
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.refuse();
        self.cut();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn connect(self: &Arc<Self>, client: TcpStream, target: SocketAddr) {
        let mut state = self.lock();
        let number = state.accepted;
        state.accepted += 1;
        let Ok(server) = TcpStream::connect(target) else { return };
        let link = Arc::new(Link { client, server, number });
        state.open.push(link.clone());
        let shared = self.clone();
        thread::spawn(move || {
            thread::scope(|scope| {
                scope.spawn(|| shared.pump(&link, Direction::ToServer));
                shared.pump(&link, Direction::ToClient);
            });
            shared.lock().open.retain(|open| open.number != number);
        });
    }

    fn pump(&self, link: &Link, direction: Direction) {
        let (mut from, mut to) = match direction {
            Direction::ToServer => (&link.client, &link.server),
            Direction::ToClient => (&link.server, &link.client),
        };
        let _ = to.set_nodelay(true);
        let mut buffer = [0; 16 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let mut pending = &buffer[..length];
            while !pending.is_empty() {
                match self.admit(link, direction, pending.len()) {
                    Some(allowed) if to.write_all(&pending[..allowed]).is_ok() => {
                        pending = &pending[allowed..]
                    }
                    _ => return link.close(),
                }
            }
        }
        // A stall holds back the end of the stream too.
        self.admit(link, direction, 0);
        let _ = to.shutdown(Shutdown::Write);
    }

    /// Waits out a stall, then says how many of `wanted` bytes may pass, or `None` to cut the connection.
    fn admit(&self, link: &Link, direction: Direction, wanted: usize) -> Option<usize> {
        let is_open = |state: &State| state.open.iter().any(|open| open.number == link.number);
        let mut state =
            self.changed.wait_while(self.lock(), |state| state.stalled && is_open(state)).unwrap();
        if !is_open(&state) {
            return None;
        }
        let mut allowed = wanted;
        if let Some(trap) = state.trap.as_mut().filter(|trap| trap.direction == direction && wanted > 0) {
            allowed = wanted.min(trap.bytes_left);
            trap.bytes_left -= allowed;
            if allowed == 0 {
                state.stalled = state.trap.take()?.stalls;
                return state.stalled.then_some(0);
            }
        }
        state.relayed[direction as usize] += allowed;
        Some(allowed)
    }
}

impl Link {
    fn close(&self) {
        let _ = self.client.shutdown(Shutdown::Both);
        let _ = self.server.shutdown(Shutdown::Both);
    }
}

#[cfg(test)]
mod tests {
    use std::{io, time::Duration};

    use super::*;

    fn relay_to_echo() -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Relay::start(listener.local_addr().unwrap());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                thread::spawn(move || io::copy(&mut &stream, &mut &stream));
            }
        });
        relay
    }

    fn send(relay: &Relay, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(relay.address()).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        stream
    }

    #[test]
    fn cuts_once_at_the_exact_byte() {
        let relay = relay_to_echo();
        relay.cut_after(Direction::ToClient, 3);
        assert_eq!(io::read_to_string(send(&relay, "hello")).unwrap(), "hel");
        assert_eq!(io::read_to_string(send(&relay, "hello")).unwrap(), "hello");
        assert_eq!((relay.connections(), relay.relayed(Direction::ToClient)), (2, 8));
    }

    #[test]
    fn a_stall_loses_nothing() {
        let relay = relay_to_echo();
        relay.stall_after(Direction::ToClient, 2);
        let mut stream = send(&relay, "hello");
        stream.read_exact(&mut [0; 2]).unwrap();
        stream.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
        stream.read_exact(&mut [0]).unwrap_err();
        stream.set_read_timeout(None).unwrap();
        relay.resume();
        assert_eq!(io::read_to_string(stream).unwrap(), "llo");
    }

    #[test]
    fn refuses_until_resumed() {
        let relay = relay_to_echo();
        relay.refuse();
        assert_eq!(TcpStream::connect(relay.address()).unwrap_err().kind(), io::ErrorKind::ConnectionRefused);
        relay.resume();
        assert_eq!(io::read_to_string(send(&relay, "hello")).unwrap(), "hello");
    }
}
