use std::{sync::Barrier, thread, time::Duration};

use kubernetes::{Error, chrono, client::CoreV1Api};

use super::*;

const API_VERSION: &str = "client.authentication.k8s.io/v1";

impl Site {
    /// Its plugin runs `script` in the site's folder, with the number of the run in `$n`.
    fn plugin_client(&self, script: &str) -> ApiClient {
        let script = format!(r#"cd "$0"; echo >>runs; n=$(($(wc -l <runs))); {script}"#);
        let args = json!(["-c", script, self.folder.path()]);
        let exec =
            json!({"apiVersion": API_VERSION, "interactiveMode": "Never", "command": "sh", "args": args});
        self.client(json!({ "exec": exec }))
    }

    /// What `cat $n` prints in that run.
    fn answer(&self, run: usize, status: Value) {
        let credential = json!({"apiVersion": API_VERSION, "kind": "ExecCredential", "status": status});
        self.write(&run.to_string(), credential.to_string());
    }

    fn runs(&self) -> usize {
        fs::read(self.path("runs")).map_or(0, |lines| lines.len())
    }
}

fn ping_at_once(client: &ApiClient) -> Vec<Result<()>> {
    let start = Barrier::new(8);
    let ping = || {
        start.wait();
        ping(client)
    };
    thread::scope(|scope| [(); 8].map(|()| scope.spawn(ping)).map(|thread| thread.join().unwrap()).into())
}

#[test]
fn concurrent_callers_share_one_run_and_one_more_after_a_401() {
    let site = Site::new(|request| bearer(request) == "new");
    site.answer(1, json!({"token": "revoked"}));
    site.answer(2, json!({"token": "new"}));
    let client = site.plugin_client("sleep 0.2; cat $n");
    assert_eq!(site.runs(), 0);
    assert!(ping_at_once(&client).iter().all(Result::is_ok));
    assert_eq!(site.runs(), 2);
}

#[test]
fn concurrent_callers_share_a_failure_and_the_next_call_tries_again() {
    let site = Site::new(|_| true);
    site.answer(2, json!({"token": "t"}));
    let client = site.plugin_client("if [ $n = 1 ]; then sleep 3; exit 7; fi; cat $n");
    for outcome in ping_at_once(&client) {
        let error = outcome.unwrap_err();
        assert!(matches!(error, Error::Config(_)) && error.to_string().contains("status: 7"), "{error}");
    }
    assert_eq!(site.server.connections(), 0);
    ping(&client).unwrap();
}

#[test]
fn a_second_401_is_the_answer() {
    let site = Site::new(|_| false);
    site.answer(1, json!({"token": "t"}));
    assert_eq!(ping(&site.plugin_client("cat 1")).unwrap_err().status(), Some(401));
    assert_eq!((site.runs(), site.server.requests().len()), (2, 2));
}

#[test]
fn the_plugin_runs_again_on_expiry() {
    let site = Site::new(|_| true);
    let soon = chrono::Utc::now() + Duration::from_secs(2);
    site.answer(1, json!({"token": "born-expired", "expirationTimestamp": "2001-01-01T00:00:00Z"}));
    site.answer(2, json!({"token": "brief", "expirationTimestamp": soon}));
    site.answer(3, json!({"token": "lasting", "expirationTimestamp": "2999-01-01T00:00:00Z"}));
    let client = site.plugin_client("cat $n");
    for pause in [0, 0, 2, 0] {
        thread::sleep(Duration::from_secs(pause));
        ping(&client).unwrap();
    }
    assert_eq!(site.tokens_seen(), ["born-expired", "brief", "lasting", "lasting"]);
}

#[test]
fn a_new_certificate_takes_effect_on_the_next_request() {
    let site = Site::new(|_| true);
    let client = site.plugin_client("cat $n");
    for run in 1..=3 {
        let me = site.ca.issue("me");
        let status = json!({
            "clientCertificateData": me.certificate, "clientKeyData": me.key,
            "expirationTimestamp": "2001-01-01T00:00:00Z",
        });
        site.answer(run, status);
        ping(&client).unwrap();
        assert_eq!(site.last_certificate(), Some(me.der()));
    }
}

#[test]
fn bad_output_sends_nothing_and_is_not_quoted() {
    let output = |status: &str| format!("echo '{{apiVersion: {API_VERSION}, status: {status}}}'");
    for (script, cause) in [
        ("true".into(), "not an ExecCredential"),
        ("echo hunter2".into(), "not an ExecCredential"),
        (r#"echo '{"token": "hunter2'"#.into(), "line"),
        ("yes hunter2".into(), "1 MiB"),
        (
            output("{}").replace("/v1", "/v1beta1"),
            "v1beta1, and the kubeconfig asks for client.authentication.k8s.io/v1;",
        ),
        ("echo 'apiVersion: hunter2'".into(), "not an ExecCredential"),
        (output("{}"), "needs a token"),
        (output("{token: hunter2, clientKeyData: hunter2}"), "both clientCertificateData and"),
        (output("{clientCertificateData: x, clientKeyData: hunter2}"), "no certificate in PEM"),
        (output("{token: hunter2, expirationTimestamp: soon}"), "RFC 3339"),
        (output("{token: hunter2}") + "; false", "status: 1"),
    ] {
        let site = Site::new(|_| true);
        let error = ping(&site.plugin_client(&script)).unwrap_err().to_string();
        assert!(
            error.contains(cause) && error.contains("user \"main\"") && !error.contains("hunter2"),
            "{error}"
        );
        assert_eq!(site.server.connections(), 0);
    }
}

#[test]
fn the_zero_time_of_go_means_no_expiry() {
    let site = Site::new(|_| true);
    site.answer(1, json!({"token": "t", "expirationTimestamp": "0001-01-01T00:00:00Z"}));
    let client = site.plugin_client("cat $n");
    (0..3).for_each(|_| ping(&client).unwrap());
    assert_eq!(site.runs(), 1);
}

#[test]
fn a_plugin_outlives_a_hasty_caller_and_its_result_is_kept() {
    let site = Site::new(|_| true);
    site.answer(1, json!({"token": "t"}));
    let client = site.plugin_client("until [ -e go ] || [ ! -e runs ]; do sleep 0.02; done; cat $n");
    for _ in 0..2 {
        let hasty = VersionApi::new(&client).get_code().request_timeout(Duration::from_millis(200));
        let error = hasty.call().unwrap_err();
        assert!(
            error.is_timeout() && error.to_string().contains("waiting for the exec plugin sh"),
            "{error}"
        );
    }
    site.write("go", "");
    ping(&client).unwrap();
    assert_eq!(site.runs(), 1);
}

#[test]
fn a_child_that_holds_the_output_is_not_waited_for() {
    let site = Site::new(|_| true);
    site.answer(1, json!({"token": "t"}));
    // It lives for as long as the site's folder.
    ping(&site.plugin_client("(while [ -e runs ]; do sleep 0.1; done) 2>&- & cat $n")).unwrap();
    ping(&site.plugin_client("(sleep 0.2; cat 1) &")).unwrap();
}

#[test]
fn a_connected_watch_outlasts_a_failure_of_the_plugin() {
    let mut site = Site::new(|_| true);
    site.server = MockServer::start_tls(&site.ca, |request| {
        let metadata = json!({"name": "n", "resourceVersion": "2"});
        match request.query("watch") {
            None => Response::json(200, json!({"metadata": {"resourceVersion": "1"}})),
            Some(_) => Response::json(200, json!({"type": "ADDED", "object": {"metadata": metadata}})),
        }
    });
    site.answer(2, json!({"token": "t", "expirationTimestamp": "2001-01-01T00:00:00Z"}));
    let nodes = CoreV1Api::new(&site.plugin_client("[ $n != 1 ] && [ $n != 3 ] && cat 2")).list_node();
    assert!(matches!(nodes.clone().watch().next(), Some(Err(Error::Config(_)))), "it never connected");
    assert_eq!(nodes.watch().next().unwrap().unwrap().object().metadata().name(), "n");
    assert_eq!(site.runs(), 4);
}
