//! The service account of the pod that the program runs in.

use std::{env, path::PathBuf};

use super::{Configuration, read_text};
use crate::{Error, Result};

const SERVICE_ACCOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// The environment variables and the service account folder that the kubelet gives a container.
pub(super) struct Pod {
    host: Option<String>,
    port: Option<String>,
    namespace: Option<String>,
    account: PathBuf,
}

impl Pod {
    pub(super) fn this() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        Self {
            host: variable("KUBERNETES_SERVICE_HOST"),
            port: variable("KUBERNETES_SERVICE_PORT"),
            namespace: variable("POD_NAMESPACE"),
            account: SERVICE_ACCOUNT.into(),
        }
    }

    pub(super) fn server(&self) -> Option<String> {
        let (host, port) = (self.host.as_ref()?.trim_matches(['[', ']']), self.port.as_ref()?);
        Some(if host.contains(':') {
            format!("https://[{host}]:{port}")
        } else {
            format!("https://{host}:{port}")
        })
    }

    pub(super) fn configuration(&self) -> Result<Configuration> {
        let server = self.server().ok_or_else(|| {
            Error::config_missing(
                "this is not a pod: KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set",
            )
        })?;
        let token = self.account.join("token");
        read_text(&token, "the service account token")
            .map_err(|error| Error::config(format!("{error} (is automountServiceAccountToken off?)")))?;
        let mut configuration = Configuration::new(server).with_token_file(token);
        // Without the file the system's CAs apply, as with kubectl.
        configuration.ssl_ca_cert = Some(self.account.join("ca.crt")).filter(|path| path.exists());
        configuration.namespace = self.namespace_if_inside();
        Ok(configuration.loaded_from("the pod's service account".into()))
    }

    pub(super) fn namespace_if_inside(&self) -> Option<String> {
        self.server().filter(|_| self.account.join("token").is_file())?;
        self.namespace.clone().or_else(|| {
            let text = read_text(&self.account.join("namespace"), "the namespace").ok()?;
            Some(text.trim().to_owned()).filter(|name| !name.is_empty())
        })
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn pod(host: &str, files: &[(&str, &str)]) -> (Pod, tempfile::TempDir) {
        let directory = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(directory.path().join(name), text).unwrap();
        }
        let account = directory.path().to_owned();
        (Pod { host: Some(host.into()), port: Some("443".into()), namespace: None, account }, directory)
    }

    #[test]
    fn the_account_gives_the_token_the_ca_and_the_namespace() {
        let (mut pod, account) = pod("fd00::1", &[("token", "t"), ("ca.crt", ""), ("namespace", "web\n")]);
        let configuration = pod.configuration().unwrap();
        assert_eq!(configuration.host, "https://[fd00::1]:443");
        assert_eq!(configuration.token_file, Some(account.path().join("token")));
        assert_eq!(configuration.ssl_ca_cert, Some(account.path().join("ca.crt")));
        assert_eq!(configuration.namespace.as_deref(), Some("web"));
        pod.namespace = Some("from-variable".into());
        assert_eq!(pod.configuration().unwrap().namespace.as_deref(), Some("from-variable"));
    }

    #[test]
    fn only_the_token_is_required() {
        let (without_token, _account) = pod("192.0.2.1", &[]);
        assert!(without_token.configuration().unwrap_err().to_string().contains("automount"));
        let (pod, _account) = pod("192.0.2.1", &[("token", "t")]);
        let configuration = pod.configuration().unwrap();
        assert_eq!(configuration.host, "https://192.0.2.1:443");
        assert_eq!((configuration.ssl_ca_cert, configuration.namespace), (None, None));
    }
}
