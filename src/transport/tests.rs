//! The ways of sending that the public API reaches only indirectly.

use std::{
    io::{self, Read, Write},
    sync::mpsc,
    thread,
};

use test_support::{Ca, MockServer, Response};

use super::*;

const SHORT: Duration = Duration::from_millis(200);

fn get() -> HttpRequest {
    HttpRequest::new("GET", "/stream?secret=1")
}

fn serve(response: Response) -> (MockServer, Transport) {
    let ca = Ca::generate();
    let server = MockServer::start_tls(&ca, move |_| response.clone());
    let configuration = Configuration::new(server.url()).with_ca_cert_data(ca.pem()).with_token("t");
    (server, Transport::new(configuration).unwrap())
}

fn one_chunk_then_silence() -> Response {
    Response::chunked(|peer| peer.chunk("first").and_then(|()| peer.stall()))
}

fn read_five(reader: &mut impl Read) -> io::Result<[u8; 5]> {
    let mut bytes = [0; 5];
    reader.read_exact(&mut bytes).map(|()| bytes)
}

#[test]
fn a_cut_body_is_an_error_on_every_later_read() {
    let (_server, transport) = serve(Response::chunked(|peer| peer.chunk("first")));
    let mut body = transport.open(&get()).unwrap().body;
    assert_eq!(&read_five(&mut body).unwrap(), b"first");
    for _ in 0..3 {
        let error = Error::from(body.read(&mut [0; 9]).unwrap_err());
        assert!(matches!(error, Error::Connection(_)), "{error}");
        assert_eq!(error.to_string(), "GET /stream: the connection closed before the reply was complete");
    }
}

#[test]
fn a_whole_body_may_reach_the_limit_but_not_pass_it() {
    for length in [0, 1, 9_999, 10_000, 10_001, 50_000] {
        let chunked =
            Response::chunked(move |peer| peer.chunk(vec![7; length]).and_then(|()| peer.chunk("")));
        for response in [Response::bytes(200, vec![7; length]), chunked] {
            let server = MockServer::script([response]);
            let transport =
                Transport::new(Configuration::new(server.url()).with_max_reply_bytes(10_000)).unwrap();
            match transport.open(&get()).unwrap().body.read_whole() {
                Ok(bytes) => assert!(length <= 10_000 && bytes == vec![7; length]),
                Err(error) => assert!(length > 10_000 && matches!(error, Error::Limit(_)), "{error}"),
            }
        }
    }
}

#[test]
fn a_stream_outlives_its_request_timeout_but_not_its_silence() {
    let (server, transport) = serve(one_chunk_then_silence());
    let request = HttpRequest { timeout: Some(Duration::from_secs(3)), ..get() };
    let mut body =
        transport.open_stream(&request, &Stopper::new(), Some(Duration::from_secs(4))).unwrap().body;
    assert_eq!(&read_five(&mut body).unwrap(), b"first");
    let error = Error::from(read_five(&mut body).unwrap_err());
    assert!(error.is_timeout() && error.to_string().contains("silent for 4s"), "{error}");
    assert_eq!(server.requests()[0].header("accept-encoding"), Some("identity"));
}

#[test]
fn dropping_a_stream_closes_its_socket() {
    let (closed, was_closed) = mpsc::channel();
    let (_server, transport) = serve(Response::chunked(move |peer| {
        peer.stall().ok();
        closed.send(()).map_err(io::Error::other)
    }));
    let stopper = Stopper::new();
    drop(transport.open_stream(&get(), &stopper, None).unwrap());
    was_closed.recv_timeout(Duration::from_secs(60)).unwrap();
}

#[test]
fn a_stopper_wakes_every_kind_of_wait() {
    let mute = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let handshake =
        Configuration::new(format!("https://{}", mute.local_addr().unwrap())).with_verify_ssl(false);
    let handshake = Transport::new(handshake.with_connect_timeout(Duration::MAX)).unwrap();
    let (_stalled, head) = serve(Response::stall());
    let (throttling, backoff) = serve(Response::bytes(429, "").header("Retry-After", "50"));
    let (_silent, body) = serve(one_chunk_then_silence());
    for transport in [handshake, head, backoff, body] {
        let stopper = Stopper::new();
        let error = thread::scope(|scope| {
            let reader = scope.spawn(|| transport.open_stream(&get(), &stopper, None)?.body.read_whole());
            thread::sleep(SHORT);
            stopper.stop();
            reader.join().unwrap().unwrap_err()
        });
        assert!(!error.is_timeout(), "{error}");
    }
    assert!(throttling.requests().len() <= 1);
}

#[test]
fn an_upgrade_hands_over_early_bytes_and_reads_while_it_writes() {
    const LENGTH: usize = 16 << 20;
    let (server, transport) = serve(Response::raw(|peer| {
        peer.write_all(
            b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: echo\r\nConnection: Upgrade\r\n\r\nearly",
        )?;
        let mut buffer = vec![0; 16 << 10];
        while let count @ 1.. = peer.read(&mut buffer)? {
            peer.write_all(&buffer[..count])?;
        }
        Ok(())
    }));
    let Upgraded { headers, connection } = transport.upgrade(&get(), &Stopper::new()).unwrap();
    let Connection { mut reader, mut writer, .. } = connection;
    assert_eq!(headers.get("UPGRADE"), Some("echo"));
    assert_eq!(server.requests()[0].header("authorization"), Some("Bearer t"));
    assert_eq!(&read_five(&mut reader).unwrap(), b"early");

    let mut sent = vec![0; LENGTH];
    fastrand::Rng::with_seed(1).fill(&mut sent);
    let mut echoed = vec![0; LENGTH];
    thread::scope(|scope| {
        scope.spawn(|| writer.write_all(&sent).unwrap());
        reader.read_exact(&mut echoed).unwrap();
    });
    assert!(echoed == sent);
}

#[test]
fn an_upgrade_that_may_have_arrived_is_not_sent_again() {
    for response in [Response::hang_up(), Response::bytes(502, ""), Response::bytes(200, "not upgraded")] {
        let (server, transport) = serve(response);
        assert!(transport.upgrade(&get(), &Stopper::new()).is_err());
        assert_eq!(server.requests().len(), 1);
    }
}
