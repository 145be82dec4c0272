//! HTTP basic authentication, for servers, proxies and OIDC issuers.

use base64::{Engine, prelude::BASE64_STANDARD};

pub(super) fn basic_authorization(user: &str, password: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")))
}
