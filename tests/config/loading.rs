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
