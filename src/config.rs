//! Where the cluster is and how to log in to it.
//!
//! A loader turns a kubeconfig, or a pod's service account, into a [`Configuration`]: a plain value
//! that can be changed before it is given to `ApiClient::new`.
//!
//! ```no_run
//! use kubernetes::config::{self, KubeConfig};
//!
//! let as_kubectl_would = config::load_config()?;
//! let staging = KubeConfig::load()?.configuration_for("staging")?.with_retries(0);
//! # Ok::<(), kubernetes::Error>(())
//! ```

mod configuration;
mod edit;
mod entry;
mod fields;
mod files;
mod incluster;
mod kubeconfig;
mod login;
mod overrides;
mod paths;
mod resolve;
mod save;
mod setters;
mod view;
mod write_back;

use serde_json::Value;

pub(crate) use self::{
    configuration::TokenProvider,
    files::{FILE_FRESHNESS, read_pem, read_text},
    login::{ExecPlugin, Interactive, Login, Oidc, OidcTokens},
};
pub use self::{
    configuration::{Configuration, Impersonation},
    kubeconfig::{Context, KubeConfig},
    overrides::Overrides,
};
use crate::{Error, Result};

/// Loads the current context of the kubeconfig or, in a pod that has no kubeconfig, the pod's
/// service account.
///
/// A kubeconfig that cannot be used is an error, and so is a `KUBECONFIG` that names no existing
/// file: neither falls back to the pod's cluster. [`Error::is_config_missing`] tells nothing to load from
/// something broken.
pub fn load_config() -> Result<Configuration> {
    load_config_with(&Overrides::new())
}

/// [`load_config`] with kubectl's flags. With a `server` among them it needs no kubeconfig, and does not use
/// a pod's service account.
pub fn load_config_with(overrides: &Overrides) -> Result<Configuration> {
    let pod = incluster::Pod::this();
    let kubeconfig = match KubeConfig::load_if_any() {
        Ok(Some(kubeconfig)) => kubeconfig,
        Err(error) if !(error.is_config_missing() && overrides.has_server()) => return Err(error),
        _ if overrides.has_server() => KubeConfig::new().inside(&pod),
        _ if pod.server().is_some() => return overrides.in_pod(&pod),
        _ => return Err(Error::config_missing(format!("{}, and this is not a pod", paths::none_found()))),
    };
    kubeconfig.configuration_with(overrides)
}

/// As with kubectl's `--kubeconfig`.
#[cfg(feature = "cli")]
pub(crate) fn load_file_with(path: &std::path::Path, overrides: &Overrides) -> Result<Configuration> {
    KubeConfig::from_file(path)?.inside(&incluster::Pod::this()).configuration_with(overrides)
}

/// Loads the current context from the files in `KUBECONFIG`, or else from `~/.kube/config`.
///
/// For Python's `config_file` and `context` arguments, see [`KubeConfig`].
pub fn load_kube_config() -> Result<Configuration> {
    KubeConfig::load()?.configuration()
}

/// Loads the current context of a kubeconfig that is held as a JSON value.
pub fn load_kube_config_from_dict(config_dict: Value) -> Result<Configuration> {
    KubeConfig::from_dict(config_dict)?.configuration()
}

/// Loads the service account of the pod that this program runs in. Its token is read again as it rotates.
pub fn load_incluster_config() -> Result<Configuration> {
    incluster::Pod::this().configuration()
}

/// Returns every context of the kubeconfig, and the current one.
pub fn list_kube_config_contexts() -> Result<(Vec<Context>, Option<Context>)> {
    let kubeconfig = KubeConfig::load()?;
    Ok((kubeconfig.contexts().to_vec(), kubeconfig.current_context().cloned()))
}
