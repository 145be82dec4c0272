//! The small kubectl, and the plugin.

mod deploy;
mod parity;
mod terminal;

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::fs::symlink,
    process::{Command, Stdio},
};

use cluster_tests::{IMAGE, Namespace, busybox_pod, cluster};

use crate::run::{PROGRAMS, example, in_pod, outcome, repository, stdout};

fn cli_in(namespace: &Namespace, arguments: &[&str]) -> Command {
    let mut command = example("cli");
    command.args(["-n", namespace.name()]).args(arguments).current_dir(repository());
    command
}

#[test]
fn cli() {
    let namespace = Namespace::create();
    let run = |arguments: &[&str]| stdout(&mut cli_in(&namespace, arguments));

    run(&["apply", "-f", "examples/yaml", "--dry-run"]);
    assert_eq!(run(&["get", "svc"]), "");
    assert!(run(&["apply", "-f", "examples/yaml"]).contains("service/shop serverside-applied\n"));
    assert_eq!(namespace.kubectl(&["get", "cm", "settings", "-o", "jsonpath={.data.greeting}"]), "hello");

    assert_eq!(run(&["get", "svc", "-o", "name"]), "service/shop\n");
}

#[test]
fn kubectl_images() {
    let (namespace, folder) = (Namespace::create(), tempfile::tempdir().unwrap());
    namespace.kubectl(&["create", "deployment", "web", "--image=nginx:1", "--replicas=0"]);
    namespace.kubectl(&["create", "cronjob", "tidy", "--image=busybox:2", "--schedule=0 0 30 2 *"]);
    namespace.run_pod("box", "sleep 600");
    symlink(&PROGRAMS["kubectl-images"], folder.path().join("kubectl-images")).unwrap();
    let mut kubectl = cluster().kubectl_command();
    kubectl.env("PATH", folder.path()).args(["images", "deploy,cj,po", "-n", namespace.name()]);
    let expected = format!(
        "KIND         NAME   CONTAINER   IMAGE\n\
         Deployment   web    nginx       nginx:1\n\
         CronJob      tidy   tidy        busybox:2\n\
         Pod          box    main        {IMAGE}\n"
    );
    assert_eq!(stdout(&mut kubectl), expected);

    let read = |path| fs::read_to_string(repository().join(path)).unwrap();
    let source = read("examples/kubectl-images.rs");
    assert!(source.lines().count() <= 40 && read("docs/cli.md").contains(&source));
}

#[test]
fn a_watch_prints_each_change_at_once_and_ends_with_its_reader() {
    let namespace = Namespace::create();
    namespace.kubectl(&["create", "configmap", "first-of-them"]);
    let mut get =
        cli_in(&namespace, &["get", "cm", "-w", "--field-selector=metadata.name!=kube-root-ca.crt"]);
    let mut child = get.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut next = || lines.next().unwrap().unwrap()[..23].to_owned();
    assert_eq!([next(), next()], ["NAME            DATA   ", "first-of-them   0      "]);
    namespace.kubectl(&["create", "configmap", "second", "--from-literal=a=b"]);
    assert_eq!(next(), "second          1      ");

    drop(lines);
    namespace.kubectl(&["delete", "configmap", "second"]);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]));
}

#[test]
fn in_a_pod_the_flags_change_the_service_account_s_settings() {
    let (own, other) = (Namespace::create(), Namespace::create());
    cluster().create(&{
        let mut pod = busybox_pod("neighbour", "true");
        pod["metadata"]["namespace"] = other.name().into();
        pod
    });
    let run = |flags: &[&str]| outcome(in_pod("cli", &own).args(["get", "pods", "-o", "name"]).args(flags));
    let refusal = |namespace: &Namespace| {
        let account = format!("system:serviceaccount:{}:default", own.name());
        format!(
            r#"{account}" cannot list resource "pods" in API group "" in the namespace "{}""#,
            namespace.name()
        )
    };
    assert!(run(&[]).2.contains(&refusal(&own)));
    assert!(run(&["-n", other.name()]).2.contains(&refusal(&other)));
    let admin = format!("--token={}", cluster().token());
    assert_eq!(run(&[&admin, "-n", other.name()]).1, "pod/neighbour\n");
    assert!(run(&[&admin, "--as=nobody"]).2.contains(r#"User "nobody""#));
    // Another server gets neither the account's token nor its CA.
    let server = format!("--server=https://{}", cluster().address());
    assert!(run(&[&server]).2.contains("certificate"));
    assert!(!run(&[&server, "--insecure-skip-tls-verify"]).2.contains("serviceaccount"));
}

#[test]
fn it_reads_and_follows_logs() {
    let namespace = Namespace::create();
    namespace.run_pod("counter", "echo one; sleep 2; echo two");
    assert_eq!(stdout(&mut cli_in(&namespace, &["logs", "counter", "-f"])), "one\ntwo\n");
    assert_eq!(stdout(&mut cli_in(&namespace, &["logs", "counter", "-c", "main", "--tail", "1"])), "two\n");
}

#[test]
fn it_passes_on_the_streams_and_the_exit_code_of_a_command() {
    let namespace = Namespace::create();
    namespace.run_pod("box", "sleep 600");
    let input = repository().join("examples/yaml/settings.yaml");
    let mut exec =
        cli_in(&namespace, &["exec", "-i", "box", "--", "sh", "-c", "grep greeting; echo oops >&2; exit 7"]);
    assert_eq!(
        outcome(exec.stdin(File::open(input).unwrap())),
        (7, "  greeting: hello\n".into(), "oops\n".into())
    );
}

#[test]
fn it_explains_a_failure_in_one_line() {
    let namespace = Namespace::create();
    for (arguments, cause) in [
        (&["get", "gizmos"][..], "gizmos"),
        (&["logs", "absent"], r#"pods "absent" not found"#),
        (&["apply", "-f", "absent.yaml"], "absent.yaml"),
        (&["get", "pods", "--context", "absent"], "absent"),
    ] {
        let (code, _, stderr) = outcome(&mut cli_in(&namespace, arguments));
        assert!(
            code == 1 && stderr.contains(cause) && stderr.lines().count() == 1,
            "{arguments:?}: {stderr}"
        );
    }
}
