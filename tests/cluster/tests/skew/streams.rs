//! Streams on 1.29, the last release whose exec protocol cannot close standard input.

use std::{fs, io::Read, time::Duration};

use cluster_tests::{ControlPlane, Namespace, eventually, path_from_env};
use kubernetes::{
    client::{ApiClient, CoreV1Api},
    utils::{copy_from_pod, copy_to_pod},
};

#[test]
fn whatever_needs_no_end_of_input_works_on_1_29() {
    let plane = ControlPlane::builder().binaries(path_from_env("K8S_BIN_1_29")).node().start();
    let (client, namespace) = (plane.client(), Namespace::create_in(&plane));
    namespace.run_pod("web", "printf kept >/file; echo started; nc -ll -p 8080 -e echo served & sleep 3600");
    let (v1, ns) = (CoreV1Api::new(&client), namespace.name());

    assert_eq!(v1.read_namespaced_pod_log("web", ns).follow().next().unwrap().unwrap(), "started");
    let exec = |script| v1.connect_get_namespaced_pod_exec("web", ns).command(["sh", "-c", script]);
    let output = exec("echo out; echo err >&2; exit 3").call().unwrap();
    assert_eq!((&*output.stdout, &*output.stderr, output.exit_code), (&b"out\n"[..], &b"err\n"[..], 3));
    eventually("the pod to serve", || {
        let mut stream = v1.connect_get_namespaced_pod_portforward("web", ns).ports(8080).call().unwrap();
        let mut reply = [0; 6];
        stream.read_exact(&mut reply).is_ok() && &reply == b"served"
    });
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("file");
    copy_from_pod(&client, "web", ns, "/file", &file).call().unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "kept");

    // Here it is the container runtime that answers pings.
    let limit = Duration::from_secs(8);
    let impatient = ApiClient::new(plane.configuration().with_ping_timeout(limit)).unwrap();
    let quiet =
        CoreV1Api::new(&impatient).connect_get_namespaced_pod_exec("web", ns).command(["sleep", "12"]);
    assert_eq!(quiet.call().unwrap().exit_code, 0);

    let fed = exec("touch /ran; cat").input("x").call().unwrap_err();
    let uploaded = copy_to_pod(&client, "web", ns, &file, "/copy").call().unwrap_err();
    for error in [fed, uploaded] {
        assert!(error.to_string().contains("Kubernetes 1.30"), "{error}");
    }
    assert_eq!(exec("test ! -e /ran && test ! -e /copy").call().unwrap().exit_code, 0);
}
