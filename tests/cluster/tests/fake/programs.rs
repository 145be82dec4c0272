//! kubectl, the Python client and the quickstart.

use std::{fs, path::Path, process::Command};

use cluster_tests::{cluster, path_from_env};
use kubernetes::{
    Value, json, serde_json,
    testing::{FakeCluster, Reaction},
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
    assert!(bench.kubectl("get deploy").starts_with("NAME   AGE\napp "));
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
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
            .env("KUBECONFIG", cluster().kubeconfig());
        let output =
            cargo.args(["run", "--quiet", "--example", "quickstart", "--"]).args(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect::<Vec<_>>()
    };
    let (real, fake) = (quickstart(&["--cluster"]), quickstart(&[]));
    assert!(real[0].contains(&cluster().address().to_string()) && fake[0].contains("fake cluster"));
    assert_eq!((&real[2..10], real.len()), (&fake[2..10], fake.len()));
    let namespace = real[1].strip_prefix("created namespace ").unwrap();
    assert_eq!(cluster().kubectl(&["get", "namespace", namespace, "--ignore-not-found"]), "");
}
