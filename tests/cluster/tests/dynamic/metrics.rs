//! Definitions stand in for the metrics server: they serve the same paths, well enough for `kubectl top`.

use cluster_tests::{ControlPlane, Crd};
use kubernetes::{Value, json, rust_decimal::Decimal, utils::*};

fn definition(kind: &str, plural: &str, scope: &str) -> Value {
    let mut definition = Crd::definition("metrics.k8s.io", scope);
    definition["metadata"] = json!({
        "name": format!("{plural}.metrics.k8s.io"),
        "annotations": {"api-approved.kubernetes.io": "unapproved, a test"},
    });
    definition["spec"]["names"] = json!({"kind": kind, "plural": plural});
    definition["spec"]["versions"][0]["name"] = "v1beta1".into();
    definition
}

const SAMPLES: &str = "
apiVersion: metrics.k8s.io/v1beta1
kind: NodeMetrics
metadata: {name: worker}
timestamp: 2026-01-02T03:04:05Z
window: 20.04s
usage: {cpu: 137000000n, memory: 2048Ki}
---
apiVersion: metrics.k8s.io/v1beta1
kind: PodMetrics
metadata: {name: web, labels: {app: web}}
containers:
- {name: main, usage: {cpu: 250m, memory: 1Mi}}
- {name: side, usage: {cpu: 5000u, memory: 2048Ki}}
";

#[test]
fn metrics_add_up_as_in_kubectl_top() {
    let cluster = ControlPlane::start();
    let client = cluster.client();
    assert!(get_nodes_metrics(&client).call().unwrap_err().is_not_found());
    let definitions =
        [definition("NodeMetrics", "nodes", "Cluster"), definition("PodMetrics", "pods", "Namespaced")];
    create_from_dict(&client, definitions).call().unwrap();
    create_from_str(&client, SAMPLES).call().unwrap();

    let nodes = get_nodes_metrics(&client).call().unwrap();
    let node = &nodes.items()[0];
    assert_eq!(node.usage()["cpu"].value(), Some(Decimal::new(137, 3)));
    assert_eq!((node.window(), node.timestamp().unwrap().timestamp()), ("20.04s", 1_767_323_045));

    let pods = get_pods_metrics(&client, "default").label_selector("app=web").call().unwrap();
    let total = |resource| pods.items()[0].total(resource);
    let (cpu, memory) =
        (total("cpu").unwrap() * Decimal::from(1000), total("memory").unwrap() / Decimal::from(1 << 20));
    let top = cluster.kubectl(&["top", "pod", "--no-headers", "--use-protocol-buffers=false"]);
    let expected = format!("web {}m {}Mi", cpu.normalize(), memory.normalize());
    assert_eq!(top.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    assert_eq!(total("gpu"), None);

    let several = get_pods_metrics_in_all_namespaces(&client, ["default", "kube-system", "a/b"]);
    let counts = |several: MetricsByNamespace| {
        several.call().into_values().map(|list| list.ok().map(|list| list.items().len())).collect::<Vec<_>>()
    };
    assert_eq!(counts(several.clone()), [None, Some(1), Some(0)]);
    assert_eq!(counts(several.label_selector("app=other")), [None, Some(0), Some(0)]);
}
