use kubernetes::Error;

use super::*;

const SECRET: &str = "hunter2";

fn refusal(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my-config");
    fs::write(&path, text).unwrap();
    let loaded = KubeConfig::from_file(path).and_then(|kubeconfig| kubeconfig.configuration());
    let error = loaded.and_then(ApiClient::new).unwrap_err();
    let message = error.to_string();
    assert!(matches!(error, Error::Config(_)) && message.contains("my-config"), "{message}");
    assert!(!message.contains(SECRET), "{message}");
    message
}

#[test]
fn a_bad_user_names_the_file_the_entry_and_the_cause() {
    let exec = |version: &str| json!({"apiVersion": format!("client.authentication.k8s.io/{version}"), "command": "x"});
    for (user, cause) in [
        (json!({"token": [SECRET]}), "token must be text, not a list"),
        (json!({"password": 1234}), "put it in quotes"),
        (json!({"token": format!("{SECRET}\nX-Injected: 1")}), "line break"),
        (json!({"token": SECRET, "username": "me"}), "both a token and a username"),
        (json!({"tokenFile": "absent"}), "absent"),
        (json!({"client-key-data": format!("{SECRET} ==")}), "client-key-data is not valid base64"),
        (json!({"client-key": "k", "client-key-data": "AA=="}), "both client-key and client-key-data"),
        (json!({"client-certificate-data": "AA=="}), "no client key"),
        (json!({"client-certificate-data": "AA==", "client-key-data": "AA=="}), "no certificate in PEM"),
        (json!({"client-key": format!("-----BEGIN PRIVATE KEY----- {SECRET}")}), "not a path"),
        (json!({"as-groups": ["dev"]}), "need `as`"),
        (json!({"exec": exec("v1alpha1")}), "v1alpha1\" is not supported"),
        (json!({"exec": exec("v1")}), "interactiveMode"),
        (json!({"exec": exec("v1beta1"), "auth-provider": {}}), "both exec and auth-provider"),
        (json!({"auth-provider": {"name": "gcp"}}), "gke-gcloud-auth-plugin"),
        (
            json!({"auth-provider": {"name": "oidc", "config": {"id-token": SECRET}}}),
            "idp-issuer-url is missing",
        ),
        (json!(SECRET), "must be a mapping"),
    ] {
        let message = refusal(&kubeconfig(json!({"server": "https://127.0.0.1:1"}), user).to_string());
        assert!(message.contains("user \"main\"") && message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn a_bad_cluster_names_the_file_the_entry_and_the_cause() {
    let server = "https://127.0.0.1:1";
    for (cluster, cause) in [
        (json!({}), "server is missing"),
        (json!({"server": format!("https://me:{SECRET}@host:port")}), "not a valid URL"),
        (json!({"server": "ftp://127.0.0.1"}), "https://"),
        (json!({"server": server, "proxy-url": format!("ftp://me:{SECRET}@127.0.0.1")}), "socks5"),
        (json!({"server": server, "certificate-authority-data": "AA=="}), "no certificate in PEM"),
        (json!({"server": server, "insecure-skip-tls-verify": "true"}), "true or false"),
        (json!({"server": server, "tls-server-name": "a b"}), "TLS server name"),
    ] {
        let message = refusal(&kubeconfig(cluster, json!({})).to_string());
        assert!(message.contains("cluster \"main\"") && message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn nothing_is_picked_on_a_guess() {
    let context =
        "current-context: a\nclusters: [{name: c, cluster: {server: 'https://127.0.0.1:1'}}]\ncontexts:";
    for (text, cause) in [
        (format!("{context} [{{name: a, context: {{cluster: gone}}}}]"), "the cluster \"gone\""),
        (format!("{context} [{{name: a, context: {{cluster: c, user: gone}}}}]"), "the user \"gone\""),
        (format!("{context} [{{name: b}}]"), "no context \"a\" (it has b)"),
        (format!("users: [{{name: u, user: {{token: {SECRET}}}}}, {{name: u}}]"), "\"u\" is defined twice"),
        (format!("users:\n- name: u\n  user: {{token: '{SECRET}}}"), "line"),
        ("current-context: 2024".into(), "put it in quotes"),
        (String::new(), "current-context is not set"),
    ] {
        let message = refusal(&text);
        assert!(message.contains(cause), "{cause}: {message}");
    }
}

#[test]
fn debug_shows_no_credential() {
    let url = format!("https://me:{SECRET}@127.0.0.1:1");
    let exec =
        json!({"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "x", "args": [SECRET]});
    let user = json!({"token": SECRET, "password": SECRET, "exec": exec});
    let loaded = KubeConfig::from_dict(kubeconfig(json!({"server": url, "proxy-url": url}), user)).unwrap();
    let configuration =
        loaded.configuration().unwrap().with_key_data(SECRET).with_default_header("x-key", SECRET);
    let shown = format!("{loaded:?} {configuration:#?} {:?}", ApiClient::new(configuration.clone()).unwrap());
    assert!(shown.contains("https://127.0.0.1:1") && !shown.contains(SECRET), "{shown}");
}

#[test]
fn a_value_of_any_type_in_any_field_is_read_or_refused_without_being_quoted() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        match value {
            Value::Object(map) => {
                map.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all))
            }
            Value::Array(list) => pointers(&list[0], format!("{at}/0"), all),
            _ => {}
        }
        all.push(at);
    }
    let exec = json!({
        "apiVersion": "client.authentication.k8s.io/v1", "command": "x", "interactiveMode": "Never",
        "args": ["a"], "env": [{"name": "a", "value": "b"}],
    });
    let user =
        json!({"token": "t", "as": "u", "as-groups": ["g"], "as-user-extra": {"k": ["v"]}, "exec": exec});
    let good = kubeconfig(json!({"server": "https://127.0.0.1:1", "extensions": [{"name": "x"}]}), user);
    let mut all = Vec::new();
    pointers(&good, String::new(), &mut all);
    for pointer in all {
        for odd in [json!(null), json!(""), json!(true), json!(1.5), json!([[SECRET]]), json!({"x": SECRET})]
        {
            let mut document = good.clone();
            *document.pointer_mut(&pointer).unwrap() = odd;
            if let Err(error) = kubernetes::config::load_kube_config_from_dict(document) {
                assert!(matches!(error, Error::Config(_)) && !error.to_string().contains(SECRET), "{error}");
            }
        }
    }
}

#[cfg(unix)]
#[test]
fn an_endless_file_is_refused() {
    assert!(KubeConfig::from_file("/dev/zero").unwrap_err().to_string().contains("64 MiB"));
}
