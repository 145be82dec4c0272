//! The `oidc` auth provider: an ID token, renewed with a refresh token.

use std::{
    collections::BTreeMap,
    fs,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde_json::Value;
use url::{Host, Position, Url, form_urlencoded};

use super::Credential;
use crate::{
    Error, Result,
    config::{Configuration, Oidc, OidcTokens},
    sync::lock,
    transport::{HttpRequest, Transport, basic_auth::basic_authorization, failure, warnings},
};

/// A token counts as expired this long before it is.
const MARGIN: Duration = Duration::from_secs(10);
const MAX_REPLY: u64 = 1 << 20;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct Provider {
    settings: Oidc,
    configuration: Arc<Configuration>,
    tokens: Mutex<Tokens>,
}

struct Tokens {
    newest: OidcTokens,
    /// What the kubeconfig held when it was last read or written.
    on_file: OidcTokens,
}

impl Provider {
    pub(super) fn new(settings: &Oidc, configuration: Arc<Configuration>) -> Self {
        let tokens = Tokens { newest: settings.tokens.clone(), on_file: settings.tokens.clone() };
        Self { settings: settings.clone(), configuration, tokens: Mutex::new(tokens) }
    }

    pub(super) fn credential(&self) -> Result<Credential> {
        self.renew_if_expired().map_err(|error| failure("OIDC", error.into()))
    }

    /// A refresh token may work only once, so the clients of one user entry take turns, and the second
    /// finds what the first has saved.
    fn renewal_lock(&self) -> Arc<Mutex<()>> {
        type UserEntry = (PathBuf, String);
        static LOCKS: Mutex<BTreeMap<UserEntry, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());
        let Some(Ok(file)) = self.settings.file.as_ref().map(fs::canonicalize) else { return Arc::default() };
        Arc::clone(lock(&LOCKS).entry((file, self.settings.user.clone())).or_default())
    }

    fn renew_if_expired(&self) -> Result<Credential> {
        let mut tokens = lock(&self.tokens);
        if !is_valid(&tokens.newest) {
            let renewal = self.renewal_lock();
            let _turn = lock(&renewal);
            if let Some(saved) = self.settings.saved_tokens().filter(|saved| *saved != tokens.on_file) {
                *tokens = Tokens { newest: saved.clone(), on_file: saved };
            }
            if !is_valid(&tokens.newest) {
                tokens.newest = self.redeem(&tokens.newest)?;
                self.save(&mut tokens);
            }
        }
        let id_token = tokens.newest.id.as_deref().unwrap_or_default();
        let expires = Some(expiry(id_token).unwrap_or(SystemTime::UNIX_EPOCH));
        Ok(Credential { expires, ..Credential::bearer(id_token, "the id-token")? })
    }

    fn save(&self, tokens: &mut Tokens) {
        if !self.configuration.persist_config {
            return;
        }
        match self.settings.save_tokens(&tokens.newest) {
            Ok(()) => tokens.on_file = tokens.newest.clone(),
            Err(error) => warnings::emit(error.to_string(), &self.configuration),
        }
    }

    fn redeem(&self, old: &OidcTokens) -> Result<OidcTokens> {
        let Some(refresh_token) = &old.refresh else {
            return Err(Error::config(
                "the id-token has expired and there is no refresh-token; log in again",
            ));
        };
        let discovery =
            format!("{}/.well-known/openid-configuration", self.settings.issuer.trim_end_matches('/'));
        let metadata = self.fetch(&discovery, HttpRequest::new("GET", "")).map_err(explain)?;
        let endpoint = metadata["token_endpoint"].as_str();
        let endpoint = endpoint.ok_or_else(|| Error::config("the issuer names no token_endpoint"))?;

        // Providers differ in where they want the client's name and secret.
        let post = |in_header| self.fetch(endpoint, self.token_request(refresh_token, in_header));
        let has_secret = self.settings.client_secret.is_some();
        let reply = match post(has_secret) {
            Err(error) if matches!(error.status(), Some(400..=403)) => post(!has_secret).map_err(|_| error),
            outcome => outcome,
        };
        let reply = reply.map_err(explain)?;
        let text = |key: &str| reply[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        let id = text("id_token").ok_or_else(|| {
            Error::config("the issuer sent no id_token; log in again with the scope openid")
        })?;
        Ok(OidcTokens { id: Some(id), refresh: text("refresh_token").or_else(|| old.refresh.clone()) })
    }

    fn token_request(&self, refresh_token: &str, login_in_header: bool) -> HttpRequest {
        let Oidc { client_id, client_secret, .. } = &self.settings;
        let mut request = HttpRequest::new("POST", "");
        request.headers.push(("content-type".into(), "application/x-www-form-urlencoded".into()));
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "refresh_token").append_pair("refresh_token", refresh_token);
        if login_in_header {
            let encode = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
            let secret = encode(client_secret.as_deref().unwrap_or_default());
            request.headers.push(("authorization".into(), basic_authorization(&encode(client_id), &secret)));
        } else {
            form.append_pair("client_id", client_id);
            form.extend_pairs(client_secret.iter().map(|secret| ("client_secret", secret)));
        }
        request.body = Some(form.finish().into_bytes());
        request
    }

    fn fetch(&self, url: &str, mut request: HttpRequest) -> Result<Value> {
        let url = Url::parse(url)
            .map_err(|error| Error::config(format!("the issuer's URL is not valid: {error}")))?;
        if url.scheme() != "https" && !is_loopback(&url) {
            return Err(Error::config(
                "the issuer's URL is not https://, and tokens are not sent in clear text",
            ));
        }
        request.timeout = Some(REQUEST_TIMEOUT);
        request.target = url[Position::BeforePath..Position::AfterQuery].to_owned();
        let mut issuer = Configuration::new(&url[..Position::AfterPort])
            .with_connect_timeout(self.configuration.connect_timeout)
            .with_read_timeout(self.configuration.read_timeout)
            .with_max_reply_bytes(MAX_REPLY);
        (issuer.ssl_ca_cert, issuer.ca_cert_data) =
            (self.settings.ca_file.clone(), self.settings.ca_data.clone());
        let body = Transport::new(issuer)?.open(&request)?.body.read_whole()?;
        serde_json::from_slice(&body)
            .map_err(|_| Error::config(format!("the issuer's reply to {request} is not JSON")))
    }
}

fn is_loopback(url: &Url) -> bool {
    url.host().is_some_and(|host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(ip) => ip.is_loopback(),
        Host::Ipv6(ip) => ip.is_loopback(),
    })
}

/// Replaces the issuer's `Error::Api`, which would look like the cluster's and whose body may hold the token.
fn explain(error: Error) -> Error {
    let Some(refusal) = error.api() else { return error };
    let reply: Value = serde_json::from_str(refusal.body()).unwrap_or_default();
    let code =
        reply["error"].as_str().filter(|code| code.chars().all(|c| c.is_ascii_lowercase() || c == '_'));
    let answer = format!("the issuer answered {} {}", refusal.status(), code.unwrap_or_default());
    match error.is_transient() {
        true => Error::connection(answer),
        false => Error::config(format!("{}; log in again", answer.trim_end())),
    }
}

fn is_valid(tokens: &OidcTokens) -> bool {
    tokens.id.as_deref().and_then(expiry).is_some_and(|expiry| SystemTime::now() < expiry)
}

/// Reads the `exp` claim without checking the signature, which the server does.
fn expiry(id_token: &str) -> Option<SystemTime> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(id_token.split('.').nth(1)?.trim_end_matches('=')).ok()?;
    let seconds = serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_f64()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(seconds).ok()?.saturating_sub(MARGIN))
}
