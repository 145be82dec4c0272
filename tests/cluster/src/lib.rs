//! The harness of the suite that runs against a real cluster. `scripts/cluster-test.sh` runs the suite.
//!
//! Tests share one cluster with a node, and keep to a [`Namespace`] or a [`Crd`] of their own. A test that
//! disturbs the server starts a [`ControlPlane`]. The user's kubeconfig is never read.

mod cluster;
mod control_plane;
mod crd;
#[rustfmt::skip]
mod generated;
mod namespace;

// The generator's samples. In a library they also go through rustdoc, which looks for doctests in them.
#[rustfmt::skip]
#[path = "../../../codegen/tests/generated/gadgets.rs"]
pub mod gadgets;
#[rustfmt::skip]
#[path = "../../../codegen/tests/generated/odd.rs"]
pub mod odd;

use std::{
    env,
    path::PathBuf,
    process::Command,
    sync::LazyLock,
    thread,
    time::{Duration, Instant},
};

use kubernetes::{client::ApiClient, config::Configuration};

pub use cluster::Cluster;
pub use control_plane::{ControlPlane, ControlPlaneBuilder};
pub use crd::Crd;
pub use namespace::{IMAGE, Namespace, busybox_pod};

/// How long to wait for something that must happen, on however busy a machine.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// The cluster that the whole suite shares.
pub fn cluster() -> &'static Cluster {
    static SHARED: LazyLock<Cluster> =
        LazyLock::new(|| Cluster::new(path_from_env("CLUSTER_DIR"), path_from_env("K8S_BIN")));
    &SHARED
}

/// The administrator's settings for the shared cluster.
pub fn configuration() -> Configuration {
    cluster().configuration()
}

/// A new client of the shared cluster.
pub fn client() -> ApiClient {
    cluster().client()
}

/// What kubectl prints for the shared cluster. Panics if it fails.
#[track_caller]
pub fn kubectl(args: &[&str]) -> String {
    cluster().kubectl(args)
}

/// The path in a variable that the scripts export, such as `K8S_BIN_1_17` or `K8S_PYTHON`.
#[track_caller]
pub fn path_from_env(variable: &str) -> PathBuf {
    let Some(path) = env::var_os(variable).filter(|path| !path.is_empty()) else {
        panic!(
            "{variable} is not set: export what scripts/install-test-tools.sh prints, \
             then run this suite through scripts/cluster-test.sh"
        );
    };
    path.into()
}

/// `prefix` with a random ending.
pub fn unique_name(prefix: &str) -> String {
    format!("{prefix}-{:08x}", fastrand::u32(..))
}

/// Asks `probe` until it has a value. Panics after [`PATIENCE`], naming `what` was awaited.
#[track_caller]
pub fn eventually_some<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "timed out waiting for {what}");
        thread::sleep((start.elapsed() / 4).clamp(Duration::from_millis(50), Duration::from_secs(1)));
    }
}

/// Asks `holds` until it is true. Panics after [`PATIENCE`], naming `what` was awaited.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    eventually_some(what, || holds().then_some(()));
}

/// Cargo, in the repository.
pub fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    // Build scripts watch these, which describe the test's own package, and would run again.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    cargo
}
