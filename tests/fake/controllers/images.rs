//! What images are said to do.

use kubernetes::{
    testing::Image,
    utils::{ProblemKind, diagnose, rollout_status, run_job},
};

use super::*;

#[test]
fn each_way_to_fail_has_its_diagnosis_and_a_mended_image_recovers() {
    for (image, kind, log) in [
        (Image::unpullable(), ProblemKind::Image, &[][..]),
        (Image::unready(), ProblemKind::Probe, &[]),
        (Image::crashing("no database\n"), ProblemKind::Crash, &["no database"]),
        (Image::exiting(0).log("done\n"), ProblemKind::Crash, &["done"]),
    ] {
        let fake = start();
        let deployments = all::<V1Deployment>(&fake);
        fake.set_image("web", image);
        deployments.create(web("web", json!({"replicas": 2}))).call().unwrap();
        fake.settle();
        let problems = diagnose(&deployments, "web").unwrap().problems;
        assert!(
            matches!(&problems[..], [it] if it.kind == kind && it.log == log && it.pods.len() == 2),
            "{problems:?}"
        );

        fake.set_image("web", Image::running());
        fake.settle();
        rollout_status(&deployments, "web").call().unwrap();
    }
}

#[test]
fn a_job_runs_until_its_image_is_told_to_exit() {
    let fake = start();
    fake.set_image("task", Image::running().log("working\n"));
    let mut lines = Vec::new();
    let outcome = run_job(&all::<V1Job>(&fake), job("task", "Never", json!({}))).call_with_progress(|line| {
        lines.push(line.to_string());
        fake.set_image("task", Image::exiting(0).log("done\n"));
    });
    assert!(outcome.unwrap().succeeded);
    assert!(matches!(&lines[..], [a, b] if a.ends_with("working") && b.ends_with("done")), "{lines:?}");
}

#[test]
fn a_failing_job_uses_up_its_retries_without_waiting() {
    for (restart_policy, failed, left) in [("Never", 7, 7), ("OnFailure", 1, 0)] {
        let fake = start();
        fake.set_image("task", Image::exiting(3));
        all::<V1Job>(&fake).create(job("task", restart_policy, json!({}))).call().unwrap();
        let job = settled::<V1Job>(&fake, "job");
        assert_eq!(reason(&job, "Failed"), "BackoffLimitExceeded");
        assert_eq!((&job["status"]["failed"], pods(&fake).len()), (&json!(failed), left));
    }
}

#[test]
fn a_sidecar_ends_with_its_pod() {
    let fake = start();
    let mut job = job("task", "Never", json!({}));
    job["spec"]["template"]["spec"]["initContainers"] = json!([
        {"name": "proxy", "image": "proxy", "restartPolicy": "Always"},
        {"name": "init", "image": "init"},
    ]);
    all::<V1Job>(&fake).create(job).call().unwrap();
    let pod = pods(&fake).remove(0);
    let codes = pod.status().init_container_statuses().iter().map(|it| it.state().terminated().exit_code());
    assert_eq!((pod.status().phase(), codes.collect::<Vec<_>>()), ("Succeeded", vec![Some(143), Some(0)]));
}

#[test]
fn a_container_with_a_new_image_restarts_and_keeps_its_previous_log() {
    let (fake, spec) = (start(), |image| json!({"containers": [{"name": "main", "image": image}]}));
    ["one", "two"].iter().for_each(|name| fake.set_image(name, Image::running().log(*name)));
    let pods = all::<V1Pod>(&fake);
    pods.create(json!({"metadata": {"name": "a"}, "spec": spec("one")})).call().unwrap();
    fake.settle();
    assert_eq!(pods.log("a").previous(true).call().unwrap_err().status(), Some(400));

    pods.patch("a", json!({"spec": spec("two")})).call().unwrap();
    assert_eq!(settled::<V1Pod>(&fake, "a")["status"]["containerStatuses"][0]["restartCount"], 1);
    assert_eq!(
        [true, false].map(|previous| pods.log("a").previous(previous).call().unwrap()),
        ["one", "two"]
    );
}

#[test]
#[should_panic(expected = "controllers(true)")]
fn an_image_needs_controllers() {
    FakeCluster::start().unwrap().set_image("web", Image::running());
}
