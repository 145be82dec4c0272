use test_support::Certified;

use super::*;

#[test]
fn trusting_a_leaf_excuses_only_its_issuer() {
    let ca = Ca::generate();
    let (leaf, own_ca) = (ca.issue("server"), Certified::self_signed(false));
    let (expired, expired_ca) = (ca.issue_expired(), Certified::self_signed(true));
    let elsewhere = ca.issue_for("other.test");
    for (served, trusted, refusal) in [
        (&leaf, &leaf.certificate, None),
        (&own_ca, &own_ca.certificate, None),
        (&leaf, &ca.issue("server").certificate, Some("not signed by a trusted CA")),
        (&own_ca, &Certified::self_signed(false).certificate, Some("certificate")),
        (&expired, &expired.certificate, Some("expired")),
        (&expired, &ca.pem(), Some("expired")),
        (&expired_ca, &expired_ca.certificate, Some("expired")),
        (&elsewhere, &elsewhere.certificate, Some("tls-server-name")),
        (&elsewhere, &ca.pem(), Some("other.test")),
    ] {
        let server = MockServer::start_tls_as(served, &ca, |_| ok());
        let outcome = get(&client(settings(&server).with_ca_cert_data(trusted.as_str())));
        let Some(refusal) = refusal else {
            outcome.unwrap();
            continue;
        };
        let error = outcome.unwrap_err();
        assert!(matches!(error, Error::Config(_)) && error.to_string().contains(refusal), "{error}");
        assert_eq!((server.connections(), server.requests().len()), (1, 0));
    }
}

#[test]
fn a_name_is_resolved_and_verified() {
    let ca = Ca::generate();
    let server = MockServer::start_tls_as(&ca.issue_for("localhost"), &ca, |_| ok());
    let host = format!("localhost:{}", server.address().port());
    get(&client(Configuration::new(&host).with_ca_cert_data(ca.pem()))).unwrap();
    assert_eq!(server.requests()[0].header("host"), Some(host.as_str()));
}

#[test]
fn a_refused_client_certificate_is_named() {
    let (ca, stranger) = (Ca::generate(), Ca::generate().issue("me"));
    let server = MockServer::start_tls(&ca, |_| ok());
    let configuration = settings(&server).with_ca_cert_data(ca.pem());
    let error = get(&client(configuration.with_cert_data(stranger.certificate).with_key_data(stranger.key)));
    let error = error.unwrap_err();
    assert!(matches!(error, Error::Config(_)) && error.to_string().contains("client certificate"), "{error}");
}
