//! Running a credential plugin.

use std::{
    env, fmt,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use chrono::{DateTime, Datelike};
use serde_json::{Value, json};

use super::{Credential, output::wait_with_output};
use crate::{
    Error, Result,
    config::{Configuration, ExecPlugin, Interactive},
    error::Tag,
    transport::{context::RequestContext, failure, tls::Identity},
    yaml,
};

/// Enough for a person to log in with a browser.
const TIME_LIMIT: Duration = Duration::from_secs(600);

pub(super) fn name(plugin: &ExecPlugin) -> String {
    format!("the exec plugin {}", plugin.command.display())
}

pub(super) fn run(plugin: &ExecPlugin, configuration: &Configuration) -> Result<Credential> {
    spawn_and_read(plugin, configuration).map_err(|error| match error {
        Error::Config(detail) => Error::Config(detail.tagged(Tag::CredentialFetch)),
        error => error,
    })
}

fn spawn_and_read(plugin: &ExecPlugin, configuration: &Configuration) -> Result<Credential> {
    let name = name(plugin);
    let failed = |cause: &dyn fmt::Display| Error::config(format!("{name} {cause}"));
    let interactive = plugin.interactive != Interactive::Never && io::stdin().is_terminal();
    if plugin.interactive == Interactive::Always && !interactive {
        return Err(failed(&"needs a terminal (interactiveMode: Always), and stdin is not one"));
    }
    let mut child = Command::new(locate(&plugin.command))
        .args(&plugin.args)
        .envs(plugin.env.iter().map(|(name, value)| (name, value)))
        .env("KUBERNETES_EXEC_INFO", exec_info(plugin, configuration, interactive)?.to_string())
        .stdin(if interactive { Stdio::inherit() } else { Stdio::null() })
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| match (error.kind(), &plugin.install_hint) {
            (io::ErrorKind::NotFound, Some(hint)) => failed(&format_args!("was not found: {hint}")),
            (io::ErrorKind::NotFound, None) => failed(&"was not found; install it or put it on PATH"),
            _ => failed(&format_args!("cannot be started: {error}")),
        })?;
    let finished = wait_with_output(
        &mut child,
        &RequestContext::default().with_timeout(TIME_LIMIT, "the limit on a plugin"),
    );
    let (status, output) = finished.map_err(|error| {
        child.kill().and_then(|()| child.wait()).ok();
        failure(&name, error)
    })?;
    if !status.success() {
        return Err(failed(&format_args!("failed with {status}; what it had to say is on stderr")));
    }
    credential(&output, &plugin.api_version)
        .map_err(|cause| failed(&format_args!("gave no credential: {cause}")))
}

/// Searches our own `PATH`. `Command` would search the plugin's, and miss a `.cmd` file on Windows.
fn locate(command: &Path) -> PathBuf {
    let extensions: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat", ""] } else { &[""] };
    let path = env::var_os("PATH").filter(|_| command.parent() == Some(Path::new(""))).unwrap_or_default();
    let directories = env::split_paths(&path).filter(|directory| directory.is_absolute());
    let mut candidates = directories.flat_map(|directory| {
        extensions.iter().map(move |extension| directory.join(format!("{}{extension}", command.display())))
    });
    candidates.find(|candidate| is_executable(candidate)).unwrap_or_else(|| command.to_owned())
}

fn is_executable(path: &Path) -> bool {
    let Ok(metadata) = path.metadata() else { return false };
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}

fn exec_info(plugin: &ExecPlugin, configuration: &Configuration, interactive: bool) -> Result<Value> {
    let mut spec = json!({ "interactive": interactive });
    if plugin.provide_cluster_info {
        let mut cluster = json!({
            "server": configuration.host,
            "tls-server-name": configuration.tls_server_name,
            "insecure-skip-tls-verify": !configuration.verify_ssl,
            "certificate-authority-data": configuration.ca_pem()?.map(|pem| BASE64_STANDARD.encode(pem)),
            "proxy-url": configuration.proxy,
            "disable-compression": configuration.disable_compression,
        });
        if let Value::Object(fields) = &mut cluster {
            fields.retain(|_, value| !value.is_null() && *value != false);
            fields.insert("config".into(), plugin.cluster_config.clone().unwrap_or_default());
        }
        spec["cluster"] = cluster;
    }
    Ok(json!({ "apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec }))
}

/// The error quotes none of the output.
fn credential(output: &[u8], api_version: &str) -> Result<Credential> {
    let reply = yaml::first_document(output)?;
    if reply["apiVersion"] != api_version {
        let is_version = |text: &&str| {
            let version = text.strip_prefix("client.authentication.k8s.io/");
            version.is_some_and(|version| version.len() < 12 && version.chars().all(char::is_alphanumeric))
        };
        if let Some(other) = reply["apiVersion"].as_str().filter(is_version) {
            return Err(Error::config(format!(
                "it answered in apiVersion {other}, and the kubeconfig asks for {api_version}; update the \
                 plugin or the kubeconfig"
            )));
        }
        return Err(Error::config(format!(
            "its output is not an ExecCredential with apiVersion {api_version}"
        )));
    }
    let text = |key: &str| reply["status"][key].as_str().filter(|text| !text.is_empty());
    let mut credential = match text("token") {
        Some(token) => Credential::bearer(token, "status.token")?,
        None => Credential::default(),
    };
    match (text("clientCertificateData"), text("clientKeyData")) {
        (Some(certificate), Some(key)) => {
            let identity = Identity { certificate: certificate.into(), key: key.into() };
            identity.check()?;
            credential.identity = Some(Arc::new(identity));
        }
        (None, None) if credential.authorization.is_some() => {}
        _ => {
            return Err(Error::config(
                "status needs a token, or both clientCertificateData and clientKeyData",
            ));
        }
    }
    if let Some(time) = text("expirationTimestamp") {
        let time = DateTime::parse_from_rfc3339(time)
            .map_err(|_| Error::config("status.expirationTimestamp is not an RFC 3339 time"))?;
        // A plugin in Go writes the zero time, in year 1, for "never". Windows has no time that early.
        credential.expires = (time.year() > 1).then(|| time.to_utc().max(DateTime::UNIX_EPOCH).into());
    }
    Ok(credential)
}
