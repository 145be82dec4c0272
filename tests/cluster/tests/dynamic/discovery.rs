use std::{collections::BTreeSet, process::Command};

use cluster_tests::{Cluster, ControlPlane, Crd, Namespace, client, eventually, kubectl, path_from_env};
use kubernetes::{
    client::ApiextensionsV1Api,
    dynamic::{ApiResource, DynamicClient},
    json,
    utils::create_from_dict,
};

use crate::{assert_mentions, config_map, release_1_17};

/// Kinds whose names clash with each other and with built-in ones.
fn install_rivals(cluster: &Cluster) {
    for (group, kind, plural, short_names) in [
        ("a.example.com", "Deployment", "deployments", vec!["deploy", "gadget"]),
        ("b.example.com", "Gadget", "gadgets", vec!["gd", "po"]),
        ("c.example.com", "Gadget", "gadgets", vec!["gd"]),
    ] {
        let mut definition = Crd::definition(group, "Namespaced");
        definition["metadata"]["name"] = format!("{plural}.{group}").into();
        definition["spec"]["names"] = json!({"kind": kind, "plural": plural, "shortNames": short_names});
        cluster.create(&definition);
    }
    cluster.kubectl(&["wait", "--for=condition=Established", "--timeout=180s", "crd", "--all"]);
}

fn install_broken_group(cluster: &Cluster) {
    cluster.create(&json!({
        "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService",
        "metadata": {"name": "v1.broken.example.com"},
        "spec": {
            "group": "broken.example.com", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
            "service": {"namespace": "default", "name": "absent"}, "insecureSkipTLSVerify": true,
        },
    }));
}

fn row(resource: &ApiResource) -> String {
    let mut verbs = resource.verbs.clone();
    verbs.sort();
    let ApiResource { plural, short_names, namespaced, kind, categories, .. } = resource;
    let cells = [
        plural,
        &short_names.join(","),
        &resource.api_version(),
        &namespaced.to_string(),
        kind,
        &verbs.join(","),
        &categories.join(","),
    ];
    cells.into_iter().filter(|cell| !cell.is_empty()).cloned().collect::<Vec<_>>().join(" ")
}

/// The output and the log of the current kubectl, whatever the cluster's release.
fn current_kubectl(cluster: &Cluster, args: &[&str]) -> [String; 2] {
    let mut command = Command::new(path_from_env("K8S_BIN").join("kubectl"));
    command.env_clear().env("HOME", cluster.dir().join("current")).env("KUBECONFIG", cluster.kubeconfig());
    let output = command.args(args).output().unwrap();
    [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

fn kubectl_rows(cluster: &Cluster) -> BTreeSet<String> {
    let [table, _] = current_kubectl(cluster, &["api-resources", "-o", "wide", "--no-headers"]);
    let sorted = |cell: &str| {
        let mut items: Vec<_> = cell.split(',').collect();
        if items.contains(&"get") {
            items.sort_unstable();
        }
        items.join(",")
    };
    table.lines().map(|line| line.split_whitespace().map(sorted).collect::<Vec<_>>().join(" ")).collect()
}

/// The collection that kubectl asks for, from its log.
fn kubectl_path(cluster: &Cluster, name: &str) -> Option<String> {
    let [_, log] = current_kubectl(cluster, &["get", name, "-A", "-v=6"]);
    let url = log.lines().find_map(|line| line.split_once("?limit=500"))?.0;
    Some(url[url.rfind(&cluster.address().to_string())?..].split_once('/')?.1.to_owned())
}

fn agrees_with_kubectl(cluster: &Cluster) {
    install_rivals(cluster);
    let dynamic = DynamicClient::new(&cluster.client());
    let discovery = dynamic.discovery().unwrap();
    assert_eq!(discovery.preferred().map(row).collect::<BTreeSet<_>>(), kubectl_rows(cluster));
    let deployments = dynamic.resource("apps/v1", "Deployment").unwrap();
    assert_eq!(deployments.api_resource().subresources, ["scale", "status"]);

    let spellings = "po pod Pod PODS pods. pods.v1. deploy deployment Deployment deployments.apps deploy.apps \
        deployments.v1.apps Deployment.v1.apps Deployment.apps deployments.a.example.com deploy.a.example.com \
        deployments.a ev events events.events.k8s.io ev.events event.v1beta1.events.k8s.io hpa ing \
        horizontalpodautoscalers.v1.autoscaling ingresses.networking gadget gadgets gd gd.c.example.com \
        Gadget.c.example.com po.b.example.com crd ep nonsense pods.apps deployments.v9.apps";
    for name in spellings.split_whitespace() {
        let path = dynamic.find(name).ok().map(|found| {
            let resource = found.api_resource();
            let root = if resource.group.is_empty() { "api" } else { "apis" };
            format!("{root}/{}/{}", resource.api_version(), resource.plural)
        });
        assert_eq!(path, kubectl_path(cluster, name), "{name}");
    }

    install_broken_group(cluster);
    eventually("the group to be listed", || {
        dynamic.invalidate_cache();
        dynamic.discovery().unwrap().failures().contains_key("broken.example.com/v1")
    });
    assert_eq!(dynamic.find("gd").unwrap().list().call().unwrap().items().len(), 0);
    assert_eq!(dynamic.resource("broken.example.com/v1", "Thing").unwrap_err().status(), Some(503));
    assert_mentions(&dynamic.find("things").unwrap_err(), &["\"things\"", "broken.example.com/v1"]);

    let image = dynamic.explain("deploy.spec.template.spec.containers.image").unwrap();
    assert_eq!(image.type_, "string");
    assert!(image.description.contains("image name"), "{image:?}");
}

#[test]
fn aggregated_discovery_agrees_with_kubectl() {
    agrees_with_kubectl(&ControlPlane::start());
}

#[test]
fn the_beta_of_aggregated_discovery_agrees_with_kubectl() {
    agrees_with_kubectl(&ControlPlane::builder().binaries(path_from_env("K8S_BIN_1_29")).start());
}

#[test]
fn discovery_by_group_agrees_with_kubectl() {
    agrees_with_kubectl(&release_1_17());
}

#[test]
fn a_miss_finds_a_kind_that_is_newer_than_the_cache() {
    let dynamic = DynamicClient::new(&client());
    let error = dynamic.resource("extensions/v1beta1", "Deployment").unwrap_err();
    assert!(error.is_not_found());
    assert_mentions(&error, &["it has Deployment in apps/v1"]);

    let crd = Crd::install();
    assert!(dynamic.resource(&crd.api_version(), "Widget").unwrap().api_resource().namespaced);
}

#[test]
fn explain_agrees_with_kubectl() {
    let dynamic = DynamicClient::new(&client());
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for path in
        ["pods", "po.spec.containers", "deploy.spec.replicas", "pods.spec.containers.resources", "svc.spec"]
    {
        let (ours, theirs) = (dynamic.explain(path).unwrap(), kubectl(&["explain", path]));
        assert!(!ours.description.is_empty());
        assert!(squeezed(&theirs).contains(&squeezed(&ours.description)), "{path}: {}", ours.description);
        let lines = theirs.lines().filter(|line| line.contains("\t<")).map(squeezed);
        let fields = ours.fields.iter().map(|field| {
            format!("{}<{}>{}", field.name, field.type_, if field.required { "-required-" } else { "" })
        });
        assert_eq!(fields.collect::<Vec<_>>(), lines.collect::<Vec<_>>(), "{path}");
    }
    assert_eq!(dynamic.explain("pods.spec.restartPolicy").unwrap().enum_, ["Always", "Never", "OnFailure"]);
    assert_mentions(&dynamic.explain("pods.spec.container").unwrap_err(), &["\"container\"", "containers"]);
}

#[test]
fn explain_reads_a_custom_schema() {
    let (cluster, group) = (ControlPlane::shared(), Crd::unique_group());
    let mut definition = Crd::definition(&group, "Cluster");
    let sizes = json!({"type": "array", "items": {"type": "integer"}, "description": "In metres."});
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] = json!({"sizes": sizes});
    cluster.create(&definition);
    let dynamic = DynamicClient::new(&cluster.client());
    let sizes = cluster_tests::eventually_some("the schema", || {
        dynamic.find(&format!("widgets.{group}")).ok()?.explain("sizes").ok()
    });
    assert_eq!((sizes.type_.as_str(), sizes.description.as_str()), ("[]integer", "In metres."));
}

#[test]
fn a_raw_request_reaches_any_path() {
    let (dynamic, namespace) = (DynamicClient::new(&client()), Namespace::create());
    assert_eq!(dynamic.request("get", "/livez/ping").call_text().unwrap(), "ok");
    assert_eq!(
        dynamic.request("GET", "/version").call().unwrap()["gitVersion"],
        dynamic.version().unwrap().git_version()
    );

    let path = format!("/api/v1/namespaces/{}/configmaps", namespace.name());
    dynamic.request("POST", &path).body(config_map("a", "1")).call().unwrap();
    dynamic.request("POST", &path).query("dryRun", "All").body(config_map("b", "1")).call().unwrap();
    let selected = format!("{path}?fieldSelector=metadata.name%21%3Dkube-root-ca.crt");
    let list = dynamic.request("GET", &selected).call().unwrap();
    assert_eq!(list["items"].as_array().unwrap().len(), 1);
    assert_eq!(list["items"][0]["metadata"]["name"], "a");
    assert!(dynamic.request("DELETE", &format!("{path}/b")).call().unwrap_err().is_not_found());
}

#[test]
fn a_definition_is_found_as_soon_as_its_creation_returns() {
    let cluster = ControlPlane::shared();
    let (client, dynamic) = (cluster.client(), DynamicClient::new(&cluster.client()));
    for round in 0..12 {
        let group = Crd::unique_group();
        let api_version = format!("{group}/v1");
        let definition = Crd::definition(&group, "Namespaced");
        ApiextensionsV1Api::new(&client).create_custom_resource_definition(definition).call().unwrap();
        let widget = json!({"apiVersion": api_version, "kind": "Widget", "metadata": {"name": "w"}});
        match round % 3 {
            0 => dynamic.resource(&api_version, "Widget").unwrap().list().call().map(drop),
            1 => dynamic.find(&format!("widget.{group}")).unwrap().list().call().map(drop),
            _ => create_from_dict(&client, widget).call().map(drop),
        }
        .unwrap();
    }
}

#[test]
fn a_category_stands_for_its_kinds_and_each_kind_comes_once() {
    let dynamic = DynamicClient::new(&client());
    let plurals = |names| {
        let found = dynamic.find_all(names).unwrap();
        found.iter().map(|kind| kind.api_resource().plural.clone()).collect::<Vec<_>>()
    };
    let listed = kubectl(&["api-resources", "--categories=all", "-o", "name"]);
    let expected: BTreeSet<_> =
        listed.lines().map(|name| name.split('.').next().unwrap().to_owned()).collect();
    assert_eq!(BTreeSet::from_iter(plurals("all")), expected);
    assert_eq!(plurals("cm,all,po,configmap"), [vec!["configmaps".into()], plurals("all")].concat());
    assert!(dynamic.find_all("pods,gizmos").unwrap_err().to_string().contains("gizmos"));
}
