//! Runs command lines through the example and through kubectl, and compares their output and exit codes.
//!
//! Each line of the text files is a shell command in which `k` is the program. It must succeed unless it starts
//! with another exit code and a colon.

use std::{env, fs, path::Path};

use cluster_tests::{Crd, Namespace, cluster, path_from_env};
use kubernetes::{config::KubeConfig, json};

use crate::run::{PROGRAMS, isolated, outcome};

/// Runs each line twice, in a folder that `prepare` fills anew each time.
fn compare(lines: &str, variables: &[(&str, &str)], prepare: impl Fn(&Path)) {
    let (kubectl, home) = (path_from_env("K8S_BIN").join("kubectl"), tempfile::tempdir().unwrap());
    let folder = home.path().join("work");
    let run = |program: &Path, line: &str| {
        fs::create_dir(&folder).unwrap();
        prepare(&folder);
        let mut shell = isolated("bash");
        shell.args(["-o", "pipefail", "-c", &format!(r#"k() {{ "$0" "$@"; }}; {line}"#)]).arg(program);
        shell.env(
            "PATH",
            env::join_paths([&path_from_env("K8S_BIN"), Path::new("/usr/bin"), Path::new("/bin")]).unwrap(),
        );
        shell.env("HOME", home.path()).env("KUBECONFIG", folder.join("config"));
        let (code, stdout, stderr) = outcome(shell.envs(variables.iter().copied()).current_dir(&folder));
        fs::remove_dir_all(&folder).unwrap();
        ((code, without_ages(&stdout)), stderr)
    };
    let mut faults = Vec::new();
    for line in lines.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let numbered = line.split_once(": ").and_then(|(code, line)| Some((code.parse().ok()?, line)));
        let (code, line) = numbered.unwrap_or((0, line));
        // An age may gain a digit between the two runs.
        let attempt = || (run(&PROGRAMS["cli"], line), run(&kubectl, line));
        let agreed = (0..2).map(|_| attempt()).find(|(ours, theirs)| ours.0 == theirs.0);
        let ((ours, our_errors), (theirs, their_errors)) = agreed.unwrap_or_else(attempt);
        if ours != theirs || ours.0 != code {
            let [ours, theirs] = [ours, theirs].map(|(code, stdout)| format!("exits {code}:\n{stdout}"));
            faults.push(format!("$ {line}\nours {ours}{our_errors}\nkubectl {theirs}{their_errors}"));
        }
    }
    assert!(faults.is_empty(), "{} lines differ:\n{}", faults.len(), faults.join("\n"));
}

/// Keeps their widths, so that the alignment is still compared.
fn without_ages(text: &str) -> String {
    let is_age = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && word.ends_with(['s', 'm'])
            && word.chars().all(|c| c.is_ascii_digit() || "sm".contains(c))
    };
    let mask = |word: &str| {
        if is_age(word.trim_end()) { word.replace(char::is_alphanumeric, "#") } else { word.into() }
    };
    text.split_inclusive([' ', '\n']).map(mask).collect()
}

#[test]
fn get_logs_and_exec_do_as_kubectl_does() {
    let crd = widgets_with_columns();
    let (namespace, other) = (Namespace::create(), Namespace::create());
    let (server, token) = (format!("https://{}", cluster().address()), cluster().token());
    let variables = [
        ("NS", namespace.name()),
        ("OTHER", other.name()),
        ("GROUP", crd.group()),
        ("SERVER", &server),
        ("TOKEN", &token),
        ("PKI", cluster().dir().to_str().unwrap()),
    ];
    let objects = variables.iter().fold(include_str!("objects.yaml").to_owned(), |text, (name, value)| {
        text.replace(&format!("${name}"), value)
    });
    cluster().try_kubectl(&["create", "-f", "-"], objects.as_bytes()).unwrap();
    for (condition, object) in [("Available", "deploy/web"), ("Ready", "pod/pair"), ("Complete", "job/once")]
    {
        namespace.kubectl(&["wait", "--timeout=180s", &format!("--for=condition={condition}"), object]);
    }

    let mut kubeconfig = KubeConfig::from_file(cluster().kubeconfig()).unwrap();
    let admin = kubeconfig.current_context().unwrap().clone();
    kubeconfig.set_context(&admin.name, json!({"namespace": namespace.name()})).unwrap();
    kubeconfig.set_cluster("closed", json!({"server": "https://127.0.0.1:1"})).unwrap();
    kubeconfig.set_user("stranger", json!({"token": "wrong"})).unwrap();
    let context = json!({"cluster": admin.cluster, "user": admin.user, "namespace": other.name()});
    kubeconfig.set_context("other", context).unwrap();
    kubeconfig.set_context("broken", json!({"cluster": "closed", "user": "stranger"})).unwrap();
    let variables = [&variables[..], &[("CLUSTER", &admin.cluster), ("ADMIN", &admin.user)]].concat();
    compare(include_str!("cluster.txt"), &variables, |folder| {
        kubeconfig.save_as(folder.join("config")).unwrap()
    });
}

#[test]
fn apply_diff_and_rollout_do_as_kubectl_does() {
    let namespace = Namespace::create();
    let mut kubeconfig = KubeConfig::from_file(cluster().kubeconfig()).unwrap();
    kubeconfig.set_context("test", json!({"namespace": namespace.name()})).unwrap();
    let variables = [("NS", namespace.name()), ("KUBECTL_APPLYSET", "true")];
    compare(include_str!("deploy.txt"), &variables, |folder| {
        kubeconfig.save_as(folder.join("config")).unwrap();
        let map = |name| {
            format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{key: one}}}}")
        };
        fs::create_dir_all(folder.join("app/more")).unwrap();
        fs::write(folder.join("app/a.yaml"), format!("---\n{}\n---\n{}", map("z"), map("a"))).unwrap();
        fs::write(folder.join("app/more/b.yml"), format!("---\n{}", map("b"))).unwrap();
        fs::write(folder.join("workloads.yaml"), include_str!("workloads.yaml")).unwrap();
        namespace.kubectl(&["delete", "cm,secret,deploy,sts,ds", "--all", "--wait=false"]);
    });
}

fn widgets_with_columns() -> Crd {
    let crd = Crd::install();
    let columns = json!([
        {"name": "Size", "type": "integer", "jsonPath": ".spec.size"},
        {"name": "Ratio", "type": "number", "jsonPath": ".spec.ratio"},
        {"name": "On", "type": "boolean", "jsonPath": ".spec.enabled"},
        {"name": "Long Note", "type": "string", "jsonPath": ".spec.note", "priority": 1},
    ]);
    let patch = json!([{"op": "add", "path": "/spec/versions/0/additionalPrinterColumns", "value": columns}]);
    let name = format!("widgets.{}", crd.group());
    cluster().kubectl(&["patch", "crd", &name, "--type=json", "-p", &patch.to_string()]);
    crd
}

#[test]
fn config_does_as_kubectl_does() {
    compare(include_str!("config.txt"), &[], |folder| {
        fs::write(folder.join("config"), include_str!("kubeconfig.yaml")).unwrap();
        let second =
            "contexts: [{name: extra, context: {cluster: lab}}, {name: lab, context: {cluster: shadowed}}]";
        fs::write(folder.join("second"), second).unwrap();
        fs::write(folder.join("ca.crt"), "not really a certificate\n").unwrap();
    });
}
