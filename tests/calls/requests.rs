//! What goes on the wire.

use kubernetes::{client::*, json};
use test_support::{MockServer, Request, Response};

use crate::core_v1;

fn sent<T>(send: impl FnOnce(CoreV1Api) -> kubernetes::Result<T>) -> Request {
    let server = MockServer::script([Response::json(200, json!({}))]);
    send(core_v1(&server)).unwrap();
    server.requests().pop().unwrap()
}

#[test]
fn text_stays_text_in_the_path_and_the_query() {
    let request = sent(|v1| v1.read_node("a b+?#%2F:é").call());
    assert_eq!(request.target, "/api/v1/nodes/a%20b%2B%3F%23%252F%3A%C3%A9");
    let request = sent(|v1| v1.list_node().label_selector("a in (b,c)&watch=1").limit(1).limit(2).call());
    assert_eq!(request.target, "/api/v1/nodes?labelSelector=a%20in%20%28b%2Cc%29%26watch%3D1&limit=2");
}

#[test]
fn a_proxy_path_keeps_its_slashes() {
    let request = sent(|v1| {
        let proxied = v1.connect_post_namespaced_service_proxy_with_path("web:80", "ns", "/a/b c/");
        proxied.query("q", "1").query("q", "2").body("hi").header("content-type", "text/plain").call()
    });
    assert_eq!(request.target, "/api/v1/namespaces/ns/services/web%3A80/proxy/a/b%20c/?q=1&q=2");
    assert_eq!((request.header_values("Content-Type"), &request.body[..]), (vec!["text/plain"], &b"hi"[..]));
    assert_eq!(sent(|v1| v1.connect_get_node_proxy("n").call()).target, "/api/v1/nodes/n/proxy/");
}

#[test]
fn delete_options_travel_in_one_place() {
    let request = sent(|v1| v1.delete_node("n").dry_run("All").grace_period_seconds(0).call());
    assert_eq!(request.target, "/api/v1/nodes/n?dryRun=All&gracePeriodSeconds=0");
    assert!(request.body.is_empty());

    let options = json!({"preconditions": {"uid": "u"}, "gracePeriodSeconds": 9});
    let request = sent(|v1| {
        let delete = v1.delete_collection_node().label_selector("a").dry_run("All").body(&options);
        let delete = delete.grace_period_seconds(0).propagation_policy("Orphan").orphan_dependents(true);
        delete.ignore_store_read_error_with_cluster_breaking_potential(false).call()
    });
    assert_eq!(request.target, "/api/v1/nodes?labelSelector=a");
    assert_eq!(
        request.json(),
        json!({
            "preconditions": {"uid": "u"},
            "dryRun": ["All"],
            "gracePeriodSeconds": 0,
            "propagationPolicy": "Orphan",
            "orphanDependents": true,
            "ignoreStoreReadErrorWithClusterBreakingPotential": false,
        })
    );
}

#[test]
fn builders_are_clone_and_send_and_show_no_secret() {
    fn owned<T: Clone + Send + 'static>(builder: T) -> T {
        builder
    }
    let server = MockServer::script([Response::hang_up()]);
    let secret = V1Secret::new().with_string_data([("key", "hunter2")]);
    let create =
        owned(core_v1(&server).create_namespaced_secret("ns", &secret).header("Authorization", "hunter2"));
    assert_eq!(format!("{create:?}"), "Create(POST /api/v1/namespaces/ns/secrets)");
}
