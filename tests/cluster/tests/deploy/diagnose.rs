use std::time::Duration;

use cluster_tests::{PATIENCE, eventually_some};
use kubernetes::utils::{Diagnosis, ProblemKind, ProblemKind::*, diagnose};
use test_support::{MockServer, Response};

use crate::*;

/// Diagnoses until the text has all these parts, and checks that it then is one problem of this kind.
#[track_caller]
fn await_problem(resources: &Resources<Value>, name: &str, kind: ProblemKind, parts: &[&str]) -> Diagnosis {
    let diagnosis = eventually_some(&format!("{parts:?} of {name}"), || {
        let diagnosis = diagnose(resources, name).unwrap();
        eprintln!("{diagnosis}");
        parts.iter().all(|part| diagnosis.to_string().contains(part)).then_some(diagnosis)
    });
    assert_eq!(Vec::from_iter(diagnosis.problems.iter().map(|it| it.kind)), [kind], "{diagnosis}");
    assert!(!diagnosis.is_ready && diagnosis.to_string().lines().count() <= 15, "{diagnosis}");
    diagnosis
}

#[test]
fn each_usual_cause_is_named() {
    let (namespace, registry) = (Namespace::create(), MockServer::start(|_| Response::bytes(404, "")));
    let web = |name| healthy("Deployment", name);
    let probe = json!({"exec": {"command": ["sh", "-c", "echo unwell; false"]}, "periodSeconds": 1, "failureThreshold": 1});
    let mounting = |name, mut source: Value| {
        source["name"] = "it".into();
        with_container(
            with_pod(web(name), "volumes", json!([source])),
            "volumeMounts",
            json!([{"name": "it", "mountPath": "/it"}]),
        )
    };
    let mut crash = workload("Deployment", "crash", r"seq 30; printf '\033[31mlast words\n'; exit 3");
    crash["spec"]["replicas"] = 3.into();
    let init = json!([{"name": "setup", "image": cluster_tests::IMAGE, "command": ["sh", "-c", "echo no schema; exit 4"]}]);
    let cases = [
        (crash, Crash, &["and 2 more: container main ended with exit code 3", "| 22\n", "last words"][..]),
        (
            with_pod(web("init"), "initContainers", init),
            Crash,
            &["container setup ended with exit code 4", "| no schema"],
        ),
        (with_container(web("command"), "command", json!(["/absent"])), Crash, &["StartError", "/absent"]),
        (
            with_container(web("pull"), "image", json!(format!("{}/web:1", registry.address()))),
            Image,
            &["/web:1", "not found"],
        ),
        (
            with_container(
                workload("Deployment", "memory", "tail /dev/zero"),
                "resources",
                json!({"limits": {"memory": "24Mi"}}),
            ),
            OutOfMemory,
            &["out of memory"],
        ),
        (
            with_container(web("ready"), "readinessProbe", probe.clone()),
            Probe,
            &["Readiness probe failed: unwell"],
        ),
        (
            with_container(web("live"), "livenessProbe", probe),
            Probe,
            &["is killed", "Liveness probe failed: unwell"],
        ),
        (
            with_container(web("big"), "resources", json!({"requests": {"cpu": "999"}})),
            Unschedulable,
            &["Insufficient cpu"],
        ),
        (
            with_container(web("env"), "envFrom", json!([{"configMapRef": {"name": "absent"}}])),
            MissingConfig,
            &[r#"configmap "absent" not found"#],
        ),
        (
            mounting("mount", json!({"secret": {"secretName": "absent"}})),
            MissingConfig,
            &[r#"secret "absent" not found"#],
        ),
        (
            mounting("claim", json!({"persistentVolumeClaim": {"claimName": "data"}})),
            UnboundClaim,
            &["the claim data", r#""gold" not found"#],
        ),
    ];
    let spec = json!({"storageClassName": "gold", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec});
    apply(&namespace, &Vec::from_iter([claim].into_iter().chain(cases.iter().map(|case| case.0.clone()))))
        .call()
        .unwrap();

    let deployments = handle(&namespace, "deploy");
    let found = cases.map(|(object, kind, parts)| {
        await_problem(&deployments, object["metadata"]["name"].as_str().unwrap(), kind, parts)
    });
    let crash = &found[0].problems[0];
    assert_eq!((crash.pods.len(), crash.log.len(), found[0].to_string().contains('\x1b')), (3, 10, false));
    await_problem(&handle(&namespace, "pods"), &crash.pods[0], Crash, &["Pod ", "last words"]);
    await_problem(&handle(&namespace, "pvc"), "data", UnboundClaim, &[r#""gold" not found"#]);
    assert!(diagnose(&handle(&namespace, "sa"), "default").unwrap().is_ready);
}

#[test]
fn a_quota_is_named_for_each_kind_that_it_holds_up() {
    let namespace = Namespace::create();
    namespace.kubectl(&["create", "quota", "none", "--hard=pods=0"]);
    namespace.kubectl(&["wait", "quota/none", "--for=jsonpath={.status.hard.pods}=0", "--timeout=180s"]);
    let kinds = ["Deployment", "StatefulSet", "DaemonSet", "Job"];
    apply(&namespace, &kinds.map(|kind| healthy(kind, "web"))).call().unwrap();
    for kind in kinds {
        await_problem(&handle(&namespace, kind), "web", Quota, &["exceeded quota: none"]);
    }

    namespace.kubectl(&["delete", "deploy,ds,job", "web"]);
    namespace.kubectl(&["scale", "sts/web", "--replicas=0"]);
    namespace.kubectl(&["delete", "quota", "none"]);
    // Events and pods are timed in whole seconds.
    std::thread::sleep(Duration::from_secs(2));
    let mut broken = with_invalid_image(healthy("StatefulSet", "web"));
    broken["spec"]["replicas"] = 1.into();
    apply(&namespace, &[broken]).force(true).call().unwrap();
    await_problem(&handle(&namespace, "sts"), "web", Image, &["InvalidImageName"]);
}

#[test]
fn an_old_pod_that_holds_up_a_stateful_set_is_named() {
    let namespace = Namespace::create();
    let broken = with_invalid_image(healthy("StatefulSet", "db"));
    apply(&namespace, &[broken]).wait(PATIENCE).call().unwrap_err();
    apply(&namespace, &[healthy("StatefulSet", "db")]).call().unwrap();
    await_problem(&handle(&namespace, "sts"), "db", Other, &["pod db-0", "until it is deleted"]);
}

#[test]
fn it_does_with_less_when_the_role_may_read_less() {
    let namespace = Namespace::create();
    let job = bundle(&[workload("Job", "job", "echo hidden; exit 7")]);
    let client = client_with_role(&namespace, "jobs,pods");
    let error = job.apply(&client).namespace(namespace.name()).wait(PATIENCE).call().unwrap_err();
    assert_mentions(error.diagnoses()[0], &["exit code 7", "cannot read events: ", "cannot read logs: "]);

    let client = client_with_role(&namespace, "deployments");
    let job = |object| bundle(&[object]).apply(&client).namespace(namespace.name());
    job(healthy("Deployment", "web")).wait(PATIENCE).call().unwrap();
    let error = job(with_invalid_image(healthy("Deployment", "web")))
        .wait(Duration::from_secs(1))
        .call()
        .unwrap_err();
    assert!(error.is_timeout());
    assert_mentions(error.diagnoses()[0], &["Deployment", "cannot read its pods: "]);
}
