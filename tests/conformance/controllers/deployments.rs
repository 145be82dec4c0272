//! Deployments and ReplicaSets.

use kubernetes::{
    client::V1Deployment,
    utils::{ProblemKind, rollout_history, rollout_pause, rollout_resume, rollout_status, rollout_undo},
};

use super::*;

const COMPLETE: &str = "True NewReplicaSetAvailable";

fn set(revision: &str, replicas: i64) -> Value {
    json!({
        "metadata": {"annotations": {"deployment.kubernetes.io/revision": revision}},
        "spec": {"replicas": replicas},
        "status": {"replicas": replicas},
    })
}

#[test]
fn a_deployment_rolls_out_pauses_and_goes_back() {
    on_each_cluster(|cluster| {
        let deployments = cluster.resources::<V1Deployment>();
        let more = json!({"replicas": 1, "revisionHistoryLimit": 1});
        cluster.create("deployments", "web", workload_spec(cluster.sleeping(), more));
        let conditions = json!({"Available": "True MinimumReplicasAvailable", "Progressing": COMPLETE});
        let done = json!({
            "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
            "unavailableReplicas": null, "conditions": conditions,
        });
        cluster.expect("deployments", "web", json!({"metadata": {"generation": 1}, "status": done}));

        rollout_pause(&deployments, "web").unwrap();
        cluster.change("deployments", "web", version("2"));
        let conditions = json!({"Progressing": "Unknown DeploymentPaused"});
        let paused = json!({"observedGeneration": 3, "updatedReplicas": null, "conditions": conditions});
        cluster.expect_status("deployments", "web", paused);
        cluster.expect_all("replicasets", json!([set("1", 1)]));

        rollout_resume(&deployments, "web").unwrap();
        cluster.expect_all("replicasets", json!([set("1", 0), set("2", 1)]));
        rollout_undo(&deployments, "web").call().unwrap();
        let sets = cluster.expect_all("replicasets", json!([set("2", 0), set("3", 1)]));
        assert_eq!(sets[1]["metadata"]["annotations"]["deployment.kubernetes.io/revision-history"], "1");

        cluster.change("deployments", "web", version("4"));
        cluster.expect_all("replicasets", json!([set("3", 0), set("4", 1)]));
        cluster.expect_status("deployments", "web", done);
        let history = rollout_history(&deployments, "web").unwrap();
        assert_eq!(
            history.iter().map(|it| (it.number, it.is_current)).collect::<Vec<_>>(),
            [(3, false), (4, true)]
        );

        cluster.at("deployments").delete_with("web", json!({"propagationPolicy": "Foreground"})).ok();
        cluster.expect_gone("deployments", "web");
        cluster.expect_all("pods", json!([]));
    });
}

#[test]
fn a_stuck_rollout_keeps_old_pods_scales_in_proportion_and_times_out() {
    on_each_cluster(|cluster| {
        let deployments = cluster.resources::<V1Deployment>();
        let strategy = json!({"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 1}});
        let more = json!({"replicas": 3, "strategy": strategy});
        cluster.create("deployments", "web", workload_spec(cluster.sleeping(), more));
        cluster.expect_status("deployments", "web", json!({"conditions": {"Progressing": COMPLETE}}));

        cluster.change("deployments", "web", json!({"template": template(cluster.unpullable())}));
        cluster.expect_all("replicasets", json!([set("1", 2), set("2", 2)]));
        let error = rollout_status(&deployments, "web").call().unwrap_err();
        assert!(error.diagnoses()[0].problems.iter().any(|it| it.kind == ProblemKind::Image), "{error}");

        for (replicas, old, new) in [(4, 2, 3), (2, 1, 2)] {
            cluster.change("deployments", "web", json!({"replicas": replicas}));
            cluster.expect_all("replicasets", json!([set("1", old), set("2", new)]));
        }
        cluster.change("deployments", "web", json!({"progressDeadlineSeconds": 2}));
        cluster.pass(seconds(2));
        let conditions = json!({"Progressing": "False ProgressDeadlineExceeded"});
        let stuck =
            json!({"replicas": 3, "updatedReplicas": 2, "unavailableReplicas": 2, "conditions": conditions});
        cluster.expect_status("deployments", "web", stuck);
    });
}

#[test]
fn recreate_takes_the_old_pods_away_first() {
    on_each_cluster(|cluster| {
        let more = json!({"strategy": {"type": "Recreate"}});
        cluster.create("deployments", "web", workload_spec(cluster.sleeping(), more));
        cluster.expect_status("deployments", "web", json!({"availableReplicas": 1}));
        let start = cluster.at("pods").list().ok()["metadata"]["resourceVersion"].take();
        let events = cluster.at("pods").with("resourceVersion", start.as_str().unwrap()).watch();

        cluster.change("deployments", "web", json!({"template": template(cluster.unpullable())}));
        let conditions = json!({"Available": "False MinimumReplicasUnavailable"});
        cluster.expect_status("deployments", "web", json!({"updatedReplicas": 1, "conditions": conditions}));
        let last_of_old = events.take_while(|event| event["type"] != "ADDED").last().unwrap();
        assert!(last_of_old["type"] == "DELETED" || last_of_old["object"]["status"]["phase"] == "Failed");
    });
}

#[test]
fn a_refused_pod_is_a_condition_until_it_is_admitted() {
    with_admission(|cluster| {
        let mut spec = workload_spec(cluster.unpullable(), json!({}));
        spec["template"]["spec"]["serviceAccountName"] = "web".into();
        cluster.create("deployments", "web", spec);
        let refused = json!({"replicas": null, "conditions": {"ReplicaFailure": "True FailedCreate"}});
        cluster.expect_status("deployments", "web", refused);

        cluster.at("serviceaccounts").create(json!({"metadata": {"name": "web"}})).ok();
        cluster.expect_status(
            "deployments",
            "web",
            json!({"replicas": 1, "conditions": {"ReplicaFailure": null}}),
        );
    });
}

#[test]
fn a_replica_set_adopts_releases_and_replaces_pods() {
    on_each_cluster(|cluster| {
        let stray = with(
            template(cluster.unpullable()),
            json!({"metadata": {"name": "a", "labels": {"app": "web"}}}),
        );
        cluster.at("pods").create(stray).ok();
        cluster.create("replicasets", "web", workload_spec(cluster.unpullable(), json!({})));
        let owners =
            json!([{"kind": "ReplicaSet", "name": "web", "controller": true, "blockOwnerDeletion": true}]);
        cluster.expect("pods", "a", json!({"metadata": {"ownerReferences": owners}}));

        cluster.at("pods").patch("a", MERGE, json!({"metadata": {"labels": null}})).ok();
        let replacement = json!({"metadata": {"generateName": "web-", "ownerReferences": owners}});
        cluster.expect_all("pods", json!([{"metadata": {"ownerReferences": null}}, replacement]));
        let status =
            json!({"replicas": 1, "fullyLabeledReplicas": 1, "readyReplicas": null, "observedGeneration": 1});
        cluster.expect_status("replicasets", "web", status);
    });
}
