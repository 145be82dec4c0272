//! The ways in which a watch ends.

use test_support::Logs;

use super::*;

fn silent_servers() -> [Vec<Response>; 4] {
    [
        vec![Response::stall()],
        vec![list(5, &[pod("a", 1)]).stall_after(80)],
        vec![list(5, &[]), Response::stall()],
        vec![list(5, &[]), idle()],
    ]
}

/// Nothing but the watch's own means ends a silence.
fn patient_pods(server: &MockServer) -> List<V1PodList> {
    api_with(Configuration::new(server.url()).with_read_timeout(None)).list_namespaced_pod("ns")
}

#[test]
fn timeout_seconds_ends_it_wherever_the_server_falls_silent() {
    for script in silent_servers() {
        let server = MockServer::script(script);
        let start = Instant::now();
        assert_eq!(told(patient_pods(&server).timeout_seconds(1).watch()), [""; 0]);
        assert!((Duration::from_secs(1)..PATIENCE).contains(&start.elapsed()));
    }
}

#[test]
fn stop_ends_it_wherever_the_server_falls_silent() {
    for script in silent_servers() {
        let requests = script.len();
        let server = MockServer::script(script);
        let watch = patient_pods(&server).watch();
        let stopper = watch.stopper();
        let reader = thread::spawn(|| told(watch));
        eventually(|| server.requests().len() == requests);
        stopper.stop();
        eventually(|| reader.is_finished() && server.open_connections() == 0);
        assert_eq!(reader.join().unwrap(), [""; 0]);
    }
}

#[test]
fn stop_leaves_the_version_at_the_last_event_yielded() {
    let both = event("ADDED", pod("a", 6)) + &event("ADDED", pod("b", 7));
    let server = MockServer::script([stream(&[both], Then::Stall)]);
    let mut watch = pods(&server).resource_version("5").watch();
    watch.next();
    watch.stop();
    assert!(watch.next().is_none());
    assert_eq!(watch.resource_version(), Some("6"));
}

#[test]
fn so_does_a_stop_that_comes_while_an_event_is_decoded() {
    let server = MockServer::script([Response::chunked(|peer| {
        (6..).try_for_each(|version| peer.chunk(event("MODIFIED", pod("a", version)).repeat(50)))
    })]);
    for _ in 0..10 {
        let mut watch = pods(&server).resource_version("5").watch();
        let (first, stopper) = (watch.next(), watch.stopper());
        thread::spawn(move || stopper.stop());
        let last = watch.by_ref().last().or(first).unwrap().unwrap();
        assert_eq!(watch.resource_version(), Some(last.object().metadata().resource_version()));
    }
}

#[test]
fn dropping_it_closes_the_connection() {
    let server = MockServer::script([stream(&[event("ADDED", pod("a", 6))], Then::Stall)]);
    let mut watch = pods(&server).resource_version("5").timeout_seconds(i64::MAX).watch();
    assert!(watch.next().unwrap().is_ok());
    drop(watch);
    eventually(|| server.open_connections() == 0);
}

#[test]
fn a_lasting_refusal_is_one_error_and_the_end() {
    for code in [400, 401, 403, 404, 405, 422] {
        for refusal in [Response::failure(code, "No", "no"), stream(&[failure(code, "No")], Then::End)] {
            let server = MockServer::script([list(5, &[]), refusal]);
            assert_eq!(told(pods(&server).watch()), [code.to_string()]);
            assert_eq!(server.requests().len(), 2);
        }
    }
}

#[test]
fn a_server_that_never_answered_is_an_error() {
    let server = MockServer::script([Response::hang_up()]);
    assert!(matches!(pods(&server).watch().next(), Some(Err(kubernetes::Error::Connection(_)))));
    let server = MockServer::script([Response::stall()]);
    let mut watch = pods(&server).request_timeout(Duration::from_millis(200)).watch();
    assert!(watch.next().unwrap().unwrap_err().is_timeout());
}

#[test]
fn bad_arguments_are_refused_before_anything_is_sent() {
    let server = MockServer::script([idle()]);
    for list in [api(&server).list_namespaced_pod(""), pods(&server).continue_("token")] {
        assert!(matches!(list.watch().next(), Some(Err(kubernetes::Error::Input(_)))));
    }
    assert_eq!(server.connections(), 0);
}

#[test]
fn retries_are_logged() {
    let logs = Logs::record(log::LevelFilter::Warn);
    let server = MockServer::script([list(5, &[]), expired(), forbidden()]);
    told(api(&server).list_namespaced_pod("logged").watch());
    let expected = "GET /api/v1/namespaces/logged/pods: 410 Expired; listing again";
    assert!(logs.lines().iter().any(|(_, line)| line == expected));
}
