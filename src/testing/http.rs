//! HTTP/1.1 messages on a socket.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::failure::{Failure, Outcome};

const MAX_HEAD_BYTES: u64 = 1 << 20;
const MAX_HEADERS: usize = 200;
/// The real server's limit.
const MAX_BODY_BYTES: usize = 3 << 20;

pub type Connection = BufReader<TcpStream>;

pub struct Request {
    pub method: String,
    /// Decoded, as the real server does before it routes.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub body: Vec<u8>,
    headers: Vec<(String, String)>,
}

impl Request {
    /// `None` once the peer has gone.
    pub fn read(connection: &mut Connection) -> Option<Outcome<Self>> {
        let head = read_lines(connection, |line| line.trim_ascii().is_empty()).ok()?;
        let mut request = match Self::parse(&head) {
            Ok(request) => request,
            Err(error) => return Some(Err(Failure::bad_request(format_args!("malformed request: {error}")))),
        };
        request.read_body(connection).ok()?;
        if request.body.len() > MAX_BODY_BYTES {
            let message = format!("Request entity too large: limit is {MAX_BODY_BYTES}");
            return Some(Err(Failure::new(413, "RequestEntityTooLarge", message)));
        }
        Some(Ok(request))
    }

    fn parse(head: &[u8]) -> Result<Self, httparse::Error> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut headers);
        if parsed.parse(head)?.is_partial() {
            return Err(httparse::Error::NewLine);
        }
        let target = parsed.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let owned =
            |header: &httparse::Header| (header.name.into(), String::from_utf8_lossy(header.value).into());
        Ok(Self {
            method: parsed.method.unwrap_or_default().into(),
            path: percent_decode_str(path).decode_utf8_lossy().into(),
            query: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
            body: Vec::new(),
            headers: parsed.headers.iter().map(owned).collect(),
        })
    }

    fn read_body(&mut self, connection: &mut Connection) -> io::Result<()> {
        if self.header("Expect").eq_ignore_ascii_case("100-continue") {
            connection.get_mut().write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        if !self.header("Transfer-Encoding").eq_ignore_ascii_case("chunked") {
            return self.read_piece(connection, self.header("Content-Length").parse().unwrap_or(0));
        }
        loop {
            let line = read_lines(connection, |_| true)?;
            let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&line) else {
                return Err(io::ErrorKind::InvalidData.into());
            };
            self.read_piece(connection, size)?;
            read_lines(connection, |line| line.trim_ascii().is_empty())?;
            if size == 0 {
                return Ok(());
            }
        }
    }

    /// What is past the limit is read and dropped, so that the client gets as far as the refusal.
    fn read_piece(&mut self, connection: &mut Connection, size: u64) -> io::Result<()> {
        let room = (MAX_BODY_BYTES + 1).saturating_sub(self.body.len()) as u64;
        let mut piece = connection.take(size);
        piece.by_ref().take(room).read_to_end(&mut self.body)?;
        io::copy(&mut piece, &mut io::sink())?;
        if piece.limit() == 0 { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// Empty if absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers(name).next().unwrap_or_default()
    }

    pub fn headers(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers
            .iter()
            .filter(move |(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// The body's media type, without parameters.
    pub fn content_type(&self) -> &str {
        self.header("Content-Type").split(';').next().unwrap_or_default().trim()
    }

    pub fn has(&self, name: &str) -> bool {
        self.query.iter().any(|(key, _)| key == name)
    }

    /// Empty if absent.
    pub fn option(&self, name: &str) -> &str {
        self.query.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    /// As on the real server, anything but `false` and `0` is true.
    pub fn flag(&self, name: &str) -> bool {
        self.has(name) && self.option(name) != "0" && !self.option(name).eq_ignore_ascii_case("false")
    }

    pub fn integer(&self, name: &str) -> Outcome<Option<i64>> {
        let text = Some(self.option(name)).filter(|text| !text.is_empty());
        text.map(str::parse)
            .transpose()
            .map_err(|_| Failure::bad_request(format_args!("{name} is not an integer")))
    }
}

/// Reads up to and including the line that `is_last` accepts.
fn read_lines(connection: &mut Connection, is_last: fn(&[u8]) -> bool) -> io::Result<Vec<u8>> {
    let mut limited = connection.take(MAX_HEAD_BYTES);
    let mut lines = Vec::new();
    loop {
        let start = lines.len();
        if limited.read_until(b'\n', &mut lines)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if is_last(&lines[start..]) {
            return Ok(lines);
        }
    }
}

#[derive(Clone)]
pub struct Response {
    code: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Response {
    pub fn new(code: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { code, headers: vec![("Content-Type".into(), content_type.into())], body: body.into() }
    }

    pub fn json(code: u16, body: &Value) -> Self {
        // A client learns the kind of a list's items from the fields before them.
        let text = match body.as_object().filter(|body| body.contains_key("items")) {
            Some(list) => {
                let mut fields = Vec::from_iter(list);
                fields.sort_by_key(|(key, _)| *key == "items");
                let fields =
                    fields.into_iter().map(|(key, value)| format!("{}:{value}", Value::from(&**key)));
                format!("{{{}}}\n", Vec::from_iter(fields).join(","))
            }
            None => format!("{body}\n"),
        };
        Self::new(code, "application/json", text)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.replace(char::is_control, ""), value.replace(char::is_control, " ")));
        self
    }

    pub fn warning(self, text: &str) -> Self {
        self.header("Warning", &format!("299 - \"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
    }

    pub fn write(&self, mut socket: &TcpStream) -> io::Result<()> {
        let mut head = format!("HTTP/1.1 {} \r\nContent-Length: {}\r\n", self.code, self.body.len());
        head.extend(self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        socket.write_all(&[head.as_bytes(), b"\r\n", &self.body].concat())
    }
}

impl From<Failure> for Response {
    fn from(failure: Failure) -> Self {
        Self::json(failure.code(), &failure.to_status())
    }
}

/// A 200 reply whose body is sent piece by piece.
pub struct Chunks<'a>(&'a TcpStream);

impl<'a> Chunks<'a> {
    pub fn start(mut socket: &'a TcpStream, content_type: &str) -> io::Result<Self> {
        let head =
            format!("HTTP/1.1 200 OK\r\nContent-Type: {content_type}\r\nTransfer-Encoding: chunked\r\n\r\n");
        socket.write_all(head.as_bytes()).map(|()| Self(socket))
    }

    pub fn send(&mut self, piece: &[u8]) -> io::Result<()> {
        if piece.is_empty() {
            return Ok(());
        }
        self.0.write_all(&[format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat())
    }

    pub fn end(mut self) -> io::Result<()> {
        self.0.write_all(b"0\r\n\r\n")
    }

    /// Fails if the client has hung up.
    pub fn check_peer(&self) -> io::Result<()> {
        self.0.set_nonblocking(true)?;
        let peeked = self.0.peek(&mut [0]);
        self.0.set_nonblocking(false)?;
        match peeked {
            Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
            _ => Ok(()),
        }
    }
}
