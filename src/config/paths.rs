//! Where kubectl looks for kubeconfigs.

use std::{env, io, path::PathBuf};

pub(super) fn default_paths() -> Vec<PathBuf> {
    listed_paths()
        .unwrap_or_else(|| home().map(|home| home.join(".kube").join("config")).into_iter().collect())
}

/// A container's HOME may be /dev/null.
pub(super) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub(super) fn listed_paths() -> Option<Vec<PathBuf>> {
    let list = env::var_os("KUBECONFIG").filter(|list| !list.is_empty())?;
    Some(env::split_paths(&list).filter(|path| !path.as_os_str().is_empty()).collect())
}

/// On Windows kubectl, too, prefers a `HOME` that has a kubeconfig.
fn home() -> Option<PathBuf> {
    let preferred = env::var_os("HOME").map(PathBuf::from);
    preferred.filter(|home| cfg!(windows) && home.join(".kube/config").exists()).or_else(env::home_dir)
}

pub(super) fn none_found() -> String {
    let home_file = default_paths().pop().unwrap_or_else(|| "~/.kube/config".into());
    format!("no configuration found: KUBECONFIG is not set, {} is missing or empty", home_file.display())
}
