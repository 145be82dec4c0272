use std::{
    io::{self, Read, Write},
    time::{Duration, Instant},
};

use kubernetes::{
    Error,
    client::{ApiClient, Configuration, CoreV1Api},
    request::Exec,
};
use test_support::{MockServer, Response};
use tungstenite::Message;

use crate::{V4, V5, assert_says, v1, websocket};

fn exec(server: &MockServer) -> Exec {
    v1(server).connect_post_namespaced_pod_exec("pod", "default").command(["run", "s3cret"])
}

#[test]
fn the_handshake_is_a_get_that_offers_both_protocols() {
    let server = MockServer::script([websocket(V4, |channels| channels.exit(0))]);
    let command = exec(&server).command(["a", "b c"]).tty(true);
    assert_eq!(format!("{command:?}"), "Exec(POST /api/v1/namespaces/default/pods/pod/exec)");
    assert_eq!(command.call().unwrap().exit_code, 0);
    let request = &server.requests()[0];
    assert_eq!(request.method, "GET");
    assert!(
        request.target.ends_with("?command=a&command=b%20c&tty=true&stdin=false&stdout=true&stderr=false")
    );
    assert_eq!(request.header("Sec-WebSocket-Protocol").unwrap(), format!("{V5}, {V4}"));
}

#[test]
fn nothing_is_sent_without_a_command() {
    let server = MockServer::script([Response::hang_up()]);
    assert!(matches!(exec(&server).command([""; 0]).call(), Err(Error::Input(_))));
    assert_eq!(server.connections(), 0);
}

#[test]
fn only_a_status_gives_an_exit_code() {
    let endings = [
        Response::hang_up(),
        websocket(V5, |channels| channels.send(1, "cut")),
        websocket(V5, |channels| channels.0.close(None).map_err(io::Error::other)),
        websocket(V5, |channels| channels.send(3, "")),
        websocket(V5, |channels| channels.send(3, r#"{"status": "Succ"#)),
        websocket(V5, |channels| channels.send(3, "{}")),
        websocket(V5, |channels| channels.send(3, "prose")),
        websocket(V5, |channels| channels.send(3, r#"{"status": "Failure", "reason": "NonZeroExitCode"}"#)),
        websocket(V5, |channels| channels.0.get_mut().write_all(b"\x82\x7f\x7f\xff\xff\xff\xff\xff\xff\xff")),
        websocket(V5, |channels| channels.0.get_mut().write_all(b"HTTP/1.1 200 OK\r\n")),
        websocket("channel.k8s.io", |channels| channels.exit(0)),
    ];
    for ending in endings {
        let server = MockServer::script([ending]);
        let called = exec(&server).call().unwrap_err();
        let spawned = exec(&server).spawn().and_then(|mut child| child.wait()).unwrap_err();
        assert_eq!(called.to_string(), spawned.to_string());
        assert!(!called.to_string().contains("s3cret"), "{called}");
        assert_eq!(server.requests().len(), 2, "a command must not be started twice");
    }
}

#[test]
fn pings_are_answered_and_oddities_passed_over() {
    let server = MockServer::script([websocket(V5, |channels| {
        channels.0.send(Message::Ping("there?".into())).unwrap();
        assert_eq!(channels.0.read().unwrap(), Message::Pong("there?".into()));
        channels.0.send(Message::Binary("".into())).unwrap();
        channels.send(9, "unknown")?;
        channels.send(255, [1])?;
        channels.send(1, "out")?;
        channels.send(3, r#"{"status": "#)?;
        channels.send(3, r#""Success"}"#)
    })]);
    assert_eq!(exec(&server).call().unwrap().stdout, b"out");
}

#[test]
fn input_starts_nothing_on_a_server_that_cannot_close_it() {
    let server = MockServer::script([Response::bytes(403, "")]);
    assert_says(exec(&server).input("x").call().unwrap_err(), "cannot close standard input");
    assert_eq!(server.requests()[0].header("Sec-WebSocket-Protocol").unwrap(), V5);

    let server = MockServer::script([Response::failure(403, "Forbidden", "no")]);
    assert!(exec(&server).input("x").call().unwrap_err().is_forbidden());
}

#[test]
fn large_input_waits_for_the_command_to_start() {
    let server = MockServer::script([websocket(V5, |channels| {
        let mut sizes = Vec::new();
        while let Ok(Message::Binary(message)) = channels.0.read()
            && message[0] == 0
        {
            sizes.push(message.len() - 1);
        }
        channels.exit(i32::from(sizes != [48 << 10, 2 << 10]))
    })]);
    let (input, started) = (vec![0; 50 << 10], Instant::now());
    assert_eq!(exec(&server).input(input.clone()).call().unwrap().exit_code, 0);
    let mut child = exec(&server).stdin(true).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(&input).unwrap();
    assert_eq!(child.wait().unwrap(), 0);
    assert!(started.elapsed() >= Duration::from_secs(2));
}

#[test]
fn output_is_bounded() {
    let server = MockServer::script([websocket(V5, |channels| {
        (0..100).try_for_each(|_| channels.send(1, [7; 32 << 10]))?;
        channels.exit(2)
    })]);
    let client = ApiClient::new(Configuration::new(server.url()).with_max_reply_bytes(1 << 20)).unwrap();
    let limited = CoreV1Api::new(&client).connect_get_namespaced_pod_exec("pod", "default").command(["yes"]);
    assert!(matches!(limited.call(), Err(Error::Limit(_))));

    let mut unread = exec(&server).spawn().unwrap();
    assert_eq!(unread.wait().unwrap(), 2);
    let mut kept = Vec::new();
    assert_says(unread.stdout.unwrap().read_to_end(&mut kept).unwrap_err(), "was dropped");
    assert_eq!(kept.len(), 1 << 20);

    let mut discarded = exec(&server).spawn().unwrap();
    discarded.stdout = None;
    assert_eq!(discarded.wait().unwrap(), 2);
}
