//! From workloads to pods, and the logs of many pods.

use std::{collections::BTreeMap, thread};

use cluster_tests::{Namespace, busybox_pod, client, cluster, eventually};
use kubernetes::{
    Error, Result, Value,
    client::*,
    json,
    utils::{PodLogLines, Pods},
};

use crate::{IDLE, assert_says};

fn web_pod(name: &str, script: &str) -> Value {
    let mut pod = busybox_pod(name, script);
    pod["metadata"]["labels"] = json!({"app": "web"});
    pod
}

fn web_pods(client: &ApiClient, namespace: &Namespace) -> Pods {
    Pods::selected(client, "app=web".parse().unwrap(), namespace.name())
}

/// The next lines, by `pod/container`.
fn take(lines: &mut PodLogLines, count: usize) -> Value {
    let mut texts = BTreeMap::<_, Vec<_>>::new();
    for line in lines.take(count).map(Result::unwrap) {
        texts.entry(format!("{}/{}", line.pod, line.container)).or_default().push(line.text());
    }
    json!(texts)
}

#[test]
fn the_pod_that_is_picked_is_kubectl_s() {
    let namespace = Namespace::create();
    let mut unready = web_pod("a-unready", &format!("echo a-unready; {IDLE}"));
    unready["spec"]["readinessGates"] = json!([{"conditionType": "example.com/never"}]);
    namespace.start_pod(unready);
    namespace.start_pod(web_pod("b-finished", "echo b-finished"));
    namespace.kubectl(&["create", "service", "clusterip", "web", "--tcp=80"]);
    let pods = Pods::find(&client(), "svc/web", namespace.name()).unwrap();
    let assert_picks = |name: &str| {
        let picked =
            [pods.pick_for_logs(), pods.pick_for_exec()].map(|pod| pod.unwrap().metadata().name().to_owned());
        let theirs = [&["logs", "svc/web"][..], &["exec", "svc/web", "--", "sh", "-c", "echo $HOSTNAME"]];
        assert_eq!(picked, theirs.map(|arguments| namespace.kubectl(arguments).trim().to_owned()));
        assert_eq!(picked[1], name);
    };
    namespace.kubectl(&[
        "wait",
        "--for=jsonpath={.status.phase}=Succeeded",
        "--timeout=180s",
        "pod/b-finished",
    ]);
    assert_picks("a-unready");
    for name in ["d-ready-first", "c-ready-later"] {
        namespace.start_pod(web_pod(name, &format!("echo {name}; {IDLE}")));
        namespace.kubectl(&["wait", "--for=condition=Ready", "--timeout=180s", "pod", name]);
        assert_picks("d-ready-first");
        // Times are kept in whole seconds.
        thread::sleep(std::time::Duration::from_secs(1));
    }
    assert_eq!(pods.list().call().unwrap().items().len(), 4);
}

#[test]
fn a_model_leads_to_its_pods_and_one_without_a_selector_to_none() {
    let (namespace, client) = (Namespace::create(), client());
    let template = json!({"spec": busybox_pod("", "true")["spec"]});
    let job = json!({"metadata": {"name": "once"}, "spec": {"template": template}});
    let job = BatchV1Api::new(&client).create_namespaced_job(namespace.name(), job).call().unwrap();
    namespace.run_pod("other", "true");
    let pods = Pods::of(&client, &job).unwrap();
    eventually("the Job's pod", || pods.pick_for_logs().is_ok());
    let listed = pods.list().call().unwrap();
    assert!(matches!(listed.items(), [pod] if pod.metadata().name().starts_with("once-")));
    assert_eq!(Pods::of(&client, &listed.items()[0]).unwrap().list().call().unwrap().items().len(), 1);

    namespace.kubectl(&["create", "service", "externalname", "far", "--external-name=example.com"]);
    namespace.kubectl(&["patch", "service", "far", "-p", r#"{"spec": {"selector": null}}"#]);
    assert_says(Pods::find(&client, "svc/far", namespace.name()).unwrap_err(), "has no selector");
    assert_says(web_pods(&client, &namespace).pick_for_exec().unwrap_err(), "matches app=web");
}

#[test]
fn a_watch_has_every_line_of_pods_that_come_restart_and_go() {
    let (namespace, (relay, client)) = (Namespace::create(), cluster().relayed_client());
    namespace.start_pod(web_pod("old", &format!("seq 5; {IDLE}")));
    namespace.run_pod("unselected", "echo never");
    eventually("the old lines", || namespace.kubectl(&["logs", "old"]).contains('5'));
    let mut lines = web_pods(&client, &namespace).logs().tail_lines(2).watch();
    assert_eq!(take(&mut lines, 2), json!({"old/main": ["4", "5"]}));

    // The first two runs fail at once, and the third stays.
    let script = format!(
        "echo >>/state/runs; n=$(wc -l </state/runs); printf '%s\n' ${{n}}a ${{n}}b ${{n}}c; [ $n = 3 ] && {IDLE}"
    );
    let mut pod = web_pod("new", &script);
    let setup = json!({"name": "setup", "image": cluster_tests::IMAGE, "command": ["echo", "set up"]});
    pod["spec"]["initContainers"] = json!([setup]);
    pod["spec"]["restartPolicy"] = "Always".into();
    pod["spec"]["volumes"] = json!([{"name": "state", "emptyDir": {}}]);
    pod["spec"]["containers"][0]["volumeMounts"] = json!([{"name": "state", "mountPath": "/state"}]);
    namespace.start_pod(pod);
    let runs = ["1a", "1b", "1c", "2a", "2b", "2c", "3a", "3b", "3c"];
    assert_eq!(take(&mut lines, 10), json!({"new/setup": ["set up"], "new/main": runs}));

    relay.cut();
    namespace.kubectl(&["exec", "new", "--", "sh", "-c", "echo after the cut >/proc/1/fd/1"]);
    assert_eq!(take(&mut lines, 1), json!({"new/main": ["after the cut"]}));

    namespace.kubectl(&["delete", "pod", "old"]);
    namespace.start_pod(web_pod("old", "echo same name; printf last"));
    assert_eq!(take(&mut lines, 2), json!({"old/main": ["same name", "last"]}));

    let stopper = lines.stopper();
    thread::spawn(move || stopper.stop());
    assert!(lines.next().is_none());
    drop(client);
    drop(lines);
    eventually("the connections to close", || relay.open_connections() == 0);
}

#[test]
fn logs_past_the_bound_wait_their_turn_and_lose_nothing() {
    let namespace = Namespace::create();
    for name in ["a", "b", "c"] {
        namespace.start_pod(web_pod(name, "echo first; until [ -e /tmp/go ]; do sleep 0.1; done; echo last"));
    }
    let mut lines = web_pods(&client(), &namespace).logs().max_streams(2).follow();
    let (errors, early): (Vec<_>, Vec<_>) = lines.by_ref().take(3).partition(Result::is_err);
    assert!(matches!(&errors[..], [Err(Error::Limit(_))]), "{errors:?}");
    let mut early: Vec<_> = early.iter().flatten().map(ToString::to_string).collect();
    early.sort();
    assert_eq!(early, ["[pod/a/main] first", "[pod/b/main] first"]);

    for name in ["c", "b", "a"] {
        // The container may end before the command is seen to.
        cluster().try_kubectl(&["-n", namespace.name(), "exec", name, "--", "touch", "/tmp/go"], b"").ok();
    }
    let rest = json!({"a/main": ["last"], "b/main": ["last"], "c/main": ["first", "last"]});
    assert_eq!(take(&mut lines, usize::MAX), rest);
}
