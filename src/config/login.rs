//! The user entries that must fetch their credentials: exec plugins and OIDC.

use std::path::{self, PathBuf};

use serde_json::Value;

use super::{entry::Entry, fields::Fields};
use crate::Result;

const EXEC_V1: &str = "client.authentication.k8s.io/v1";
const EXEC_V1BETA1: &str = "client.authentication.k8s.io/v1beta1";
const EXEC_EXTENSION: &str = "client.authentication.k8s.io/exec";

#[derive(Clone)]
pub(crate) enum Login {
    Exec(ExecPlugin),
    Oidc(Oidc),
}

#[derive(Clone)]
pub(crate) struct ExecPlugin {
    pub api_version: String,
    pub command: PathBuf,
    pub args: Vec<String>,
    pub env: Vec<(String, String)>,
    pub install_hint: Option<String>,
    pub interactive: Interactive,
    pub provide_cluster_info: bool,
    /// The cluster's extension for plugins.
    pub cluster_config: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interactive {
    Never,
    IfAvailable,
    Always,
}

#[derive(Clone)]
pub(crate) struct Oidc {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    pub ca_file: Option<PathBuf>,
    pub ca_data: Option<Vec<u8>>,
    pub tokens: OidcTokens,
    /// The kubeconfig and the user entry that renewed tokens are saved to.
    pub file: Option<PathBuf>,
    pub user: String,
}

#[derive(Clone, PartialEq)]
pub(crate) struct OidcTokens {
    pub id: Option<String>,
    pub refresh: Option<String>,
}

impl Login {
    pub(super) fn read(user: &Entry, cluster: &Entry, has_token: bool) -> Result<Option<Self>> {
        let fields = user.fields()?;
        match (fields.get("exec"), fields.get("auth-provider")) {
            (Some(_), Some(_)) => Err(fields.error("both exec and auth-provider are set; keep one of them")),
            (Some(_), None) => Ok(Some(Self::Exec(exec(&fields.mapping("exec")?, &cluster.fields()?)?))),
            (None, Some(_)) if !has_token => {
                Ok(Some(Self::Oidc(oidc(&fields.mapping("auth-provider")?, user)?)))
            }
            (None, _) => Ok(None),
        }
    }
}

fn exec(exec: &Fields<'_>, cluster: &Fields<'_>) -> Result<ExecPlugin> {
    let api_version = exec.required("apiVersion")?;
    if ![EXEC_V1, EXEC_V1BETA1].contains(&api_version.as_str()) {
        return Err(exec.error(format_args!(
            "apiVersion {api_version:?} is not supported; update the plugin and use {EXEC_V1} or {EXEC_V1BETA1}"
        )));
    }
    let interactive = match exec.text("interactiveMode")?.as_deref() {
        Some("Never") => Interactive::Never,
        Some("IfAvailable") => Interactive::IfAvailable,
        Some("Always") => Interactive::Always,
        None if api_version == EXEC_V1BETA1 => Interactive::IfAvailable,
        _ => return Err(exec.error("interactiveMode must be Never, IfAvailable or Always")),
    };
    let command = exec.required("command")?;
    let variable = |item: &Fields<'_>| Ok((item.required("name")?, item.text("value")?.unwrap_or_default()));
    let extensions = cluster.mappings("extensions")?;
    let extension =
        extensions.iter().find(|item| item.get("name").is_some_and(|name| name == EXEC_EXTENSION));
    Ok(ExecPlugin {
        api_version,
        command: if command.contains(path::is_separator) { exec.anchored(&command) } else { command.into() },
        args: exec.texts("args")?,
        env: exec.mappings("env")?.iter().map(variable).collect::<Result<_>>()?,
        install_hint: exec.text("installHint")?,
        interactive,
        provide_cluster_info: exec.flag("provideClusterInfo")?,
        cluster_config: extension.and_then(|item| item.get("extension")).cloned(),
    })
}

fn oidc(provider: &Fields<'_>, user: &Entry) -> Result<Oidc> {
    let name = provider.required("name")?;
    let plugin = match name.as_str() {
        "oidc" => None,
        "gcp" => Some("the exec plugin gke-gcloud-auth-plugin"),
        "azure" => Some("the exec plugin kubelogin"),
        _ => Some("an exec plugin"),
    };
    if let Some(plugin) = plugin {
        return Err(
            provider.error(format_args!("{name:?} is not supported, nor is it by kubectl; use {plugin}"))
        );
    }
    let config = provider.mapping("config")?;
    let (ca_file, ca_data) = config.file_or_data("idp-certificate-authority")?;
    Ok(Oidc {
        issuer: config.required("idp-issuer-url")?,
        client_id: config.required("client-id")?,
        client_secret: config.text("client-secret")?,
        ca_file,
        ca_data,
        tokens: OidcTokens { id: config.text("id-token")?, refresh: config.text("refresh-token")? },
        file: user.source.file.clone(),
        user: user.name.clone(),
    })
}
