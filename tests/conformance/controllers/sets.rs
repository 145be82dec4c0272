//! StatefulSets and DaemonSets.

use kubernetes::{
    client::{V1DaemonSet, V1StatefulSet},
    utils::{rollout_restart, rollout_undo},
};

use super::*;

fn member(name: &str, version: Option<&str>) -> Value {
    let labels = json!({"version": version, "statefulset.kubernetes.io/pod-name": name});
    json!({
        "metadata": {"name": name, "labels": labels},
        "spec": {"hostname": name, "subdomain": "all"},
        "status": {"conditions": {"Ready": "True"}},
    })
}

#[test]
fn a_stateful_set_updates_down_to_its_partition_and_goes_back() {
    on_each_cluster(|cluster| {
        let strategy = json!({"type": "RollingUpdate", "rollingUpdate": {"partition": 1}});
        let more = json!({"replicas": 2, "serviceName": "all", "updateStrategy": strategy});
        cluster.create("statefulsets", "web", workload_spec(cluster.sleeping(), more));
        let done = json!({"replicas": 2, "availableReplicas": 2, "currentReplicas": 2, "updatedReplicas": 2});
        let first = cluster.expect_status("statefulsets", "web", done)["status"]["updateRevision"].take();

        cluster.change("statefulsets", "web", version("2"));
        cluster.expect_all("pods", json!([member("web-0", None), member("web-1", Some("2"))]));
        let halfway =
            json!({"readyReplicas": 2, "currentReplicas": 1, "updatedReplicas": 1, "currentRevision": first});
        cluster.expect_status("statefulsets", "web", halfway);

        rollout_undo(&cluster.resources::<V1StatefulSet>(), "web").call().unwrap();
        cluster.change("statefulsets", "web", json!({"replicas": 1}));
        cluster.expect_all(
            "controllerrevisions",
            json!([{"revision": 2}, {"revision": 3, "metadata": {"name": first}}]),
        );
        cluster.expect_all("pods", json!([member("web-0", None)]));
    });
}

#[test]
fn only_an_ordered_stateful_set_waits_for_a_pod() {
    on_each_cluster(|cluster| {
        for (name, policy) in [("ordered", "OrderedReady"), ("parallel", "Parallel")] {
            let more = json!({"replicas": 2, "podManagementPolicy": policy, "ordinals": {"start": 9}});
            cluster.create("statefulsets", name, workload_spec(cluster.unpullable(), more));
        }
        let waiting = |name| {
            let statuses = json!([{"state": {"waiting": {"reason": "ErrImageNeverPull"}}}]);
            json!({"metadata": {"name": name}, "status": {"containerStatuses": statuses}})
        };
        cluster.expect_all("pods", ["ordered-9", "parallel-10", "parallel-9"].map(waiting).into());
    });
}

#[test]
fn a_daemon_set_follows_its_template_and_its_node_selector() {
    on_each_cluster(|cluster| {
        cluster.create("daemonsets", "web", workload_spec(cluster.sleeping(), json!({})));
        let done = |generation, count| {
            let some = (count > 0).then_some(count);
            json!({
                "observedGeneration": generation, "desiredNumberScheduled": count,
                "currentNumberScheduled": count,
                "numberReady": count, "numberAvailable": some, "updatedNumberScheduled": some,
                "numberUnavailable": null, "numberMisscheduled": 0,
            })
        };
        cluster.expect_status("daemonsets", "web", done(1, 1));

        rollout_restart(&cluster.resources::<V1DaemonSet>(), "web").unwrap();
        let revisions = cluster.expect_all("controllerrevisions", json!([{"revision": 1}, {"revision": 2}]));
        let hash = &revisions[1]["metadata"]["labels"]["controller-revision-hash"];
        cluster.expect_all("pods", json!([{"metadata": {"labels": {"controller-revision-hash": hash}}}]));
        cluster.expect_status("daemonsets", "web", done(2, 1));

        cluster.change("daemonsets", "web", json!({"template": {"spec": {"nodeSelector": {"gpu": "yes"}}}}));
        cluster.expect_status("daemonsets", "web", done(3, 0));
        cluster.expect_all("pods", json!([]));
    });
}
