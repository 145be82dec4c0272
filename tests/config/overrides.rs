use kubernetes::config::{self, Overrides};
use test_support::subprocess;

use super::*;

fn overridden(cluster: Value, user: Value, overrides: Overrides) -> Configuration {
    KubeConfig::from_dict(kubeconfig(cluster, user)).unwrap().configuration_with(&overrides).unwrap()
}

#[test]
fn a_token_beats_the_entry_s_file_and_its_plugin() {
    let site = Site::new(|_| true);
    let plugin = json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "absent"});
    for user in [json!({"tokenFile": site.write("token", "from-file")}), json!({"exec": plugin}), json!({})] {
        let kubeconfig =
            KubeConfig::from_file(site.write("config", site.kubeconfig(user).to_string())).unwrap();
        let configuration = kubeconfig.configuration_with(&Overrides::new().with_token("from-flag")).unwrap();
        ping(&ApiClient::new(configuration).unwrap()).unwrap();
    }
    assert_eq!(site.tokens_seen(), ["from-flag"; 3]);
}

#[test]
fn a_flag_removes_what_would_contradict_it() {
    let site = Site::new(|_| true);
    let secure = json!({"server": "https://a.example", "certificate-authority": site.path("ca.crt"), "tls-server-name": "b"});
    let skipped = overridden(secure.clone(), json!({}), Overrides::new().with_insecure_skip_tls_verify(true));
    assert_eq!((skipped.verify_ssl, skipped.tls_server_name.as_deref()), (false, Some("b")));
    assert_eq!(
        overridden(secure, json!({}), Overrides::new().with_server("https://c.example")).tls_server_name,
        None
    );

    let insecure = json!({"server": "https://a.example", "insecure-skip-tls-verify": true});
    assert!(
        overridden(insecure, json!({}), Overrides::new().with_certificate_authority(site.path("ca.crt")))
            .verify_ssl
    );
}

#[test]
fn a_client_certificate_replaces_the_embedded_one() {
    let site = Site::new(|_| true);
    let me = site.ca.issue("me");
    let overrides = Overrides::new()
        .with_client_certificate(site.write("me.crt", &me.certificate))
        .with_client_key(site.write("me.key", &me.key));
    let cluster = json!({"server": site.server.url(), "certificate-authority": site.path("ca.crt")});
    let user = json!({"client-certificate-data": "b2xk", "client-key-data": "b2xk"});
    ping(&ApiClient::new(overridden(cluster, user, overrides)).unwrap()).unwrap();
    assert_eq!(site.last_certificate(), Some(me.der()));
}

#[test]
fn a_server_needs_no_kubeconfig_and_other_flags_do() {
    if !subprocess::is_child() {
        let home = tempfile::tempdir().unwrap();
        let mut command = subprocess::this_test();
        subprocess::passes(
            command.env("HOME", home.path()).env_remove("KUBECONFIG").env_remove("KUBERNETES_SERVICE_HOST"),
        );
        return;
    }
    let site = Site::new(|_| true);
    let overrides = Overrides::new().with_token("t").with_certificate_authority(site.path("ca.crt"));
    assert!(config::load_config_with(&overrides).unwrap_err().is_config_missing());
    let overrides =
        overrides.with_server(site.server.url()).with_as_user("me").with_as_groups(vec!["a".into()]);
    ping(&ApiClient::new(config::load_config_with(&overrides).unwrap()).unwrap()).unwrap();
    let request = site.server.requests().remove(0);
    let impersonated = ["impersonate-user", "impersonate-group"].map(|name| request.header(name));
    assert_eq!((bearer(&request), impersonated), ("t", [Some("me"), Some("a")]));
}

#[test]
fn debug_shows_no_credential() {
    let text =
        format!("{:?}", Overrides::new().with_token("hunter2").with_server("https://me:hunter2@a.example"));
    assert!(text.contains("a.example") && !text.contains("hunter2"), "{text}");
}
