use std::time::Instant;

use super::*;

#[test]
fn past_the_burst_a_clients_clones_wait_their_turn() {
    let server = MockServer::start(|_| ok());
    let start = Instant::now();
    let limited = client(settings(&server).with_rate_limit(50.0, 2));
    (0..7).for_each(|_| get(&limited.clone()).unwrap());
    assert!(start.elapsed() >= Duration::from_millis(100));
}

#[test]
fn a_turn_that_would_come_too_late_is_a_timeout_and_a_retry_needs_a_turn_too() {
    let server = MockServer::start(|_| Response::json(503, json!({})).header("Retry-After", "0"));
    let limited =
        client(settings(&server).with_rate_limit(1e-6, 2).with_request_timeout(Duration::from_secs(3600)));
    assert_eq!(get(&limited).unwrap_err().status(), Some(503));
    let error = get(&limited).unwrap_err();
    assert!(error.is_timeout() && error.to_string().contains("rate limit"), "{error}");
    assert_eq!(server.requests().len(), 2);
}

#[test]
fn a_limit_that_lets_nothing_through_is_refused() {
    for (qps, burst) in [(0.0, 1), (-1.0, 1), (f64::NAN, 1), (f64::INFINITY, 1), (5.0, 0)] {
        let error =
            ApiClient::new(Configuration::new("http://127.0.0.1").with_rate_limit(qps, burst)).unwrap_err();
        assert!(matches!(error, Error::Config(_)) && error.to_string().contains("rate limit"), "{error}");
    }
}
