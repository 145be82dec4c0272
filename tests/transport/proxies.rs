use test_support::{Proxy, Tunnel};

use super::*;

#[test]
fn every_kind_of_proxy_carries_names_addresses_and_logins() {
    let ca = Ca::generate();
    let server = MockServer::start_tls(&ca, |_| ok());
    for (proxy, expected_login) in [
        (Proxy::http(server.address()), "Basic bWU6cEBzcw=="),
        (Proxy::https(server.address(), &ca), "Basic bWU6cEBzcw=="),
        (Proxy::socks5(server.address()), "me:p@ss"),
    ] {
        for (target, login) in [("localhost:1", ""), ("127.0.0.1:1", "me:p%40ss@"), ("[::1]:1", "")] {
            let url = proxy.url().replace("://", &format!("://{login}"));
            let client = client(Configuration::new(target).with_ca_cert_data(ca.pem()).with_proxy(url));
            get(&client).unwrap();
            post_bytes(&client, 300_000).unwrap();
            let login = (!login.is_empty()).then(|| expected_login.to_owned());
            assert_eq!(proxy.tunnels().pop(), Some(Tunnel { target: target.into(), login }));
        }
        assert_eq!(proxy.tunnels().len(), 3);
    }
    assert!(server.requests().iter().all(|request| request.header("proxy-authorization").is_none()));
}

#[test]
fn an_untrusted_https_proxy_is_not_told_the_login() {
    let ca = Ca::generate();
    let server = MockServer::start_tls(&ca, |_| ok());
    let proxy = Proxy::https(server.address(), &Ca::generate());
    let error =
        get(&client(settings(&server).with_ca_cert_data(ca.pem()).with_proxy(proxy.url()))).unwrap_err();
    assert!(error.to_string().contains("through the proxy"), "{error}");
    assert_eq!((proxy.tunnels().len(), server.connections()), (0, 0));
}

#[test]
fn a_proxy_that_refuses_is_named_and_never_bypassed() {
    let ca = Ca::generate();
    let server = MockServer::start_tls(&ca, |_| ok());
    for (status, tries) in [(407, 1), (403, 1), (502, 2)] {
        let proxy = MockServer::script([Response::bytes(status, "no")]);
        let url = format!("http://me:hunter2@{}", proxy.address());
        let configuration = settings(&server).with_ca_cert_data(ca.pem()).with_proxy(url).with_retries(1);
        let error = post(&client(configuration)).unwrap_err().to_string();
        assert!(
            error.contains(&format!("proxy {}", proxy.address())) && !error.contains("hunter2"),
            "{error}"
        );
        assert_eq!((proxy.requests().len(), server.connections()), (tries, 0));
    }
}
