//! The small kubectl.

use std::{fs::File, process::Command};

use cluster_tests::{Namespace, cluster};

use crate::run::{example, outcome, repository, stdout};

fn cli_in(namespace: &Namespace, arguments: &[&str]) -> Command {
    let mut command = example("cli");
    command.args(["-n", namespace.name()]).args(arguments).current_dir(repository());
    command
}

#[test]
fn cli() {
    let namespace = Namespace::create();
    let run = |arguments: &[&str]| stdout(&mut cli_in(&namespace, arguments));
    let shop = format!("{}/shop", namespace.name());

    run(&["apply", "-f", "examples/yaml", "--dry-run"]);
    assert_eq!(run(&["get", "svc"]), "");
    assert!(run(&["apply", "-f", "examples/yaml"]).contains(&format!("Service {shop} applied\n")));
    assert_eq!(namespace.kubectl(&["get", "cm", "settings", "-o", "jsonpath={.data.greeting}"]), "hello");

    assert_eq!(run(&["get", "svc"]), format!("{shop}\n"));
    assert_eq!(run(&["get", "svc", "-l", "app=none"]), "");
    assert!(run(&["get", "services", "-A"]).contains("default/kubernetes\n"));
    let context = cluster().kubectl(&["config", "current-context"]);
    assert!(run(&["get", "ns", "--context", context.trim()]).lines().any(|line| line == "default"));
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
