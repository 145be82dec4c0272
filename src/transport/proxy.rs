//! Which proxy a server is reached through, by kubectl's rules.

use std::net::IpAddr;

use super::address::{Address, Endpoint};
use crate::{Error, Result, config::Configuration};

pub(super) fn choose(
    configuration: &Configuration,
    server: &Endpoint,
    variable: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<Endpoint>> {
    let either_case = |name: &str| {
        let set = |name: &str| variable(name).filter(|value| !value.is_empty());
        set(name).or_else(|| set(&name.to_lowercase()))
    };
    let mut no_proxy = configuration.no_proxy.clone();
    let (url, what) = match configuration.proxy.clone().filter(|url| !url.is_empty()) {
        Some(url) => (Some(url), "the proxy"),
        None if is_loopback(&server.address) => return Ok(None),
        None => {
            no_proxy = no_proxy.or_else(|| either_case("NO_PROXY"));
            let name = if server.is_tls() { "HTTPS_PROXY" } else { "HTTP_PROXY" };
            (either_case(name), name)
        }
    };
    let bypassed = no_proxy.is_some_and(|list| list.split(',').any(|item| covers(item, &server.address)));
    let Some(url) = url.filter(|_| !bypassed) else { return Ok(None) };
    let proxy = Endpoint::parse(&url, "http", what)?;
    match proxy.scheme.as_str() {
        "http" | "https" | "socks5" | "socks5h" => Ok(Some(proxy)),
        other => Err(Error::config(format!("{what} has the scheme {other:?}; use http, https or socks5"))),
    }
}

fn is_loopback(address: &Address) -> bool {
    address.host == "localhost" || address.ip().is_some_and(|ip| ip.to_canonical().is_loopback())
}

/// Whether one item of `NO_PROXY` matches. Names are never resolved.
fn covers(item: &str, server: &Address) -> bool {
    let item = item.trim().to_ascii_lowercase();
    if item == "*" {
        return true;
    }
    if let Some((network, bits)) = item.split_once('/') {
        return match (server.ip(), network.parse(), bits.parse()) {
            (Some(ip), Ok(network), Ok(bits)) => in_block(ip.to_canonical(), network, bits),
            _ => false,
        };
    }
    let host = match item.rsplit_once(':') {
        Some((host, port)) if !host.contains(':') || host.ends_with(']') => {
            if port.parse() != Ok(server.port) {
                return false;
            }
            host
        }
        _ => &item,
    };
    if let Some(ip) = server.ip() {
        return host.trim_matches(['[', ']']).parse() == Ok(ip);
    }
    match host.strip_prefix("*.").or_else(|| host.strip_prefix('.')) {
        Some(domain) => is_subdomain(&server.host, domain),
        None => server.host == host || is_subdomain(&server.host, host),
    }
}

fn is_subdomain(name: &str, domain: &str) -> bool {
    !domain.is_empty() && name.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'))
}

fn in_block(ip: IpAddr, network: IpAddr, bits: u32) -> bool {
    match (ip, network) {
        (IpAddr::V4(ip), IpAddr::V4(network)) => (ip.to_bits() ^ network.to_bits()).leading_zeros() >= bits,
        (IpAddr::V6(ip), IpAddr::V6(network)) => (ip.to_bits() ^ network.to_bits()).leading_zeros() >= bits,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(configuration: &Configuration, variables: &[(&str, &str)]) -> Option<String> {
        let server = Endpoint::parse(&configuration.host, "https", "it").unwrap();
        let variable = |name: &str| variables.iter().find(|pair| pair.0 == name).map(|pair| pair.1.into());
        choose(configuration, &server, &variable).unwrap().map(|proxy| proxy.base)
    }

    #[test]
    fn no_proxy_items() {
        for (item, server, bypassed) in [
            ("*", "a.test", true),
            ("", "a.test.", false),
            (" A.test ", "a.test", true),
            ("a.test", "b.a.test", true),
            ("a.test", "ba.test", false),
            (".a.test", "a.test", false),
            (".a.test", "b.a.test", true),
            ("*.a.test", "b.a.test", true),
            ("a.test:6443", "a.test:6443", true),
            ("a.test:6443", "a.test", false),
            ("192.0.2.1", "192.0.2.1:6443", true),
            ("2.1", "192.0.2.1", false),
            ("192.0.2.0/25", "192.0.2.127", true),
            ("192.0.2.0/25", "192.0.2.128", false),
            ("0.0.0.0/0", "192.0.2.1", true),
            ("192.0.2.1/33", "192.0.2.1", false),
            ("192.0.2.0/24", "a.test", false),
            ("2001:db8::/32", "[2001:db8::1]", true),
            ("2001:db8::1", "[2001:db8::1]:6443", true),
            ("[2001:db8::1]:443", "[2001:db8::1]", true),
            ("[2001:db8::1]:1", "[2001:db8::1]", false),
        ] {
            let list = format!("other.test,{item}");
            let proxy = chosen(&Configuration::new(server), &[("HTTPS_PROXY", "p:1"), ("no_proxy", &list)]);
            assert_eq!(proxy.is_none(), bypassed, "{item} and {server}");
        }
    }

    #[test]
    fn the_variable_follows_the_scheme_and_upper_case_wins() {
        let variables =
            [("HTTPS_PROXY", "a:1"), ("https_proxy", "b:1"), ("http_proxy", "c:1"), ("ALL_PROXY", "d:1")];
        let through = |server: &str, variables| chosen(&Configuration::new(server), variables);
        assert_eq!(through("https://a.test", &variables).unwrap(), "http://a:1");
        assert_eq!(through("http://a.test", &variables).unwrap(), "http://c:1");
        assert_eq!(through("https://a.test", &variables[2..]), None);
        for loopback in ["localhost", "127.0.0.9", "[::1]"] {
            assert_eq!(through(loopback, &variables), None);
        }
    }

    #[test]
    fn a_configured_proxy_yields_only_to_a_configured_no_proxy() {
        let configuration = Configuration::new("localhost").with_proxy("socks5://p:1");
        assert_eq!(chosen(&configuration, &[("NO_PROXY", "*")]).unwrap(), "socks5://p:1");
        assert_eq!(chosen(&configuration.with_no_proxy("localhost"), &[]), None);
    }
}
