//! Most of these use a Node object without a kubelet. A pod there is gone at once if its grace period is zero.

use std::{collections::BTreeSet, time::Duration};

use cluster_tests::{Cluster, ControlPlane, Namespace, PATIENCE, busybox_pod, eventually, unique_name};
use kubernetes::{
    Value,
    client::*,
    dynamic::{ApiResource, Resources},
    json,
    utils::{Drain, DrainEvent, cordon, create_from_dict, drain, uncordon},
};

use crate::{assert_mentions, release_1_17, workload};

struct Node {
    client: ApiClient,
    namespace: Namespace,
    name: String,
}

impl Node {
    fn create(cluster: &Cluster) -> Self {
        let (client, name) = (cluster.client(), unique_name("node"));
        CoreV1Api::new(&client).create_node(json!({"metadata": {"name": name}})).call().unwrap();
        Self { client, namespace: Namespace::create_in(cluster), name }
    }

    fn pods(&self) -> Resources<V1Pod> {
        Resources::new(&self.client).in_namespace(self.namespace.name())
    }

    /// `controller` is a kind and a name. `extra` is merged into the pod.
    fn add_pod(&self, name: &str, controller: Option<(&str, &str)>, phase: &str, extra: Value) {
        let mut pod = busybox_pod(name, "true");
        pod["spec"]["nodeName"] = self.name.as_str().into();
        pod["metadata"]["labels"] = json!({"app": name});
        pod["metadata"]["ownerReferences"] = Vec::from_iter(controller.map(|(kind, name)| {
            json!({"apiVersion": "apps/v1", "kind": kind, "name": name, "uid": "1", "controller": true})
        }))
        .into();
        for (part, fields) in extra.as_object().unwrap() {
            pod[part].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        }
        self.pods().create(pod).call().unwrap();
        let status = json!({"phase": phase, "conditions": [{"type": "Ready", "status": "True"}]});
        self.pods().patch_status(name, json!({"status": status})).call().unwrap();
    }

    fn add_managed_pod(&self, name: &str, extra: Value) {
        self.add_pod(name, Some(("ReplicaSet", "web")), "Running", extra);
    }

    fn add_every_sort_of_pod(&self) {
        let daemon_set = workload("DaemonSet", "agent", None);
        create_from_dict(&self.client, daemon_set).namespace(self.namespace.name()).call().unwrap();
        let scratch = json!({"spec": {"volumes": [{"name": "scratch", "emptyDir": {}}]}});
        let mirror = json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": "1"}}});
        self.add_managed_pod("managed", json!({}));
        self.add_managed_pod("scratch", scratch.clone());
        self.add_pod("daemon", Some(("DaemonSet", "agent")), "Running", scratch.clone());
        self.add_pod("orphan", Some(("DaemonSet", "gone")), "Running", json!({}));
        self.add_pod("failed-daemon", Some(("DaemonSet", "agent")), "Failed", json!({}));
        self.add_pod("bare", None, "Running", json!({}));
        self.add_pod("finished", None, "Succeeded", scratch);
        self.add_pod("mirror", None, "Running", mirror);
    }

    /// Sets up a budget for the pod `app` by hand, as no controller runs.
    fn set_budget(&self, api_version: &str, name: &str, app: &str, allowed: u32) {
        let kind = ApiResource::new(api_version, "PodDisruptionBudget", "poddisruptionbudgets", true);
        let budgets = Resources::<Value>::of(&self.client, kind).in_namespace(self.namespace.name());
        let spec = json!({"minAvailable": 1, "selector": {"matchLabels": {"app": app}}});
        budgets.get_or_create(json!({"metadata": {"name": name}, "spec": spec})).unwrap();
        let status = json!({
            "observedGeneration": 1, "disruptionsAllowed": allowed,
            "currentHealthy": 1 + allowed, "desiredHealthy": 1, "expectedPods": 2,
        });
        budgets.patch_status(name, json!({"status": status})).call().unwrap();
    }

    fn pod_names(&self) -> Vec<String> {
        self.pods().list().call().unwrap().into_iter().map(|pod| pod.metadata().name().to_owned()).collect()
    }

    fn is_cordoned(&self) -> bool {
        self.namespace.kubectl(&["get", "node", &self.name]).contains("SchedulingDisabled")
    }

    fn drain(&self) -> Drain {
        drain(&self.client, &self.name).timeout(PATIENCE)
    }

    /// The pods that a message names.
    fn named_in(&self, message: &str) -> BTreeSet<String> {
        let prefix = format!("{}/", self.namespace.name());
        let words = message.split([' ', ',', ';', '\n', ']']);
        words.filter_map(|word| word.strip_prefix(&prefix)).map(str::to_owned).collect()
    }
}

#[test]
fn cordon_and_uncordon_show_in_kubectl() {
    let cluster = ControlPlane::shared();
    let node = Node::create(&cluster);
    cordon(&node.client, &node.name).call().unwrap();
    assert!(node.is_cordoned());
    uncordon(&node.client, &node.name).call().unwrap();
    assert!(!node.is_cordoned());
    assert!(drain(&node.client, "absent").call().unwrap_err().is_not_found());
}

#[test]
fn every_set_of_flags_does_what_it_does_in_kubectl() {
    let cluster = ControlPlane::shared();
    let (ours, theirs) = (Node::create(&cluster), Node::create(&cluster));
    ours.add_every_sort_of_pod();
    theirs.add_every_sort_of_pod();
    for bits in 0..8 {
        let [daemons, data, force] = [1, 2, 4].map(|bit| bits & bit != 0);
        let outcome = ours.drain().ignore_daemonsets(daemons).delete_emptydir_data(data).force(force).call();
        let flags = format!("--ignore-daemonsets={daemons} --delete-emptydir-data={data} --force={force}");
        let command: Vec<_> = ["drain", &theirs.name].into_iter().chain(flags.split(' ')).collect();
        match (outcome, cluster.try_kubectl(&command, b"")) {
            (Ok(evicted), Ok(_)) => assert_eq!(evicted.len(), 6),
            (Err(error), Err(expected)) => {
                assert_eq!(ours.named_in(&error.to_string()), theirs.named_in(&expected), "{flags}: {error}");
                assert_eq!(ours.pod_names().len(), 8);
            }
            outcomes => panic!("{flags}: {outcomes:?}"),
        }
        assert_eq!(ours.pod_names(), theirs.pod_names(), "{flags}");
        assert!(ours.is_cordoned() && theirs.is_cordoned());
    }
    assert_eq!(ours.pod_names(), ["daemon", "mirror"]);
}

fn waits_out_a_budget(cluster: &Cluster, policy: &str) {
    let node = Node::create(cluster);
    node.add_managed_pod("guarded", json!({}));
    node.add_managed_pod("loose", json!({}));
    node.set_budget(policy, "budget", "guarded", 0);
    let error = node.drain().dry_run("All").call().unwrap_err();
    assert_mentions(&error, &["guarded is not evicted", "budget"]);
    assert!(!node.is_cordoned());
    assert_eq!(node.pod_names(), ["guarded", "loose"]);

    let mut events = Vec::new();
    let outcome = node.drain().call_with_progress(|event| {
        events.push(event.to_string().replace(&format!("pod {}/", node.namespace.name()), ""));
        if matches!(event, DrainEvent::Gone(pod) if pod.metadata().name() == "loose") {
            node.set_budget(policy, "budget", "guarded", 1);
        }
    });
    assert_eq!(outcome.unwrap().len(), 2);
    let blocked = "guarded blocked: The disruption budget budget";
    assert!(events.iter().any(|it| it.starts_with(blocked)), "{events:?}");
    events.retain(|event| !event.contains("blocked"));
    assert_eq!(events, ["loose evicted", "loose gone", "guarded evicted", "guarded gone"]);
}

#[test]
fn a_budget_is_waited_out() {
    waits_out_a_budget(&ControlPlane::shared(), "policy/v1");
}

#[test]
fn a_budget_is_waited_out_before_policy_v1() {
    waits_out_a_budget(&release_1_17(), "policy/v1beta1");
}

#[test]
fn a_budget_that_asks_for_a_pause_holds_up_no_other_pod() {
    let cluster = ControlPlane::shared();
    let node = Node::create(&cluster);
    node.add_managed_pod("a", json!({"metadata": {"labels": {"app": "guarded"}}}));
    node.add_managed_pod("b", json!({"metadata": {"labels": {"app": "guarded"}}}));
    node.add_managed_pod("loose", json!({}));
    // Until a controller has seen it, the server answers 429 with `Retry-After: 10`.
    node.namespace.kubectl(&["create", "pdb", "budget", "--selector=app=guarded", "--min-available=1"]);
    let mut blocked = 0;
    let outcome = node.drain().call_with_progress(|event| match event {
        DrainEvent::Blocked(_, reason) => blocked += usize::from(reason.contains("still being processed")),
        DrainEvent::Gone(pod) if pod.metadata().name() == "loose" => {
            node.namespace.kubectl(&["delete", "pdb", "budget"]);
        }
        _ => {}
    });
    assert_eq!((outcome.unwrap().len(), blocked), (3, 2));
}

#[test]
fn a_daemon_set_of_another_group_is_an_ordinary_controller() {
    let cluster = ControlPlane::shared();
    let node = Node::create(&cluster);
    let owner = json!({
        "apiVersion": "apps.example.com/v1", "kind": "DaemonSet", "name": "agent", "uid": "1", "controller": true,
    });
    node.add_managed_pod("agent", json!({"metadata": {"ownerReferences": [owner]}}));
    assert_eq!(node.drain().call().unwrap().len(), 1);
}

#[test]
fn a_stop_evicts_no_more_and_names_what_is_left() {
    let (cluster, stopper) = (ControlPlane::shared(), kubernetes::watch::Stopper::new());
    let node = Node::create(&cluster);
    node.add_managed_pod("slow", json!({"spec": {"terminationGracePeriodSeconds": 3600}}));
    let error =
        node.drain().stop_with(&stopper).call_with_progress(|_| stopper.stop()).unwrap_err().to_string();
    assert!(error.contains("stopped: ") && error.ends_with("slow is still stopping"), "{error}");

    let untouched = Node::create(&cluster);
    assert!(untouched.drain().stop_with(&stopper).call().is_err() && !untouched.is_cordoned());
}

#[test]
fn a_timeout_names_what_is_left_and_the_options_get_past_it() {
    let cluster = ControlPlane::shared();
    let node = Node::create(&cluster);
    node.add_managed_pod("guarded", json!({}));
    node.add_managed_pod("slow", json!({"spec": {"terminationGracePeriodSeconds": 3600}}));
    node.add_managed_pod("held", json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    node.set_budget("policy/v1", "budget", "guarded", 0);
    // A slow machine may need several tries to get as far within the time.
    eventually("a drain that tries each pod", || {
        let error = node.drain().timeout(Duration::from_secs(2)).call().unwrap_err();
        assert!(error.is_timeout(), "{error}");
        let parts =
            ["stays cordoned", "disruption budget", "slow is still stopping", "held is still stopping"];
        parts.iter().all(|part| error.to_string().contains(part))
    });

    node.drain().pod_selector("app=slow").grace_period_seconds(0).call().unwrap();
    assert_eq!(node.pod_names(), ["guarded", "held"]);
    node.drain().disable_eviction(true).skip_wait_for_delete_timeout(Duration::from_secs(1)).call().unwrap();
    assert_eq!(node.pod_names(), ["held"]);
}

#[test]
fn a_pod_that_cannot_be_evicted_stops_no_other() {
    let cluster = ControlPlane::shared();
    let node = Node::create(&cluster);
    node.add_managed_pod("contested", json!({}));
    node.add_managed_pod("loose", json!({}));
    node.set_budget("policy/v1", "one", "contested", 1);
    node.set_budget("policy/v1", "two", "contested", 1);
    assert_mentions(&node.drain().call().unwrap_err(), &["contested cannot be evicted", "more than one"]);
    assert_eq!(node.pod_names(), ["contested"]);
}

#[test]
fn a_new_pod_of_the_same_name_is_left_alone() {
    let cluster = ControlPlane::shared();
    let node = Node::create(&cluster);
    node.add_managed_pod("a", json!({}));
    node.add_managed_pod("web-0", json!({}));
    let outcome = node.drain().call_with_progress(|event| {
        if matches!(event, DrainEvent::Evicted(pod) if pod.metadata().name() == "a") {
            node.pods().delete("web-0").call_optional().unwrap();
            node.add_managed_pod("web-0", json!({"spec": {"nodeName": "elsewhere"}}));
        }
    });
    assert_eq!(outcome.unwrap().len(), 2);
    assert_eq!(node.pod_names(), ["web-0"]);
}

#[test]
fn running_pods_leave_a_real_node_and_return() {
    let cluster = ControlPlane::builder().node().start();
    let (client, namespace) = (cluster.client(), Namespace::create_in(&cluster));
    let workloads = [workload("Deployment", "web", Some(1)), workload("DaemonSet", "agent", None)];
    create_from_dict(&client, workloads).namespace(namespace.name()).call().unwrap();
    let running = || {
        namespace.kubectl(&[
            "get",
            "pods",
            "--field-selector=status.phase=Running",
            "-o",
            "jsonpath={..labels.app}",
        ])
    };
    eventually("both pods to run", || running() == "agent web");

    let request = drain(&client, "localhost").ignore_daemonsets(true).grace_period_seconds(1);
    assert_eq!(request.timeout(PATIENCE).call().unwrap().len(), 1);
    assert_eq!(running(), "agent");
    uncordon(&client, "localhost").call().unwrap();
    eventually("the replacement to run", || running() == "agent web");
}
