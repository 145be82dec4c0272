//! What the real server sends in protobuf besides plain lists.

use std::{fs, process::Command};

use cluster_tests::*;
use kubernetes::{Error, client::*, dynamic::DynamicClient, json, utils};
use test_support::protobuf::{MEDIA_TYPE, bytes, envelope, message};

fn both_formats() -> [CoreV1Api; 2] {
    [false, true]
        .map(|off| CoreV1Api::new(&ApiClient::new(configuration().with_disable_protobuf(off)).unwrap()))
}

#[test]
fn refusals_are_the_same() {
    let [ours, theirs] = both_formats().map(|v1| {
        let nobody = v1.list_node().header("Impersonate-User", "nobody").call().unwrap_err();
        let invalid = v1.list_node().resource_version_match("Never").iter().next().unwrap().unwrap_err();
        let in_stream =
            v1.list_node().field_selector("no=such").resource_version("1").watch().next().unwrap();
        [nobody, invalid, in_stream.unwrap_err()].map(|error| {
            let Error::Api(refusal) = error else { panic!("{error}") };
            (
                refusal.to_string(),
                refusal.api_status().cloned().unwrap(),
                refusal.body().parse::<kubernetes::Value>().unwrap(),
            )
        })
    });
    assert_eq!(ours, theirs);
    assert!(!ours[1].1.details().causes().is_empty());
}

#[test]
fn text_that_is_not_utf8_is_repaired_as_the_server_does_it() {
    let namespace = Namespace::create();
    let data = message(2, &[bytes(1, "key"), bytes(2, b"a\xf0\x9f\x98b\xff")]);
    let body = envelope("v1", "ConfigMap", &[message(1, &[bytes(1, "binary")]), data].concat());
    // Only protobuf can carry such text, and this client writes JSON.
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, body).unwrap();
    let mut curl = Command::new("curl");
    curl.args(["--disable", "--silent", "--fail", "--noproxy", "*", "--oauth2-bearer", &cluster().token()]);
    curl.arg("--cacert").arg(cluster().dir().join("ca.crt"));
    curl.args(["--header", &format!("Content-Type: {MEDIA_TYPE}"), "--data-binary"]);
    curl.arg(format!("@{}", file.path().display()));
    curl.arg(format!("https://{}/api/v1/namespaces/{}/configmaps", cluster().address(), namespace.name()));
    assert!(curl.output().unwrap().status.success());
    let [ours, theirs] = both_formats().map(|v1| {
        v1.list_namespaced_config_map(namespace.name()).field_selector("metadata.name=binary").call().unwrap()
    });
    assert_eq!(ours.items(), theirs.items());
    assert_eq!(ours.items()[0].data()["key"], "a\u{fffd}\u{fffd}\u{fffd}b\u{fffd}");
}

#[test]
fn a_compressed_list_and_the_metadata_of_custom_objects_come_in_protobuf() {
    let (namespace, crd, [v1, _]) = (Namespace::create(), Crd::install(), both_formats());
    let large = json!({"metadata": {"name": "large"}, "data": {"key": "x".repeat(500_000)}});
    let large = v1.create_namespaced_config_map(namespace.name(), large).call().unwrap();
    let reply = v1.list_namespaced_config_map(namespace.name()).call_with_http_info().unwrap();
    assert_eq!(reply.headers.get("Content-Type"), Some(MEDIA_TYPE));
    assert!(reply.data.items().contains(&large));

    let widgets = DynamicClient::new(&client()).find(&format!("widgets.{}", crd.group())).unwrap();
    let widgets = widgets.in_namespace(namespace.name());
    let created = widgets.create(crd.widget("a", json!({}))).call().unwrap();
    let reply = widgets.list().metadata_only().call_with_http_info().unwrap();
    assert_eq!(reply.headers.get("Content-Type"), Some(MEDIA_TYPE));
    assert_eq!(json!(reply.data.items()[0].metadata()), created["metadata"]);
}

#[test]
fn a_wait_sees_and_tells_the_same_state() {
    let namespace = Namespace::create();
    namespace.run_pod("web", "sleep 600");
    let [ours, theirs] = both_formats().map(|v1| {
        let read = v1.read_namespaced_pod("web", namespace.name());
        read.clone().wait_until(PATIENCE, utils::condition("Ready")).unwrap();
        read.wait_deleted(std::time::Duration::ZERO).unwrap_err().to_string()
    });
    assert!(ours.contains("phase=Running") && ours == theirs, "{ours}\n{theirs}");
}
