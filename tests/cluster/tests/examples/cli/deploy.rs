//! What kubectl has no command for.

use std::fs;

use cluster_tests::{IMAGE, Namespace, busybox_pod, cluster};
use kubernetes::{Value, config::KubeConfig, json};

use super::cli_in;
use crate::run::{example, outcome, repository, stdout};

fn web(image: &str) -> Value {
    let mut pod = busybox_pod("web", "sleep 3600")["spec"].take();
    (pod["restartPolicy"], pod["containers"][0]["image"]) = ("Always".into(), image.into());
    let labels = json!({"app": "web"});
    let spec = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec})
}

#[test]
fn deploy() {
    let (namespace, folder) = (Namespace::create(), tempfile::tempdir().unwrap());
    let mut kubeconfig = KubeConfig::from_file(cluster().kubeconfig()).unwrap();
    kubeconfig.set_context("test", json!({"namespace": namespace.name()})).unwrap();
    kubeconfig.save_as(folder.path().join("config")).unwrap();
    let deploy = |image: &str, settings: &str| {
        let settings = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": settings}});
        fs::write(folder.path().join("app.json"), format!("{settings}{}", web(image))).unwrap();
        outcome(example("deploy").arg(folder.path()).env("KUBECONFIG", folder.path().join("config")))
    };
    let state = || {
        let fields = "jsonpath={.items[*].metadata.name} {..image}";
        namespace.kubectl(&["get", "cm,deploy", "-l", "applyset.kubernetes.io/part-of", "-o", fields])
    };
    assert_eq!(deploy(IMAGE, "first").0, 0);
    let (code, stdout, stderr) = deploy("Not An Image", "second");
    assert!(code == 1 && stdout.contains("+        image: Not An Image\n"), "{stdout}{stderr}");
    assert!(stderr.contains("InvalidImageName") && stderr.contains("has its old pod template"), "{stderr}");
    assert_eq!(state(), format!("first second web {IMAGE}"));
    assert_eq!(deploy(IMAGE, "third").0, 0);
    assert_eq!(state(), format!("third web {IMAGE}"));

    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    let source = read("examples/deploy.rs");
    assert!(source.lines().count() <= 30 && read("docs/deploying.md").contains(&source));
}

#[test]
fn apply_waits_and_says_why_it_gave_up() {
    let (namespace, file) = (Namespace::create(), tempfile::NamedTempFile::new().unwrap());
    let run = |command: &str, image: &str, flags: &[&str]| {
        fs::write(&file, web(image).to_string()).unwrap();
        outcome(cli_in(&namespace, &[command]).args(flags).arg("-f").arg(file.path()))
    };
    let flags = ["--prune", "--applyset", "app", "--wait", "--timeout", "3m"];
    let (code, applied, _) = run("apply", IMAGE, &flags);
    assert_eq!((code, &*applied), (0, "deployment.apps/web serverside-applied\n"));
    assert_eq!(namespace.kubectl(&["get", "deploy/web", "-o", "jsonpath={.status.readyReplicas}"]), "1");
    assert_eq!(run("diff", IMAGE, &[]), (0, String::new(), String::new()));

    let status = || outcome(&mut cli_in(&namespace, &["rollout", "status", "deploy/web"]));
    for (code, _, stderr) in [run("apply", "Not An Image", &flags), status()] {
        assert!(
            code == 1 && stderr.contains("\n  pod web-") && stderr.contains("InvalidImageName"),
            "{stderr}"
        );
    }
    stdout(&mut cli_in(&namespace, &["rollout", "undo", "deploy/web"]));
    assert_eq!(status().0, 0);
}

#[test]
fn run_job_prints_the_log_and_exits_with_the_container_s_code() {
    let namespace = Namespace::create();
    for (name, script, expected) in
        [("good", "echo done", (0, "done\n")), ("bad", "echo one; printf two; exit 7", (7, "one\ntwo"))]
    {
        let job = json!({"backoffLimit": 0, "template": {"spec": busybox_pod(name, script)["spec"]}});
        let spec = json!({"schedule": "0 0 1 1 *", "suspend": true, "jobTemplate": {"spec": job}});
        let metadata = json!({"name": name, "namespace": namespace.name()});
        cluster().create(
            &json!({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": spec}),
        );
        let (code, stdout, _) =
            outcome(&mut cli_in(&namespace, &["run-job", &format!("cronjob/{name}"), "--rm"]));
        assert_eq!((code, &*stdout), expected);
    }
    assert_eq!(namespace.kubectl(&["get", "jobs", "-o", "name"]), "");
}
