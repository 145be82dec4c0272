use kubernetes::config::{self, Impersonation};
use test_support::subprocess;

use super::*;

const TWO_CONTEXTS: &str = "
current-context: b
clusters: [{name: c, cluster: {server: 'https://127.0.0.1:1', disable-compression: yes}}]
contexts:
- {name: b, context: {cluster: c, user: u}}
- {name: a, context: {cluster: c, namespace: web}}
users: [{name: u, user: {token: t}}, {name: unused, user: {token: [broken]}}]
";

#[test]
fn any_context_can_be_picked_and_unpicked_entries_are_not_checked() {
    let kubeconfig = KubeConfig::from_yaml(TWO_CONTEXTS).unwrap();
    let current = kubeconfig.configuration().unwrap();
    assert_eq!((current.token.as_deref(), current.disable_compression), (Some("t"), true));
    assert_eq!(ApiClient::new(current).unwrap().default_namespace(), "default");
    let other = kubeconfig.configuration_for("a").unwrap();
    assert_eq!(other.token, None);
    assert_eq!(ApiClient::new(other).unwrap().default_namespace(), "web");
}

#[test]
fn contexts_are_listed_from_every_file() {
    if subprocess::is_child() {
        let (contexts, current) = config::list_kube_config_contexts().unwrap();
        let listed: Vec<_> = contexts.iter().map(|context| (&*context.name, &*context.cluster)).collect();
        assert_eq!(listed, [("b", "c"), ("a", "c"), ("z", "other")]);
        assert_eq!(current.as_ref(), contexts.first());
        assert_eq!(KubeConfig::from_files(KubeConfig::default_paths()).unwrap().contexts(), contexts);
        return;
    }
    let site = Site::new(|_| true);
    let second = "contexts: [{name: a, context: {cluster: other}}, {name: z, context: {cluster: other}}]";
    let paths = [site.write("1", TWO_CONTEXTS), site.path("absent"), site.write("2", second)];
    subprocess::passes(subprocess::this_test().env("KUBECONFIG", std::env::join_paths(paths).unwrap()));
}

#[test]
fn a_pod_is_no_fallback_for_a_kubeconfig_that_was_asked_for() {
    if subprocess::is_child() {
        let error = config::load_config().unwrap_err().to_string();
        return assert!(error.contains("KUBECONFIG names no existing file"), "{error}");
    }
    let folder = tempfile::tempdir().unwrap();
    let mut command = subprocess::this_test();
    command.envs([("KUBERNETES_SERVICE_HOST", "127.0.0.1"), ("KUBERNETES_SERVICE_PORT", "1")]);
    subprocess::passes(command.env("KUBECONFIG", folder.path().join("absent")));
}

#[test]
fn a_configuration_by_hand_reads_files_as_editors_save_them() {
    let site = Site::new(|_| true);
    let me = site.ca.issue("me");
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let configuration = Configuration::new(site.server.address().to_string())
        .with_ssl_ca_cert(site.write("bom.crt", format!("\u{feff}{}", site.ca.pem().replace('\n', "\r\n"))))
        .with_cert_file(site.write("both.pem", utf16(&format!("{}{}", me.key, me.certificate))))
        .with_token_file(site.write("token", utf16("abc\r\n")))
        .with_impersonate(Impersonation::new("zoë").with_groups(["a", "b"]).with_extra("x/%y", ["z"]));
    ping(&ApiClient::new(configuration).unwrap()).unwrap();

    let request = &site.server.requests()[0];
    assert_eq!((bearer(request), &request.client_certificate), ("abc", &Some(me.der())));
    assert_eq!(request.header("impersonate-user"), Some("zoë"));
    assert_eq!(request.header_values("impersonate-group"), ["a", "b"]);
    assert_eq!(request.header("impersonate-extra-x%2f%25y"), Some("z"));
}

#[test]
fn without_credentials_leaves_only_the_new_token() {
    let site = Site::new(|_| true);
    let me = site.ca.issue("me");
    site.write("me.pem", me.certificate + &me.key);
    let loaded =
        site.configuration(json!({"client-certificate": "me.pem", "client-key": "me.pem", "as": "x"}));
    ping(&ApiClient::new(loaded.without_credentials().with_token("other")).unwrap()).unwrap();
    assert_eq!((site.tokens_seen(), site.last_certificate()), (vec!["other".into()], None));
    assert_eq!(site.server.requests()[0].header("impersonate-user"), None);
}

#[test]
fn no_loaded_credential_goes_over_http_and_the_callers_own_does() {
    let (site, plain) = (Site::new(|_| true), MockServer::script([ok()]));
    let sent = |configuration: Configuration| {
        ping(&ApiClient::new(configuration).unwrap()).unwrap();
        plain.requests().pop().unwrap().header("authorization").map(str::to_owned)
    };
    site.write("token", "t");
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "must-not-run"});
    let oidc = json!({"idp-issuer-url": site.server.url(), "client-id": "c"});
    for user in [
        json!({"token": "t"}),
        json!({"tokenFile": "token"}),
        json!({"username": "u", "password": "p"}),
        json!({"exec": exec}),
        json!({"auth-provider": {"name": "oidc", "config": oidc}}),
    ] {
        let mut loaded = site.configuration(user);
        assert_eq!(sent(loaded.clone().with_host(plain.url())), None);
        loaded.host = plain.url().to_uppercase();
        assert_eq!(sent(loaded.clone()), None);
        assert_eq!(sent(loaded.without_credentials().with_token("own")).unwrap(), "Bearer own");
    }
    let with_login = plain.url().replace("://", "://u:p@");
    let loaded = config::load_kube_config_from_dict(kubeconfig(json!({"server": with_login}), json!({})));
    assert_eq!(sent(loaded.unwrap()), None);
    assert_eq!(sent(Configuration::new(with_login)).unwrap(), "Basic dTpw");
}

#[test]
fn data_may_be_a_list_of_bytes_and_a_key_may_have_any_label() {
    let site = Site::new(|_| true);
    let me = site.ca.issue("me");
    for label in ["RSA PRIVATE KEY", "EC PRIVATE KEY"] {
        let key = me.key.replace("PRIVATE KEY", label);
        let cluster =
            json!({"server": site.server.url(), "certificate-authority-data": site.ca.pem().as_bytes()});
        let user =
            json!({"client-certificate-data": me.certificate.as_bytes(), "client-key-data": key.as_bytes()});
        ping(
            &ApiClient::new(config::load_kube_config_from_dict(kubeconfig(cluster, user)).unwrap()).unwrap(),
        )
        .unwrap();
        assert_eq!(site.last_certificate(), Some(me.der()));
    }
}

#[test]
fn a_missing_configuration_is_told_from_a_broken_one() {
    if subprocess::is_child() {
        for error in [config::load_config(), config::load_kube_config(), config::load_incluster_config()] {
            assert!(error.unwrap_err().is_config_missing());
        }
        return;
    }
    let site = Site::new(|_| true);
    assert!(KubeConfig::from_file(site.path("absent")).unwrap_err().is_config_missing());
    assert!(KubeConfig::from_files([site.path("absent")]).unwrap_err().is_config_missing());
    assert!(!KubeConfig::from_file(site.write("broken", "a: b: c")).unwrap_err().is_config_missing());
    let lacks_a_file = site.configuration(json!({"tokenFile": "absent"}));
    assert!(!ApiClient::new(lacks_a_file).unwrap_err().is_config_missing());
    let mut command = subprocess::this_test();
    command.env_remove("KUBECONFIG").env_remove("KUBERNETES_SERVICE_HOST");
    subprocess::passes(command.env("HOME", site.folder.path()).env("USERPROFILE", site.folder.path()));
}

#[cfg(target_os = "linux")]
#[test]
fn in_a_pod_a_home_that_cannot_be_searched_has_no_kubeconfig() {
    use std::{env, os::unix::fs::PermissionsExt};

    if subprocess::is_child() {
        let outcome = format!("{:?}", config::load_config());
        let is_pod = env::var_os("KUBERNETES_SERVICE_HOST").is_some();
        return assert_eq!(outcome.contains("cannot read the kubeconfig"), !is_pod, "{outcome}");
    }
    let home = tempfile::tempdir().unwrap();
    fs::set_permissions(&home, fs::Permissions::from_mode(0o000)).unwrap();
    let mut command = subprocess::this_test_unprivileged();
    command.env_remove("KUBECONFIG").env_remove("KUBERNETES_SERVICE_HOST").env("HOME", home.path());
    subprocess::passes(&mut command);
    subprocess::passes(
        command.envs([("KUBERNETES_SERVICE_HOST", "127.0.0.1"), ("KUBERNETES_SERVICE_PORT", "1")]),
    );
    fs::set_permissions(&home, fs::Permissions::from_mode(0o700)).unwrap();
}
