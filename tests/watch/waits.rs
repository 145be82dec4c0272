//! Waits across breaks, and retries.

use kubernetes::{Error, utils};

use super::*;

#[test]
fn a_re_creation_that_only_a_list_reveals_counts_as_a_deletion() {
    let script = [list(5, &[pod("a", 1)]), expired(), list(9, &[recreated("a", 8)]), idle()];
    let server = MockServer::script(script.clone());
    api(&server).read_namespaced_pod("a", "ns").wait_deleted(PATIENCE).unwrap();
    let server = MockServer::script(script);
    let is_new = |pod: &V1Pod| pod.metadata().uid() == "another";
    let error = api(&server).read_namespaced_pod("a", "ns").wait_until(PATIENCE, is_new).unwrap_err();
    assert!(error.to_string().contains("deleted during the wait"), "{error}");
}

#[test]
fn a_wait_is_one_list_and_one_watch_and_heeds_only_its_own_object() {
    let lines = [event("DELETED", pod("other", 6)), event("MODIFIED", pod("a", 7))];
    let server = MockServer::script([list(5, &[pod("a", 1), pod("other", 7)]), stream(&lines, Then::Stall)]);
    let read = api(&server).read_namespaced_pod("a", "ns");
    let pod = read.wait_until(Duration::MAX, |pod| Ok(pod.metadata().resource_version() == "7")).unwrap();
    assert_eq!(pod.metadata().name(), "a");
    assert_eq!(asked(&server), ["list", "watch 5"]);
}

#[test]
fn a_timeout_tells_of_a_failing_server() {
    let server = MockServer::script([Response::failure(503, "ServiceUnavailable", "etcd is down")]);
    let error = api(&server).read_namespaced_pod("a", "ns").wait_deleted(Duration::from_secs(3)).unwrap_err();
    assert!(error.is_timeout() && error.to_string().contains("etcd is down"), "{error}");
}

#[test]
fn a_timeout_shows_the_status_and_no_secret() {
    let mut object = pod("a", 1);
    object["data"] = json!({"password": "hunter2"});
    object["status"] = json!({
        "phase": "Pending",
        "token": "hunter2",
        "conditions": [{"type": "Ready", "status": "False", "reason": "ContainersNotReady"}],
        "containerStatuses": [{"name": "web", "state": {"waiting": {"reason": "ErrImagePull", "message": "no such tag"}}}],
    });
    let server = MockServer::script([list(5, &[object])]);
    let error =
        api(&server).read_namespaced_pod("a", "ns").wait_until(Duration::ZERO, utils::pod_ready).unwrap_err();
    assert_eq!(
        error.to_string(),
        "GET /api/v1/namespaces/ns/pods/a: timed out after 0ns waiting for the object to pass the test; last seen: \
         phase=Pending, Ready=False (ContainersNotReady), container web waiting (ErrImagePull: no such tag)"
    );
}

#[test]
fn only_conflicts_are_retried_and_only_five_times() {
    for (reason, tries) in [("Conflict", 5), ("AlreadyExists", 1)] {
        let server = MockServer::script([Response::failure(409, reason, "no")]);
        let error = utils::retry_on_conflict(|| api(&server).read_namespace("a").call()).unwrap_err();
        assert_eq!((error.reason(), server.requests().len()), (Some(reason), tries));
    }
}

#[test]
fn on_error_pauses_as_long_as_the_server_asks() {
    let busy = Response::failure(429, "TooManyRequests", "later").header("Retry-After", "1");
    let server = MockServer::script([busy, Response::json(200, json!({}))]);
    let start = Instant::now();
    let is_busy = |error: &Error| error.status() == Some(429);
    utils::on_error(utils::DEFAULT_RETRY_AFTER_BACKOFF, is_busy, || api(&server).read_namespace("a").call())
        .unwrap();
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[test]
fn a_timeout_is_printed_rounded() {
    let server = MockServer::script([list(5, &[]), idle()]);
    let wait =
        api(&server).read_namespaced_pod("a", "ns").wait_until(Duration::from_nanos(1_098_050_652), |_| true);
    assert!(wait.unwrap_err().to_string().contains("timed out after 1.1s waiting"));
}
