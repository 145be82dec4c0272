//! Picking a kubeconfig's entries, and changing them as kubectl's flags do.

use std::{fmt, path::PathBuf};

use serde_json::{Value, json};

use super::{
    Configuration, KubeConfig,
    configuration::without_login,
    edit,
    entry::{Entry, Kind, Source},
    incluster::Pod,
    resolve,
    setters::{optional_setters, setters},
};
use crate::Result;

/// Settings that beat a kubeconfig's, named after kubectl's flags. An empty one counts as not set.
///
/// ```
/// use kubernetes::config::{KubeConfig, Overrides};
///
/// let overrides = Overrides::new().with_server("https://cluster.example").with_token("abc").with_namespace("shop");
/// assert_eq!(KubeConfig::new().configuration_with(&overrides)?.namespace.as_deref(), Some("shop"));
/// # Ok::<(), kubernetes::Error>(())
/// ```
#[derive(Clone, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(about = None, long_about = None))]
#[non_exhaustive]
pub struct Overrides {
    /// The context to use in place of the current one.
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub context: Option<String>,
    /// The cluster entry to use in place of the context's.
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub cluster: Option<String>,
    /// The user entry to use in place of the context's.
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub user: Option<String>,
    /// The namespace to use in place of the context's.
    #[cfg_attr(feature = "cli", arg(long, short, global = true))]
    pub namespace: Option<String>,
    /// The server's URL. It drops the entry's TLS server name.
    #[cfg_attr(feature = "cli", arg(long, short, global = true))]
    pub server: Option<String>,
    /// A PEM file of the CAs to trust.
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "FILE"))]
    pub certificate_authority: Option<PathBuf>,
    /// Accept any certificate from the server, and so let anyone on the way read the credentials.
    #[cfg_attr(feature = "cli", arg(long, global = true, action = clap::ArgAction::Set, num_args = 0..=1))]
    #[cfg_attr(
        feature = "cli",
        arg(value_name = "BOOL", hide_default_value = true, hide_possible_values = true)
    )]
    #[cfg_attr(
        feature = "cli",
        arg(require_equals = true, default_value = "false", default_missing_value = "true")
    )]
    pub insecure_skip_tls_verify: bool,
    /// The name to expect in the server's certificate.
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "NAME"))]
    pub tls_server_name: Option<String>,
    /// Do without gzip.
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub disable_compression: bool,
    /// A bearer token. The entry's client certificate is still sent, and the server prefers that.
    #[cfg_attr(feature = "cli", arg(long, global = true))]
    pub token: Option<String>,
    /// A PEM file with the client certificate.
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "FILE"))]
    pub client_certificate: Option<PathBuf>,
    /// A PEM file with the client certificate's key.
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "FILE"))]
    pub client_key: Option<PathBuf>,
    /// The user to act as.
    #[cfg_attr(feature = "cli", arg(long = "as", global = true, value_name = "USER"))]
    pub as_user: Option<String>,
    /// The id of the user to act as.
    #[cfg_attr(feature = "cli", arg(long, global = true, value_name = "UID"))]
    pub as_uid: Option<String>,
    /// The groups of the user to act as.
    #[cfg_attr(feature = "cli", arg(long = "as-group", global = true, value_name = "GROUP"))]
    pub as_groups: Vec<String>,
}

impl Overrides {
    /// None is set.
    pub fn new() -> Self {
        Self::default()
    }

    optional_setters! {
        with_context: context: String;
        with_cluster: cluster: String;
        with_user: user: String;
        with_namespace: namespace: String;
        with_server: server: String;
        with_certificate_authority: certificate_authority: PathBuf;
        with_tls_server_name: tls_server_name: String;
        with_token: token: String;
        with_client_certificate: client_certificate: PathBuf;
        with_client_key: client_key: PathBuf;
        with_as_user: as_user: String;
        with_as_uid: as_uid: String;
    }

    setters! {
        with_insecure_skip_tls_verify: insecure_skip_tls_verify: bool;
        with_disable_compression: disable_compression: bool;
        with_as_groups: as_groups: Vec<String>;
    }

    pub(super) fn has_server(&self) -> bool {
        given(&self.server).is_some()
    }

    /// The service account's settings, as the entries that the overrides change.
    pub(super) fn in_pod(&self, pod: &Pod) -> Result<Configuration> {
        let own = pod.configuration()?;
        if self.patch(Kind::Cluster)? == json!({})
            && self.patch(Kind::User)? == json!({})
            && self.picks_no_entry()
        {
            return Ok(Configuration {
                namespace: given(&self.namespace).map(Into::into).or(own.namespace.clone()),
                ..own
            });
        }
        let mut kubeconfig = KubeConfig::new().inside(pod);
        kubeconfig.default_source = Source::in_memory("the pod's service account").into();
        kubeconfig
            .set_cluster("pod", json!({"server": own.host, "certificate-authority": own.ssl_ca_cert}))?;
        kubeconfig.set_user("pod", json!({"tokenFile": own.token_file}))?;
        kubeconfig.set_context("pod", json!({"cluster": "pod", "user": "pod"}))?;
        kubeconfig.resolve(given(&self.context).or(Some("pod")), self)
    }

    fn picks_no_entry(&self) -> bool {
        [&self.context, &self.cluster, &self.user].into_iter().all(|name| given(name).is_none())
    }

    /// What to merge into the cluster's or the user's entry.
    fn patch(&self, kind: Kind) -> Result<Value> {
        let path = |path: &Option<PathBuf>| serde_json::to_value(path);
        let mut patch = match kind {
            Kind::Cluster => json!({
                "server": self.server,
                "certificate-authority": path(&self.certificate_authority)?,
                "insecure-skip-tls-verify": self.insecure_skip_tls_verify,
                "tls-server-name": self.tls_server_name,
                "disable-compression": self.disable_compression,
            }),
            _ => json!({
                "token": self.token,
                "client-certificate": path(&self.client_certificate)?,
                "client-key": path(&self.client_key)?,
                "as": self.as_user,
                "as-uid": self.as_uid,
                "as-groups": self.as_groups,
            }),
        };
        if let Some(fields) = patch.as_object_mut() {
            fields.retain(|_, value| edit::is_set(value));
            if fields.contains_key("server") {
                fields.entry("tls-server-name").or_insert(Value::Null);
            }
        }
        edit::complete(patch)
    }
}

fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().filter(|value| !value.is_empty())
}

impl KubeConfig {
    /// The settings that kubectl would use with these flags.
    pub fn configuration_with(&self, overrides: &Overrides) -> Result<Configuration> {
        self.resolve(given(&overrides.context).or(self.current_context.as_deref()), overrides)
    }

    pub(super) fn resolve(&self, context_name: Option<&str>, overrides: &Overrides) -> Result<Configuration> {
        match context_name {
            Some(name) => drop(self.entry(Kind::Context, name)?),
            None if overrides.has_server() || given(&overrides.cluster).is_some() => {}
            None => {
                return Err(self.error(format_args!(
                    "current-context is not set; pick one with `kubectl config use-context` ({})",
                    self.choices(Kind::Context)
                )));
            }
        }
        let context = context_name.and_then(|name| self.context(name));
        let (cluster_name, user_name) = context.map_or(("", ""), |it| (&it.cluster, &it.user));
        let undefined = |kind, entry| {
            let name = context_name.unwrap_or_default();
            self.error(format_args!("context {name:?} names the {kind} {entry:?}, which is not defined"))
        };
        let cluster = self.overridden(Kind::Cluster, cluster_name, &overrides.cluster, overrides)?;
        let cluster = cluster.ok_or_else(|| undefined("cluster", cluster_name))?;
        let user = self.overridden(Kind::User, user_name, &overrides.user, overrides)?;
        let mut configuration = resolve::configuration(&cluster, user.as_ref())?;
        if !user_name.is_empty() && user.is_none() && resolve::is_https(&configuration.host) {
            return Err(undefined("user", user_name));
        }
        let namespace = given(&overrides.namespace).or(context.and_then(|it| it.namespace.as_deref()));
        configuration.namespace = namespace.map(Into::into).or_else(|| self.pod_namespace.clone());
        Ok(configuration)
    }

    /// The entry that is `picked`, or else the context's. `None` if neither it nor any override for it exists.
    fn overridden(
        &self,
        kind: Kind,
        name: &str,
        picked: &Option<String>,
        overrides: &Overrides,
    ) -> Result<Option<Entry>> {
        let patch = overrides.patch(kind)?;
        let mut entry = match (given(picked), self.entries(kind).get(name)) {
            (Some(picked), _) => self.entry(kind, picked)?.clone(),
            (None, Some(entry)) => entry.clone(),
            (None, None) if patch == json!({}) => return Ok(None),
            (None, None) => self.new_entry(kind, name),
        };
        // An entry that is no mapping must not be mended by the merge.
        entry.fields()?;
        edit::merge(&mut entry.value, &patch);
        Ok(Some(entry))
    }
}

impl fmt::Debug for Overrides {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Overrides")
            .field("context", &self.context)
            .field("cluster", &self.cluster)
            .field("user", &self.user)
            .field("namespace", &self.namespace)
            .field("server", &self.server.as_deref().map(without_login))
            .field("as_user", &self.as_user)
            .finish_non_exhaustive()
    }
}
