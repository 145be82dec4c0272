use kubernetes::{client::*, dynamic::DynamicClient};

use super::*;

#[test]
fn each_gap_is_named() {
    let (fake, _) = start();
    fake.add(object("Pod", "a")).unwrap();
    let dynamic = DynamicClient::new(&fake.client());
    let in_default = |method, path| dynamic.request(method, &format!("/api/v1/namespaces/default/{path}"));
    for (request, gap) in [
        (in_default("GET", "pods/a/log"), "Reaction::log"),
        (in_default("GET", "pods/a/exec"), "Reaction::exec"),
        (in_default("GET", "pods/a/attach"), "pods/attach"),
        (in_default("GET", "pods/a/portforward"), "pods/portforward"),
        (in_default("GET", "pods/a/proxy/metrics"), "pods/proxy"),
        (in_default("PATCH", "pods/a/resize"), "pods/resize"),
        (in_default("POST", "serviceaccounts/a/token"), "serviceaccounts/token"),
        (
            in_default("GET", "podtemplates")
                .header("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io"),
            "Table",
        ),
        (in_default("POST", "pods").header("Content-Type", "application/cbor").body(1), "cbor"),
        (
            dynamic.request("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"),
            "selfsubjectaccessreviews",
        ),
        (dynamic.request("GET", "/api/v1/watch/pods"), "/watch/"),
        (dynamic.request("GET", "/openapi/v3"), "OpenAPI"),
        (dynamic.request("GET", "/metrics"), "/metrics"),
    ] {
        let error = request.call().unwrap_err().to_string();
        assert!(
            error
                .split_once("the fake cluster does not implement")
                .is_some_and(|(_, rest)| rest.contains(gap)),
            "{error}"
        );
    }
}

#[test]
fn another_version_is_served_only_if_nothing_is_lost() {
    let (fake, _) = start();
    for (name, spec) in
        [("plain", json!({"maxReplicas": 2})), ("rich", json!({"metrics": [{"type": "Pods"}]}))]
    {
        let kind = "HorizontalPodAutoscaler";
        fake.add(
            json!({"apiVersion": "autoscaling/v2", "kind": kind, "metadata": {"name": name}, "spec": spec}),
        )
        .unwrap();
    }
    let read = |name| {
        AutoscalingV1Api::new(&fake.client())
            .read_namespaced_horizontal_pod_autoscaler(name, "default")
            .call()
    };
    assert_eq!(read("plain").unwrap().spec().max_replicas(), Some(2));
    assert!(read("rich").unwrap_err().to_string().contains("from autoscaling/v2 to autoscaling/v1"));
}
