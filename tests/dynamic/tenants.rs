use std::time::Duration;

use kubernetes::{
    Error, Value,
    client::*,
    dynamic::{KubeconfigSecret, ScopedClient, TenantSelector},
    json,
};
use test_support::{MockServer, Response};

use crate::{client, discovery_reply, sent};

fn kubeconfig(cluster: Value, user: Value) -> String {
    let entries = json!({
        "current-context": "it",
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "clusters": [{"name": "it", "cluster": cluster}],
        "users": [{"name": "it", "user": user}],
    });
    entries.to_string()
}

/// Every namespace has this kubeconfig in its Secret.
fn host_with(kubeconfig: String) -> MockServer {
    let secret = V1Secret::new().with_data([("config", kubeconfig.into_bytes())]);
    MockServer::start(move |_| Response::json(200, json!(secret)))
}

#[test]
fn a_scoped_handle_sends_nothing_for_elsewhere() {
    let server =
        MockServer::start(|request| discovery_reply(request).unwrap_or(Response::json(200, json!({}))));
    let scoped = ScopedClient::new(&client(&server), "home");
    let (maps, namespaces) = (scoped.resources::<V1ConfigMap>(), scoped.find("namespaces").unwrap());
    let (away, foreign) =
        (maps.in_namespace("away"), json!({"metadata": {"name": "a", "namespace": "away"}}));
    let pods_away = scoped.resources::<V1Pod>().in_namespace("away");
    let outcomes = [
        pods_away.log("a").follow().next().unwrap().err(),
        pods_away.exec("a").command(["true"]).call().err(),
        pods_away.attach("a").call().err(),
        pods_away.port_forward("a").ports(80).call().err(),
        away.list().call().err(),
        away.clone().list().iter().next().unwrap().err(),
        away.list().watch().next().unwrap().err(),
        away.read("a").wait_deleted(Duration::ZERO).err(),
        away.create(&foreign).call().err(),
        away.delete_collection().call().err(),
        maps.all_namespaces().list().call().err(),
        maps.all_namespaces().in_namespace("away").read("a").call().err(),
        maps.create(&foreign).call().err(),
        maps.replace("a", &foreign).call().err(),
        maps.replace_status("a", &foreign).call().err(),
        maps.apply(&foreign).call().err(),
        maps.get_or_create(&foreign).err(),
        maps.create_or_update(&foreign).err(),
        maps.read("../../away/configmaps/a").call().err(),
        maps.read_subresource("..", "..").call().err(),
        namespaces.delete("home").call().err(),
        namespaces.in_namespace("home").list().call().err(),
        scoped.resource("v1", "ConfigMap").unwrap().in_namespace("away").list().call().err(),
        scoped.resources::<V1Node>().list().call().err(),
        ScopedClient::new(&client(&server), "").resources::<V1ConfigMap>().list().call().err(),
    ];
    for (index, outcome) in outcomes.iter().enumerate() {
        assert!(matches!(outcome, Some(Error::Input(_))), "{index}: {outcome:?}");
    }
    away.in_namespace("home").read("a").call().unwrap();
    assert_eq!(sent(&server), ["GET /api", "GET /apis", "GET /api/v1/namespaces/home/configmaps/a"]);
}

#[test]
fn a_stored_kubeconfig_may_not_run_or_read_anything() {
    let (guest, folder) = (MockServer::start(|_| Response::hang_up()), tempfile::tempdir().unwrap());
    let file = json!(folder.path().join("file"));
    for (key, value) in [
        ("exec", json!({"apiVersion": "client.authentication.k8s.io/v1", "command": file})),
        ("auth-provider", json!({"name": "oidc"})),
        ("tokenFile", file.clone()),
        ("client-certificate", file.clone()),
        ("client-key", file.clone()),
        ("certificate-authority", file.clone()),
    ] {
        let (mut cluster, mut user) = (json!({"server": guest.url()}), json!({}));
        (if key == "certificate-authority" { &mut cluster } else { &mut user })[key] = value;
        let host = host_with(kubeconfig(cluster, user));
        let error = KubeconfigSecret::vcluster("a", "dev").client(&client(&host)).unwrap_err().to_string();
        assert!(
            error.starts_with("secret a/vc-dev") && error.contains(&format!("{key} is refused")),
            "{error}"
        );
    }
}

#[test]
fn an_overridden_server_is_reached_directly_and_without_the_hosts_token() {
    let guest = MockServer::start(|_| Response::json(200, json!({})));
    let decoy = MockServer::start(|_| Response::hang_up());
    let host = host_with(kubeconfig(json!({"server": decoy.url(), "proxy-url": decoy.url()}), json!({})));
    let secret = KubeconfigSecret::vcluster("a", "dev").with_server(guest.url());
    VersionApi::new(&secret.client(&client(&host)).unwrap()).get_code().call().unwrap();
    assert_eq!(guest.requests()[0].header("authorization"), None);
    assert_eq!(decoy.connections(), 0);

    let error = KubeconfigSecret::cluster_api("a", "dev").client(&client(&host)).unwrap_err();
    assert_eq!(error.to_string(), "secret a/dev-kubeconfig has no entry \"value\"");
}

#[test]
fn the_tenants_used_last_stay_cached() {
    let guest = MockServer::start(|request| discovery_reply(request).unwrap());
    let host = host_with(kubeconfig(json!({"server": guest.url()}), json!({})));
    let locate = |namespace: &str| KubeconfigSecret::vcluster(namespace, "dev");
    let tenants = TenantSelector::new(&client(&host), locate).with_capacity(2);
    let is_new = |namespace| {
        let before = guest.requests().len();
        let tenant = tenants.select(namespace).unwrap();
        assert_eq!((tenant.host(), tenant.namespace()), (guest.url().as_str(), "default"));
        tenant.find("configmaps").unwrap();
        guest.requests().len() > before
    };
    assert_eq!(["a", "b", "a", "c", "a", "b"].map(is_new), [true, true, false, true, false, true]);
}
