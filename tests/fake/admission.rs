//! What `admission(true)` does to the objects that a test adds, and what a plain fake goes on leaving alone.

use kubernetes::dynamic::DynamicClient;

use super::*;

fn admitting() -> (FakeCluster, CoreV1Api) {
    let fake = FakeCluster::builder().admission(true).start().unwrap();
    let v1 = CoreV1Api::new(&fake.client());
    (fake, v1)
}

fn with_spec(kind: &str, spec: Value) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "web"}, "spec": spec})
}

#[test]
fn an_added_object_is_defaulted_and_judged_and_keeps_its_status() {
    let (fake, _) = admitting();
    let error = fake.add(object("Pod", "web")).unwrap_err();
    assert!(error.to_string().contains("spec.containers: Required value"), "{error}");

    let mut pod = with_spec(
        "Pod",
        json!({"serviceAccountName": "absent", "containers": [{"name": "a", "image": "a"}]}),
    );
    pod["status"] = json!({"phase": "Failed"});
    let added = fake.add(&pod).unwrap();
    assert_eq!(
        (&added["spec"]["restartPolicy"], &added["status"]["phase"]),
        (&json!("Always"), &json!("Failed"))
    );
    assert_eq!(
        (&added["spec"]["volumes"], &added["metadata"]["managedFields"]),
        (&Value::Null, &Value::Null)
    );

    // No update could change this.
    pod["spec"]["containers"][0]["args"] = json!(["b"]);
    assert_eq!(fake.add(&pod).unwrap()["metadata"]["uid"], added["metadata"]["uid"]);
}

#[test]
fn an_object_from_another_cluster_keeps_its_address_and_its_managers() {
    let (source, v1) = admitting();
    let service = with_spec("Service", json!({"type": "NodePort", "ports": [{"port": 80}]}));
    let mut dumped =
        json!(v1.create_namespaced_service("default", service).field_manager("them").call().unwrap());
    dumped["spec"]["clusterIP"] = "172.20.0.9".into();
    dumped["spec"]["clusterIPs"] = json!(["172.20.0.9"]);
    drop(source);

    let added = admitting().0.add(&dumped).unwrap();
    assert_eq!(added["spec"], dumped["spec"]);
    assert_eq!(added["metadata"]["managedFields"], dumped["metadata"]["managedFields"]);
}

#[test]
fn an_apply_conflicts_with_what_was_added() {
    let (fake, _) = admitting();
    let settings = |value| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": value}});
    fake.add(settings("1")).unwrap();
    let at = wire::Collection::namespaced(&fake.client(), "v1", "default", "configmaps")
        .with("fieldManager", "me");
    let status = at.patch("a", wire::APPLY, settings("2")).refused(409, "Conflict");
    assert!(status["message"].as_str().unwrap().contains("before-first-apply"));
}

#[test]
fn a_pod_takes_from_its_service_account_and_its_priority_class() {
    let (fake, v1) = admitting();
    let pod = with_spec(
        "Pod",
        json!({"serviceAccountName": "builder", "containers": [{"name": "a", "image": "a"}]}),
    );
    assert!(v1.create_namespaced_pod("default", &pod).call().unwrap_err().is_forbidden());

    let mut account = object("ServiceAccount", "builder");
    (account["imagePullSecrets"], account["automountServiceAccountToken"]) =
        (json!([{"name": "key"}]), json!(false));
    fake.add(account).unwrap();
    let class = json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "usual"}, "value": 7, "globalDefault": true});
    fake.add(class).unwrap();
    let spec = json!(v1.create_namespaced_pod("default", &pod).call().unwrap().spec());
    assert_eq!((&spec["imagePullSecrets"], &spec["volumes"]), (&json!([{"name": "key"}]), &Value::Null));
    assert_eq!((&spec["priorityClassName"], &spec["priority"]), (&json!("usual"), &json!(7)));
}

#[test]
fn a_plain_fake_stores_what_it_is_sent() {
    let (fake, _) = start();
    let services = DynamicClient::new(&fake.client()).resource("v1", "Service").unwrap();
    let spec = json!({"ports": [{"port": 0}]});
    let created = services.create(with_spec("Service", spec.clone())).call().unwrap();
    assert_eq!((&created["spec"], &created["metadata"]["managedFields"]), (&spec, &Value::Null));
}

#[test]
fn a_diff_that_is_refused_says_that_nothing_was_changed() {
    let (fake, _) = admitting();
    let objects = [object("ConfigMap", "fine"), with_spec("Service", json!({"ports": [{"port": 0}]}))];
    let error =
        kubernetes::utils::apply_from_dict(&fake.client(), &objects).diff().call().unwrap_err().to_string();
    assert!(error.contains("spec.ports[0].port") && error.ends_with("so nothing was changed"), "{error}");
}
