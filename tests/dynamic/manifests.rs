use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use kubernetes::{
    Error, Value, json,
    utils::{create_from_dict, create_from_str, delete_from_dict},
};
use test_support::{MockServer, Response};

use crate::{client, discovery_reply, sent};

fn object(kind: &str, name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})
}

#[test]
fn deletion_goes_in_reverse() {
    let server =
        MockServer::start(|request| discovery_reply(request).unwrap_or(Response::json(200, json!({}))));
    let objects = [object("ConfigMap", "a"), object("Namespace", "default"), object("ConfigMap", "b")];
    delete_from_dict(&client(&server), objects).call().unwrap();
    let ends = ["/configmaps/b", "/configmaps/a", ""];
    assert_eq!(sent(&server)[2..], ends.map(|end| format!("DELETE /api/v1/namespaces/default{end}")));
}

#[test]
fn a_lost_server_ends_the_job() {
    let server = MockServer::start(|request| match discovery_reply(request) {
        Some(reply) => reply,
        None if request.json()["metadata"]["name"] == "a" => Response::json(201, request.json()),
        None => Response::hang_up(),
    });
    let objects = ["a", "b", "c"].map(|name| object("ConfigMap", name));
    let error = create_from_dict(&client(&server), objects).call().unwrap_err();
    let Error::Manifests(details) = &error else { panic!("{error}") };
    assert_eq!(details.succeeded().len(), 1);
    assert!(matches!(details.failed()[0].error, Error::Connection(_)));
    assert!(
        details.failed()[1].to_string().starts_with("ConfigMap default/c (object 3): not sent"),
        "{error}"
    );
    assert_eq!(sent(&server).len(), 4);
}

#[test]
fn input_without_objects_is_refused_and_never_shown() {
    let server = MockServer::start(|_| Response::hang_up());
    let request = create_from_str(&client(&server), "# hush\n---\n");
    assert!(!format!("{request:?}").contains("hush"));
    assert_eq!(request.call().unwrap_err().to_string(), "the text holds no objects");
    assert!(matches!(create_from_dict(&client(&server), "kind: Pod").call(), Err(Error::Input(_))));
    assert_eq!(sent(&server), [""; 0]);
}

#[test]
fn a_wait_for_deletions_outlasts_a_failed_look() {
    let looks = AtomicUsize::new(0);
    let server = MockServer::start(move |request| match discovery_reply(request) {
        Some(reply) => reply,
        None if request.method == "GET" && looks.fetch_add(1, Ordering::SeqCst) == 0 => Response::hang_up(),
        None => Response::json(200, json!({})),
    });
    delete_from_dict(&client(&server), object("ConfigMap", "a"))
        .wait(Duration::from_secs(60))
        .call()
        .unwrap();
    assert_eq!(sent(&server)[3..], ["GET /api/v1/namespaces/default/configmaps"; 2]);
}
