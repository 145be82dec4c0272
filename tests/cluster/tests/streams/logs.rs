use std::{
    io::Read,
    sync::atomic::{AtomicBool, Ordering::SeqCst},
    thread,
    time::{Duration, SystemTime},
};

use cluster_tests::{busybox_pod, cluster, eventually};
use kubernetes::{Result, chrono::DateTime, request::Log};

use crate::{NAME, Pod, assert_says};

/// Waits until the test creates a file.
const GATE: &str = "until [ -e /tmp/go ]; do sleep 0.1; done";

fn lines(log: Log) -> Vec<String> {
    log.follow().collect::<Result<_>>().unwrap()
}

#[test]
fn a_log_is_text_or_bytes_and_never_parsed() {
    let pod = Pod::run(r#"printf '{"a": true}\n\nbad \377\nlast'"#);
    pod.wait_until_finished();
    assert_eq!(pod.log().call().unwrap(), "{\"a\": true}\n\nbad \u{fffd}\nlast");
    let mut raw = Vec::new();
    pod.log().call_raw().unwrap().read_to_end(&mut raw).unwrap();
    assert_eq!(raw, b"{\"a\": true}\n\nbad \xff\nlast");
    assert_eq!(lines(pod.log()), ["{\"a\": true}", "", "bad \u{fffd}", "last"]);
}

#[test]
fn options_mean_the_same_whole_and_followed() {
    let pod = Pod::run("seq 10 14");
    pod.wait_until_finished();
    let hour = Duration::from_secs(3600);
    for (log, expected) in [
        (pod.log().container("main").tail_lines(2), &["13", "14"][..]),
        (pod.log().tail_lines(0), &[]),
        (pod.log().limit_bytes(7), &["10", "11", "1"]),
        (pod.log().since_time(SystemTime::now() + hour), &[]),
        (pod.log().since_time(SystemTime::now() - hour), &["10", "11", "12", "13", "14"]),
        (
            pod.log().since_seconds(3600).insecure_skip_tls_verify_backend(true),
            &["10", "11", "12", "13", "14"],
        ),
    ] {
        assert_eq!(log.clone().call().unwrap().lines().collect::<Vec<_>>(), expected);
        assert_eq!(lines(log), expected);
    }
    let stamped = lines(pod.log().timestamps(true));
    assert_eq!(stamped, pod.log().timestamps(true).call().unwrap().lines().collect::<Vec<_>>());
    DateTime::parse_from_rfc3339(stamped[0].strip_suffix(" 10").unwrap()).unwrap();

    let mut refused = pod.log().previous(true).follow();
    assert_eq!(refused.next().unwrap().unwrap_err().status(), Some(400));
    assert!(refused.next().is_none());
}

#[test]
fn following_survives_a_relay_that_keeps_cutting() {
    let mut pod = Pod::run(
        "i=0; until [ -e /tmp/go ]; do
            i=$((i + 1)); echo same; echo same; echo $i; echo same >&2; sleep 0.02
        done; printf end",
    );
    let (relay, client) = cluster().relayed_client();
    let direct = std::mem::replace(&mut pod.client, client);
    let is_over = AtomicBool::new(false);
    let followed = thread::scope(|scope| {
        scope.spawn(|| {
            let (mut rng, mut released) = (fastrand::Rng::with_seed(5), false);
            eventually("the first line", || relay.connections() > 1);
            while !is_over.load(SeqCst) {
                thread::sleep(Duration::from_millis(rng.u64(100..900)));
                relay.cut();
                if relay.connections() > 24 && !std::mem::replace(&mut released, true) {
                    pod.sh("touch /tmp/go");
                }
            }
        });
        let followed = pod.log().follow().collect::<Result<Vec<_>>>();
        is_over.store(true, SeqCst);
        followed.unwrap()
    });
    pod.client = direct;
    assert_eq!(followed, pod.log().call().unwrap().lines().collect::<Vec<_>>());
    assert_eq!(followed.last().unwrap(), "end");
}

#[test]
fn a_restart_during_an_outage_loses_nothing_and_ends_the_log() {
    let script = format!(
        "[ -e /kept/ran ] && echo second && sleep 3600; touch /kept/ran; echo first; {GATE}; echo bye"
    );
    let mut manifest = busybox_pod(NAME, &script);
    manifest["spec"]["restartPolicy"] = "Always".into();
    manifest["spec"]["volumes"] = serde_json::json!([{"name": "kept", "emptyDir": {}}]);
    manifest["spec"]["containers"][0]["volumeMounts"] =
        serde_json::json!([{"name": "kept", "mountPath": "/kept"}]);
    let mut pod = Pod::start(manifest);
    let (relay, client) = cluster().relayed_client();
    let direct = std::mem::replace(&mut pod.client, client);
    let mut followed = pod.log().follow();
    assert_eq!(followed.next().unwrap().unwrap(), "first");
    relay.cut();

    pod.client = direct;
    pod.sh("(sleep 1; touch /tmp/go) >/dev/null 2>&1 &");
    eventually("the second run", || pod.log().call().is_ok_and(|log| log == "second\n"));
    assert_eq!(followed.collect::<Result<Vec<_>>>().unwrap(), ["bye"]);
}

#[test]
fn a_silent_log_stops_from_another_thread_and_ends_with_its_pod() {
    let pod = Pod::run("echo hello; sleep 3600");
    let [mut stopped, mut deleted] = [(); 2].map(|()| pod.log().follow());
    for followed in [&mut stopped, &mut deleted] {
        assert_eq!(followed.next().unwrap().unwrap(), "hello");
    }
    let stopper = stopped.stopper();
    thread::scope(|scope| {
        scope.spawn(|| assert!(stopped.next().is_none()));
        thread::sleep(Duration::from_millis(200));
        stopper.stop();
    });
    pod.namespace.kubectl(&["delete", "pod", NAME]);
    assert_eq!(deleted.collect::<Result<Vec<_>>>().unwrap(), [""; 0]);
}

#[test]
fn a_long_line_comes_in_pieces() {
    let pod = Pod::run("head -c 2500000 /dev/zero | tr '\\0' x; echo; echo short");
    let lengths: Vec<_> = lines(pod.log()).iter().map(String::len).collect();
    assert_eq!(lengths, [1 << 20, 1 << 20, 2_500_000 - (2 << 20), 5]);
}

#[test]
fn a_pod_replaced_during_an_outage_is_not_followed() {
    let mut pod = Pod::run("echo old; sleep 3600");
    let (relay, client) = cluster().relayed_client();
    pod.client = client;
    let mut followers = [(); 12].map(|()| pod.log().follow());
    followers.iter_mut().for_each(|follower| assert_eq!(follower.next().unwrap().unwrap(), "old"));
    relay.refuse();
    relay.cut();
    thread::scope(|scope| {
        let rests = followers.map(|mut follower| scope.spawn(move || follower.next()));
        pod.namespace.kubectl(&["delete", "pod", NAME]);
        pod.namespace.run_pod(NAME, "echo new; sleep 3600");
        relay.resume();
        for rest in rests.map(|rest| rest.join().unwrap()) {
            assert_says(rest.unwrap().unwrap_err(), "was replaced");
        }
    });
}
