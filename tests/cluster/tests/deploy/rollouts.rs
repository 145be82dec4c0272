use cluster_tests::PATIENCE;
use kubernetes::{client::V1Deployment, utils::*};

use crate::*;

fn release(kind: &str, number: u32) -> Value {
    let mut workload =
        with_container(healthy(kind, "web"), "env", json!([{"name": format!("R{number}"), "value": "1"}]));
    workload["metadata"]["annotations"] = json!({"kubernetes.io/change-cause": format!("release {number}")});
    // No pod can start, which history and undo do not need.
    with_pod(workload, "nodeSelector", json!({"no": "such"}))
}

fn await_revision(workloads: &Resources<Value>, number: i64) -> Vec<Revision> {
    cluster_tests::eventually_some("the revision", || {
        Some(rollout_history(workloads, "web").unwrap())
            .filter(|all| all.last().is_some_and(|it| it.number == number && it.is_current))
    })
}

#[test]
fn history_and_undo_leave_what_kubectl_leaves() {
    for kind in ["Deployment", "StatefulSet", "DaemonSet"] {
        let namespaces = [Namespace::create(), Namespace::create()];
        let [ours, theirs] = namespaces.each_ref().map(|namespace| handle(namespace, kind));
        for number in 1..=3 {
            for (namespace, workloads) in namespaces.iter().zip([&ours, &theirs]) {
                apply(namespace, &[release(kind, number)]).call().unwrap();
                await_revision(workloads, number.into());
            }
            if number == 1 {
                assert_mentions(&rollout_undo(&ours, "web").call().unwrap_err(), &["no earlier revision"]);
            }
        }
        assert_mentions(&rollout_undo(&ours, "web").to_revision(9).call().unwrap_err(), &["no revision 9"]);
        assert!(!rollout_undo(&ours, "web").to_revision(3).call().unwrap().1);
        assert!(rollout_undo(&ours, "web").dry_run("All").call().unwrap().1);

        for (to, next) in [(0, 4), (1, 5)] {
            assert!(rollout_undo(&ours, "web").to_revision(to).call().unwrap().1);
            namespaces[1].kubectl(&[
                "rollout",
                "undo",
                &format!("{kind}/web"),
                &format!("--to-revision={to}"),
            ]);
            assert_eq!(await_revision(&ours, next), await_revision(&theirs, next));
            let [ours, theirs] = [&ours, &theirs].map(|workloads| workloads.read("web").call().unwrap());
            assert_eq!(ours["spec"], theirs["spec"]);
            let cause = "/metadata/annotations/kubernetes.io~1change-cause";
            assert_eq!(ours.pointer(cause), theirs.pointer(cause));
        }
        let history = rollout_history(&ours, "web").unwrap();
        assert_eq!(history[2].template.spec().containers()[0].env()[0].name(), "R1");
        let rows = history.iter().map(|it| format!("{:<10}{}\n", it.number, it.change_cause));
        assert_mentions(
            &namespaces[0].kubectl(&["rollout", "history", &format!("{kind}/web")]),
            &[&rows.collect::<String>()],
        );

        // After kubectl's undo the same apply conflicts, and with force it would keep the old variable.
        let next = apply(&namespaces[0], &[release(kind, 6)]);
        let foreseen = next.diff().call().unwrap().objects()[0].after["spec"].clone();
        let applied = next.call().unwrap().remove(0);
        assert_eq!(
            applied["spec"]["template"]["spec"]["containers"][0]["env"],
            json!([{"name": "R6", "value": "1"}])
        );
        assert_eq!(applied["spec"], foreseen);
    }
}

#[test]
fn a_paused_deployment_rolls_out_nothing_until_it_is_resumed() {
    let namespace = Namespace::create();
    let deployments = Resources::<V1Deployment>::new(&client()).in_namespace(namespace.name());
    let job = |script| apply(&namespace, &[workload("Deployment", "web", script)]);
    job("sleep 3600").wait(PATIENCE).call().unwrap();
    assert_mentions(&rollout_resume(&deployments, "web").unwrap_err(), &["not paused"]);
    assert_eq!(rollout_pause(&deployments, "web").unwrap().spec().paused(), Some(true));
    assert_mentions(&rollout_pause(&deployments, "web").unwrap_err(), &["already paused"]);
    job("sleep 3600").wait(PATIENCE).call().unwrap();
    job("sleep 7200").call().unwrap();
    assert_mentions(&rollout_undo(&deployments, "web").call().unwrap_err(), &["paused"]);
    assert_eq!(rollout_history(&deployments, "web").unwrap().len(), 1);

    rollout_resume(&deployments, "web").unwrap();
    let mut last = String::new();
    rollout_status(&deployments, "web")
        .timeout(PATIENCE)
        .call_with_progress(|line| last = format!("{line}\n"))
        .unwrap();
    assert_eq!(last, namespace.kubectl(&["rollout", "status", "deploy/web"]));
    assert_eq!(rollout_history(&deployments, "web").unwrap().len(), 2);

    assert_mentions(&rollout_pause(&handle(&namespace, "sts"), "web").unwrap_err(), &["only a Deployment"]);
    assert_mentions(
        &rollout_history(&handle(&namespace, "sa"), "default").unwrap_err(),
        &["has no rollouts"],
    );
}

#[test]
fn a_diff_s_rollbacks_touch_only_what_the_apply_rolled() {
    let namespace = Namespace::create();
    let deployments = handle(&namespace, "deploy");
    for number in 1..=2 {
        apply(&namespace, &[release("Deployment", number)]).call().unwrap();
        await_revision(&deployments, number.into());
    }
    let mut scaled = release("Deployment", 2);
    scaled["spec"]["replicas"] = 2.into();
    let rollbacks =
        |objects: &[Value]| apply(&namespace, objects).diff().call().unwrap().rollbacks().unwrap();
    assert!(rollbacks(&[scaled, release("DaemonSet", 1)]).is_empty());
    // The apply never happens.
    assert!(!rollbacks(&[release("Deployment", 3)]).remove(0).call().unwrap().1);
}
