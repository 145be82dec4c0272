use std::{sync::Barrier, thread, time::Duration};

use kubernetes::{Error, chrono};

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
    site.answer(1, json!({"token": "born-expired", "expirationTimestamp": "0001-01-01T00:00:00Z"}));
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
fn a_request_timeout_ends_a_hung_plugin_and_a_waiting_caller_takes_over() {
    let site = Site::new(|_| true);
    site.answer(2, json!({"token": "t"}));
    let client = site.plugin_client("if [ $n = 1 ]; then echo $$ >pid; exec sleep 300; fi; cat $n");
    thread::scope(|scope| {
        let hasty = scope
            .spawn(|| VersionApi::new(&client).get_code().request_timeout(Duration::from_secs(3)).call());
        while site.runs() == 0 && !hasty.is_finished() {
            thread::sleep(Duration::from_millis(20));
        }
        ping(&client).unwrap();
        assert!(hasty.join().unwrap().unwrap_err().is_timeout());
    });
    let pid = fs::read_to_string(site.path("pid")).unwrap();
    assert!(!PathBuf::from("/proc").join(pid.trim()).exists());
}
