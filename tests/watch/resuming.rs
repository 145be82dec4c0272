//! Where a watch goes on after each kind of break. Most scripts end in a 403, which ends the watch.

use serde::{Deserialize, Serialize};

use super::*;

#[test]
fn it_lists_every_page_and_watches_from_the_lists_version() {
    let server = MockServer::script([
        page(9, "next", &[pod("a", 7)]),
        list(9, &[pod("b", 3)]),
        stream(&[event("MODIFIED", pod("a", 10)), event("DELETED", pod("b", 11))], Then::Stall),
    ]);
    let mut watch = pods(&server).limit(1).label_selector("app").watch();
    let mut step = || (told(watch.next().into_iter()).remove(0), watch.resource_version().map(String::from));
    assert_eq!(step(), ("ADDED a 7".into(), None));
    assert_eq!(step(), ("ADDED b 3".into(), Some("9".into())));
    assert_eq!(step(), ("MODIFIED a 10".into(), Some("10".into())));
    assert_eq!(step(), ("DELETED b 11".into(), Some("11".into())));
    assert_eq!(asked(&server), ["list", "list next", "watch 9"]);
    let requests = server.requests();
    assert!(requests.iter().all(|request| request.query("labelSelector") == Some("app")));
    assert_eq!((requests[0].query("limit"), requests[2].query("limit")), (Some("1"), None));
    let encodings = [0, 2].map(|index| requests[index].header("accept-encoding"));
    assert_eq!(encodings, [Some("gzip"), Some("identity")]);
    assert_eq!(requests[2].query("allowWatchBookmarks"), Some("true"));
}

#[test]
fn every_kind_of_break_resumes_after_the_last_whole_event() {
    let modified = |version| event("MODIFIED", pod("a", version));
    let half = |version| modified(version)[..40].to_owned();
    let server = MockServer::script([
        stream(&[modified(2)], Then::End),
        stream(&[modified(3), half(4)], Then::Cut),
        stream(&[modified(4), half(5)], Then::End),
        stream(&[modified(5), half(6)], Then::Stall),
        stream(&[modified(6), failure(500, "InternalError")], Then::End),
        Response::failure(503, "ServiceUnavailable", "starting"),
        stream(&[event("BOOKMARK", json!({"metadata": {"resourceVersion": "20"}}))], Then::End),
        forbidden(),
    ]);
    let api = api_with(Configuration::new(server.url()).with_read_timeout(Duration::from_secs(3)));
    let mut watch = api.list_namespaced_pod("ns").resource_version("1").watch();
    assert_eq!(watch.resource_version(), Some("1"));
    let changes = (2..=6).map(|version| format!("MODIFIED a {version}"));
    assert_eq!(told(&mut watch), changes.chain(["403".into()]).collect::<Vec<_>>());
    assert_eq!(asked(&server), [1, 2, 3, 4, 5, 6, 6, 20].map(|version| format!("watch {version}")));
    assert_eq!(watch.resource_version(), Some("20"));
}

#[test]
fn after_a_410_only_the_difference_is_yielded() {
    let too_new = json!({"kind": "Status", "code": 504, "details": {"causes": [{"reason": "ResourceVersionTooLarge"}]}});
    let too_new = stream(&[event("ERROR", too_new)], Then::End);
    for lost in [expired(), Response::failure(410, "Gone", "old"), too_new] {
        let server = MockServer::script([
            list(5, &[pod("changed", 1), pod("gone", 2), pod("reborn", 3), pod("same", 4)]),
            lost,
            list(9, &[pod("changed", 6), pod("new", 7), recreated("reborn", 8), pod("same", 4)]),
            forbidden(),
        ]);
        assert_eq!(
            told(pods(&server).watch().skip(4)),
            [
                "MODIFIED changed 6",
                "ADDED new 7",
                "DELETED reborn 3",
                "ADDED reborn 8",
                "DELETED gone 2",
                "403"
            ]
        );
        assert_eq!(asked(&server), ["list", "watch 5", "list", "watch 9"]);
    }
}

#[test]
fn no_version_is_offered_while_deletions_are_still_due() {
    let server = MockServer::script([list(5, &[pod("a", 1), pod("b", 2)]), expired(), list(9, &[]), idle()]);
    let mut watch = pods(&server).watch();
    assert_eq!(told(watch.by_ref().take(3))[2], "DELETED a 1");
    assert_eq!(watch.resource_version(), None);
    assert_eq!(told(watch.by_ref().take(1)), ["DELETED b 2"]);
    assert_eq!(watch.resource_version(), Some("9"));
}

#[test]
fn a_broken_list_starts_over_rather_than_mix_two_snapshots() {
    let expired_token = json!({"kind": "Status", "code": 410, "metadata": {"continue": "newer"}});
    for broken in [list(5, &[pod("c", 3)]).cut_after(100), Response::json(410, expired_token)] {
        let server = MockServer::script([
            page(5, "next", &[pod("a", 1), pod("b", 2)]),
            broken,
            list(9, &[pod("b", 8), pod("c", 3)]),
            forbidden(),
        ]);
        assert_eq!(
            told(pods(&server).watch()),
            ["ADDED a 1", "ADDED b 2", "MODIFIED b 8", "ADDED c 3", "DELETED a 1", "403"]
        );
        assert_eq!(asked(&server), ["list", "list next", "list", "watch 9"]);
    }
}

#[test]
fn a_deletion_found_by_listing_has_identity_and_kind_but_no_body() {
    let server = MockServer::script([list(5, &[pod("a", 1)]), expired(), list(9, &[]), idle()]);
    let custom = CustomObjectsApi::new(api(&server).api_client());
    let gone = custom.list_namespaced_custom_object("g", "v1", "ns", "pods").watch().nth(1).unwrap().unwrap();
    let expected = json!({"apiVersion": "v1", "kind": "Pod", "metadata": pod("a", 1)["metadata"]});
    assert_eq!(gone, WatchEvent::Deleted(expected));
}

#[derive(Serialize, Deserialize)]
struct Strict {
    metadata: V1ObjectMeta,
    spec: std::collections::BTreeMap<String, String>,
}

impl Resource for Strict {
    const API_VERSION: &'static str = "v1";
    const KIND: &'static str = "Pod";
    const PLURAL: &'static str = "pods";
    const NAMESPACED: bool = true;

    fn metadata(&self) -> &V1ObjectMeta {
        &self.metadata
    }
}

#[test]
fn a_type_with_required_fields_survives_bookmarks_and_deletions_found_by_listing() {
    let bookmark = event("BOOKMARK", json!({"metadata": {"resourceVersion": "6"}}));
    let server = MockServer::script([
        list(5, &[pod("a", 1)]),
        stream(&[bookmark, failure(410, "Expired")], Then::End),
        list(9, &[]),
        idle(),
    ]);
    let strict = kubernetes::dynamic::Resources::<Strict>::new(api(&server).api_client());
    let gone = strict.list().watch().nth(1).unwrap().unwrap();
    assert_eq!((gone.type_(), gone.object().spec["nodeName"].as_str()), ("DELETED", "node"));
}

#[test]
fn a_given_version_that_has_expired_is_an_error() {
    let server = MockServer::script([stream(&[event("ADDED", pod("a", 6))], Then::Cut), expired()]);
    assert_eq!(told(pods(&server).resource_version("5").watch()), ["ADDED a 6", "410"]);
    assert_eq!(asked(&server), ["watch 5", "watch 6"]);
}

#[test]
fn version_0_never_resumes_from_one_of_its_initial_events() {
    let server = MockServer::script([
        stream(&[event("ADDED", pod("a", 8)), event("ADDED", pod("b", 2))], Then::Cut),
        list(9, &[pod("a", 8), pod("b", 2), pod("c", 1)]),
        forbidden(),
    ]);
    let mut watch = pods(&server).resource_version("0").watch();
    assert_eq!(told(watch.by_ref().take(2)), ["ADDED a 8", "ADDED b 2"]);
    assert_eq!(watch.resource_version(), None);
    assert_eq!(told(watch), ["ADDED c 1", "403"]);
    assert_eq!(asked(&server), ["watch 0", "list", "watch 9"]);
}

#[test]
fn initial_events_are_over_at_any_other_event_and_are_asked_for_once() {
    for type_ in ["BOOKMARK", "MODIFIED"] {
        let lines = [event("ADDED", pod("a", 2)), event(type_, pod("a", 10)), event("ADDED", pod("b", 11))];
        let server = MockServer::script([stream(&lines, Then::Cut), forbidden()]);
        told(pods(&server).send_initial_events(true).resource_version_match("NotOlderThan").watch());
        assert_eq!(asked(&server), ["watch", "watch 11"]);
        let options = server.requests().into_iter().map(|request| {
            ["sendInitialEvents", "resourceVersionMatch"].map(|name| request.query(name).is_some())
        });
        assert_eq!(options.collect::<Vec<_>>(), [[true; 2], [false; 2]]);
    }
}

#[test]
fn a_watch_of_changes_alone_that_breaks_before_any_version_is_an_error() {
    let server = MockServer::script([stream(&[], Then::Cut)]);
    let mut watch = pods(&server).send_initial_events(false).resource_version_match("NotOlderThan").watch();
    assert!(watch.next().unwrap().unwrap_err().to_string().contains("changes may have been missed"));
}

#[test]
fn a_refusal_by_a_server_that_has_just_come_back_is_outlasted() {
    let back = stream(&[event("ADDED", pod("a", 6))], Then::End);
    let server = MockServer::script([list(5, &[]), Response::hang_up(), forbidden(), back, forbidden()]);
    assert_eq!(told(pods(&server).watch()), ["ADDED a 6", "403"]);
}

#[test]
fn pauses_grow_while_nothing_comes() {
    let server = MockServer::script([stream(&[], Then::End)]);
    assert_eq!(pods(&server).resource_version("1").timeout_seconds(2).watch().count(), 0);
    assert!(server.requests().len() <= 7, "{:?}", asked(&server));
}
