use super::{wire::*, *};

#[test]
fn status_and_spec_are_written_apart() {
    let subject = Subject::new();
    let deployments = subject.deployments();
    let mut object = deployment("a");
    object["status"] = json!({"replicas": 9});
    assert_eq!(deployments.create(object).ok()["status"], json!({}));

    let both = |replicas: i32| json!({"spec": {"replicas": replicas}, "status": {"replicas": replicas}});
    let counts = |object: Value| json!([object["spec"]["replicas"], object["status"]["replicas"]]);
    assert_eq!(counts(deployments.patch("a/status", MERGE, both(5)).ok()), json!([2, 5]));
    assert_eq!(counts(deployments.patch("a", MERGE, both(7)).ok()), json!([7, 5]));
    let mut read = deployments.get("a/status").ok();
    read["status"]["replicas"] = 6.into();
    assert_eq!(counts(deployments.put("a/status", read.clone()).ok()), json!([7, 6]));
    deployments.put("a/status", read).refused(409, "Conflict");
}

#[test]
fn scale_reads_and_writes_the_replicas() {
    let subject = Subject::new();
    let deployments = subject.deployments();
    deployments.create(deployment("a")).ok();
    let mut scale = deployments.get("a/scale").ok();
    assert_eq!((&scale["apiVersion"], &scale["kind"]), (&json!("autoscaling/v1"), &json!("Scale")));
    assert_eq!(scale["spec"], json!({"replicas": 2}));
    assert_eq!(scale["status"], json!({"replicas": 0, "selector": "app=web"}));

    scale["spec"]["replicas"] = 4.into();
    assert_eq!(deployments.put("a/scale", scale.clone()).ok()["spec"]["replicas"], 4);
    deployments.put("a/scale", scale).refused(409, "Conflict");
    assert_eq!(
        deployments.patch("a/scale", STRATEGIC, json!({"spec": {"replicas": 0}})).ok()["spec"],
        json!({})
    );
    deployments.patch("a/scale", MERGE, json!({"spec": {"replicas": -1}})).refused(422, "Invalid");
    let scaled = deployments.get("a").ok();
    assert_eq!((&scaled["spec"]["replicas"], &scaled["metadata"]["generation"]), (&json!(0), &json!(3)));
}

#[test]
fn evictions_spend_a_disruption_budget() {
    let subject = Subject::new();
    let (pods, budgets) = (subject.pods(), subject.collection("policy/v1", "poddisruptionbudgets"));
    let ready = json!({"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}});
    for name in ["a", "b"] {
        pods.create(pod(name)).ok();
        pods.patch(&format!("{name}/status"), MERGE, ready.clone()).ok();
    }
    pods.create(pod("pending")).ok();
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": "web"}}});
    budgets.create(json!({"metadata": {"name": "web"}, "spec": spec})).ok();
    let status =
        json!({"observedGeneration": 1, "disruptionsAllowed": 1, "currentHealthy": 2, "desiredHealthy": 1});
    budgets.patch("web/status", MERGE, json!({"status": status})).ok();

    let eviction = |name| json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}});
    let evict = |name| pods.post(&format!("{name}/eviction"), eviction(name));
    pods.with("dryRun", "All").post("a/eviction", eviction("a")).ok();
    let evicted = evict("a");
    assert_eq!((evicted.code, &evicted.body["status"]), (201, &json!("Success")));
    assert_eq!(
        evict("b").refused(429, "TooManyRequests")["details"]["causes"][0]["reason"],
        "DisruptionBudget"
    );
    evict("pending").ok();
    evict("a").refused(404, "NotFound");
    pods.post("b/eviction", eviction("a")).refused(400, "BadRequest");
    assert_eq!(names(&pods.list().ok()), ["b"]);
}

#[test]
fn a_pod_is_bound_once() {
    let subject = Subject::new();
    let pods = subject.pods();
    pods.create(pod("a")).ok();
    let binding = json!({"metadata": {"name": "a"}, "target": {"name": "n"}});
    assert_eq!(subject.collection("v1", "bindings").create(binding.clone()).code, 201);
    assert_eq!(pods.get("a").ok()["spec"]["nodeName"], "n");
    pods.post("a/binding", binding).refused(409, "Conflict");
}
