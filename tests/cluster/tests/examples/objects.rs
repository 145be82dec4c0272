//! The examples that work in a namespace of their own.

use cluster_tests::kubectl;

use crate::run::{assert_deleted, assert_prints, example, outcome, stdout};

#[test]
fn quickstart() {
    let printed = stdout(example("quickstart").arg("--cluster"));
    assert!(printed.contains("watched MODIFIED english\nwatched DELETED french\n"), "{printed}");
    assert_deleted(printed.lines().find_map(|line| line.strip_prefix("created namespace ")).unwrap());
}

#[test]
fn deployment() {
    assert_prints(
        "deployment",
        &[
            "created: revision 1, 1 ready",
            "created an ingress for web.example",
            "scaled: revision 1, 2 ready",
            "restarted: revision 2, 2 ready",
            "deleted web",
        ],
    );
}

#[test]
fn jobs() {
    assert_prints(
        "jobs",
        &[r#"the schedule is "@daily""#, "the reply has * bytes", "the job printed 42", "0 pods are left"],
    );
}

#[test]
fn an_example_that_fails_still_cleans_up() {
    let (code, stdout, stderr) = outcome(example("exec").env("EXAMPLE_IMAGE", ""));
    assert!(code == 1 && stderr.contains("image: Required value"), "{stderr}");
    assert_deleted(stdout.lines().find_map(|line| line.strip_prefix("created namespace ")).unwrap());
}

#[test]
fn patch() {
    assert_prints(
        "patch",
        &[
            r#"applied: {"color": "red", "size": "small"}"#,
            r#"annotated: {"owner": "web"}"#,
            r#"merged: {"color": "green"}"#,
            r#"moved: {"shade": "green"}"#,
            r#"replaced: {"shade": "GREEN"}"#,
            "node * would have disk=ssd",
        ],
    );
    assert_eq!(kubectl(&["get", "nodes", "-l", "example.com/disk", "-o", "name"]), "");
}

#[test]
fn rollback() {
    assert_prints(
        "rollback",
        &["created: release one", "updated: release two", "2 revisions", "rolled back: release one"],
    );
}

#[test]
fn manifests() {
    assert_prints(
        "manifests",
        &[
            "the greeting is hello",
            "ServiceAccount */shop created",
            "Service */shop created",
            "Secret */shop created",
            "the folder's objects exist already",
            "applied 3 objects",
            "deleted 3 objects",
        ],
    );
}

#[test]
fn custom_resources() {
    assert_prints(
        "custom_resources",
        &[
            "installed backups.*",
            "installed vaults.*",
            "nightly is kept for 30 days",
            r#"found the vault "offsite""#,
            "typed: nightly 30",
            "typed: weekly 90",
            "CustomResourceDefinition vaults.* deleted",
            "CustomResourceDefinition backups.* deleted",
        ],
    );
    assert!(!kubectl(&["get", "crd", "-o", "name"]).contains("examples.kubernetes-blocking.example"));
}

#[test]
fn dynamic() {
    assert_prints(
        "dynamic",
        &[
            r#"web selects {"app":"web"}"#,
            r#"svc is Service: ["web"]"#,
            "deployments.apps is Deployment: []",
            r#"Node is Node: ["*"]"#,
            r#"as a table: ["web","ClusterIP",*,"app=web"]"#,
            "web exists: false",
        ],
    );
}

#[test]
fn watch() {
    assert_prints(
        "watch",
        &["beta exists; turning it on", "beta is on", "caught up: MODIFIED off", "caught up: DELETED off"],
    );
}

#[test]
fn informer() {
    assert_prints(
        "informer",
        &["added tea", "added cake", "price 3 is now 4", "deleted cake", "cached: tea at 4"],
    );
}

#[test]
fn logs() {
    assert_prints(
        "logs",
        &[
            "followed: tick 1",
            "followed: tick 2",
            "followed: tick 3",
            "the follower ended: true",
            "the last line: tick 3",
        ],
    );
}

#[test]
fn exec() {
    assert_prints(
        "exec",
        &[
            "stdout: toolbox",
            "stderr: oops",
            "exit code: 3",
            "shouted: QUIET",
            "2 + 3 = 5",
            "6 * 7 = 42",
            "the shell ended with 0",
        ],
    );
}

#[test]
fn port_forward() {
    assert_prints(
        "port_forward",
        &["as a stream: hello from web", "site:80 leads to web:8080", "on a local port: hello from web"],
    );
}
