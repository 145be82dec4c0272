//! Streams against mock servers, for the faults that a real one cannot be made to show.

mod copy;
mod exec;
mod forward;
mod logs;
mod pings;

use std::io::{self, Write};

use kubernetes::client::{ApiClient, Configuration, CoreV1Api};
use serde_json::json;
use test_support::{MockServer, Peer, Response};
use tungstenite::{Message, WebSocket, protocol::Role};

const V5: &str = "v5.channel.k8s.io";
const V4: &str = "v4.channel.k8s.io";

fn client(server: &MockServer) -> ApiClient {
    ApiClient::new(Configuration::new(server.url())).unwrap()
}

fn v1(server: &MockServer) -> CoreV1Api {
    CoreV1Api::new(&client(server))
}

/// The server's end of a WebSocket.
struct Channels<'a>(WebSocket<&'a mut Peer>);

impl Channels<'_> {
    fn send(&mut self, channel: u8, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.0.send(Message::Binary([&[channel], bytes.as_ref()].concat().into())).map_err(io::Error::other)
    }

    fn exit(&mut self, code: i32) -> io::Result<()> {
        let causes = json!([{"reason": "ExitCode", "message": code.to_string()}]);
        let failure =
            json!({"status": "Failure", "reason": "NonZeroExitCode", "details": {"causes": causes}});
        self.send(3, if code == 0 { json!({"status": "Success"}) } else { failure }.to_string())?;
        self.0.get_mut().stall()
    }
}

/// Accepts the upgrade, and leaves the rest to `script`.
fn websocket(
    protocol: &'static str,
    script: impl Fn(&mut Channels) -> io::Result<()> + Send + Sync + 'static,
) -> Response {
    Response::raw(move |peer| {
        let head = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket";
        peer.write_all(format!("{head}\r\nSec-WebSocket-Protocol: {protocol}\r\n\r\n").as_bytes())?;
        script(&mut Channels(WebSocket::from_raw_socket(peer, Role::Server, None)))
    })
}

#[track_caller]
fn assert_says(error: impl std::fmt::Display, words: &str) {
    assert!(error.to_string().contains(words), "{error}");
}
