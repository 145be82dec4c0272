//! Kubeconfigs and credentials, where one request per process (`scripts/kubeconfig-cases.sh`) is not enough.

mod editing;
mod errors;
#[cfg(unix)]
mod exec;
mod loading;
mod oidc;
mod overrides;
mod rotation;

use std::{fs, path::PathBuf};

use kubernetes::{
    Result, Value,
    client::{ApiClient, VersionApi},
    config::{Configuration, KubeConfig},
    json,
};
use tempfile::TempDir;
use test_support::{Ca, MockServer, Request, Response};

/// A kubeconfig whose cluster, context and user are all named `main`.
fn kubeconfig(cluster: Value, user: Value) -> Value {
    json!({
        "current-context": "main",
        "clusters": [{"name": "main", "cluster": cluster}],
        "contexts": [{"name": "main", "context": {"cluster": "main", "user": "main"}}],
        "users": [{"name": "main", "user": user}],
    })
}

fn ping(client: &ApiClient) -> Result<()> {
    VersionApi::new(client).get_code().call().map(drop)
}

fn ok() -> Response {
    Response::json(200, json!({}))
}

fn bearer(request: &Request) -> &str {
    request.header("authorization").map_or("", |value| value.strip_prefix("Bearer ").unwrap())
}

/// An HTTPS server, and a folder for the files that lead to it.
struct Site {
    ca: Ca,
    server: MockServer,
    folder: TempDir,
}

impl Site {
    /// Answers 401 to the requests that `accepts` does not.
    fn new(accepts: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Self {
        let ca = Ca::generate();
        let refusal = Response::failure(401, "Unauthorized", "Unauthorized");
        let server =
            MockServer::start_tls(&ca, move |request| if accepts(request) { ok() } else { refusal.clone() });
        let site = Self { ca, server, folder: tempfile::tempdir().unwrap() };
        site.write("ca.crt", site.ca.pem());
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    fn kubeconfig(&self, user: Value) -> Value {
        kubeconfig(json!({"server": self.server.url(), "certificate-authority": "ca.crt"}), user)
    }

    fn configuration(&self, user: Value) -> Configuration {
        let path = self.write("config", self.kubeconfig(user).to_string());
        KubeConfig::from_file(path).unwrap().configuration().unwrap()
    }

    fn client(&self, user: Value) -> ApiClient {
        ApiClient::new(self.configuration(user)).unwrap()
    }

    fn tokens_seen(&self) -> Vec<String> {
        self.server.requests().iter().map(|request| bearer(request).to_owned()).collect()
    }

    fn last_certificate(&self) -> Option<Vec<u8>> {
        self.server.requests().pop().unwrap().client_certificate
    }
}
