use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use kubernetes::{Error, utils::read_manifests};

use super::*;

const PAST: u64 = 1_000_000_000;
const FUTURE: u64 = 4_000_000_000;

fn id_token(expiry: u64) -> String {
    format!("e30.{}.c2ln", BASE64_URL_SAFE_NO_PAD.encode(json!({ "exp": expiry }).to_string()))
}

/// Takes `refresh-0`, `refresh-1` and so on, each once, and only with the client's name in the form.
fn issuer(site: &Site, expiry: u64) -> MockServer {
    let next = AtomicUsize::new(0);
    MockServer::start_tls(&site.ca, move |request| {
        if request.path() == "/realm/.well-known/openid-configuration" {
            let endpoint = format!("https://{}/token/?p=1", request.header("host").unwrap());
            return Response::json(200, json!({ "token_endpoint": endpoint }));
        }
        assert_eq!(request.target, "/token/?p=1");
        let form = String::from_utf8_lossy(&request.body);
        if !form.contains(&format!("refresh_token=refresh-{}&client_id=cli", next.load(SeqCst))) {
            return Response::json(401, json!({"error": "invalid_grant", "error_description": form}));
        }
        let refresh_token = format!("refresh-{}", next.fetch_add(1, SeqCst) + 1);
        Response::json(200, json!({"id_token": id_token(expiry), "refresh_token": refresh_token}))
    })
}

fn user(issuer: &MockServer, expiry: u64, refresh_token: &str) -> Value {
    json!({"auth-provider": {"name": "oidc", "config": {
        "idp-issuer-url": format!("{}/realm/", issuer.url()), "idp-certificate-authority": "ca.crt",
        "client-id": "cli", "client-secret": "s&t", "id-token": id_token(expiry), "refresh-token": refresh_token,
    }}})
}

#[cfg(unix)]
#[test]
fn write_back_keeps_the_link_the_permissions_and_every_other_entry() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let site = Site::new(|_| true);
    let issuer = issuer(&site, FUTURE);
    let document = |expiry, refresh_token| {
        let mut document = site.kubeconfig(user(&issuer, expiry, refresh_token));
        document["users"].as_array_mut().unwrap().insert(0, json!({"name": "no", "user": {"token": "0644"}}));
        (document["apiVersion"], document["kind"]) = (json!("v1"), json!("Config"));
        document["unknown"] = json!({"on": [1, null, "yes"]});
        document
    };
    let real = site.write("real", document(PAST, "refresh-0").to_string());
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, site.path("link")).unwrap();
    let old_inode = real.metadata().unwrap().ino();

    let client =
        ApiClient::new(KubeConfig::from_file(site.path("link")).unwrap().configuration().unwrap()).unwrap();
    ping(&client).unwrap();
    ping(&client).unwrap();

    assert_eq!(site.tokens_seen(), [id_token(FUTURE), id_token(FUTURE)]);
    assert_eq!(read_manifests(&real).unwrap(), [document(FUTURE, "refresh-1")]);
    assert!(site.path("link").is_symlink());
    assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o640);
    assert_ne!(real.metadata().unwrap().ino(), old_inode, "written in place");
    assert_eq!(fs::read_dir(site.folder.path()).unwrap().count(), 3, "a draft or a lock is left");
}

#[test]
fn two_clients_of_one_file_use_each_refresh_token_once() {
    let site = Site::new(|_| true);
    let issuer = issuer(&site, PAST);
    let configuration = site.configuration(user(&issuer, PAST, "refresh-0"));
    let clients = [configuration.clone(), configuration].map(|settings| ApiClient::new(settings).unwrap());
    for client in clients.iter().cycle().take(4) {
        ping(client).unwrap();
    }
    assert!(fs::read_to_string(site.path("config")).unwrap().contains("refresh-4"));
}

#[test]
fn without_persist_config_the_new_refresh_token_stays_in_memory() {
    let site = Site::new(|_| true);
    let issuer = issuer(&site, PAST);
    let configuration = site.configuration(user(&issuer, PAST, "refresh-0")).with_persist_config(false);
    let before = fs::read(site.path("config")).unwrap();
    let client = ApiClient::new(configuration).unwrap();
    ping(&client).unwrap();
    ping(&client).unwrap();
    assert_eq!(fs::read(site.path("config")).unwrap(), before);
}

#[test]
fn a_file_that_cannot_be_updated_is_left_alone_with_a_warning() {
    let site = Site::new(|_| true);
    let issuer = issuer(&site, FUTURE);
    let (sender, warnings) = std::sync::mpsc::channel();
    let configuration = site.configuration(user(&issuer, PAST, "refresh-0"));
    let configuration = configuration.with_warning_handler(move |text| sender.send(text.to_owned()).unwrap());
    site.write("config", "users: []");
    ping(&ApiClient::new(configuration).unwrap()).unwrap();
    assert!(warnings.try_recv().unwrap().contains("cannot be saved"));
    assert_eq!(fs::read_to_string(site.path("config")).unwrap(), "users: []");
}

#[test]
fn a_refused_renewal_sends_nothing_and_quotes_no_token() {
    let site = Site::new(|_| true);
    let issuer = issuer(&site, FUTURE);
    let error = ping(&site.client(user(&issuer, PAST, "hunter2"))).unwrap_err();
    let message = error.to_string();
    assert!(
        matches!(error, Error::Config(_)) && message.contains("invalid_grant; log in again"),
        "{message}"
    );
    assert!(!message.contains("hunter2"), "{message}");
    assert_eq!(site.server.connections(), 0);
}

#[test]
fn a_hung_issuer_holds_up_no_other_client() {
    let (stuck, site) = (Site::new(|_| true), Site::new(|_| true));
    let silent = MockServer::start_tls(&stuck.ca, |_| Response::stall());
    let hasty = VersionApi::new(&stuck.client(user(&silent, PAST, "refresh-0"))).get_code();
    while silent.requests().is_empty() {
        assert!(hasty.clone().request_timeout(Duration::from_millis(50)).call().unwrap_err().is_timeout());
    }
    let issuer = issuer(&site, FUTURE);
    ping(&site.client(user(&issuer, PAST, "refresh-0"))).unwrap();
    assert_eq!((silent.requests().len(), silent.open_connections()), (1, 1));
}

#[test]
fn a_refresh_token_goes_to_no_endpoint_in_clear_text() {
    let site = Site::new(|_| true);
    let plain = MockServer::script([ok()]);
    // The test's own server, by an address that does not count as loopback.
    let metadata = json!({"token_endpoint": plain.url().replace("127.0.0.1", "[::ffff:127.0.0.1]")});
    let issuer = MockServer::start_tls(&site.ca, move |_| Response::json(200, metadata.clone()));
    let error = ping(&site.client(user(&issuer, PAST, "refresh-0"))).unwrap_err();
    assert!(error.to_string().contains("not sent in clear text"), "{error}");
    assert_eq!(plain.connections(), 0);
}
