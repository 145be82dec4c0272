//! Scheduling, the kubelet and disruption budgets.

use kubernetes::client::V1Pod;

use super::*;

fn waiting(reason: &str) -> Value {
    let status = json!({"ready": false, "state": {"waiting": {"reason": reason}}});
    json!({"phase": "Pending", "containerStatuses": [status]})
}

fn running() -> Value {
    let conditions =
        json!({"PodScheduled": "True", "Initialized": "True", "ContainersReady": "True", "Ready": "True"});
    let status = json!({"ready": true, "restartCount": 0});
    json!({"phase": "Running", "conditions": conditions, "containerStatuses": [status]})
}

#[test]
fn a_pod_that_fits_nowhere_says_why() {
    on_each_cluster(|cluster| {
        let greedy = with(cluster.sleeping(), json!({"resources": {"requests": {"cpu": "9999"}}}));
        let selector = json!({"matchLabels": {"app": "web"}});
        let term = json!({"topologyKey": "kubernetes.io/hostname", "labelSelector": selector});
        let terms = json!({"requiredDuringSchedulingIgnoredDuringExecution": [term]});
        let claim = json!({"name": "data", "persistentVolumeClaim": {"claimName": "data"}});
        let first = json!({"name": "first", "labels": {"app": "web"}});
        cluster.at("pods").create(json!({"metadata": first, "spec": pod_spec(cluster.unpullable())})).ok();
        cluster.expect_status("pods", "first", json!({"conditions": {"PodScheduled": "True"}}));
        for (name, more, why) in [
            (
                "picky",
                json!({"nodeSelector": {"gpu": "yes"}}),
                "1 node(s) didn't match Pod's node affinity/selector.",
            ),
            ("greedy", json!({"containers": [greedy]}), "1 Insufficient cpu."),
            (
                "shy",
                json!({"affinity": {"podAntiAffinity": terms}}),
                "1 node(s) didn't match pod anti-affinity rules.",
            ),
            ("stateful", json!({"volumes": [claim]}), "persistentvolumeclaim \"data\" not found."),
        ] {
            cluster.create("pods", name, with(pod_spec(cluster.unpullable()), more));
            let status = json!({"phase": "Pending", "conditions": {"PodScheduled": "False Unschedulable"}});
            let message =
                cluster.expect_status("pods", name, status)["status"]["conditions"][0]["message"].take();
            assert!(
                message.as_str().unwrap().starts_with(&format!("0/1 nodes are available: {why}")),
                "{message}"
            );
        }
        cluster.at("pods").delete("first").ok();
        cluster.expect_status("pods", "shy", json!({"conditions": {"PodScheduled": "True"}}));
    });
}

#[test]
fn a_pod_waits_for_its_config_maps() {
    on_each_cluster(|cluster| {
        let by_variable = with(cluster.sleeping(), json!({"envFrom": [{"secretRef": {"name": "absent"}}]}));
        cluster.create("pods", "variable", pod_spec(by_variable));
        let by_volume = with(cluster.sleeping(), json!({"volumeMounts": [{"name": "v", "mountPath": "/v"}]}));
        let volumes = json!({"volumes": [{"name": "v", "configMap": {"name": "settings"}}]});
        cluster.create("pods", "volume", with(pod_spec(by_volume), volumes));
        cluster.expect_status("pods", "variable", waiting("CreateContainerConfigError"));
        cluster.expect_status("pods", "volume", waiting("ContainerCreating"));
        let refusal = cluster.at("pods").get("volume/log").refused(400, "BadRequest");
        assert_eq!(
            refusal["message"],
            r#"container "main" in pod "volume" is waiting to start: ContainerCreating"#
        );

        cluster.at("configmaps").create(json!({"metadata": {"name": "settings"}})).ok();
        cluster.expect_status("pods", "volume", running());
    });
}

#[test]
fn a_container_that_exits_is_restarted_or_ends_its_pod() {
    on_each_cluster(|cluster| {
        let init = with(cluster.exiting(4), json!({"name": "init"}));
        let never = json!({"restartPolicy": "Never", "initContainers": [init]});
        cluster.create("pods", "init", with(pod_spec(cluster.sleeping()), never));
        cluster.create("pods", "again", pod_spec(cluster.exiting(3)));

        let failed = json!({
            "phase": "Failed",
            "conditions": {"Initialized": "False ContainersNotInitialized", "Ready": "False PodFailed"},
            "initContainerStatuses": [{"state": {"terminated": {"exitCode": 4, "reason": "Error"}}}],
        });
        cluster.expect_status("pods", "init", with(waiting("PodInitializing"), failed));
        assert_eq!(cluster.resources::<V1Pod>().log("init").container("init").call().unwrap(), "bye\n");
        let statuses = json!([{"ready": false, "lastState": {"terminated": {"exitCode": 3}}}]);
        let conditions = json!({"Ready": "False ContainersNotReady"});
        let looping = json!({"phase": "Running", "conditions": conditions, "containerStatuses": statuses});
        cluster.expect_status("pods", "again", looping);
    });
}

#[test]
fn a_budget_counts_ready_pods_and_an_eviction_is_graceful() {
    on_each_cluster(|cluster| {
        let evict = |pod: &Value| {
            let options = json!({"gracePeriodSeconds": 1});
            let eviction = json!({
                "apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name(pod)},
                "deleteOptions": options,
            });
            cluster.at("pods").post(&format!("{}/eviction", name(pod)), eviction)
        };
        let budget = |healthy, desired, allowed, condition| {
            json!({
                "expectedPods": 2, "currentHealthy": healthy, "desiredHealthy": desired,
                "disruptionsAllowed": allowed, "conditions": {"DisruptionAllowed": condition},
            })
        };
        cluster.create("deployments", "web", workload_spec(cluster.sleeping(), json!({"replicas": 2})));
        let spec = json!({"selector": {"matchLabels": {"app": "web"}}, "minAvailable": "51%"});
        cluster.create("poddisruptionbudgets", "web", spec);
        cluster.expect_status("poddisruptionbudgets", "web", budget(2, 2, 0, "False InsufficientPods"));
        let pod = cluster.expect_all("pods", json!([{"status": running()}, {"status": running()}]))[0].take();
        evict(&pod).refused(429, "TooManyRequests");

        cluster.change("poddisruptionbudgets", "web", json!({"minAvailable": null, "maxUnavailable": 1}));
        cluster.expect_status("poddisruptionbudgets", "web", budget(2, 1, 1, "True SufficientPods"));
        let events = cluster.at("pods").with("fieldSelector", &format!("metadata.name={}", name(&pod)));
        let events =
            events.with("resourceVersion", pod["metadata"]["resourceVersion"].as_str().unwrap()).watch();
        evict(&pod).ok();
        let seen: Vec<_> =
            events.take_while(|event| event["type"] != "DELETED").map(|mut it| it["object"].take()).collect();
        for phase in ["Running", "Failed"] {
            let terminating =
                json!({"metadata": {"deletionGracePeriodSeconds": 1}, "status": {"phase": phase}});
            assert!(seen.iter().any(|pod| includes(pod, &terminating)), "{seen:?}");
        }
        let disrupted = json!({"status": {"conditions": {"DisruptionTarget": "True EvictionByEvictionAPI"}}});
        assert!(seen.iter().any(|pod| includes(pod, &disrupted)), "{seen:?}");
    });
}
