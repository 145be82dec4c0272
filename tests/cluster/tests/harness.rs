//! The harness does what the other tests rely on.

use std::net::TcpListener;

use cluster_tests::{ControlPlane, Crd, Namespace, cluster, eventually, path_from_env};
use kubernetes::client::CoreV1Api;
use serde_json::json;

#[test]
fn a_pod_runs_in_a_namespace_that_goes_away() {
    let namespace = Namespace::create();
    namespace.run_pod("greeter", "echo hello; sleep 600");
    eventually("the greeting", || namespace.kubectl(&["logs", "greeter"]) == "hello\n");

    let name = namespace.name().to_owned();
    drop(namespace);
    let phase = cluster().kubectl(&[
        "get",
        "namespace",
        &name,
        "--ignore-not-found",
        "-o",
        "jsonpath={.status.phase}",
    ]);
    assert_ne!(phase, "Active");
}

#[test]
fn a_custom_kind_scales() {
    let crd = Crd::install_cluster_scoped();
    cluster().create(&crd.widget("a", json!({"replicas": 1})));
    let widget = format!("widgets.{}/a", crd.group());
    cluster().kubectl(&["scale", &widget, "--replicas=3"]);
    assert_eq!(cluster().kubectl_json(&["get", &widget])["spec"]["replicas"], 3);
}

#[test]
fn a_private_server_keeps_its_data_and_forgets_its_history() {
    let plane = ControlPlane::builder().flag("--watch-cache=false").start();
    let page: serde_json::Value =
        serde_json::from_str(&plane.kubectl(&["get", "--raw", "/api/v1/namespaces?limit=1"])).unwrap();
    let [token, version] = ["continue", "resourceVersion"].map(|key| page["metadata"][key].as_str().unwrap());
    plane.compact();
    let next_page =
        plane.try_kubectl(&["get", "--raw", &format!("/api/v1/namespaces?limit=1&continue={token}")], b"");
    assert!(next_page.unwrap_err().contains("Expired"));
    let watch =
        plane.kubectl(&["get", "--raw", &format!("/api/v1/namespaces?watch=1&resourceVersion={version}")]);
    assert!(watch.contains(r#""code":410"#), "{watch}");

    plane.kubectl(&["create", "configmap", "kept"]);
    let address = plane.address();
    plane.stop_api_server();
    TcpListener::bind(address).expect("a stopped server has let go of its port");
    plane.try_kubectl(&["get", "--raw", "/version"], b"").unwrap_err();
    plane.start_api_server();
    plane.kubectl(&["get", "configmap", "kept"]);
}

#[test]
fn a_client_goes_through_the_relay() {
    let (relay, client) = cluster().relayed_client();
    CoreV1Api::new(&client).read_namespace("default").call().unwrap();
    assert_eq!(relay.connections(), 1);
}

#[test]
fn old_releases_start() {
    for minor in ["17", "25"] {
        let plane = ControlPlane::builder().binaries(path_from_env(&format!("K8S_BIN_1_{minor}"))).start();
        assert_eq!(plane.kubectl_json(&["version"])["serverVersion"]["minor"], minor);
    }
}
