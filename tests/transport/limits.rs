use std::io::Write;

use test_support::gzip;

use super::*;

fn gzipped(body: &[u8]) -> Response {
    Response::bytes(200, body).header("Content-Encoding", "gzip")
}

fn endless(head: &'static str, piece: Vec<u8>) -> Response {
    Response::raw(move |peer| {
        peer.write_all(head.as_bytes())?;
        loop {
            peer.write_all(&piece)?;
        }
    })
}

#[test]
fn gzip_is_asked_for_unless_it_is_disabled() {
    let server = MockServer::script([gzipped(&gzip(br#"{"gitVersion": "v1.34.0"}"#))]);
    get(&client(settings(&server))).unwrap();
    get(&client(settings(&server).with_disable_compression(true))).unwrap();
    let requests = server.requests();
    assert_eq!([0, 1].map(|index| requests[index].header("accept-encoding")), [Some("gzip"), None]);
}

#[test]
fn an_empty_reply_may_be_marked_as_gzip() {
    let chunked = Response::chunked(|peer| peer.chunk("")).header("Content-Encoding", "gzip");
    let server = MockServer::script([gzipped(b""), chunked]);
    let log = CoreV1Api::new(&client(settings(&server))).read_namespaced_pod_log("p", "ns");
    assert_eq!([log.clone().call().unwrap(), log.call().unwrap()], ["", ""]);
    assert_eq!(server.connections(), 1);
}

#[test]
fn a_reply_cut_anywhere_is_an_error() {
    let body = br#"{"gitVersion": "v1.34.0"}   "#;
    let packed = gzip(body);
    let plain = (0..body.len()).map(|length| Response::bytes(200, body).cut_after(length));
    let cut_in_transit = (0..packed.len()).map(|length| gzipped(&packed).cut_after(length));
    let cut_at_the_source = (1..packed.len()).map(|length| gzipped(&packed[..length]));
    let responses: Vec<_> = plain.chain(cut_in_transit).chain(cut_at_the_source).collect();
    let server = MockServer::script(responses.clone());
    let client = client(settings(&server).with_retries(0));
    for _ in responses {
        let outcome = get(&client);
        assert!(matches!(outcome, Err(Error::Connection(_))), "{outcome:?}");
    }
}

#[test]
fn damaged_http_is_an_error_and_never_a_panic() {
    const REPLY: &[u8] =
        b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nA: b\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\n\r\n";
    let mut random = fastrand::Rng::with_seed(3);
    let damaged = (0..300).map(|_| {
        let mut reply = REPLY.to_vec();
        let at = random.usize(..reply.len());
        let pieces: [&[u8]; 7] =
            [b"", b"\r\n", b"\xff", b";", b"1", b"ffffffffffffffffff", b"\r\nContent-Length: 9"];
        reply.splice(
            at..(at + random.usize(..4)).min(reply.len()),
            random.choice(pieces).unwrap().iter().copied(),
        );
        Response::raw(move |peer| peer.write_all(&reply))
    });
    let server = MockServer::script(damaged);
    let version = VersionApi::new(&client(settings(&server).with_retries(0).with_connection_pool_maxsize(0)));
    let errors = (0..300).filter_map(|_| version.get_code().call().err());
    assert!(
        errors.inspect(|error| assert!(error.to_string().starts_with("GET /version"), "{error}")).count()
            > 100
    );
}

#[cfg(target_os = "linux")]
#[test]
fn endless_replies_are_refused_under_a_memory_cap() {
    use test_support::subprocess;

    if !subprocess::is_child() {
        subprocess::passes(&mut subprocess::this_test_capped(96));
        return;
    }
    let refusal = |response| {
        let server = MockServer::script([response]);
        get(&client(settings(&server).with_max_reply_bytes(8 << 20))).unwrap_err()
    };
    let spaces = vec![b' '; 1 << 16];
    for response in [
        endless("HTTP/1.1 200 OK\r\n\r\n", spaces.clone()),
        endless("HTTP/1.1 200 OK\r\nContent-Length: 9999999999999\r\n\r\n", spaces.clone()),
        endless("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n", gzip(&spaces)),
        endless("HTTP/1.1 200 OK\r\n", b"Warning: 299 - \"again\"\r\n".repeat(1000)),
        endless("HTTP/1.1 200 OK\r\nLong: x", vec![b'x'; 1 << 16]),
    ] {
        let error = refusal(response);
        assert!(matches!(error, Error::Limit(_)), "{error}");
    }
    let Error::Api(error) = refusal(endless("HTTP/1.1 500 Oops\r\n\r\n", spaces)) else {
        panic!("not a refusal")
    };
    assert_eq!((error.status(), error.body().len()), (500, 1 << 20));
}
