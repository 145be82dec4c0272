//! A kubeconfig that is stored in a Secret.

use super::Resources;
use crate::{
    Error, Result,
    api_client::ApiClient,
    config::{Configuration, KubeConfig},
    model::V1Secret,
    request::Read,
};

/// Where a Secret holds the kubeconfig of another cluster, and how to reach that cluster.
///
/// Whoever can write the Secret chooses its text, so a kubeconfig with an `exec` plugin, an auth provider or a
/// file path is refused. It may still name any server and proxy, unless [`with_server`](Self::with_server) is
/// set. The host's credentials are never sent there.
///
/// ```no_run
/// use kubernetes::{client::*, dynamic::KubeconfigSecret};
///
/// # fn example(host: ApiClient) -> kubernetes::Result<()> {
/// let secret = KubeconfigSecret::vcluster("team-a", "dev").with_server("https://dev.team-a.svc");
/// let namespaces = CoreV1Api::new(&secret.client(&host)?).list_namespace().call()?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KubeconfigSecret {
    namespace: String,
    name: String,
    key: String,
    server: Option<String>,
    tls_server_name: Option<String>,
}

impl KubeconfigSecret {
    /// The entry `key` of the Secret `name`.
    pub fn new(namespace: &str, name: &str, key: &str) -> Self {
        let (namespace, name, key) = (namespace.into(), name.into(), key.into());
        Self { namespace, name, key, server: None, tls_server_name: None }
    }

    /// Where vcluster stores it: the entry `config` of the Secret `vc-CLUSTER`. As a rule that kubeconfig
    /// names `localhost`, so set [`with_server`](Self::with_server).
    pub fn vcluster(namespace: &str, cluster: &str) -> Self {
        Self::new(namespace, &format!("vc-{cluster}"), "config")
    }

    /// Where Cluster API stores it: the entry `value` of the Secret `CLUSTER-kubeconfig`.
    pub fn cluster_api(namespace: &str, cluster: &str) -> Self {
        Self::new(namespace, &format!("{cluster}-kubeconfig"), "value")
    }

    /// Connects to `url`, and ignores the kubeconfig's server and proxy.
    #[must_use]
    pub fn with_server(self, url: impl Into<String>) -> Self {
        Self { server: Some(url.into()), ..self }
    }

    /// Expects `name` in the server's certificate, for an address that the certificate does not list.
    #[must_use]
    pub fn with_tls_server_name(self, name: impl Into<String>) -> Self {
        Self { tls_server_name: Some(name.into()), ..self }
    }

    /// Reads the Secret from `host` and returns a client of the other cluster.
    pub fn client(&self, host: &ApiClient) -> Result<ApiClient> {
        ApiClient::new(self.configuration(host)?)
    }

    /// Reads the Secret from `host` and returns the settings for the other cluster. The time limits, the
    /// retries, the limit on replies, the user agent and the warning handler are those of `host`.
    pub fn configuration(&self, host: &ApiClient) -> Result<Configuration> {
        self.load(self.text(&self.read(host).call()?)?, host)
    }

    pub(super) fn read(&self, host: &ApiClient) -> Read<V1Secret> {
        Resources::new(host).in_namespace(&self.namespace).read(&self.name)
    }

    pub(super) fn text<'a>(&self, secret: &'a V1Secret) -> Result<&'a [u8]> {
        let text = secret.data().get(&self.key).map(AsRef::as_ref);
        text.ok_or_else(|| Error::config(format_args!("{} has no entry {:?}", self.label(), self.key)))
    }

    pub(super) fn load(&self, text: &[u8], host: &ApiClient) -> Result<Configuration> {
        let mut loaded = KubeConfig::from_untrusted(text, &self.label())?.configuration()?;
        if let Some(server) = &self.server {
            (loaded.host, loaded.proxy) = (server.clone(), None);
        }
        let host = host.configuration();
        Ok(Configuration {
            tls_server_name: self.tls_server_name.clone().or(loaded.tls_server_name),
            connect_timeout: host.connect_timeout,
            read_timeout: host.read_timeout,
            ping_timeout: host.ping_timeout,
            retries: host.retries,
            max_reply_bytes: host.max_reply_bytes,
            user_agent: host.user_agent.clone(),
            warning_handler: host.warning_handler.clone(),
            ..loaded
        })
    }

    fn label(&self) -> String {
        format!("secret {}/{}", self.namespace, self.name)
    }
}
