//! Deadlines.

use std::time::Duration;

use kubernetes::{
    testing::Image,
    utils::{rollout_status, rollout_undo},
};

use super::*;
use crate::PATIENCE;

const HOUR: Duration = Duration::from_secs(3600);

#[test]
fn a_rollout_passes_its_deadline_when_the_test_says_so() {
    let fake = start();
    let deployments = all::<V1Deployment>(&fake);
    fake.set_image("web:2", Image::unpullable());
    deployments.create(web("web:1", json!({"replicas": 2}))).call().unwrap();
    fake.advance(HOUR);
    deployments.patch("web", new_image("web:2")).call().unwrap();
    fake.advance(Duration::from_secs(300));
    assert_eq!(reason(&settled::<V1Deployment>(&fake, "web"), "Progressing"), "ReplicaSetUpdated");

    fake.advance(Duration::from_secs(300));
    let error = rollout_status(&deployments, "web").call().unwrap_err().to_string();
    assert!(error.contains("progress deadline") && error.contains("ImagePullBackOff"), "{error}");

    rollout_undo(&deployments, "web").call().unwrap();
    fake.settle();
    assert_eq!(rollout_status(&deployments, "web").call().unwrap().status().replicas(), Some(2));
}

#[test]
fn a_deadline_also_passes_by_itself() {
    let fake = start();
    let deployments = all::<V1Deployment>(&fake);
    fake.set_image("web", Image::unready());
    deployments.create(web("web", json!({"progressDeadlineSeconds": 1}))).call().unwrap();
    let error = rollout_status(&deployments, "web").timeout(PATIENCE).call().unwrap_err();
    assert!(error.to_string().contains("progress deadline"), "{error}");
}

#[test]
fn one_skip_takes_a_slow_rollout_through_each_of_its_steps() {
    let fake = start();
    let sets = all::<V1StatefulSet>(&fake);
    sets.create(web("web", json!({"replicas": 4, "minReadySeconds": 3600}))).call().unwrap();
    let counts = || {
        let status = settled::<V1StatefulSet>(&fake, "web")["status"].take();
        ["readyReplicas", "availableReplicas"].map(|field| status[field].as_i64().unwrap())
    };
    assert_eq!(counts(), [1, 0]);
    fake.advance(HOUR * 5 / 2);
    assert_eq!(counts(), [3, 2]);
    fake.advance(Duration::MAX);
    assert_eq!(counts(), [4, 4]);
}

#[test]
fn a_crash_loop_goes_on_and_a_finished_job_expires() {
    let fake = start();
    fake.set_image("web", Image::crashing(""));
    all::<V1StatefulSet>(&fake).create(web("web", json!({}))).call().unwrap();
    all::<V1Job>(&fake)
        .create(job("task", "Never", json!({"ttlSecondsAfterFinished": 1800})))
        .call()
        .unwrap();
    assert_eq!(pods(&fake).len(), 2);

    fake.advance(HOUR);
    let restarts = |pod: &V1Pod| pod.status().container_statuses()[0].restart_count();
    assert_eq!(pods(&fake).iter().map(restarts).collect::<Vec<_>>(), [Some(9)]);
    assert!(all::<V1Job>(&fake).read("job").call().unwrap_err().is_not_found());
}
