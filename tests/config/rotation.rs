use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Duration,
};

use kubernetes::Error;

use super::*;

fn wait_until_files_are_stale() {
    thread::sleep(Duration::from_millis(1100));
}

#[test]
fn a_token_file_is_read_again_and_a_bad_one_changes_nothing() {
    let site = Site::new(|_| true);
    site.write("token", "one\n");
    let client = site.client(json!({"tokenFile": "token"}));
    ping(&client).unwrap();
    for content in ["two", ""] {
        site.write("token", content);
        wait_until_files_are_stale();
        ping(&client).unwrap();
    }
    assert_eq!(site.tokens_seen(), ["one", "two", "two"]);
    assert_eq!(site.server.connections(), 1);
}

#[test]
fn a_401_is_tried_again_only_with_another_token() {
    let site = Site::new(|request| bearer(request) == "new");
    let client = site.client(json!({"tokenFile": "token", "token": "old"}));
    assert_eq!(ping(&client).unwrap_err().status(), Some(401));
    assert_eq!(site.tokens_seen(), ["old"]);
    site.write("token", "new");
    ping(&client).unwrap();
}

#[test]
fn certificate_files_are_read_again_and_half_a_rotation_changes_nothing() {
    let site = Site::new(|_| true);
    let (old, new) = (site.ca.issue("old"), site.ca.issue("new"));
    site.write("me.crt", &old.certificate);
    site.write("me.key", &old.key);
    let client = site.client(json!({"client-certificate": "me.crt", "client-key": "me.key"}));
    for (name, content, expected) in [("me.crt", &new.certificate, &old), ("me.key", &new.key, &new)] {
        site.write(name, content);
        wait_until_files_are_stale();
        ping(&client).unwrap();
        assert_eq!(site.last_certificate(), Some(expected.der()));
    }
}

#[test]
fn a_ca_file_is_read_again() {
    let site = Site::new(|_| true);
    site.write("ca.crt", Ca::generate().pem());
    let client = site.client(json!({}));
    let error = ping(&client).unwrap_err();
    assert!(
        matches!(error, Error::Config(_)) && error.to_string().contains("config: cluster \"main\""),
        "{error}"
    );
    site.write("ca.crt", site.ca.pem());
    wait_until_files_are_stale();
    ping(&client).unwrap();
}

#[test]
fn a_token_provider_is_asked_for_each_request_and_its_failure_sends_nothing() {
    let site = Site::new(|request| bearer(request) != "1");
    let calls = AtomicUsize::new(0);
    let provider = move || match calls.fetch_add(1, Ordering::SeqCst) {
        3 => Err(Error::other("the vault is sealed")),
        call => Ok(call.to_string()),
    };
    let client =
        ApiClient::new(site.configuration(json!({"token": "t"})).with_token_provider(provider)).unwrap();
    ping(&client).unwrap();
    ping(&client).unwrap();
    assert!(ping(&client).unwrap_err().to_string().contains("the vault is sealed"));
    assert_eq!(site.tokens_seen(), ["0", "1", "2"]);
}
