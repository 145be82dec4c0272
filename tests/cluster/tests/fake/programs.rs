//! kubectl, the Python client and the quickstart.

use std::{fs, path::Path, process::Command, time::Duration};

use cluster_tests::{cluster, path_from_env};
use kubernetes::{
    Value, json, serde_json,
    testing::{FakeCluster, Image, Reaction},
};
use tempfile::TempDir;

/// Standard output, or else standard error.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() && stderr.is_empty() { Ok(stdout) } else { Err(stderr) }
}

/// A fake with the pod `web`, and a home and working folder for programs.
struct Bench {
    fake: FakeCluster,
    home: TempDir,
}

impl Bench {
    fn new() -> Self {
        let fake = FakeCluster::start().unwrap();
        let spec = json!({"nodeName": "n", "containers": [{"name": "a"}]});
        fake.add(json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec}))
            .unwrap();
        fake.react("get", "pods/log", |_| Reaction::log("started\n"));
        fake.react("create", "pods/exec", |action| Reaction::exec(action.command().join(" ") + "\n", "", 0));
        Self { fake, home: TempDir::new().unwrap() }
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.home.path()).env("KUBECONFIG", self.fake.kubeconfig().unwrap());
        command.current_dir(&self.home);
        command
    }

    fn try_kubectl(&self, line: &str) -> Result<String, String> {
        run(self.command(&path_from_env("K8S_BIN").join("kubectl")).args(line.split(' ')))
    }

    #[track_caller]
    fn kubectl(&self, line: &str) -> String {
        self.try_kubectl(line).unwrap()
    }

    fn write_deployment(&self, containers: Value) {
        let spec = json!({"selector": {"matchLabels": {"a": "b"}}, "template": {"spec": {"containers": containers}}});
        let object =
            json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "app"}, "spec": spec});
        fs::write(self.home.path().join("app.json"), object.to_string()).unwrap();
    }
}

#[test]
fn kubectl_needs_no_flags() {
    let bench = Bench::new();
    let images = || bench.kubectl("get deploy app -o jsonpath={..image}");
    bench.write_deployment(json!([{"name": "a", "imag": "a"}]));
    assert!(bench.try_kubectl("create -f app.json").unwrap_err().contains("unknown field"));

    bench.write_deployment(json!([{"name": "a", "image": "a"}, {"name": "b", "image": "b"}]));
    assert_eq!(bench.kubectl("create -f app.json --save-config"), "deployment.apps/app created\n");
    assert_eq!(bench.kubectl("apply -f app.json"), "deployment.apps/app unchanged\n");
    assert!(bench.kubectl("get deploy").starts_with("NAME   READY   UP-TO-DATE   AVAILABLE   AGE\napp "));
    assert_eq!(bench.kubectl("get all -o name"), "pod/web\ndeployment.apps/app\n");
    bench.kubectl(
        r#"patch deploy app -p {"spec":{"template":{"spec":{"containers":[{"name":"c","image":"c"}]}}}}"#,
    );
    assert_eq!(images(), "c a b");

    bench.write_deployment(json!([{"name": "b", "image": "new"}]));
    assert_eq!(bench.kubectl("apply -f app.json"), "deployment.apps/app configured\n");
    assert_eq!(images(), "c new");
    bench.kubectl("scale deploy app --replicas=3");
    assert_eq!(bench.kubectl("get deploy app -o jsonpath={.spec.replicas}"), "3");
    bench.kubectl("delete -f app.json");
    assert!(bench.try_kubectl("get deploy app").unwrap_err().contains("NotFound"));
    bench.kubectl("apply --server-side -f app.json");
    assert_eq!(images(), "new");

    assert_eq!(bench.kubectl("logs web"), "started\n");
    assert_eq!(bench.kubectl("exec web -- echo hi"), "echo hi\n");
    bench.fake.add(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n"}})).unwrap();
    assert!(bench.try_kubectl("drain n --force").unwrap_err().starts_with("Warning: deleting Pods"));
    assert_eq!(bench.kubectl("get pods -o name"), "");
    bench.kubectl("create namespace team");
    bench.kubectl("delete namespace team");
}

#[test]
fn kubectl_rolls_out_undoes_and_drains() {
    let fake = FakeCluster::builder().admission(true).controllers(true).start().unwrap();
    let bench = Bench { fake, home: TempDir::new().unwrap() };
    bench.fake.set_image("web:2", Image::crashing("no database\n"));
    bench.kubectl("create deployment web --image=web:1 --replicas=2");
    assert!(
        bench.kubectl("rollout status deploy/web").ends_with("deployment \"web\" successfully rolled out\n")
    );

    bench.kubectl("set image deploy/web web=web:2");
    bench.fake.advance(Duration::from_secs(600));
    assert!(
        bench
            .try_kubectl("rollout status deploy/web")
            .unwrap_err()
            .contains("exceeded its progress deadline")
    );
    assert_eq!(bench.kubectl("logs -l app=web"), "no database\n");
    assert_eq!(bench.kubectl("rollout undo deploy/web"), "deployment.apps/web rolled back\n");
    bench.kubectl("rollout status deploy/web");
    assert!(bench.kubectl("rollout history deploy/web").contains("\n2         <none>\n3         <none>\n"));

    for kind in ["StatefulSet", "DaemonSet"] {
        let (labels, containers) = (json!({"kind": kind}), json!([{"name": "a", "image": "a:1"}]));
        let template = json!({"metadata": {"labels": labels}, "spec": {"containers": containers}});
        let spec = json!({"selector": {"matchLabels": labels}, "template": template});
        bench
            .fake
            .add(json!({"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": "a"}, "spec": spec}))
            .unwrap();
        for change in [format!("set image {kind}/a a=a:2"), format!("rollout undo {kind}/a")] {
            bench.fake.settle();
            bench.kubectl(&change);
            bench.kubectl(&format!("rollout status {kind}/a"));
        }
        assert_eq!(bench.kubectl(&format!("get pods -l kind={kind} -o jsonpath={{..spec..image}}")), "a:1");
    }

    bench.fake.add(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "spare"}})).unwrap();
    bench.kubectl("create poddisruptionbudget web --selector=app=web --min-available=3");
    let drain =
        |flags| bench.try_kubectl(&format!("drain fake-node --ignore-daemonsets {flags}")).unwrap_err();
    assert!(drain("--timeout=1s").contains("would violate the pod's disruption budget"));
    bench.kubectl("delete poddisruptionbudget web");
    let warning = drain("--timeout=2m");
    assert!(warning.starts_with("Warning: ignoring DaemonSet") && warning.lines().count() == 1, "{warning}");
    bench.fake.settle();
    assert_eq!(bench.kubectl("get pods -l kind!=DaemonSet -o jsonpath={..nodeName}"), "spare spare spare");
}

#[test]
fn kubectl_applies_a_list_and_the_fake_validates_it() {
    let bench = Bench::new();
    let apply = |field: &str| {
        let item =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, field: {"k": "v"}});
        let list = json!({"apiVersion": "v1", "kind": "List", "items": [item]});
        fs::write(bench.home.path().join("list.json"), list.to_string()).unwrap();
        bench.try_kubectl("apply -f list.json")
    };
    assert!(apply("date").unwrap_err().contains("unknown field"));
    assert_eq!(apply("data").unwrap(), "configmap/a created\n");
}

/// Whether `whole` has every field of `part`.
fn includes(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(name, field)| includes(&whole[name], field)),
        Value::Array(items) => items.iter().enumerate().all(|(index, item)| includes(&whole[index], item)),
        _ => whole == part,
    }
}

#[test]
fn kubectl_generators_arrive_whole() {
    let bench = Bench::new();
    fs::write(bench.home.path().join("binary"), [0xff, 0]).unwrap();
    for generator in [
        "namespace a",
        "configmap a --from-literal=k=v --from-literal=empty= --from-file=binary",
        "secret generic a --from-literal=k=v --type=x",
        "serviceaccount a",
        "deployment a --image=a --replicas=0 --port=80",
        "job a --image=a",
        "cronjob a --image=a --schedule=@daily",
        "role a --verb=get --resource=pods --resource-name=web",
        "clusterrole a --verb=get --non-resource-url=/logs",
        "rolebinding a --role=a --user=u --serviceaccount=default:a",
        "clusterrolebinding a --clusterrole=a --group=g",
        "quota a --hard=pods=1,memory=1Gi --scopes=NotTerminating",
        "service clusterip a --tcp=80:http --tcp=81:8081",
        "ingress a --rule=a.example.com/*=a:80,tls=a",
        "poddisruptionbudget a --selector=app=a --min-available=50%",
        "priorityclass a --value=-5",
    ] {
        let create =
            |flags| serde_json::from_str(&bench.kubectl(&format!("create {generator} {flags}"))).unwrap();
        let (mut sent, stored): (Value, Value) = (create("-o json --dry-run=client"), create("-o json"));
        sent["metadata"].as_object_mut().unwrap().remove("creationTimestamp");
        assert!(includes(&stored, &sent), "{sent}\n{stored}");
    }
}

#[test]
fn the_python_client_works() {
    let bench = Bench::new();
    run(bench.command(&path_from_env("K8S_PYTHON")).args(["-c", include_str!("python_client.py")])).unwrap();
}

#[test]
fn the_quickstart_does_the_same_on_a_real_cluster_and_cleans_up() {
    let quickstart = |arguments: &[&str]| {
        let mut cargo = cluster_tests::cargo();
        cargo.env("KUBECONFIG", cluster().kubeconfig());
        let output = cargo
            .args(["run", "--quiet", "--package", "kubernetes-blocking", "--example", "quickstart", "--"])
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect::<Vec<_>>()
    };
    let (real, fake) = (quickstart(&["--cluster"]), quickstart(&[]));
    assert!(real[0].contains(&cluster().address().to_string()) && fake[0].contains("fake cluster"));
    assert_eq!((&real[2..10], real.len()), (&fake[2..10], fake.len()));
    let namespace = real[1].strip_prefix("created namespace ").unwrap();
    assert_eq!(cluster().kubectl(&["get", "namespace", namespace, "--ignore-not-found"]), "");
}
