//! The examples that only read.

use std::{fs, path::Path};

use cluster_tests::{Namespace, busybox_pod, cluster, eventually};
use serde_json::{Value, json};
use test_support::{MockServer, Response};

use crate::run::{example, in_pod, outcome, stdout};

/// A namespace with the pod `idle`, which no node takes.
fn namespace_with_pod() -> Namespace {
    let namespace = Namespace::create();
    let mut pod = busybox_pod("idle", "true");
    pod["metadata"]["namespace"] = namespace.name().into();
    pod["spec"]["schedulerName"] = "none".into();
    cluster().create(&pod);
    namespace
}

/// Writes a kubeconfig with the context `mock`, which is the current one.
fn write_kubeconfig(path: &Path, server: &MockServer) {
    let kubeconfig = json!({
        "clusters": [{"name": "mock", "cluster": {"server": server.url()}}],
        "users": [{"name": "nobody", "user": {}}],
        "contexts": [{"name": "mock", "context": {"cluster": "mock", "user": "nobody", "namespace": "shop"}}],
        "current-context": "mock",
    });
    fs::write(path, kubeconfig.to_string()).unwrap();
}

#[test]
fn list_pods() {
    let namespace = namespace_with_pod();
    let (code, stdout, stderr) = outcome(example("list_pods").env("RUST_LOG", "kubernetes=debug"));
    assert!(code == 0 && stdout.contains(&format!("{}/idle Pending", namespace.name())), "{stdout}{stderr}");
    assert!(stderr.contains("GET /api/v1/pods"), "{stderr}");
}

#[test]
fn in_cluster() {
    let namespace = namespace_with_pod();
    let subject = format!("--serviceaccount={}:default", namespace.name());
    namespace.kubectl(&["create", "role", "pod-reader", "--verb=list", "--resource=pods"]);
    namespace.kubectl(&["create", "rolebinding", "pod-reader", "--role=pod-reader", &subject]);
    let user = format!("--as=system:serviceaccount:{}:default", namespace.name());
    let may_list = ["auth", "can-i", "list", "pods", "-n", namespace.name(), &user];
    eventually("the role to take effect", || cluster().try_kubectl(&may_list, b"").is_ok());
    let mut pod = in_pod("in_cluster", &namespace);
    assert_eq!(stdout(&mut pod), format!("pods in {}:\nidle Pending\n", namespace.name()));
}

#[test]
fn remote_cluster() {
    let (namespace, token) = (Namespace::create(), tempfile::NamedTempFile::new().unwrap());
    fs::write(&token, namespace.kubectl(&["create", "token", "default"])).unwrap();
    let url = format!("https://{}", cluster().address());
    let printed =
        stdout(example("remote_cluster").arg(&url).arg(cluster().dir().join("ca.crt")).arg(token.path()));
    assert_eq!(
        printed,
        format!("logged in to {url} as system:serviceaccount:{}:default\n", namespace.name())
    );
}

#[test]
fn contexts() {
    let other = MockServer::start(|_| Response::json(200, json!({"gitVersion": "v1.2.3"})));
    let file = tempfile::NamedTempFile::new().unwrap();
    write_kubeconfig(file.path(), &other);
    let files = std::env::join_paths([&cluster().kubeconfig(), file.path()]).unwrap();
    let current = cluster().kubectl(&["config", "current-context"]).trim().to_owned();
    let version = cluster().kubectl_json(&["version"])["serverVersion"]["gitVersion"].take();

    let printed = stdout(example("contexts").env("KUBECONFIG", files).args([&current, "mock"]));
    assert!(printed.starts_with(&format!("* {current} (")), "{printed}");
    let end = format!(
        "  mock (cluster mock, user nobody)\n{current} runs {}\nmock runs v1.2.3\n",
        version.as_str().unwrap()
    );
    assert!(printed.ends_with(&end), "{printed}");
}

#[test]
fn discovery() {
    let printed = stdout(&mut example("discovery"));
    for line in [
        "group apps: v1 (prefers v1)",
        "kind v1 Node: nodes, cluster-wide",
        "kind batch/v1 Job: jobs, namespaced",
    ] {
        assert!(printed.lines().any(|printed| printed == line), "{printed}");
    }
}

#[test]
fn metrics() {
    let usage = json!({"cpu": "250400000n", "memory": "65536Ki"});
    let list = |item: Value| Response::json(200, json!({"items": [item]}));
    let server = MockServer::start(move |request| match request.path() {
        "/apis/metrics.k8s.io/v1beta1/nodes" => list(json!({"metadata": {"name": "worker"}, "usage": usage})),
        "/apis/metrics.k8s.io/v1beta1/namespaces/shop/pods" => {
            list(json!({"metadata": {"name": "web"}, "containers": [{"usage": usage}, {"usage": usage}]}))
        }
        _ => Response::failure(404, "NotFound", "no such path"),
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    write_kubeconfig(file.path(), &server);
    assert_eq!(
        stdout(example("metrics").env("KUBECONFIG", file.path())),
        "node worker 250m 64Mi\npod web 501m 128Mi\n"
    );

    let (code, _, stderr) = outcome(&mut example("metrics"));
    assert!(code == 1 && stderr.contains("the cluster has no metrics server"), "{stderr}");
}

#[test]
fn units() {
    let printed = stdout(&mut example("units"));
    assert!(printed.starts_with("1m30s is 90 seconds, and 45 of them are 1h7m30s\nrefused: "), "{printed}");
    assert!(printed.ends_with("\n1.5Gi and 256Mi are 1792Mi\n"), "{printed}");
}
