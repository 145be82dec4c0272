//! Logs and exec results.

use std::{
    io::{self, Write},
    net::TcpStream,
    sync::Arc,
};

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket, handshake::derive_accept_key, protocol::Role};

use super::{
    controllers::Controllers,
    failure::{Failure, Outcome},
    http::{Chunks, Request},
    json::{Json, time},
    operation::{Operation, invalid_option},
    reaction::Exit,
    state::{Shared, State},
    store::Store,
};
use crate::model::pointer::container_statuses;

const PROTOCOLS: [&str; 2] = ["v5.channel.k8s.io", "v4.channel.k8s.io"];
const STDOUT: u8 = 1;
const STDERR: u8 = 2;
const STATUS: u8 = 3;
/// The most that a kubelet puts in one message.
const PIECE_BYTES: usize = 32 << 10;

/// The pod, if it has the container that the request names or needs none named.
fn pod_with_container(operation: &Operation, request: &Request) -> Outcome<Value> {
    let (pod, name) = (operation.current()?, &operation.name);
    let lists = ["/spec/containers", "/spec/initContainers", "/spec/ephemeralContainers"];
    match request.option("container") {
        "" if pod.items(lists[0]).len() > 1 => {
            Err(Failure::bad_request(format_args!("a container name must be specified for pod {name}")))
        }
        "" => Ok(pod),
        wanted
            if lists.iter().flat_map(|list| pod.items(list)).any(|container| container["name"] == wanted) =>
        {
            Ok(pod)
        }
        other => Err(Failure::bad_request(format_args!("container {other} is not valid for pod {name}"))),
    }
}

pub struct Log {
    pod: Value,
    /// The container, if the pretended kubelet has its log.
    container: Option<String>,
    /// What to send first.
    text: Vec<u8>,
    lines: usize,
    since: Option<DateTime<Utc>>,
    has_timestamps: bool,
    /// How many more bytes may be sent.
    limit: usize,
    is_followed: bool,
}

impl Log {
    pub fn canned(operation: &Operation, request: &Request, text: &[u8]) -> Outcome<Self> {
        Self::new(pod_with_container(operation, request)?, request, text)
    }

    /// What the container has written, if the cluster has a kubelet.
    pub fn written(
        operation: &Operation,
        request: &Request,
        controllers: Option<&Controllers>,
    ) -> Outcome<Self> {
        let pod = pod_with_container(operation, request)?;
        let Controllers { logs, .. } = controllers.ok_or_else(|| {
            Failure::gap(r#"containers; give a log with `react("get", "pods/log", |_| Reaction::log(..))`"#)
        })?;
        let container = match request.option("container") {
            "" => pod.text("/spec/containers/0/name").to_owned(),
            named => named.to_owned(),
        };
        let text = logs.read(&pod, &container, request.flag("previous"))?;
        let log = Self::new(pod, request, text.as_bytes())?;
        let is_followed = log.is_followed && is_running(&log.pod, Some(&container));
        Ok(Self { container: Some(container), is_followed, ..log })
    }

    fn new(pod: Value, request: &Request, whole: &[u8]) -> Outcome<Self> {
        let count = |name, least| match request.integer(name)? {
            Some(count) if count < least => {
                Err(invalid_option(name, &format!("Invalid value: must be at least {least}")))
            }
            count => Ok(count.and_then(|count| usize::try_from(count).ok())),
        };
        let lines = lines(whole).count();
        let skipped = count("tailLines", 0)?.map_or(0, |tail| lines.saturating_sub(tail));
        let mut log = Self {
            pod,
            container: None,
            text: Vec::new(),
            lines,
            since: since(request)?,
            has_timestamps: request.flag("timestamps"),
            limit: count("limitBytes", 1)?.unwrap_or(usize::MAX),
            is_followed: request.flag("follow") && !request.flag("previous"),
        };
        log.text = log.render(whole, skipped);
        Ok(log)
    }

    /// The lines after the first `skipped`, as the request wants them.
    fn render(&mut self, whole: &[u8], skipped: usize) -> Vec<u8> {
        // The lines are dated a nanosecond apart, from the pod's creation.
        let created = time(self.pod.text("/metadata/creationTimestamp")).unwrap_or_default();
        let mut text = Vec::new();
        for (line, index) in lines(whole).zip(1..).skip(skipped) {
            let written = created.checked_add_signed(TimeDelta::nanoseconds(index)).unwrap_or(created);
            if self.since.is_none_or(|since| written >= since) {
                if self.has_timestamps {
                    text.extend(format!("{} ", written.to_rfc3339_opts(SecondsFormat::Nanos, true)).bytes());
                }
                text.extend(line);
            }
        }
        text.truncate(self.limit);
        self.limit -= text.len();
        text
    }

    pub fn serve(mut self, shared: &Shared, cuts: u64, socket: &TcpStream) -> io::Result<()> {
        let mut stream = Chunks::start(socket, "text/plain")?;
        stream.send(&self.text)?;
        if self.is_followed && self.limit > 0 {
            let has_ended = |store: &Store| {
                self.current(store).is_none_or(|pod| !is_running(&pod, self.container.as_deref()))
            };
            shared.wait(&stream, cuts, None, |store| has_ended(store).then_some(()))?;
            let whole = self.last_words(&shared.state()).unwrap_or_default();
            stream.send(&self.render(&whole, self.lines))?;
        }
        stream.end()
    }

    fn current(&self, store: &Store) -> Option<Arc<Value>> {
        let now = store.get("pods", self.pod.text("/metadata/namespace"), self.pod.text("/metadata/name"));
        now.filter(|now| now["metadata"]["uid"] == self.pod["metadata"]["uid"])
    }

    /// The whole log of a container that has ended.
    fn last_words(&self, state: &State) -> Option<Vec<u8>> {
        let (pod, logs) = (self.current(&state.store)?, &state.controllers.as_ref()?.logs);
        logs.read(&pod, self.container.as_ref()?, false).ok().map(Into::into)
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|byte| *byte == b'\n')
}

/// Whether the container runs, or else the pod.
fn is_running(pod: &Value, container: Option<&str>) -> bool {
    match container {
        Some(name) => container_statuses(pod).any(|it| it["name"] == name && it.has("/state/running")),
        None => pod["status"]["phase"] == "Running",
    }
}

fn since(request: &Request) -> Outcome<Option<DateTime<Utc>>> {
    match request.option("sinceTime") {
        "" => Ok(request
            .integer("sinceSeconds")?
            .and_then(|ago| Utc::now().checked_sub_signed(TimeDelta::try_seconds(ago)?))),
        text => time(text).map(Some).ok_or_else(|| Failure::bad_request("sinceTime is not an RFC 3339 time")),
    }
}

pub struct Exec {
    handshake: String,
    /// What to send on each channel, in order.
    output: Vec<(u8, Vec<u8>)>,
}

impl Exec {
    pub fn new(operation: &Operation, request: &Request, exit: Option<Exit>) -> Outcome<Self> {
        pod_with_container(operation, request)?;
        let exit = exit.ok_or_else(|| {
            Failure::gap(
                r#"containers; give a result with `react("create", "pods/exec", |_| Reaction::exec(..))`"#,
            )
        })?;
        let offered: Vec<_> = request
            .headers("Sec-WebSocket-Protocol")
            .flat_map(|list| list.split(','))
            .map(str::trim)
            .collect();
        let protocol = PROTOCOLS.iter().find(|protocol| offered.contains(protocol));
        let protocol = protocol.ok_or_else(|| {
            Failure::gap(format_args!("exec but over a WebSocket with one of {PROTOCOLS:?}"))
        })?;
        let handshake = format!(
            "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Accept: {}\r\nSec-WebSocket-Protocol: {protocol}\r\n\r\n",
            derive_accept_key(request.header("Sec-WebSocket-Key").as_bytes())
        );
        // A terminal has one output.
        let (errors_wanted, errors_channel) =
            if request.flag("tty") { ("stdout", STDOUT) } else { ("stderr", STDERR) };
        let output = [
            request.flag("stdout").then_some((STDOUT, exit.stdout)),
            request.flag(errors_wanted).then_some((errors_channel, exit.stderr)),
            Some((STATUS, exit_status(exit.exit_code).to_string().into_bytes())),
        ];
        Ok(Self { handshake, output: output.into_iter().flatten().collect() })
    }

    /// Always fails, since the connection cannot carry another request.
    pub fn serve(self, mut socket: &TcpStream) -> io::Result<()> {
        socket.write_all(self.handshake.as_bytes())?;
        let mut websocket = WebSocket::from_raw_socket(socket, Role::Server, None);
        let ready = self.output.first().map(|(channel, _)| vec![*channel]);
        let pieces = (self.output.iter()).flat_map(|(channel, bytes)| {
            bytes.chunks(PIECE_BYTES).map(|piece| [&[*channel], piece].concat())
        });
        for message in ready.into_iter().chain(pieces) {
            websocket.send(Message::binary(message)).map_err(io::Error::other)?;
        }
        let normal = tungstenite::protocol::CloseFrame { code: 1000.into(), reason: "".into() };
        websocket.close(Some(normal)).map_err(io::Error::other)?;
        // Closing with input unread would reset the connection, and the client could lose the output.
        socket.shutdown(std::net::Shutdown::Write)?;
        io::copy(&mut socket, &mut io::sink())?;
        Err(io::ErrorKind::ConnectionAborted.into())
    }
}

fn exit_status(code: i32) -> Value {
    if code == 0 {
        return json!({"metadata": {}, "status": "Success"});
    }
    json!({
        "metadata": {},
        "status": "Failure",
        "reason": "NonZeroExitCode",
        "message": format!("command terminated with non-zero exit code {code}"),
        "details": {"causes": [{"reason": "ExitCode", "message": code.to_string()}]},
    })
}
