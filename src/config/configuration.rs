//! The settings of a client.

use std::{collections::BTreeMap, fmt, path::PathBuf, sync::Arc, time::Duration};

use super::{
    Login, read_pem,
    setters::{optional_setters, setters},
};
use crate::{Error, Result, error::Detail};

pub(crate) type TokenProvider = Arc<dyn Fn() -> Result<String> + Send + Sync>;
type WarningHandler = Arc<dyn Fn(&str) + Send + Sync>;

/// The settings of a client, under Python's names where Python has them. `Debug` shows no credential.
///
/// ```
/// use std::time::Duration;
/// use kubernetes::config::Configuration;
///
/// let configuration = Configuration::new("https://cluster.example:6443")
///     .with_ssl_ca_cert("ca.crt")
///     .with_token_file("token")
///     .with_connect_timeout(Duration::from_secs(3));
/// assert!(configuration.verify_ssl);
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Configuration {
    /// The server's URL. A path in it goes before that of every request. Without a scheme it is `https`.
    ///
    /// Credentials from a kubeconfig or a service account are never sent to an `http://` address.
    pub host: String,
    /// The namespace that `ApiClient::default_namespace` reports.
    pub namespace: Option<String>,

    /// Whether the server's certificate is checked. Without that, anyone on the way can read the credentials.
    pub verify_ssl: bool,
    /// A PEM file of the CAs to trust, in place of the system's.
    pub ssl_ca_cert: Option<PathBuf>,
    /// The CAs to trust, as PEM. It beats `ssl_ca_cert`.
    pub ca_cert_data: Option<Vec<u8>>,
    /// The name to ask for and to expect in the server's certificate, in place of the host's.
    pub tls_server_name: Option<String>,

    /// A PEM file with the client certificate and its chain. It is read again as it rotates.
    pub cert_file: Option<PathBuf>,
    /// The client certificate and its chain, as PEM. It beats `cert_file`.
    pub cert_data: Option<Vec<u8>>,
    /// A PEM file with the client certificate's key, unless that is with the certificate.
    pub key_file: Option<PathBuf>,
    /// The client certificate's key, as PEM. It beats `key_file`.
    pub key_data: Option<Vec<u8>>,
    /// A bearer token, without the word `Bearer`. Python's `api_key`.
    pub token: Option<String>,
    /// A file with a bearer token, read again as it rotates. It beats `token` if it can be read.
    pub token_file: Option<PathBuf>,
    /// The user for basic authentication.
    pub username: Option<String>,
    /// The password for basic authentication.
    pub password: Option<String>,
    /// Whom to act as.
    pub impersonate: Option<Impersonation>,
    /// Whether renewed OIDC tokens are saved to the kubeconfig that they came from. On by default.
    pub persist_config: bool,

    /// The URL of an `http`, `https` or `socks5` proxy. Without one, `HTTPS_PROXY` applies.
    pub proxy: Option<String>,
    /// Hosts, domains and CIDR blocks that are reached without a proxy, in place of `NO_PROXY`.
    pub no_proxy: Option<String>,
    /// The `User-Agent`. Up to its first `/` it is also the default field manager.
    pub user_agent: Option<String>,
    /// Headers for every request.
    pub default_headers: Vec<(String, String)>,
    /// Whether to do without gzip, which costs more than it saves on a fast network.
    pub disable_compression: bool,
    /// Whether lists and watches of built-in kinds ask for JSON. Protobuf gives the same objects, sooner.
    pub disable_protobuf: bool,

    /// The limit on opening a connection, with DNS, proxy and TLS. 10 s by default.
    pub connect_timeout: Duration,
    /// How long the server may be silent during an ordinary request. 70 s by default.
    pub read_timeout: Option<Duration>,
    /// How long a request may take, or a stream to open, if its call sets no `request_timeout`. None by default.
    pub request_timeout: Option<Duration>,
    /// How long an exec, an attach or a port-forward may leave its pings unanswered. 60 s by default.
    pub ping_timeout: Option<Duration>,
    /// The time before and between TCP keepalive probes. 30 s by default.
    pub tcp_keepalive: Option<Duration>,
    /// How often a request is sent again when that is safe. By default 4 times after a fault and 10
    /// times when the server asks for it.
    pub retries: Option<u32>,
    /// How many idle connections are kept. 32 by default.
    pub connection_pool_maxsize: usize,
    /// The limit on a reply that is held whole, after decompression. 1 GiB by default.
    pub max_reply_bytes: u64,
    /// How many requests a second the client and its clones send at most, on average. No limit by default.
    pub qps: Option<f64>,
    /// How many requests may go at once under `qps`, after a quiet time. 10 by default.
    pub burst: u32,

    pub(crate) token_provider: Option<TokenProvider>,
    pub(crate) warning_handler: Option<WarningHandler>,
    pub(crate) login: Option<Login>,
    /// The file and the entries that this was loaded from, for error messages.
    pub(crate) origin: Option<String>,
    /// The settings as a loader made them, which tells its credentials from those that the caller has set.
    pub(crate) loaded: Option<Arc<Self>>,
}

impl Configuration {
    /// Settings for the server at `host`, with the system's CAs and no credentials.
    pub fn new(host: impl Into<String>) -> Self {
        Self {
            host: host.into(),
            namespace: None,
            verify_ssl: true,
            ssl_ca_cert: None,
            ca_cert_data: None,
            tls_server_name: None,
            cert_file: None,
            cert_data: None,
            key_file: None,
            key_data: None,
            token: None,
            token_file: None,
            username: None,
            password: None,
            impersonate: None,
            persist_config: true,
            proxy: None,
            no_proxy: None,
            user_agent: None,
            default_headers: Vec::new(),
            disable_compression: false,
            disable_protobuf: false,
            connect_timeout: Duration::from_secs(10),
            // The server itself gives up on a request after 60 s, and says why.
            read_timeout: Some(Duration::from_secs(70)),
            request_timeout: None,
            ping_timeout: Some(Duration::from_secs(60)),
            tcp_keepalive: Some(Duration::from_secs(30)),
            retries: None,
            connection_pool_maxsize: 32,
            max_reply_bytes: 1 << 30,
            qps: None,
            burst: 10,
            token_provider: None,
            warning_handler: None,
            login: None,
            origin: None,
            loaded: None,
        }
    }

    setters! {
        with_host: host: impl Into<String>;
        with_verify_ssl: verify_ssl: bool;
        with_impersonate: impersonate: Impersonation;
        with_persist_config: persist_config: bool;
        with_disable_compression: disable_compression: bool;
        with_disable_protobuf: disable_protobuf: bool;
        with_connect_timeout: connect_timeout: Duration;
        with_read_timeout: read_timeout: impl Into<Option<Duration>>;
        with_request_timeout: request_timeout: impl Into<Option<Duration>>;
        with_ping_timeout: ping_timeout: impl Into<Option<Duration>>;
        with_tcp_keepalive: tcp_keepalive: impl Into<Option<Duration>>;
        with_retries: retries: u32;
        with_connection_pool_maxsize: connection_pool_maxsize: usize;
        with_max_reply_bytes: max_reply_bytes: u64;
    }

    optional_setters! {
        with_namespace: namespace: String;
        with_ssl_ca_cert: ssl_ca_cert: PathBuf, clearing ca_cert_data;
        with_ca_cert_data: ca_cert_data: Vec<u8>, clearing ssl_ca_cert;
        with_tls_server_name: tls_server_name: String;
        with_cert_file: cert_file: PathBuf, clearing cert_data;
        with_cert_data: cert_data: Vec<u8>, clearing cert_file;
        with_key_file: key_file: PathBuf, clearing key_data;
        with_key_data: key_data: Vec<u8>, clearing key_file;
        with_token: token: String, clearing token_file;
        with_token_file: token_file: PathBuf, clearing token;
        with_username: username: String;
        with_password: password: String;
        with_proxy: proxy: String;
        with_no_proxy: no_proxy: String;
        with_user_agent: user_agent: String;
    }

    /// Sets [`qps`](Self::qps) and [`burst`](Self::burst). A request past the limit waits for its turn.
    #[must_use]
    pub fn with_rate_limit(self, qps: f64, burst: u32) -> Self {
        Self { qps: Some(qps), burst, ..self }
    }

    /// Adds to [`default_headers`](Self::default_headers). Python's `set_default_header`.
    #[must_use]
    pub fn with_default_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.default_headers.push((name.into(), value.into()));
        self
    }

    /// Asks `provider` for the bearer token before each request, and again after a 401. It beats
    /// every other source of a token, and does its own caching. Python's `refresh_api_key_hook`.
    #[must_use]
    pub fn with_token_provider(
        mut self,
        provider: impl Fn() -> Result<String> + Send + Sync + 'static,
    ) -> Self {
        self.token_provider = Some(Arc::new(provider));
        self
    }

    /// Gives `handler` the text of every `Warning` header. Without one, each distinct warning is
    /// printed once on stderr.
    #[must_use]
    pub fn with_warning_handler(mut self, handler: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.warning_handler = Some(Arc::new(handler));
        self
    }

    /// Forgets every credential, a kubeconfig's plugin and impersonation included, and keeps the rest.
    /// A server goes by a client certificate before a token, so call this before giving a loaded
    /// configuration the token of somebody else.
    #[must_use]
    pub fn without_credentials(mut self) -> Self {
        self.default_headers.retain(|(name, _)| !name.eq_ignore_ascii_case("authorization"));
        Self {
            cert_file: None,
            cert_data: None,
            key_file: None,
            key_data: None,
            token: None,
            token_file: None,
            username: None,
            password: None,
            impersonate: None,
            token_provider: None,
            login: None,
            ..self
        }
    }

    /// Records the settings as loaded, and their `origin` for error messages. Every loader calls it last.
    pub(super) fn loaded_from(self, origin: String) -> Self {
        Self { origin: Some(origin), loaded: Some(Arc::new(self.clone())), ..self }
    }

    /// The settings for an `http://` server: as with kubectl, without the credentials that were loaded.
    pub(crate) fn for_clear_text(&self) -> Self {
        let mut kept = Self { login: None, ..self.clone() };
        let Some(loaded) = &self.loaded else { return kept };
        kept.token.take_if(|_| self.token == loaded.token);
        kept.token_file.take_if(|_| self.token_file == loaded.token_file);
        if self.password == loaded.password && (self.password.is_some() || self.username == loaded.username) {
            (kept.username, kept.password) = (None, None);
        }
        if url_login(&self.host) == url_login(&loaded.host) {
            kept.host = without_login(&self.host);
        }
        kept
    }

    pub(crate) fn ca_pem(&self) -> Result<Option<String>> {
        read_pem(self.ca_cert_data.as_deref(), self.ssl_ca_cert.as_deref(), "the certificate authority")
    }

    /// Adds to a configuration error where the settings came from.
    pub(crate) fn blame(&self, error: Error) -> Error {
        match (&self.origin, &error) {
            (Some(origin), Error::Config(_)) => {
                error.rebuilder()(Detail::new(format_args!("{origin}: {error}")).caused_by(error))
            }
            _ => error,
        }
    }
}

impl fmt::Debug for Configuration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let credentials = [
            ("client certificate", self.cert_data.is_some() || self.cert_file.is_some()),
            ("token", self.token.is_some()),
            ("token file", self.token_file.is_some()),
            ("token provider", self.token_provider.is_some()),
            ("password", self.username.is_some()),
            ("exec plugin", matches!(self.login, Some(Login::Exec(_)))),
            ("oidc", matches!(self.login, Some(Login::Oidc(_)))),
        ];
        let credentials: Vec<_> = credentials.iter().filter(|(_, set)| *set).map(|(kind, _)| kind).collect();
        f.debug_struct("Configuration")
            .field("host", &without_login(&self.host))
            .field("namespace", &self.namespace)
            .field("verify_ssl", &self.verify_ssl)
            .field("ssl_ca_cert", &self.ssl_ca_cert)
            .field("tls_server_name", &self.tls_server_name)
            .field("credentials", &credentials)
            .field("impersonate", &self.impersonate)
            .field("proxy", &self.proxy.as_deref().map(without_login))
            .field("connect_timeout", &self.connect_timeout)
            .field("read_timeout", &self.read_timeout)
            .field("retries", &self.retries)
            .finish_non_exhaustive()
    }
}

fn url_login(url: &str) -> Option<&str> {
    url.rsplit_once('@')?.0.rsplit("://").next()
}

pub(super) fn without_login(url: &str) -> String {
    let Some((login, rest)) = url.rsplit_once('@') else { return url.to_owned() };
    login.split_once("://").map_or_else(|| rest.to_owned(), |(scheme, _)| format!("{scheme}://{rest}"))
}

/// Another user to act as, like kubectl's `--as`. The real user needs the `impersonate` permission.
///
/// ```
/// use kubernetes::config::Impersonation;
///
/// let auditor = Impersonation::new("auditor").with_groups(["dev", "ops"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Impersonation {
    /// The user's name.
    pub user: String,
    /// The user's id.
    pub uid: Option<String>,
    /// The user's groups.
    pub groups: Vec<String>,
    /// Further attributes, such as scopes.
    pub extra: BTreeMap<String, Vec<String>>,
}

impl Impersonation {
    /// Acts as `user`.
    pub fn new(user: impl Into<String>) -> Self {
        Self { user: user.into(), uid: None, groups: Vec::new(), extra: BTreeMap::new() }
    }

    optional_setters! {
        with_uid: uid: String;
    }

    /// Sets [`groups`](Self::groups)
    #[must_use]
    pub fn with_groups(mut self, groups: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.groups = owned(groups);
        self
    }

    /// Sets one key of [`extra`](Self::extra)
    #[must_use]
    pub fn with_extra(
        mut self,
        key: impl Into<String>,
        values: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        self.extra.insert(key.into(), owned(values));
        self
    }
}

fn owned(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    texts.into_iter().map(|text| text.as_ref().to_owned()).collect()
}
