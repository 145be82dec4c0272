//! Defaults and validation of built-in kinds.

use kubernetes::{Value, json};

use crate::suite::{wire::*, *};

/// Each cause of a 422, as `field reason`.
#[track_caller]
fn causes(answer: Answer) -> Vec<String> {
    let status = answer.refused(422, "Invalid");
    let causes = status["details"]["causes"].as_array().unwrap().iter();
    causes.map(|it| format!("{} {}", it["field"].as_str().unwrap(), it["reason"].as_str().unwrap())).collect()
}

fn service(name: &str, spec: Value) -> Value {
    json!({"metadata": {"name": name}, "spec": spec})
}

#[test]
fn a_deployment_gets_its_defaults_and_a_second_write_of_it_changes_nothing() {
    let subject = Subject::new();
    let created = subject.deployments().create(deployment("web")).ok();
    let (spec, pod) = (&created["spec"], &created["spec"]["template"]["spec"]);
    assert_eq!(spec["strategy"]["rollingUpdate"], json!({"maxSurge": "25%", "maxUnavailable": "25%"}));
    assert_eq!((&spec["progressDeadlineSeconds"], &pod["restartPolicy"]), (&json!(600), &json!("Always")));
    assert_eq!(pod["containers"][0]["imagePullPolicy"], "Always");
    assert_eq!(subject.deployments().put("web", deployment("web")).ok(), created);
}

#[test]
fn every_fault_is_reported_with_its_path() {
    let (subject, mut body) = (Subject::new(), deployment("web"));
    body["spec"]["replicas"] = json!(-1);
    body["spec"]["template"]["spec"]["containers"][1] =
        json!({"name": "a", "volumeMounts": [{"name": "data", "mountPath": "/data"}]});
    let answer = subject.deployments().create(body);
    assert!(answer.body["message"].as_str().unwrap().starts_with(r#"Deployment.apps "web" is invalid: ["#));
    assert_eq!(
        (&answer.body["details"]["group"], &answer.body["details"]["kind"]),
        (&json!("apps"), &json!("Deployment"))
    );
    let mut found = causes(answer);
    found.sort();
    let expected = [
        "spec.replicas FieldValueInvalid",
        "spec.template.spec.containers[1].image FieldValueRequired",
        "spec.template.spec.containers[1].name FieldValueDuplicate",
        "spec.template.spec.containers[1].volumeMounts[0].name FieldValueNotFound",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_selector_cannot_change_and_of_a_pod_only_the_image_can() {
    let subject = Subject::new();
    subject.deployments().create(deployment("web")).ok();
    let labels = json!({"app": "other"});
    let patch =
        json!({"spec": {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}}}});
    assert_eq!(causes(subject.deployments().patch("web", MERGE, patch)), ["spec.selector FieldValueInvalid"]);

    let pods = subject.pods();
    pods.create(pod("web")).ok();
    let change = |container| pods.patch("web", STRATEGIC, json!({"spec": {"containers": [container]}}));
    change(json!({"name": "a", "image": "b"})).ok();
    assert_eq!(causes(change(json!({"name": "a", "args": ["b"]}))), ["spec FieldValueForbidden"]);
}

#[test]
fn a_service_gets_an_address_and_ports_and_keeps_them() {
    let subject = Subject::new();
    let services = subject.collection("v1", "services");
    let spec = json!({"type": "NodePort", "ports": [{"port": 80}]});
    let created = services.create(service("web", spec.clone())).ok()["spec"].take();
    let (address, port) = (&created["clusterIP"], &created["ports"][0]["nodePort"]);
    assert!(
        address.as_str().unwrap().starts_with("10.96.") && (30000..32768).contains(&port.as_i64().unwrap())
    );
    assert_eq!(services.put("web", service("web", spec)).ok()["spec"], created);

    let refusal = |spec| causes(services.create(service("other", spec)));
    let with_node_port =
        |port: &Value| json!({"type": "NodePort", "ports": [{"port": 80, "nodePort": port}]});
    for port in [port, &json!(80)] {
        assert_eq!(refusal(with_node_port(port)), ["spec.ports[0].nodePort FieldValueInvalid"]);
    }
    for address in [address, &json!("192.0.2.1")] {
        assert_eq!(
            refusal(json!({"clusterIP": address, "ports": [{"port": 80}]})),
            ["spec.clusterIPs FieldValueInvalid"]
        );
    }
    assert!(
        refusal(json!({"ports": [{"port": 0}]})).contains(&"spec.ports[0].port FieldValueInvalid".into())
    );

    // The port is free again once the type has no use for it.
    let inner = services.patch("web", MERGE, json!({"spec": {"type": "ClusterIP"}})).ok();
    assert_eq!(inner["spec"]["ports"], json!([{"port": 80, "protocol": "TCP", "targetPort": 80}]));
    services.create(service("other", with_node_port(port))).ok();
}

#[test]
fn a_job_selects_its_own_pods_and_needs_a_restart_policy() {
    let subject = Subject::new();
    let jobs = subject.collection("batch/v1", "jobs");
    let mut job = json!({"metadata": {"name": "once"}, "spec": {"template": {"spec": pod("")["spec"]}}});
    assert_eq!(causes(jobs.create(job.clone())), ["spec.template.spec.restartPolicy FieldValueRequired"]);
    job["spec"]["template"]["spec"]["restartPolicy"] = "Never".into();
    let created = jobs.create(job).ok();
    let selector = json!({"matchLabels": {"batch.kubernetes.io/controller-uid": created["metadata"]["uid"]}});
    assert_eq!((&created["spec"]["selector"], &created["spec"]["backoffLimit"]), (&selector, &json!(6)));
    assert_eq!(created["spec"]["template"]["metadata"]["labels"]["job-name"], "once");
}

#[test]
fn a_schedule_is_read_as_cron_reads_it() {
    let subject = Subject::new();
    let cron_jobs = subject.collection("batch/v1", "cronjobs").with("dryRun", "All");
    let code = |schedule: &str| {
        let pod = json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "a"}]});
        let spec = json!({"schedule": schedule, "jobTemplate": {"spec": {"template": {"spec": pod}}}});
        cron_jobs.create(json!({"metadata": {"name": "a"}, "spec": spec})).code
    };
    for schedule in ["* * * * *", "0-59/5,7 23 31 DEC sun-sat", "5/10  * ? * 6", "@hourly", "@every 1h30m"] {
        assert_eq!(code(schedule), 201, "{schedule}");
    }
    let wrong = "* * * *;* * * * * *;60 * * * *;* * 0 * *;* * * * 7;5-1 * * * *;*/0 * * * *;1-2-3 * * * *;\
        * * * mon *;@reboot;@every day;TZ=UTC * * * * *";
    for schedule in wrong.split(';') {
        assert_eq!(code(schedule), 422, "{schedule}");
    }
}

#[test]
fn an_event_needs_its_reporter_and_its_time() {
    let subject = Subject::new();
    let event =
        json!({"metadata": {"name": "a"}, "regarding": {"namespace": subject.namespace}, "type": "Normal"});
    let found = causes(subject.collection("events.k8s.io/v1", "events").create(event));
    assert!(found.contains(&"eventTime FieldValueRequired".into()), "{found:?}");
}

#[test]
fn quantities_are_respelled() {
    let subject = Subject::new();
    let quotas = subject.collection("v1", "resourcequotas").with("dryRun", "All");
    let hard = json!({"cpu": 0.5, "memory": "1.5Gi", "pods": "1000", "requests.storage": "0.0001"});
    let created = quotas.create(json!({"metadata": {"name": "a"}, "spec": {"hard": hard}})).ok();
    assert_eq!(
        created["spec"]["hard"],
        json!({"cpu": "500m", "memory": "1536Mi", "pods": "1k", "requests.storage": "1m"})
    );
}

#[test]
fn a_prefix_and_owners_are_checked() {
    let subject = Subject::new();
    let create = |metadata| subject.config_maps().create(json!({"metadata": metadata}));
    create(json!({"generateName": "web-"})).ok();
    assert_eq!(
        causes(create(json!({"name": "a", "generateName": "Web-"}))),
        ["metadata.generateName FieldValueInvalid"]
    );
    let owner = |uid| json!({"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": uid, "controller": true});
    let owned = |owners: Value| causes(create(json!({"name": "a", "ownerReferences": owners})));
    assert_eq!(owned(json!([owner("a"), owner("b")])), ["metadata.ownerReferences FieldValueInvalid"]);
    assert_eq!(owned(json!([owner("")])), ["metadata.ownerReferences.uid FieldValueInvalid"]);
}

#[test]
fn a_refused_secret_is_not_quoted() {
    let subject = Subject::new();
    let secret =
        json!({"metadata": {"name": "a"}, "type": "kubernetes.io/tls", "stringData": {"tls key": "hunter2"}});
    let answer = subject.collection("v1", "secrets").create(secret);
    assert!(!["hunter2", "aHVudGVyMg"].iter().any(|text| answer.body.to_string().contains(text)));
    let expected = [
        "data[tls key] FieldValueInvalid",
        "data[tls.crt] FieldValueRequired",
        "data[tls.key] FieldValueRequired",
    ];
    assert_eq!(causes(answer), expected);
}
