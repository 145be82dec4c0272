//! Replies that are not what was asked for.

use std::collections::BTreeMap;

use kubernetes::{Error, client::*, json};
use test_support::{MockServer, Response};

use crate::{client, core_v1};

fn read_error(response: Response) -> Error {
    core_v1(&MockServer::script([response])).read_node("n").call().unwrap_err()
}

#[test]
fn a_refusal_without_a_status_carries_the_start_of_its_body_on_one_line() {
    let page = format!("<html>\r\n\x1b[31mBad Gateway\n{}", "x".repeat(5000));
    let error = read_error(Response::bytes(500, page));
    assert_eq!((error.status(), error.reason(), error.api_status()), (Some(500), None, None));
    let line = format!("{error:?}");
    assert!(
        line.starts_with("GET /api/v1/nodes/n: 500: <html> [31mBad Gateway xxx") && line.len() < 400,
        "{line}"
    );
    assert_eq!(line, error.to_string());
}

#[test]
fn a_status_may_lack_its_reason() {
    let error = read_error(Response::json(500, json!({"kind": "Status", "message": "etcd is full"})));
    assert_eq!((error.reason(), error.api_status().unwrap().message()), (None, "etcd is full"));
}

#[test]
fn a_login_page_is_not_an_object_or_a_list() {
    let server = MockServer::script([Response::bytes(200, "<html>Please sign in</html>")]);
    let v1 = core_v1(&server);
    for error in [v1.read_node("n").call().unwrap_err(), v1.list_node().call().unwrap_err()] {
        assert!(matches!(error, Error::Decode(_)) && error.to_string().contains("Please sign in"), "{error}");
    }
}

#[test]
fn a_decoding_error_quotes_no_value() {
    #[derive(Debug, serde::Deserialize)]
    struct Wrong {
        #[serde(rename = "data")]
        _data: BTreeMap<String, u32>,
    }
    let server = MockServer::script([Response::json(200, json!({"data": {"key": "hunter2"}}))]);
    let error =
        core_v1(&server).read_namespaced_secret("s", "ns").call_as::<Wrong>().unwrap_err().to_string();
    assert!(error.contains("invalid type: string, expected u32") && !error.contains("hunter2"), "{error}");
}

#[test]
fn a_custom_kind_called_status_is_an_object() {
    let object = json!({"apiVersion": "example.com/v1", "kind": "Status", "status": {"up": true}});
    let server = MockServer::script([Response::json(200, object.clone())]);
    let custom = CustomObjectsApi::new(&client(&server));
    let deleted = custom.delete_cluster_custom_object("example.com", "v1", "statuses", "a").call().unwrap();
    assert_eq!(deleted, Deleted::Object(object));
}

#[test]
fn an_object_past_the_limits_is_refused() {
    let deep = format!(r#"{{"metadata":{{}},"x":{}{}}}"#, "[".repeat(200), "]".repeat(200));
    let huge = format!(r#"{{"x":"{}"}}"#, "a".repeat(64 << 20));
    for object in [deep, huge] {
        let list = MockServer::script([Response::bytes(200, format!(r#"{{"items":[{object}]}}"#))]);
        let listed = core_v1(&list).list_node().iter().next().unwrap().unwrap_err();
        for error in [listed, read_error(Response::bytes(200, object))] {
            assert!(matches!(error, Error::Limit(_)), "{error}");
        }
    }
}

#[test]
fn errors_cross_threads_and_come_from_anything() {
    fn shareable(error: impl std::error::Error + Send + Sync + 'static) -> String {
        error.to_string()
    }
    assert_eq!(shareable(Error::other("two\nlines")), "two lines");
    assert!(Error::from(std::io::Error::from(std::io::ErrorKind::TimedOut)).is_timeout());
    let through_io = Error::from(std::io::Error::from(read_error(Response::failure(403, "Forbidden", "no"))));
    assert!(through_io.is_forbidden());
}
