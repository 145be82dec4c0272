//! The sources of credentials: fixed values, token files, callbacks, exec plugins and OIDC.

mod credential;
mod exec;
mod oidc;
mod output;
mod renewing;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::Instant,
};

pub(super) use self::credential::Credential;
use self::renewing::Renewing;
use super::{address::Endpoint, basic_auth::basic_authorization, context::RequestContext};
use crate::{
    Error, Result,
    config::{Configuration, FILE_FRESHNESS, Login, TokenProvider, read_text},
    error::{Detail, Tag},
    sync::lock,
};

pub(super) enum Credentials {
    Fixed(Arc<Credential>),
    File(TokenFile),
    Callback(TokenProvider),
    Plugin(Renewing),
    Oidc(Renewing),
}

pub(super) struct TokenFile {
    path: PathBuf,
    copy: Mutex<(Arc<Credential>, Instant)>,
}

impl Credentials {
    pub(super) fn new(configuration: &Arc<Configuration>, server: &Endpoint) -> Result<Self> {
        let configuration = &match server.is_tls() {
            true => Arc::clone(configuration),
            false => Arc::new(configuration.for_clear_text()),
        };
        let Configuration { token, token_file, username, password, token_provider, .. } = &**configuration;
        if username.is_some() && (token.is_some() || token_file.is_some()) {
            return Err(Error::config("there is both a token and a username; keep one of them"));
        }
        if let Some(provider) = token_provider {
            return Ok(Self::Callback(Arc::clone(provider)));
        }
        let inline = token.as_ref().map(|token| Credential::bearer(token, "the token"));
        if let Some(path) = token_file {
            let first = read_token(path).or_else(|error| inline.unwrap_or(Err(error)))?;
            let copy = Mutex::new((Arc::new(first), Instant::now()));
            return Ok(Self::File(TokenFile { path: path.clone(), copy }));
        }
        if let Some(inline) = inline {
            return Ok(Self::Fixed(Arc::new(inline?)));
        }
        if let Some(fetched) = Self::fetched(configuration) {
            return Ok(fetched);
        }
        let login = username.clone().map(|user| (user, password.clone().unwrap_or_default()));
        let login =
            login.or(Endpoint::parse(&configuration.host, "https", "the server address")?.user_and_password);
        let authorization = login.map(|(user, password)| basic_authorization(&user, &password).into());
        Ok(Self::Fixed(Arc::new(Credential { authorization, ..Credential::default() })))
    }

    fn fetched(configuration: &Arc<Configuration>) -> Option<Self> {
        let has_certificate = configuration.cert_data.is_some() || configuration.cert_file.is_some();
        match configuration.login.as_ref().filter(|_| configuration.username.is_none())? {
            Login::Exec(_) if has_certificate => None,
            Login::Exec(plugin) => {
                let (plugin, configuration) = (plugin.clone(), Arc::clone(configuration));
                Some(Self::Plugin(Renewing::new(exec::name(&plugin), move || {
                    exec::run(&plugin, &configuration)
                })))
            }
            Login::Oidc(settings) => {
                let provider = oidc::Provider::new(settings, Arc::clone(configuration));
                Some(Self::Oidc(Renewing::new("the OIDC issuer".into(), move || provider.credential())))
            }
        }
    }

    pub(super) fn current(&self, context: &RequestContext) -> Result<Arc<Credential>> {
        match self {
            Self::Fixed(credential) => Ok(Arc::clone(credential)),
            Self::File(file) => Ok(file.current(false)),
            Self::Plugin(renewing) | Self::Oidc(renewing) => renewing.current(context),
            Self::Callback(provider) => {
                let token = provider().map_err(|error| {
                    let detail = Detail::new(format!("the token provider failed: {error}"));
                    Error::Config(detail.tagged(Tag::CredentialFetch).caused_by(error))
                })?;
                Credential::bearer(token.trim(), "the token provider's token").map(Arc::new)
            }
        }
    }

    /// After a 401: a credential that is worth another try, if there is one.
    pub(super) fn replace(
        &self,
        refused: &Arc<Credential>,
        context: &RequestContext,
    ) -> Result<Option<Arc<Credential>>> {
        let next = match self {
            Self::File(file) => file.current(true),
            Self::Plugin(renewing) => {
                renewing.discard(refused);
                return renewing.current(context).map(Some);
            }
            _ => self.current(context)?,
        };
        Ok((next.authorization != refused.authorization).then_some(next))
    }
}

impl TokenFile {
    fn current(&self, read_now: bool) -> Arc<Credential> {
        let (credential, read_at) = &mut *lock(&self.copy);
        if read_now || read_at.elapsed() >= FILE_FRESHNESS {
            *read_at = Instant::now();
            match read_token(&self.path) {
                Ok(fresh) => *credential = Arc::new(fresh),
                Err(error) => log::warn!("keeping the previous token: {error}"),
            }
        }
        Arc::clone(credential)
    }
}

fn read_token(path: &Path) -> Result<Credential> {
    Credential::bearer(
        read_text(path, "the token file")?.trim(),
        &format!("the token file {}", path.display()),
    )
}
