//! Ways to reach a running cluster.

use std::{
    fs,
    io::{Seek, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use kubernetes::{
    client::ApiClient,
    config::{Configuration, KubeConfig},
};
use serde_json::Value;
use test_support::Relay;

/// A cluster that `scripts/cluster.sh` started.
#[derive(Clone, Debug)]
pub struct Cluster {
    dir: PathBuf,
    binaries: PathBuf,
}

impl Cluster {
    pub(crate) fn new(dir: PathBuf, binaries: PathBuf) -> Self {
        Self { dir, binaries }
    }

    /// The state folder, with `ca.crt`, `ca.key`, `admin.crt`, `admin.key` and the logs.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The administrator's kubeconfig, which embeds a client certificate.
    pub fn kubeconfig(&self) -> PathBuf {
        self.dir.join("kubeconfig")
    }

    /// The administrator's settings.
    pub fn configuration(&self) -> Configuration {
        KubeConfig::from_file(self.kubeconfig()).unwrap().configuration().unwrap()
    }

    /// A new client, with a pool of its own, that acts as the administrator.
    pub fn client(&self) -> ApiClient {
        ApiClient::new(self.configuration()).unwrap()
    }

    /// A relay to the API server, and a client that goes through it.
    pub fn relayed_client(&self) -> (Relay, ApiClient) {
        let relay = Relay::start(self.address());
        let client = ApiClient::new(self.configuration().with_host(relay.https_url())).unwrap();
        (relay, client)
    }

    /// Where the API server listens.
    pub fn address(&self) -> SocketAddr {
        let kubeconfig = self.read("kubeconfig");
        let address = kubeconfig.lines().find_map(|line| line.trim().strip_prefix("server: https://"));
        address.unwrap().parse().unwrap()
    }

    /// A bearer token of an administrator.
    pub fn token(&self) -> String {
        self.read("tokens.csv").split(',').next().unwrap().to_owned()
    }

    /// kubectl, aimed at this cluster and deaf to the user's settings.
    pub fn kubectl_command(&self) -> Command {
        let mut command = Command::new(self.binaries.join("kubectl"));
        command.env_clear().env("HOME", &self.dir).env("KUBECONFIG", self.kubeconfig());
        // `kubectl cp` and `kubectl diff` run other programs.
        command.env("PATH", "/usr/bin:/bin");
        command
    }

    /// What kubectl prints. Panics if it fails.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> String {
        self.try_kubectl(args, b"").unwrap_or_else(|error| panic!("kubectl {args:?} failed: {error}"))
    }

    /// What kubectl prints with `-o json`. Panics if it fails.
    #[track_caller]
    pub fn kubectl_json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.kubectl(&[args, &["-o", "json"]].concat())).unwrap()
    }

    /// kubectl's standard output for this standard input or, if it fails, its standard error.
    pub fn try_kubectl(&self, args: &[&str], input: &[u8]) -> Result<String, String> {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input).unwrap();
        stdin.rewind().unwrap();
        outcome(self.kubectl_command().args(args).stdin(stdin))
    }

    /// Creates an object with kubectl. Panics if that fails.
    #[track_caller]
    pub fn create(&self, object: &Value) {
        self.try_kubectl(&["create", "--validate=false", "-f", "-"], object.to_string().as_bytes()).unwrap();
    }

    /// `scripts/cluster.sh`, aimed at this cluster.
    pub(crate) fn script(&self, action: &str) -> Command {
        let mut command = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/cluster.sh"));
        command.arg(action).env("CLUSTER_DIR", &self.dir).env("K8S_BIN", &self.binaries);
        command
    }

    fn read(&self, name: &str) -> String {
        let path = self.dir.join(name);
        fs::read_to_string(&path)
            .unwrap_or_else(|error| panic!("{}: {error}; is the cluster up?", path.display()))
    }
}

pub(crate) fn outcome(command: &mut Command) -> Result<String, String> {
    let Output { status, stdout, stderr } =
        command.output().map_err(|error| format!("{command:?}: {error}"))?;
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if status.success() { Ok(text(&stdout)) } else { Err(text(&stderr)) }
}
