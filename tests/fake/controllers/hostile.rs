//! Workloads that must not keep the controllers busy for ever. Without admission, anything gets in.

use std::time::Duration;

use kubernetes::testing::Image;

use super::*;
use crate::wire::{Collection, JSON, MERGE};

const SEEDS: u64 = 20;

fn start() -> FakeCluster {
    FakeCluster::builder().controllers(true).start().unwrap()
}

#[test]
fn the_number_of_pods_is_limited() {
    let fake = start();
    let huge =
        json!({"replicas": i32::MAX, "podManagementPolicy": "Parallel", "ordinals": {"start": i32::MAX}});
    all::<V1Deployment>(&fake).create(web("web", json!({"replicas": 2_000_000_000}))).call().unwrap();
    let deployment = settled::<V1Deployment>(&fake, "web");
    assert_eq!(deployment["status"]["readyReplicas"], 2000);
    assert_eq!(reason(&deployment, "ReplicaFailure"), "FailedCreate");

    all::<V1StatefulSet>(&fake).create(web("web", huge)).call().unwrap();
    let endless = json!({"parallelism": i32::MAX, "completions": i32::MAX, "completionMode": "Indexed"});
    all::<V1Job>(&fake).create(job("task", "Never", endless)).call().unwrap();
    let gap = "FailedCreate: Error creating: the fake cluster does not implement more than 2000 pods";
    assert_eq!(warnings(&fake), [gap; 3]);
}

#[test]
fn a_template_whose_pods_would_be_replaced_for_ever_makes_none() {
    for (at, value, fault) in [
        ("metadata", json!({"labels": {"app": "other"}}), "does not match"),
        (
            "spec",
            json!({"restartPolicy": "Never", "containers": [{"name": "a", "image": "web"}]}),
            "restartPolicy",
        ),
        ("spec", json!({"activeDeadlineSeconds": 0}), "activeDeadlineSeconds"),
    ] {
        let (fake, mut workload) = (start(), web("web", json!({})));
        fake.set_image("web", Image::exiting(1));
        workload["spec"]["template"][at] = value;
        all::<V1Deployment>(&fake).create(&workload).call().unwrap();
        all::<V1StatefulSet>(&fake).create(&workload).call().unwrap();
        all::<V1DaemonSet>(&fake).create(&workload).call().unwrap();
        assert_eq!(warnings(&fake).iter().filter(|warning| warning.contains(fault)).count(), 3);
        assert_eq!(pods(&fake), []);
    }
}

#[test]
fn owners_in_a_cycle_are_deleted_in_the_foreground() {
    let fake = start();
    let owned = |name: &str, owner: Option<&str>| {
        let reference = owner.map(|it| {
            [json!({"apiVersion": "v1", "kind": "Secret", "name": it, "uid": it, "blockOwnerDeletion": true})]
        });
        let metadata = json!({"name": name, "uid": name, "ownerReferences": reference});
        fake.add(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata})).unwrap();
    };
    [("a", None), ("b", Some("a")), ("c", Some("b")), ("a", Some("c"))]
        .iter()
        .for_each(|it| owned(it.0, it.1));
    let count = || {
        fake.settle();
        all::<V1Secret>(&fake).list().call().unwrap().into_iter().count()
    };
    assert_eq!(count(), 3);
    all::<V1Secret>(&fake).delete("a").propagation_policy("Foreground").call().unwrap();
    assert_eq!(count(), 0);
}

/// Values for a field, by its pointer.
fn oddities() -> Vec<(&'static str, Value)> {
    let (small, portions) =
        (json!([-1, 0, 1, 3, i32::MIN]), json!([-1, 0, 1, i32::MAX, "0%", "4294967295%", "x"]));
    let extreme = json!([-1, 0, 1, i32::MAX, i32::MIN]);
    let mut fields = vec![
        ("/spec/paused", json!([true, false])),
        ("/spec/suspend", json!([true, false])),
        ("/spec/strategy/type", json!(["Recreate", "x"])),
        ("/spec/updateStrategy/type", json!(["OnDelete", "x"])),
        ("/spec/podManagementPolicy", json!(["Parallel", "x"])),
        ("/spec/completionMode", json!(["Indexed", "x"])),
        ("/spec/selector", json!([{}, null, {"matchExpressions": [{"key": "", "operator": "x"}]}])),
        ("/spec/template/spec/nodeName", json!(["absent", "fake-node", null])),
        ("/spec/template/spec/restartPolicy", json!(["Always", "OnFailure", "x", null])),
        (
            "/spec/template/spec/containers",
            json!([[], [{"name": "", "image": "bad"}], [{"name": "a"}, {"name": "a", "image": "bad"}]]),
        ),
        (
            "/spec/template/spec/initContainers",
            json!([[{"name": "main", "image": "bad"}], [{"name": "main"}]]),
        ),
        ("/spec/template/spec/terminationGracePeriodSeconds", json!([-1, 0, i64::MAX])),
        ("/spec/template/metadata/labels/pod-template-hash", json!(["x", null])),
        ("/spec/template/metadata/labels/controller-revision-hash", json!(["x", null])),
        (
            "/spec/template/metadata/annotations/batch.kubernetes.io~1job-completion-index",
            json!(["-1", "9223372036854775807"]),
        ),
        (
            "/spec/template/metadata/finalizers",
            json!([["orphan"], ["foregroundDeletion"], ["example.com/hold"]]),
        ),
        ("/spec/selector/matchLabels/pod-template-hash", json!(["x", null])),
        (
            "/spec/selector/matchExpressions",
            json!([
                [{"key": "pod-template-hash", "operator": "DoesNotExist"}],
                [{"key": "controller-revision-hash", "operator": "DoesNotExist"}],
            ]),
        ),
        ("/status/completedIndexes", json!(["0-4294967295", "3-1,x,,"])),
        ("/status/observedGeneration", json!([i64::MAX, -1])),
        ("/metadata/annotations/deployment.kubernetes.io~1revision", json!(["4294967295", "x"])),
    ];
    fields.extend(
        ["/spec/replicas", "/spec/completions", "/spec/parallelism", "/spec/backoffLimit"]
            .map(|at| (at, small.clone())),
    );
    fields.extend(
        [
            "/spec/strategy/rollingUpdate/maxSurge",
            "/spec/strategy/rollingUpdate/maxUnavailable",
            "/spec/updateStrategy/rollingUpdate/maxSurge",
            "/spec/updateStrategy/rollingUpdate/maxUnavailable",
            "/spec/minAvailable",
            "/spec/maxUnavailable",
        ]
        .map(|at| (at, portions.clone())),
    );
    fields.extend(
        [
            "/spec/activeDeadlineSeconds",
            "/spec/minReadySeconds",
            "/spec/ordinals/start",
            "/spec/progressDeadlineSeconds",
            "/spec/revisionHistoryLimit",
            "/spec/updateStrategy/rollingUpdate/partition",
            "/status/availableReplicas",
            "/status/collisionCount",
            "/status/failed",
            "/status/replicas",
        ]
        .map(|at| (at, extreme.clone())),
    );
    fields
}

#[test]
fn random_odd_changes_all_come_to_rest() {
    let kinds = [
        ("apps/v1", "deployments"),
        ("apps/v1", "replicasets"),
        ("apps/v1", "statefulsets"),
        ("apps/v1", "daemonsets"),
        ("batch/v1", "jobs"),
        ("policy/v1", "poddisruptionbudgets"),
    ];
    let oddities = oddities();
    for seed in 0..SEEDS {
        let (fake, mut rng) = (start(), fastrand::Rng::with_seed(seed));
        fake.set_image("bad", Image::exiting(1));
        let (api_version, plural) = kinds[rng.usize(..kinds.len())];
        let at = |api_version, plural| Collection::namespaced(&fake.client(), api_version, "default", plural);
        at(api_version, plural).with("fieldValidation", "Ignore").create(web("web", json!({}))).ok();
        for _ in 0..40 {
            let (pointer, values) = &oddities[rng.usize(..oddities.len())];
            let value = rng.choice(values.as_array().unwrap()).unwrap().clone();
            let patch =
                pointer[1..].rsplit('/').fold(value, |inner, key| json!({key.replace("~1", "/"): inner}));
            let path = if pointer.starts_with("/status") { "web/status" } else { "web" };
            // Most fields belong to only some of the kinds.
            if at(api_version, plural)
                .with("fieldValidation", "Strict")
                .patch(path, MERGE, patch.clone())
                .code
                != 200
            {
                continue;
            }
            fake.advance(Duration::from_secs(rng.u64(..1000)));
            let count = at("v1", "pods").list().ok()["items"].as_array().unwrap().len();
            assert!(count < 50, "seed {seed}: {count} pods of {plural} after {patch}");
            // A workload with a broken selector does nothing, which would waste the remaining changes.
            if pointer.starts_with("/spec/selector") {
                let selector = json!({"matchLabels": {"app": "web"}});
                let mended = json!([{"op": "add", "path": "/spec/selector", "value": selector}]);
                at(api_version, plural).patch("web", JSON, mended).ok();
            }
        }
    }
}
