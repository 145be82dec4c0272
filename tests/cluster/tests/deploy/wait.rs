use std::{thread, time::Duration};

use cluster_tests::{Crd, PATIENCE};
use kubernetes::{
    Error,
    client::V1Deployment,
    utils::{ManifestEvent, ProblemKind, Readiness, condition_at, readiness, wait_ready},
};

use crate::*;

#[test]
fn it_waits_for_every_kind_at_once_and_tells_of_each() {
    let namespace = Namespace::create();
    let mut objects = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"]
        .map(|kind| healthy(kind, &kind.to_lowercase()))
        .to_vec();
    let mut fleeting = workload("Job", "fleeting", "sleep 2");
    fleeting["spec"]["ttlSecondsAfterFinished"] = 0.into();
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}});
    objects.extend([
        workload("Job", "job", "sleep 2"),
        fleeting,
        busybox_pod("pod", "sleep 3600"),
        service,
        config_map("a", "1"),
    ]);
    let mut events = Vec::new();
    let create = bundle(&objects).create(&client()).namespace(namespace.name()).wait(PATIENCE);
    let ready = create.call_with_progress(|event| events.push(event.to_string())).unwrap();

    assert_eq!(ready[0]["status"]["availableReplicas"], 1);
    assert!(ready[4]["status"]["completionTime"].is_string());
    assert_eq!(
        events.iter().filter(|event| event.ends_with(" ready") && !event.contains(':')).count(),
        objects.len()
    );
    assert_mentions(&events.join("\n"), &["/deployment created", "/deployment not ready: ", "/job ready"]);
    for workload in ["deploy/deployment", "sts/statefulset", "ds/daemonset"] {
        namespace.kubectl(&["rollout", "status", "--timeout=1s", workload]);
    }
    let deployments = Resources::<V1Deployment>::new(&client()).in_namespace(namespace.name());
    assert!(
        readiness(&wait_ready(&deployments, "deployment").timeout(Duration::ZERO).call().unwrap())
            .is_current()
    );
}

#[test]
fn it_fails_early_and_then_counts_only_the_pods_of_the_new_revision() {
    let namespace = Namespace::create();
    for kind in ["Deployment", "StatefulSet", "DaemonSet"] {
        let mut good = healthy(kind, &kind.to_lowercase());
        if kind == "StatefulSet" {
            // In order, it would never replace a pod that is not ready.
            good["spec"]["podManagementPolicy"] = "Parallel".into();
        }
        let error = apply(&namespace, &[with_invalid_image(good.clone())]).wait(PATIENCE).call().unwrap_err();
        assert!(!error.is_timeout());
        assert_mentions(&error, &["invalid image name", "InvalidImageName", "Not An Image"]);
        assert_eq!(error.diagnoses()[0].problems[0].kind, ProblemKind::Image);
        // The broken pod is still there as this begins.
        apply(&namespace, &[good]).wait(PATIENCE).call().unwrap();
    }
}

#[test]
fn a_crash_loop_fails_it_after_a_few_restarts_unless_the_bundle_may_have_mended_that() {
    let namespace = Namespace::create();
    let app = workload("Deployment", "web", r#"echo "key is $key"; [ "$key" = good ] || exit 3; sleep 3600"#);
    let app = with_container(app, "envFrom", json!([{"configMapRef": {"name": "settings"}}]));
    let job = |value| apply(&namespace, &[config_map("settings", value), app.clone()]);
    let error = job("bad").wait(PATIENCE).call().unwrap_err();
    assert_mentions(&error, &["1 of 2 objects failed", "keeps crashing", "exit code 3"]);
    let problem = &error.diagnoses()[0].problems[0];
    assert_eq!(
        (problem.restarts, problem.exit_code, &problem.log[..]),
        (3, Some(3), &["key is bad".to_owned()][..])
    );
    assert!(!format!("{error:?} {:?}", error.diagnoses()).contains("key is bad"));

    assert!(!job("bad").wait(PATIENCE).call().unwrap_err().is_timeout());
    // Both clocks count whole seconds.
    thread::sleep(Duration::from_secs(1));
    assert!(job("good").wait(Duration::from_secs(2)).call().err().is_none_or(|error| error.is_timeout()));
}

#[test]
fn a_pod_that_is_ready_for_a_moment_before_it_crashes_does_not_end_it() {
    let namespace = Namespace::create();
    let mut pod = busybox_pod("brief", "sleep 1.2; exit 3");
    pod["spec"]["restartPolicy"] = "Never".into();
    assert_mentions(&apply(&namespace, &[pod]).wait(PATIENCE).call().unwrap_err(), &["exit code 3"]);
}

#[test]
fn a_failed_job_or_a_passed_deadline_ends_it_unless_it_is_told_to_go_on() {
    let namespace = Namespace::create();
    let slow = with_pod(healthy("Deployment", "slow"), "nodeSelector", json!({"no": "such"}));
    let objects = [workload("Job", "job", "echo no table; exit 7"), slow.clone()];
    let error = apply(&namespace, &objects).wait(PATIENCE).call().unwrap_err();
    assert_mentions(&error, &["BackoffLimitExceeded", "exit code 7", "not ready when another failed"]);
    assert_mentions(error.diagnoses()[0], &["| no table"]);

    let error = apply(&namespace, &objects).wait(Duration::from_secs(2)).fail_fast(false).call().unwrap_err();
    assert!(error.is_timeout() && error.diagnoses().len() == 2, "{error}");

    let mut late = healthy("Deployment", "late");
    apply(&namespace, &[late.clone()]).wait(PATIENCE).call().unwrap();
    late["spec"]["progressDeadlineSeconds"] = 2.into();
    let stuck = with_pod(late.clone(), "nodeSelector", json!({"no": "such"}));
    let error = apply(&namespace, &[stuck]).wait(PATIENCE).call().unwrap_err();
    assert_mentions(&error, &["ProgressDeadlineExceeded", "didn't match"]);
    apply(&namespace, &[late]).wait(PATIENCE).call().unwrap();
}

#[test]
fn a_custom_kind_is_judged_by_its_conditions_or_by_a_rule() {
    let (namespace, crd) = (Namespace::create(), Crd::install());
    let widgets = handle(&namespace, &format!("widgets.{}", crd.group()));
    let set = |status: Value| drop(widgets.patch_status("w", json!({"status": status})).call().unwrap());
    let holds = |type_: &str, status: &str| json!([{"type": type_, "status": status, "message": type_}]);
    let job = |size: u32| apply(&namespace, &[crd.widget("w", json!({"size": size}))]).wait(PATIENCE);
    // Each state that is told is answered with the next status.
    let play = |job: WriteManifests, statuses: &[Value]| {
        let (mut statuses, mut states) = (statuses.iter(), Vec::new());
        let outcome = job.call_with_progress(|event| {
            if let ManifestEvent::Readiness(_, readiness) = event {
                states.push(readiness.clone());
                statuses.next().cloned().into_iter().for_each(set);
            }
        });
        (outcome.is_ok(), states)
    };
    job(1).call().unwrap();
    set(json!({"observedGeneration": 1, "conditions": holds("Ready", "True")}));
    let statuses = [
        json!({"observedGeneration": 2, "conditions": holds("Reconciling", "True")}),
        json!({"conditions": holds("Ready", "False")}),
        json!({"conditions": holds("Stalled", "True")}),
    ];
    let (is_ready, states) = play(job(2), &statuses);
    let expected = [
        Readiness::InProgress("Reconciling".into()),
        Readiness::InProgress("Ready".into()),
        Readiness::Failed("Stalled".into()),
    ];
    assert_eq!((is_ready, &states[1..]), (false, &expected[..]));
    assert!(play(job(2).fail_fast(false), &[json!({"conditions": holds("Ready", "True")})]).0);

    let accepted = json!({"conditions": holds("Accepted", "True")});
    set(json!({"parents": [accepted, {}]}));
    let routed = job(2)
        .readiness("Widget", condition_at("status.parents[]", "Accepted"))
        .readiness("Widget.other.group", |_| true);
    let (is_ready, states) = play(routed, &[json!({"parents": [accepted, accepted]})]);
    assert_eq!((is_ready, states.len()), (true, 2));

    let never = wait_ready(&widgets, "w").readiness(|_| false);
    let error = never.call_with_progress(|_| drop(widgets.delete("w").call())).unwrap_err();
    assert_mentions(&error, &["Widget", "deleted"]);
}

#[test]
fn a_stopper_ends_it() {
    let namespace = Namespace::create();
    let job =
        apply(&namespace, &[with_pod(healthy("Deployment", "web"), "nodeSelector", json!({"no": "such"}))]);
    let stopper = job.stopper();
    let Err(Error::Manifests(error)) = job.wait(Duration::MAX).call_with_progress(|event| {
        if event.to_string().contains("0 of 1 replicas are available") {
            let stopper = stopper.clone();
            thread::spawn(move || stopper.stop());
        }
    }) else {
        panic!("it went on");
    };
    assert_mentions(&error, &["the wait was stopped"]);
}
