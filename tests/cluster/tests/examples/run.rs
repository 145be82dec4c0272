//! Building the examples once, and running one.

use std::{
    collections::BTreeMap,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use cluster_tests::{IMAGE, Namespace, cargo, cluster, kubectl};
use serde_json::Value;

/// Every example's program, by name.
pub static PROGRAMS: LazyLock<BTreeMap<String, PathBuf>> = LazyLock::new(|| {
    let mut cargo = cargo();
    cargo.args(["build", "--package", "kubernetes-blocking", "--examples"]);
    cargo.arg("--message-format=json-render-diagnostics");

    let artifacts = stdout(&mut cargo);
    let artifacts = artifacts.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    artifacts
        .filter(|artifact| artifact["target"]["kind"][0] == "example")
        .filter_map(|artifact| {
            Some((artifact["target"]["name"].as_str()?.into(), artifact["executable"].as_str()?.into()))
        })
        .collect()
});

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// `program`, deaf to the user's settings.
pub fn isolated(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", cluster().dir());
    command
}

/// An example, aimed at the shared cluster.
pub fn example(name: &str) -> Command {
    let mut command = isolated(&PROGRAMS[name]);
    command.env("KUBECONFIG", cluster().kubeconfig()).env("EXAMPLE_IMAGE", IMAGE);
    command
}

/// An example that finds the files and variables of a pod with the namespace's default service account.
pub fn in_pod(name: &str, namespace: &Namespace) -> Command {
    let script = r#"d=/var/run/secrets/kubernetes.io/serviceaccount && mount -t tmpfs none /var/run &&
        mkdir -p $d && echo "$1" >$d/token && printf %s "$2" >$d/namespace && cp "$3" $d/ca.crt &&
        shift 3 && exec "$0" "$@""#;
    let mut pod = isolated("unshare");
    pod.args(["--mount", "sh", "-c", script]).arg(&PROGRAMS[name]);
    pod.arg(namespace.kubectl(&["create", "token", "default"])).arg(namespace.name());
    pod.arg(cluster().dir().join("ca.crt"));
    pod.env("KUBERNETES_SERVICE_HOST", cluster().address().ip().to_string());
    pod.env("KUBERNETES_SERVICE_PORT", cluster().address().port().to_string());
    pod
}

/// The exit code, standard output and standard error.
pub fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[track_caller]
pub fn stdout(command: &mut Command) -> String {
    let (code, stdout, stderr) = outcome(command);
    assert_eq!(code, 0, "{stdout}{stderr}");
    stdout
}

/// Runs an example that makes a namespace, and checks that it deletes it and prints `expected` in between.
/// A `*` in a line stands for any text.
#[track_caller]
pub fn assert_prints(name: &str, expected: &[&str]) {
    let (code, stdout, stderr) = outcome(&mut example(name));
    assert_eq!((code, stderr.as_str()), (0, ""), "{stdout}");
    let namespace = stdout.lines().next().and_then(|line| line.strip_prefix("created namespace ")).unwrap();
    assert_deleted(namespace);

    let last = format!("deleted namespace {namespace}");
    let expected = [expected, &[last.as_str()]].concat();
    let lines: Vec<_> = stdout.lines().skip(1).collect();
    let fits = |(line, pattern): (&&str, &&str)| match pattern.split_once('*') {
        Some((start, end)) => line.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => line == pattern,
    };
    assert!(
        lines.len() == expected.len() && lines.iter().zip(&expected).all(fits),
        "{stdout}is not {expected:#?}"
    );
}

#[track_caller]
pub fn assert_deleted(namespace: &str) {
    let phase =
        kubectl(&["get", "namespace", namespace, "--ignore-not-found", "-o", "jsonpath={.status.phase}"]);
    assert!(matches!(phase.as_str(), "" | "Terminating"), "{namespace} is {phase}");
}
