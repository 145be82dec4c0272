//! A cluster for one test alone.

use std::{
    net::TcpListener,
    ops::Deref,
    path::PathBuf,
    sync::{Arc, Mutex, Weak},
};

use tempfile::TempDir;

use crate::{Cluster, cluster::outcome, path_from_env};

/// A private cluster on free ports, torn down on drop. It has all the methods of [`Cluster`].
#[derive(Debug)]
pub struct ControlPlane {
    cluster: Cluster,
    _folder: TempDir,
}

/// The options of a [`ControlPlane`].
#[derive(Debug)]
#[must_use]
pub struct ControlPlaneBuilder {
    shape: Option<&'static str>,
    binaries: Option<PathBuf>,
    flags: Vec<String>,
}

impl ControlPlane {
    /// Starts only etcd and an API server. Nothing collects garbage or finishes deleting a namespace there.
    pub fn start() -> Self {
        Self::builder().start()
    }

    /// As [`start`](Self::start), but shared by the tests that run at the same time.
    pub fn shared() -> Arc<Self> {
        static SHARED: Mutex<Weak<ControlPlane>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap();
        let plane = shared.upgrade().unwrap_or_else(|| Arc::new(Self::start()));
        *shared = Arc::downgrade(&plane);
        plane
    }

    pub fn builder() -> ControlPlaneBuilder {
        ControlPlaneBuilder { shape: Some("--bare"), binaries: None, flags: Vec::new() }
    }

    /// Kills the API server.
    pub fn stop_api_server(&self) {
        self.run("stop-apiserver");
    }

    /// Starts the API server again, on its old port and data, and waits until it is ready.
    pub fn start_api_server(&self) {
        self.run("start-apiserver");
    }

    pub fn restart_api_server(&self) {
        self.run("restart-apiserver");
    }

    /// Expires every resource version and continue token handed out so far. The API server's cache would
    /// still serve them, so start it with `--watch-cache=false`, or restart it.
    pub fn compact(&self) {
        self.run("compact");
    }

    fn run(&self, action: &str) {
        outcome(&mut self.script(action))
            .unwrap_or_else(|error| panic!("cluster.sh {action} failed: {error}"));
    }
}

impl Deref for ControlPlane {
    type Target = Cluster;

    fn deref(&self) -> &Cluster {
        &self.cluster
    }
}

impl Drop for ControlPlane {
    fn drop(&mut self) {
        if let Err(error) = outcome(&mut self.script("down")) {
            eprintln!("cluster.sh down failed: {error}");
        }
    }
}

impl ControlPlaneBuilder {
    /// Adds the controller manager and the scheduler.
    pub fn controllers(self) -> Self {
        Self { shape: None, ..self }
    }

    /// Adds the controllers and a node, `localhost`, that runs pods.
    pub fn node(self) -> Self {
        Self { shape: Some("--node"), ..self }
    }

    /// Runs another release, such as `path_from_env("K8S_BIN_1_17")`.
    pub fn binaries(self, folder: impl Into<PathBuf>) -> Self {
        Self { binaries: Some(folder.into()), ..self }
    }

    /// Adds a flag of the API server, such as `--watch-cache=false`.
    pub fn flag(mut self, flag: impl Into<String>) -> Self {
        self.flags.push(flag.into());
        self
    }

    /// Starts the cluster and waits until it is ready.
    pub fn start(self) -> ControlPlane {
        let binaries = self.binaries.unwrap_or_else(|| path_from_env("K8S_BIN"));
        loop {
            let folder = TempDir::with_prefix("k8s-").unwrap();
            let cluster = Cluster::new(folder.path().join("cluster"), binaries.clone());
            let plane = ControlPlane { cluster, _folder: folder };
            let mut up = plane.script("up");
            up.args(self.shape).arg("--").args(&self.flags).env("BASE_PORT", free_ports().to_string());
            match outcome(&mut up) {
                Ok(_) => return plane,
                Err(error) if error.contains("address already in use") => {}
                Err(error) => panic!("cluster.sh up failed: {error}"),
            }
        }
    }
}

/// The first of four free ports, below the range from which the kernel serves outgoing connections.
fn free_ports() -> u16 {
    let is_free =
        |first: &u16| (*first..first + 4).all(|port| TcpListener::bind(("127.0.0.1", port)).is_ok());
    (0..100).map(|_| fastrand::u16(5000..8000) * 4).find(is_free).expect("no free ports")
}
