//! Events in every layout and every cut, and replies that are no events.

use kubernetes::Error;
use test_support::awkward;

use super::*;

#[test]
fn any_layout_in_any_pieces_gives_the_same_events() {
    let mut rng = fastrand::Rng::with_seed(4);
    let objects: Vec<Value> = (1..300)
        .map(|version| json!({"metadata": {"resourceVersion": version.to_string()}, "spec": awkward::value(&mut rng, 3)}))
        .collect();
    let lay_out = |object: &Value| match rng.u8(..5) {
        0 => format!("{{\"object\":{object},\"type\":\"ADDED\"}}\n"),
        1 => format!("{{\"type\": \"ADDED\", \"object\": {object} }}\r\n\n"),
        2 => format!("{{\"type\":\"ADDED\",\"object\":{object},\"extra\":{{}}}}\n"),
        _ => event("ADDED", object.clone()),
    };
    let text: String = objects.iter().map(lay_out).collect();
    let body = Response::chunked(move |peer| {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut rest = text.trim_end().as_bytes();
        while !rest.is_empty() {
            peer.chunk(rest.split_off(..rng.usize(1..200).min(rest.len())).unwrap())?;
        }
        peer.chunk("")
    });
    let server = MockServer::script([body, forbidden()]);
    let custom = CustomObjectsApi::new(api(&server).api_client());
    let watch = custom.list_cluster_custom_object("g", "v1", "things").resource_version("1").watch();
    assert_eq!(watch.map_while(Result::ok).map(WatchEvent::into_object).collect::<Vec<_>>(), objects);
}

#[test]
fn what_is_no_event_is_an_error_that_says_why() {
    let cases = [
        ("<html>Log in</html>".to_owned(), "not JSON"),
        ("{\"kind\":\"PodList\"}\n".to_owned(), "missing field `type`"),
        (event("RENAMED", pod("a", 2)), "unknown type \"RENAMED\""),
        (event("ADDED", json!({"spec": {"containers": [{"name": 5}]}})), "spec.containers[0].name"),
    ];
    for (line, cause) in cases {
        let server = MockServer::script([stream(&[line], Then::End)]);
        let mut watch = pods(&server).resource_version("1").watch();
        let error = watch.next().unwrap().unwrap_err();
        assert!(matches!(error, Error::Decode(_)) && error.to_string().contains(cause), "{error}");
        assert!(watch.next().is_none());
    }
}

#[test]
fn an_endless_line_is_refused() {
    let piece = vec![b'x'; 1 << 20];
    let server = MockServer::script([Response::chunked(move |peer| {
        loop {
            peer.chunk(&piece)?;
        }
    })]);
    assert!(matches!(pods(&server).resource_version("1").watch().next(), Some(Err(Error::Limit(_)))));
}
