use std::time::Instant;

use test_support::Relay;

use super::*;

fn with_retry_after(status: u16, value: &str) -> Response {
    Response::bytes(status, "later").header("Retry-After", value)
}

#[test]
fn only_what_is_safe_is_sent_again() {
    for (name, fault, get_is_retried, post_is_retried) in [
        ("429, Retry-After", with_retry_after(429, "0"), true, true),
        ("503, Retry-After", with_retry_after(503, "0"), true, true),
        ("503, a past date", with_retry_after(503, "Sun, 06 Nov 1994 08:49:37 GMT"), true, true),
        ("504, Retry-After", with_retry_after(504, "0"), true, false),
        ("502", Response::bytes(502, ""), true, false),
        ("503", Response::bytes(503, ""), true, false),
        ("504", Response::bytes(504, ""), true, false),
        ("no reply", Response::hang_up(), true, false),
        ("cut body", ok().cut_after(5), true, false),
        ("cut chunks", Response::chunked(|peer| peer.chunk("{")), true, false),
        ("429", Response::failure(429, "TooManyRequests", "disruption budget"), false, false),
        ("429, an hour", with_retry_after(429, "3600"), false, false),
        ("429, for ever", with_retry_after(429, &u64::MAX.to_string()), false, false),
        ("500, Retry-After", with_retry_after(500, "0"), false, false),
        ("401", Response::bytes(401, ""), false, false),
        ("302", Response::bytes(302, "").header("Location", "/version"), false, false),
        ("307", Response::bytes(307, "").header("Location", "/version"), false, false),
    ] {
        for (send, is_retried) in [(get as fn(&_) -> _, get_is_retried), (post, post_is_retried)] {
            let server = MockServer::script([fault.clone(), ok()]);
            let outcome = send(&client(settings(&server)));
            let requests = server.requests();
            assert_eq!(
                (outcome.is_ok(), requests.len()),
                (is_retried, 1 + usize::from(is_retried)),
                "{name}"
            );
            assert_eq!(requests[0].body, requests[requests.len() - 1].body);
        }
    }
}

#[test]
fn retries_end_and_the_last_error_is_returned() {
    for (fault, retries, requests) in [
        (Response::bytes(503, ""), None, 5),
        (with_retry_after(503, "0"), None, 11),
        (with_retry_after(503, "0"), Some(0), 1),
        (Response::bytes(503, ""), Some(2), 3),
    ] {
        let server = MockServer::script([fault]);
        let mut configuration = settings(&server);
        configuration.retries = retries;
        assert_eq!(get(&client(configuration)).unwrap_err().status(), Some(503));
        assert_eq!(server.requests().len(), requests);
    }
}

#[test]
fn retry_after_is_waited_out() {
    let server = MockServer::script([with_retry_after(429, "1"), ok()]);
    let started = Instant::now();
    post(&client(settings(&server))).unwrap();
    assert!(started.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_write_that_was_never_sent_is_tried_again() {
    let ca = Ca::generate();
    let server = MockServer::start_tls(&ca, |_| ok());
    let relay = Relay::start(server.address());
    relay.refuse();
    let client = client(Configuration::new(relay.https_url()).with_ca_cert_data(ca.pem()).with_retries(20));
    std::thread::scope(|scope| {
        let sender = scope.spawn(|| post(&client));
        std::thread::sleep(Duration::from_millis(300));
        relay.resume();
        sender.join().unwrap().unwrap();
    });
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn a_write_cut_on_a_pooled_connection_is_not_sent_twice() {
    let server = MockServer::script([ok(), Response::hang_up(), ok()]);
    let client = client(settings(&server));
    get(&client).unwrap();
    assert!(matches!(post(&client), Err(Error::Connection(_))));
    assert_eq!((server.requests().len(), server.connections()), (2, 1));
}

#[test]
fn a_cluster_that_is_down_is_named() {
    // Bound, so that no other test gets the port, but not listening.
    let socket = socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
    socket.bind(&std::net::SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    let error = get(&client(Configuration::new(format!("http://{address}")))).unwrap_err();
    assert!(matches!(error, Error::Connection(_)), "{error}");
    assert!(error.to_string().contains(&format!(": cannot connect to {address}: ")), "{error}");
}
