//! Opening a connection: DNS, TCP, a proxy and TLS.

use std::{
    io,
    net::{SocketAddr, TcpStream, ToSocketAddrs},
    sync::Arc,
    time::Duration,
};

use socket2::{SockRef, TcpKeepalive};

use super::{
    Connection, Socket, Timeouts,
    address::{Address, Endpoint},
    context::RequestContext,
    failure,
    socket::Half,
    tls::Tls,
    tunnel,
};

/// How long an address gets while the name has others to try.
const TIME_PER_ADDRESS: Duration = Duration::from_secs(2);

pub(super) struct Dialer {
    pub server: Address,
    pub tls: Option<Tls>,
    pub proxy: Option<Endpoint>,
    pub proxy_tls: Option<Tls>,
    pub connect_timeout: Duration,
    pub keepalive: Option<Duration>,
}

impl Dialer {
    pub(super) fn dial(&self, context: &RequestContext) -> io::Result<Connection> {
        self.connect(&context.with_timeout(self.connect_timeout, "connect_timeout")).map_err(|error| {
            let through = self.proxy.as_ref().map(|proxy| format!(" through the proxy {}", proxy.address));
            failure(format_args!("cannot connect to {}{}", self.server, through.unwrap_or_default()), error)
                .into()
        })
    }

    fn connect(&self, context: &RequestContext) -> io::Result<Connection> {
        secure(self.tls.as_ref(), &|| {
            let mut connection = secure(self.proxy_tls.as_ref(), &|| self.first_hop(context))?;
            if let Some(proxy) = &self.proxy {
                tunnel::open(&mut connection, proxy, &self.server)?;
            }
            Ok(connection)
        })
    }

    fn first_hop(&self, context: &RequestContext) -> io::Result<Connection> {
        let first_hop = self.proxy.as_ref().map_or(&self.server, |proxy| &proxy.address);
        let tcp = if first_hop.ip().is_some() && context.stopper.is_none() {
            connect_tcp(first_hop, context)?
        } else {
            let (address, own_context) = (first_hop.clone(), context.clone());
            context.run(move || connect_tcp(&address, &own_context))?
        };
        tcp.set_nodelay(true)?;
        if let Some(period) = self.keepalive {
            // Best effort: some sandboxes lack these options.
            SockRef::from(&tcp).set_tcp_keepalive(&keepalive(period)).ok();
        }
        let socket = Socket::new(tcp, context.stopper.clone());
        socket.limit(Timeouts { deadline: context.deadline, silence: None });
        let half = || Box::new(Half(Arc::clone(&socket)));
        Ok(Connection { reader: half(), writer: half(), socket })
    }
}

fn secure(tls: Option<&Tls>, connect: &dyn Fn() -> io::Result<Connection>) -> io::Result<Connection> {
    tls.map_or_else(connect, |tls| tls.handshake(connect))
}

fn keepalive(period: Duration) -> TcpKeepalive {
    // Linux refuses a period outside this range.
    let period = period.clamp(Duration::from_secs(1), Duration::from_secs(32_767));
    let keepalive = TcpKeepalive::new().with_time(period);
    #[cfg(any(target_os = "linux", target_os = "macos", windows))]
    let keepalive = keepalive.with_interval(period).with_retries(3);
    keepalive
}

fn connect_tcp(address: &Address, context: &RequestContext) -> io::Result<TcpStream> {
    let candidates = alternate_families((address.host.as_str(), address.port).to_socket_addrs()?.collect());
    let mut last_error = io::Error::other("the name has no address");
    for (tried, candidate) in (1..).zip(&candidates) {
        let left = context.remaining()?;
        let share = if tried == candidates.len() { left } else { TIME_PER_ADDRESS.min(left / 2) };
        match TcpStream::connect_timeout(candidate, share) {
            Ok(tcp) => return Ok(tcp),
            Err(error) => last_error = error,
        }
    }
    context.remaining().and(Err(last_error))
}

/// Interleaves IPv6 and IPv4, so that a network which drops one costs one wait, not one for each address.
fn alternate_families(addresses: Vec<SocketAddr>) -> Vec<SocketAddr> {
    let prefers_ipv6 = addresses.first().is_some_and(SocketAddr::is_ipv6);
    let (preferred, others): (Vec<_>, Vec<_>) =
        addresses.into_iter().partition(|address| address.is_ipv6() == prefers_ipv6);
    let pairs = (0..preferred.len().max(others.len())).map(|index| [preferred.get(index), others.get(index)]);
    pairs.flatten().flatten().copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn address_families_take_turns() {
        let parse = |list: [&str; 4]| list.map(|address| address.parse().unwrap()).to_vec();
        assert_eq!(
            alternate_families(parse(["[::1]:1", "[::1]:2", "[::1]:3", "127.0.0.1:4"])),
            parse(["[::1]:1", "127.0.0.1:4", "[::1]:2", "[::1]:3"])
        );
    }
}
