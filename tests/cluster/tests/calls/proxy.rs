//! Requests that the API server passes on.

use std::net::Ipv4Addr;

use cluster_tests::{ControlPlane, eventually};
use kubernetes::{client::*, json};
use test_support::{MockServer, Response, subprocess};

use crate::{idle_pod, named};

/// The server will not proxy to 127.0.0.1, so the test runs in a network of its own that has this address.
const BACKEND: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);

#[test]
fn requests_reach_a_pod_a_service_and_a_node() {
    if !subprocess::is_child() {
        subprocess::passes(&mut subprocess::this_test_offline_with(BACKEND));
        return;
    }
    let backend = MockServer::start_at(BACKEND, |request| {
        let echo =
            format!("{} {} {}", request.method, request.target, String::from_utf8_lossy(&request.body));
        let status = match request.path() {
            "/teapot" => 418,
            path if path.contains("%3F") => 404,
            _ => 200,
        };
        Response::bytes(status, echo.trim_end())
    });
    let (plane, port) = (ControlPlane::start(), backend.address().port());
    let v1 = CoreV1Api::new(&plane.client());
    place_at_backend(&v1, port);
    let (web, ns) = (format!("web:{port}"), "default");

    let get = |path| v1.connect_get_namespaced_pod_proxy_with_path(&web, ns, path);
    assert_eq!(v1.connect_get_namespaced_pod_proxy(&web, ns).call().unwrap(), "GET /");
    assert_eq!(get("a/b c/").query("q", "1&2").call().unwrap(), "GET /a/b%20c/?q=1%262");
    assert_eq!(get("teapot").call().unwrap_err().status(), Some(418));
    assert!(get("a?q=1").call().unwrap_err().to_string().contains("`.query(..)`"));
    for (request, expected) in [
        (v1.connect_post_namespaced_pod_proxy_with_path(&web, ns, "x").body("1"), "POST /x 1"),
        (v1.connect_put_namespaced_pod_proxy_with_path(&web, ns, "x").body("2"), "PUT /x 2"),
        (v1.connect_patch_namespaced_pod_proxy_with_path(&web, ns, "x").body("3"), "PATCH /x 3"),
        (v1.connect_delete_namespaced_pod_proxy_with_path(&web, ns, "x"), "DELETE /x"),
        (v1.connect_options_namespaced_pod_proxy_with_path(&web, ns, "x"), "OPTIONS /x"),
        (v1.connect_post_namespaced_pod_proxy(&web, ns).body("4"), "POST / 4"),
        (v1.connect_get_node_proxy_with_path(&format!("http:{web}"), "metrics"), "GET /metrics"),
    ] {
        assert_eq!(request.call().unwrap(), expected);
    }
    let service = v1.connect_get_namespaced_service_proxy_with_path("web", ns, "healthz");
    eventually("the service to answer", || service.clone().call().is_ok_and(|text| text == "GET /healthz"));

    let absent = v1.connect_post_namespaced_pod_proxy("absent", ns).call().unwrap_err();
    assert_eq!(absent.api_status().unwrap().details().name(), "absent");
    assert!(backend.requests().iter().all(|request| request.header("authorization").is_none()));
}

/// Makes a pod, a service and a node, each called `web`, that the server believes to be at the backend.
fn place_at_backend(v1: &CoreV1Api, port: u16) {
    let ip = BACKEND.to_string();
    v1.create_namespaced_pod("default", idle_pod("web")).call().unwrap();
    let status = json!({"status": {"podIP": ip, "podIPs": [{"ip": ip}]}});
    v1.patch_namespaced_pod_status("web", "default", status).call().unwrap();

    let service = json!({"metadata": named("web"), "spec": {"ports": [{"port": 80}]}});
    v1.create_namespaced_service("default", service).call().unwrap();
    let address = json!({"ip": ip, "targetRef": {"kind": "Pod", "namespace": "default", "name": "web"}});
    let subsets = json!([{"addresses": [address], "ports": [{"port": port}]}]);
    v1.create_namespaced_endpoints("default", json!({"metadata": named("web"), "subsets": subsets}))
        .call()
        .unwrap();

    let status = json!({"addresses": [{"type": "Hostname", "address": ip}]});
    v1.create_node(json!({"metadata": named("web"), "status": status})).call().unwrap();
}
