//! ureq's HTTP/1.1 and pool on our own connections. The only user of `ureq::unversioned`.

use std::{
    cell::RefCell,
    fmt,
    io::{self, BufReader, Read, Write},
    mem,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use ureq::{
    Agent,
    config::{AutoHeaderValue, Config},
    http::{
        HeaderValue, Request, Response, Uri,
        header::{AUTHORIZATION, WARNING},
    },
    unversioned::{
        resolver::{ResolvedSocketAddrs, Resolver},
        transport::{Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport},
    },
};

use super::{
    Connection, ReadHalf, Socket, Timeouts,
    context::RequestContext,
    dial::Dialer,
    pacer::{READ_PAUSE, ReadPacer},
    reply_head,
};

/// ureq logs whole requests at trace level, so it gets this in place of the credential.
const WITHHELD: &str = "(withheld)";
const WITHHELD_LINE: &[u8] = b"authorization: (withheld)\r\n";

const MAX_REPLY_HEAD: usize = 64 << 10;
/// Holds the longest URL that `http` accepts.
const POOLED_OUTPUT_BUFFER: usize = 66 << 10;
/// A request up to this size is sent in one write.
const ONE_WRITE: usize = 128 << 10;
/// Below the idle limit of API servers and of common load balancers.
const MAX_IDLE: Duration = Duration::from_secs(55);

/// What a request passes to the connection that serves it, and what it gets back.
#[derive(Default)]
pub(super) struct Handoff {
    pub context: RequestContext,
    pub silence: Option<Duration>,
    pub authorization: Option<Arc<str>>,
    /// Whether to hand back the connection when ureq is done with it.
    pub wants_connection: bool,
    /// Set from the moment that any of the request may have been sent.
    pub socket: Option<Arc<Socket>>,
    pub connection: Option<Connection>,
    /// The reply's `Warning` headers, which ureq does not get to see.
    pub warnings: Vec<HeaderValue>,
}

thread_local! {
    // ureq passes nothing of a request to its transport, but it does call it on the same thread.
    static HANDOFF: RefCell<Handoff> = RefCell::default();
}

/// Clients for one server and one TLS identity.
pub(super) struct Agents {
    pub pooled: Agent,
    /// Opens a connection for each request, and never uses it again.
    pub unpooled: Agent,
}

impl Agents {
    pub(super) fn new(dialer: Dialer, pool_size: usize) -> Self {
        let dialer = Arc::new(dialer);
        let agent = |pool_size| {
            let config = Config::builder()
                .http_status_as_error(false)
                .max_redirects(0)
                .proxy(None)
                .user_agent(AutoHeaderValue::None)
                .accept(AutoHeaderValue::None)
                .accept_encoding(AutoHeaderValue::None)
                .max_response_header_size(MAX_REPLY_HEAD - 1)
                .max_idle_connections(pool_size)
                .max_idle_connections_per_host(pool_size)
                .max_idle_age(MAX_IDLE)
                .build();
            Agent::with_parts(config, Dial(Arc::clone(&dialer)), DialerResolves)
        };
        Self { pooled: agent(pool_size), unpooled: agent(0) }
    }
}

/// Puts a placeholder in the `Authorization` header, and returns the real value: the request's own, or
/// else `default`.
pub(super) fn withhold(head: &mut Request<()>, default: Option<&Arc<str>>) -> Option<Arc<str>> {
    let own = head.headers().get(AUTHORIZATION).map(|value| String::from_utf8_lossy(value.as_bytes()).into());
    let authorization = own.or_else(|| default.cloned())?;
    head.headers_mut().insert(AUTHORIZATION, HeaderValue::from_static(WITHHELD));
    Some(authorization)
}

/// Sends the request and reads the head of the reply.
pub(super) fn run(
    agent: &Agent,
    head: Request<()>,
    body: Option<&[u8]>,
    handoff: &mut Handoff,
) -> io::Result<Response<ureq::Body>> {
    HANDOFF.set(mem::take(handoff));
    let outcome = match body {
        Some(body) => agent.run(head.map(|()| body)),
        None => agent.run(head),
    };
    *handoff = HANDOFF.take();
    let mut response = outcome.map_err(from_ureq)?;
    for warning in handoff.warnings.drain(..) {
        response.headers_mut().try_append(WARNING, warning).map_err(|_| reply_head::too_large())?;
    }
    Ok(response)
}

/// ureq takes some kinds of `io::Error` for the clean end of a body, but passes `Other` through.
fn to_ureq(error: io::Error) -> ureq::Error {
    ureq::Error::Other(Box::new(error))
}

pub(super) fn from_ureq(error: ureq::Error) -> io::Error {
    match error {
        ureq::Error::Io(error) => error,
        ureq::Error::Other(error) => error.downcast().map_or_else(io::Error::other, |error| *error),
        ureq::Error::BodyStalled => io::ErrorKind::UnexpectedEof.into(),
        ureq::Error::LargeResponseHeader(..) => reply_head::too_large(),
        error => io::Error::other(format!("the reply is not valid HTTP: {error}")),
    }
}

/// A resolver that does nothing: the dialer looks the name up, and ureq would do so on every request.
#[derive(Debug)]
struct DialerResolves;

impl Resolver for DialerResolves {
    fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        Ok(self.empty())
    }
}

struct Dial(Arc<Dialer>);

impl Connector for Dial {
    type Out = Link;

    fn connect(&self, details: &ConnectionDetails, _: Option<()>) -> Result<Option<Link>, ureq::Error> {
        let context = HANDOFF.with_borrow(|handoff| handoff.context.clone());
        let Connection { reader, writer, socket } = self.0.dial(&context).map_err(to_ureq)?;
        let output_size = match details.config.max_idle_connections() {
            0 => details.uri.path_and_query().map_or(0, |target| target.as_str().len()) + (16 << 10),
            _ => POOLED_OUTPUT_BUFFER,
        };
        Ok(Some(Link {
            connection: Some(Connection { reader: BufReader::new(reader), writer, socket }),
            buffers: LazyBuffers::new(MAX_REPLY_HEAD, output_size),
            unsent: Vec::new(),
            phase: Phase::Idle,
            write_error: None,
            pacer: ReadPacer::default(),
            is_tls: self.0.tls.is_some(),
        }))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Sending,
    Receiving,
}

struct Link {
    /// `None` only while being dropped.
    connection: Option<Connection<BufReader<ReadHalf>>>,
    buffers: LazyBuffers,
    unsent: Vec<u8>,
    phase: Phase,
    write_error: Option<io::Error>,
    is_tls: bool,
    pacer: ReadPacer,
}

impl Link {
    /// Writes what is unsent. A server that refuses a request may hang up before it has all of it, so
    /// a broken pipe is reported only if no reply can be read.
    fn flush(&mut self) -> io::Result<()> {
        let connection = self.connection.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        if self.phase != Phase::Sending {
            (self.phase, self.pacer) = (Phase::Sending, ReadPacer::default());
            HANDOFF.with_borrow_mut(|handoff| {
                connection
                    .socket
                    .limit(Timeouts { deadline: handoff.context.deadline, silence: handoff.silence });
                handoff.socket = Some(Arc::clone(&connection.socket));
                if let Some(authorization) = &handoff.authorization {
                    fill_in(&mut self.unsent, authorization);
                }
            });
        }
        if self.write_error.is_none() {
            self.write_error = connection.writer.write_all(&self.unsent).err();
        }
        self.unsent.clear();
        self.write_error.take_if(|error| error.kind() == io::ErrorKind::TimedOut).map_or(Ok(()), Err)
    }

    fn receive(&mut self) -> io::Result<usize> {
        if !self.unsent.is_empty() {
            self.flush()?;
        }
        let is_head = mem::replace(&mut self.phase, Phase::Receiving) == Phase::Sending;
        let connection = self.connection.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        if self.pacer.should_pause() && connection.socket.is_idle() {
            thread::sleep(READ_PAUSE);
        }
        let started = Instant::now();
        let (reader, buffer) = (&mut connection.reader, self.buffers.input_append_buf());
        let count = match is_head {
            true => {
                HANDOFF.with_borrow_mut(|handoff| reply_head::read(reader, buffer, &mut handoff.warnings))?
            }
            false => reader.read(buffer)?,
        };
        self.pacer.record_read(count, started.elapsed());
        self.buffers.input_appended(count);
        self.write_error.take_if(|_| count == 0).map_or(Ok(count), Err)
    }
}

/// Puts the credential into the request's head, and nowhere else.
fn fill_in(request: &mut Vec<u8>, authorization: &str) {
    let mut start = 0;
    for line in request.split_inclusive(|byte| *byte == b'\n').take_while(|line| *line != b"\r\n") {
        if line == WITHHELD_LINE {
            let value_end = start + line.len() - "\r\n".len();
            request.splice(value_end - WITHHELD.len()..value_end, authorization.bytes());
            return;
        }
        start += line.len();
    }
}

impl Transport for Link {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, _: NextTimeout) -> Result<(), ureq::Error> {
        self.unsent.extend_from_slice(&self.buffers.output()[..amount]);
        if self.unsent.len() < ONE_WRITE { Ok(()) } else { self.flush().map_err(to_ureq) }
    }

    fn await_input(&mut self, _: NextTimeout) -> Result<bool, ureq::Error> {
        self.receive().map(|count| count > 0).map_err(to_ureq)
    }

    // ureq asks on the way into the pool and on the way out. Only the second is worth a system call.
    fn is_open(&mut self) -> bool {
        match mem::replace(&mut self.phase, Phase::Idle) {
            Phase::Idle => self.connection.as_ref().is_some_and(|connection| {
                connection.reader.buffer().is_empty() && connection.socket.is_idle()
            }),
            _ => self.write_error.is_none(),
        }
    }

    fn is_tls(&self) -> bool {
        self.is_tls
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // The thread may be exiting, or replacing its handoff.
        let _ = HANDOFF.try_with(|handoff| {
            let mut handoff = handoff.try_borrow_mut().ok().filter(|handoff| handoff.wants_connection)?;
            let Connection { reader, writer, socket } = self.connection.take()?;
            let early = io::Cursor::new(self.buffers.input().to_vec());
            handoff.connection = Some(Connection { reader: Box::new(early.chain(reader)), writer, socket });
            Some(())
        });
    }
}

impl fmt::Debug for Dial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Dial")
    }
}

impl fmt::Debug for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Link")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_credential_goes_into_the_head_and_never_the_body() {
        let filled = |request: &str| {
            let mut request = request.as_bytes().to_vec();
            fill_in(&mut request, "Bearer t");
            String::from_utf8(request).unwrap()
        };
        let line = format!("authorization: {WITHHELD}\r\n");
        assert_eq!(
            filled(&format!("PUT /\r\n{line}\r\n{line}")),
            format!("PUT /\r\nauthorization: Bearer t\r\n\r\n{line}")
        );
        assert_eq!(filled(&format!("PUT /\r\n\r\n{line}")), format!("PUT /\r\n\r\n{line}"));
    }
}
