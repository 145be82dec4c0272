//! `rollout_complete`, on real rollouts and against kubectl's verdict on made-up ones.

use kubernetes::{Result, serde_json::from_value};

use super::*;

fn workload(kind: &str, name: &str, mut spec: Value) -> Value {
    let mut pod = busybox_pod(name, "sleep 1000")["spec"].take();
    pod["restartPolicy"] = "Always".into();
    spec["selector"] = json!({"matchLabels": {"app": name}});
    spec["template"] = json!({"metadata": {"labels": {"app": name}}, "spec": pod});
    json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

#[test]
fn each_kind_is_awaited_through_an_update() -> Result<()> {
    let namespace = Namespace::create();
    let (apps, ns) = (AppsV1Api::new(&client()), namespace.name());
    apps.create_namespaced_deployment(ns, workload("Deployment", "web", json!({}))).call()?;
    apps.create_namespaced_stateful_set(ns, workload("StatefulSet", "db", json!({}))).call()?;
    apps.create_namespaced_daemon_set(ns, workload("DaemonSet", "agent", json!({}))).call()?;
    for generation in [1, 2] {
        let web = apps.read_namespaced_deployment("web", ns).wait_until(PATIENCE, utils::rollout_complete)?;
        let db = apps.read_namespaced_stateful_set("db", ns).wait_until(PATIENCE, utils::rollout_complete)?;
        let agent =
            apps.read_namespaced_daemon_set("agent", ns).wait_until(PATIENCE, utils::rollout_complete)?;
        let observed = [
            web.status().observed_generation,
            db.status().observed_generation,
            agent.status().observed_generation,
        ];
        let ready = [web.status().ready_replicas, db.status().ready_replicas, agent.status().number_ready];
        assert_eq!((observed, ready), ([Some(generation); 3], [Some(1); 3]));
        if generation == 1 {
            namespace.kubectl(&["rollout", "restart", "deployment/web", "statefulset/db", "daemonset/agent"]);
        }
    }
    Ok(())
}

/// A kind, its spec, the status of a finished rollout, and changes to that status.
fn cases() -> Vec<(&'static str, Value, Value, Value)> {
    let deployment = json!({"replicas": 2, "updatedReplicas": 2, "readyReplicas": 2, "availableReplicas": 2});
    let set = json!({"replicas": 2, "updatedReplicas": 2, "readyReplicas": 2, "currentRevision": "a", "updateRevision": "a"});
    let daemons = json!({"desiredNumberScheduled": 2, "updatedNumberScheduled": 2, "numberAvailable": 2});
    let stuck = json!([{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}]);
    let set_changes = json!([{"readyReplicas": 1}, {"updatedReplicas": 1}, {"updatedReplicas": 0}, {"updateRevision": "b"}]);
    let set_with = |strategy| json!({"replicas": 2, "updateStrategy": strategy});
    vec![
        (
            "Deployment",
            json!({"replicas": 2}),
            deployment,
            json!([
                {"updatedReplicas": 1}, {"replicas": 3}, {"availableReplicas": 1},
                {"conditions": stuck}, {"conditions": stuck, "observedGeneration": 0},
            ]),
        ),
        ("Deployment", json!({"replicas": 0}), json!({}), json!([{"replicas": 1}])),
        ("StatefulSet", set_with(json!({})), set.clone(), set_changes.clone()),
        (
            "StatefulSet",
            set_with(json!({"rollingUpdate": {"partition": 1}})),
            set.clone(),
            set_changes.clone(),
        ),
        ("StatefulSet", set_with(json!({"type": "RollingUpdate"})), set.clone(), set_changes),
        ("StatefulSet", set_with(json!({"type": "OnDelete"})), set, json!([])),
        (
            "DaemonSet",
            json!({}),
            daemons.clone(),
            json!([{"updatedNumberScheduled": 1}, {"numberAvailable": 1}]),
        ),
        ("DaemonSet", json!({"updateStrategy": {"type": "OnDelete"}}), daemons, json!([])),
    ]
}

#[test]
fn the_verdict_is_kubectls() -> Result<()> {
    // No controller runs here to correct a status.
    let plane = ControlPlane::start();
    let apps = CustomObjectsApi::new(&plane.client());
    for (index, (kind, spec, finished, changes)) in cases().into_iter().enumerate() {
        let (name, plural) = (format!("case-{index}"), format!("{}s", kind.to_lowercase()));
        apps.create_namespaced_custom_object("apps", "v1", "default", &plural, workload(kind, &name, spec))
            .call()?;
        for change in [json!({}), json!({"observedGeneration": 0})].iter().chain(changes.as_array().unwrap())
        {
            let mut status = finished.clone();
            status["observedGeneration"] = 1.into();
            status.as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
            let patch = json!([{"op": "add", "path": "/status", "value": status}]);
            let object = apps
                .patch_namespaced_custom_object_status("apps", "v1", "default", &plural, &name, patch)
                .call()?;
            let ours = match kind {
                "Deployment" => utils::rollout_complete(&from_value::<V1Deployment>(object)?),
                "StatefulSet" => utils::rollout_complete(&from_value::<V1StatefulSet>(object)?),
                _ => utils::rollout_complete(&from_value::<V1DaemonSet>(object)?),
            };
            let said = plane.try_kubectl(&["rollout", "status", "--watch=false", &plural, &name], b"");
            let theirs = said.as_ref().map(|text| !text.to_lowercase().starts_with("waiting"));
            assert_eq!(ours.ok(), theirs.ok(), "{kind} {name} with {change}: {said:?}");
        }
    }
    Ok(())
}
