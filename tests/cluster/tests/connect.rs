//! Every way of connecting and logging in, judged by who the API server says we are.

use std::{
    fs,
    path::Path,
    process::Command,
    sync::{Barrier, mpsc},
    thread,
    time::Duration,
};

use cluster_tests::{ControlPlane, Crd, Namespace, cluster, eventually, kubectl};
use kubernetes::{
    Error, Value,
    client::{ApiClient, AuthenticationV1Api, Configuration, CoreV1Api, V1UserInfo, VersionApi},
    config::{Impersonation, KubeConfig},
    json,
    utils::{create_from_dict, delete_from_dict},
};
use test_support::{Ca, MockServer, Proxy, Relay, Response};

fn admin() -> Configuration {
    KubeConfig::from_file(cluster().kubeconfig()).unwrap().configuration().unwrap()
}

/// The cluster's kubeconfig with another user, saved in `folder`.
fn with_user(folder: &Path, user: Value) -> Configuration {
    let mut document = cluster().kubectl_json(&["config", "view", "--raw"]);
    document["users"][0]["user"] = user;
    fs::write(folder.join("config"), document.to_string()).unwrap();
    KubeConfig::from_file(folder.join("config")).unwrap().configuration().unwrap()
}

fn client(configuration: Configuration) -> ApiClient {
    ApiClient::new(configuration).unwrap()
}

fn whoami(client: &ApiClient) -> V1UserInfo {
    let review = AuthenticationV1Api::new(client).create_self_subject_review(json!({})).call().unwrap();
    review.status().user_info().clone()
}

fn shell(folder: &Path, script: &str) {
    let mut command = Command::new("sh");
    let output =
        command.args(["-ec", script]).current_dir(folder).env("PKI", cluster().dir()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_token_and_impersonation() {
    let by_token = admin().without_credentials().with_token(cluster().token());
    assert_eq!(whoami(&client(by_token.clone())).username(), "token-admin");

    let who = Impersonation::new("zoë")
        .with_uid("42")
        .with_groups(["a", "b c"])
        .with_extra("x.test/%é", ["1", "2"]);
    let seen = whoami(&client(by_token.with_impersonate(who)));
    assert_eq!((seen.username(), seen.uid()), ("zoë", "42"));
    assert_eq!(seen.groups(), ["a", "b c", "system:authenticated"]);
    assert_eq!(seen.extra()["x.test/%é"], ["1", "2"]);
}

#[test]
fn rotated_certificates_of_each_key_type() {
    let folder = tempfile::tempdir().unwrap();
    let mut shared = None;
    for (name, keygen) in [
        ("pkcs1", "genrsa -traditional 2048"),
        ("mislabelled", "genrsa 2048 | sed 's/PRIVATE KEY/RSA PRIVATE KEY/'"),
        ("sec1", "ecparam -genkey -name secp384r1"),
        ("ed25519", "genpkey -algorithm ED25519"),
    ] {
        let script = format!(
            r#"openssl {keygen} >me.key
            openssl req -new -key me.key -subj /CN={name} |
              openssl x509 -req -CA "$PKI/ca.crt" -CAkey "$PKI/ca.key" -set_serial 7 -days 1 >me.crt"#
        );
        shell(folder.path(), &script);
        let user = json!({"client-certificate": "me.crt", "client-key": "me.key"});
        let client = shared.get_or_insert_with(|| client(with_user(folder.path(), user)));
        thread::sleep(Duration::from_millis(1100));
        assert_eq!(whoami(client).username(), name);
    }
}

#[test]
fn a_plugin_runs_again_when_the_server_refuses_its_token() {
    let folder = tempfile::tempdir().unwrap();
    let version = "client.authentication.k8s.io/v1beta1";
    let script = format!(
        r#"token=$1; [ -e "$0/ran" ] || token=revoked; touch "$0/ran"
        printf '{{"apiVersion": "{version}", "status": {{"token": "%s"}}}}' "$token""#
    );
    let exec = json!({"apiVersion": version, "command": "sh", "args": ["-c", script, folder.path(), cluster().token()]});
    assert_eq!(whoami(&client(with_user(folder.path(), json!({ "exec": exec })))).username(), "token-admin");
}

#[test]
fn a_plugin_may_ask_at_the_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let version = "client.authentication.k8s.io/v1";
    let script = format!(
        r#"[ -t 0 ] && printf %s "$KUBERNETES_EXEC_INFO" | grep -q '"interactive":true' && read -r token &&
        printf '{{"apiVersion": "{version}", "status": {{"token": "%s"}}}}' "$token""#
    );
    let exec =
        json!({"apiVersion": version, "interactiveMode": "Always", "command": "sh", "args": ["-c", script]});
    with_user(folder.path(), json!({ "exec": exec }));
    let probe = env!("CARGO_BIN_EXE_kubeconfig-probe");
    let run = |program: &str, arguments: &[&str], typed: &str| {
        fs::write(folder.path().join("typed"), format!("{typed}\n")).unwrap();
        let mut command = Command::new(program);
        command.args(arguments).env("KUBECONFIG", folder.path().join("config"));
        command.env("SHELL", "/bin/sh").env("PROBE", probe);
        let output = command.stdin(fs::File::open(folder.path().join("typed")).unwrap()).output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };

    let (connected, said) = run("script", &["-qec", r#""$PROBE""#, "/dev/null"], &cluster().token());
    assert!(connected, "{said}");
    let (connected, said) = run(probe, &[], &cluster().token());
    assert!(!connected && said.contains("needs a terminal"), "{said}");
}

#[test]
fn kubectl_reads_what_an_oidc_renewal_wrote() {
    let (folder, ca) = (tempfile::tempdir().unwrap(), Ca::generate());
    let issuer = MockServer::start_tls(&ca, |request| {
        let endpoint = format!("https://{}/token", request.header("host").unwrap());
        Response::json(
            200,
            json!({"token_endpoint": endpoint, "id_token": cluster().token(), "refresh_token": "0644"}),
        )
    });
    fs::write(folder.path().join("idp.crt"), ca.pem()).unwrap();
    let mut config = json!({
        "idp-issuer-url": issuer.url(), "idp-certificate-authority": "idp.crt", "client-id": "on", "refresh-token": "r",
    });
    let configuration =
        with_user(folder.path(), json!({"auth-provider": {"name": "oidc", "config": config}}));
    let path = folder.path().join("config");
    let view =
        || cluster().kubectl_json(&["config", "view", "--raw", "--kubeconfig", path.to_str().unwrap()]);
    let mut expected = view();

    assert_eq!(whoami(&client(configuration)).username(), "token-admin");
    (config["id-token"], config["refresh-token"]) = (json!(cluster().token()), json!("0644"));
    expected["users"][0]["user"]["auth-provider"]["config"] = config;
    assert_eq!(view(), expected);
}

#[test]
fn through_each_kind_of_proxy() {
    let (address, proxy_ca) = (cluster().address(), Ca::generate());
    let both_cas = fs::read_to_string(cluster().dir().join("ca.crt")).unwrap() + &proxy_ca.pem();
    let direct = whoami(&client(admin()));
    for proxy in [Proxy::http(address), Proxy::https(address, &proxy_ca), Proxy::socks5(address)] {
        assert_eq!(whoami(&client(admin().with_ca_cert_data(&*both_cas).with_proxy(proxy.url()))), direct);
        assert_eq!(proxy.tunnels()[0].target, address.to_string());
    }
}

/// In a mount namespace of its own, where the service account can be put at its fixed path.
#[test]
fn from_inside_a_pod() {
    let (namespace, folder) = (Namespace::create(), tempfile::tempdir().unwrap());
    namespace.kubectl(&["create", "serviceaccount", "probe"]);
    fs::write(folder.path().join("namespace"), namespace.name()).unwrap();
    fs::copy(cluster().dir().join("ca.crt"), folder.path().join("ca.crt")).unwrap();
    let probe = |token: &str| {
        fs::write(folder.path().join("token"), token).unwrap();
        let script = r#"mount -t tmpfs none /var/run && mkdir -p /var/run/secrets/kubernetes.io &&
            cp -r "$HOME" /var/run/secrets/kubernetes.io/serviceaccount && exec "$0""#;
        let mut command = Command::new("unshare");
        command.args(["--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_kubeconfig-probe")]);
        command.env_remove("KUBECONFIG").env_remove("POD_NAMESPACE").env("HOME", folder.path());
        command.env("KUBERNETES_SERVICE_HOST", cluster().address().ip().to_string());
        let output =
            command.env("KUBERNETES_SERVICE_PORT", cluster().address().port().to_string()).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert_eq!(probe(&namespace.kubectl(&["create", "token", "probe"])).trim(), namespace.name());
    assert!(probe("revoked").contains("401 Unauthorized"));
}

#[test]
fn a_large_reply_is_compressed_and_every_warning_arrives() {
    let namespace = Namespace::create();
    let mut object = json!({"metadata": {"name": "big"}, "data": {"filler": "x".repeat(500_000)}});
    for index in 0..300 {
        object[format!("f{index}")] = json!(1);
    }
    let (sender, warnings) = mpsc::channel();
    let relay = Relay::start(cluster().address());
    let configuration = admin().with_host(relay.https_url());
    let v1 = CoreV1Api::new(&client(
        configuration.with_warning_handler(move |text| sender.send(text.to_owned()).unwrap()),
    ));
    let created = v1.create_namespaced_config_map(namespace.name(), object).call().unwrap();

    assert_eq!(created.data()["filler"].len(), 500_000);
    assert!(relay.relayed(test_support::Direction::ToClient) < 50_000);
    let warnings: Vec<_> = warnings.try_iter().collect();
    assert!(warnings.len() >= 100 && warnings.contains(&r#"unknown field "f0""#.into()), "{warnings:?}");
}

#[test]
fn a_write_with_hundreds_of_warnings_succeeds() {
    let group = Crd::unique_group();
    let mut definition = Crd::definition(&group, "Cluster");
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"] = json!({"type": "object"});
    let mut object =
        json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "wide"}});
    for index in 0..1000 {
        object[format!("f{index}")] = json!(1);
    }
    let (sender, warnings) = mpsc::channel();
    let client = client(admin().with_warning_handler(move |text| sender.send(text.to_owned()).unwrap()));
    create_from_dict(&client, [&definition, &object]).field_validation("Warn").call().unwrap();
    delete_from_dict(&client, definition).call().unwrap();
    assert!(warnings.try_iter().count() > 128);
}

#[test]
fn thirty_two_threads_share_at_most_thirty_two_connections() {
    let relay = Relay::start(cluster().address());
    let v1 = CoreV1Api::new(&client(admin().with_host(relay.https_url())));
    let uid = kubectl(&["get", "namespace", "default", "-o", "jsonpath={.metadata.uid}"]);
    let burst = Barrier::new(32);
    let read = || {
        burst.wait();
        v1.read_namespace("default").call().is_ok_and(|namespace| namespace.metadata().uid() == uid)
    };
    let threads = thread::scope(|scope| {
        [(); 32]
            .map(|()| scope.spawn(|| (0..10).filter(|_| read()).count()))
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(threads, [10; 32]);
    assert!(relay.connections() <= 32, "{}", relay.connections());
}

#[test]
fn a_client_outlives_a_restart_of_the_api_server() {
    let plane = ControlPlane::start();
    let client = client(KubeConfig::from_file(plane.kubeconfig()).unwrap().configuration().unwrap());
    let before = whoami(&client);
    plane.restart_api_server();
    assert_eq!(whoami(&client), before);

    plane.stop_api_server();
    let version = VersionApi::new(&client).get_code();
    let error = version.clone().call().unwrap_err();
    assert!(matches!(error, Error::Connection(_)) && error.to_string().contains("cannot connect"), "{error}");
    plane.start_api_server();
    eventually("the server answers", || version.clone().call().is_ok());
}
