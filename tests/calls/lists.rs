//! Lists that arrive in pieces, break off or go wrong.

use std::sync::{Arc, Barrier};

use kubernetes::{Error, Value, client::*, json};
use test_support::{MockServer, Response, awkward};

use crate::{client, core_v1};

fn page(names: &[&str], token: &str) -> String {
    let items: Vec<Value> = names.iter().map(|name| json!({"metadata": {"name": name}})).collect();
    format!(
        r#"{{"kind":"NodeList","apiVersion":"v1","metadata":{{"continue":"{token}"}},"items":{}}}"#,
        json!(items)
    )
}

/// The page up to the start of the item called `name`.
fn cut_before(name: &str, page: String) -> Response {
    let end = page.find(&format!(r#""{name}""#)).unwrap();
    Response::bytes(200, page).cut_after(end)
}

fn names(server: &MockServer) -> Vec<Result<String, Error>> {
    core_v1(server).list_node().iter().map(|node| Ok(node?.metadata().name().to_owned())).collect()
}

#[test]
fn any_list_decodes_the_same_however_it_is_split() {
    let mut rng = fastrand::Rng::with_seed(4);
    for round in 0..60 {
        let items: Vec<Value> =
            (0..rng.usize(..6)).map(|_| json!({"spec": awkward::value(&mut rng, 2)})).collect();
        let list = json!({"count": -123.5e10, "items": items, "metadata": {"continue": ""}, "total": 12345});
        let text = if round % 2 == 0 { list.to_string() } else { format!("{list:#}\n") };
        let server = MockServer::script([Response::chunked(move |peer| {
            for piece in text.as_bytes().chunks(1 + round % 7) {
                peer.chunk(piece)?;
            }
            peer.chunk("")
        })]);
        let custom = CustomObjectsApi::new(&client(&server));
        assert_eq!(custom.list_cluster_custom_object("g", "v1", "things").call().unwrap(), list);
    }
}

#[test]
fn a_truncated_list_is_never_a_shorter_one() {
    let whole = page(&["a", "b"], "");
    // The HTTP framing is sound here, so only the JSON shows the loss.
    for end in (0..whole.len()).step_by(9).chain([whole.len() - 2, whole.len() - 1]) {
        let server = MockServer::script([Response::bytes(200, &whole[..end])]);
        assert!(names(&server).last().unwrap().is_err(), "{}", &whole[..end]);
    }
    let server = MockServer::script([Response::bytes(200, &whole[..whole.len() - 1])]);
    assert!(core_v1(&server).list_node().call().is_err());
}

#[test]
fn malformed_lists_are_errors() {
    for text in [
        r#"{"items":[{},]}"#,
        r#"{"items":[{} {}]}"#,
        r#"{"items":{}}"#,
        r#"{"items":[]}{}"#,
        "[]",
        r#"{"kind":"Status"}"#,
    ] {
        let error =
            core_v1(&MockServer::script([Response::bytes(200, text)])).list_node().call().unwrap_err();
        assert!(matches!(error, Error::Decode(_)), "{text}: {error}");
    }
    let server = MockServer::script([Response::bytes(200, b"{\"items\":[{\"kind\":\"\xff\"}]}")]);
    assert!(core_v1(&server).list_node().call().unwrap_err().to_string().contains("UTF-8"));
}

#[test]
fn null_items_are_an_empty_list() {
    assert!(
        names(&MockServer::script([Response::bytes(200, r#"{"metadata":null,"items":null}"#)])).is_empty()
    );
}

#[test]
fn an_item_is_handed_over_before_its_page_has_arrived() {
    let seen = Arc::new(Barrier::new(2));
    let gate = Arc::clone(&seen);
    let server = MockServer::script([Response::chunked(move |peer| {
        peer.chunk(r#"{"items":[{"metadata":{"name":"a"}}"#)?;
        gate.wait();
        peer.chunk("]}")?;
        peer.chunk("")
    })]);
    let mut nodes = core_v1(&server).list_node().iter();
    assert_eq!(nodes.next().unwrap().unwrap().metadata().name(), "a");
    seen.wait();
    assert!(nodes.next().is_none());
    assert_eq!(server.requests()[0].query("limit"), Some("500"));
}

#[test]
fn a_cut_page_is_asked_for_again_and_nothing_repeats() {
    // By the second try, two new objects have pushed `d` to the next page.
    let server = MockServer::script([
        cut_before("e", page(&["c", "d", "e"], "t1")),
        Response::bytes(200, page(&["a", "b", "c"], "t2")),
        Response::bytes(200, page(&["d", "e"], "")),
    ]);
    assert_eq!(names(&server).into_iter().map(Result::unwrap).collect::<Vec<_>>(), ["c", "d", "a", "b", "e"]);
}

#[test]
fn a_whole_list_that_is_cut_starts_over() {
    let server = MockServer::script([
        cut_before("b", page(&["a", "b"], "")),
        Response::bytes(200, page(&["a", "b"], "")),
    ]);
    assert_eq!(core_v1(&server).list_node().call().unwrap().items().len(), 2);
}

#[test]
fn the_iterator_ends_after_its_first_error() {
    for response in [cut_before("b", page(&["a", "b"], "")), Response::bytes(200, page(&["a"], "same"))] {
        let outcomes = names(&MockServer::script([response]));
        assert_eq!(outcomes.iter().filter(|outcome| outcome.is_err()).count(), 1, "{outcomes:?}");
        assert!(outcomes[0].is_ok() && outcomes.last().unwrap().is_err(), "{outcomes:?}");
    }
}

#[test]
fn the_reply_limit_bounds_call_and_not_iter() {
    let server = MockServer::script([Response::bytes(200, page(&["a", "b", "c"], ""))]);
    let client = ApiClient::new(Configuration::new(server.url()).with_max_reply_bytes(100)).unwrap();
    let list = CoreV1Api::new(&client).list_node();
    assert!(matches!(list.clone().call(), Err(Error::Limit(_))));
    assert_eq!(list.iter().map(Result::unwrap).count(), 3);
}
