//! One election with a candidate that runs on the Python client.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread::{self, JoinHandle},
};

use kubernetes::{Result, leaderelection::*, serde_json, watch::Stopper};

use super::*;

const ANNOTATION: &str = "control-plane.alpha.kubernetes.io/leader";
/// As in `candidate.py`.
const LEASE: Duration = Duration::from_secs(8);

/// It ends when this is dropped, and releases nothing.
struct Python(Child);

impl Python {
    fn stand(namespace: &Namespace) -> Self {
        let mut command = Command::new(path_from_env("K8S_PYTHON"));
        command.args(["-c", include_str!("candidate.py")]).arg(cluster().kubeconfig()).arg(namespace.name());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(child.stdout.as_mut().unwrap()).lines().next();
        assert_eq!(line.unwrap().unwrap(), "standing");
        Self(child)
    }
}

impl Drop for Python {
    fn drop(&mut self) {
        // This closes its input first.
        self.0.wait().ok();
    }
}

/// The receiver gets a message when the candidate leads.
fn stand(namespace: &Namespace) -> (Receiver<()>, Stopper, JoinHandle<Result<()>>) {
    let lock = ConfigMapLock::new(&client(), "lock", namespace.name(), "rust");
    let (sender, leads) = mpsc::channel();
    let work = move |_| sender.send(()).map_err(kubernetes::Error::other);
    let [renew, retry] = [6_000, 250].map(Duration::from_millis);
    let election = LeaderElection::new(Config::with_config_map_lock(lock, LEASE, renew, retry, work, || ()));
    (leads, election.stopper(), thread::spawn(|| election.run()))
}

fn stored(namespace: &Namespace) -> V1ConfigMap {
    let read = CoreV1Api::new(&client()).read_namespaced_config_map("lock", namespace.name());
    read.call_optional().unwrap().unwrap_or_default()
}

fn record(namespace: &Namespace) -> Value {
    let text = stored(namespace).metadata().annotations().get(ANNOTATION).cloned();
    text.map(|text| serde_json::from_str(&text).unwrap()).unwrap_or_default()
}

/// A record without what differs between candidates: the holder and the digits.
fn form(mut record: Value) -> String {
    record["holderIdentity"].take();
    record.to_string().replace(|c: char| c.is_ascii_digit(), "0")
}

#[test]
fn python_and_rust_each_wait_while_the_other_leads() -> Result<()> {
    let namespace = Namespace::create();
    let python = Python::stand(&namespace);
    eventually("Python's term", || record(&namespace)["holderIdentity"] == "python");
    let pythons = record(&namespace);

    let (leads, stopper, running) = stand(&namespace);
    assert!(leads.recv_timeout(LEASE * 3 / 2).is_err());
    drop(python);
    leads.recv_timeout(PATIENCE).unwrap();
    let ours = record(&namespace);
    assert_eq!(form(ours.clone()), form(pythons));

    let _python = Python::stand(&namespace);
    thread::sleep(LEASE * 3 / 2);
    let later = record(&namespace);
    assert_eq!((&later["holderIdentity"], &later["acquireTime"]), (&json!("rust"), &ours["acquireTime"]));
    stopper.stop();
    running.join().unwrap()?;
    eventually("Python's second term", || record(&namespace)["holderIdentity"] == "python");
    Ok(())
}

#[test]
fn a_config_map_is_created_or_keeps_what_it_holds() -> Result<()> {
    // Old controllers in Go wrote the last form.
    let expiring =
        r#"{"holderIdentity": "go", "leaseDurationSeconds": 1, "renewTime": "2020-01-01T00:00:00Z"}"#;
    for annotation in [None, Some(""), Some("{not json"), Some("[1]"), Some(expiring)] {
        let namespace = Namespace::create();
        if let Some(annotation) = annotation {
            let mut body = config_map("lock", "kept");
            body["metadata"]["annotations"] = json!({ANNOTATION: annotation, "note": "kept"});
            CoreV1Api::new(&client()).create_namespaced_config_map(namespace.name(), body).call()?;
        }
        let (leads, stopper, running) = stand(&namespace);
        leads.recv_timeout(PATIENCE).unwrap();
        assert_eq!(record(&namespace)["holderIdentity"], "rust");
        stopper.stop();
        running.join().unwrap()?;

        assert_eq!(record(&namespace)["holderIdentity"], "");
        let (stored, kept) = (json!(stored(&namespace)), json!(annotation.map(|_| "kept")));
        assert_eq!([&stored["data"]["value"], &stored["metadata"]["annotations"]["note"]], [&kept; 2]);
    }
    Ok(())
}
