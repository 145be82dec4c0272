//! Asking a proxy for a connection to the server.

use std::{
    io::{self, Read, Write},
    net::IpAddr,
};

use super::{
    Connection,
    address::{Address, Endpoint},
    basic_auth::basic_authorization,
    failure::misconfigured,
};

const MAX_REPLY_HEAD: usize = 64 << 10;

const SOCKS_VERSION: u8 = 5;
const NO_LOGIN: u8 = 0;
const PASSWORD_LOGIN: u8 = 2;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;

pub(super) fn open(connection: &mut Connection, proxy: &Endpoint, server: &Address) -> io::Result<()> {
    if proxy.scheme.starts_with("socks5") {
        socks_login(connection, proxy)?;
        socks_connect(connection, server)
    } else {
        http_connect(connection, proxy, server)
    }
}

fn http_connect(connection: &mut Connection, proxy: &Endpoint, server: &Address) -> io::Result<()> {
    let mut request = format!("CONNECT {server} HTTP/1.1\r\nHost: {server}\r\n");
    if let Some((user, password)) = &proxy.user_and_password {
        request += &format!("Proxy-Authorization: {}\r\n", basic_authorization(user, password));
    }
    connection.writer.write_all((request + "\r\n").as_bytes())?;

    // Byte by byte, as whatever follows the head belongs to the server.
    let mut head = Vec::new();
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if head.len() == MAX_REPLY_HEAD {
            return Err(io::Error::other("the proxy's reply does not end"));
        }
        head.extend(read::<1>(connection)?);
    }
    let head = String::from_utf8_lossy(&head);
    let status = head.strip_prefix("HTTP/").and_then(|rest| rest.split_whitespace().nth(1)?.parse().ok());
    match status {
        Some(200..=299_u16) => Ok(()),
        Some(407) => Err(misconfigured("the proxy answered 407: check the user and password in its URL")),
        Some(status @ 500..) => Err(io::Error::other(format!("the proxy answered {status}"))),
        Some(status) => Err(misconfigured(format!("the proxy refused with {status}"))),
        None => Err(misconfigured("the proxy does not speak HTTP")),
    }
}

fn socks_login(connection: &mut Connection, proxy: &Endpoint) -> io::Result<()> {
    connection.writer.write_all(match proxy.user_and_password {
        Some(_) => &[SOCKS_VERSION, 2, NO_LOGIN, PASSWORD_LOGIN],
        None => &[SOCKS_VERSION, 1, NO_LOGIN],
    })?;
    match (read(connection)?, &proxy.user_and_password) {
        ([SOCKS_VERSION, NO_LOGIN], _) => Ok(()),
        ([SOCKS_VERSION, PASSWORD_LOGIN], Some((user, password))) => {
            connection.writer.write_all(&[vec![1], counted(user)?, counted(password)?].concat())?;
            match read(connection)? {
                [_, 0] => Ok(()),
                _ => Err(misconfigured("the proxy refused the user and password in its URL")),
            }
        }
        ([SOCKS_VERSION, _], _) => Err(misconfigured("the proxy wants a user and password in its URL")),
        _ => Err(misconfigured("the proxy does not speak SOCKS5")),
    }
}

/// A name is resolved by the proxy, as with kubectl.
fn socks_connect(connection: &mut Connection, server: &Address) -> io::Result<()> {
    const CONNECT: u8 = 1;
    let (kind, host) = match server.ip() {
        Some(IpAddr::V4(ip)) => (IPV4, ip.octets().to_vec()),
        Some(IpAddr::V6(ip)) => (IPV6, ip.octets().to_vec()),
        None => (NAME, counted(&server.host)?),
    };
    let request = [&[SOCKS_VERSION, CONNECT, 0, kind], host.as_slice(), &server.port.to_be_bytes()];
    connection.writer.write_all(&request.concat())?;

    let bound_host_length = match read(connection)? {
        [_, 0, _, IPV4] => 4,
        [_, 0, _, IPV6] => 16,
        [_, 0, _, NAME] => u8::from_be_bytes(read(connection)?).into(),
        [_, 2, ..] => return Err(misconfigured("the proxy's rules forbid the connection")),
        [_, 3 | 4, ..] => return Err(io::Error::other("the proxy cannot reach the server")),
        [_, 5, ..] => return Err(io::Error::other("the server refused the proxy's connection")),
        [_, code, ..] => return Err(io::Error::other(format!("the proxy failed with SOCKS code {code}"))),
    };
    connection.reader.read_exact(&mut vec![0; bound_host_length + size_of::<u16>()])
}

fn counted(text: &str) -> io::Result<Vec<u8>> {
    let length = u8::try_from(text.len())
        .map_err(|_| misconfigured("SOCKS5 takes a host, user or password of at most 255 bytes"))?;
    Ok([&[length], text.as_bytes()].concat())
}

fn read<const N: usize>(connection: &mut Connection) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    connection.reader.read_exact(&mut bytes)?;
    Ok(bytes)
}
