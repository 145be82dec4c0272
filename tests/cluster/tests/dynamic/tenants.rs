use std::{
    fs,
    io::{Read, Write},
};

use cluster_tests::{ControlPlane, Namespace, busybox_pod, client, cluster, eventually};
use kubernetes::{
    Result,
    client::*,
    config::Impersonation,
    dynamic::{KubeconfigSecret, Resources, ScopedClient, TenantSelector},
    json,
};

use crate::{assert_mentions, config_map};

fn store(namespace: &Namespace, name: &str, key: &str, kubeconfig: &str) {
    let secrets = Resources::<V1Secret>::new(&client()).in_namespace(namespace.name());
    secrets.create_or_update(json!({"metadata": {"name": name}, "stringData": {key: kubeconfig}})).unwrap();
}

fn write(tenant: Result<ScopedClient>, name: &str) {
    tenant.unwrap().resources::<V1ConfigMap>().create(config_map(name, "1")).call().unwrap();
}

#[test]
fn a_tenant_is_routed_by_its_secret() {
    let (guest, namespace) = (ControlPlane::shared(), Namespace::create());
    let (address, inside) = (guest.address(), Namespace::create_in(&guest));
    // As in vcluster's, the address in the Secret is not the one to use.
    let kubeconfig = fs::read_to_string(guest.kubeconfig()).unwrap();
    let misdirected = kubeconfig.replace(&address.to_string(), &cluster().address().to_string());
    let tenants = TenantSelector::new(&client(), move |namespace| {
        KubeconfigSecret::vcluster(namespace, "dev").with_server(format!("https://{address}"))
    });
    let select = || tenants.select(namespace.name());

    let strict = tenants.clone().with_host_fallback(false);
    assert!(!select().unwrap().is_virtual() && strict.select(namespace.name()).unwrap_err().is_not_found());
    write(select(), "before");
    store(&namespace, "vc-dev", "config", &misdirected);
    assert!(select().unwrap().is_virtual() && strict.select(namespace.name()).unwrap().is_virtual());
    write(select(), namespace.name());
    guest.kubectl(&["get", "configmap", namespace.name(), "-n", "default"]);

    let mut changed = guest.kubectl_json(&["config", "view", "--raw"]);
    changed["contexts"][0]["context"]["namespace"] = inside.name().into();
    store(&namespace, "vc-dev", "config", &changed.to_string());
    write(select(), "changed");
    inside.kubectl(&["get", "configmap", "changed"]);

    store(&namespace, "vc-dev", "config", "{");
    assert_mentions(&select().unwrap_err(), &[&format!("secret {}/vc-dev", namespace.name())]);
    namespace.kubectl(&["delete", "secret", "vc-dev"]);
    write(select(), "after");
    let names =
        ["get", "cm", "--field-selector=metadata.name!=kube-root-ca.crt", "-o", "jsonpath={..metadata.name}"];
    assert_eq!(namespace.kubectl(&names), "after before");

    store(&namespace, "edge-kubeconfig", "value", &kubeconfig);
    let edge = KubeconfigSecret::cluster_api(namespace.name(), "edge").client(&client()).unwrap();
    CoreV1Api::new(&edge).read_namespace(inside.name()).call().unwrap();
    let misnamed = KubeconfigSecret::cluster_api(namespace.name(), "edge").with_tls_server_name("other.test");
    assert!(VersionApi::new(&misnamed.client(&client()).unwrap()).get_code().call().is_err());
}

#[test]
fn a_secret_that_cannot_be_read_does_not_lead_to_the_host() {
    let nobody = cluster().configuration().with_impersonate(Impersonation::new("nobody"));
    let tenants = TenantSelector::new(&ApiClient::new(nobody).unwrap(), |namespace| {
        KubeconfigSecret::vcluster(namespace, "dev")
    });
    assert!(tenants.select("default").unwrap_err().is_forbidden());
}

#[test]
fn a_patch_cannot_move_an_object_out_of_the_namespace() {
    let (home, away) = (Namespace::create(), Namespace::create());
    let maps = ScopedClient::new(&client(), home.name()).find("cm").unwrap();
    maps.create(config_map("a", "1")).call().unwrap();
    let mut moved = config_map("a", "2");
    moved["metadata"]["namespace"] = away.name().into();
    for patch_type in [PatchType::Merge, PatchType::Strategic, PatchType::Apply] {
        let error =
            maps.patch("a", &moved).patch_type(patch_type).force(patch_type == PatchType::Apply).call();
        assert_eq!(error.unwrap_err().status(), Some(400));
    }
    assert_eq!(maps.patch("b", &moved).patch_type(PatchType::Apply).call().unwrap_err().status(), Some(400));
    let selector = format!("metadata.namespace={}", away.name());
    assert!(maps.list().field_selector(selector).call().unwrap().items().is_empty());
    assert_eq!(away.kubectl(&["get", "cm", "a", "b", "--ignore-not-found"]), "");
}

#[test]
fn a_tenant_attaches_to_its_pod() {
    let namespace = Namespace::create();
    let mut pod = busybox_pod("echo", "exec cat");
    pod["spec"]["containers"][0]["stdin"] = true.into();
    namespace.start_pod(pod);
    let pods = ScopedClient::new(&client(), namespace.name()).resources::<V1Pod>();
    let mut child = pods.attach("echo").stdin(true).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"ping\n").unwrap();
    let mut reply = [0; 5];
    child.stdout.as_mut().unwrap().read_exact(&mut reply).unwrap();
    assert_eq!(&reply, b"ping\n");
}

#[test]
fn a_tenant_reaches_its_pods_streams() {
    let namespace = Namespace::create();
    namespace.run_pod("web", "echo started; nc -ll -p 8080 -e echo served & sleep 3600");
    let pods = ScopedClient::new(&client(), namespace.name()).resources::<V1Pod>();
    assert_eq!(pods.log("web").follow().next().unwrap().unwrap(), "started");
    assert_eq!(pods.exec("web").command(["hostname"]).call().unwrap().stdout, b"web\n");
    eventually("the pod to serve", || {
        let mut reply = [0; 6];
        let mut stream = pods.port_forward("web").ports(8080).call().unwrap();
        stream.read_exact(&mut reply).is_ok() && &reply == b"served"
    });
}
