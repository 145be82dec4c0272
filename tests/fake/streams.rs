use kubernetes::testing::Reaction;

use super::*;

fn pod(phase: &str) -> Value {
    let mut pod = object("Pod", "web");
    pod["spec"] = json!({"containers": [{"name": "app"}]});
    pod["status"] = json!({"phase": phase});
    pod
}

#[test]
fn a_log_obeys_its_options() {
    let (fake, v1) = start();
    fake.react("get", "pods/log", |_| Reaction::log("one\ntwo\nthree"));
    let log = v1.read_namespaced_pod_log("web", "default");
    assert!(log.clone().call().unwrap_err().is_not_found());

    let mut pod = pod("Succeeded");
    pod["metadata"]["creationTimestamp"] = "2020-01-01T00:00:00Z".into();
    fake.add(pod).unwrap();
    assert_eq!(log.clone().container("app").tail_lines(2).limit_bytes(6).call().unwrap(), "two\nth");
    assert_eq!(
        log.clone().timestamps(true).tail_lines(1).call().unwrap(),
        "2020-01-01T00:00:00.000000003Z three"
    );
    assert_eq!(log.clone().since_seconds(60).call().unwrap(), "");
    assert_eq!(log.clone().container("other").call().unwrap_err().status(), Some(400));
    assert_eq!(log.follow().map(Result::unwrap).collect::<Vec<_>>(), ["one", "two", "three"]);
}

#[test]
fn a_followed_log_survives_a_cut_and_ends_with_its_pod() {
    let (fake, v1) = start();
    fake.add(pod("Running")).unwrap();
    fake.react("get", "pods/log", |_| Reaction::log("one\ntwo\n"));
    fake.react_once("get", "pods/log", |_| Reaction::log("one\n"));
    let mut lines = v1.read_namespaced_pod_log("web", "default").follow().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "one");
    fake.cut_watches();
    assert_eq!(lines.next().unwrap(), "two");
    fake.add(pod("Succeeded")).unwrap();
    assert_eq!(lines.next(), None);
}

#[test]
fn an_exec_returns_its_canned_result() {
    let (fake, v1) = start();
    fake.add(pod("Running")).unwrap();
    fake.react("create", "pods/exec", |action| {
        Reaction::exec(action.command().join("|").repeat(100_000), [0xff], 3)
    });
    let exec = v1.connect_get_namespaced_pod_exec("web", "default").command(["a b", "c"]);
    let output = exec.clone().input(vec![0; 8 << 20]).call().unwrap();
    assert!(output.stdout == b"a b|c".repeat(100_000));
    assert_eq!((output.stderr, output.exit_code), (vec![0xff], 3));

    fake.react("create", "pods/exec", |_| Reaction::exec("out", "err", 0));
    let output = exec.tty(true).call().unwrap();
    assert_eq!((output.stdout, output.exit_code), (b"outerr".into(), 0));
}
