//! What is said of servers whose TLS an API server cannot be made to have. OpenSSL plays them.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use kubernetes::{
    Error,
    client::{ApiClient, Configuration, VersionApi},
};

const P256: &str = "ec -pkeyopt ec_paramgen_curve:P-256";
const P521: &str = "ec -pkeyopt ec_paramgen_curve:P-521";

/// Why the handshake fails, if it does. The keys are given as for `openssl req -newkey`.
fn refusal(ca_key: &str, digest: &str, server_key: &str, options: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "openssl req -x509 -nodes -subj /CN=ca -newkey {ca_key} -keyout ca.key -out ca.crt
        openssl req -x509 -nodes -subj /CN=server -newkey {server_key} -keyout key -out crt -{digest} \
            -CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE
        exec openssl s_server -accept 127.0.0.1:0 -www -cert crt -key key -cipher ALL:@SECLEVEL=0 {options}"
    );
    let mut shell = Command::new("sh");
    shell.args(["-ec", &script]).current_dir(&folder).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = shell.spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let address = lines.find_map(|line| Some(line.unwrap().strip_prefix("ACCEPT ")?.to_owned())).unwrap();
    let ca = std::fs::read_to_string(folder.path().join("ca.crt")).unwrap();
    let client = ApiClient::new(Configuration::new(format!("https://{address}")).with_ca_cert_data(ca));
    let outcome = client.and_then(|client| VersionApi::new(&client).get_code().call_raw());
    server.kill().unwrap();
    server.wait().unwrap();
    outcome.err().map(|error| {
        assert!(matches!(error, Error::Config(_)), "{error}");
        error.to_string()
    })
}

#[track_caller]
fn assert_names(refusal: Option<String>, cause: &str) {
    let message = refusal.unwrap();
    assert!(message.contains(cause), "{message}");
    for other in ["P-521", "trusted CA", "[6, 8"] {
        assert!(cause.contains(other) || !message.contains(other), "{message}");
    }
}

#[test]
fn weak_keys_digests_and_ciphers_are_refused_by_name() {
    assert_eq!(refusal(P256, "sha256", P256, ""), None);
    assert_names(refusal("rsa:1024", "sha256", P256, ""), "fewer than 2048 bits");
    assert_names(refusal(P256, "sha256", "rsa:1024", ""), "fewer than 2048 bits");
    assert_names(refusal("rsa:2048", "sha1", P256, ""), "SHA-1");
    assert_names(refusal(P256, "sha256", P256, "-tls1_2 -cipher ECDHE-ECDSA-AES128-SHA256"), "CBC");
}

#[test]
fn what_ring_lacks_points_to_the_feature_that_has_it() {
    for (refusal, cause) in [
        (refusal(P256, "sha512", P256, ""), "SHA-512 (that needs the feature `aws-lc-rs`"),
        (refusal(P521, "sha512", P256, ""), "SHA-512 (that needs the feature `aws-lc-rs`"),
        (refusal(P521, "sha256", P256, ""), "P-521 (that needs the feature `aws-lc-rs`"),
        (refusal(P256, "sha256", P521, ""), "P-521 (that needs the feature `aws-lc-rs`"),
    ] {
        if cfg!(feature = "aws-lc-rs") { assert_eq!(refusal, None) } else { assert_names(refusal, cause) }
    }
}
