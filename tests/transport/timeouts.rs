use std::{net::TcpListener, thread};

use super::*;

const SHORT: Duration = Duration::from_millis(400);

#[track_caller]
fn assert_timeout(outcome: Result<()>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(matches!(error, Error::Timeout(_)) && error.to_string().contains(words), "{error}");
}

fn get_within(client: &ApiClient, limit: Duration) -> Result<()> {
    VersionApi::new(client).get_code().request_timeout(limit).call().map(drop)
}

/// The kernel accepts connections for it, but nothing reads them.
fn mute(scheme: &str) -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("{scheme}://{}", listener.local_addr().unwrap());
    (listener, url)
}

#[test]
fn silence_ends_a_call_before_and_during_the_body() {
    for stall in [Response::stall(), ok().stall_after(3)] {
        let server = MockServer::script([stall, ok()]);
        assert_timeout(get(&client(settings(&server).with_read_timeout(SHORT))), "silent for 400ms");
    }
}

#[test]
fn a_server_that_does_not_read_ends_a_write() {
    let (_listener, url) = mute("http");
    assert_timeout(post_bytes(&client(Configuration::new(url).with_read_timeout(SHORT)), 16 << 20), "silent");
}

#[test]
fn the_connect_timeout_covers_tls_and_proxies() {
    let (_listener, url) = mute("https");
    let direct = Configuration::new(&url).with_verify_ssl(false).with_connect_timeout(SHORT);
    assert_timeout(get(&client(direct.clone())), "connect_timeout");
    for scheme in ["http", "socks5"] {
        let (_listener, proxy) = mute(scheme);
        assert_timeout(get(&client(direct.clone().with_proxy(proxy))), "connect_timeout");
    }
}

#[test]
fn a_request_timeout_bounds_every_stage() {
    let trickle = Response::chunked(|peer| {
        loop {
            peer.chunk(" ")?;
            thread::sleep(Duration::from_millis(20));
        }
    });
    for response in [Response::stall(), trickle] {
        let server = MockServer::script([response]);
        assert_timeout(get_within(&client(settings(&server)), SHORT), "400ms (request_timeout)");
    }
    let (_listener, url) = mute("https");
    let handshake = client(Configuration::new(url).with_verify_ssl(false));
    assert_timeout(get_within(&handshake, SHORT), "request_timeout");
}

#[test]
fn a_call_s_request_timeout_beats_the_configuration_s() {
    let server = MockServer::start(|_| Response::stall());
    let client = client(settings(&server).with_request_timeout(SHORT));
    assert_timeout(get(&client), "400ms (request_timeout)");
    assert_timeout(get_within(&client, SHORT * 2), "800ms (request_timeout)");
}

#[test]
fn a_wait_that_would_outlast_the_request_timeout_is_not_begun() {
    let server = MockServer::script([Response::bytes(429, "").header("Retry-After", "50"), ok()]);
    let error = get_within(&client(settings(&server)), Duration::from_secs(40)).unwrap_err();
    assert!(error.is_too_many_requests());
    assert_eq!((error.retry_after(), server.requests().len()), (Some(Duration::from_secs(50)), 1));
}

#[test]
fn a_request_timeout_does_not_outlive_its_request() {
    let server = MockServer::start(|request| {
        thread::sleep(Duration::from_secs(if request.method == "POST" { 3 } else { 0 }));
        ok()
    });
    let client = client(settings(&server));
    get_within(&client, Duration::from_millis(2900)).unwrap();
    post(&client).unwrap();
    assert_eq!(server.connections(), 1);
}

#[test]
fn extreme_durations_do_not_panic() {
    let server = MockServer::script([ok()]);
    let endless = Duration::MAX;
    let patient = settings(&server).with_connect_timeout(endless).with_read_timeout(endless);
    let patient = client(patient.with_tcp_keepalive(endless));
    get_within(&patient, endless).unwrap();
    assert_timeout(get_within(&patient, Duration::ZERO), "request_timeout");
    assert_timeout(get(&client(settings(&server).with_read_timeout(Duration::ZERO))), "silent");
    assert_eq!(server.requests().len(), 1);
}
