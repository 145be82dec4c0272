//! The operator, through all that can befall one.

use std::{
    fs,
    process::{Child, Command},
    thread,
    time::Duration,
};

use cluster_tests::{Cluster, ControlPlane, Namespace, PATIENCE, cluster, eventually};
use kubernetes::{
    Value,
    client::*,
    dynamic::{ApiResource, Resources},
    json, utils,
};
use tempfile::NamedTempFile;

use crate::run::example;

/// Killed when dropped.
struct Operator {
    process: Child,
    log: NamedTempFile,
}

impl Operator {
    fn start(cluster: &Cluster, pod_name: Option<&str>) -> Self {
        let (mut command, log) = (example("operator"), NamedTempFile::new().unwrap());
        command.env("KUBECONFIG", cluster.kubeconfig()).env("RUST_LOG", "kubernetes=debug");
        command.envs(pod_name.map(|name| ("POD_NAME", name))).stderr(log.reopen().unwrap());
        Self { process: command.spawn().unwrap(), log }
    }

    fn logged(&self, text: &str) -> usize {
        fs::read_to_string(&self.log).unwrap().matches(text).count()
    }

    fn runs(&self) -> usize {
        self.logged("] Website ")
    }

    fn terminate(mut self) {
        assert!(Command::new("kill").arg(self.process.id().to_string()).status().unwrap().success());
        eventually("the operator to exit", || self.process.try_wait().unwrap().is_some());
        assert!(self.process.wait().unwrap().success());
    }
}

impl Drop for Operator {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
        if thread::panicking() {
            eprintln!("{}", fs::read_to_string(&self.log).unwrap());
        }
    }
}

struct Sites {
    sites: Resources<Value>,
    pages: Resources<V1ConfigMap>,
    namespace: Namespace,
}

impl Sites {
    fn new(cluster: &Cluster) -> Self {
        let (client, namespace) = (cluster.client(), Namespace::create_in(cluster));
        let kind = ApiResource::new("example.com/v1", "Website", "websites", true);
        let sites = Resources::of(&client, kind).in_namespace(namespace.name());
        eventually("the definition", || sites.list().call().is_ok());
        Self { sites, pages: Resources::new(&client).in_namespace(namespace.name()), namespace }
    }

    fn put(&self, name: &str, html: &str) {
        let site = json!({"metadata": {"name": name}, "spec": {"html": html, "replicas": 1}});
        // A server that has just started knows no custom kind for a moment.
        eventually("the write", || self.sites.create_or_update(&site).is_ok());
    }

    fn await_page(&self, name: &str, html: &str) {
        self.pages.read(name).wait_until(PATIENCE, |page| page.data()["index.html"] == html).unwrap();
    }

    /// The one condition, once it has that status for the current generation.
    fn await_ready(&self, name: &str, status: &str) -> Value {
        let site = self.sites.read(name).wait_until(PATIENCE, utils::condition_is("Ready", status)).unwrap();
        let [ready] = site["status"]["conditions"].as_array().unwrap().as_slice() else { panic!("{site}") };
        assert_eq!(ready["observedGeneration"], site["metadata"]["generation"]);
        ready.clone()
    }

    fn owned(&self, field: &str) -> String {
        let template = format!("jsonpath={{.items[*].metadata.{field}}}");
        self.namespace.kubectl(&[
            "get",
            "configmaps,services,deployments",
            "-lexample.com/website",
            "-o",
            &template,
        ])
    }
}

#[test]
fn operator() {
    assert!(include_str!("../../../../examples/operator.rs").lines().count() <= 120);
    let operator = Operator::start(cluster(), None);
    let place = Sites::new(cluster());
    let kubectl = |line: &str| place.namespace.kubectl(&Vec::from_iter(line.split(' ')));

    // It converges, though another Website can never be served: no Service has such a name.
    place.put("0.invalid", "never");
    place.put("shop", "open");
    let ready = place.await_ready("shop", "True");
    eventually("the page", || kubectl("exec deployment/shop -- cat /www/index.html") == "open");
    assert_eq!(place.await_ready("0.invalid", "False")["reason"], "NotApplied");
    eventually("a series", || {
        kubectl("get events --field-selector reason=Failed -o yaml").contains("series:")
    });
    kubectl("delete website 0.invalid");
    eventually("its page to go", || place.owned("name") == "shop shop shop");
    assert_eq!(place.owned("ownerReferences[0].kind"), "Website Website Website");

    // It comes to rest.
    eventually("three seconds without a run", || {
        let before = (operator.runs(), place.owned("resourceVersion"));
        thread::sleep(Duration::from_secs(3));
        before.0 > 0 && before == (operator.runs(), place.owned("resourceVersion"))
    });

    // A new generation moves no transition time.
    place.put("shop", "sale");
    place.await_page("shop", "sale");
    assert_eq!(place.await_ready("shop", "True")["lastTransitionTime"], ready["lastTransitionTime"]);

    // It mends.
    kubectl(r#"patch configmap shop -p {"data":{"index.html":"defaced"}}"#);
    place.await_page("shop", "sale");
    for kind in ["configmap", "service", "deployment"] {
        kubectl(&format!("delete {kind} shop --wait=false"));
        eventually(kind, || place.owned("name") == "shop shop shop");
    }

    // It catches up after being killed, and finalizes.
    drop(operator);
    place.put("blog", "news");
    place.sites.delete("shop").call().unwrap();
    assert_eq!(
        place.sites.read("shop").call().unwrap()["metadata"]["finalizers"],
        json!(["example.com/website"])
    );
    let operator = Operator::start(cluster(), None);
    place.sites.read("shop").wait_deleted(PATIENCE).unwrap();
    eventually("only the blog's objects", || place.owned("name") == "blog blog blog");
    let events = kubectl("events --for website/shop");
    assert!(events.contains("Available") && events.contains("Retired"), "{events}");
    kubectl("delete website blog");
    operator.terminate();
}

#[test]
fn it_catches_up_after_a_restart_of_the_server() {
    let plane = ControlPlane::start();
    let operator = Operator::start(&plane, None);
    let place = Sites::new(&plane);
    place.put("shop", "open");
    place.await_ready("shop", "False");

    plane.restart_api_server();
    place.put("shop", "sale");
    place.await_page("shop", "sale");
    place.namespace.kubectl(&["delete", "service", "shop"]);
    eventually("the Service", || place.owned("name") == "shop shop shop");
    operator.terminate();
}

#[test]
fn it_catches_up_after_a_leader_resigns_and_after_one_is_killed() {
    let plane = ControlPlane::start();
    let candidate = |name| {
        let operator = Operator::start(&plane, Some(name));
        eventually("a look at the Lease", || operator.logged("/leases/website-operator") > 0);
        operator
    };
    let first = candidate("first");
    let place = Sites::new(&plane);
    place.put("shop", "first");
    place.await_page("shop", "first");
    let second = candidate("second");
    place.put("shop", "still first");
    place.await_page("shop", "still first");
    assert_eq!(second.runs(), 0);

    first.terminate();
    place.put("shop", "second");
    place.await_page("shop", "second");

    let third = candidate("third");
    drop(second);
    place.put("shop", "third");
    place.await_page("shop", "third");
    third.terminate();
}
