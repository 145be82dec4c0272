//! The URL of a server or a proxy.

use std::{fmt, net::IpAddr};

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::{Error, Result};

/// Where to open a connection.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Address {
    /// A name, or an IP address without brackets.
    pub host: String,
    pub port: u16,
}

impl Address {
    pub(super) fn ip(&self) -> Option<IpAddr> {
        self.host.parse().ok()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

#[derive(Clone)]
pub(super) struct Endpoint {
    pub scheme: String,
    pub address: Address,
    /// Scheme, host, port and path, without a trailing slash.
    pub base: String,
    pub user_and_password: Option<(String, String)>,
}

impl Endpoint {
    /// An error names `what` and not the text, which may hold a password.
    pub(super) fn parse(text: &str, default_scheme: &str, what: &str) -> Result<Self> {
        let invalid = |cause: &dyn fmt::Display| Error::config(format!("{what} is not a valid URL: {cause}"));
        let text = text.trim();
        let url = match text.contains("://") {
            true => Url::parse(text),
            false => Url::parse(&format!("{default_scheme}://{text}")),
        };
        let url = url.map_err(|error| invalid(&error))?;
        let host = match url.host().ok_or_else(|| invalid(&"it has no host"))? {
            Host::Ipv6(ip) => ip.to_string(),
            host => host.to_string(),
        };
        const SOCKS_PORT: u16 = 1080;
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let authority = &url[url::Position::BeforeHost..url::Position::AfterPort];
        Ok(Self {
            scheme: url.scheme().to_owned(),
            address: Address { host, port: url.port_or_known_default().unwrap_or(SOCKS_PORT) },
            base: format!("{}://{authority}{}", url.scheme(), url.path().trim_end_matches('/')),
            user_and_password: (!url.username().is_empty() || url.password().is_some())
                .then(|| (decode(url.username()), decode(url.password().unwrap_or_default()))),
        })
    }

    pub(super) fn is_tls(&self) -> bool {
        self.scheme == "https"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_split_into_an_address_and_a_base() {
        for (text, address, base) in [
            ("https://api.test", "api.test:443", "https://api.test"),
            ("api.test:6443/", "api.test:6443", "https://api.test:6443"),
            ("HTTP://API.test/k8s/c-1/?x#y", "api.test:80", "http://api.test/k8s/c-1"),
            ("https://me:pw@[fd00::1]:6443", "[fd00::1]:6443", "https://[fd00::1]:6443"),
            ("socks5://127.0.0.1", "127.0.0.1:1080", "socks5://127.0.0.1"),
        ] {
            let endpoint = Endpoint::parse(text, "https", "it").unwrap();
            assert_eq!((endpoint.address.to_string().as_str(), endpoint.base.as_str()), (address, base));
        }
    }
}
