//! From a cluster entry and a user entry to a `Configuration`.

use super::{Configuration, Impersonation, Login, entry::Entry, fields::Fields};
use crate::Result;

pub(super) fn configuration(cluster: &Entry, user: Option<&Entry>) -> Result<Configuration> {
    let mut configuration = server(&cluster.fields()?)?;
    let mut origin = format!("{}: cluster {:?}", cluster.source.label, cluster.name);
    if let Some(user) = user {
        let fields = user.fields()?;
        configuration.impersonate = impersonation(&fields)?;
        // As with kubectl, no credential is sent in the clear.
        if is_https(&configuration.host) {
            credentials(&fields, &mut configuration)?;
            let has_token = configuration.token.is_some() || configuration.token_file.is_some();
            configuration.login = Login::read(user, cluster, has_token)?;
        }
        origin += &format!(", user {:?}", user.name);
        if user.source.label != cluster.source.label {
            origin += &format!(" of {}", user.source.label);
        }
    }
    Ok(configuration.loaded_from(origin))
}

pub(super) fn is_https(server: &str) -> bool {
    server.split_once("://").is_some_and(|(scheme, _)| scheme.eq_ignore_ascii_case("https"))
}

fn server(cluster: &Fields<'_>) -> Result<Configuration> {
    let server = cluster.required("server")?;
    let scheme = if server.contains("://") { "" } else { "http://" };
    let mut configuration = Configuration::new(format!("{scheme}{}", server.trim()));
    (configuration.ssl_ca_cert, configuration.ca_cert_data) =
        cluster.file_or_data("certificate-authority")?;
    configuration.verify_ssl = !cluster.flag("insecure-skip-tls-verify")?;
    let has_ca = configuration.ssl_ca_cert.is_some() || configuration.ca_cert_data.is_some();
    if has_ca && !configuration.verify_ssl && is_https(&configuration.host) {
        return Err(
            cluster.error("insecure-skip-tls-verify contradicts certificate-authority; keep one of them")
        );
    }
    configuration.tls_server_name = cluster.text("tls-server-name")?;
    configuration.proxy = cluster.text("proxy-url")?;
    configuration.disable_compression = cluster.flag("disable-compression")?;
    Ok(configuration)
}

fn credentials(user: &Fields<'_>, configuration: &mut Configuration) -> Result<()> {
    (configuration.cert_file, configuration.cert_data) = user.file_or_data("client-certificate")?;
    (configuration.key_file, configuration.key_data) = user.file_or_data("client-key")?;
    configuration.token = user.text("token")?;
    configuration.token_file = user.path("tokenFile")?;
    configuration.username = user.text("username")?;
    configuration.password = user.text("password")?;
    if configuration.token.is_some() && configuration.username.is_some() {
        return Err(user.error("there is both a token and a username; keep one of them"));
    }
    Ok(())
}

fn impersonation(user: &Fields<'_>) -> Result<Option<Impersonation>> {
    let extra = user.mapping("as-user-extra")?;
    let who = Impersonation {
        user: user.text("as")?.unwrap_or_default(),
        uid: user.text("as-uid")?,
        groups: user.texts("as-groups")?,
        extra: extra.keys().map(|key| Ok((key.clone(), extra.texts(key)?))).collect::<Result<_>>()?,
    };
    match who.user.is_empty() {
        false => Ok(Some(who)),
        true if who == Impersonation::new("") => Ok(None),
        true => Err(user.error("as-uid, as-groups and as-user-extra need `as`")),
    }
}
